"""A plain run: times, budgets, fixtures, and what it records and prints."""
import os
import pty
import subprocess

import pytest

from harness import SOURCE, build, by_name, measure, need, run, strict_json, suite
from processes import noted

CLOCKED, FAULTS = suite("clocked"), suite("faults")
QUICK = ["--processes", 2, "--samples", 2]


def one(program, name, *flags, **options):
    [case] = measure(program, "--filter", name, *flags, **options)["cases"]
    return case


def time_of(case):
    return case["instruments"]["wall"]["time"]


def warnings_of(case):
    return [warning["id"] for warning in case["warnings"]]


@pytest.mark.parametrize("flags", [[], ["--iterations", 1], ["--in-process"]])
def test_the_clocks_own_cost_is_taken_off(flags):
    wall = one(CLOCKED, "twenty_us", *flags)["instruments"]["wall"]
    assert wall["time"]["min"] == wall["time"]["max"] == 20000
    assert wall["bytes-per-second"]["median"] == 200e6
    assert wall["items-per-second"]["median"] == 500e3


def test_a_loop_of_another_shape_is_timed_by_what_it_did():
    case = one(CLOCKED, "in_blocks", "--iterations", 100, *QUICK)
    assert (case["name"], case["family"]) == ("in_blocks/of:64", "in_blocks")
    assert (time_of(case)["min"], time_of(case)["max"], case["iterations"]) == (500, 500, 128)
    assert case["instruments"]["wall"]["items-per-second"]["median"] == 500e3
    assert case["instruments"]["user"]["pixel"]["median"] == 125


def test_a_one_ns_body_is_batched():
    case = one(CLOCKED, "one_ns", *QUICK)
    assert (time_of(case)["median"], case["status"]) == (1, "ok")
    assert case["iterations"] >= 90000


def test_a_slow_first_iteration_spoils_neither_the_batch_nor_a_sample():
    case = one(CLOCKED, "lazy", *QUICK)
    assert time_of(case)["max"] == 5 and case["iterations"] > 10000


def test_a_first_use_that_a_case_may_mean_to_time_is_warned_of():
    case = one(CLOCKED, "first_use", *QUICK)
    assert time_of(case)["max"] == 1e8 and "slow-first-batch" in warnings_of(case)
    assert "slow-first-batch" not in warnings_of(one(CLOCKED, "own_batch", *QUICK))


def test_flags_fix_the_shape_of_the_samples():
    case = one(CLOCKED, "two_seconds", "--processes", 3, "--samples", 4, "--iterations", 5)
    assert time_of(case)["samples"] == [[2e9] * 4] * 3 and case["iterations"] == 5


@pytest.mark.parametrize("flags", [[], ["--iterations", 3]])
def test_a_clock_that_stands_still_is_an_error(flags):
    case = one(CLOCKED, "still", *flags, code=3)
    assert case["status"] == "failed" and "stands still" in case["reason"]


def test_a_coarse_clock_gets_batches_of_many_ticks():
    assert one(CLOCKED, "coarse", *QUICK)["iterations"] * 20000 >= 25 * 15e6


def test_a_time_that_the_clock_cannot_see_is_absent_and_not_zero():
    case = one(CLOCKED, "unseen", "--iterations", 1, *QUICK)
    assert "wall" not in case.get("instruments", {})
    assert "too short" in case["unavailable"]["wall.time"] and warnings_of(case) == ["too-short"]


def test_an_iteration_longer_than_the_budget_runs_once(tmp_path):
    log = tmp_path / "log"
    case = one(FAULTS, "slow_body", "--time", 0.2, env={"LOG": log})
    assert len(noted(log, "iteration")) == 1 and "few-samples" in warnings_of(case)
    assert time_of(case)["median"] >= 6e8 and "ci_low" not in time_of(case)


def test_a_costly_fixture_gets_fewer_processes(tmp_path):
    log = tmp_path / "log"
    case = one(FAULTS, "slow_setup", "--quick", "--time", 0.04, env={"LOG": log})
    assert len(noted(log, "setup")) == len(time_of(case)["samples"]) <= 2


def test_set_up_runs_once_in_each_process_and_never_for_a_filtered_case(tmp_path):
    log = tmp_path / "log"
    one(FAULTS, "fixture/0", "--processes", 3, env={"LOG": log})
    # Each long run has a process of its own, and there are up to eight if one seems to differ.
    assert 3 + 1 <= len(set(noted(log, "setup"))) <= 3 + 8
    assert noted(log, "setup") == noted(log, "body") == noted(log, "teardown")


@pytest.mark.parametrize("name, status, reason, code, bodies", [
    ("fixture/1", "failed", "wrong answer: 7", 3, 1),
    ("fixture/2", "failed", "the set-up gave up", 3, 0),
    ("fixture/3", "skipped", "not today: 7", 0, 1)])
def test_teardown_follows_a_failure_or_a_skip(tmp_path, name, status, reason, code, bodies):
    log = tmp_path / "log"
    case = one(FAULTS, name, env={"LOG": log}, code=code)
    assert (case["status"], case["reason"], case.get("instruments", {})) == (status, reason, {})
    assert (len(noted(log, "body")), len(noted(log, "teardown"))) == (bodies, 1)


def test_processes_are_spread_in_rounds(tmp_path):
    log = tmp_path / "log"
    measure(FAULTS, "--filter", "fixture/0", "--filter", "slow_setup", *QUICK, env={"LOG": log})
    words = [line.split()[0] for line in log.read_text().splitlines()]
    assert words == ["setup", "body", "teardown", "setup"] * 2


