#!/usr/bin/env python3
"""Measures how often the gate cries wolf and how often it catches one, beside Google Benchmark.

Trials of all kinds take turns, on one CPU. In every other block stress-ng shares that CPU.
It needs Debian's libbenchmark-dev, libbenchmark-tools, liblz4-dev and stress-ng.
"""
import contextlib
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, Iterator, NamedTuple

from workshop import COMPARE_PY, KERNELS, Workshop, parser, print_table, run, run_json

BLOCKS = 50
MINUTES_APART = (2, 5)
SAME, SLOWER, SLOWER_3S = "same code", "+1%", "+1%, `--time 3`"
SUITE, STORED, DOUBLED = "same code, 20 cases", "stored, same code", "stored, 2x"


class Trial(NamedTuple):
    kernel: str
    stressed: bool
    verdict: str


class Recording(NamedTuple):
    time: float
    stressed: bool
    same: Path
    doubled: Path


@contextlib.contextmanager
def stress(wanted: bool) -> Iterator[None]:
    hog = subprocess.Popen(["stress-ng", "--cpu", "1", "--quiet"]) if wanted else None
    try:
        yield
    finally:
        if hog:
            hog.terminate()
            hog.wait()


class Study:
    def __init__(self, shop: Workshop) -> None:
        self.shop = shop
        builds = {"old": 100, "new": 100, "one": 101, "two": 200}
        self.ours = {name: shop.tare_side(f"t-{name}", size) for name, size in builds.items()}
        self.theirs = {name: shop.google_side(f"g-{name}", builds[name])
                       for name in ("old", "new", "one")}
        self.trials: dict[tuple[str, str], list[Trial]] = defaultdict(list)
        self.rows: dict[str, list[dict[str, Any]]] = {"old": [], "new": []}
        self.pending: dict[str, tuple[str, str, bool]] = {}
        self.recordings: list[Recording] = []
        self.stressed = False

    def compare(self, old: Path, new: Path, *flags: str) -> Any:
        return run_json(self.shop.tare, "compare", old, new, "--json", "-", *flags, codes=(0, 1))

    def one_case(self, kind: str, side: str, kernel: str, seconds: str) -> None:
        row = self.compare(self.ours["old"], self.ours[side], "--filter", f"{kernel}/100",
                           "--threshold", "0.5%", "--time", seconds)["cases"][0]
        self.trials[kind, "tare"].append(Trial(kernel, self.stressed, row["verdict"]))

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

    def whole_suite(self) -> None:
        done = self.compare(self.ours["old"], self.ours["new"], "--tag", "kernel",
                            "--exclude", "[cm]*/300", "--exclude", "lz4/300")
        assert len(done["cases"]) == 20
        self.trials[SUITE, "tare"].append(
            Trial("", self.stressed, "unchanged" if done["passed"] else "regressed"))

    def record(self) -> None:
        paths = [
            self.shop.folder / f"{len(self.recordings)}-{side}.json" for side in ("old", "two")
        ]
        for side, path in zip(("old", "two"), paths):
            run(self.ours[side], "--filter", "*/100", "--json", path)
        self.recordings.append(Recording(time.monotonic(), self.stressed, *paths))

    def block(self, number: int) -> None:
        self.stressed = number % 2 == 1
        with stress(self.stressed):
            self.record()
            for turn, kernel in enumerate(KERNELS):
                self.one_case(SAME, "new", kernel, "1")
                share = (number // 2 + turn) % 6
                if share < 3:
                    self.one_case(SLOWER, "one", kernel, "1")
                if share % 3 == 0:
                    self.one_case(SLOWER_3S, "one", kernel, "3")
                    self.one_google_case(SAME, "new", kernel)
                    self.one_google_case(SLOWER, "one", kernel)
            self.whole_suite()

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

    def judge_stored(self) -> None:
        for old, new in itertools.combinations(self.recordings, 2):
            if MINUTES_APART[0] <= (new.time - old.time) / 60 <= MINUTES_APART[1]:
                for kind, path in ((STORED, new.same), (DOUBLED, new.doubled)):
                    self.trials[kind, "tare"] += [
                        Trial(row["name"].split("/")[0], new.stressed, row["verdict"])
                        for row in self.compare(old.same, path)["cases"]]


def rate(kind: str, trials: list[Trial]) -> str:
    verdicts = Counter(trial.verdict for trial in trials)
    hits = verdicts["regressed"] + (verdicts["improved"] if kind == SAME else 0)
    return f"{100 * hits / len(trials):.1f}% ({hits}/{len(trials)})" if trials else ""


def report(study: Study) -> None:
    kinds = [SAME, SLOWER, SLOWER_3S, SUITE, STORED, DOUBLED]
    ours = {kind: study.trials[kind, "tare"] for kind in kinds}
    print_table(["Trial", "tare", "idle", "stressed", "Google Benchmark"], [
        [kind, rate(kind, ours[kind]),
         *(rate(kind, [t for t in ours[kind] if t.stressed == on]) for on in (False, True)),
         rate(kind, study.trials[kind, "google"])] for kind in kinds])
    print_table(["Trial", *KERNELS], [
        [kind, *(rate(kind, [t for t in ours[kind] if t.kernel == name]) for name in KERNELS)]
        for kind in kinds if kind != SUITE])


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--blocks", type=int, default=BLOCKS,
                           help="each has six same-code trials, and takes about half a minute")
    arguments.add_argument("--cpu", type=int, default=max(os.sched_getaffinity(0)))
    arguments.add_argument("--keep", type=Path, help="a folder to leave programs and recordings in")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        study = Study(Workshop(options.build, folder))
        os.sched_setaffinity(0, {options.cpu})
        for number in range(options.blocks):
            print(f"block {number + 1} of {options.blocks}", file=sys.stderr, flush=True)
            study.block(number)
        study.judge_google()
        study.judge_stored()
    report(study)


if __name__ == "__main__":
    main()
