#!/usr/bin/env python3
"""Measures how often `tare bisect` names the right commit, and `tare report` marks the right step.

The repositories are generated. Every commit changes the size of the unrelated code and data round
the loops of layouts.c, and from a planted commit on the loops do more steps.
"""
import argparse
import json
import os
import random
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any, Collection, Sequence

from workshop import HERE, Word, Workshop, parser, print_table, run, share

STEPS = 4000
SEARCHED, UNBUILDABLE, SEARCHED_CHANGE = 64, 6, 0.03
REPORTED, REPORTED_CHANGE, MARGIN = 30, 0.05, 3
LOOPS = (HERE / "layouts.c").read_text()
CASES = re.findall(r"^KERNEL\((\w+),", LOOPS, re.MULTILINE)


class Repository:
    def __init__(self, shop: Workshop, chance: random.Random, changes: Sequence[float],
                 broken: Collection[int] = ()) -> None:
        """Makes a commit for each of `changes`, which is its extra work."""
        self.shop = shop
        self.path = Path(tempfile.mkdtemp(dir=shop.folder))
        stream = ""
        for at, change in enumerate(changes):
            header = (f"#define STEPS {round(STEPS * (1 + change))}\n"
                      f"#define CODE_BYTES {4 * chance.randint(1, 256)}\n"
                      f"#define DATA_BYTES {chance.randint(1, 1024)}\n"
                      + ("#error this commit is broken\n" if at in broken else ""))
            stream += ("commit refs/heads/main\n"
                       f"committer study <study@example.invalid> {1700000000 + 3600 * at} +0000\n"
                       f"data <<END\nCommit {at}\nEND\n"
                       f"M 644 inline layouts.c\ndata <<END\n{LOOPS}END\n"
                       f"M 644 inline trial.h\ndata <<END\n{header}END\n")
        self.git("init", "--initial-branch", "main")
        self.git("fast-import", "--quiet", given=stream)
        self.git("reset", "--hard")
        self.commits = self.git("rev-list", "--reverse", "main").split()

    def git(self, *words: str, given: str = "") -> str:
        return subprocess.run(["git", *words], cwd=self.path, input=given, text=True, check=True,
                              env={**os.environ, "GIT_CONFIG_GLOBAL": os.devnull},
                              capture_output=True).stdout

    def tare(self, *words: Word) -> "subprocess.CompletedProcess[str]":
        shop = self.shop
        build = [*shop.cc[1:], "layouts.c", shop.build / "libtare-main.a", *shop.link,
                 "-o", "bench"]
        command = [shop.tare, *words, "--build", "$CC " + shlex.join(map(str, build)),
                   "--cache", shop.folder / "cache"]
        done = subprocess.run([str(word) for word in command], cwd=self.path, text=True,
                              capture_output=True)
        if done.returncode not in (0, 3):
            sys.exit(f"tare exited with {done.returncode}:\n{done.stderr}")
        return done


def search(shop: Workshop, chance: random.Random, change: float, flags: Sequence[str]) -> str:
    """The planted commit and its parent build, as otherwise no search could name it."""
    planted = chance.randint(1, SEARCHED)
    others = [at for at in range(1, SEARCHED) if at not in (planted - 1, planted)]
    repository = Repository(shop, chance, [change * (at >= planted) for at in range(SEARCHED + 1)],
                            chance.sample(others, UNBUILDABLE))
    case = chance.choice(CASES)
    done = repository.tare("bisect", repository.commits[0], "main", "--filter", case, *flags)
    if not re.search(r"following|no case changed|could be confirmed", done.stderr):
        sys.exit(f"tare measured nothing:\n{done.stderr}")
    named = done.stdout.strip()
    outcome = ("nobody" if not named else
               "planted" if change and named == repository.commits[planted] else "another")
    wrong = outcome != ("planted" if change else "nobody")
    print(f"{case}, {change:+.0%} in commit {planted}: named {outcome}",
          *([done.stderr] if wrong else []), sep="\n", file=sys.stderr)
    return outcome


def study_searches(shop: Workshop, options: argparse.Namespace) -> None:
    rows = []
    for title, change, count in ((f"A planted {SEARCHED_CHANGE:+.0%}", SEARCHED_CHANGE,
                                  options.planted), ("Nothing changed", 0, options.unchanged)):
        chance, start = random.Random(f"{options.seed} {change}"), time.monotonic()
        seen = Counter(search(shop, chance, change, options.flags) for _ in range(count))
        if count:
            rows.append([title, str(count),
                         *(str(seen[kind]) for kind in ("planted", "another", "nobody")),
                         f"{(time.monotonic() - start) / count:.0f} s"])
    print(f"`tare bisect` among {SEARCHED} commits, of which {UNBUILDABLE} don't build (never the "
          f"planted one or its parent). Each search has a new repository, and one of {len(CASES)} "
          "loops.\n")
    print_table(["Trial", "Searches", "Named the planted commit", "Named another", "Named nobody",
                 "A search takes"], rows)


