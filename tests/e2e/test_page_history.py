"""The page for many runs."""
import re

import pytest

from documents import case, metric
from page_documents import commits, history

pytest_plugins = ["browser"]


def test_a_history_is_put_in_order_of_date_and_marks_steps_and_drift(page):
    runs = history(
        lambda run: {"flat": 5, "creeps": 100 * 1.01 ** run, "jumps": 10 + 5 * (run >= 12)})
    page.open(*reversed(runs))
    assert page.names() == ["jumps", "creeps", "flat"]
    step, drift = page.texts("#steps-and-drift .pill")
    assert step == "step +50.0% (slower) at c12"
    assert re.fullmatch(r"drift \+20\.\d% \(slower\) over 20 runs", drift)
    page.open(*reversed(runs), flags=["--keep-order"])
    assert "step -33.3% (faster) at c11" in page.texts("#steps-and-drift .pill")


def test_a_history_follows_any_metric_and_shows_a_failure_as_no_value(page):
    runs = history(lambda run: {"a": 5}, runs=6)
    for run, document in enumerate(runs):
        document["cases"][0]["instruments"]["c"] = {"n": metric([[100 + 2 * (run > 2)]], "count")}
    runs[-1]["cases"][0]["status"] = "crashed"
    runs[3]["context"]["cpu"], runs[2]["context"]["cpu"] = "new", "old"
    page.open(*runs, flags=["--metric", "c.n"])
    assert page.texts("#cases td:last-child .pill") == ["crashed", "step +2.0% (higher) at c3"]
    assert page.texts(".notice") == ["× a: crashed, starting at c5", "◆ At c3: cpu changed to new"]


def with_cycles(runs):
    """As tare's own runs have them, here at a steady 3 GHz."""
    for wall in (item["instruments"]["wall"] for run in runs for item in run["cases"]):
        wall["cycles"] = metric([[3 * value for value in process]
                                 for process in wall["time"]["samples"]], "count")
    return runs


def test_a_history_marks_no_step_where_only_the_quiet_changed(page):
    def is_quiet(run):
        return run >= 8 and run not in (12, 13)

    runs = history(lambda run: {name: level * (1 if is_quiet(run) else 1.8) for name, level in
                                {"flat": 10, "late": 10 + (run >= 16)}.items()})
    for run, document in enumerate(runs):
        for item in document["cases"] * (run >= 8):
            item.update(quiet=True, idle=3 if is_quiet(run) else 4)
    page.open(*with_cycles(runs))
    assert page.texts("#steps-and-drift .pill") == ["step +10.0% (slower) at c16"]
    assert "Measured less well" in page.texts(".notice")[0]


def test_a_history_marks_a_regression_that_itself_ended_the_quiet(page):
    runs = history(lambda run: {"a": 10 if run < 6 else 2000}, runs=12)
    for document in runs[:6]:
        document["cases"][0].update(quiet=True, idle=3)
    page.open(*with_cycles(runs))
    [step] = page.texts("#steps-and-drift .pill")
    assert step.startswith("step 200") and step.endswith("at c6")


def test_since_first_is_the_last_value_over_the_first(page):
    runs = history(lambda run: {"grew": 10 + run, "gone": 10, "late": 10 * run}, runs=3)
    del runs[2]["cases"][1], runs[0]["cases"][2]
    page.open(*runs)
    since = dict(zip(page.names(), page.texts("#cases td:nth-child(4)")))
    assert since["grew"] == "+20.0%" and since["gone"] == ""
    assert re.fullmatch(r"2\.00. \(slower\)", since["late"])


def test_a_line_breaks_where_the_case_crashed_or_was_not_run(page):
    runs = history(lambda run: {"a": 5}, runs=9)
    runs[2]["cases"][0]["status"] = "crashed"
    runs[5]["cases"] = [case("b")]
    page.open(*runs)
    page.click("#cases tr.opens", "a")
    for chart in "tr.opens:first-child", ".detail":
        assert page.each(f"{chart} polyline", "node.points.length") == [2, 2, 3]


