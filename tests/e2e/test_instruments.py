"""The instruments, through a benchmark executable. The cases are in tests/suites/counted.c."""
import os
import platform
import struct

import pytest

from harness import (BUILD, SANITIZE, SOURCE, build, measure, need, readings, run,
                     strict_json, suite, tare)

COUNTED = suite("counted")
JOB, PAGES = 2_000_000, 16
OTHERS = ["thread", "child", "pool", "early_pool"]
ONE_PROCESS = ["--processes", 1, "--samples", 5]

pytestmark = pytest.mark.skipif(platform.system() != "Linux", reason="these need Linux")
unsanitized = pytest.mark.skipif(bool(SANITIZE), reason="a sanitizer adds work of its own")


def count(instrument, cases, *flags, program=COUNTED, **options):
    """Each case's metrics from one instrument."""
    filters = [word for case in cases for word in ("--filter", case)]
    document = measure(program, "--instruments", instrument, *ONE_PROCESS, *filters, *flags,
                       **options)
    return readings(document, instrument)


def medians(metrics):
    return {name: metric.get("median") for name, metric in metrics.items()}


def need_event(event):
    report = tare("doctor", "--events", event, "--time", "1ms").stdout
    if f"perf\n  works: {event}" not in report:
        pytest.skip(report.split("because ")[1].splitlines()[0])


def test_software_events_count_known_work():
    need_event("page-faults")
    read = count("perf", ["faults", "sleep"], "--iterations", 10, "--events",
                 "faults,minor-faults,major-faults,cs,task-clock,cpu-clock")
    faults, sleep = medians(read["faults"]), medians(read["sleep"])
    assert faults["page-faults"] == faults["minor-faults"] == pytest.approx(PAGES, abs=1)
    assert faults["major-faults"] == 0
    assert sleep["context-switches"] >= 1  # other load adds more
    assert sleep["task-clock"] > 0
    assert faults["cpu-clock"] > 0


@unsanitized
def test_the_scope_decides_whether_threads_and_children_count():
    need_event("page-faults")
    flags = "--events", "page-faults", "--iterations", 2
    whole = count("perf", OTHERS, *flags)
    alone = count("perf", ["thread", "pool"], *flags, "--scope", "thread")
    for case in "thread", "pool", "early_pool":
        assert whole[case]["page-faults"]["median"] == pytest.approx(PAGES, abs=1)
    assert whole["child"]["page-faults"]["median"] > PAGES
    assert [metrics["page-faults"]["median"] for metrics in alone.values()] == [0, 0]


def test_hardware_counts_a_loop_where_there_is_a_pmu():
    need_event("instructions")
    read = count("perf", ["spin/*"], "--iterations", 1000)
    short, long = (read[case]["instructions"]["median"] for case in ("spin/1000", "spin/5000"))
    assert long - short == pytest.approx(8000, abs=1)


def test_an_events_file_is_read_as_windows_saves_it(tmp_path):
    need_event("page-faults")
    (tmp_path / "events").write_text("# mine\r\n\r\nPAGE-FAULTS  # all\r\n", encoding="utf-16")
    read = count("perf", ["faults"], "--iterations", 5, "--events", f"@{tmp_path}/events")
    assert list(read["faults"]) == ["page-faults"]


def test_a_vendors_name_goes_through_libpfm():
    need_event("page-faults")
    name = "perf::perf_count_sw_page_faults"
    if "not installed" in tare("doctor", "--events", name, "--time", "1ms").stdout:
        pytest.skip("libpfm4 is not installed")
    read = count("perf", ["faults"], "--iterations", 5, "--events", f"{name},no_such_event", code=3)
    assert read["faults"][name]["median"] == pytest.approx(PAGES, abs=1)
    assert "libpfm4 can't encode no_such_event" in read["faults"]["no_such_event"]["reason"]


def test_an_instrument_of_another_system_exits_3_after_the_rest():
    document = measure(COUNTED, "--instruments", "wall,kperf", "--filter", "spin/1000",
                       *ONE_PROCESS, code=3)
    assert "part of macOS" in document["instruments"][1]["reason"]
    assert document["cases"][0]["instruments"]["wall"]["time"]["median"] > 0