def marks(shop: Workshop, files: Sequence[Any]) -> list[list[Any]]:
    """Each case's shifts, when the files are taken as commits in a row."""
    paths = [shop.folder / f"drawn-{at}.json" for at in range(len(files))]
    for at, (path, file) in enumerate(zip(paths, files)):
        place = {"commit_count": at + 1, "commit_date": f"2024-01-01T00:{at:02}:00Z"}
        path.write_text(json.dumps({**file, "context": {**file["context"], **place}}))
    page = shop.folder / "history.html"
    run(shop.tare, "report", *paths, "--keep-order", "--html", page)
    data = re.search(r'<script[^>]* id="data"[^>]*>(.*?)</script>', page.read_text(), re.DOTALL)
    assert data
    return [case["shifts"] for case in json.loads(data[1])["cases"]]


def spread(files: Sequence[Any]) -> float:
    """How far a case's time lies from its median over the files: what 9 in 10 stay under."""
    gaps: list[float] = []
    for cases in zip(*(file["cases"] for file in files)):
        times = [case["instruments"]["wall"]["time"]["median"] for case in cases]
        gaps += [abs(value / statistics.median(times) - 1) for value in times]
    return statistics.quantiles(gaps, n=10)[-1]


def measure_pool(shop: Workshop, options: argparse.Namespace) -> list[Any]:
    folder = options.files.resolve() if options.files else shop.folder / "results"
    repository = Repository(shop, random.Random(f"{options.seed} pool"),
                            [0] * (options.pool + 1) + [REPORTED_CHANGE] * options.pool)
    done = repository.tare("run", f"{repository.commits[0]}..main", "--output", folder,
                           *(f"--filter={case}" for case in CASES[:options.cases]), *options.flags)
    if done.returncode:
        sys.exit(done.stderr)
    return [json.loads((folder / f"{commit}.json").read_text())
            for commit in repository.commits[1:]]


def study_reports(shop: Workshop, options: argparse.Namespace) -> None:
    start = time.monotonic()
    files = measure_pool(shop, options)
    seconds = (time.monotonic() - start) / len(files)
    before, after = files[:options.pool], files[options.pool:]
    chance = random.Random(f"{options.seed} histories")
    right, stray = [], []
    false: list[bool] = []
    for _ in range(options.histories):
        step = chance.randint(MARGIN, REPORTED - MARGIN)
        stepped = chance.sample(before, step) + chance.sample(after, REPORTED - step)
        for shifts in marks(shop, stepped):
            hits = [(shift["kind"], shift["from"], shift["to"]) == ("step", step - 1, step)
                    for shift in shifts]
            right.append(any(hits))
            stray.append(not all(hits))
        false += map(bool, marks(shop, chance.sample(chance.choice([before, after]), REPORTED)))
    print(f"`tare report` over {REPORTED} files of `tare run`. The histories are drawn from one "
          f"pool of {options.pool} measured commits on each side of the step, so they are not "
          f"independent. Each of a file's {len(files[0]['cases'])} loops counts as a history, and "
          f"a step has {MARGIN} commits or more on each side.\n")
    print_table(["Measure", "Value"], [
        [f"A {REPORTED_CHANGE:.0%} step is marked at the right commit", share(right)],
        ["Such a history has any other mark", share(stray)],
        ["A flat history has a mark", share(false)],
        ["Quiet values",
         share([bool(case.get("quiet")) for file in files for case in file["cases"]])],
        ["9 in 10 values are this near their level", f"{max(spread(before), spread(after)):.1%}"],
        ["A commit takes", f"{seconds:.1f} s"]])


def main() -> None:
    arguments = parser(__doc__)
    for flag, default, meaning in (
            ("planted", 20, "searches with a planted change"),
            ("unchanged", 50, "searches where nothing changed"),
            ("histories", 40, "draws of a history with a step, and of a flat one"),
            ("pool", 36, f"commits to measure on each side of the step, {REPORTED} or more"),
            ("cases", 5, f"loops in each of their files, up to {len(CASES)}"),
            ("seed", 1, "for the repositories and the draws")):
        arguments.add_argument(f"--{flag}", type=int, default=default, metavar="N",
                               help=f"{meaning} (default {default})")
    arguments.add_argument("--only", choices=["bisect", "report"], help="run just this part")
    arguments.add_argument("--files", type=Path, metavar="DIR",
                           help="keep the pool here, and use what is there already")
    arguments.add_argument("flags", nargs="*", help="for tare bisect and tare run, after --")
    options = arguments.parse_args()
    if options.pool < REPORTED:
        arguments.error(f"--pool must be {REPORTED} or more, to draw a flat history from")
    with tempfile.TemporaryDirectory() as folder:
        shop = Workshop(options.build, Path(folder))
        if options.only != "report":
            study_searches(shop, options)
        if options.only != "bisect":
            study_reports(shop, options)


if __name__ == "__main__":
    main()
