"""Every way to exit 0 has something measured behind it, and the words say how much."""
import json
import re

import pytest

from cases import BRIEF
from documents import case, change, comparison, metric, results, save, validate
from harness import TARE, build, run, tare


def compare(folder, old, new, *flags, code=0):
    """Of two documents. The result also has the comparison, its headline and its Markdown."""
    done = tare("compare", save(folder, old, "old.json"), save(folder, new, "new.json"), "--json",
                folder / "out.json", "--markdown", folder / "out.md", *flags, code=code)
    done.result = validate((folder / "out.json").read_text())
    done.rows = {(row["name"], row["metric"]): row for row in done.result["cases"]}
    done.headline, done.markdown = done.stdout.splitlines()[0], (folder / "out.md").read_text()
    return done


def google(*times, context=None, name="x", **more):
    return {"context": context or {}, "benchmarks": [
        {"name": name, "iterations": 9, "real_time": time, "cpu_time": time, "time_unit": "ns",
         **more} for time in times]}


def with_metric(name, value, better="lower", processes=10, base=None, unit="count"):
    instrument, key = name.split(".")
    made = base or case("x")
    made["instruments"].setdefault(instrument, {})[key] = metric(
        [[value]] * processes, unit, better)
    return made


def spread(name, *medians):
    return {**case(name), "instruments": {"wall": {"time": metric([[m] for m in medians])}}}


def test_a_metric_with_no_direction_is_no_evidence(tmp_path):
    old, new = google(100, 100, 100, allocs=0), google(900, 900, 900, allocs=5)
    done = compare(tmp_path, old, new, "--metric", "user.allocs", code=3)
    assert "has a direction" in done.result["missing"][0] and not done.result["passed"]


@pytest.mark.parametrize("old, new, verdict, code", [
    ([100], [1000], "regressed", 1), ([100], [400], "regressed", 1), ([400], [100], "improved", 0),
    ([100], [390], "inconclusive", 3), ([100, 200], [900, 1900], "regressed", 1),
    ([100, 300], [900, 1900], "inconclusive", 3)])
def test_four_times_counts_even_without_an_interval(tmp_path, old, new, verdict, code):
    done = compare(tmp_path, google(*old), google(*new), code=code)
    [row] = done.result["cases"]
    assert row["verdict"] == verdict
    assert done.headline.startswith("Not proven") == (verdict == "inconclusive")
    assert verdict == "inconclusive" or "ci_low" not in row


def test_a_wider_threshold_still_holds_without_an_interval(tmp_path):
    done = compare(tmp_path, google(100), google(500), "--threshold", "900%", code=3)
    assert done.result["summary"]["verdicts"]["inconclusive"] == 1


def test_a_count_that_leaves_zero_regresses_even_without_an_interval(tmp_path):
    old, new = (results(with_metric("alloc.allocations", count, processes=1)) for count in (0, 5))
    compare(tmp_path, old, new, "--metric", "alloc.allocations", code=1)


def test_the_headline_says_how_much_was_decided(tmp_path):
    noisy = [spread(f"noisy{i}", 50, 90, 100, 110, 130, 160) for i in range(46)]
    worse = [spread(f"noisy{i}", 60, 95, 110, 120, 150, 170) for i in range(46)]
    done = compare(tmp_path, results(case("a"), *noisy), results(case("a"), *worse), code=3)
    assert done.headline == "Not proven: 46 inconclusive, 1 unchanged; evidence is missing"
    assert done.result["missing"][0].startswith(
        "a change of five times the threshold is not ruled out: noisy0, noisy1, noisy2 and 43 more")
    done = compare(tmp_path, results(case("a"), *noisy), results(case("a"), *worse),
                   "--allow", "undecided")
    assert done.headline == "Passed, with doubt: 46 inconclusive, 1 unchanged"
    shown, folded = done.markdown.split("<details>", 1)
    assert "noisy" not in shown and folded.startswith("<summary>46 inconclusive</summary>")
    assert compare(tmp_path, results(case("a")), results(case("a", 101))).headline == (
        "Passed: 1 unchanged")
    done = compare(tmp_path, results(case("a")), results(case("a", 300)), code=1)
    assert re.fullmatch(r"Failed: 1 regressed; worst is a 3.00x \[.*\] \(slower\)", done.headline)
    ungated = results(case("a")), results(case("a", 300)), "--threshold", "off"
    assert "nothing was decided" in compare(tmp_path, *ungated, code=3).result["missing"][0]
    done = compare(tmp_path, *ungated, "--allow", "undecided")
    assert done.headline == "Nothing was decided: 1 worse but not gated"
    assert "<details>" not in done.markdown and "3.00x" in done.markdown