def test_kperf_is_restored_after_a_worker_is_killed(tmp_path):
    state = tmp_path / "state"
    before = struct.pack("iII4xQQ", 0, 0, 4, 71, 72)  # the start of struct fake_mac
    state.write_bytes(before.ljust(4096, b"\0"))
    read = count("fake", [], "--iterations", 10, "--events", "cycles,branch,inst_ldst", code=3,
                 program=suite("on_fake_mac"),
                 env={"FAKE_KPERF": BUILD / "tests/unit/instruments/libfake-kperf.so",
                      "FAKE_KPERF_STATE": state})
    work = medians(read["work"])
    assert (work["cycles"], work["branch-misses"], work["inst_ldst"]) == (3000, 300, 500)
    assert read["crash"] == {}
    assert state.read_bytes().startswith(before)


@pytest.mark.parametrize("events, fails", [
    ("llc", False), ("llc,LLC-loads", True), ("software", True)])
def test_a_preset_fails_only_if_none_of_its_events_count(tmp_path, events, fails):
    state = tmp_path / "state"
    state.write_bytes(bytes(4096))
    done = run(suite("on_fake_mac"), "--instruments", "fake", "--filter", "work", *ONE_PROCESS,
               "--events", events, "--json", "-", code=None,
               env={"FAKE_KPERF": BUILD / "tests/unit/instruments/libfake-kperf.so",
                    "FAKE_KPERF_STATE": state})
    missing = [line for line in strict_json(done.stdout).get("missing", []) if line[:4] == "fake"]
    assert bool(missing) == fails and " unavailable: " in done.stderr


def test_rusage_tells_work_from_waiting_and_sees_peak_memory():
    read = count("rusage", ["faults", "sleep", "large", "child"], "--iterations", 5)
    faults, sleep, large = (medians(read[case]) for case in ("faults", "sleep", "large"))
    assert faults["minor-faults"] == pytest.approx(PAGES, abs=1)
    assert read["child"]["minor-faults"]["median"] > PAGES
    assert (sleep["voluntary-switches"], faults["voluntary-switches"]) == (1, 0)
    assert sleep["cpu-time"] > 0
    assert sleep["peak-memory"] < 64 << 20 < large["peak-memory"]


def test_alloc_counts_calls_and_bytes_exactly():
    if "reports only some" in tare("doctor", "--time", "1ms").stdout:
        pytest.skip("this sanitizer's hooks miss some allocations")
    read = count("alloc", ["empty", "allocations", "pool", "child"], "--iterations", 5)
    assert medians(read["empty"]) == {"allocations": 0, "bytes": 0, "peak": 0, "retained": 0}
    assert [(read[name]["allocations"]["median"], read[name]["bytes"]["median"])
            for name in ("allocations", "pool", "child")] == [(4, 372), (1, 1000), (1, 1000)]
    alone = count("alloc", ["pool"], "--iterations", 5, "--scope", "thread")
    assert alone["pool"]["allocations"]["median"] == 0


def test_alloc_leaves_malloc_alone_until_it_is_asked_for():
    need("nm")
    assert " T malloc" not in run("nm", BUILD / "libtare.a").stdout


@unsanitized
def test_alloc_refuses_a_program_with_its_own_malloc(tmp_path):
    program = build(tmp_path, """#include <tare.h>
        void *__libc_malloc(size_t);
        void *malloc(size_t size) { return __libc_malloc(size); }
        BENCHMARK(nothing) { TARE_LOOP(state) {} }""")
    done = run(program, "--instruments", "alloc", *ONE_PROCESS, code=3)
    assert "malloc can't be watched" in done.stderr


@unsanitized
def test_the_example_plugin_finds_a_leak(tmp_path):
    run("cc", "-shared", "-fPIC", f"-I{SOURCE}/include", SOURCE / "benchmarks/instrument/heap.c",
        "-o", tmp_path / "heap.so")
    program = build(tmp_path, """#include <stdlib.h>
        #include <tare.h>
        BENCHMARK(leak) { TARE_LOOP(state) { void *p = malloc(1000); TARE_KEEP(p); } }""")
    read = count("heap", [], "--plugin", tmp_path / "heap.so", "--iterations", 10, program=program)
    assert 1000 <= read["leak"]["growth"]["median"] <= 1032
    report = tare("doctor", "--plugin", tmp_path / "heap.so", "--time", "1ms").stdout
    assert "heap\n  works: growth" in report


