#!/usr/bin/env python3
"""Sets the empty loops of tare's <benchmark/benchmark.h> against TARE_LOOP, in pairs."""
import statistics
import tempfile
from pathlib import Path

from workshop import HERE, SOURCE, VERDICTS, Word, Workshop, parser, print_table, run, run_json

LOOPS = ["range_for", "keep_running"]


def ratios(workshop: Workshop, compiler: str, turns: int) -> list[str]:
    own, google = workshop.folder / "own", workshop.folder / "google"
    start = [compiler, *workshop.cc[1:], HERE / "google_loop.cpp"]
    run(*start, workshop.build / "libtare-main.a", *workshop.link, "-o", own)
    run(*start, "-DGOOGLE", f"-I{SOURCE / 'include' / 'tare-gbench'}",
        workshop.build / "libtare-gbench.a", *workshop.link, "-ljansson", "-o", google)
    compare: list[Word] = [workshop.tare, "compare", own, google, "--explain", 0, "--json", "-"]
    rows = [row for _ in range(turns) for row in run_json(*compare, codes=VERDICTS)["cases"]
            if row["metric"] == "wall.time"]
    found = [[row["ratio"] for row in rows if row["name"] == loop] for loop in LOOPS]
    return [f"{statistics.median(each):.2f} ({min(each):.2f} to {max(each):.2f})" for each in found]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--turns", type=int, default=10, help="comparisons with each compiler")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        workshop = Workshop(options.build, Path(folder))
        print_table(["Compiler", "`for (auto _ : state)`", "`KeepRunning()`"],
                    [[compiler, *ratios(workshop, compiler, options.turns)]
                     for compiler in ("g++", "clang++")])


if __name__ == "__main__":
    main()
