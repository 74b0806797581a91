"""What release 1.0 offered keeps working: its headers, its flags and its protocol.

Nothing in tests/compat may change. A later release adds files of its own.
"""
import os
import socket
import subprocess
import sys

import pytest

import recording
from harness import BUILD, CFLAGS, SOURCE, by_name, measure, run, strict_json, tare

COMPAT = SOURCE / "tests" / "compat"

# What depends on the machine, the compiler or the release.
VOLATILE = {"library", "compiler", "flags", "file", "overhead", "tick", "setup", "elapsed",
            "threaded"}


@pytest.fixture(scope="module", params=["frozen", "current"])
def client(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("client") / "client"
    frozen = [f"-I{COMPAT / 'include-1.0'}"] if request.param == "frozen" else []
    run(
        "cc",
        "-O2",
        "-std=c11",
        "-Wall",
        "-Wextra",
        "-Werror",
        *frozen,
        *CFLAGS,
        COMPAT / "client.c",
        f"-L{BUILD}",
        "-ltare",
        f"-Wl,-rpath,{BUILD}",
        "-o",
        path,
    )
    return path


def test_a_program_written_for_1_0_gives_the_same_results(client):
    results = measure(
        client,
        "--time",
        1,
        "--processes",
        2,
        "--samples",
        2,
        "--iterations",
        5,
        "--timeout",
        60,
        "--seed",
        1,
        "--shard",
        "1/1",
        "--exclude",
        "none",
        "--scope",
        "process",
        cwd=COMPAT,
    )
    cases = by_name(results)
    medians = {
        f"{id}.{name}": metric["median"]
        for id, metrics in cases["sum/n=8/a b"]["instruments"].items()
        for name, metric in metrics.items()
        if id in ("manual", "user", "ticks")
    }
    assert medians == {
        "manual.time": 40,
        "manual.bytes-per-second": 2e8,
        "manual.items-per-second": 5e7,
        "user.adds": 1e8,
        "user.total": 1242,
        "ticks.count": 3,
    }
    assert cases["quick/n=8/a b"]["speedup"]["ratio"] == pytest.approx(4)
    assert cases["threads/threads=2"]["output"] == "30996e9da41b8108"
    assert cases["files/file=tare.h"]["reason"] == "read include-1.0/tare.h"
    assert cases["counters/0"]["reason"] == "counted"
    assert [fit["complexity"] for fit in results["fits"]] == ["n^2"]


@pytest.mark.parametrize("exchange", recording.exchanges(), ids=["survey", "timing", "checking"])
def test_a_worker_answers_the_recorded_runner_as_it_did(client, exchange):
    ours, theirs = socket.socketpair()
    with ours, subprocess.Popen([client], cwd=COMPAT, pass_fds=[theirs.fileno()],
                                env={**os.environ, "TARE_WORKER": str(theirs.fileno())}) as worker:
        theirs.close()
        ours.sendall("".join(f"{line}\n" for side, line in exchange if side == ">").encode())
        ours.shutdown(socket.SHUT_WR)
        heard = iter([recording.fields(line) for line in ours.makefile()])
    assert worker.returncode == 0
    for said in (recording.fields(line) for side, line in exchange if side == "<"):
        is_wall = said["verb"] == "value" and "metric" not in said
        wanted = {(key, value) for key, value in said.items()
                  if key not in VOLATILE and not (is_wall and key == "value")}
        assert any(wanted <= set(line.items()) for line in heard), said


def test_the_runner_drives_the_recorded_worker(client, tmp_path):
    old = tmp_path / "old"
    old.write_text(f"#!/bin/sh\nexec {sys.executable} {recording.__file__}\n")
    old.chmod(0o755)
    done = tare(
        "compare",
        old,
        client,
        "--tag",
        "recorded",
        "--processes",
        2,
        "--samples",
        1,
        "--iterations",
        5,
        "--metric",
        "manual.time,ticks.count",
        "--fail-on",
        "output-changed",
        "--json",
        "-",
        cwd=COMPAT,
    )
    assert [(row["old"], row["verdict"]) for row in strict_json(done.stdout)["cases"]] == [
        (40, "unchanged"), (3, "unchanged")]