def test_a_case_cannot_see_what_another_changed():
    cases = measure(FAULTS, "--filter", "spoils", *QUICK)["cases"]
    assert [case["status"] for case in cases] == ["ok", "ok"]


def test_a_dry_run_does_one_iteration_and_records_no_time(tmp_path):
    log = tmp_path / "log"
    results = measure(FAULTS, "--filter", "counted", "--dry-run", env={"LOG": log})
    assert len(noted(log, "iteration")) == 1 and results["dry_run"]
    assert results["cases"][0]["status"] == "ok" and not results["cases"][0].get("instruments")


def test_in_process_starts_no_worker(tmp_path):
    log = tmp_path / "log"
    with subprocess.Popen([FAULTS, "--in-process", "--filter", "fixture/0"],
                          env={**os.environ, "LOG": str(log)}, stdout=subprocess.DEVNULL) as runner:
        assert runner.wait() == 0
    assert noted(log, "body") == [runner.pid]


def test_in_process_an_exit_is_not_a_pass():
    assert "called exit" in run(FAULTS, "--in-process", "--filter", "exits", code=3).stderr


def test_a_programs_own_main_sees_its_arguments_in_every_worker():
    done = run(suite("own_main"), "given", "--json", "-", *QUICK)
    assert (
        by_name(strict_json(done.stdout))["given"]["instruments"]["manual"]["time"]["median"] == 2.5
    )
    assert done.stderr.count("after tare_main") == 1


@pytest.fixture(scope="module")
def comma(tmp_path_factory):
    need("localedef")
    folder = tmp_path_factory.mktemp("locale")
    if run("localedef", "-i", "de_DE", "-f", "UTF-8", folder / "de_DE.UTF-8", code=None).returncode:
        pytest.skip("the source of a decimal-comma locale is not installed")
    return {
        "LOCPATH": folder,
        "LC_ALL": "de_DE.UTF-8",
        "COMMA": 1,
        "ASAN_OPTIONS": "detect_leaks=0",
    }


@pytest.mark.parametrize("flags", [[], ["--in-process"]])
def test_a_case_that_prints_with_a_decimal_comma_leaves_the_json_whole(comma, flags):
    done = run(FAULTS, "--filter", "prints", "--json", "-", *QUICK, *flags, env=comma)
    assert strict_json(done.stdout)["cases"][0]["instruments"]["user"]["half"]["median"] == 0.5
    assert "{ not JSON" in done.stderr


def test_flags_keep_their_decimal_point_in_a_program_with_a_comma(comma):
    assert "2.50 ns" in run(suite("own_main"), "x", "--time", "0.01", env=comma).stdout


def test_odd_names_and_counters_are_kept_apart_and_inert():
    done = run(FAULTS, "--filter", "odd", "--json", "-", *QUICK)
    cases = by_name(strict_json(done.stdout))
    assert list(cases) == ['odd/"a b\\%"', "odd/\033[2J\n", "odd/\\xff", "odd/\\xfe", "odd/[é]"]
    for case in cases.values():
        assert case["instruments"]["user"]["bad\\xff"]["median"] == 2
        assert "not finite" in case["unavailable"]["user.nan"]
    assert "\033" not in done.stderr + run(FAULTS, "--list").stdout


def test_the_context_names_the_machine_the_build_and_the_commit(tmp_path):
    need("git")
    git = ["git", "-C", tmp_path, "-c", "user.name=t", "-c", "user.email=t@example.invalid"]
    program = build(tmp_path, "#include <tare.h>\nBENCHMARK(a) { TARE_LOOP(state) {} }\n",
                    "-DNDEBUG", '-DTARE_BUILD_FLAGS="-O2 -mine"')
    for words in (["init"], ["add", "bench.c"], ["commit", "-m", "Add a case"]):
        run(*git, *words)
    context = measure(program, "--seed", 5, "--dry-run")["context"]
    assert context["commit"] == run(*git, "rev-parse", "HEAD").stdout.strip()
    assert (context["dirty"], context["seed"]) == (False, 5)
    assert context["flags"].startswith("optimised") and context["flags"].endswith(
        "NDEBUG -O2 -mine"
    )
    assert {"cpu", "cpus", "kernel", "compiler", "load", "date"} <= set(context)
    (tmp_path / "bench.c").write_text("")
    assert measure(program, "--dry-run")["context"]["dirty"]


def test_real_output_fits_the_schema():
    jsonschema = pytest.importorskip("jsonschema")
    [path] = (SOURCE / "docs" / "schema").glob("*results*")
    results = measure(FAULTS, "--filter", "fixture", "--filter", "odd", "--filter", "aborts",
                      "--instruments", "rusage", *QUICK, code=3)
    jsonschema.validate(results, strict_json(path.read_text()))


def test_the_table_is_aligned_with_fitting_units():
    lines = run(CLOCKED, "--filter", "t*", "--instruments", "wall", "--processes", 6,
                "--samples", 2).stdout.splitlines()
    assert lines == ["case            time        95% interval              throughput",
                     "twenty_us    20.0 µs  [20.0 µs, 20.0 µs]  200 MB/s  500k items/s",
                     "two_seconds   2.00 s    [2.00 s, 2.00 s]"]


@pytest.mark.parametrize("no_colour", ["", "1"])
def test_a_terminal_gets_colour_unless_it_is_forbidden(no_colour):
    ours, theirs = pty.openpty()
    subprocess.run([CLOCKED, "--filter", "one_ns", "--processes", "1"], stdout=theirs, check=True,
                   env={**os.environ, "TERM": "xterm", "NO_COLOR": no_colour})
    text = os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert b"one_ns" in text and (b"\033[" in text) == (not no_colour)
