"""tare knows what it measured: the executable, its libraries, its input and the rules."""
import shutil
import sys

import pytest

from cases import BRIEF, warnings
from documents import validate
from harness import build, by_name, measure, need, run, tare
from projects import CMAKE, Project, kernel, verdict

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows what is loaded")

STATED = r"""
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <tare.h>
#include <unistd.h>
int cost(void);
#ifdef COST
int cost(void) { return COST; }
#endif
static void body(tare_state *state) { TARE_LOOP(state) tare_add_time(state, cost()); }
BENCHMARK(plain) { body(state); }
BENCHMARK(replaces)
{
    if (getenv("FROM"))
        rename(getenv("FROM"), getenv("TO"));
    body(state);
}
BENCHMARK(locks)
{
    if (flock(open("lock", O_CREAT | O_RDWR, 0644), LOCK_EX | (getenv("WAIT") ? 0 : LOCK_NB)))
        tare_fail(state, "the database is locked");
    body(state);
}
BENCHMARK(sized) { tare_set_bytes(state, cost()); body(state); }
"""


def stated(folder, name, cost):
    return build(folder, STATED, f"-DCOST={cost}", name=name)


def compare(old, new, case, *flags, **options):
    done = tare("compare", old, new, *BRIEF, "--filter", case, "--json", "-", "--explain=0",
                *flags, cwd=old.parent, **options)
    return validate(done.stdout)


def library(folder, cost):
    folder.mkdir()
    (folder / "cost.c").write_text(f"int cost(void) {{ return {cost}; }}")
    run("cc", "-shared", "-fPIC", "cost.c", "-Wl,-soname,libcost.so", "-o", "libcost.so",
        cwd=folder)
    return folder / "libcost.so"


def linked(folder, name, shared):
    return build(folder, STATED, shared, f"-Wl,--enable-new-dtags,-rpath,{shared.parent}",
                 name=name)


def test_an_executable_replaced_during_a_run_stops_it(tmp_path):
    bench, other = stated(tmp_path, "bench", 100), stated(tmp_path, "other", 1000)
    done = run(bench, *BRIEF, "--filter", "replaces", "--json", "-", code=3,
               env={"FROM": other, "TO": bench})
    document = validate(done.stdout)
    assert not document["complete"] and f"{bench} changed during the run" in document["missing"][0]
    assert "changed during the run" in done.stderr and "1.00 µs" not in done.stderr


def test_an_executable_replaced_during_a_comparison_is_no_pass(tmp_path):
    old, new = stated(tmp_path, "old", 100), stated(tmp_path, "new", 1000)
    copy = shutil.copy(old, tmp_path / "copy")
    result = compare(old, new, "replaces", env={"FROM": copy, "TO": new}, code=None)
    assert not result["passed"] and "changed during the run" in result["missing"][0]


@linux_only
def test_a_library_replaced_during_a_run_stops_it(tmp_path):
    shared, other = library(tmp_path / "a", 100), library(tmp_path / "b", 1000)
    done = run(linked(tmp_path, "bench", shared), *BRIEF, "--filter", "replaces", code=3,
               env={"FROM": other, "TO": shared})
    assert "libcost.so changed during the run" in done.stderr


@linux_only
def test_each_executable_loads_its_own_library(tmp_path):
    old = linked(tmp_path, "old", library(tmp_path / "a", 100))
    new = linked(tmp_path, "new", library(tmp_path / "b", 300))
    installed = library(tmp_path / "installed", 100)
    result = compare(old, new, "plain", env={"LD_LIBRARY_PATH": installed.parent}, code=1)
    assert result["cases"][0]["ratio"] == pytest.approx(3) and "warnings" not in result


@linux_only
def test_a_library_that_both_sides_load_is_warned_of(tmp_path):
    shared = library(tmp_path / "a", 100)
    result = compare(linked(tmp_path, "old", shared), linked(tmp_path, "new", shared), "plain")
    assert str(shared) in result["warnings"][0]


@linux_only
@pytest.mark.parametrize("variable, code", [("LD_LIBRARY_PATH", 1), ("LD_PRELOAD", 3)])
def test_diff_measures_the_library_that_it_built_or_stops(tmp_path, variable, code):
    need("cmake")
    project = Project(tmp_path).start({"CMakeLists.txt": CMAKE.replace("STATIC", "SHARED")})
    installed = tmp_path / "libkernel.so"
    (tmp_path / "installed.c").write_text("int cost(void) { return 100; } void describe() {}")
    run("cc", "-shared", "-fPIC", tmp_path / "installed.c", "-o", installed)
    project.write({"kernel.c": kernel(300)})
    done = project.diff("main", build=None, layouts=2, code=code, env={
        variable: installed if code == 3 else tmp_path, "ASAN_OPTIONS": "verify_asan_link_order=0"})
    if code == 1:
        assert verdict(done) == ("regressed", 3)
    else:
        assert f"loaded {installed}, and not its own copy" in done.stderr


