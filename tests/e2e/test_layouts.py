"""How `tare diff` builds and links, as seen by the benchmark's own processes."""
import os
import shutil
import sys

import pytest
from harness import SANITIZE, need, run
from projects import BENCH, CMAKE, COMPILE, FLAGS, LINK, MESON, Project, costs, kernel, verdict

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these links are spelled for ELF")

MAKEFILE = f"""
CC = gcc
CFLAGS = {' '.join(FLAGS)}
bench: bench.o libkernel.so
\techo bench.o -L. -lkernel >objects
\t$(CC) $(CFLAGS) -s -Wl,--gc-sections -obench @objects '-Wl,-rpath,$$ORIGIN' {' '.join(LINK)}
\trm objects
libkernel.so: kernel.c
\t$(CC) $(CFLAGS) -shared -fPIC kernel.c -o $@
"""


def compare(base, files=None, **options):
    """Returns the run, and the views of the processes on each side."""
    project = Project(base)
    # Build systems differ in which characters they can take in a path.
    project.cache = base / "the cache"
    project.start(files).write({"kernel.c": kernel(200)})
    done = project.diff("main", "--explain", 1, layouts=8, code=1, **options)
    assert verdict(done) == ("regressed", 2)
    return done, project.seen(100), project.seen(200)


def values(views, key):
    return {view[key] for view in views}


@pytest.mark.parametrize("tools, files, options", [
    ([], {}, {}),
    (["meson"], {"meson.build": MESON, "sub/meson.build": ""}, {"build": None, "folder": "sub"}),
    (["cmake", "make"], {"CMakeLists.txt": CMAKE}, {"build": None}),
    (["make", "gcc"], {"Makefile": MAKEFILE}, {"build": "make"}),
    (["ld.lld"], {}, {"build": COMPILE + " -fuse-ld=lld -Wl,--gc-sections"}),
    (["ld.lld", "make"], {"Makefile": MAKEFILE + "CFLAGS += -fuse-ld=lld"}, {"build": "make"}),
    (["ld.gold"], {}, {"build": COMPILE + " -fuse-ld=gold"}),
    ([], {}, {"build": COMPILE + " -flto"}),
    (["clang"], {}, {"build": COMPILE + " -Werror", "env": {"CC": "clang -Wall"}}),
], ids=["command", "meson-shared", "cmake-static", "make-shared-stripped", "lld", "lld-shared",
        "gold", "lto", "clang"])
def test_both_sides_are_built_alike_and_laid_out_at_random(tmp_path, tools, files, options):
    need(*tools)
    if SANITIZE and "clang" in tools:
        pytest.skip("two compilers' sanitizers can't share a program")
    if SANITIZE and "ld.gold" in tools:
        pytest.skip("a sanitized program keeps its linker")
    done, old, new = compare(tmp_path, files, **options)
    assert "as a whole" not in done.stderr
    assert values(old + new, "level") == {"unoptimised" if options.get("build", 1) else "optimised"}
    assert len({len(folder) for folder in values(old + new, "folder")}) == 1
    assert all(int(offset) % 64 == 0 for offset in values(old + new, "offset"))
    for side in (old, new):
        assert 4 <= len(side) <= 8
        assert all(len(values(side, key)) > 1 for key in ("offset", "distance", "data"))
    assert all(values(old, key) == values(new, key) for key in ("offset", "distance", "data"))


def test_a_linker_that_takes_no_script_still_gets_padding_and_a_note(tmp_path):
    need("ld.gold")
    done, old, new = compare(tmp_path, build=COMPILE + " -fuse-ld=gold -Wl,--icf=safe")
    assert "only shift the code as a whole" in done.stderr
    assert len(values(old, "offset")) > 1 and len(values(new, "offset")) > 1


ADDRESSES = r"""
#include <stdio.h>
#include <stdlib.h>
int cost(void) { return COST; }
void grown(void) { __asm__ volatile(".space COST * 4"); }
static char table[COST * 10] __attribute__((used)), counts[8];
void describe(FILE *log)
{
    char frame[1], *small = malloc(5000), *large = malloc(1 << 20);
    fprintf(log, "%d %p %p %p %p %p %p %p\n", COST, (void *)grown, (void *)cost, (void *)describe,
            counts, frame, small, large);
    free(small);
    free(large);
}
"""


@pytest.mark.skipif(bool(SANITIZE), reason="a sanitizer places memory itself")
@pytest.mark.parametrize("files, build", [
    ({}, COMPILE), ({}, COMPILE + " -fuse-ld=lld"), ({"Makefile": MAKEFILE}, "make")],
    ids=["ld", "lld", "shared"])