@unsanitized
class TestCallgrind:
    @pytest.fixture(autouse=True)
    def valgrind(self):
        need("valgrind")

    def test_counts_are_exact_and_repeat_and_no_file_is_left(self, tmp_path):
        first, second = (count("callgrind", ["spin/*", "stride"], "--iterations", 64,
                               env={"TMPDIR": tmp_path}) for _ in range(2))
        short, long, stride = (medians(first[case]) for case in first)
        assert long["instructions"] - short["instructions"] == 8000
        assert long["branches"] - short["branches"] == 4000
        assert stride["L1-dcache-load-misses"] == pytest.approx(1024, abs=1)
        for case in first:
            one, other = medians(first[case]), medians(second[case])
            for exact in "instructions", "branches", "L1-dcache-loads", "L1-dcache-stores":
                assert one[exact] == other[exact]
            assert one["branch-misses"] == pytest.approx(other["branch-misses"], abs=0.2)
        assert not list(tmp_path.iterdir())

    def test_threads_count_and_pauses_do_not_and_children_are_declared(self):
        read = count("callgrind", ["thread", "pool", "paused", "child"], code=3)
        assert read["thread"]["instructions"]["median"] == pytest.approx(JOB, rel=0.005)
        assert read["pool"]["instructions"]["median"] == pytest.approx(JOB, rel=0.005)
        assert read["paused"]["instructions"]["median"] == pytest.approx(JOB / 10, rel=0.005)
        assert "child processes" in read["child"]["instructions"]["reason"]

    def test_valgrind_asks_no_server_for_debug_symbols(self, tmp_path):
        (tmp_path / "debuginfod-find").write_text(f"#!/bin/sh\n: >'{tmp_path}/asked'\nexit 1\n")
        (tmp_path / "debuginfod-find").chmod(0o755)
        read = count("callgrind", ["spin/1000"], "--iterations", 64, env={
            "PATH": f"{tmp_path}:{os.environ['PATH']}", "DEBUGINFOD_URLS": tmp_path.as_uri()})
        assert read["spin/1000"]["instructions"]["median"] > 2000
        assert not (tmp_path / "asked").exists()

    def test_missing_valgrind_is_named(self, tmp_path):
        done = run(COUNTED, "--instruments", "wall,callgrind", "--filter", "empty", *ONE_PROCESS,
                   env={"PATH": tmp_path}, code=3)
        assert "valgrind is not on the PATH" in done.stderr

    @pytest.mark.skipif(platform.machine() != "x86_64", reason="AVX-512 is x86's")
    def test_an_instruction_that_it_cannot_run_is_named(self, tmp_path):
        program = build(tmp_path, """#include <stdlib.h>
            #include <tare.h>
            BENCHMARK(wide) {
                int simulated = getenv("TARE_CALLGRIND_FOLDER") != NULL; /* any CPU can time it */
                TARE_LOOP(state) { if (simulated) __asm__("vpaddd %zmm0, %zmm0, %zmm0"); }
            }""")
        done = run(program, "--instruments", "wall,callgrind", "--json", "-", *ONE_PROCESS, code=3)
        assert "AVX-512" in done.stderr
        assert strict_json(done.stdout)["cases"][0]["instruments"]["wall"]["time"]["samples"]


@pytest.mark.skipif("address" not in SANITIZE, reason="this build has no AddressSanitizer")
def test_callgrind_says_that_it_cannot_run_a_sanitized_program():
    need("valgrind")
    done = run(COUNTED, "--instruments", "callgrind", "--filter", "empty", *ONE_PROCESS, code=3)
    assert "sanitizer" in done.stderr


def test_doctor_covers_every_instrument_and_the_noise(tmp_path):
    report = tare("doctor", "--time", "50ms", env={"PATH": tmp_path}).stdout
    headings = [line for line in report.splitlines() if line.isalpha()]
    assert headings == ["wall", "perf", "kperf", "callgrind", "rusage", "alloc", "latency",
                        "manual", "opencl", "cuda"]
    assert "apt install valgrind" in report
    assert "jitter" in report and "drift" in report and "  quiet  " in report


def test_doctor_refuses_bad_input():
    assert "did you mean cycles" in tare("doctor", "--events", "cycels", code=2).stderr
    assert "No such file" in tare("doctor", "--events", f"@{os.devnull}.txt", code=2).stderr
