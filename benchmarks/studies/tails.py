#!/usr/bin/env python3
"""Measures the gate on the 99th percentile, and the warnings of misleading numbers.

In every other block stress-ng keeps all CPUs busy. It needs Debian's stress-ng and liblz4-dev.
"""
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from workshop import HERE, VERDICTS, Word, Workshop, parser, print_table, run_json, share, stress

WARNINGS = "learned-input", "unwritten-memory", "subnormals"
SIZES = 500, 5000, 25000


def gate(shop: Workshop, sides: list[Path], size: int) -> dict[str, Any]:
    start = time.monotonic()
    rows = run_json(shop.tare, "compare", *sides, f"--filter=calls/{size}", "--json=-",
                    "--metric=latency.p99", "--explain=0", codes=VERDICTS)["cases"]
    row: dict[str, Any] = next(row for row in rows if row["metric"] == "latency.p99")
    return {**row, "seconds": time.monotonic() - start}


def study_gate(shop: Workshop, blocks: int) -> None:
    old, new, slow = (shop.program(name, HERE / "tail_side.c", f"-DTAIL={tail}",
                                   f"-Wl,-soname,{name}")
                      for name, tail in (("old", 1), ("new", 1), ("slow", 2)))
    trials = defaultdict(list)
    for block in range(blocks):
        with stress(block % 2 == 1):
            for size in SIZES:
                pair = gate(shop, [old, new], size), gate(shop, [old, slow], size)
                print(size, *(f"{row['verdict']} {row.get('ratio', 0):.2f};" for row in pair),
                      file=sys.stderr, flush=True)
                for group in str(size), "stressed" if block % 2 else "idle", "all":
                    trials[group].append(pair)
    print_table(["Trials", "Doubling caught", "reads", "Same flagged", "undecided", "seconds"], [
        [group, share([more["verdict"] == "regressed" for _, more in pairs]),
         f"{statistics.median(more.get('ratio', 0) for _, more in pairs):.2f}",
         share([same["verdict"] in ("regressed", "improved") for same, _ in pairs]),
         share([same["verdict"] in ("inconclusive", "skipped") for same, _ in pairs]),
         f"{statistics.median(row['seconds'] for pair in pairs for row in pair):.1f}"]
        for group, pairs in sorted(trials.items())])


def study_warnings(shop: Workshop, runs: int) -> None:
    programs: list[list[Word]] = [[shop.program("misleading", HERE / "misleading.c")],
                                  [shop.tare_side("usual", 100), "--quick"]]
    fired, times = defaultdict(list), defaultdict(list)
    for run in range(runs):
        with stress(run % 2 == 1):
            cases = [case for program in programs
                     for case in run_json(*program, "--json=-", f"--seed={run + 1}")["cases"]]
        for case in cases:
            fired[case["name"]].append({each["id"] for each in case["warnings"]})
            times[case["name"]].append(case["instruments"]["wall"]["time"]["median"])
    print_table(["Case", "ns", *WARNINGS], [
        [name, f"{statistics.median(times[name]):.0f}",
         *(share([warning in ids for ids in each]) for warning in WARNINGS)]
        for name, each in fired.items()])


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--blocks", type=int, default=34, help="of comparisons")
    arguments.add_argument("--runs", type=int, default=10, help="of the cases for warnings")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        shop = Workshop(options.build, Path(scratch))
        study_gate(shop, options.blocks)
        study_warnings(shop, options.runs)


if __name__ == "__main__":
    main()
