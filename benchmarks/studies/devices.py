#!/usr/bin/env python3
"""Measures how true a device's times are, and how often the gate on them errs.

For OpenCL it needs Debian's ocl-icd-opencl-dev and a driver, such as pocl-opencl-icd. One of two
kernels does a tenth more, which adds 5% in all. For CUDA it needs nvcc and a GPU, and a kernel of
about 10 µs spins for 2% longer.
"""
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from workshop import HERE, SOURCE, VERDICTS, Workshop, parser, print_table, run, run_json, share

# For each instrument: the case that knows its own time, the metric that has that, the cases to
# gate, the changed side's percent, and the gate's threshold.
PLANS = {
    "opencl": ("with_events/*", ("manual", "time"), ["plain/10000", "plain/100000"], 110, "2%"),
    "cuda": ("plain/*", ("user", "known"), ["plain/20000"], 102, "1%")}


def build(shop: Workshop, device: str, name: str, percent: int) -> Path:
    if device == "opencl":
        return shop.program(name, HERE / "opencl_side.c", f"-DPERCENT={percent}", "-lOpenCL")
    run("nvcc", "-O2", "-arch=native", f"-I{SOURCE / 'include'}", f"-DPERCENT={percent}",
        HERE / "cuda_side.cu", shop.build / "libtare-main.a", f"-L{shop.build}", "-ltare",
        "-Xlinker", f"-rpath={shop.build}", "-o", shop.folder / name)
    return shop.folder / name


def check_times(program: Path, device: str) -> None:
    glob, (instrument, metric), *_ = PLANS[device]
    rows = []
    for case in run_json(program, "--filter", glob, "--json=-")["cases"]:
        own = case["instruments"][instrument][metric]["median"]
        read = case["instruments"][device]["time"]["median"]
        rows.append([case["name"], f"{own:.0f}", f"{read:.0f}", f"{100 * (read / own - 1):+.2f}%"])
    print_table(["Case", "ns by itself", f"ns in {device}.time", "error"], rows)


def time_nvbench(root: Path, folder: Path) -> None:
    run("nvcc", "-O2", "-arch=native", "-std=c++17", "-DNVBENCH", f"-I{root / 'include'}",
        HERE / "cuda_side.cu", *root.glob("lib*/**/main.cu.o"), f"-L{root / 'lib'}", "-lnvbench",
        "-lcuda", "-Xlinker", f"-rpath={root / 'lib'}", "-o", folder / "nvbench")
    start = time.monotonic()
    print(run(folder / "nvbench"), run(folder / "nvbench"))
    print(f"nvbench took {time.monotonic() - start:.1f} s for both sides.\n")


def gate(shop: Workshop, device: str, sides: list[Path], case: str) -> dict[str, Any]:
    start = time.monotonic()
    rows = run_json(shop.tare, "compare", *sides, "--filter", case, "--json=-",
                    "--threshold", PLANS[device][4], codes=VERDICTS)["cases"]
    own: dict[str, Any] = next(row for row in rows if row["metric"] == f"{device}.time")
    return {**own, "seconds": time.monotonic() - start,
            "flagged": any(row["verdict"] in ("regressed", "improved") for row in rows)}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("device", choices=PLANS)
    arguments.add_argument("--trials", type=int, default=40, help="of each kind")
    arguments.add_argument("--nvbench", type=Path, help="where that is installed, to time it too")
    options = arguments.parse_args()
    *_, cases, percent, _ = PLANS[options.device]
    same, more = [], []
    with tempfile.TemporaryDirectory() as scratch:
        shop = Workshop(options.build, Path(scratch))
        old, new, slow = (build(shop, options.device, name, size)
                          for name, size in (("old", 100), ("new", 100), ("slow", percent)))
        check_times(old, options.device)
        if options.nvbench:
            time_nvbench(options.nvbench, shop.folder)
        for trial in range(options.trials):
            same.append(gate(shop, options.device, [old, new], cases[trial % len(cases)]))
            more.append(gate(shop, options.device, [old, slow], cases[trial % len(cases)]))
            print(*(f"{row['verdict']} {row['ratio']:.3f} in {row['seconds']:.0f} s;"
                    for row in (same[-1], more[-1])), file=sys.stderr, flush=True)
    seconds = [row["seconds"] for row in same + more]
    print_table(["Caught, with the right kernel first", "Same code flagged", "inconclusive",
                 "median seconds", "most"], [[
                     share([row["verdict"] == "regressed" and
                            row["functions"][0]["name"].startswith("second") for row in more]),
                     share([row["flagged"] for row in same]),
                     share([row["verdict"] == "inconclusive" for row in same]),
                     f"{statistics.median(seconds):.1f}", f"{max(seconds):.1f}"]])


if __name__ == "__main__":
    main()
