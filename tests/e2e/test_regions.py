"""Named regions, through the program in tests/suites/regional.c."""
import os
import platform
import resource
import subprocess

import pytest

from documents import save
from harness import CFLAGS, LIBS, SANITIZE, SOURCE, by_name, run, strict_json, suite, tare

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
    assert record("unbalanced").stderr == ""
    cases = by_name(load(tmp_path / "out.json"))
    assert "ends without a begin: 1" in cases["stray"]["warnings"][0]["message"]
    assert "begins without an end: 1" in cases["forgotten"]["reason"]
    assert [cases[name]["status"] for name in ("stray", "forgotten", "open")] == ["failed"] * 3
    assert values(tmp_path / "out.json", "total", "calls") == {"outer": 1, "fine": 1}


def test_names_in_one_buffer_stay_apart_up_to_the_limit(record, tmp_path):
    assert record("names", 4100).stderr == ""
    assert load(tmp_path / "out.json")["context"]["dropped_calls"] == 4
    calls = values(tmp_path / "out.json", "total", "calls")
    assert (len(calls), calls["name-0"], calls["name-4095"]) == (4096, 2, 1)
    assert not load(tmp_path / "out.json")["complete"]


def test_calls_nested_too_deep_or_without_a_name_are_dropped(record, tmp_path):
    assert record("deep", 130).stderr == ""
    document = load(tmp_path / "out.json")
    assert document["context"]["dropped_calls"] == 3 and not document["cases"][0]["warnings"]
    assert values(tmp_path / "out.json", "total", "calls") == {"deep": 128}


def test_a_forked_child_starts_afresh_and_keeps_off_its_parents_file(record, tmp_path):
    assert record("forking").stderr == ""
    assert values(tmp_path / "out.json", "total", "calls") == {"parent": 1, "across": 1}
    record("forking", json="each-%p.json", events="page-faults")
    [child] = [path for path in tmp_path.glob("each-*") if "parent" not in by_name(load(path))]
    assert values(child, "total", "calls") == {"outer": 50, "inner": 50}
    need_faults(child)
    assert values(child, "perf", "page-faults")["inner"] >= 20


def test_bad_settings_are_named_in_the_file_and_timing_goes_on(record, tmp_path):
    done = record("threads", 1, events="cycels", warmup="many")
    assert done.stdout + done.stderr == ""
    assert values(tmp_path / "out.json", "total", "calls")["outer"] == THREADS
    document = load(tmp_path / "out.json")
    assert "did you mean cycles" in document["instruments"][-1]["reason"]
    for case in document["cases"]:
        assert "'many' is not a number" in case["warnings"][0]["message"]


@pytest.mark.parametrize("path", ["no/out.json", "./" * 2100 + "out.json"], ids=["lost", "long"])
def test_a_path_that_cannot_be_written_is_named_only_to_a_program_that_asks(record, tmp_path, path):
    assert record("threads", 1, json=path).stderr == ""
    done = run(suite("regional"), "asking", cwd=tmp_path, env={"WRITE_TO": path})
    assert f"refused: can't write {path[:11]}" in done.stderr
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize("path", ["-", "/dev/stderr", "out.json"])
def test_the_programs_output_is_never_flushed(tmp_path, path):
    done = run(suite("regional"), "unflushed", cwd=tmp_path, env={"WRITE_TO": path})
    written = done.stdout + done.stderr + "".join(file.read_text() for file in tmp_path.iterdir())
    assert list(by_name(strict_json(written))) == ["any"]


def test_threads_write_in_one_folder_at_once(record, tmp_path):
    record("writers", 40)
    assert sorted(os.listdir(tmp_path)) == ["one.json", "other.json", "out.json"]
    for path in tmp_path.iterdir():
        assert values(path, "total", "calls") == {"written": 1}


def test_a_new_file_obeys_the_umask_and_an_old_one_keeps_its_mode(tmp_path):
    out = tmp_path / "out.json"
    run(suite("regional"), "asking", env={"WRITE_TO": out}, umask=0o027)
    assert out.stat().st_mode & 0o777 == 0o640
    out.chmod(0o664)
    run(suite("regional"), "asking", env={"WRITE_TO": out}, umask=0o077)
    assert out.stat().st_mode & 0o777 == 0o664


def test_a_limit_on_the_size_of_files_fails_the_write_and_not_the_program(tmp_path):
    done = run(suite("regional"), "asking", env={"WRITE_TO": tmp_path / "out.json"},
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert "refused" in done.stderr and "too large" in done.stderr
    assert not os.listdir(tmp_path)


def test_a_closed_pipe_fails_the_write_and_not_the_program():
    reader, writer = os.pipe()
    os.close(reader)
    code = subprocess.call([suite("regional"), "threads", "1"], stdout=writer,
                           env={**os.environ, "TARE_REGION_JSON": "-"})
    os.close(writer)
    assert code == 0


@pytest.mark.skipif(bool(SANITIZE), reason="a sanitizer has its own malloc")
@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it stands in for glibc's malloc")
class TestWithoutMemory:
    @pytest.fixture(scope="class")
    def starved(self, tmp_path_factory):
        program = tmp_path_factory.mktemp("starved") / "starved"
        run(os.environ.get("CC", "cc"), *CFLAGS, SOURCE / "tests/suites/starved.c", *LIBS,
            "-o", program)
        return program

    @pytest.mark.parametrize("failures", [1, 10**9], ids=["once", "for good"])
    def test_a_write_fails_at_any_allocation_and_leaves_the_file(self, starved, tmp_path, failures):
        done = run(starved, "write", failures, cwd=tmp_path, env={"TARE_REGION_EVENTS": "none"})
        assert int(done.stdout) > 100 and done.stderr == ""
        assert os.listdir(tmp_path) == ["out.json"]
        assert values(tmp_path / "out.json", "total", "calls") == {"fed": 1}

    def test_the_first_call_and_the_exit_survive_in_silence(self, starved, tmp_path):
        (tmp_path / "events").write_text("page-faults", encoding="utf-16")
        env = {"TARE_REGION_JSON": "out.json", "TARE_REGION_EVENTS": "@events"}
        for allowed in range(40):
            done = run(starved, "exit", allowed, cwd=tmp_path, env=env)
            assert (done.stdout, done.stderr) == ("the program's own line\n", "")
            assert os.listdir(tmp_path) == ["events"]


def test_compare_reads_the_files(record, tmp_path):
    record("sleeping", 1, json="old.json")
    slower = load(tmp_path / "old.json")
    time = slower["cases"][0]["instruments"]["wall"]["time"]
    samples = [[1e4 * sample for sample in part] for part in time["samples"]]
    slower["cases"][0]["instruments"]["wall"]["time"] = {"unit": "ns", "better": "lower",
                                                         "samples": samples}
    save(tmp_path, slower, "new.json")
    assert "sleep" in tare("compare", "old.json", "new.json", cwd=tmp_path, code=1).stdout
    tare("compare", "old.json", "old.json", "--allow", "undecided", cwd=tmp_path)


def test_a_define_compiles_them_out(tmp_path):
    run(os.environ.get("CC", "cc"), "-DTARE_NO_REGIONS", "-Wall", "-Wextra", "-Werror", "-pthread",
        f"-I{SOURCE}/include", SOURCE / "tests/suites/regional.c", "-o", tmp_path / "plain")
    run(tmp_path / "plain", "threads", 1, cwd=tmp_path, env={"TARE_REGION_JSON": "out.json"})
    assert not (tmp_path / "out.json").exists()
