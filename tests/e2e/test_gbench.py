"""<benchmark/benchmark.h> on tare, held to the real library."""
import csv
import os
import re
import shutil
import sys

import pytest
from cases import BRIEF, assert_failed, median
from harness import (BUILD, CFLAGS, LIBS, SANITIZE, SOURCE, by_name, measure, need, run,
                     strict_json, suite, tare)

SUITES = SOURCE / "tests" / "suites"
LAYER = [f"-I{SOURCE / 'include' / 'tare-gbench'}", *CFLAGS]
WARNINGS = ["-DTARE_GBENCH_WARNINGS", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]
QUICK = ["--processes", 2, "--samples", 2, "--patience", 0, "--time", 0.005]

# Keys whose values are timed, or are tare's choice.
VARYING = {"real_time", "cpu_time", "cpu_coefficient", "rms", "iterations", "time_unit"}


def on_tare(folder, name):
    need("c++")
    level = "-O0" if SANITIZE else "-O1"  # optimising instrumented C++ is slow
    run("c++", "-std=c++11", level, *WARNINGS, *LAYER, SUITES / f"{name}.cpp",
        BUILD / "libtare-gbench.a", *LIBS[1:], "-o", folder / name)
    return folder / name


@pytest.fixture(scope="module")
def google(tmp_path_factory):
    return on_tare(tmp_path_factory.mktemp("google"), "google")


@pytest.fixture(scope="module")
def edges(tmp_path_factory):
    return on_tare(tmp_path_factory.mktemp("edges"), "google_edges")


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    need("c++")
    flags = run("pkg-config", "--cflags", "--libs", "benchmark", code=None)
    if flags.returncode:
        pytest.skip("Google Benchmark is not installed")
    path = tmp_path_factory.mktemp("real") / "real"
    run("c++", SUITES / "google.cpp", *flags.stdout.split(), "-pthread", "-o", path)
    return path


@pytest.fixture(scope="module")
def files(google, real):
    """--benchmark_out of the real library, and of tare with its own results."""
    theirs, ours, results = (google.with_name(name) for name in ("theirs", "ours", "results"))
    run(real, "--benchmark_min_time=0.001", f"--benchmark_out={theirs}", "--number=6")
    run(google, *QUICK, f"--benchmark_out={ours}", "--json", results, "--number=6", code=3)
    return theirs, ours, results


def rows_in(path):
    return strict_json(path.read_text())["benchmarks"]


def rows_of(program, *flags, **options):
    done = run(program, *QUICK, "--benchmark_format=json", *flags, **options)
    return strict_json(done.stdout)["benchmarks"]


@pytest.mark.parametrize("pattern", ["", "all", "^pairs/[0-9]", "-pairs|/n:", "sizes<.*int"])
def test_the_names_and_their_order_are_the_real_librarys(google, real, pattern):
    names, expected = (run(program, "--benchmark_list_tests", f"--benchmark_filter={pattern}")
                       for program in (google, real))
    assert names.stdout == expected.stdout != ""
    assert names.stderr == expected.stderr


def test_the_rows_have_the_real_librarys_keys_counters_and_labels(files):
    theirs, ours = map(rows_in, files[:2])
    assert [row["name"] for row in ours] == [row["name"] for row in theirs]
    for row, expected in zip(ours, theirs):
        keys = expected.keys() - VARYING
        assert row.keys() - VARYING == keys, row["name"]
        assert {key: row[key] for key in keys} == pytest.approx(
            {key: expected[key] for key in keys}, rel=1e-6), row["name"]
        assert row["time_unit"] == expected.get("time_unit", "ns")


