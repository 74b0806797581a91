#!/usr/bin/env python3
"""Measures tare's own costs beside Google Benchmark's, taking turns, and prints a Markdown table.

It needs Debian's libbenchmark-dev, libbenchmark-tools and liblz4-dev, and GNU time.
"""
import json
import statistics
import tempfile
import time
from pathlib import Path
from typing import Callable, Iterator, NamedTuple

from workshop import COMPARE_PY, HERE, VERDICTS, Word, Workshop, parser, print_table, run, run_json


class Row(NamedTuple):
    measure: str
    ours: float
    other: float
    unit: str


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def in_turns(turns: int, ours: Callable[[], float], other: Callable[[], float],
             pick: Callable[[list[float]], float] = statistics.median) -> tuple[float, float]:
    pairs = [(ours(), other()) for _ in range(turns)]
    return pick([pair[0] for pair in pairs]), pick([pair[1] for pair in pairs])


def tare_times(program: Path, glob: str) -> list[float]:
    cases = run_json(program, "--filter", glob, "--json", "-")["cases"]
    return [case["instruments"]["wall"]["time"]["median"] for case in cases]


def google_times(program: Path, pattern: str, *flags: str) -> list[float]:
    document = run_json(program, f"--benchmark_filter={pattern}", "--benchmark_format=json", *flags)
    return [row["real_time"] for row in document["benchmarks"]]


def cost_of(shop: Workshop, *words: Word) -> Cost:
    log = shop.folder / "memory"
    start = time.perf_counter()
    run("/usr/bin/time", "-q", "-f", "%M", "-o", log, *words, codes=VERDICTS)
    return Cost(time.perf_counter() - start, int(log.read_text()) / 1024)


def loops(ours: Path, theirs: Path) -> Iterator[Row]:
    """The least of several runs: an empty loop takes twice as long while the core is shared."""
    titles = {"empty": "Empty loop, per iteration", "fresh": "Overhead per fresh input"}
    for name, title in titles.items():
        yield Row(title, *in_turns(
            15, lambda: tare_times(ours, name)[0],
            lambda: google_times(theirs, name, "--benchmark_min_time=0.05")[0], min), "ns")


def compiling(shop: Workshop) -> Iterator[Row]:
    ours, theirs = shop.folder / "one.c", shop.folder / "one.cc"
    ours.write_text("#include <tare.h>\n"
                    "BENCHMARK(one) { int x = 1; TARE_LOOP(state) { TARE_KEEP(x); } }\n")
    theirs.write_text("#include <benchmark/benchmark.h>\n"
                      "static void one(benchmark::State &state)\n"
                      "{ int x = 1; for (auto _ : state) benchmark::DoNotOptimize(x); }\n"
                      "BENCHMARK(one);\n")
    out = shop.folder / "one.o"
    yield Row("Compiling a one-case file", *in_turns(
        7, lambda: cost_of(shop, *shop.cc, "-c", ours, "-o", out).seconds,
        lambda: cost_of(shop, "c++", "-O2", "-c", theirs, "-o", out).seconds), "s")


def starting(shop: Workshop) -> Iterator[Row]:
    source = shop.folder / "nothing.c"
    source.write_text("int main(void) { return 0; }\n")
    nothing = shop.program("nothing", source)
    source.write_text("#include <tare.h>\nBENCHMARK(empty) { TARE_LOOP(state) {} }\n")
    lines = run(shop.program("worker_cost", HERE / "worker_cost.c"), shop.program("worker", source),
                nothing).splitlines()
    worker, empty = (statistics.median(map(float, side)) for side in zip(*map(str.split, lines)))
    yield Row("A worker's life, against an empty program's", worker, empty, "µs")


def big_suite(shop: Workshop, cases: int) -> Path:
    source = shop.folder / f"suite{cases}.c"
    source.write_text(
        "#include <tare.h>\n"
        "static void body(tare_state *state)\n"
        "{ long x = 3; tare_set_items(state, 1); TARE_LOOP(state) { x *= x; TARE_KEEP(x); } }\n"
        + "".join(f'BENCHMARK(case{i}, .args = TARE_RANGE("n", 1, 10, 1)) {{ body(state); }}\n'
                  for i in range(cases // 10)))
    return shop.program(source.stem, source)


def comparing(shop: Workshop) -> Iterator[Row]:
    """Each tool reads its own format: ten processes of 30 samples, or ten repetitions."""
    ours, theirs = shop.folder / "ours.json", shop.folder / "theirs.json"
    run(big_suite(shop, 1000), "--processes", 10, "--samples", 30, "--iterations", 1000,
        "--json", ours)
    run(shop.tare, "export", ours, "--format", "gbench", "--output", theirs)
    assert len(json.loads(theirs.read_text())["benchmarks"]) >= 10000
    mine = min(cost_of(shop, shop.tare, "compare", ours, ours) for _ in range(3))
    other = min(cost_of(shop, *COMPARE_PY, "benchmarks", theirs, theirs) for _ in range(3))
    yield Row("Comparing two files of 1,000 cases", mine.seconds, other.seconds, "s")
    yield Row("Its memory", mine.megabytes, other.megabytes, "MB")


def scaling(shop: Workshop) -> Iterator[Row]:
    results, page = shop.folder / "big.json", shop.folder / "big.html"
    costs = [[cost_of(shop, big_suite(shop, cases), "--processes", 2, "--samples", 10,
                      "--iterations", 1000, "--json", results),
              min(cost_of(shop, shop.tare, "compare", results, results) for _ in range(5)),
              min(cost_of(shop, shop.tare, "report", results, "--html", page) for _ in range(5))]
             for cases in (10000, 1000)]
    for step, large, small in zip(("Run", "Compare", "Report"), *costs):
        yield Row(f"{step}: 10,000 cases against 1,000", large.seconds, small.seconds, "s")
        yield Row("Its memory", large.megabytes, small.megabytes, "MB")


def main() -> None:
    options = parser(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        shop = Workshop(options.build, Path(folder))
        ours, theirs = shop.tare_side("ours", 100), shop.google_side("theirs", 100)
        rows = [*loops(ours, theirs), *compiling(shop), *starting(shop),
                *comparing(shop), *scaling(shop)]
    print_table(["Measure", "tare", "Beside it", "Ratio"], [
        [row.measure, f"{row.ours:.3g} {row.unit}", f"{row.other:.3g} {row.unit}",
         f"{row.ours / row.other:.3g}"] for row in rows])


if __name__ == "__main__":
    main()
