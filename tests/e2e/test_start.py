"""A worker is the program as the user started it, and nothing that tare starts outlives it."""
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from cases import BRIEF, median, warnings
from harness import TARE, build, by_name, measure, run, strict_json, tare
from processes import eventually, is_gone
from projects import GIT_ENV, Project

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="this needs Linux")

OWN_MAIN = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tare.h>
#include <unistd.h>
static size_t size;
BENCHMARK(seen)
{
    tare_set_counter(state, "size", size, "", TARE_NEITHER);
    tare_set_counter(state, "inside", access("inside", F_OK) == 0, "", TARE_NEITHER);
    TARE_LOOP(state) tare_add_time(state, 1);
}
BENCHMARK(deep)
{
    char array[20 << 20];
    memset(array, 1, sizeof array);
    TARE_KEEP(array);
    TARE_LOOP(state) tare_add_time(state, 1);
}
int main(int argc, char **argv)
{
    while (getenv("READ") && getchar() != EOF)
        size++;
    return getenv("ENTER") && chdir(getenv("ENTER")) ? 9 : tare_main(argc, argv);
}
"""
SEEN = [*BRIEF, "--filter", "seen"]


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return build(tmp_path_factory.mktemp("start"), OWN_MAIN)


def test_workers_start_where_the_program_did(bench, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "inside").touch()
    [case] = measure(bench, *SEEN, cwd=tmp_path, env={"ENTER": "data"})["cases"]
    assert median(case, "user.inside") == 1


def test_every_worker_gets_a_file_on_standard_input(bench, tmp_path):
    (tmp_path / "input").write_text("x" * 1000)
    with open(tmp_path / "input") as file:
        [case] = measure(bench, *SEEN, stdin=file, env={"READ": 1})["cases"]
    assert case["instruments"]["user"]["size"]["samples"] == [[1000]] * 3


def test_a_pipe_is_an_error_only_for_a_program_that_reads_it(bench):
    for command in [bench], [TARE, "compare", bench, bench]:
        done = run(*command, *SEEN, input="x" * 1000, env={"READ": 1}, code=3)
        assert "run it with < FILE" in done.stderr
        run(*command, *SEEN, input="x" * 1000)


def test_in_process_has_the_stack_that_the_user_allowed(bench):
    size, (_, most) = 64 << 20, resource.getrlimit(resource.RLIMIT_STACK)
    if most != resource.RLIM_INFINITY and most < size:
        pytest.skip("the stack's limit can't be raised")
    run(bench, *BRIEF, "--filter", "deep", "--in-process",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, (size, most)))


@linux_only
@pytest.mark.parametrize("env", [{}, {"OMP_PROC_BIND": "true"}, {"OMP_PLACES": "threads"}])
def test_an_openmp_team_has_all_the_cpus(tmp_path, env):
    cpus = len(os.sched_getaffinity(0))
    if cpus < 2 or run("cc", "-fopenmp", "-xc", "-", "-o", tmp_path / "probe", code=None,
                       input="#include <omp.h>\nint main() {}").returncode:
        pytest.skip("this needs two CPUs and OpenMP")
    program = build(tmp_path, r"""
        #define _GNU_SOURCE
        #include <omp.h>
        #include <sched.h>
        #include <tare.h>
        BENCHMARK(team)
        {
            cpu_set_t all, own;
            int team = 0;
            TARE_LOOP(state) {
                CPU_ZERO(&all);
        #pragma omp parallel private(own)
        #pragma omp critical
                {
                    sched_getaffinity(0, sizeof own, &own);
                    CPU_OR(&all, &all, &own);
                    team = omp_get_num_threads();
                }
            }
            tare_set_counter(state, "team", team, "", TARE_NEITHER);
            tare_set_counter(state, "cpus", CPU_COUNT(&all), "", TARE_NEITHER);
        }""", "-fopenmp")
    [case] = measure(program, "--processes", 3, "--samples", 2, "--iterations", 1,
                     env={"OMP_WAIT_POLICY": "passive", **env})["cases"]
    counters = case["instruments"]["user"]
    assert counters["team"]["samples"] == counters["cpus"]["samples"] == [[cpus]] * 3


def test_time_spent_stopped_is_no_timeout(tmp_path):
    program = build(tmp_path, r"""
        #include <signal.h>
        #include <stdio.h>
        #include <tare.h>
        #include <unistd.h>
        BENCHMARK(stops)
        {
            if (remove("once") == 0) {
                kill(getppid(), SIGSTOP);
                while (access("go", F_OK) != 0)
                    usleep(1000);
                usleep(100000);
            }
            TARE_LOOP(state) tare_add_time(state, 1);
        }""")
    (tmp_path / "once").touch()
    runner = subprocess.Popen([program, *BRIEF, "--timeout", "2"], cwd=tmp_path,
                              stdout=subprocess.DEVNULL)
    os.waitpid(runner.pid, os.WUNTRACED)
    time.sleep(2.2)
    runner.send_signal(signal.SIGCONT)
    (tmp_path / "go").touch()
    assert runner.wait(60) == 0


def test_stopping_and_continuing_never_hangs_a_run(bench):
    # At exit, LeakSanitizer waits for a SIGSTOP of its own, which a SIGCONT would discard.
    runner = subprocess.Popen([bench, *SEEN, "--processes", "200"], preexec_fn=os.setpgrp,
                              env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"},
                              stdout=subprocess.DEVNULL)
    deadline = time.monotonic() + 100
    try:
        while runner.poll() is None and time.monotonic() < deadline:
            for number in signal.SIGTSTP, signal.SIGCONT:
                os.killpg(runner.pid, number)
                time.sleep(0.0003)
        assert runner.poll() == 0
    finally:
        runner.kill()


def test_signals_to_the_runner_neither_hasten_a_timeout_nor_put_it_off(tmp_path):
    program = build(tmp_path, r"""
        #include <signal.h>
        #include <tare.h>
        #include <unistd.h>
        static void pester(int times)
        {
            for (pid_t runner = getppid(); times-- && kill(runner, SIGUSR1) == 0;)
                usleep(100);
        }
        BENCHMARK(ends)
        {
            pester(1000);
            TARE_LOOP(state) tare_add_time(state, 1);
        }
        BENCHMARK(hangs)
        {
            pester(-1);
            TARE_LOOP(state) tare_add_time(state, 1);
        }
        static void ignore(int number) { (void)number; }
        int main(int argc, char **argv)
        {
            sigaction(SIGUSR1, &(struct sigaction){.sa_handler = ignore}, NULL);
            return tare_main(argc, argv);
        }""")
    run(program, *BRIEF, "--filter", "ends", "--timeout", 10)
    [case] = measure(program, *BRIEF, "--filter", "hangs", "--timeout", 0.3, code=3)["cases"]
    assert case["status"] == "timeout"


def has_lifeline(pid):
    """tare arms it just after a build has begun."""
    flags = [line.split()[1] for path in Path(f"/proc/{pid}/fdinfo").iterdir()
             for line in path.read_text().splitlines() if line.startswith("flags:")]
    return any(int(each, 8) & os.O_ASYNC for each in flags)


@linux_only
def test_builds_end_when_diff_is_killed(tmp_path):
    project, note = Project(tmp_path).start(), tmp_path / "pid"
    diff = subprocess.Popen(
        [TARE, "diff", "main", "--cache", project.cache,
         "--build", f"sleep 100 & echo $! $$ >>{note}; wait"],
        cwd=project.path, env={**os.environ, **GIT_ENV})
    eventually(lambda: note.exists() and note.read_text().count("\n") == 2)
    pids = [int(word) for word in note.read_text().split()]
    eventually(lambda: all(map(has_lifeline, pids[1::2])))
    diff.kill()
    diff.wait()
    eventually(lambda: all(map(is_gone, pids)))


@pytest.mark.parametrize("script", ["exec yes", "exec sleep 100"])
def test_a_program_that_is_no_benchmark_gets_a_short_error(bench, tmp_path, script):
    other = tmp_path / "other"
    other.write_text(f"#!/bin/sh\n{script}\n")
    other.chmod(0o755)
    done = tare("compare", bench, other, code=None, timeout=40)
    assert done.returncode in (2, 3) and "didn't answer as a tare benchmark" in done.stderr
    assert len(done.stderr) < 3000


def test_a_checkpoint_changes_no_sample_and_runs_beside_no_worker(tmp_path):
    program = build(tmp_path, r"""
        #include <stdio.h>
        #include <sys/stat.h>
        #include <tare.h>
        #include <unistd.h>
        static struct stat look(void)
        {
            struct stat status = {0};
            stat("run.json", &status);
            return status;
        }
        BENCHMARK(first_is_zero)
        {
            int first = remove("once") == 0;
            TARE_LOOP(state) tare_add_time(state, first ? 0 : 5);
        }
        BENCHMARK(fast, .args = TARE_RANGE("n", 1, 30, 1))
        {
            TARE_LOOP(state) tare_add_time(state, 1);
        }
        BENCHMARK(slow)
        {
            struct stat before = look();
            usleep(600000);
            if (look().st_size != before.st_size)
                tare_fail(state, "a draft was written");
            TARE_LOOP(state) tare_add_time(state, 1);
        }""")
    (tmp_path / "once").touch()
    run(program, *BRIEF, "--json", "run.json", cwd=tmp_path)
    case = by_name(strict_json((tmp_path / "run.json").read_text()))["first_is_zero"]
    assert case["instruments"]["manual"]["time"]["samples"] == [[0] * 4, [5] * 4, [5] * 4]


CLOCK = r"""
#define _GNU_SOURCE
#include <sys/syscall.h>
#include <tare.h>
#include <time.h>
#include <unistd.h>
int clock_gettime(clockid_t clock, struct timespec *time)
{
    int status = syscall(SYS_clock_gettime, clock, time);
    time->tv_nsec -= time->tv_nsec % TICK;
    return status;
}
BENCHMARK(empty) { TARE_LOOP(state) {} }
BENCHMARK(nap) { TARE_LOOP(state) usleep(1000); }
"""


@linux_only
def test_batches_of_a_few_ticks_are_warned_of(tmp_path):
    program = build(tmp_path, CLOCK, "-DTICK=500000")
    [case] = measure(program, *BRIEF, "--filter", "nap", "--iterations", 1)["cases"]
    assert "clock-dominates" in warnings(case) and "few-samples" not in warnings(case)
