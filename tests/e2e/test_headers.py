"""The public headers in gcc and clang, as C and C++: warnings, barriers and the loop's code."""
import platform
import re
import sys

import pytest
from harness import CFLAGS, LIBS, SANITIZE, SOURCE, by_name, measure, need, run

INCLUDE = f"-I{SOURCE / 'include'}"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]
COMPILERS = ["gcc", "clang", "g++", "clang++"]
HEADERS = sorted(str(path.relative_to(SOURCE / "include"))
                 for path in (SOURCE / "include").rglob("*.h") if "tare-gbench" not in path.parts)
every_compiler = pytest.mark.parametrize("compiler", COMPILERS)


def compile_with(compiler, sources, *flags, **options):
    need(compiler)
    language = ["-std=c++17", "-x", "c++"] if "++" in compiler else ["-std=c11", "-x", "c"]
    if "-flto" in flags and "clang" in compiler and sys.platform == "linux":
        need("ld.lld")
        flags += ("-fuse-ld=lld",)
    return run(compiler, *STRICT, INCLUDE, *language, *sources, "-x", "none", *flags, **options)


def write(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)
    return [folder / name for name in files]


@every_compiler
def test_each_header_stands_alone_beside_macros_with_short_names(compiler, tmp_path):
    sources = write(tmp_path, {f"{index}.c": f"#include <{header}>\n" * 2 + "int x;\n"
                               for index, header in enumerate(HEADERS)})
    compile_with(compiler, sources, "-fsyntax-only", "-DN=1", "-DT=2", "-DA=3")


@every_compiler
@pytest.mark.parametrize("level", ["-O0", "-O1", "-O2", "-O3", "-O2 -flto"])
def test_barriers_keep_every_value_intact_and_copy_nothing(compiler, level, tmp_path):
    compile_with(compiler, [SOURCE / "tests/suites/barriers.c"], *level.split(),
                 "-Wframe-larger-than=65536", "-o", tmp_path / "barriers")
    assert run(tmp_path / "barriers").stdout == ""


PLAIN = """#include <string.h>
#include <tare.h>
BENCHMARK(zebra) { TARE_LOOP(state) { tare_add_time(state, 1); } }
BENCHMARK(memcpy, .args = TARE_ARGS(8, sizeof(double) * 2))
{
    size_t n = (size_t)tare_arg(state, 0);
    void *to = tare_buffer(state, n);
    TARE_LOOP_FRESH(state, from, n, NULL) {
        TARE_KEEP(memcpy(to, from, n));
    }
}
BENCHMARK(aardvark) { TARE_LOOP(state) {} }
"""

EVERY_OPTION = """#include <tare.h>
static void *up(tare_state *state) { return state; }
static void down(void *data) { (void)data; }
static void body(tare_state *state) { TARE_LOOP(state) { tare_clobber(); } }
#define GRID TARE_PRODUCT(TARE_ZIP(TARE_STRINGS("s", "x"), TARE_RANGE("r", 1, 1, 1)), \\
                          TARE_THREADS(1))
TARE_BENCHMARK(yak, .args = GRID) { body(state); }
BENCHMARK(emu, .args = GRID, .setup = up, .teardown = down, .baseline = "yak", .needs = "",
          .tags = "a,b", .user = "text", .cold = true) { body(state); }
TARE_REGISTER(table)
{
    TARE_ADD("owl", body);
    TARE_ADD("ant", body, .args = TARE_FIT(TARE_POWERS("n", 1, 4, 2)));
}
"""

DECLARED = ["zebra", "memcpy/8", "memcpy/16", "aardvark", "yak/s=x/r=1/threads=1",
            "emu/s=x/r=1/threads=1", "owl", "ant/n=1", "ant/n=2", "ant/n=4"]
COLLECT = "-Wl,-dead_strip" if sys.platform == "darwin" else "-Wl,--gc-sections"


@every_compiler
@pytest.mark.parametrize("flags", ["-O0", "-O2 -flto -ffunction-sections -fdata-sections"])
def test_cases_in_several_files_keep_their_order(compiler, flags, tmp_path):
    if SANITIZE and "clang" in compiler:
        pytest.skip("the library is built for another compiler's sanitizer runtime")
    sources = write(tmp_path, {"second.c": EVERY_OPTION, "first.c": PLAIN})
    compile_with(compiler, sources, *flags.split(), *CFLAGS, COLLECT, *LIBS, "-o", tmp_path / "b")
    cases = by_name(measure(tmp_path / "b", "--dry-run"))
    assert list(cases) == DECLARED
    assert {case["status"] for case in cases.values()} == {"ok"}


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("standard", ["c++11", "c++14", "c++20"])
def test_the_same_files_compile_in_each_standard_of_cxx(compiler, standard, tmp_path):
    wrapped = 'extern "C" {\n#include <tare.h>\n}\n'
    sources = write(tmp_path, {"all.c": wrapped + PLAIN + EVERY_OPTION + "".join(
        f"#include <{header}>\n" for header in HEADERS)})
    compile_with(compiler, sources, f"-std={standard}", "-fsyntax-only")


