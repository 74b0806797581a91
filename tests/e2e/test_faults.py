"""Workers, the runner and the system going wrong: nothing hangs, survives or is lost."""
import os
import re
import resource
import shutil
import signal
import subprocess

import pytest

from harness import SANITIZE, TARE, build, by_name, measure, run, strict_json, suite
from processes import assert_all_gone, eventually, noted

FAULTS = suite("faults")
GOOD = ["--filter", "first", "--filter", "last", "--processes", 2, "--samples", 2]


@pytest.mark.parametrize("name, status, words", [
    ("aborts", "crashed", "signal 6"),
    ("exits", "crashed", "exited with status 0 in its loop"),
    ("no_loop", "failed", "never entered its loop"),
    ("breaks", "failed", "left its loop early"),
    ("two_loops", "failed", "exactly one loop"),
    ("closes_descriptors", "crashed", "closed its connection"),
    ("rubbish/binary", "crashed", "not the protocol"),
    ("rubbish/endless", "crashed", "not the protocol"),
    ("rubbish/early", "crashed", "not the protocol"),
    ("rubbish/index", "crashed", "not the protocol"),
    ("killed/0", "crashed", "before its loop"),
    ("killed/1", "crashed", "before its loop"),
    ("killed/2", "crashed", "in its loop"),
    ("killed/3", "crashed", "in its loop"),
    ("killed/4", "crashed", "after its loop"),
    ("killed/5", "crashed", "after its loop"),
    ("killed/6", "crashed", "after the case had finished")])
def test_a_bad_case_is_named_and_the_others_run(name, status, words):
    done = run(FAULTS, *GOOD, "--filter", name, "--json", "-", code=3)
    results = strict_json(done.stdout)
    cases = by_name(results)
    assert cases[name]["status"] == status and words in cases[name]["reason"]
    assert not cases[name].get("instruments") and results["complete"]
    assert len(cases["last"]["instruments"]["wall"]["time"]["samples"]) == 2
    assert f"{name} {status}" in done.stderr


def test_a_worker_that_talks_for_ever_times_out():
    [case] = measure(FAULTS, "--filter", "rubbish/chatter", "--timeout", 0.1, code=3)["cases"]
    assert case["status"] == "timeout"


@pytest.mark.parametrize("name, status, flags", [
    ("hangs", "timeout", ["--timeout", 1]), ("leaves_child", "ok", [])])
def test_no_process_is_left(tmp_path, name, status, flags):
    log = tmp_path / "log"
    results = measure(FAULTS, "--filter", name, "--processes", 2, *flags, env={"LOG": log},
                      code=0 if status == "ok" else 3)
    assert results["cases"][0]["status"] == status
    assert_all_gone(log)


def test_a_death_is_seen_although_a_child_holds_the_socket():
    [case] = measure(FAULTS, "--filter", "dies_with_child", code=3)["cases"]
    assert case["status"] == "crashed" and "signal 9" in case["reason"]


def stop_midway(command, number, tmp_path):
    log, path = tmp_path / "log", tmp_path / "out.json"
    with subprocess.Popen([*command, "--filter", "first", "--filter", "hangs", "--filter", "last",
                           "--json", path], env={**os.environ, "LOG": str(log)},
                          stdout=subprocess.DEVNULL) as runner:
        try:
            eventually(lambda: noted(log, "hanging") and noted(log, "child") and path.exists())
        finally:
            runner.send_signal(number)
        assert runner.wait(30) == (-9 if number == signal.SIGKILL else 130)
    assert_all_gone(log)
    assert sorted(os.listdir(tmp_path)) == ["log", "out.json"]
    return strict_json(path.read_text())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_keeps_what_it_had_and_says_that_it_is_partial(tmp_path, number):
    results = stop_midway([FAULTS], number, tmp_path)
    assert not results["complete"]
    assert [case["status"] for case in results["cases"]] == ["ok", "skipped", "skipped"]
    assert results["cases"][0]["instruments"]["wall"]["time"]["median"] > 0