@pytest.mark.parametrize("flags, env", [([], {}), (["--timeout", 1], {"WAIT": 1})])
def test_sides_that_cannot_run_at_once_take_turns_as_processes(tmp_path, flags, env):
    old, new = stated(tmp_path, "old", 100), stated(tmp_path, "new", 300)
    [row] = compare(old, new, "locks", *flags, env=env, code=1)["cases"]
    assert row["ratio"] == pytest.approx(3) and "can't run at once" in row["note"]


@pytest.mark.parametrize("does", ['write(fd, "", 1)', "usleep(1000)",
                                  "mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)"])
def test_slow_set_ups_that_do_more_than_compute_never_run_at_once(tmp_path, does):
    source = STATED + """
        #include <sys/mman.h>
        #include <time.h>
        BENCHMARK(prepares)
        {
            int fd = open("lock", O_CREAT | O_RDWR, 0644);
            if (flock(fd, LOCK_EX | LOCK_NB))
                tare_fail(state, "another set-up is under way");
            TARE_KEEP(DOES);
            for (clock_t end = clock() + CLOCKS_PER_SEC / 30; clock() < end;)
                continue;
            close(fd);
            body(state);
        }"""
    for name in "old", "new":
        (tmp_path / name).mkdir()
    old, new = (build(tmp_path / name, source, f"-DCOST={cost}", f"-DDOES={does}")
                for name, cost in (("old", 100), ("new", 300)))
    done = tare("compare", old, new, "--filter=prepares", "--processes=5", "--quick", "--explain=0",
                cwd=tmp_path, code=1)
    assert "regressed" in done.stdout


def test_variants_that_cannot_run_at_once_do_too(tmp_path):
    bench = build(tmp_path, STATED + """
        BENCHMARK(rival, .baseline = "locks")
        {
            if (flock(open("lock", O_CREAT | O_RDWR, 0644), LOCK_EX | LOCK_NB))
                tare_fail(state, "the database is locked");
            TARE_LOOP(state) tare_add_time(state, 50);
        }""", "-DCOST=100")
    rival = by_name(measure(bench, *BRIEF, "--filter", "rival", cwd=tmp_path))["rival"]
    assert "clash" in warnings(rival) and rival["speedup"]["ratio"] == pytest.approx(2)


def test_other_bytes_are_said_at_the_top_and_still_gate(tmp_path):
    old, new = stated(tmp_path, "old", 100), stated(tmp_path, "new", 300)
    for side in old, new:
        run(side, *BRIEF, "--filter", "sized", "--json", side.with_suffix(".json"))
    for sides in (old, new), (old.with_suffix(".json"), new.with_suffix(".json")):
        result = compare(*sides, "sized", code=1)
        assert result["warnings"][0].endswith(": sized") and result["cases"][0]["input_changed"]
        assert "from 100 bytes to 300" in result["cases"][0]["note"]


def test_another_input_file_of_the_same_size_is_said_too(tmp_path):
    project = Project(tmp_path).start({"corpus/a": "one", "corpus/b": "two", "bench.c": """
        #include <tare.h>
        BENCHMARK(work, .args = TARE_FILES("file", "corpus"))
        {
            size_t size;
            tare_arg_file(state, 0, &size);
            tare_set_counter(state, "cost", 1, "ns", TARE_LOWER);
            TARE_LOOP(state) tare_clobber();
        }"""})
    done = project.write({"corpus/b": "ten"}).diff("main")
    assert [row.get("input_changed", False) for row in done.result["cases"]
            if row["metric"] == "user.cost"] == [False, True]
    assert "Passed, with a warning" in done.stderr


@pytest.mark.parametrize("before, after, warning", [
    (None, "threshold @work = off", "would fail work"),
    ("threshold 1%", "threshold 900%", "would fail work"),
    ("threshold 500%", "threshold 900%", "would fail no further case"),
    ("threshold 900%", "# generous\nthreshold 900%\n", None)])
def test_rules_that_a_commit_changes_are_said_at_the_top(tmp_path, before, after, warning):
    project = Project(tmp_path).start({".tare-gate": before} if before else {})
    done = project.write({"kernel.c": kernel(300), ".tare-gate": after}).diff(
        "main", "--allow", "undecided")
    assert done.result.get("warnings") == (warning and [
        f"the rules in .tare-gate differ between the sides, and the old ones {warning}"])
