#!/usr/bin/env python3
"""Measures how often `tare diff` flags loops that only moved, and catches ones 3% slower.

Each run compares two commits of layouts.c that differ in the size of unrelated code and data.
It needs a finished build of tare, and prints a Markdown table.
"""
import argparse
import json
import os
import random
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable, NamedTuple

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parents[1]
STEPS = 4000


class Trial(NamedTuple):
    verdict: str
    ratio: float
    passed: bool  # the whole run


class Study:
    """A git repository holding the loops, and the commands that compare its commits."""

    def __init__(self, folder: Path, build: Path, seed: int) -> None:
        self.tare = build / "tare"
        self.cache = folder / "cache"
        self.repository = folder / "project"
        self.random = random.Random(seed)
        self.compile = "$CC " + shlex.join([
            "-O2", f"-I{SOURCE / 'include'}", "layouts.c", str(build / "libtare-main.a"),
            f"-L{build}", "-ltare", f"-Wl,-rpath,{build}", "-o", "bench"])
        self.repository.mkdir()
        shutil.copy(HERE / "layouts.c", self.repository)
        self.git("init")

    def git(self, *words: str) -> None:
        subprocess.run(
            ["git", "-c", "user.name=study", "-c", "user.email=study@example.invalid", *words],
            cwd=self.repository, env={**os.environ, "GIT_CONFIG_GLOBAL": os.devnull},
            check=True, capture_output=True)

    def commit(self, steps: int) -> None:
        (self.repository / "trial.h").write_text(
            f"#define STEPS {steps}\n"
            f"#define CODE_BYTES {4 * self.random.randint(1, 256)}\n"
            f"#define DATA_BYTES {self.random.randint(1, 1024)}\n")
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "Change unrelated code")

    def diff(self, slowdown: float) -> list[str]:
        self.commit(STEPS)
        self.commit(round(STEPS * (1 + slowdown)))
        return ["diff", "HEAD~1", "HEAD", "--build", self.compile, "--cache", str(self.cache)]

    def plain(self) -> list[str]:
        """The same change built as usual, which shows how much these loops feel their layout."""
        sides = [str(self.repository.parent / name) for name in ("old", "new")]
        for side in sides:
            self.commit(STEPS)
            subprocess.run(self.compile, shell=True, cwd=self.repository, check=True,
                           env={"CC": "cc", **os.environ})
            shutil.move(self.repository / "bench", side)
        return ["compare", *sides]

    def run(self, arguments: list[str]) -> list[Trial]:
        done = subprocess.run([str(self.tare), *arguments, "--explain=0", "--json", "-"],
                              cwd=self.repository, capture_output=True, text=True)
        if done.returncode not in (0, 1, 3) or not done.stdout:
            sys.exit(f"tare exited with {done.returncode}:\n{done.stderr}")
        return [Trial(row["verdict"], row["ratio"], done.returncode == 0)
                for row in json.loads(done.stdout)["cases"] if row["metric"] == "wall.time"]


def measure(name: str, slowdown: float, count: int, run: Callable[[], list[Trial]]) -> str:
    """Runs `count` case trials, and returns their row of the table."""
    trials: list[Trial] = []
    start = time.monotonic()
    while len(trials) < count:
        trials += run()[:count - len(trials)]
        print(f"{name}: {len(trials)} of {count}", file=sys.stderr)
    verdicts = [trial.verdict for trial in trials]
    shares = [f"{verdicts.count(verdict) / count:.0%}"
              for verdict in ("regressed", "improved", "inconclusive", "unchanged")]
    median = statistics.median(trial.ratio for trial in trials) - 1
    worst = max(abs(trial.ratio / (1 + slowdown) - 1) for trial in trials)
    passed = sum(trial.passed for trial in trials) / count
    cells = [name, str(count), *shares, f"{passed:.0%}", f"{median:+.1%}", f"{worst:.1%}",
             f"{time.monotonic() - start:.0f} s"]
    return "| " + " | ".join(cells) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=SOURCE / "build", help="tare's build folder")
    parser.add_argument("--unrelated", type=int, default=100, metavar="N",
                        help="case trials where only unrelated code changed (default 100)")
    parser.add_argument("--slower", type=int, default=100, metavar="N",
                        help="case trials that also do 3%% more work (default 100)")
    parser.add_argument("--control", type=int, default=30, metavar="N",
                        help="unrelated trials with one ordinary link a side (default 30)")
    parser.add_argument("--seed", type=int, default=1, help="for the unrelated changes")
    parser.add_argument("flags", nargs="*", help="for tare, after --")
    options = parser.parse_args()
    if not (options.build / "tare").exists():
        parser.error(f"{options.build} holds no build of tare: run meson compile, or give --build")

    with tempfile.TemporaryDirectory() as folder:
        study = Study(Path(folder), options.build.resolve(), options.seed)
        plan: list[tuple[str, float, int, Callable[[], list[Trial]]]] = [
            ("`tare diff`, only unrelated code changed", 0, options.unrelated,
             lambda: study.run(study.diff(0) + options.flags)),
            ("`tare diff`, true +3%", 0.03, options.slower,
             lambda: study.run(study.diff(0.03) + options.flags)),
            ("One ordinary link a side, only unrelated code changed", 0, options.control,
             lambda: study.run(study.plain() + options.flags))]
        rows = [measure(name, slowdown, count, run) for name, slowdown, count, run in plan if count]
    print("| Trial | Cases | Regressed | Improved | Inconclusive | Unchanged | Runs that pass "
          "| Median change | Largest error | Time |")
    print("|---" * 10 + "|")
    print(*rows, sep="\n")


if __name__ == "__main__":
    main()
