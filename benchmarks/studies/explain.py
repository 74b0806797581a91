#!/usr/bin/env python3
"""Measures how often an explanation names the function that was slowed, and how long it takes.

One of a kernel's ten functions, never the hottest, gets as much more work as makes the whole 5%
slower. Trials take turns at perf's clock event and the timer signal, and at running beside
stress-ng. Then come identical builds of a suite, and `perf record` of a loop.
"""
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from workshop import (HERE, KERNELS, SOURCE, VERDICTS, Word, Workshop, parser, print_table, run,
                      run_json, share, stress)

KERNEL = HERE / "pipeline.c"
STAGES = re.findall(r"^STAGE (\w+)", KERNEL.read_text(), re.MULTILINE)
SLOWDOWN = 0.05


class Trial(NamedTuple):
    slowed: str
    timer: bool
    stressed: bool
    first: bool
    amount: float  # the slowed function's change, as a share of the old whole
    others: bool
    seconds: float
    ratio: float


def timed_comparison(words: list[Word], path: Path) -> tuple[Any, float]:
    """Also returns the seconds from the last draft without functions to the end."""
    path.unlink(missing_ok=True)
    judged = None
    with subprocess.Popen([*map(str, words), "--json", path], stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as child:
        while child.poll() is None:
            if not judged and path.exists() and json.loads(path.read_text())["complete"]:
                judged = time.monotonic()
            time.sleep(0.05)
    assert judged
    return json.loads(path.read_text())["cases"][0], time.monotonic() - judged


def plant(shop: Workshop, old: Path) -> dict[str, Path]:
    case = run_json(old, "--profile", "--time", "2", "--json", "-")["cases"][0]
    shares = {function["name"]: function["share"] for function in case["functions"]}
    return {name: shop.program(name, KERNEL, "-g", f"-DSLOWED={STAGES.index(name)}",
                               f"-DPERCENT={round(100 + 100 * SLOWDOWN / shares[name])}")
            for name in list(shares)[1:] if name in STAGES}


def blame(shop: Workshop, count: int) -> None:
    old = shop.program("old", KERNEL, "-g")
    slowed = list(plant(shop, old).items())
    without_perf = shop.folder / "without_perf"
    run("cc", SOURCE / "tests" / "e2e" / "without_perf.c", "-o", without_perf)
    trials, missed = [], 0
    for number in range(count):
        timer, stressed = number % 2 == 1, number // 2 % 2 == 1
        name, new = slowed[number // 4 % len(slowed)]
        words: list[Word] = [without_perf] if timer else []
        with stress(stressed):
            row, seconds = timed_comparison([*words, shop.tare, "compare", old, new],
                                            shop.folder / "comparison.json")
        changes = {item["name"]: item["new"] - item["old"] for item in row.get("functions", [])}
        print(name, timer, stressed, row["verdict"], row["old"], row["ratio"], changes,
              file=sys.stderr)
        if row["verdict"] != "regressed":
            missed += 1
            continue
        trials.append(Trial(name, timer, stressed, list(changes)[:1] == [name],
                            changes.get(name, 0) / row["old"], bool(set(changes) - {name}), seconds,
                            row["ratio"]))
    # One row's change is as noisy as the amount, so all of a function's rows give the truth.
    truth = {name: statistics.median(t.ratio for t in trials if t.slowed == name) - 1
             for name in {t.slowed for t in trials}}
    groups = {"all": trials, "perf": [t for t in trials if not t.timer],
              "timer": [t for t in trials if t.timer],
              "stressed": [t for t in trials if t.stressed]}
    print_table(["Trials", "Ranked first", "And within a quarter", "Another blamed",
                 "Median change", "Median seconds", "Most"], [
        [name, share([t.first for t in group]),
         share([t.first and abs(t.amount / truth[t.slowed] - 1) <= 0.25 for t in group]),
         share([t.others for t in group]),
         f"{statistics.median(t.ratio for t in group) - 1:+.1%}",
         f"{statistics.median(t.seconds for t in group):.2f}",
         f"{max(t.seconds for t in group):.2f}"] for name, group in groups.items() if group])
    print(f"The gate did not flag {missed} of {count}, so those were not explained.\n")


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
    arguments = parser("Measures explanations, identical builds and --loop.")
    arguments.add_argument("--trials", type=int, default=108, help="of a slowed function")
    arguments.add_argument("--suites", type=int, default=3, help="comparisons of identical builds")
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        shop = Workshop(options.build, Path(scratch))
        if options.trials:
            blame(shop, options.trials)
        identical(shop, options.suites)
        loop_only(shop)


if __name__ == "__main__":
    main()
