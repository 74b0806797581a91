"""`tare diff` has ccache compile only what an edit touches, and never measures a stale object."""
import os
import shutil
from pathlib import Path

import pytest
from harness import need, run
from projects import BENCH, CMAKE, COMPILE, FLAGS, LINK, MESON, Project, contents, costs, kernel

# It knows of no header, and its objects don't depend on its flags.
MAKEFILE = f"""
CFLAGS = {' '.join(FLAGS)}
bench: bench.o kernel.o
\t$(CC) $(CFLAGS) bench.o kernel.o {' '.join(LINK)} -o bench
"""
SYSTEMS = {"meson": ({"meson.build": MESON}, None), "cmake": ({"CMakeLists.txt": CMAKE}, None),
           "make": ({"Makefile": MAKEFILE}, "make"), "sh": ({}, COMPILE)}
PRICED = {"kernel.c": '#include "price.h"\n' + kernel("PRICE"), "price.h": "#define PRICE 100\n",
          "README": "one"}


@pytest.fixture(autouse=True)
def with_ccache(monkeypatch):
    need("ccache")
    monkeypatch.delenv("CCACHE_DISABLE", raising=False)


class Watched(Project):
    """Its compiler notes each of the project's sources that it makes code of."""

    def __init__(self, folder, system, files):
        need(system)
        super().__init__(folder)
        self.cache = self.base / "cache"
        self.calls, self.compiler = self.base / "calls", self.base / "my-cc"
        self.compiler.write_text(f"""#!/bin/sh
            case " $* " in *" -E "* | *" -M "*) ;; *) echo "$@" >>{self.calls} ;; esac
            exec cc "$@"\n""")
        self.compiler.chmod(0o755)
        self.command = SYSTEMS[system][1]
        self.start({**SYSTEMS[system][0], **files})

    def turn(self, *words, **options):
        """The two sides' costs, and what was compiled."""
        self.calls.write_text("")
        self.done = self.diff(*words, build=self.command, env={"CC": self.compiler},
                              **{"code": None, **options})
        names = [Path(word).name for word in self.calls.read_text().split()]
        return costs(self.done), sorted(name for name in names if name in ("bench.c", "kernel.c"))


@pytest.mark.parametrize("system", ["meson", "cmake", "make", "sh"])
def test_only_what_an_edit_touches_is_compiled(tmp_path, system):
    project = Watched(tmp_path, system, PRICED)
    assert project.turn("main") == ((100, 100), ["bench.c", "kernel.c"])
    project.write({"README": "two"})
    assert project.turn("main") == ((100, 100), [])
    project.write({"price.h": "#define PRICE 200\n"})
    os.utime(project.path / "price.h", (0, 0))
    assert project.turn("main") == ((100, 200), ["kernel.c"])


def test_a_commit_is_built_from_its_neighbours_objects_and_is_found_again(tmp_path):
    project = Watched(tmp_path, "make", PRICED).commit({"NEWS": "a new file"})
    project.commit({"price.h": "#define PRICE 300\n"})
    assert project.turn("HEAD~2", "HEAD~1") == ((100, 100), ["bench.c", "kernel.c"])
    assert project.turn("HEAD~1", "HEAD") == ((100, 300), ["kernel.c"])
    assert project.turn("HEAD~2", "HEAD") == ((100, 300), [])
    assert project.turn("HEAD~2", "HEAD", "--no-cache")[1] == ["bench.c"] * 2 + ["kernel.c"] * 2


def test_without_ccache_it_is_only_slower_and_says_so_once(tmp_path):
    (tmp_path / "bin").mkdir()
    for folder in reversed(os.environ["PATH"].split(":")):
        for program in Path(folder).glob("*") if "ccache" not in folder else []:
            if program.name != "ccache":
                (tmp_path / "bin" / program.name).unlink(missing_ok=True)
                (tmp_path / "bin" / program.name).symlink_to(program)
    project = Project(tmp_path).start().write({"kernel.c": kernel(50)})
    done = project.diff("main", env={"PATH": tmp_path / "bin"})
    assert costs(done) == (100, 50) and done.stderr.count("ccache is not installed") == 1


def test_a_launcher_with_a_cache_of_its_own_hides_no_call(tmp_path):
    """This one does as sccache does: on a hit it runs no compiler, unless it is told to."""
    project = Watched(tmp_path, "cmake", {})
    launcher = tmp_path / "launcher"
    launcher.write_text('#!/bin/sh\ntest -n "$SCCACHE_RECACHE" && exec "$@"\n')
    launcher.chmod(0o755)
    project.turn("main", f"--configure=-DCMAKE_C_COMPILER_LAUNCHER={launcher}", code=0)
    assert "-O3" in project.done.result["old"]["context"]["flags"]


def test_a_makefile_that_knows_too_little_leaves_nothing_stale(tmp_path):
    rules = MAKEFILE + "CFLAGS += -Ia -Ib\nkernel.o: made.h\nmade.h:\n\tcat table >made.h\n"
    project = Watched(tmp_path, "make", {
        "Makefile": rules, "table": "#define MADE 0\n", "b/price.h": "#define PRICE 100\n",
        "kernel.c": '#include "made.h"\n#include <price.h>\n#ifndef MORE\n#define MORE 0\n#endif\n'
                    + kernel("PRICE + MADE + MORE")})
    project.turn("main")
    for edit, cost in [({"table": "#define MADE 1\n"}, 101),
                       ({"a/price.h": "#define PRICE 200\n"}, 201),
                       ({"Makefile": rules + "kernel.o: CFLAGS += -DMORE=10\n"}, 211)]:
        project.write(edit)
        assert project.turn("main") == ((100, cost), ["kernel.c"])


