"""Bodies that run on several threads, and work that is handed to another thread."""
import os
import sys

import pytest
from cases import BRIEF, assert_failed, median, metric, run_cases, stream
from harness import by_name, run, strict_json, suite


def run_teams(glob, *flags, **options):
    """Returns the cases, and the lines that they printed."""
    done = run(suite("teams"), "--filter", glob, "--json", "-", *BRIEF, *flags, **options)
    assert "ThreadSanitizer" not in done.stderr
    return by_name(strict_json(done.stdout)), done.stderr.splitlines()


@pytest.mark.parametrize("mode", [[], ["--in-process"]], ids=["workers", "in-process"])
def test_threads_start_together_and_share_one_fixture(mode):
    cases, lines = run_teams("together/*", "--processes", 1, "--samples", 3, *mode)
    assert [(case["threads"], case["status"]) for case in cases.values()] == [
        (1, "ok"), (2, "ok"), (5, "ok")]
    assert lines.count("torn down") == 3


def test_amounts_add_up_counters_average_and_the_slowest_thread_sets_the_time():
    cases = run_teams("repeated/*")[0].values()
    assert [median(case, "manual.time") for case in cases] == [100, 100, 200]
    assert [median(case, "manual.items-per-second") for case in cases] == [1e8, 2e8, 2e8]
    assert [median(case, "user.index") for case in cases] == [0, 0.5, 1.5]
    assert [case["scaling"] for case in cases] == pytest.approx([1, 2, 2])


def test_work_that_is_shared_out_scales_by_its_time():
    assert [case["scaling"] for case in run_teams("shared/*")[0].values()] == pytest.approx(
        [1, 2, 4])
    assert "4.00x on 4" in run(suite("teams"), "--filter", "shared/*", *BRIEF).stdout


def test_each_thread_has_its_own_random_stream_and_fresh_inputs():
    cases, lines = run_teams("streams/*", "--seed", 5, "--iterations", 1000, "--processes", 1)
    assert cases["streams/threads=3"]["status"] == "ok"
    assert {line for line in lines if line.startswith("stream ")} == {
        f"stream {index} {next(stream(5, index))}" for index in range(3)}


@pytest.mark.parametrize("thread", [0, 2])
@pytest.mark.parametrize("moment", ["before", "during"])
@pytest.mark.parametrize("how", ["skip", "fail", "return"])
def test_one_thread_that_gives_up_ends_the_case_and_strands_no_other(how, moment, thread):
    cases, lines = run_teams(f"quit/{how}/{moment}/{thread}/*", code=0 if how == "skip" else 3)
    case, = cases.values()
    if how == "skip":
        assert (case["status"], case["reason"]) == ("skipped", "one thread skipped")
    else:
        assert_failed(case, "one thread failed" if how == "fail" else
                      "never entered its loop" if moment == "before" else "left its loop early")
    assert lines.count("torn down") == 1


def test_one_thread_may_not_stop_the_clock_of_all():
    assert_failed(run_teams("pausing/*", code=3)[0]["pausing/threads=2"], "TARE_LOOP_FRESH")


def test_the_rate_of_work_on_another_thread_comes_from_wall_time():
    case = run_cases("teams", "delegated", "--iterations", 2)["delegated"]
    assert metric(case, "wall.items-per-second")["max"] <= 501  # an item takes 2 ms or more


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux pins threads")
@pytest.mark.parametrize("count", [1, 2])
def test_threads_take_the_chosen_cpus_in_turn(count):
    cpus = sorted(os.sched_getaffinity(0))[-count:]
    if len(cpus) < count:
        pytest.skip(f"this machine has fewer than {count} CPUs")
    _, lines = run_teams("pinned/*", "--cpu", ",".join(map(str, cpus)))
    assert {line for line in lines if line.startswith("pinned ")} == {
        f"pinned {index} 1 {cpus[index % count]}" for index in range(2)}