def test_a_baseline_of_the_real_library_matches_case_for_case_and_in_manual_time(files):
    theirs, ours, results = files
    for new in ours, results:
        rows = strict_json(tare("compare", theirs, new, "--json", "-", code=None).stdout)["cases"]
        assert {"twin/1", "twin/1#2"} <= {row["name"] for row in rows}
        assert not [row["name"] for row in rows if row["verdict"] in ("added", "removed")]
        [manual] = [row for row in rows if row["name"] == "blocks/7/manual_time"]
        assert (manual["metric"], manual["ratio"]) == ("manual.time", pytest.approx(1))
    timed = {row["name"]: row["real_time"] for row in rows_in(ours) if "real_time" in row}
    assert timed["flags/iterations:16/manual_time/threads:3"] == 1e6
    assert timed["blocks/7/manual_time"] == timed["blocks/1000/manual_time"] == 1e5


def test_tares_results_have_arguments_threads_rates_and_labels(files):
    cases = by_name(strict_json(files[2].read_text()))
    case = cases["flags/iterations:16/manual_time/threads:2"]
    assert (case["family"], case["threads"], case["scaling"]) == ("flags", 2, 2)
    assert median(case, "manual.items-per-second") == 250
    assert median(case, "user.seconds_for_one") == pytest.approx(1e6 / 6)
    assert cases["pairs/rows:8/3"]["args"] == [{"name": "rows", "value": 8}, {"value": 3}]
    assert cases["captured/with words"]["label"] == 'a "label", é'
    assert cases["paused"]["file"].endswith("google.cpp") and cases["paused"]["line"] > 0


def test_flags_shape_the_rows(google):
    flags = ["--benchmark_filter=^totalled", "--benchmark_time_unit=ms",
             "--benchmark_repetitions=2"]
    rows = rows_of(google, *flags)
    assert [(row.get("aggregate_name"), row["real_time"]) for row in rows] == [
        (None, 2), (None, 2), ("mean", 2), ("median", 2), ("stddev", 0), ("cv", 0)]
    assert len(rows_of(google, *flags, env={"BENCHMARK_REPORT_AGGREGATES_ONLY": "true"})) == 4
    assert len(rows_of(google, *flags, "--benchmark_report_aggregates_only=false")) == 6
    [row] = rows_of(google, "--benchmark_filter=^bounded.*2", "--benchmark_min_time=21x")
    assert (row["iterations"], row["unfilled"]) == (42, 0)


def test_the_context_has_what_the_suite_and_the_flag_add(google):
    done = run(google, "--benchmark_dry_run", "--benchmark_format=json",
               "--benchmark_filter=paused", "--benchmark_context=a=b=c,d=")
    document = strict_json(done.stdout)
    assert {"suite": "google", "a": "b=c", "d": ""}.items() <= document["context"].items()
    assert ["real_time" in row for row in document["benchmarks"]] == [False]


def test_a_fit_is_printed_below_the_table(google):
    done = run(google, *QUICK, "--benchmark_filter=^own")
    assert done.stdout.endswith(
        "own/manual_time grows as O(f(N)): 8.18e+03 ns each, with an RMS error of 27%\n")


@pytest.mark.parametrize("flag, code, words", [
    ("--benchmark_filter=(", 2, "no regular expression"),
    ("--benchmark_filter=nothing", 3, "no case matches 'nothing'"),
    ("--benchmark_filter", 2, "needs a value"),
    ("--benchmark_min_time=soon", 2, "give seconds"),
    ("--benchmark_min_time=1.5x", 2, "give seconds"),
    ("--benchmark_repetitions=0", 2, "give a count"),
    ("--benchmark_time_unit=h", 2, "give ns"),
    ("--benchmark_format=csv", 2, "tare export"),
    ("--benchmark_out_format=console", 2, "use json"),
    ("--benchmark_context=key", 2, "not KEY=VALUE"),
    ("--benchmark_out=/no/such/folder", 2, "/no/such"),
    ("--benchmark_fitler=x", 1, "unknown argument '--benchmark_fitler=x'"),
    ("--time=soon", 2, "--time"),
])
def test_a_bad_flag_is_refused_before_anything_runs(google, flag, code, words):
    done = run(google, flag, code=code)
    assert words in done.stderr and done.stdout == ""