def test_a_pair_has_the_same_luck_though_a_function_grew_and_the_next_has_other_luck(
        tmp_path, files, build):
    need("make", *(["ld.lld"] if "lld" in build else []))
    fixed = run("setarch", "-R", "true", code=None).returncode == 0
    project = Project(tmp_path).start({**files, "kernel.c": ADDRESSES.replace("COST", "100")})
    project.write({"kernel.c": ADDRESSES.replace("COST", "200")})
    project.diff("main", "--processes", 16, build=build, layouts=16, code=1)
    rows = [line.split() for line in project.log.read_text().splitlines()]
    old, new = ([[int(word, 16) for word in row[1:]] for row in rows if row[0] == cost]
                for cost in ("100", "200"))
    assert len(old) == len(new) >= 16
    for place in range(7):
        ours, theirs = [row[place] for row in old], [row[place] for row in new]
        # A larger variable may move the heap by a page; and the kernel may insist on moving it.
        span = 1 << 64 if place < 4 or (fixed and place != 5) else 4096
        assert [at % span for at in ours] == [at % span for at in theirs], place
        assert len({at >> 12 for at in ours}) >= 6, place
    assert len({row[0] % 4096 for row in old}) >= 6 and len({row[0] - row[1] for row in old}) >= 6
    assert {row[5] % 64 for row in old} == {0, 16, 32, 48}


def test_static_initialisers_run_in_the_projects_own_order(tmp_path):
    files = {f"{name}.c": f"extern int value;\n__attribute__((constructor)) static void run(void) "
                          f"{{ value = value * 10 + {digit}; }}\n"
             for digit, name in enumerate("abcd", 1)}
    project = Project(tmp_path).start({**files, "kernel.c": "int value;\n" + kernel("value")})
    project.write({"bench.c": BENCH + "int unrelated(void) { return 1; }\n"})
    project.diff("main", build=COMPILE.replace("kernel.c", "kernel.c b.c a.c d.c c.c"), layouts=8)
    assert {line.split()[0] for line in project.log.read_text().splitlines()} == {"2143"}


def counting(tmp_path, name, command):
    """A program that notes its arguments, and then runs the command."""
    (tmp_path / "bin").mkdir(exist_ok=True)
    (tmp_path / "bin" / name).write_text(f'#!/bin/sh\necho "$@" >>{tmp_path}/calls\n{command}\n')
    (tmp_path / "bin" / name).chmod(0o755)
    return {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}


def test_link_time_optimisation_runs_once_for_all_of_a_sides_layouts(tmp_path):
    need("gcc")
    env = counting(tmp_path, "as", f'exec {shutil.which("as")} "$@"')
    project = Project(tmp_path).start().write({"kernel.c": kernel(200)})
    done = project.diff("main", build=COMPILE + " -O2 -flto", layouts=8, code=1,
                        env={**env, "CC": "gcc"})
    calls = (tmp_path / "calls").read_text().splitlines()
    assert costs(done) == (100, 200) and len(project.seen(200)) >= 4
    assert sum("ltrans" in call for call in calls) == 4  # each side's build, and its first layout


def test_layouts_are_linked_only_as_they_are_needed(tmp_path):
    env = counting(tmp_path, "my-cc", 'exec cc "$@"')
    project = Project(tmp_path).start().write({"kernel.c": kernel(200)})
    project.diff("main", "--processes", 2, layouts=100, code=1, env={**env, "CC": "my-cc"})
    assert 4 <= (tmp_path / "calls").read_text().count(".pad.s") <= 2 * 5


@pytest.mark.parametrize("build, message", [
    (COMPILE.replace("$CC", shutil.which("cc")),
     "no compiler was seen to link bench"),
    (f"$CC {' '.join(FLAGS)} -c kernel.c && {COMPILE.replace('kernel.c', 'kernel.o')} && rm *.o",
     "the link of bench can't be repeated"),
], ids=["unseen", "inputs-gone"])
def test_a_link_that_cannot_be_repeated_is_refused_unless_one_layout_is_asked_for(
        tmp_path, build, message):
    project = Project(tmp_path).start()
    done = project.diff("main", build=build, layouts=8, code=3)
    assert message in done.stderr and "--layouts 1" in done.stderr and not done.result["cases"]
    assert verdict(project.diff("main", build=build)) == ("unchanged", 1)


def test_configure_reaches_meson_and_a_benchmark_need_not_be_built_by_default(tmp_path):
    need("meson")
    lines = MESON.strip().splitlines()
    hidden = lines[-1][:-1] + ", build_by_default: false)"
    project = Project(tmp_path)
    project.cache = tmp_path / "cache"
    project.start({
        "meson.build": "\n".join(
            lines[:-1] + ["if get_option('with_bench')", f"benchmark('b', {hidden})", "endif"]),
        "meson_options.txt": "option('with_bench', type: 'boolean', value: false)"})
    cure = project.diff("main", build=None, code=3).stderr.split()[-1]
    assert cure == "--configure=-Dwith_bench=true"
    assert verdict(project.diff("main", cure, build=None)) == ("unchanged", 1)


def test_meson_builds_each_executable_that_is_named_and_no_other(tmp_path):
    need("meson")
    project = Project(tmp_path)
    project.cache = tmp_path / "cache"
    bench = MESON.strip().splitlines()[-1]
    project.start({"meson.build": "\n".join([MESON] + [
        bench.replace("'bench'", f"'{name}'") for name in ("second", "third")])})
    project.diff("main", "--bench", "bench", "--bench", "second", build=None)
    entry = project.entries()[0]
    assert [(entry / "build" / name).exists() for name in ("bench", "second", "third")] == [
        True, True, False]


