#!/usr/bin/env python3
"""Measures how often the gate catches 3% more work in a command, and how often it cries wolf.

hyperfine gets as long as tare took, and its runs are judged by tare's rule: Welch's interval at 98%
is clear of no change, and the change is over 2%. In every other block stress-ng keeps all CPUs
busy. It needs Debian's hyperfine, python3-scipy, stress-ng, gzip, xz-utils and perl.
"""
import json
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable, NamedTuple

from workshop import VERDICTS, parser, print_table, run, run_json, share, stress

BLOCKS = 12
SAME, MORE = 100, 103  # percent of the work


def words(size: int) -> str:
    chance = random.Random(1)
    known = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(5000)]
    return " ".join(chance.choices(known, k=size // 5))[:size]


# Each program's command, and the text of the file that {} stands for.
PROGRAMS: dict[str, tuple[str, Callable[[int], str]]] = {
    "gzip": ("gzip -c {}", lambda percent: words(22000 * percent)),
    "xz": ("xz -1 -T1 -c {}", lambda percent: words(14000 * percent)),
    "perl": ("perl {}", lambda percent: f"$h{{$_ % 50000}}++ for 1..{12000 * percent};"),
    "python": (f"{sys.executable} -S {{}}",
               lambda percent: f"sum(i * i for i in range({40000 * percent}))"),
}


class Trial(NamedTuple):
    tool: str
    program: str
    percent: int
    stressed: bool
    verdict: str
    ratio: float
    seconds: float
    each: float  # the seconds of one run


def with_tare(tare: Path, command: str, sides: list[Path]) -> tuple[str, float, float]:
    [row] = run_json(tare, "compare", *sides, "--command", command, "--json=-", "--explain=0",
                     "--allow=output-changed", codes=VERDICTS)["cases"]
    return row["verdict"], row["ratio"], 1e-9 * row["old"]


def hyperfine(folder: Path, runs: int, *commands: str) -> list[list[float]]:
    path = folder / "hyperfine.json"
    run("hyperfine", "-N", "--warmup=1", f"--runs={runs}", "--export-json", path, *commands)
    return [result["times"] for result in json.loads(path.read_text())["results"]]


def with_hyperfine(command: str, sides: list[Path], runs: int) -> tuple[str, float, float]:
    from scipy.stats import ttest_ind  # type: ignore
    old, new = hyperfine(sides[0].parent, runs, *(command.format(side) for side in sides))
    ratio = statistics.mean(new) / statistics.mean(old)
    flagged = ttest_ind(old, new, equal_var=False).pvalue < 0.02 and abs(ratio - 1) > 0.02
    verdict = "unchanged" if not flagged else "regressed" if ratio > 1 else "improved"
    return verdict, ratio, statistics.median(old)


def trials_of(tare: Path, folder: Path, program: str, percent: int, stressed: bool,
              beside: bool) -> list[Trial]:
    command, text = PROGRAMS[program]
    sides = [folder / "old", folder / "new"]
    for side, size in zip(sides, (SAME, percent)):
        side.write_text(text(size))
    start = time.monotonic()
    verdict, ratio, each = with_tare(tare, command, sides)
    seconds = time.monotonic() - start
    trials = [Trial("tare", program, percent, stressed, verdict, ratio, seconds, each)]
    if beside:
        verdict, ratio, each = with_hyperfine(command, sides, max(round(seconds / 2 / each) - 1, 3))
        trials.append(Trial("hyperfine", program, percent, stressed, verdict, ratio,
                            time.monotonic() - start - seconds, each))
    return trials


def cost_of_true(tare: Path, folder: Path) -> None:
    """What each reads, and the real time that it spends on a run."""
    readings: dict[str, list[tuple[float, float]]] = {"tare": [], "hyperfine": []}
    for _ in range(15):
        start = time.monotonic()
        [case] = run_json(tare, "time", "true", "--json=-", "--processes=1",
                          "--samples=500")["cases"]
        middle = time.monotonic()
        [times] = hyperfine(folder, 500, "true")
        readings["hyperfine"].append((1e3 * statistics.median(times),
                                      2 * (time.monotonic() - middle)))
        readings["tare"].append((1e-6 * case["instruments"]["wall"]["time"]["median"],
                                 2 * (middle - start)))
    print_table(["A run of true, in ms", "reads", "takes"], [
        [tool, *(f"{statistics.median(column):.3f}" for column in zip(*pairs))]
        for tool, pairs in readings.items()])


def report(trials: list[Trial]) -> None:
    groups: list[tuple[str, Callable[[Trial], bool]]] = [
        ("all", lambda t: True), ("idle", lambda t: not t.stressed),
        ("stressed", lambda t: t.stressed)]
    rows = []
    for tool in "tare", "hyperfine":
        own = [t for t in trials if t.tool == tool]
        for name, group in ([(name, [t for t in own if fits(t)]) for name, fits in groups] +
                            [(name, [t for t in own if t.program == name]) for name in PROGRAMS]):
            more = [t for t in group if t.percent == MORE]
            same = [t for t in group if t.percent == SAME]
            rows.append([
                tool, name, share([t.verdict == "regressed" for t in more]),
                f"{100 * (statistics.median(t.ratio for t in more) - 1):+.1f}%" if more else "",
                share([t.verdict in ("regressed", "improved") for t in same]),
                share([t.verdict == "inconclusive" for t in same]),
                *(f"{pick(getattr(t, key) for t in group):.2f}" if group else ""
                  for pick, key in ((min, "each"), (max, "seconds")))])
    print_table(["Tool", "Trials", "+3% caught", "reads", "Same flagged", "inconclusive",
                 "seconds a run", "most seconds"], rows)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--blocks", type=int, default=BLOCKS, help="each takes about 3 minutes")
    arguments.add_argument("--beside", type=int, default=BLOCKS,
                           help="the number of blocks that hyperfine takes part in")
    arguments.add_argument("--keep", type=Path, help="a file to leave the trials in")
    options = arguments.parse_args()
    trials: list[Trial] = []
    with tempfile.TemporaryDirectory() as scratch:
        cost_of_true(options.build / "tare", Path(scratch))
        for block in range(options.blocks):
            print(f"block {block + 1} of {options.blocks}", file=sys.stderr, flush=True)
            with stress(block % 2 == 1):
                for program in PROGRAMS:
                    for percent in SAME, MORE:
                        trials += trials_of(options.build / "tare", Path(scratch), program, percent,
                                            block % 2 == 1, block < options.beside)
            if options.keep:
                options.keep.write_text(json.dumps(trials))
    report(trials)


if __name__ == "__main__":
    main()
