"""Named regions, through the program in tests/suites/regional.c."""
import os

import pytest

from harness import SANITIZE, SOURCE, by_name, run, strict_json, suite, tare

THREADS = 4


@pytest.fixture
def record(tmp_path):
    def start(*arguments, json="out.json", **settings):
        env = {f"TARE_REGION_{name.upper()}": value for name, value in settings.items()}
        return run(suite("regional"), *arguments, cwd=tmp_path,
                   env={"TARE_REGION_JSON": json, **env})
    return start


def load(path):
    return strict_json(path.read_text())


def values(path, instrument, metric):
    return {name: case["instruments"][instrument][metric]["median"]
            for name, case in by_name(load(path)).items() if case["status"] == "ok"}


def need_faults(path):
    if {"id": "perf", "status": "ok"} not in load(path)["instruments"]:
        pytest.skip("perf's software events are unavailable")


def test_nested_regions_are_totalled_by_name_over_threads(record, tmp_path):
    assert record("threads", 50).stderr == ""
    out = tmp_path / "out.json"
    assert values(out, "total", "calls") == {"outer": 50 * THREADS, "inner": 50 * THREADS}
    times = values(out, "total", "time")
    assert times["outer"] > times["inner"] > 0
    assert 8 <= len(load(out)["cases"][0]["instruments"]["wall"]["time"]["samples"]) <= 16


@pytest.mark.skipif("thread" in SANITIZE, reason="its shadow memory faults too")
def test_events_come_from_a_file_and_count_each_thread_alone(record, tmp_path):
    (tmp_path / "events").write_text("\ufeff# mine\r\nPage-Faults\r\n")
    record("threads", 50, events="@events")
    need_faults(tmp_path / "out.json")
    assert values(tmp_path / "out.json", "perf", "page-faults") == pytest.approx(
        {"outer": 30, "inner": 20}, abs=2)


def test_warm_up_calls_are_left_out(record, tmp_path):
    record("threads", 50, warmup=30)
    assert values(tmp_path / "out.json", "total", "calls") == {"outer": 170, "inner": 170}
    record("threads", 1, warmup=30)
    assert load(tmp_path / "out.json")["cases"][0]["reason"] == "every call was warm-up"


@pytest.mark.parametrize("events", ["none", "software"])
def test_a_report_taken_while_threads_record_loses_nothing(record, tmp_path, events):
    record("contended", 50000, events=events)
    assert values(tmp_path / "out.json", "total", "calls") == {"busy": 50000 * THREADS}
    assert values(tmp_path / "midway.json", "total", "calls").get("busy", 0) <= 50000 * THREADS


@pytest.mark.skipif(bool(SANITIZE), reason="a sanitizer keeps freed memory")
@pytest.mark.skipif(not os.path.exists("/proc/self/status"), reason="there is no /proc")
def test_memory_stays_bounded_as_threads_come_and_go(record, tmp_path):
    few, many = (int(record("churn", rounds, events="none").stdout) for rounds in (10, 1000))
    assert many < 1.5 * few
    assert values(tmp_path / "out.json", "total", "calls") == {"busy": 1000 * THREADS * 100}


def test_unbalanced_calls_are_reported_and_the_rest_kept(record, tmp_path):
    errors = record("unbalanced").stderr
    cases = by_name(load(tmp_path / "out.json"))
    assert "'stray' is unbalanced: ends without a begin: 1" in errors
    assert "begins without an end: 1" in cases["forgotten"]["reason"]
    assert [cases[name]["status"] for name in ("stray", "forgotten", "open")] == ["failed"] * 3
    assert values(tmp_path / "out.json", "total", "calls") == {"outer": 1, "fine": 1}


def test_names_in_one_buffer_stay_apart_up_to_the_limit(record, tmp_path):
    assert "4 calls of regions were dropped" in record("names", 4100).stderr
    calls = values(tmp_path / "out.json", "total", "calls")
    assert (len(calls), calls["name-0"], calls["name-4095"]) == (4096, 2, 1)
    assert not load(tmp_path / "out.json")["complete"]


def test_calls_nested_too_deep_or_without_a_name_are_dropped(record, tmp_path):
    errors = record("deep", 130).stderr
    assert "3 calls of regions were dropped" in errors and "unbalanced" not in errors
    assert values(tmp_path / "out.json", "total", "calls") == {"deep": 128}


def test_a_forked_child_starts_afresh_and_keeps_off_its_parents_file(record, tmp_path):
    assert record("forking").stderr == ""
    assert values(tmp_path / "out.json", "total", "calls") == {"parent": 1, "across": 1}
    record("forking", json="each-%p.json", events="page-faults")
    [child] = [path for path in tmp_path.glob("each-*") if "parent" not in by_name(load(path))]
    assert values(child, "total", "calls") == {"outer": 50, "inner": 50}
    need_faults(child)
    assert values(child, "perf", "page-faults")["inner"] >= 20


def test_bad_settings_are_named_and_timing_goes_on(record, tmp_path):
    errors = record("threads", 1, events="cycels", warmup="many").stderr
    assert "did you mean cycles" in errors and "'many' is not a number" in errors
    assert values(tmp_path / "out.json", "total", "calls")["outer"] == THREADS
    assert "no/out.json" in record("threads", 1, json="no/out.json").stderr


def test_compare_reads_the_files(record, tmp_path):
    record("sleeping", 1, json="old.json")
    record("sleeping", 30, json="new.json")
    assert "sleep" in tare("compare", "old.json", "new.json", cwd=tmp_path, code=1).stdout
    tare("compare", "old.json", "old.json", cwd=tmp_path)


def test_a_define_compiles_them_out(tmp_path):
    run(os.environ.get("CC", "cc"), "-DTARE_NO_REGIONS", "-Wall", "-Wextra", "-Werror", "-pthread",
        f"-I{SOURCE}/include", SOURCE / "tests/suites/regional.c", "-o", tmp_path / "plain")
    run(tmp_path / "plain", "threads", 1, cwd=tmp_path, env={"TARE_REGION_JSON": "out.json"})
    assert not (tmp_path / "out.json").exists()