@pytest.mark.parametrize("old, new", [
    ([100, 100.2, 100.4] * 3, [199.6, 200.2, 200.8] * 3), ([1, 900, 20], [3, 10**7, 2]),
    ([0, 1, 9, 2, 0, 40], [0, 0, 1, 3, 50, 1]), ([1e9, 1.01e9, 1.02e9], [1, 1.01, 1.02]),
    ([1e-3, 1e3], [1e-3, 1e4]), ([100, 104, 96, 110, 90, 100], [96, 99, 92, 106, 85, 95])])
def test_a_row_is_possible_and_agrees_with_itself(tmp_path, old, new):
    done = compare(tmp_path, results(spread("x", *old)), results(spread("x", *new)), code=None)
    [row] = done.result["cases"]
    assert row["ci_low"] >= 0
    assert row.get("detectable", 9e99) >= abs(row["ratio"] - 1)
    for text in done.stdout, done.markdown:
        bounds = set(re.findall(r"\[(\S+), (\S+)\]", text.replace("\\", "")))
        assert len(bounds) == ("too wide to tell" not in text)
        assert all(low[-1] == high[-1] for low, high in bounds)
        assert not re.search(r"-\d{3}[\d.]*%|\d{6}|e[+-]\d+[x%]", text)


def test_a_row_that_is_only_near_its_threshold_says_so(tmp_path):
    path = save(tmp_path, comparison(change("x", "inconclusive", 1.015, detectable=0.02)))
    text = tare("export", path, "--format", "markdown").stdout
    assert "crosses the threshold" in text and "would not show" not in text


def test_a_counter_with_a_direction_is_shown_when_it_moves(tmp_path):
    def side(ratio):
        return results(with_metric("user.ratio", ratio, "higher"))
    done = compare(tmp_path, side(2), side(1.93))
    row = done.rows["x", "user.ratio"]
    assert (row["verdict"], row["advisory"], row["fails"]) == ("regressed", True, False)
    assert "1 worse but not gated" in done.headline
    assert "user.ratio" in done.markdown.split("<details>")[0]
    assert list(compare(tmp_path, side(2), side(2)).rows) == [("x", "wall.time")]


def test_a_commit_cannot_turn_a_direction_round(tmp_path):
    for better in "higher", None:
        old = results(with_metric("user.cost", 1))
        new = results(with_metric("user.cost", 3, better))
        done = compare(tmp_path, old, new, "--metric", "user.cost", code=1)
        assert "changed its direction" in done.rows["x", "user.cost"]["note"]


def test_fewer_instructions_in_more_time_are_pointed_out(tmp_path):
    old = results(with_metric("callgrind.instructions", 1000))
    new = results(with_metric("callgrind.instructions", 800, base=case("x", 130)))
    done = compare(tmp_path, old, new, "--metric", "callgrind.instructions")
    assert done.headline.endswith("1 improved, 1 worse but not gated")
    assert "time rose while the instruction count fell by 20%" in done.stdout


def test_a_mild_doubt_beside_a_verdict_passes_and_shows_no_estimate(tmp_path):
    old, new = (results(case("a"), spread("b", *(value + shift for value in range(96, 106))))
                for shift in (0, 1))
    done = compare(tmp_path, old, new)
    assert done.headline == "Passed, with doubt: 1 inconclusive, 1 unchanged"
    assert done.rows["b", "wall.time"]["ratio"] == pytest.approx(1.01, abs=1e-3)
    for text in done.stdout, done.markdown:
        assert re.search(r"\[-[\d.]+%, \+[\d.]+%\]", text) and not re.search(r" \+1\.0+%", text)


def test_unchanged_rows_are_counted_unless_all_are_asked_for(tmp_path):
    sides = [results(case("same"), case("also"), case("slow", time)) for time in (100, 300)]
    text = compare(tmp_path, *sides, code=1).stdout
    assert "\nslow " in text and "\nsame " not in text and "2 unchanged; --all lists them" in text
    text = compare(tmp_path, *sides, "--all", code=1).stdout
    assert "\nsame " in text and "--all" not in text and "geometric" not in text


def test_a_case_that_was_removed_or_renamed_is_named_under_the_headline(tmp_path):
    done = compare(tmp_path, results(case("a"), case("parse")),
                   results(case("a"), case("parse_json", 300)))
    assert done.headline.startswith("Passed, with a warning")
    assert done.stdout.splitlines()[1] == "Warning: removed or renamed, and so not compared: parse."