def test_the_time_that_slow_set_ups_will_take_is_said_at_the_start():
    with subprocess.Popen([TARE, "compare", FAULTS, FAULTS, "--filter", "slow_setup",
                           "--processes", "100"],
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as running:
        said = next(line for line in running.stderr if "will take" in line)
        running.send_signal(signal.SIGINT)
        running.communicate()
    found = re.search(r"about (\d+) (s|min), as each pair of processes takes ([\d.]+) s", said)
    assert (found[2] == "min" or int(found[1]) >= 30) and float(found[3]) >= 0.3


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_comparison_is_never_a_pass(tmp_path, number):
    comparison = stop_midway([TARE, "compare", FAULTS, FAULTS], number, tmp_path)
    assert not comparison["complete"] and not comparison["passed"]
    assert by_name(comparison)["first"]["ratio"] > 0


def limit(kind, most):
    return lambda: resource.setrlimit(kind, (most, most))


@pytest.mark.parametrize("path, cause", [
    ("nowhere/out.json", "No such file"), (".", "Is a directory"), ("/dev/full", "No space")])
def test_an_unwritable_path_is_refused_before_measuring(tmp_path, path, cause):
    if path.startswith("/dev") and not os.path.exists(path):
        pytest.skip(f"there is no {path}")
    log = tmp_path / "log"
    done = run(
        FAULTS, "--filter", "fixture/0", "--json", path, env={"LOG": log}, cwd=tmp_path, code=2
    )
    assert path in done.stderr and cause in done.stderr and not log.exists()


def test_a_full_disk_keeps_the_old_file(tmp_path):
    path = tmp_path / "out.json"
    path.write_text("old")
    done = run(FAULTS, *GOOD, "--json", path, code=2, preexec_fn=limit(resource.RLIMIT_FSIZE, 100))
    assert "can't write" in done.stderr and "first" not in done.stdout
    assert path.read_text() == "old" and os.listdir(tmp_path) == ["out.json"]


def test_results_that_cannot_be_written_at_the_end_go_elsewhere(tmp_path):
    folder = tmp_path / "doomed"
    folder.mkdir()
    program = build(tmp_path, f"""#include <tare.h>
        #include <unistd.h>
        BENCHMARK(a) {{ if (rmdir("{folder}")) tare_fail(state, "?"); TARE_LOOP(state) {{}} }}""")
    done = run(
        program, "--quick", "--processes", 1, "--json", folder / "out.json",
        env={"TMPDIR": tmp_path}, code=2
    )
    [copy] = tmp_path.glob("tare-*")
    assert str(copy) in done.stderr and strict_json(copy.read_text())["cases"][0]["status"] == "ok"


def test_a_link_is_followed_and_the_mode_kept(tmp_path):
    target, link = tmp_path / "target.json", tmp_path / "link.json"
    target.touch(0o600)
    link.symlink_to("target.json")
    run(FAULTS, *GOOD, "--json", link)
    assert link.is_symlink() and target.stat().st_mode & 0o777 == 0o600
    assert strict_json(target.read_text())["complete"]


@pytest.mark.parametrize("closing", ["closed", "reader gone"])
def test_without_standard_output_the_file_is_still_written(tmp_path, closing):
    path = tmp_path / "out.json"
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [FAULTS, *map(str, GOOD), "--json", path],
        stdout=writer,
        stderr=subprocess.PIPE,
        preexec_fn=(lambda: os.close(1)) if closing == "closed" else None,
    )
    os.close(writer)
    assert done.returncode == 2 and b"standard output" in done.stderr
    assert strict_json(path.read_text())["complete"]


def test_running_out_of_descriptors_is_reported_at_every_limit():
    if SANITIZE:
        pytest.skip("sanitizers need descriptors of their own")
    codes = set()
    for most in range(4, 20):
        done = run(FAULTS, *GOOD, code=None, preexec_fn=limit(resource.RLIMIT_NOFILE, most))
        assert done.returncode == 0 or "Too many open files" in done.stdout + done.stderr
        codes.add(done.returncode)
    assert codes == {0, 3}


def test_an_executable_that_is_removed_stops_the_run(tmp_path):
    program = build(tmp_path, f"""#include <tare.h>
        #include <unistd.h>
        BENCHMARK(a) {{ unlink("{tmp_path}/bench"); TARE_LOOP(state) {{}} }}
        BENCHMARK(b) {{ TARE_LOOP(state) {{}} }}""")
    document = measure(program, "--processes", 1, code=3)
    assert not document["complete"] and "changed during the run" in document["missing"][0]


def test_a_worker_that_dies_before_it_speaks_is_reported(tmp_path):
    program = build(tmp_path, """#include <stdlib.h>
        #include <tare.h>
        TARE_REGISTER(broken) { abort(); }""")
    assert "signal 6" in run(program, code=3).stderr


def test_a_failed_allocation_anywhere_ends_the_run_cleanly(tmp_path):
    if SANITIZE or not shutil.which("ldd"):
        pytest.skip("it replaces glibc's allocator")
    shim, path = tmp_path / "shim.so", tmp_path / "out.json"
    run(
        "cc",
        "-shared",
        "-fPIC",
        os.path.join(os.path.dirname(__file__), "failing_malloc.c"),
        "-o",
        shim,
    )
    codes = set()
    for count in [*range(1, 1500, 7), 10**9]:
        path.unlink(missing_ok=True)
        done = run(FAULTS, *GOOD, "--iterations", 100, "--json", path, code=None,
                   env={"LD_PRELOAD": shim, "FAIL_AT": count, "PATH": ""})
        assert done.returncode in (0, 2, 3, -6), count
        assert done.returncode == 0 or "memory" in done.stdout + done.stderr, count
        assert not path.exists() or strict_json(path.read_text())["format"] == "tare-results"
        codes.add(done.returncode)
    assert {0, 3} <= codes
