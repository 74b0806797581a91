#!/usr/bin/env python3
"""Measures how well plain runs repeat, and what stored files show, beside Google Benchmark.

The tools take turns. In every other block stress-ng keeps all CPUs busy.
It needs Debian's libbenchmark-dev, liblz4-dev and stress-ng.
"""
import itertools
import json
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any, Callable, NamedTuple, Optional, Sequence

from workshop import (CACHE_BOUND, KERNELS, VERDICTS, Workshop, parser, print_table, run, run_json,
                      share, stress)

BLOCKS = 30
MINUTES_APART = (2, 5)
CHAIN_CYCLES = 4000


class Recording(NamedTuple):
    time: float
    stressed: bool
    files: dict[str, Path]
    times: dict[str, dict[str, float]]  # by tool and kernel
    seconds: dict[str, float]  # a case, by tool
    quiet: dict[str, bool]
    cycles: Optional[float]


def kernel_of(row: Any) -> str:
    return str(row["name"].split("/")[0])


class Study:
    def __init__(self, shop: Workshop, earlier: Optional[Workshop]) -> None:
        self.shop = shop
        sizes = {"same": 100, "+10%": 110, "2x": 200}
        self.ours = {name: shop.tare_side(f"t{size}", size) for name, size in sizes.items()}
        if earlier:
            self.ours["earlier"] = earlier.tare_side("earlier", 100)
        self.theirs = shop.google_side("google", 100)
        self.recordings: list[Recording] = []

    def record(self, stressed: bool) -> None:
        files = {name: self.shop.folder / f"{len(self.recordings)}-{name}.json"
                 for name in self.ours}
        seconds, times = {}, {}
        for name, program in self.ours.items():
            start = time.monotonic()
            run(program, "--filter", "*/100", "--json", files[name])
            seconds[name] = (time.monotonic() - start) / len(KERNELS)
            times[name] = {kernel_of(case): case["instruments"]["wall"]["time"]["median"]
                           for case in json.loads(files[name].read_text())["cases"]}
        start = time.monotonic()
        run(self.ours["same"], "--filter", "*/100", "--quick")
        seconds["--quick"] = (time.monotonic() - start) / len(KERNELS)
        start = time.monotonic()
        rows = run_json(self.theirs, "--benchmark_filter=/100$", "--benchmark_format=json")
        seconds["google"] = (time.monotonic() - start) / len(KERNELS)
        times["google"] = {kernel_of(row): row["real_time"] for row in rows["benchmarks"]}
        cases = json.loads(files["same"].read_text())["cases"]
        quiet = {kernel_of(case): case.get("quiet", False) for case in cases}
        times["in cycles"] = {kernel_of(case): case["instruments"]["wall"]["cycles"]["median"]
                              for case in cases if case.get("quiet")}
        [chain] = run_json(self.ours["same"], "--filter", "cycles", "--json", "-")["cases"]
        cycles = chain["instruments"]["wall"].get("cycles", {}).get("median")
        self.recordings.append(
            Recording(time.monotonic(), stressed, files, times, seconds, quiet, cycles))

    def pairs(self) -> list[tuple[Recording, Recording]]:
        return [(old, new) for old, new in itertools.combinations(self.recordings, 2)
                if MINUTES_APART[0] <= (new.time - old.time) / 60 <= MINUTES_APART[1]]

    def rows(self, old_side: str, new_side: str) -> dict[str, list[Any]]:
        """The stored comparisons' rows, by kernel."""
        rows = defaultdict(list)
        for old, new in self.pairs():
            for row in run_json(self.shop.tare, "compare", old.files[old_side], new.files[new_side],
                                "--json", "-", codes=VERDICTS)["cases"]:
                rows[kernel_of(row)].append(row)
        return rows


def spread(values: Sequence[float]) -> str:
    """The median, and what 9 in 10 stay under."""
    if len(values) < 2:
        return ""
    tenths = statistics.quantiles(values, n=10, method="inclusive")
    return f"{100 * tenths[4]:.2f}%; {100 * tenths[8]:.2f}%"


def by_kernels(title: str, cell: Callable[[list[str]], str]) -> list[str]:
    return [title, cell([name for name in KERNELS if name != CACHE_BOUND]),
            *(cell([name]) for name in KERNELS)]


def report_kernels(study: Study) -> None:
    rows = [by_kernels(f"Two runs, {tool}", lambda names: spread([
        abs(new.times[tool][name] / old.times[tool][name] - 1)
        for old, new in study.pairs() for name in names
        if name in old.times[tool] and name in new.times[tool]]))
        for tool in ("same", "in cycles", "earlier", "google") if tool in study.recordings[0].times]
    rows.append(by_kernels("Cases with a quiet value", lambda names: share(
        [recording.quiet[name] for recording in study.recordings for name in names])))
    for old, new, counted in [
            ("same", "same", ["regressed", "improved", "unchanged"]),
            ("same", "+10%", ["regressed"]), ("same", "2x", ["regressed"]),
            ("earlier", "same", ["improved", "regressed"]), ("earlier", "2x", ["regressed"])]:
        found = study.rows(old, new) if old in study.ours else {}
        rows += [by_kernels(f"Stored, {old} to {new}: {wanted}", lambda names: share(
            [row["verdict"] == wanted for name in names for row in found[name]]))
            for wanted in counted if found]
        if old == new:
            rows.append(by_kernels("Stored, same code: error of the ratio", lambda names: spread(
                [abs(row["ratio"] - 1) for name in names for row in found[name]])))
    print_table(["Measure", f"All but {CACHE_BOUND}", *KERNELS], rows)


def report_runs(study: Study) -> None:
    def seconds(tool: str, stressed: bool) -> str:
        values = [run.seconds[tool] for run in study.recordings if run.stressed == stressed]
        return f"median {statistics.median(values):.3f}; most {max(values):.3f}" if values else ""

    print_table(["Seconds a case", "Idle", "Stressed"], [
        [tool, seconds(tool, False), seconds(tool, True)] for tool in study.recordings[0].seconds])
    print_table(["File", "Median bytes a case"], [
        [name, f"{statistics.median(sizes) / len(KERNELS):.0f}"] for name in study.ours
        for sizes in [[run.files[name].stat().st_size for run in study.recordings]]])
    errors = [abs(run.cycles / CHAIN_CYCLES - 1) for run in study.recordings if run.cycles]
    print(f"Error of wall.cycles, in {len(errors)} of {len(study.recordings)} runs: "
          f"{spread(errors)}; most {100 * max(errors, default=float('nan')):.2f}%")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--blocks", type=int, default=BLOCKS, help="each takes about 30 seconds")
    arguments.add_argument("--earlier", type=Path, help="a finished build of an earlier release")
    arguments.add_argument("--keep", type=Path, help="a folder to leave programs and recordings in")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        study = Study(Workshop(options.build, folder),
                      Workshop(options.earlier, folder) if options.earlier else None)
        for number in range(options.blocks):
            print(f"block {number + 1} of {options.blocks}", file=sys.stderr, flush=True)
            with stress(number % 2 == 1):
                study.record(number % 2 == 1)
        report_kernels(study)
        report_runs(study)


if __name__ == "__main__":
    main()
