"""`tare compare` on two executables, whose times are exact on the `clocked` suite's own clock."""
import ctypes
import itertools
import os
import shlex
import shutil

import pytest

from harness import SOURCE, build, by_name, strict_json, suite, tare


@pytest.fixture
def side(tmp_path):
    numbers = itertools.count()

    def make(**settings):
        path = tmp_path / f"side{next(numbers)}"
        words = [f"{name}={shlex.quote(str(value))}" for name, value in settings.items()]
        path.write_text(
            f"#!/bin/sh\nCOUNT={path}.count {' '.join(words)} exec {suite('clocked')}\n"
        )
        path.chmod(0o755)
        return path
    return make


def compare(old, new, *flags, **options):
    chosen = [] if "--filter" in flags else ["--tag", "side"]
    return strict_json(tare("compare", old, new, "--json", "-", "--samples", 2, "--explain", 0,
                            *chosen, *flags, **options).stdout)


@pytest.mark.parametrize("old, new, verdict, code", [
    (1000, 1000, "unchanged", 0), (1000, 1010, "unchanged", 0), (1000, 1030, "regressed", 1),
    (1000, 900, "improved", 0), (1, 3, "regressed", 1), (10**9, 11 * 10**8, "regressed", 1)])
def test_a_clear_verdict_comes_early(side, old, new, verdict, code):
    comparison = compare(side(COST=old), side(COST=new), "--time", 100, code=code)
    [row] = comparison["cases"]
    assert (row["verdict"], row["pairs"], row["threshold"]) == (
        verdict, 32 if verdict == "unchanged" else 16, 0.02)
    assert row["ratio"] == pytest.approx(new / old)
    assert comparison["passed"] == (code == 0)


def test_a_doubtful_case_gets_more_pairs_than_a_clear_one(side):
    rows = by_name(
        compare(side(), side(SWING=26), "--filter", "side", "--filter", "reference", "--time", 100)
    )
    assert rows["side"]["verdict"] == "unchanged"
    assert rows["side"]["pairs"] > rows["reference"]["pairs"] == 32


def test_too_little_data_is_inconclusive_and_says_what_it_could_have_seen(side):
    [row] = compare(side(), side(COST=1030, SWING=100), "--processes", 5, code=3)["cases"]
    assert row["verdict"] == "inconclusive" and row["detectable"] > 0.1
    compare(side(), side(SWING=100), "--processes", 5, "--fail-on", "inconclusive", code=1)


def test_more_cases_widen_each_interval_whichever_shard_they_are_in(side):
    def width(*flags):
        row = by_name(
            compare(side(), side(SWING=100), "--processes", 5, "--filter", "side", *flags,
                    code=3)
        )["side"]
        return row["ci_high"] / row["ci_low"]
    two = width("--filter", "reference")
    assert two > width()
    assert two == pytest.approx(width("--filter", "reference", "--shard", "1/2"))


def test_a_changed_output_fails_unless_it_is_allowed(side):
    [row] = compare(side(), side(ANSWER=43), code=1)["cases"]
    assert row["output_changed"] and row["fails"] and "offset 0" in row["note"]
    allowed = ["--allow", "output-changed"]
    assert compare(side(), side(ANSWER=43), *allowed)["cases"][0]["output_changed"]
    compare(side(), side(ANSWER=43), *allowed, "--fail-on", "output-changed", code=1)


def test_a_variant_that_got_fast_by_getting_wrong_fails(side):
    old, new = side(BASELINE="reference"), side(BASELINE="reference", COST=100, ANSWER=0)
    [row] = compare(old, new, code=3)["cases"]
    assert row["verdict"] == "failed" and "ratio" not in row and "reference" in row["note"]


def test_a_crash_fails_the_gate_unless_the_new_side_mends_it(side):
    both = ["--filter", "side", "--filter", "reference"]
    assert by_name(compare(side(), side(CRASH=1), *both, code=3))["side"]["verdict"] == "failed"
    assert "old side" in by_name(compare(side(CRASH=1), side(), *both))["side"]["note"]


def test_a_renamed_case_is_listed_and_alone_is_no_pass(side):
    rows = compare(side(), side(NAME="other"), code=3)["cases"]
    assert {row["name"]: row["verdict"] for row in rows} == {"side": "removed", "other": "added"}
    compare(side(), side(NAME="other"), "--shard", "1/2", code=3)


def test_an_added_case_that_crashes_fails(side):
    rows = by_name(compare(side(), side(NAME="other", CRASH=1), "--filter", "[or]*", code=3))
    assert rows["other"]["verdict"] == "failed"