def test_a_case_that_is_now_skipped_is_no_pass_unless_it_is_allowed(tmp_path):
    skipped = {"name": "b", "status": "skipped", "reason": "no corpus"}
    done = compare(tmp_path, results(case("a"), case("b")), results(case("a"), skipped), code=3)
    assert done.result["missing"][0].startswith("the new side skipped what the old side measured")
    done = compare(tmp_path, results(case("a"), case("b")), results(case("a"), skipped),
                   "--allow", "skipped")
    assert done.headline.startswith("Passed, with a warning")
    assert done.stdout.splitlines()[1].endswith("the old side measured: b.")
    assert "warnings" not in compare(
        tmp_path, results(case("a"), skipped), results(case("a"), skipped)).result


def test_dropping_a_tag_does_not_take_a_case_out_of_the_gate(tmp_path):
    old = results(case("a", tags=["ci"]), case("b", tags=["ci"]))
    compare(tmp_path, old, results(case("a", tags=["ci"]), case("b", 300)), "--tag", "ci", code=1)


def test_a_file_against_itself_is_warned_of(tmp_path):
    path = save(tmp_path, results(case("a")))
    assert "both sides are the same file" in tare("compare", path, path).stdout


def test_counts_are_not_gated_across_scopes(tmp_path):
    old = results(with_metric("perf.task-clock", 1, unit="ns"), context={"scope": "thread"})
    new = results(with_metric("perf.task-clock", 10, unit="ns"), context={"scope": "process"})
    done = compare(tmp_path, old, new, "--metric", "perf.task-clock", code=3)
    assert done.result["differences"] == [{"key": "scope", "old": "thread", "new": "process"}]
    assert "different scopes" in done.result["missing"][-1]
    assert compare(tmp_path, old, new).rows["x", "wall.time"]["verdict"] == "unchanged"


@pytest.mark.parametrize("setting, old, new", [
    ("/real_time", {"bytes_per_second": 400}, {"bytes_per_second": 100}),
    ("", {"bytes_per_second": 100}, {"bytes_per_second": 100})])
def test_google_benchmarks_threads_mean_the_same_in_every_release(tmp_path, setting, old, new):
    def side(time, version, rates):
        return google(time, time, time, name=f"x{setting}/threads:4", threads=4, **rates,
                      context=version and {"library_version": version})
    latest = side(10, "v1.9.5", {"bytes_per_second": 400})
    for earlier in side(2.5, None, old), side(2.5, "v1.8.4", old), side(10, "v1.9.0", new):
        done = compare(tmp_path, earlier, latest, "--metric", "wall.time,wall.bytes-per-second")
        assert [(row["old"], row["new"]) for row in done.result["cases"]] == [(10, 10), (400, 400)]
    assert "library_version" in done.stdout


def test_an_export_on_several_threads_is_read_back_as_it_was(tmp_path):
    path = save(tmp_path, results(case("x/threads=4", threads=4)))
    exported = json.loads(tare("export", path, "--format", "gbench").stdout)
    [row] = compare(tmp_path, json.loads(path.read_text()), exported).result["cases"]
    assert row["ratio"] == pytest.approx(1)


@pytest.mark.parametrize("tool, row", [("hyperfine", {"command": "ls", "mean": 0.1}),
                                       ("nanobench", {"name": "x", "median(elapsed)": 1e-9})])
def test_another_tools_file_is_named(tmp_path, tool, row):
    path = save(tmp_path, {"results": [row]})
    assert f"this is {tool}'s JSON" in tare("compare", path, path, code=2).stderr


SUITE = r"""
#include <stdlib.h>
#include <tare.h>
static void body(tare_state *state)
{
    if (getenv("SKIP"))
        tare_skip(state, "not today");
    tare_set_counter(state, "latency", 100, "ms", TARE_LOWER);
    TARE_LOOP(state) tare_add_time(state, 50);
}
TARE_REGISTER(all)
{
    const char *names[] = {"x/1", "x/1/2", "v[i]+1", "vi+1", "::error::a", "b ##[error]c"};
    for (int i = 0; i < 6; i++)
        TARE_ADD(names[i], body);
}
"""


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return build(tmp_path_factory.mktemp("evidence"), SUITE)


