"""What a worker's process sees and times: its CPUs, its first iterations and its other threads."""
import os
import re
import sys

import pytest

from cases import metric, warnings
from harness import build, by_name, measure, run, strict_json, suite, tare

CPUS = """#define _GNU_SOURCE
#include <sched.h>
#include <tare.h>

static int cpus(void)
{
    cpu_set_t allowed;

    sched_getaffinity(0, sizeof allowed, &allowed);
    return CPU_COUNT(&allowed);
}

BENCHMARK(cpus)
{
    int before = cpus(), during = 0;

    TARE_LOOP(state) {
        during = cpus();
    }
    tare_set_counter(state, "before", before, "count", TARE_LOWER);
    tare_set_counter(state, "during", during, "count", TARE_LOWER);
}
"""

QUEUE = """#include <pthread.h>
#include <stdatomic.h>
#include <tare.h>
#include <unistd.h>

static atomic_int stop;
static int ends[2];

static void *consume(void *behind)
{
    char byte;

    while (behind && !stop)
        continue;
    return read(ends[0], &byte, 1) ? NULL : behind;
}

BENCHMARK(queue, .args = TARE_ARGS(0, 1))
{
    pthread_t consumer;

    if (pipe(ends) != 0)
        return;
    pthread_create(&consumer, NULL, consume, tare_arg(state, 0) ? ends : NULL);
    TARE_LOOP(state) {
        tare_clobber();
    }
    stop = 1;
    close(ends[1]);
    pthread_join(consumer, NULL);
}
"""


@pytest.fixture(scope="module")
def counts_cpus(tmp_path_factory):
    if sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2:
        pytest.skip("pinning needs Linux and two CPUs")
    return build(tmp_path_factory.mktemp("cpus"), CPUS)


def test_a_set_up_sees_all_the_users_cpus_and_the_loop_runs_on_one(counts_cpus):
    [case] = measure(counts_cpus, "--quick", "--processes", 8)["cases"]
    assert metric(case, "user.before")["min"] == len(os.sched_getaffinity(0))
    assert metric(case, "user.during")["median"] == 1


def test_a_wrapper_that_had_a_child_is_pinned_all_the_same(counts_cpus, tmp_path):
    wrapper = tmp_path / "wrapper"
    wrapper.write_text(f'#!/bin/sh\nhere=$(dirname "{counts_cpus}")\nexec "$here/bench" "$@"\n')
    wrapper.chmod(0o755)
    rows = strict_json(tare("compare", wrapper, wrapper, "--quick", "--processes", 6, "--metric",
                            "user.during", "--json", "-").stdout)["cases"]
    assert [row["old"] for row in rows if row["metric"] == "user.during"] == [1]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows the state of each thread")
def test_work_that_is_left_when_the_loop_ends_is_warned_of(tmp_path):
    cases = by_name(measure(build(tmp_path, QUEUE), "--time", 0.1, "--processes", 2))
    assert "work-left" in warnings(cases["queue/1"])
    assert "work-left" not in warnings(cases["queue/0"])


def test_a_case_that_runs_once_times_a_first_use_in_each_process():
    [case] = measure(suite("clocked"), "--filter", "once", "--processes", 3)["cases"]
    assert metric(case, "wall.time")["samples"] == [[5.1e9]] * 3 and case["iterations"] == 2


def test_quick_says_once_what_it_cannot_see():
    done = run(suite("clocked"), "--filter", "flushing", "--filter", "one_ns", "--quick")
    assert (done.stdout + done.stderr).count("long run") == 1 and "amortised" not in done.stdout


def test_a_body_that_only_pauses_gets_figures_that_a_person_would_write(tmp_path):
    program = build(tmp_path, """#include <tare.h>
        BENCHMARK(a) { TARE_LOOP(state) { tare_pause(state); tare_resume(state); } }""")
    for done in (run(program, "--time", 0.05),
                 tare("compare", program, program, "--time", 0.1, "--explain", 0, code=None)):
        assert "a " in done.stdout
        assert not re.search(r"\b(inf|nan)\b|99999|0\.0001x", done.stdout + done.stderr)
