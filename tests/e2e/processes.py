"""Watches the processes that the `faults` suite notes in its log."""
import os
import time


def noted(log, word):
    lines = log.read_text().splitlines() if log.exists() else []
    return [int(line.split()[1]) for line in lines if line.split()[0] == word]


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def is_signalable(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def is_gone(pid):
    """A zombie counts as gone: reaping an orphan is up to the system."""
    try:
        with open(f"/proc/{pid}/stat") as stat:
            return stat.read().rpartition(")")[2].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return not is_signalable(pid)


def assert_all_gone(log):
    pids = noted(log, "child") + noted(log, "hanging")
    assert pids
    eventually(lambda: all(map(is_gone, pids)))
