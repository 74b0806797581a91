#!/usr/bin/env python3
"""Measures on the real clock how tare guards against easy mistakes, and prints a Markdown table."""
import statistics
import tempfile
from pathlib import Path
from typing import Any

from workshop import HERE, Word, Workshop, parser, print_table, run_json


def measure(program: Path, name: str, *flags: Word) -> Any:
    cases = run_json(program, "--filter", name, "--json", "-", *flags)["cases"]
    return next(case for case in cases if case["name"] == name)


def warned(program: Path, name: str) -> bool:
    return any(warning["id"] == "optimised-away" for warning in measure(program, name)["warnings"])


def coldness(program: Path) -> float:
    def time(*flags: Word) -> float:
        case = measure(program, "chase", "--processes", 3, "--samples", 3, *flags)
        return float(case["instruments"]["wall"]["time"]["median"])
    return time("--cold") / time()


def spread(values: list[float]) -> str:
    return f"{statistics.median(values):.2f} ({min(values):.2f} to {max(values):.2f})"


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--turns", type=int, default=20, help="runs of each case")
    options = arguments.parse_args()
    turns = range(options.turns)
    with tempfile.TemporaryDirectory() as folder:
        program = Workshop(options.build, Path(folder)).program("mistakes", HERE / "mistakes.c")
        print_table(["Measure", "Result"], [
            *([f"Runs of a {name} loop that are warned of as `optimised-away`",
               f"{sum(warned(program, name) for _ in turns)} of {len(turns)}"]
              for name in ("deleted", "kept")),
            ["Sorting 8 fresh integers, against inputs prepared by hand",
             spread([1 / measure(program, "sort_fresh")["speedup"]["ratio"] for _ in turns])],
            ["A chase through 64 cache lines, `--cold` against warm",
             spread([coldness(program) for _ in turns])]])


if __name__ == "__main__":
    main()
