#!/usr/bin/env python3
"""Measures how often the paired gate cries wolf and how often it catches one.

Trials of all kinds take turns, with Google Benchmark's among them. In every other block stress-ng
keeps all CPUs busy. It needs Debian's libbenchmark-dev, libbenchmark-tools, liblz4-dev and
stress-ng.
"""
import json
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from workshop import (CACHE_BOUND, COMPARE_PY, KERNELS, VERDICTS, Workshop, parser, print_table,
                      run, run_json, share, stress)

BLOCKS = 24
FINE = ("--quick", "--threshold", "0.5%", "--time", "1")
SIZES = (1, 100, 2000, 15000)
LONGEST_SPAN = 11e6  # ns
RARE = [*(f"rare_{way}/{units}" for units in (1000, 30000, 600000)
          for way in ("by_count", "at_random")),
        *(f"rare_on_a_timer/{period}" for period in (500, 15000, 330000))]

SAME, SLOWER = "Same code, at 0.5% in 1 s", "+1%, at 0.5% in 1 s"
SPANS, RARE_SAME = "Same code, 10 ns to 10 ms", "The same rare cost"
RARE_ADDED, SOME = "A rare cost adds 20%", "One process in five is 3x slower"
LONGER, SET_UP = "Same code, longer cases", "+20%, with a set-up of a second"
FLAGGED = ["regressed", "improved"]
COUNTED = [(SAME, FLAGGED), (SLOWER, ["regressed"]), (SPANS, ["inconclusive"]), (SPANS, FLAGGED),
           (LONGER, ["inconclusive"]), (RARE_ADDED, ["regressed"]), (RARE_SAME, FLAGGED),
           (SOME, ["unchanged"]), (SET_UP, ["regressed"])]


class Trial(NamedTuple):
    case: str
    stressed: bool
    verdict: str
    seconds: float = 0
    ratio: float = 1
    quiet: bool = False


class Study:
    def __init__(self, shop: Workshop) -> None:
        self.shop = shop
        builds = {"old": 100, "new": 100, "one": 101, "twenty": 120, "twenty2": 120, "forty": 140}
        self.ours = {name: shop.tare_side(f"t-{name}", size) for name, size in builds.items()}
        self.theirs = {name: shop.google_side(f"g-{name}", builds[name])
                       for name in ("old", "new", "one")}
        self.trials: dict[tuple[str, str], list[Trial]] = defaultdict(list)
        self.rows: dict[str, list[dict[str, Any]]] = {"old": [], "new": []}
        self.pending: dict[str, tuple[str, str, bool]] = {}
        self.stressed = False

    def compare(self, kind: str, old: str, new: str, cases: list[str], *flags: str) -> None:
        start = time.monotonic()
        rows = run_json(self.shop.tare, "compare", self.ours[old], self.ours[new], "--json", "-",
                        *(f"--filter={case}" for case in cases), *flags, "--explain=0",
                        codes=VERDICTS)["cases"]
        seconds = (time.monotonic() - start) / len(rows)
        for row in rows:
            self.trials[LONGER if row["old"] > LONGEST_SPAN else kind, "tare"].append(
                Trial(row["name"], self.stressed, row["verdict"], seconds, row["ratio"],
                      row.get("quiet", False)))

    def one_google_case(self, kind: str, side: str, kernel: str) -> None:
        """Ten repetitions of A and then of B, in about a second."""
        name = f"trial{len(self.pending)}"
        self.pending[name] = (kind, kernel, self.stressed)
        for rows, program in (("old", "old"), ("new", side)):
            document = run_json(
                self.theirs[program],
                f"--benchmark_filter=^{kernel}/100$",
                "--benchmark_format=json",
                "--benchmark_repetitions=10",
                "--benchmark_min_time=0.033",
            )
            self.rows[rows] += [{**row, "name": name, "run_name": name}
                                for row in document["benchmarks"] if row["run_type"] == "iteration"]

    def block(self, number: int) -> None:
        self.stressed = number % 2 == 1
        turn = number // 2
        with stress(self.stressed):
            for place, kernel in enumerate(KERNELS):
                self.compare(SAME, "old", "new", [f"{kernel}/100"], *FINE)
                if (turn + place) % 2 == 0:
                    self.compare(SLOWER, "old", "one", [f"{kernel}/100"], *FINE)
                if (turn + place) % 6 == 0:
                    self.one_google_case(SAME, "new", kernel)
                    self.one_google_case(SLOWER, "one", kernel)
            self.compare(SPANS, "old", "new", ["tiny", *(
                f"{KERNELS[(turn + place) % len(KERNELS)]}/{size}"
                for place, size in enumerate(SIZES))])
            self.compare(RARE_ADDED, "old", "twenty", RARE[number % 3::3])
            self.compare(RARE_SAME, "twenty", "twenty2", [RARE[turn % len(RARE)]])
            self.compare(SOME, "old", "forty", ["some_processes"])
            if turn % 4 == 0:
                self.compare(SET_UP, "old", "twenty", ["slow_set_up"])

    def judge_google(self) -> None:
        """compare.py's U test at p < 0.05, with the same threshold on its median change."""
        paths = [self.shop.folder / f"google-{side}.json" for side in ("old", "new", "report")]
        for side, path in zip(("old", "new"), paths):
            path.write_text(json.dumps({"context": {}, "benchmarks": self.rows[side]}))
        run(*COMPARE_PY, "--dump_to_json", paths[2], "benchmarks", paths[0], paths[1])
        for report in json.loads(paths[2].read_text()):
            if report["name"] in self.pending:
                kind, kernel, stressed = self.pending[report["name"]]
                old, new = (sum(sorted(row[key] for row in report["measurements"])[4:6])
                            for key in ("real_time", "real_time_other"))
                flagged = report["utest"]["time_pvalue"] < 0.05 and abs(new / old - 1) > 0.005
                verdict = "unchanged" if not flagged else "regressed" if new > old else "improved"
                self.trials[kind, "google"].append(Trial(kernel, stressed, verdict))