def test_a_run_that_is_refused_leaves_an_earlier_file_as_it_was(google, tmp_path):
    (tmp_path / "out").write_text("earlier")
    (tmp_path / "stale").write_text('{"cases": []}')
    os.utime(tmp_path / "stale", (0, 0))
    for flags in ["--time=soon"], ["--json=-", "--benchmark_format=json"], [
            "--filter=nothing", f"--json={tmp_path}/stale"]:
        assert run(google, f"--benchmark_out={tmp_path}/out", *flags, code=None).returncode
    assert (tmp_path / "out").read_text() == "earlier"


def test_every_flag_of_tare_is_taken_from_the_suites_arguments(google):
    own = re.findall(r"^  (--[-a-z]+)( [A-Z/]+)?  ", run(suite("clocked"), "--help").stdout, re.M)
    values = {"": [], " I/N": ["1/1"], " SCOPE": ["thread"]}
    words = [word for flag, value in own for word in [flag, *values.get(value, ["1"])]]
    assert len(own) > 20
    assert "unknown" not in run(google, *words, "--benchmark_list_tests").stderr
    assert "--benchmark_min_time=" in run(google, "--help").stdout


def test_the_interfaces_of_other_releases(edges):
    done = run(edges, "--json", "-", *BRIEF[:4], "--patience=0", "--exclude=refused",
               "--exclude=apart", "--benchmark_color=yes")
    cases = by_name(strict_json(done.stdout))
    assert cases.pop("skipping")["reason"] == "not today"
    assert cases["members/4/min_warmup_time:1.000/iterations:50"]["label"] == "members"
    assert {name: case["instruments"].get("user", {}).get("value", {}).get("median")
            for name, case in cases.items()} == {
        "plain/named/1": None, "typed<short>/one": 13, "typed<short,int>/two": 26,
        "Sized<double>/method": 8, "members/4/min_warmup_time:1.000/iterations:50": 5,
        "read_late": 1, "read_only": None, "Counted/down": 3, "arguments": None,
        "first_use/iterations:3/manual_time": 3}
    for idle in "MinWarmUpTime", "--benchmark_color":
        assert done.stderr.count(f"{idle} has no effect") == 1


@pytest.mark.parametrize("flags", [[], ["--in-process"]])
def test_what_would_give_a_wrong_number_fails_its_case_and_the_run(edges, flags):
    cases = by_name(measure(edges, "--benchmark_filter=refused", *BRIEF, *flags, code=3))
    reasons = {
        "no_loop": "never entered its loop", "left": "left its loop early",
        "two_loops": "second loop", "no_argument": "an argument that the case lacks",
        "no_block": "KeepRunningBatch needs", "resumed": "must take turns",
        "throwing/threads:2": "out of cheese", "read_late/threads:2": "read it before the loop",
        "untimed/manual_time": "never calls SetIterationTime", "backwards": "is empty",
        "afterwards/iterations:5/threads:2": "a wrong answer",
        "runner": "ThreadRunner", "setup/threads:2": "not a std::exception"}
    assert len(cases) == len(reasons)
    for name, reason in reasons.items():
        assert_failed(cases[f"refused/{name}"], reason)


def test_a_suite_keeps_a_flag_that_tare_has_too(edges, tmp_path):
    [case] = measure(edges, "--filter=arguments", *BRIEF, "--", "--seed=5")["cases"]
    assert case["label"] == "--seed=5"
    done = tare("compare", edges, shutil.copy(edges, tmp_path), "--json", "-", *BRIEF,
                "--threshold=1000%", "--", "--seed=5", "--benchmark_filter=arguments", code=None)
    assert {row["label"] for row in strict_json(done.stdout)["cases"]} == {"--seed=5"}


def test_a_comparison_follows_the_suites_filter_and_says_what_fails_on_both_sides(edges):
    done = tare("compare", edges, edges, "--json", "-", *BRIEF, env={"ONLY": "left"}, code=3)
    comparison = strict_json(done.stdout)
    assert {row["name"]: row["verdict"] for row in comparison["cases"]} == {
        "refused/left": "failed"}
    assert any("--exclude" in note for note in comparison["notes"])
    assert run(edges, "--list", env={"ONLY": "left"}).stdout == "refused/left\n"