@pytest.mark.parametrize("directive, texts", [
    ("incbin", ["A", "B"]), ("include", [".byte 65", ".byte 66"])])
def test_a_file_that_the_assembler_takes_in_is_never_stale(tmp_path, directive, texts):
    blob = f'__asm__(".pushsection .rodata\\nblob: .{directive} \\"blob\\"\\n.popsection");\n'
    project = Watched(tmp_path, "sh", {
        "blob": texts[0] + "\n",
        "kernel.c": blob + "extern const char blob[];\n" + kernel("blob[0]")})
    project.write({"blob": texts[1] + "\n"})
    assert project.turn("main")[0] == (65, 66)


def test_a_build_that_fails_leaves_the_next_one_right(tmp_path):
    project = Watched(tmp_path, "make", PRICED)
    project.commit({"price.h": "#error broken\n"})
    assert "broken" in project.diff("HEAD~1", "HEAD", build="make", code=3).stderr
    assert "broken" in project.diff("HEAD~1", build="make", code=3).stderr
    project.write({"price.h": "#define PRICE 50\n"})
    assert project.turn("HEAD~1")[0] == (100, 50)


OWN_FILES = r"""
#include <stdio.h>
#include <string.h>
static int read_beside(const char *path, const char *name)
{
    char whole[4096];
    int value = 0;
    snprintf(whole, sizeof whole, "%.*s/%s", (int)(strrchr(path, '/') - path), path, name);
    FILE *file = fopen(whole, "r");
    if (file && fscanf(file, "%d", &value))
        fclose(file);
    return value;
}
"""


def test_a_case_reaches_its_own_sides_files_by_a_path_that_was_compiled_in(tmp_path):
    project = Watched(tmp_path, "cmake", {
        "CMakeLists.txt": CMAKE + 'add_compile_definitions(TOP="${CMAKE_SOURCE_DIR}/")\n',
        "sub/keep": "", "a": "100", "b": "1",
        "kernel.c": OWN_FILES + kernel('read_beside(__FILE__, "a") + read_beside(TOP, "b")')})
    project.write({"a": "200", "b": "2"})
    assert project.turn("main", folder="sub") == ((101, 202), ["bench.c", "kernel.c", "kernel.c"])


def test_a_comment_changes_no_loaded_byte_and_lines_are_named_from_the_top(tmp_path):
    need("objcopy", "addr2line", "nm")
    project = Watched(tmp_path, "cmake", {"CMakeLists.txt": CMAKE.replace("STATIC", "SHARED")})
    project.write({"kernel.c": "/* A comment. */\n" + kernel(100), "bench.c": BENCH + "/* One. */"})
    project.turn("main")

    def loaded(path):
        run("objcopy", "-O", "binary", "-R", ".note.gnu.build-id", path, tmp_path / "bytes")
        return (tmp_path / "bytes").read_bytes()

    old, new = (entry / "build" for entry in project.entries())
    for name in ("bench", "libkernel.so"):
        assert loaded(old / name) == loaded(new / name)
    [address] = [line.split()[0] for line in run("nm", old / "libkernel.so").stdout.splitlines()
                 if line.endswith(" T cost")]
    assert run("addr2line", "-e", old / "libkernel.so", address).stdout.startswith(
        "/tree/kernel.c:")
    assert run(old / "bench", "--list").stdout.split() == ["work"]


@pytest.mark.parametrize("system, flags, env", [
    ("make", [], {"CC": "ccache gcc"}),
    ("make", [], {"PATH": f"/usr/lib/ccache:{os.environ['PATH']}"}),
    ("meson", [], {"CC": ""}),
    ("cmake", [f"--configure=-DCMAKE_C_COMPILER_LAUNCHER={shutil.which('ccache')}"], {}),
], ids=["CC", "PATH", "meson", "launcher"])
def test_the_projects_ccache_serves_the_second_side(tmp_path, system, flags, env):
    need(*(["/usr/lib/ccache/cc"] if "PATH" in env else []))
    project = Watched(tmp_path, system, PRICED).write({"price.h": "#define PRICE 200\n"})
    log = tmp_path / "outcomes"
    done = project.diff("main", *flags, build=project.command, code=1,
                        env={**env, "CCACHE_STATSLOG": log})
    assert costs(done) == (100, 200)
    hits = {Path(call.split("\n")[0]).name for call in log.read_text().split("# ")
            if "_cache_hit" in call}
    assert "bench.c" in hits and "kernel.c" not in hits


def test_a_build_that_asks_git_gets_its_own_sides_answer(tmp_path):
    library = Project(tmp_path, "library").commit({"a": "1"})
    library.git("tag", "lib-1")
    project = Project(tmp_path).start({"README": "one"})
    project.git("submodule", "add", library.path.as_uri(), "lib")
    project.commit().git("tag", "-am", "one", "v1")
    project.commit()
    answers = tmp_path / "answers"
    build = ("echo $(git describe --dirty) $(git rev-parse HEAD) $(git -C lib describe --tags) "
             f'>>"$ANSWERS" && {COMPILE}')

    def asked(*words):
        answers.write_text("")
        before = contents(project.path)
        project.diff(*words, build=build, env={"ANSWERS": answers})
        assert contents(project.path) == before
        return set(answers.read_text().splitlines())

    def truth():
        return f"{project.git('describe')} {project.git('rev-parse', 'HEAD')} lib-1"

    first = f"v1 {project.git('rev-parse', 'v1^{commit}')} lib-1"
    assert asked("v1") == {truth(), first}
    project.write({"README": "two"})
    assert asked("v1") == {truth().replace(" ", "-dirty ", 1), first}
    assert asked("v1", "HEAD", "--suite", "README") == {truth(), first}
