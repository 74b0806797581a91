"""Runs pytest on the files given and prints TAP, so that meson counts each test.

A missing pytest, or a file with no tests, is a failure.
"""
import contextlib
import sys

import pytest


class Tap:
    def __init__(self, stream):
        self.stream = stream
        self.count = 0

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            self.record(report)

    def pytest_collectreport(self, report):
        if not report.passed:
            self.record(report)

    def record(self, report):
        self.count += 1
        name = report.nodeid.replace("#", "")
        skip = " # SKIP " + " ".join(report.longrepr[2].split()) if report.skipped else ""
        print("not ok" if report.failed else "ok", self.count, name + skip, file=self.stream)


def main():
    tap = Tap(sys.stdout)
    with contextlib.redirect_stdout(sys.stderr):
        code = pytest.main(["-q", "-p", "no:cacheprovider", "--capture=sys", *sys.argv[1:]], [tap])
    print(f"1..{tap.count}")
    return code


if __name__ == "__main__":
    sys.exit(main())