def test_a_suites_reporter_gets_the_rows(edges):
    done = run(edges, *QUICK, "--benchmark_filter=typed", env={"REPORT": 1})
    assert done.stdout.endswith("reported typed<short>/one 13 1\n"
                                "reported typed<short,int>/two 26 1\n")


def test_the_csv_reporter_writes_the_file_and_keeps_text_as_text(edges, tmp_path):
    run(edges, *QUICK, "--benchmark_filter=typed|arguments|skipping",
        f"--benchmark_out={tmp_path}/out", "--", '=1+"1"', env={"CSV": 1})
    rows = list(csv.DictReader((tmp_path / "out").open()))
    assert [(row["name"], row["value"], row["label"], row["error_message"]) for row in rows] == [
        ("typed<short>/one", "13", "", ""), ("typed<short,int>/two", "26", "", ""),
        ("skipping", "", "", "not today"), ("arguments", "", "'=1+\"1\"", "")]
    assert [bool(row["real_time"]) for row in rows] == [True, True, False, True]


def test_flags_variables_are_read_and_set(edges):
    done = run(edges, *QUICK, "--benchmark_filter=named", "--benchmark_repetitions=2",
               env={"VARIABLES": 1})
    rows = strict_json(done.stdout)["benchmarks"]
    assert [row["name"] for row in rows] == ["typed<short>/one" + end for end in (
        "_mean", "_median", "_stddev", "_cv")]
    assert "were: named 2" in done.stderr


def test_threads_are_timed_apart_and_the_row_has_their_mean(edges):
    [row] = rows_of(edges, "--benchmark_filter=apart/manual")
    assert row["real_time"] == pytest.approx(2e6)


@pytest.mark.skipif(sys.platform != "linux", reason="its clock takes the place of Linux's")
def test_a_faster_thread_counts_and_a_pause_on_one_thread_does_not(tmp_path):
    done = run(on_tare(tmp_path, "google_threads"), "--processes=2", "--benchmark_format=json")
    rows = {row["name"].split("/")[0]: row for row in strict_json(done.stdout)["benchmarks"]}
    assert rows["unlike"]["real_time"] == pytest.approx(3e6, rel=1e-3)
    assert rows["paused"]["real_time"] == pytest.approx(1e6, rel=1e-3)
    assert rows["paused"]["cpu_time_is_real_time"] and "cpu_time_is_real_time" not in rows["unlike"]


def test_a_total_covers_the_iterations_of_its_row_and_any_rate_is_taken(edges):
    for row in rows_of(edges, "--benchmark_filter=apart/odd", "--benchmark_repetitions=2")[:2]:
        assert row["steps"] == 1000 * row["iterations"] and "total_iterations" not in row
        assert (row["falling"], row["bytes_per_second"]) == (-5000, 0) and "unknown" not in row


def test_a_familys_own_statistic_gets_a_row(edges):
    row = rows_of(edges, "--benchmark_filter=apart/odd", "--benchmark_repetitions=2")[-1]
    assert (row["aggregate_name"], row["real_time"]) == ("sum", 2e6)


LATER = {"AGAIN": 1, "ONLY": "named"}


def test_a_later_run_has_its_own_cases_and_the_file_has_all(edges, tmp_path):
    done = run(edges, *QUICK, "--json", tmp_path / "all", env=LATER)
    cases = by_name(strict_json((tmp_path / "all").read_text()))
    assert list(cases) == ["plain/named/1", "later/manual_time", "later/manual_time#2"]
    assert [median(case, "manual.time") for case in list(cases.values())[1:]] == [1e6, 2e6]
    assert re.findall(r"^case +time.*\n(\S+)", done.stdout, re.M) == list(cases)
    assert run(edges, "--list", "--filter=later*", env=LATER).stdout.count("later") == 2
    assert "no case matches" in run(edges, "--filter=none", env=LATER, code=3).stderr


