"""Costs that recur rarely, a case's own time and batch, and where its code lies."""
import csv
import io

import pytest

from cases import metric, run_cases
from documents import save, validate
from harness import SANITIZE, build, measure, need, run, strict_json, suite, tare

FLUSHING = """#include <stdlib.h>
#include <tare.h>

static __attribute__((noinline)) void steps(long n)
{
    for (unsigned long x = 1; n--; x = x * 3 + 1)
        TARE_KEEP(x);
}

static volatile int flushing = FLUSH;

BENCHMARK(append)
{
    long held = 0;

    TARE_LOOP(state) {
        steps(100);
        if (++held % 2000 == 0 && flushing) {
            void *block = malloc(64);

            TARE_KEEP(block);
            steps(200 * 2000);
            free(block);
        }
    }
}
"""


@pytest.fixture(scope="module")
def flushing():
    done = run(suite("clocked"), "--filter", "flushing", "--shard", "1/1", "--json", "-")
    return validate(done.stdout), done.stderr


@pytest.fixture
def sides(tmp_path):
    if SANITIZE:
        pytest.skip("a sanitizer has the allocator, and can't run under Valgrind")
    return [build(tmp_path, FLUSHING, f"-DFLUSH={flush}", name=f"b{flush}") for flush in (0, 1)]


def test_a_run_gives_the_amortised_cost_beside_the_median(flushing):
    results, table = flushing
    time = metric(results["cases"][0], "wall.time")
    assert time["median"] == pytest.approx(1000, rel=0.001)
    assert time["amortised"] == pytest.approx(21000, rel=0.1)
    assert results["cases"][0]["reach"] > 2000
    assert "95% interval  amortised" in table


def test_it_is_read_back_whole(flushing, tmp_path):
    [case] = flushing[0]["cases"]
    case = {**case, "quiet": True, "idle": 3.01}
    path = save(tmp_path, {**flushing[0], "cases": [case]})
    assert validate(tare("merge", path, "--json", "-").stdout)["cases"] == [{**case, "shard": 1}]


def test_every_export_holds_it(flushing, tmp_path):
    path = save(tmp_path, flushing[0])

    def export(form):
        return tare("export", path, "--format", form).stdout

    amortised = metric(flushing[0]["cases"][0], "wall.time")["amortised"]
    assert "amortised" in next(csv.DictReader(io.StringIO(export("csv"))))["notes"]
    assert "(amortised" in export("markdown") and "(amortised" in export("junit")
    assert strict_json(export("bencher"))["flushing"]["latency"]["value"] == amortised
    assert strict_json(export("github-action"))[0]["value"] == amortised


def test_the_gate_sees_a_rare_allocation(sides):
    [row] = validate(tare("compare", *sides, "--metric", "alloc.allocations", "--processes", 8,
                          "--iterations", 100, "--json", "-", code=1).stdout)["cases"]
    assert (row["verdict"], row["old"], row["amortised"]) == ("regressed", 0, True)
    assert row["new"] == pytest.approx(1 / 2000, rel=0.5)
    assert "long run" in row["note"]


def test_the_gate_sees_rare_instructions(sides):
    need("valgrind")
    [row] = strict_json(tare("compare", *sides, "--metric", "callgrind.instructions",
                             "--processes", 2, "--explain=0", "--json", "-",
                             code=1).stdout)["cases"]
    assert row["amortised"] and row["ratio"] == pytest.approx(3, rel=0.2)


def test_a_case_sets_its_own_batch_and_the_flag_wins():
    [own] = measure(suite("clocked"), "--filter", "own_batch", "--processes", 1)["cases"]
    assert own["iterations"] == 77
    assert run_cases("clocked", "own_batch")["own_batch"]["iterations"] == 100


@pytest.mark.parametrize("option, words", [
    (".time = -1", ".time is a number of seconds"), (".iterations = -1", ".iterations is a count")])
def test_a_bad_option_is_named(tmp_path, option, words):
    program = build(tmp_path, f"#include <tare.h>\nBENCHMARK(a, {option}) {{ TARE_LOOP(state); }}")
    assert words in run(program, code=2).stderr


def test_patience_may_be_none_but_not_less():
    run(suite("clocked"), "--filter", "own_batch", "--patience", "0")
    for bad in "-1", "soon":
        assert "not a time of 0 or more" in run(suite("clocked"), "--patience", bad, code=2).stderr


def test_each_body_starts_a_cache_line():
    need("nm")
    bodies = [line.split() for line in run("nm", suite("clocked")).stdout.splitlines()
              if "tare_case_" in line and "." not in line]
    assert len(bodies) > 5 and all(int(address, 16) % 64 == 0 for address, *_ in bodies)
