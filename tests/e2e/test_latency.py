"""The latency instrument, on a clock that only its readings and the cases move."""
import pytest

from cases import median
from documents import validate
from harness import build, measure, run, suite, tare

BRIEF = ["--quick", "--instruments=latency", "--processes=6", "--samples=1"]
PERCENTILES = ["p50", "p90", "p99", "p999"]


def case(name, iterations=4001, code=0, **env):
    [result] = measure(suite("clocked"), "--filter", name, *BRIEF, "--iterations", iterations,
                       code=code, env=env)["cases"]
    return result


def percentiles(result):
    return [result["instruments"]["latency"].get(name, {}).get("median") for name in PERCENTILES]


def test_each_percentile_is_of_single_calls_less_the_clocks_cost():
    with_tail = case("with_tail")
    assert percentiles(with_tail) == [1000, 1000, 4000, 50000]
    assert median(with_tail, "latency.first") == 900000


@pytest.mark.parametrize("iterations, known", [(6, 0), (7, 1), (39, 2), (392, 2), (393, 3)])
def test_a_percentile_with_too_few_calls_has_a_reason_and_no_value(iterations, known):
    result = case("twenty_us", iterations)
    assert percentiles(result) == [20000] * known + [None] * (4 - known)
    assert "too few calls" in result["unavailable"]["latency.p999"]


def test_a_percentile_that_the_clock_cannot_resolve_has_a_reason_and_no_value():
    result = case("with_tail", USUAL=20)
    assert percentiles(result) == [None, None, 4000, 50000]
    assert "clock" in result["unavailable"]["latency.p50"]


def test_a_percentile_is_not_taken_from_only_the_batches_that_were_slow_enough(tmp_path):
    result = case("borderline", TALLY=tmp_path / "tally")
    assert "latency" not in result["instruments"]
    assert result["below"]["latency.p99"] > 400


def test_a_pause_is_no_part_of_a_call():
    assert percentiles(case("paused/1000"))[:3] == [1000] * 3


def test_interruptions_are_left_out_and_the_cases_own_tail_stays():
    assert percentiles(case("interrupted", SLOW=1000))[:3] == [1000, 1000, 1000]
    assert percentiles(case("interrupted"))[:3] == [1000, 1000, 4000]


def test_iterations_that_run_in_blocks_have_no_latency():
    assert "in blocks" in case("in_blocks*", 100, code=3)["unavailable"]["latency.p50"]


def test_iterations_on_several_threads_have_no_latency(tmp_path):
    program = build(tmp_path, "#include <tare.h>\nBENCHMARK(both, .args = TARE_THREADS(2)) "
                              "{ TARE_LOOP(state) { tare_clobber(); } }")
    [result] = measure(program, *BRIEF, "--iterations=50")["cases"]
    assert "several threads" in result["unavailable"]["latency.p99"]


def test_a_doubled_tail_at_the_same_mean_fails_the_gate_and_keeps_its_distribution(tmp_path):
    sides = [tmp_path / "old.json", tmp_path / "new.json"]
    for path, usual, slow in zip(sides, (1000, 916), (4000, 8000)):
        run(suite("clocked"), "--filter=with_tail", *BRIEF, "--iterations=4000", "--json", path,
            env={"USUAL": usual, "SLOW": slow})
    done = tare("compare", *sides, "--threshold=wall.time=20%", "--json=-", code=1)
    [row] = [row for row in validate(done.stdout)["cases"] if row["fails"]]
    assert (row["metric"], row["ratio"], row["threshold"]) == ("latency.p99", 2, 0.25)
    assert row["distribution"]["p50"] == {"old": 1000, "new": 916}


def test_a_run_and_a_comparison_say_why_a_percentile_is_missing(tmp_path):
    table = run(suite("clocked"), "--filter=twenty_us", *BRIEF, "--iterations=50", "--json",
                tmp_path / "run.json").stdout
    assert "too few calls" in table
    assert "too few calls" in tare("export", tmp_path / "run.json", "--format=markdown").stdout
    done = tare("compare", tmp_path / "run.json", tmp_path / "run.json", "--json=-", code=None)
    [row] = [row for row in validate(done.stdout)["cases"] if row["metric"] == "latency.p99"]
    assert row["verdict"] == "skipped" and "too few calls" in row["note"]


@pytest.mark.parametrize("old, new, verdict", [
    (20, 2000, "regressed"), (2000, 20, "improved"), (20, 310, "inconclusive"),
    (310, 20, "inconclusive"), (20, 30, "skipped")])
def test_a_tail_that_one_side_cannot_resolve_is_judged_by_that_bound(tmp_path, old, new, verdict):
    sides = [tmp_path / "old.json", tmp_path / "new.json"]
    for path, slow in zip(sides, (old, new)):
        table = run(suite("clocked"), "--filter=with_tail", *BRIEF, "--iterations=4000", "--json",
                    path, env={"USUAL": 20, "SLOW": slow}).stdout
        assert "<300 ns" in table and validate(path.read_text())
    done = tare("compare", *sides, "--threshold=wall.time=off", "--json=-", code=None)
    [row] = [row for row in validate(done.stdout)["cases"] if row["metric"] == "latency.p99"]
    assert (row["verdict"], row["fails"]) == (verdict, verdict == "regressed")
