"""A kernel whose functions' work is set by -D flags. A change is several-fold, so that no noise
can change which function is blamed."""
import sys

import pytest

from harness import SANITIZE, SOURCE, build, need, run, strict_json, tare

SPIN = r"""
#include <tare.h>
#ifndef WORK
#define WORK 1000
#endif
#define APART __attribute__((noinline))
#define SPIN(steps, x)                                    \
    for (int left = (steps); left > 0; left--) {          \
        x = x * x + 1;                                    \
        __asm__ volatile("" : "+r"(x));                   \
    }
static APART unsigned long steady(unsigned long x) { SPIN(3000, x) return x; }
"""

GROWS = "static APART unsigned long grows(unsigned long x) { SPIN(WORK, x) return x ^ 1; }\n"

BODY = """
BENCHMARK(work) { TARE_LOOP(state) { TARE_KEEP(grows(steady((unsigned long)state))); } }
"""

KERNEL = SPIN + GROWS + BODY
SLOW = "-DWORK=6000"
FEW = ["--processes", 8, "--samples", 5, "--time", 60]


def need_profiles():
    need("nm", "objdump", "addr2line")
    if sys.platform != "linux":
        pytest.skip("profiles are taken on Linux alone")
    if SANITIZE:
        pytest.skip("a sanitizer's checks would be in the profile")


def sides(folder, source, *flags, old=(), new=(SLOW,)):
    return [build(folder, source, "-g", *flags, *own, name=name)
            for name, own in (("old", old), ("new", new))]


def compare(old, new, *flags, code=1, **options):
    done = tare("compare", old, new, "--json", "-", *FEW, *flags, code=code, **options)
    return strict_json(done.stdout)


def row(document, metric="wall.time"):
    [found] = [item for item in document["cases"] if item["metric"] == metric]
    return found


def without_perf(folder):
    run("cc", SOURCE / "tests" / "e2e" / "without_perf.c", "-o", folder / "without_perf")
    if run(folder / "without_perf", "true", code=None).returncode:
        pytest.skip("seccomp filters are refused here")
    return folder / "without_perf"
