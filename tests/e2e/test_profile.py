"""--profile and --loop of one executable, and assembly on the page."""
import json
import platform
import re

import pytest

from documents import validate
from harness import build, measure, need, run
from kernels import KERNEL, compare, need_profiles, sides, without_perf

pytest_plugins = ["browser"]


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    need_profiles()
    return sides(tmp_path_factory.mktemp("kernel"), KERNEL)


@pytest.fixture(scope="module")
def profiled(programs):
    return measure(programs[0], "--profile", "--time", 0.1)


def test_the_hot_functions_come_largest_first(profiled):
    functions = profiled["cases"][0]["functions"]
    assert [function["name"] for function in functions[:2]] == ["steady", "grows"]
    assert 0.9 < sum(function["share"] for function in functions) <= 1.000001
    validate(json.dumps(profiled))


@pytest.mark.skipif(platform.machine() != "x86_64", reason="its assembly is x86-64's")
def test_a_label_in_assembly_is_part_of_its_function(tmp_path):
    program = build(tmp_path, r"""
    #include <tare.h>
    void blur(void);
    __asm__(".text; .globl blur; blur: mov $4000, %ecx; rows: dec %ecx; jnz rows; ret");
    BENCHMARK(work) { TARE_LOOP(state) { blur(); } }""")
    [case] = measure(program, "--profile", "--time", 0.05)["cases"]
    assert case["functions"][0]["name"] == "blur"


def test_there_is_no_profile_unless_asked(programs):
    assert "functions" not in measure(programs[0], "--time", 0.05)["cases"][0]


def test_a_timer_samples_where_perf_is_refused(programs, tmp_path):
    shown = run(without_perf(tmp_path), programs[0], "--profile", "--time", 0.1).stdout
    assert shown.index("steady") < shown.index("grows")


def test_callgrind_gives_exact_shares(programs):
    need("valgrind")
    results = measure(programs[0], "--profile", "--instruments", "callgrind", "--time", 0.05)
    steady, grows = results["cases"][0]["functions"]
    assert steady["share"] / grows["share"] == pytest.approx(3, rel=0.01)


def test_loop_runs_one_case_and_writes_no_results(programs, tmp_path):
    done = run(programs[0], "--loop", 0.05)
    assert done.stdout == "" and re.search(r"work ran [1-9]\d* iterations", done.stderr)
    two = build(tmp_path, KERNEL + "BENCHMARK(other) { TARE_LOOP(state) { tare_clobber(); } }")
    assert "--filter" in run(two, "--loop", 0.05, code=2).stderr


def test_the_page_of_a_run_shows_the_assembly(page, profiled):
    page.open(profiled)
    assert page.texts(".function .name")[:2] == ["steady", "grows"]
    assert any("0xbb8" in text for text in page.texts(".function[open] .text"))


def test_the_page_of_a_comparison_marks_the_instruction_that_differs(page, programs):
    page.open(compare(*programs))
    assert page.texts(".function .name")[0] == "grows"
    [removed], [added] = (page.texts(f".function[open] .{kind} .text")
                          for kind in ("removed", "added"))
    assert "0x3e8" in removed and "0x1770" in added