def test_a_later_runs_workers_get_the_rows_that_an_earlier_reporter_had(edges, tmp_path):
    done = run(edges, *QUICK, "--json", tmp_path / "all",
               env={**LATER, "ONLY": "typed", "REPORT": 1})
    cases = strict_json((tmp_path / "all").read_text())["cases"]
    assert [median(case, "manual.time") for case in cases[2:]] == [3e6, 4e6]
    assert (done.stdout + done.stderr).count("reported") == 2


def compare_later(edges, *flags, env, code):
    return strict_json(tare("compare", edges, edges, "--json", "-", *BRIEF, "--filter=later*",
                            *flags, env={**LATER, **env}, code=code).stdout)


def test_a_comparison_measures_the_cases_of_later_runs(edges):
    assert [(row["name"], row["new"]) for row in compare_later(edges, env={}, code=0)["cases"]] == [
        ("later/manual_time", 1e6), ("later/manual_time#2", 2e6)]


def test_a_comparison_gives_main_the_rows_that_its_later_runs_rest_on(edges, tmp_path):
    rows = compare_later(edges, env={"ONLY": "typed", "REPORT": 1, "TMPDIR": tmp_path}, code=0)
    assert [row["new"] for row in rows["cases"]] == [3e6, 4e6]
    assert not list(tmp_path.iterdir())


def test_a_main_that_dies_after_a_run_may_have_had_more_and_is_no_pass(edges):
    assert "signal" in compare_later(edges, env={"DIE": 1}, code=3)["missing"][0]
    assert "status 1" in compare_later(edges, env={"GIVE_UP": 1}, code=3)["missing"][0]
    assert compare_later(edges, "--allow=skipped", env={"DIE": 1}, code=0)["warnings"]


def test_static_destructors_run_after_a_failed_case(edges):
    done = run(edges, "--benchmark_filter=refused/left", "--in-process", env={"FAREWELL": 1},
               code=3)
    assert done.stdout.endswith("farewell\n")


def test_the_machine_is_as_tares_context_has_it(edges):
    done = run(edges, "--json=-", "--dry-run", "--filter=plain", env={"MACHINE": 1})
    hertz, *sizes = map(float, re.search("machine: (.*)", done.stderr).group(1).split())
    caches = strict_json(done.stdout)["context"].get("caches", [])
    assert hertz > 0 and sizes == [cache["size"] for cache in caches]


def test_compare_says_at_once_what_to_do_with_the_real_library(real, google):
    done = tare("compare", google, real, code=2)
    assert f"{real} is linked with Google Benchmark" in done.stderr and "tare diff" in done.stderr
    assert "ran " not in done.stderr


@pytest.mark.parametrize("compiler, flags", [
    ("g++", [*WARNINGS, "-std=c++20"]),
    ("clang++", ["-std=c++11", "-Weverything", "-Wno-c++98-compat-pedantic", "-Werror",
                 "-Wno-global-constructors", "-fno-exceptions", "-fno-rtti"])])
def test_the_header_is_quiet_and_the_empty_loop_touches_no_memory(compiler, flags):
    need(compiler)
    source = """#include <benchmark/benchmark.h>
        static void empty(benchmark::State &state) { for (auto _ : state) { __asm__("#body"); } }
        BENCHMARK(empty);
        BENCHMARK_MAIN();\n"""
    assembly = run(compiler, "-O2", *flags, *LAYER[:2], "-S", "-o-", "-xc++", "-",
                   input=source).stdout
    loop = re.search(r"^(\.?L\w+):(?:(?!^\.?L\w+:).)*?body.*?\s\1$", assembly, re.M | re.S).group()
    instructions = re.findall(r"^\t[a-z].*", loop, re.M)
    assert 0 < len(instructions) <= 3 and not re.search(r"[(\[]", "".join(instructions))


def test_iterations_are_a_fresh_processs_first_with_no_warm_up(edges):
    [case] = measure(edges, "--benchmark_filter=first_use", "--processes", 3)["cases"]
    assert case["instruments"]["manual"]["time"]["samples"] == [[4e9]] * 3