def test_a_band_reaches_both_ends_of_its_interval(page):
    runs = history(lambda run: {"a": 100 * 10 ** run}, runs=2)
    runs[0]["cases"][0]["instruments"]["wall"]["time"] = metric([[10], [100], [10000]])
    page.open(*runs)
    page.click("#cases tr.opens")
    hundred, thousand = page.each(".detail circle", "node.cy.baseVal.value")
    [band] = page.each(".detail polygon", "[...node.points].map(point => point.y)")
    decades = [2 + (y - hundred) / (thousand - hundred) for y in band]
    assert [min(decades), max(decades)] == pytest.approx([1, 4], abs=0.001)


def test_a_row_opens_to_its_values_with_the_latest_first(page):
    runs = history(lambda run: {"a": 10 + run}, runs=3)
    runs[1]["cases"][0]["status"] = "timeout"
    page.open(*runs)
    page.click("#cases tr.opens")
    assert page.texts(".detail tbody td:nth-child(-n+2)") == [
        "c2", "12.0 ns", "c1", "timeout", "c0", "10.0 ns"]


def test_a_case_that_now_fails_leads_the_page_and_the_filter_finds_it(page):
    runs = history(lambda run: {"steps": 5 + (run > 3), "breaks": 5, "hangs": 5, "flat": 5}, runs=8)
    for document in runs[6:]:
        document["cases"][1]["status"], document["cases"][2]["status"] = "crashed", "timeout"
    page.open(*runs)
    assert page.texts("h1") == ["4 cases over 8 runs: 1 crashed, 1 timed out, 1 stepped"]
    assert page.texts(".notice")[0] == "× breaks: crashed, starting at c6"
    assert page.names() == ["breaks", "hangs", "steps", "flat"]
    for query, names in [("crashed", ["breaks"]), ("timed out", ["hangs"]), ("stepped", ["steps"])]:
        page.value("document.querySelector('nav input').value = ''")
        page.filter(query)
        assert page.names() == names


def test_a_step_has_its_subject_and_command_and_a_gap_is_a_band(page):
    runs = commits(lambda run: {"one": 10 + 5 * (run >= 4), "gap": 10 + 2 * (run >= 8)})
    runs[7]["cases"][1]["status"] = "failed"
    hashes = [document["context"]["commit"] for document in runs]
    page.open(*runs, width=390)
    assert page.texts(".card .command") == [
        f"tare bisect {hashes[3][:12]} {hashes[4][:12]} --filter one",
        f"tare bisect {hashes[6][:12]} {hashes[8][:12]} --filter gap"]
    assert f"commit {hashes[4][:7]}: Change 4" in page.texts(".card .remark")
    assert page.each(".card g.bad > *", "node.tagName") == ["line", "rect"]
    assert page.value("document.documentElement.scrollWidth") <= 390


def test_a_count_that_was_0_shows_both_values(page):
    runs = history(lambda run: {"a": 5}, runs=6)
    for run, document in enumerate(runs):
        document["cases"][0]["instruments"]["c"] = {"n": metric([[7 * (run > 2)]], "count")}
    page.open(*runs, flags=["--metric", "c.n"])
    assert page.texts("#cases td:nth-child(n+4)") == ["0 to 7", "step 0 to 7 (higher) at c3"]


def test_a_disturbed_run_sets_neither_the_scale_nor_the_change_since_first(page):
    runs = history(lambda run: {"a": 20 if run in (3, 9) else 10}, runs=10)
    for run, document in enumerate(runs):
        document["cases"][0].update({} if run in (3, 9) else {"quiet": True, "idle": 3})
    page.open(*with_cycles(runs))
    assert page.texts("#cases td.number") == ["20.0 ns ~", "+0.00%"]
    page.click("#cases tr.opens")
    assert page.each(".detail polyline", "node.points.length") == [3, 5]
