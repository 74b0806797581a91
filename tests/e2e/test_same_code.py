"""A comparison says when both sides ran the same code, and is brief if the builds are identical."""
import pytest

from harness import build, strict_json, tare
from kernels import BODY, GROWS, KERNEL, SPIN, compare, need_profiles, row, sides
from projects import COMPILE, Project, kernel


@pytest.fixture(scope="module", autouse=True)
def profiles():
    need_profiles()


def compare_without_a_count(programs):
    done = tare("compare", *programs, "--json", "-", "--threshold", "50%", code=None)
    return strict_json(done.stdout)


def test_a_changed_table_is_not_the_same_code_and_its_function_is_named(tmp_path):
    source = SPIN + "volatile int table[] = {WORK};" + GROWS.replace("WORK", "table[0]") + BODY
    found = row(compare(*sides(tmp_path, source)))
    assert found["functions"][0]["name"] == "grows" and "same_code" not in found


CALL = 'void *h = dlopen("./work.so", RTLD_NOW); ((void (*)(void))dlsym(h, "work"))();'
ELSEWHERE = {
    "child": 'TARE_LOOP(state) { TARE_KEEP(system("./tool")); }',
    "plugin": CALL + " TARE_LOOP(state) { tare_clobber(); }",
    "late plugin": f"TARE_LOOP(state) {{ {CALL} }}",
    "unloaded plugin": f"TARE_LOOP(state) {{ {CALL} dlclose(h); }}",
}


@pytest.mark.parametrize("body", ELSEWHERE.values(), ids=ELSEWHERE)
def test_an_identical_executable_may_run_other_code_elsewhere(tmp_path, body):
    work = "volatile int x; void work(void) { x = 1; } int main(void) { work(); }"
    project = Project(tmp_path).start({
        "work.c": work,
        "bench.c": "#include <dlfcn.h>\n#include <stdlib.h>\n#include <tare.h>\n"
                   f"BENCHMARK(work) {{ {body} }}"})
    done = project.write({"work.c": work.replace("1", "2")}).diff(
        "main", "--metric", "wall.time", code=None,
        build=f"$CC work.c -o tool && $CC -shared -fPIC work.c -o work.so && {COMPILE} -ldl")
    assert "ratio" in row(done.result) and "same_code" not in row(done.result)
    assert not any("identical" in note for note in done.result.get("notes", []))


def test_builds_that_differ_in_comments_alone_are_measured_briefly(tmp_path):
    programs = [build(tmp_path, comment + KERNEL, "-g", name=name)
                for name, comment in (("old", ""), ("new", "/* a\ncomment */\n"))]
    document = compare_without_a_count(programs)
    assert row(document)["brief"] and row(document)["same_code"]
    assert len([note for note in document["notes"] if "identical" in note]) == 1


def test_identical_builds_that_read_different_files_still_fail_the_gate(tmp_path):
    source = r"""
    #include <stdio.h>
    #include <tare.h>
    BENCHMARK(work)
    {
        FILE *file = fopen("cost", "r");
        int cost = 0;
        if (!file || fscanf(file, "%d", &cost) != 1)
            return;
        fclose(file);
        tare_set_counter(state, "cost", cost, "ns", TARE_LOWER);
        TARE_LOOP(state) { tare_clobber(); }
    }"""
    project = Project(tmp_path).start({"bench.c": source, "cost": "100"})
    project.write({"cost": "200", "kernel.c": "/* */" + kernel(100)})
    done = project.diff("main", "--explain", 1, code=1)
    found = row(done.result, "user.cost")
    assert found["ratio"] == pytest.approx(2) and found["same_code"] and "its data" in found["note"]
