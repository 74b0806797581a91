"""The cuda instrument, on a fake driver whose times are exact."""
import re
import shutil
import sys
from pathlib import Path

import pytest

from cases import BRIEF, assert_failed, median, metric
from harness import SOURCE, build, by_name, measure, need, run, strict_json, tare

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="devices are timed only on Linux")

INCLUDES = [f"-I{SOURCE / folder}" for folder in ("include", "instruments")]
CASES = r"""
#include <stdlib.h>
#include <tare.h>
enum { COPY = 1, FILL = 2, KERNEL = 10, QUERY = 1, LAUNCH = 2 };
int cuInit(unsigned flags);
void fake_work(int device, unsigned kind, const char *name, int overlap, int length, int registers);
void fake_return(unsigned call, int result);
int fake_is_cached(void);

BENCHMARK(pair)
{
    cuInit(0);
    fake_work(0, KERNEL, "set_up", 0, 9999, 99);
    TARE_LOOP(state) {
        fake_work(0, KERNEL, "first", 0, 300, 32);
        if (SECOND)
            fake_work(0, KERNEL, "_Z6secondPf", 0, SECOND, SECOND > 100 ? 72 : 40);
    }
}
BENCHMARK(overlapping)
{
    cuInit(0);
    TARE_LOOP(state) {
        fake_work(0, COPY, NULL, 0, 100, 0);
        fake_work(1, KERNEL, "elsewhere", 40, 200, 8);
        fake_work(0, FILL, NULL, -1000, 5, 0);
    }
}
BENCHMARK(paused)
{
    cuInit(0);
    TARE_LOOP(state) {
        tare_pause(state);
        fake_work(0, COPY, NULL, 0, 900, 0);
        tare_resume(state);
        fake_work(0, KERNEL, "timed", 0, 70, 8);
    }
}
BENCHMARK(lazy)
{
    TARE_LOOP(state) {
        cuInit(0);
        fake_work(0, KERNEL, "late", 0, 50, 8);
    }
}
BENCHMARK(refused)
{
    cuInit(0);
    TARE_LOOP(state) {
        if (SECOND)
            fake_work(0, KERNEL, "only", 0, 50, 8);
    }
}
BENCHMARK(half_refused)
{
    cuInit(0);
    fake_return(LAUNCH, 9);
    TARE_LOOP(state) {
        fake_work(0, KERNEL, "first", 0, 50, 8);
        fake_return(QUERY, 600);
        fake_return(LAUNCH, SECOND ? 0 : 9);
        if (SECOND)
            fake_work(0, KERNEL, "second", 0, 50, 8);
    }
}
BENCHMARK(cached)
{
    cuInit(0);
    fake_work(0, KERNEL, "set_up", 0, 1, 8);
    TARE_LOOP(state) { fake_work(0, KERNEL, "read", 0, fake_is_cached() ? 10 : 30, 8); }
}
BENCHMARK(rare)
{
    cuInit(0);
    TARE_LOOP(state) {
        static long done;
        if (++done % 100000 == 0)
            fake_work(0, KERNEL, "seldom", 0, 1000 * SECOND, 8);
    }
}
BENCHMARK(unused)
{
    cuInit(0);
    tare_set_items(state, 1);
    TARE_LOOP(state) { tare_clobber(); }
}
BENCHMARK(on_host) { TARE_LOOP(state) { tare_clobber(); } }
BENCHMARK(on_device, .baseline = "on_host")
{
    cuInit(0);
    TARE_LOOP(state) { fake_work(0, KERNEL, "brief", 0, 1, 8); }
}
BENCHMARK(manual)
{
    cuInit(0);
    TARE_LOOP(state) {
        fake_work(0, KERNEL, "timed", 0, 50, 8);
        tare_add_time(state, 60);
    }
}
BENCHMARK(host) { TARE_LOOP(state) { tare_clobber(); } }
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cuda")
    run("cc", "-shared", "-fPIC", *INCLUDES, SOURCE / "tests/e2e/fake_cuda.c",
        "-Wl,-soname,libcuda.so.1", "-o", folder / "libcuda.so.1")
    (folder / "libcupti.so").symlink_to("libcuda.so.1")
    for name, length in ("old", 100), ("slower", 200), ("none", 0):
        build(folder, CASES, f"-DSECOND={length}", folder / "libcuda.so.1", name=name)
    return folder


def results(folder, name, code=0, **env):
    return measure(folder / "old", "--filter", name, *BRIEF, code=code,
                   env={"LD_LIBRARY_PATH": folder, **env})


def case(folder, name, **options):
    return by_name(results(folder, name, **options))[name]


def compare(folder, new, name, *flags, code):
    return tare("compare", folder / "old", folder / new, "--filter", name, "--processes=8",
                "--samples=2", "--iterations=100", *flags, env={"LD_LIBRARY_PATH": folder},
                code=code).stdout


def test_a_loop_that_only_launches_is_waited_for_and_timed_without_its_set_up(folder):
    document = results(folder, "pair")
    pair = by_name(document)["pair"]
    assert (median(pair, "cuda.time"), median(pair, "cuda.launches")) == (400, 2)
    assert metric(pair, "cuda.time")["parts"] == {"first": 300, "second(float*)": 100}
    assert metric(pair, "cuda.registers")["parts"] == {"first": 32, "second(float*)": 40}
    assert pair["gates"] == ["cuda.time", "wall.time"]
    assert document["context"]["cuda"] == ("Fake A, driver for CUDA 12.4; "
                                           "Fake B, driver for CUDA 12.4")


def test_busy_time_is_the_union_of_all_work_in_every_context(folder):
    overlapping = case(folder, "overlapping")
    assert (median(overlapping, "cuda.time"), median(overlapping, "cuda.launches")) == (265, 1)


def test_work_launched_in_a_pause_is_left_out(folder):
    assert median(case(folder, "paused"), "cuda.time") == 70


def test_a_case_that_leaves_the_device_alone_has_no_trace_of_it(folder):
    document = results(folder, "host")
    host = by_name(document)["host"]
    assert "cuda" not in {**host["instruments"], **document["context"]}
    assert "cuda" not in str(host.get("unavailable")) and "gates" not in host


@pytest.mark.parametrize("fault, words", [
    ("dropped", "CUPTI dropped"), ("no times", "the device gave no times for first"),
    ("crash", "an illegal memory access"), ("busy", "stop any other profiler")])
def test_a_device_that_cannot_be_timed_fails_the_case(folder, fault, words):
    assert_failed(case(folder, "pair", code=3, FAULT=fault), words)


def test_a_cupti_that_lacks_its_functions_is_named_with_the_cure(folder, tmp_path):
    run("cc", "-shared", "-xc", "/dev/null", "-o", tmp_path / "libcupti.so")
    path = f"{tmp_path}:{folder}"
    assert_failed(case(folder, "pair", code=3, LD_LIBRARY_PATH=path), "CUPTI", "CUDA_HOME")
    assert "CUDA_HOME" in tare("doctor", env={"LD_LIBRARY_PATH": path}, code=None).stdout
    spared = case(folder, "pair", LD_LIBRARY_PATH=path, TARE_DEVICES=0)
    assert list(spared["instruments"]) == ["wall"]


def test_cuda_that_starts_inside_the_loop_is_traced_from_the_next_batch(folder):
    assert median(case(folder, "lazy"), "cuda.time") == 50


def test_a_changed_row_names_the_kernel_with_its_registers_and_local_memory(folder):
    rows = strict_json(compare(folder, "slower", "pair", "--json=-", code=1))["cases"]
    row = next(row for row in rows if row["metric"] == "cuda.time")
    assert (row["verdict"], row["old"], row["new"]) == ("regressed", 400, 500)
    assert [(each["name"], each["old"], each["new"]) for each in row["functions"]] == [
        ("second(float*)", 100, 200)]
    text = compare(folder, "slower", "pair", code=1)
    assert "registers of second(float*) went from 40 to 72" in text
    assert "local-memory of second(float*) went from 0 to 16" in text


def test_a_side_whose_kernels_no_longer_run_is_no_pass(folder):
    assert "cuda.time" in compare(folder, "none", "refused", code=3)


def test_a_launch_that_is_refused_in_the_loop_fails_the_case_and_is_no_gain(folder):
    assert median(case(folder, "half_refused"), "cuda.time") == 100
    text = compare(folder, "none", "half_refused", code=3)
    assert "CUDA refused cudaLaunchKernel" in text and "improved" not in text


def test_a_cold_case_meets_an_empty_cache_on_the_device_too(folder):
    def cached(*flags, code=0, fault="none"):
        return by_name(measure(folder / "old", "--filter=cached", "--processes=1", "--samples=1",
                               "--iterations=2", *flags, code=code,
                               env={"LD_LIBRARY_PATH": folder, "FAULT": fault}))["cached"]

    assert (median(cached(), "cuda.time"), median(cached("--cold"), "cuda.time")) == (10, 30)
    assert_failed(cached("--cold", code=3, fault="full"), "cache could not be emptied")


def test_a_kernel_that_only_long_runs_launch_is_gated_by_its_whole_cost(folder):
    rows = strict_json(tare("compare", folder / "old", folder / "slower", "--filter=rare",
                            "--processes=8", "--iterations=100", "--time=0.2", "--explain=0",
                            "--json=-", env={"LD_LIBRARY_PATH": folder}, code=1).stdout)["cases"]
    row = next(row for row in rows if row["metric"] == "cuda.time")
    assert (row["verdict"], row["ratio"]) == ("regressed", pytest.approx(2))


def test_a_device_that_only_the_set_up_uses_is_not_the_cases_clock(folder):
    unused = case(folder, "unused")
    assert list(unused["instruments"]) == ["wall"] and "gates" not in unused
    assert "items-per-second" in unused["instruments"]["wall"]


def test_a_speed_up_over_the_host_is_in_wall_time(folder):
    cases = by_name(measure(folder / "old", "--filter=on_*", "--processes=1", "--samples=1",
                            "--iterations=10000", env={"LD_LIBRARY_PATH": folder}))
    assert cases["on_device"]["speedup"]["ratio"] == pytest.approx(
        median(cases["on_host"], "wall.time") / median(cases["on_device"], "wall.time"), rel=1e-3)


def test_the_table_and_the_trackers_get_the_wall_time_too(folder, tmp_path):
    table = run(folder / "old", "--filter=pair", *BRIEF, "--json", tmp_path / "run.json",
                env={"LD_LIBRARY_PATH": folder}).stdout
    assert re.search(r"pair +cuda 400 ns .* wall [0-9]", table)
    rows = strict_json(tare("export", "--format=github-action", tmp_path / "run.json").stdout)
    assert [row["name"] for row in rows] == ["pair", "pair wall.time"]


@pytest.mark.parametrize("fault", ["none", "busy"])
def test_a_case_that_gives_its_own_time_keeps_it_whether_or_not_the_device_is_timed(folder, fault):
    manual = case(folder, "manual", FAULT=fault)
    assert median(manual, "manual.time") == 60 and "gates" not in manual
    assert ("cuda.time" in manual.get("unavailable", {})) == (fault == "busy")


def test_a_change_in_launches_gets_a_row(folder):
    rows = strict_json(compare(folder, "none", "pair", "--json=-", code=None))["cases"]
    assert [(row["old"], row["new"]) for row in rows
            if row["metric"] == "cuda.launches"] == [(2, 1)]


def test_the_records_layout_and_the_constants_are_those_of_the_real_header(tmp_path):
    need("nvcc")
    root = Path(shutil.which("nvcc")).resolve().parents[1]
    headers = [path for part in ("include", "extras/CUPTI/include")
               for path in (root / part).glob("cupti_activity.h")]
    if not headers:
        pytest.skip("the toolkit has no CUPTI")
    text = "".join(path.read_text() for path in headers[0].parent.glob("cupti_activity*.h"))
    kernels = {"registersPerThread": "registers", "start": "start", "end": "end",
               "localMemoryPerThread": "local_memory", "name": "name"}
    checks = [(f"CUpti_Activity{kind}{version}", theirs, ours)
              for kind, first in (("Kernel", 5), ("Memcpy", 4), ("Memset", 3), ("MemcpyPtoP", 3))
              for version in range(first, 30) if f"}} CUpti_Activity{kind}{version};" in text
              for theirs, ours in kernels.items() if kind == "Kernel" or ours in ("start", "end")]
    assert len(checks) >= 11
    (tmp_path / "check.c").write_text("""
        #include <cupti.h>
        #include "device/cuda.h"
        #define EQUAL(name, number) _Static_assert(name == number, #name);
        TR_CUPTI_CONSTANTS(EQUAL)
        #define PLACE(type, field) (offsetof(type, field) * 99 + sizeof((type *)0)->field)
        EQUAL(PLACE(CUpti_CallbackData, callbackSite), PLACE(struct cupti_call, site))
        EQUAL(PLACE(CUpti_CallbackData, functionName), PLACE(struct cupti_call, function))
        EQUAL(PLACE(CUpti_CallbackData, functionReturnValue), PLACE(struct cupti_call, result))
    """ + "".join(f"EQUAL(PLACE({kind}, {theirs}), PLACE(struct cupti_record, {ours}))\n"
                  for kind, theirs, ours in checks))
    run("cc", "-fsyntax-only", *INCLUDES, f"-I{headers[0].parent}", f"-I{root / 'include'}",
        tmp_path / "check.c")