def test_of_two_libraries_with_one_name_the_layouts_get_the_one_that_was_linked(tmp_path):
    shared = f"$CC {' '.join(FLAGS)} -shared -fPIC"
    build = (f"mkdir before used after && {shared} other.c -o before/libk.so && "
             f"{shared} kernel.c -o used/libk.so && {shared} other.c -o after/libk.so && "
             + COMPILE.replace("kernel.c", "-Lused -lk '-Wl,-rpath,$ORIGIN/used'"))
    compare(tmp_path, {"other.c": kernel(7)}, build=build)


@pytest.mark.parametrize("flags, cost", [
    ([], 3), (["--configure=-DCMAKE_BUILD_TYPE=MinSizeRel"], 5)], ids=["default", "chosen"])
def test_a_generator_of_several_configurations_builds_release(tmp_path, flags, cost):
    need("cmake", "ninja")
    project = Project(tmp_path)
    project.cache = tmp_path / "cache"
    project.start({
        "CMakeLists.txt": CMAKE + 'set(CMAKE_DEFAULT_BUILD_TYPE Debug CACHE STRING "")\n'
                                  "target_compile_definitions(kernel PRIVATE TYPE=$<CONFIG>)\n",
        "kernel.c": "enum { Debug = 1, Release = 3, MinSizeRel = 5 };\n" + kernel("TYPE")})
    done = project.diff("main", *flags, build=None, env={
        "CMAKE_GENERATOR": "Ninja Multi-Config",
        "CMAKE_CONFIGURATION_TYPES": "Debug;Release;MinSizeRel"})
    assert {row["new"] for row in done.result["cases"] if row["metric"] == "user.cost"} == {cost}


@pytest.mark.parametrize("compiler, archiver", [
    ("gcc", "gcc-ar"), ("env gcc", "gcc-ar"), ("clang", "llvm-ar")])
def test_cmake_finds_the_chosen_compilers_archiver_for_link_time_optimisation(
        tmp_path, compiler, archiver):
    need("cmake", "make", compiler.split()[-1], archiver)
    if SANITIZE and compiler == "clang":
        pytest.skip("two compilers' sanitizers can't share a program")
    project = Project(tmp_path)
    project.cache = tmp_path / "cache"
    project.start({"CMakeLists.txt": CMAKE})
    done = project.diff("main", "--configure=-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON", build=None,
                        env={"CC": compiler})
    assert verdict(done) == ("unchanged", 1)
    entry = project.entries()[0]
    assert "-flto" in (entry / "build/CMakeFiles/kernel.dir/flags.make").read_text()


def test_a_compiler_off_the_path_keeps_its_name_its_flags_and_its_archiver(tmp_path):
    need("gcc")
    tools = tmp_path / "tools"
    tools.mkdir()
    (tools / "my-gcc-99").symlink_to(shutil.which("gcc"))
    (tools / "my-gcc-ar-99").write_text("")
    project = Project(tmp_path).start()
    build = (f'test "$CC" = "my-gcc-99 -O0" && '
             f'test -e "$(dirname "$(command -v my-gcc-99)")/my-gcc-ar-99" && {COMPILE}')
    project.diff("main", build=build, env={"CC": f"{tools}/my-gcc-99 -O0"}, code=None)
    assert values(project.seen(100), "level") == {"unoptimised"}


def test_a_meson_with_no_target_for_benchmarks_builds_the_rest(tmp_path):
    need("meson")
    older = tmp_path / "bin" / "meson"
    older.parent.mkdir()
    older.write_text(f"""#!/bin/sh
        {shutil.which("meson")} "$@" || exit
        sed -i.old s/meson-benchmark-prereq/unknown/ "$2/build.ninja"
        """)
    older.chmod(0o755)
    project = Project(tmp_path).start({"meson.build": MESON}).write({"kernel.c": kernel(300)})
    done = project.diff("main", build=None, code=1,
                        env={"PATH": f"{older.parent}:{os.environ['PATH']}"})
    assert verdict(done) == ("regressed", 3)


@pytest.mark.skipif(bool(SANITIZE), reason="Valgrind can't run a program with a sanitizer")
def test_a_changed_count_is_explained_though_there_are_layouts(tmp_path):
    need("valgrind")
    project = Project(tmp_path).start({"bench.c": BENCH.replace("tare_clobber()", "cost()")})
    project.write({"kernel.c": kernel(100).replace(
        "{ return 100;", "{ for (volatile int i = 0; i < 99; i++); return 100;")})
    done = project.diff("main", "--metric=callgrind.instructions", "--explain=1", layouts=2, code=1)
    [row] = [row for row in done.result["cases"] if row["metric"] == "callgrind.instructions"]
    assert row["functions"][0]["name"] == "cost"