def test_a_run_that_skipped_everything_says_so_and_passes_no_gate(bench, tmp_path):
    path = tmp_path / "run.json"
    assert "no case was measured" in run(bench, "--json", path, env={"SKIP": 1}).stderr
    tare("compare", path, path, code=3)
    tare("compare", bench, bench, env={"SKIP": 1}, code=3)


def test_a_merge_ends_as_its_shards_did(bench, tmp_path):
    shards = [tmp_path / f"{i}.json" for i in (1, 2)]
    for i, path in enumerate(shards):
        run(bench, *BRIEF, "--events", "no_such.event", "--shard", f"{i + 1}/2", "--json", path,
            code=3)
    done = tare("merge", *shards, code=3)
    assert validate(done.stdout)["missing"] and "unavailable" in done.stderr
    assert 'errors="1"' in tare("export", "-", "--format", "junit", input=done.stdout).stdout


def test_a_name_is_not_read_as_a_pattern(bench, tmp_path):
    assert run(bench, "--list", "--filter", "v[i]+1").stdout == "v[i]+1\n"
    assert run(bench, "--list", "--filter", "v*", "--exclude", "v[i]+1").stdout == "vi+1\n"
    assert run(bench, "--list", "--filter", "v[ij]+1").stdout == "vi+1\n"
    assert run(bench, "--list", "--filter", "x/1").stdout == "x/1\nx/1/2\n"
    old, new = (results(case("v[i]+1", time), case("vi+1", time)) for time in (100, 300))
    compare(tmp_path, old, new, "--threshold", "@v[i]+1=off", code=1)
    assert len(compare(tmp_path, old, new, "--filter", "v[i]+1", code=1).rows) == 1


def test_an_unclosed_bracket_is_warned_of(bench):
    for command in [bench, "--list"], [TARE, "compare", bench, bench, *BRIEF]:
        assert "'x/[1' has a [ with no ]" in run(*command, "--exclude", "x/[1").stderr


def test_no_name_becomes_a_command_in_a_log(bench, tmp_path):
    path = tmp_path / "run.json"
    outputs = [run(bench, "--list"), run(bench, *BRIEF, "--json", path),
               run(bench, *BRIEF, "--json", "-"), tare("compare", path, path, "--all"),
               tare("compare", bench, bench, *BRIEF, "--markdown", "-"),
               tare("export", path, "--format", "junit")]
    for done in outputs:
        assert "error" in done.stdout
        assert not re.search(r"^\s*::|##\[", done.stdout + done.stderr, re.MULTILINE)
    assert '\n"::error::a",' in tare("export", path, "--format", "csv").stdout
    assert {"::error::a", "b ##[error]c"} < {c["name"] for c in validate(path.read_text())["cases"]}


def test_a_counter_in_any_unit_of_time_is_a_time(bench, tmp_path):
    flags = ["--filter", "vi+1", "--metric", "user.latency", "--json", "-"]
    run(bench, *BRIEF, "--json", tmp_path / "run.json")
    for sides, threshold in ([bench, bench, *BRIEF], 0.02), ([tmp_path / "run.json"] * 2, 0.05):
        [row] = validate(tare("compare", *sides, *flags).stdout)["cases"]
        assert row["threshold"] == threshold


def test_a_named_metric_turns_its_event_on(bench):
    flags = ["--filter", "vi+1", "--processes", 3, "--samples", 2, "--json", "-"]
    if run(bench, *flags, "--events", "page-faults", code=None).returncode:
        pytest.skip("this system doesn't allow software events")
    done = tare("compare", bench, bench, *flags, "--metric", "perf.page-faults")
    assert validate(done.stdout)["cases"][0]["metric"] == "perf.page-faults"


@pytest.mark.parametrize("lacking, time, flags, code", [
    ("sha", 300, [], 3), ("sha", 300, ["--allow", "undecided"], 0), ("sha", 100, [], 0),
    ("sha", 300, ["--allow", "undecided", "--fail-on", "inconclusive"], 1), (None, 300, [], 0)])
def test_a_count_on_a_cpu_with_fewer_features_cannot_pass_a_longer_time(
        tmp_path, lacking, time, flags, code):
    context = {"callgrind_lacks": lacking} if lacking else {}
    paths = [save(tmp_path, results(with_metric("callgrind.instructions", 1000,
                                                base=case("x", each)), context=context), name)
             for name, each in (("old.json", 100), ("new.json", time))]
    done = tare("compare", *paths, "--metric", "callgrind.instructions", *flags, code=code)
    assert ("emulated CPU without sha" in done.stdout) == (bool(lacking) and time > 100)
