"""Google Benchmark's JSON as it is found in the wild."""
import math
import subprocess

import pytest

from documents import save, table, times
from harness import need, run, strict_json, tare


def row(name, time, **more):
    return {"name": name, "iterations": 100, "real_time": time, "cpu_time": time / 2,
            "time_unit": "ns", **more}


def aggregate(name, kind, time, **more):
    return row(f"{name}_{kind}", time, run_name=name, run_type="aggregate", aggregate_name=kind,
               repetitions=10, **more)


def gbench(folder, *rows):
    return save(folder, {"context": {"host_name": "h", "num_cpus": 8}, "benchmarks": rows})


def test_repetitions_are_gathered_by_name_with_each_row_in_its_own_unit(tmp_path):
    found = times(gbench(tmp_path, row("a", 1000), row("b", 5), row("a", 2, time_unit="us"),
                         row("a", 0.003, time_unit="ms"), aggregate("a", "median", 99)))
    assert list(found) == ["a", "b"]
    assert [found["a"][key] for key in ("median", "groups", "basis")] == [
        "2000", "3", "repetitions"]
    assert found["b"]["ci_low"] == ""


def test_aggregates_alone_give_an_interval_that_says_what_it_rests_on(tmp_path):
    path = gbench(tmp_path, aggregate("a", "mean", 101), aggregate("a", "median", 100),
                  aggregate("a", "stddev", 4), aggregate("a", "cv", 0.04))
    time = times(path)["a"]
    margin = 2.2621571628 * 4 / math.sqrt(10) * math.sqrt(math.pi / 2)  # SciPy's t.ppf(0.975, 9)
    assert (time["median"], time["basis"], time["samples"]) == ("100", "aggregates", "")
    assert float(time["ci_high"]) == pytest.approx(100 + margin)
    for name in "markdown", "junit", "github-action", "bencher", "gbench":
        done = tare("export", path, "--format", name)
        assert "only aggregates" in done.stdout + done.stderr


def test_old_aggregates_are_known_by_name_but_a_benchmark_may_be_called_mean(tmp_path):
    found = times(gbench(tmp_path, row("a", 1), row("a", 3), row("a_mean", 2), row("a_stddev", 1),
                         row("b_mean", 7), row("b_stddev", 1), row("BM_mean", 9)))
    assert {name: time["median"] for name, time in found.items()} == {
        "a": "2", "b": "7", "BM_mean": "9"}
    assert found["b"]["ci_low"] == "", "the number of repetitions is not known"


def test_errors_and_skips_have_no_time(tmp_path):
    rows = table(gbench(tmp_path, row("a", 5), row("a", 0, error_occurred=True, error_message="x"),
                        row("b", 0, skipped=True, skip_message="y")))
    assert [(r["name"], r["status"], r["median"], r["notes"]) for r in rows] == [
        ("a", "failed", "", "x"), ("b", "skipped", "", "y")]


def test_complexity_rows_are_fits_and_not_cases(tmp_path):
    path = gbench(tmp_path, row("a/8", 8), {"name": "a_RMS", "rms": 0.1},
                  {"name": "a_BigO", "big_o": "NlgN", "real_coefficient": 2, "time_unit": "us"})
    assert {r["name"] for r in table(path)} == {"a/8"}
    page = tare("report", path, "--html", "-").stdout
    assert '"complexity": "n log n", "coefficient": 2000' in page


def test_two_benchmarks_with_one_name_stay_apart(tmp_path):
    found = times(gbench(tmp_path, row("a", 1, family_index=0), row("a", 9, family_index=1)))
    assert (found["a"]["median"], found["a#2"]["median"]) == ("1", "9")


@pytest.mark.parametrize("word", ["NaN", "-nan", "-nan(ind)", "Infinity", "-Infinity", "inf"])
def test_a_counter_that_is_not_finite_has_no_value(tmp_path, word):
    path = gbench(tmp_path, row("a", 1, odd="WORD", hits=7, label="text"))
    path.write_text(path.read_text().replace('"WORD"', word))
    medians = {r["metric"]: r["median"] for r in table(path)}
    assert medians == {"wall.time": "1", "rusage.cpu-time": "0.5", "user.odd": "", "user.hits": "7"}


def test_a_counter_may_share_a_key_with_the_row(tmp_path):
    path = gbench(tmp_path, row("a", 1, skipped=3, TWICE=2.5))
    path.write_text(path.read_text().replace("TWICE", "iterations"))
    medians = {r["metric"]: r["median"] for r in table(path)}
    assert (medians["user.skipped"], medians["user.iterations"]) == ("3", "2.5")


def test_raw_backslashes_are_kept_and_the_context_gets_tares_keys(tmp_path):
    path = gbench(tmp_path, row("a", 1))
    path.write_text(path.read_text().replace('"h"', r'"C:\users\new\bench"'))
    page = tare("report", path, "--html", "-").stdout
    assert r'"host": "C:\\users\\new\\bench"' in page and '"cpus": 8' in page


def test_what_the_real_library_writes_is_read(tmp_path):
    need("c++", "pkg-config")
    flags = subprocess.run(["pkg-config", "--cflags", "--libs", "benchmark"], capture_output=True)
    if flags.returncode:
        pytest.skip("Google Benchmark is not installed")
    (tmp_path / "b.cc").write_text("""#include <benchmark/benchmark.h>
        static void BM_a(benchmark::State &s) { for (auto _ : s) s.SetIterationTime(2e-6); }
        BENCHMARK(BM_a)->Arg(8)->UseManualTime()->Iterations(10)->Unit(benchmark::kMicrosecond);
        BENCHMARK_MAIN();""")
    run("c++", "b.cc", *flags.stdout.decode().split(), "-pthread", "-o", "b", cwd=tmp_path)
    for only in "false", "true":
        written = run(tmp_path / "b", "--benchmark_format=json", "--benchmark_repetitions=3",
                      f"--benchmark_report_aggregates_only={only}").stdout
        [found] = strict_json(tare("export", "-", "--format=github-action", input=written).stdout)
        assert found["name"] == "BM_a/8/iterations:10/manual_time"
        assert found["value"] == pytest.approx(2000)