def test_users_counters_gate_by_their_direction_even_from_zero(side):
    rows = compare(side(), side(RATIO=2, LEAKS=1), "--metric", "user.ratio,user.leaks", code=1)[
        "cases"
    ]
    assert [(row["verdict"], row["threshold"]) for row in rows] == [("regressed", 0.01)] * 2
    assert "ratio" not in rows[1]
    assert compare(side(), side(), "--metric", "user.leaks")["cases"][0]["verdict"] == "unchanged"


def test_the_verdict_leads_in_every_output(side, tmp_path):
    jsonschema = pytest.importorskip("jsonschema")
    json, markdown = tmp_path / "c.json", tmp_path / "c.md"
    done = tare(
        "compare",
        side(),
        side(COST=1500),
        "--tag",
        "side",
        "--json",
        json,
        "--markdown",
        markdown,
        code=1,
    )
    for text in (done.stdout, markdown.read_text()):
        assert "Failed" in text.splitlines()[0] and "+50.0%" in text[:200]
    [schema] = (SOURCE / "docs" / "schema").glob("*comparison*")
    jsonschema.validate(strict_json(json.read_text()), strict_json(schema.read_text()))


def test_a_case_is_pinned_unless_it_has_threads(tmp_path):
    if not hasattr(os, "sched_getaffinity") or len(os.sched_getaffinity(0)) < 2:
        pytest.skip("it needs two CPUs, and a system that pins")
    program = build(tmp_path, """#define _GNU_SOURCE
        #include <pthread.h>
        #include <tare.h>
        static void *spin(void *none) { for (volatile int i = 0; i < 300000; i++); return none; }
        BENCHMARK(cpus, .args = TARE_ARGS(0, 1)) {
            cpu_set_t set;
            pthread_t thread;
            TARE_LOOP(state) {
                if (tare_arg(state, 0) && !pthread_create(&thread, NULL, spin, NULL))
                    pthread_join(thread, NULL);
                sched_getaffinity(0, sizeof set, &set);
            }
            tare_set_counter(state, "cpus", CPU_COUNT(&set), "", TARE_LOWER);
        }""")
    rows = compare(program, program, "--filter", "cpus", "--metric", "user.cpus", "--processes", 3)
    assert [row["new"] for row in rows["cases"]] == [1, len(os.sched_getaffinity(0))]


@pytest.mark.parametrize("script, words", [
    ("exit 0", "didn't answer as a tare benchmark"),
    ("echo hello protocol=1 >&3; read line <&3", "rebuild it; or, where a commit carries"),
    ("echo hello protocol=99 >&3; read line <&3", "rebuild it; or, where a commit carries")])
def test_a_foreign_program_or_another_release_is_refused(side, tmp_path, script, words):
    other = tmp_path / "other"
    other.write_text(f"#!/bin/sh\n{script}\n")
    assert "chmod +x" in tare("compare", side(), other, code=2).stderr
    other.chmod(0o755)
    message = tare("compare", side(), other, code=2).stderr
    assert str(other) in message and words in message


def test_an_executable_is_not_compared_with_a_file(side):
    stored = SOURCE / "tests" / "compat" / "results-v1.json"
    assert "is an executable" in tare("compare", side(), stored, code=2).stderr


def can_rewrite_code():
    address = ctypes.cast(ctypes.CDLL(None).abs, ctypes.c_void_p).value
    try:
        with open("/proc/self/mem", "r+b", buffering=0) as memory:
            return os.pwrite(memory.fileno(), ctypes.string_at(address, 1), address) == 1
    except OSError:
        return False


@pytest.mark.skipif(not can_rewrite_code(), reason="this system doesn't let code pages be copied")
def test_two_files_get_fresh_code_pages_and_one_file_keeps_its_own(tmp_path):
    program = build(tmp_path, """#include <stdio.h>
        #include <string.h>
        #include <tare.h>
        BENCHMARK(pages) {
            TARE_LOOP(state) { tare_clobber(); }
            FILE *map = fopen("/proc/self/smaps", "r");
            double copied = -1;
            char line[4096];
            while (fgets(line, sizeof line, map) && !strstr(line, " r-xp ")) {}
            while (fgets(line, sizeof line, map) && sscanf(line, "Anonymous: %lf", &copied) < 1) {}
            tare_set_counter(state, "copied", copied, "kB", TARE_NEITHER);
            fclose(map);
        }""")

    def copied(other):
        [row] = compare(program, other, "--filter", "pages", "--processes", 1,
                        "--metric", "user.copied", code=3)["cases"]
        return row["old"], row["new"]

    assert min(copied(shutil.copy(program, tmp_path / "copy"))) > 0
    assert copied(program) == (0, 0)


def test_a_first_use_that_is_not_compared_is_remarked_on():
    done = tare("compare", suite("clocked"), suite("clocked"), "--filter", "first_use",
                "--processes", 4, "--samples", 2, "--explain", 0)
    assert "its first batch is far slower than the rest" in done.stdout