@every_compiler
def test_the_short_name_can_be_left_to_another_library(compiler, tmp_path):
    sources = write(tmp_path, {"both.c": """#define BENCHMARK(name) int name
#define TARE_NO_SHORT_NAMES
#include <tare.h>
BENCHMARK(theirs);
TARE_BENCHMARK(ours) { TARE_LOOP(state) { TARE_KEEP(theirs); } }
"""})
    compile_with(compiler, sources, "-fsyntax-only")


def inner_loop(compiler, statement, folder, *flags):
    """The instructions of the shortest loop that calls nothing."""
    sources = write(folder, {"loop.c": "#include <tare.h>\n"
                             "void f(tare_state *state, uint64_t x, double y)\n"
                             f"{{ (void)x; (void)y; {statement} }}\n"})
    code, labels, loops = [], {}, []
    for line in compile_with(compiler, sources, "-S", "-o", "-", *flags).stdout.splitlines():
        line = re.sub(r"(//|;|#(?![-\d])).*", "", line).strip()
        if line.endswith(":"):
            labels[line[:-1]] = len(code)
        elif line and not line.startswith("."):
            code.append(line)
            if line.split()[-1] in labels:
                loops.append(code[labels[line.split()[-1]]:])
    return min((loop for loop in loops if "tare_next_" not in " ".join(loop)), key=len)


TARGETS = [["gcc"], ["clang"], ["g++"], ["clang++"], ["aarch64-linux-gnu-gcc"],
           ["clang", "--target=aarch64-linux-gnu", "-ffreestanding"]]


@pytest.mark.skipif(platform.machine() not in ("x86_64", "aarch64", "arm64"),
                    reason="only x86-64 and arm64 assembly is understood")
@pytest.mark.parametrize("target", TARGETS, ids=" ".join)
@pytest.mark.parametrize("level", ["-O2", "-O3"])
class TestTheLoop:
    def test_is_a_count_and_a_branch_with_no_memory_access(self, target, level, tmp_path):
        loop = inner_loop(target[0], "TARE_LOOP(state) {}", tmp_path, level, *target[1:])
        assert len(loop) <= 3 and not re.search(r"[(\[]|push|pop", " ".join(loop)), loop

    def test_holds_the_work_between_barriers_in_registers(self, target, level, tmp_path):
        body = "TARE_KEEP(x); TARE_KEEP(y); TARE_KEEP(x * x); TARE_KEEP(y / (y + y));"
        loop = " ".join(inner_loop(target[0], f"TARE_LOOP(state) {{ {body} }}", tmp_path, level,
                                   *target[1:]))
        assert "mul" in loop and "div" in loop and not re.search(r"[(\[]", loop), loop

    def test_loads_each_element_once_and_stores_none(self, target, level, tmp_path):
        declared = ("extern const unsigned char fixed[256]; extern short loose[256];"
                    "extern const double reals[256]; struct node { long key; float weight; };")
        elements = ["fixed[x & 255]", "loose[x & 255]", "reals[x & 255]", "*(int *)x",
                    "((struct node *)x)->weight", "((const struct node *)x)->key"]
        body = "".join(f"TARE_KEEP(x); TARE_KEEP({element});" for element in elements)
        loop = inner_loop(target[0], f"{declared} TARE_LOOP(state) {{ {body} }}", tmp_path, level,
                          *target[1:])
        accesses = [line for line in loop if re.search(r"^(?!lea).*[(\[]", line)]
        assert len(accesses) == len(elements), loop
        assert not [line for line in accesses if re.search(r"^st|\)$", line)], loop

    def test_over_fresh_inputs_is_never_dropped_and_loads_one_pointer(self, target, level,
                                                                      tmp_path):
        loop = inner_loop(target[0], "TARE_LOOP_FRESH(state, in, 8, NULL) {}", tmp_path, level,
                          *target[1:])
        assert len([line for line in loop if re.search(r"^(?!lea).*[(\[]", line)]) == 1, loop