def report(study: Study) -> None:
    rows = []
    for kind, verdicts in COUNTED:
        ours, theirs = ([trial for trial in study.trials[kind, tool]
                         if not trial.case.startswith(CACHE_BOUND)] for tool in ("tare", "google"))
        groups = [ours, [t for t in ours if not t.stressed], [t for t in ours if t.stressed],
                  [t for t in study.trials[kind, "tare"] if t not in ours], theirs]
        rows.append([kind, " or ".join(verdicts),
                     *(share([t.verdict in verdicts for t in group]) for group in groups),
                     share([t.quiet for t in ours]),
                     f"{statistics.mean(t.seconds for t in ours):.2f}" if ours else ""])
    print_table(["Trial", "Counted", "tare", "idle", "stressed", CACHE_BOUND, "Google Benchmark",
                 "quiet", "seconds a case"], rows)
    print_table(["Kernel", SLOWER], [
        [name, share([t.verdict == "regressed" for t in study.trials[SLOWER, "tare"]
                      if t.case.startswith(name)])] for name in KERNELS])
    ratios = defaultdict(list)
    for trial in study.trials[RARE_ADDED, "tare"]:
        ratios[trial.case].append(trial.ratio)
    print_table(["A rare cost of 20% reads", "least", "median", "most"], [
        [case, *(f"{100 * (ratio - 1):.1f}%"
                 for ratio in (min(values), statistics.median(values), max(values)))]
        for case, values in ratios.items()])


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--blocks", type=int, default=BLOCKS,
                           help="each has six same-code trials, and takes about a minute")
    arguments.add_argument("--keep", type=Path, help="a folder to leave programs and trials in")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        study = Study(Workshop(options.build, folder))
        for number in range(options.blocks):
            print(f"block {number + 1} of {options.blocks}", file=sys.stderr, flush=True)
            study.block(number)
        study.judge_google()
        (folder / "trials.json").write_text(json.dumps(list(study.trials.items())))
    report(study)


if __name__ == "__main__":
    main()
