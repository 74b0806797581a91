"""Easy mistakes are warned of, in the JSON and the table, or else measured correctly."""
import platform

import pytest
from cases import BRIEF, median, run_cases, warnings
from harness import build, by_name, measure, run, suite, tare


def test_a_loop_faster_than_any_cpu_is_warned_of():
    cases = run_cases("clocked", "deleted", "--filter", "twenty_us")
    assert "optimised-away" in warnings(cases["deleted"])
    assert median(cases["deleted"], "wall.time") == 0.01
    assert "optimised-away" not in warnings(cases["twenty_us"])


def test_pausing_is_warned_of_only_where_it_dominates():
    cases = run_cases("clocked", "paused")  # a reading of the clock costs 30 ns
    assert [(median(case, "wall.time"), warnings(case)) for case in cases.values()] == [
        (10, {"pausing-dominates"}), (1000, set())]


@pytest.mark.parametrize("level, expected", [("-O0", {"unoptimised-build"}), ("-O1", set())])
def test_an_unoptimised_build_is_warned_of(level, expected, tmp_path):
    program = build(tmp_path, "#include <tare.h>\n"
                    "BENCHMARK(one) { TARE_LOOP(state) { tare_add_time(state, 1); } }\n", level)
    assert warnings(by_name(measure(program, *BRIEF))["one"]) == expected


@pytest.mark.parametrize("name, flags, expected", [
    ("described", ["--samples", 20], None),
    ("two_modes", ["--samples", 20, "--iterations", 1], "two-modes"),
    ("described", ["--samples", 20, "--processes", 2], "few-samples"),
    ("described", ["--samples", 3], "few-samples")])
def test_doubtful_samples_are_warned_of_in_the_json_and_the_table(name, flags, expected):
    case = run_cases("datasets", name, *flags)[name]
    assert warnings(case) == ({expected} if expected else set())
    table = run(suite("datasets"), "--filter", name, *BRIEF, *flags).stdout
    for warning in case["warnings"]:
        assert all(warning[key] in table for key in ("id", "message", "cure"))


def test_a_sort_on_fresh_inputs_never_sees_its_own_output():
    # Of the 28 pairs among 8 random keys, half are out of order.
    case = run_cases("inputs", "disorder", "--iterations", 5000)["disorder"]
    assert median(case, "user.moves") == pytest.approx(14, abs=0.2)


MISLEADING = """
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <tare.h>
static volatile float tiny = MISTAKE ? 1e-40f : 1, seed = 1e-40f;
BENCHMARK(scaled)
{
    TARE_KEEP(seed * 0.3f);
    TARE_LOOP(state) {
        tare_pause(state);
        TARE_KEEP(seed * 0.3f);
        tare_resume(state);
        TARE_KEEP(tiny * 0.3f);
        tare_add_time(state, MISTAKE ? 30 : 10);
    }
}
BENCHMARK(scanned)
{
    enum { SIZE = 16 << 20 };
    volatile char *bytes = mmap(NULL, 4 * SIZE, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t at = 0; !MISTAKE && at < SIZE; at += 4096)
        bytes[at] = 0;
    TARE_LOOP(state) {
        for (size_t at = 0; at < SIZE; at += 4096)
            (void)bytes[at];
        tare_add_time(state, MISTAKE ? 10 : 30);
    }
}
"""


@pytest.fixture(scope="module")
def misleading(tmp_path_factory):
    folder = tmp_path_factory.mktemp("misleading")
    return [build(folder, MISLEADING, f"-DMISTAKE={side}", name=f"side{side}") for side in (0, 1)]


@pytest.mark.skipif(platform.system() != "Linux", reason="only Linux shows its pages")
@pytest.mark.parametrize("name, warning, remark", [
    ("scaled", "subnormals", "only the new side computes on subnormals"),
    ("scanned", "unwritten-memory", "only the new side reads memory that was never written")])
def test_a_loop_that_misleads_is_warned_of_and_its_twin_is_not(misleading, name, warning, remark):
    flags = ["--filter", name, "--quick", "--processes=6", "--samples=2", "--iterations=2"]
    assert [warning in warnings(by_name(measure(side, *flags))[name])
            for side in misleading] == [False, True]
    assert remark in tare("compare", *misleading, *flags, "--explain=0", code=None).stdout
