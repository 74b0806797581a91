#!/usr/bin/env python3
"""Measures how long identical builds of a suite take to compare, and `perf record` of a loop."""
import re
import tempfile
import time
from pathlib import Path

from workshop import (HERE, KERNELS, VERDICTS, Workshop, parser, print_table, run, run_json,
                      share)

KERNEL = HERE / "pipeline.c"
STAGES = re.findall(r"^STAGE (\w+)", KERNEL.read_text(), re.MULTILINE)


def identical(shop: Workshop, count: int) -> None:
    """The same code in builds that can be told apart shows the time that is saved."""
    old, other = shop.tare_side("side-a", 100), shop.tare_side("side-b", 100)
    copy = shop.folder / "copy"
    run("cp", old, copy)
    names = [name for name in run(old, "--list").split() if name.split("/")[0] in KERNELS]
    filters = [f"--filter={name}" for name in names if int(name.split("/")[1]) <= 2000]
    rows = []
    for number in range(2 * count):
        start = time.monotonic()
        cases = run_json(shop.tare, "compare", old, other if number % 2 else copy, *filters,
                         "--json", "-", codes=VERDICTS)["cases"]
        verdicts = [case["verdict"] for case in cases]
        rows.append(["not identical" if number % 2 else "identical", str(len(cases)),
                     f"{(time.monotonic() - start) / len(cases):.2f}",
                     *(str(verdicts.count(verdict))
                       for verdict in ("unchanged", "inconclusive", "regressed"))])
    print_table(["Builds", "Cases", "Seconds a case", "Unchanged", "Inconclusive", "Regressed"],
                sorted(rows))


def loop_only(shop: Workshop) -> None:
    data = shop.folder / "perf.data"
    run("perf", "record", "-o", data, shop.program("looped", KERNEL), "--loop", "5")
    names = run("perf", "script", "-i", data, "-F", "ip,sym").split("\n")[:-1]
    own = [name.split()[-1].split(".")[0] in STAGES or "tare_case_" in name for name in names]
    print(f"Samples of `perf record` in the loop's own functions: {share(own)}")


def main() -> None:
    arguments = parser("Measures identical builds and --loop.")
    arguments.add_argument("--suites", type=int, default=3, help="comparisons of identical builds")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        shop = Workshop(options.build, Path(scratch))
        identical(shop, options.suites)
        loop_only(shop)


if __name__ == "__main__":
    main()
