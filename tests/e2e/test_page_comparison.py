"""The page for a comparison."""
import re

import pytest
from documents import change, comparison, save
from harness import tare

pytest_plugins = ["browser"]


def test_a_comparison_is_worst_first_with_each_interval_against_its_threshold(page):
    page.open(comparison(change("same"), change("good", "improved", 0.9),
                         change("bad", "regressed", 1.05), change("worse", "regressed", 1.1)))
    assert page.texts("h1")[0].startswith("Failed") and "worse +10.0%" in page.texts(".lead")[0]
    assert page.names("changes") == ["worse", "bad", "good", "same"]
    edges = "(box => [box.left, box.right])(node.getBoundingClientRect())"
    bands, lines = page.each(".band", edges), page.each("#changes line.line", edges)
    assert lines[1][0] > bands[1][1] and lines[2][1] < bands[2][0]
    assert bands[3][0] < lines[3][0] < lines[3][1] < bands[3][1]
    page.click(".pills button", "improved")
    assert page.names("changes") == ["good"]


def test_findings_come_before_doubt(page):
    page.open(comparison(change("same"), change("unsure", "inconclusive", 1.02),
                         change("good", "improved", 0.9), change("bad", "regressed", 1.1)))
    assert page.names("changes") == ["bad", "good", "unsure", "same"]


def test_a_row_whose_input_changed_is_not_folded_away(page):
    page.open(comparison(*(change(f"c{i}") for i in range(149)),
                         change("c149", input_changed=True, note="its input differs")))
    assert page.names("changes")[:2] == ["c149", "c0"]
    assert page.texts("#changes .remark") == ["its input differs"]
    page.filter("input")
    assert page.names("changes") == ["c149"]


def test_a_change_says_which_way_it_went(page):
    page.open(comparison(
        change("time", "regressed", 3, unit="ns"),
        change("count", "regressed", 2.5, metric="perf.cycles", unit="count"),
        change("rate", "improved", 3, metric="user.rate", unit="bytes/s", better="higher"),
        change("half", "improved", 0.5, unit="ns"), change("unsure", "inconclusive", 3, unit="ns"),
        change("same", ratio=1.005, unit="ns")))
    words = [re.findall(r"\((.*)\)", text) for text in page.texts("#changes td:nth-child(3)")]
    assert dict(zip(page.names("changes"), words)) == {
        "time": ["slower"], "count": ["higher"], "rate": ["faster"], "half": ["faster"],
        "unsure": ["perhaps slower"], "same": []}


def test_a_change_is_worded_as_in_the_other_formats(page, tmp_path):
    path = save(tmp_path, comparison(change("a", "regressed", 2, unit="ns")))
    page.open(path)
    _, _, size, _, interval, *_ = page.texts("#changes td")
    markdown = tare("export", path, "--format", "markdown").stdout.replace("\\", "")
    assert interval and f"{size.removesuffix(' (slower)')} {interval}" in markdown


def test_an_interval_that_leaves_the_scale_ends_in_an_arrow(page):
    page.open(comparison(change("wide", "inconclusive", 1.01, ci_low=0.5, ci_high=1.03),
                         change("huge", "regressed", 5), change("same")))
    assert [set(text) for text in page.texts("#changes td.plot")] == [{"▸"}, {"◂"}, set()]


def test_thresholds_are_in_words_as_well_as_in_bands(page):
    page.open(comparison(change("a"), change("b")))
    assert page.texts(".ends b") == ["Threshold 2%"]
    page.open(comparison(change("a"), change("b", threshold=0.125)))
    assert page.texts("#changes td:last-child") == ["2%", "12.5%"]


def test_values_sort_within_their_unit(page):
    page.open(comparison(*(change(str(old), old=old, unit=unit) for old, unit in
                           [(3, "ns"), (4, "count"), (1, "ns"), (2, "count")])))
    page.click("#changes th button", "Old")
    assert page.names("changes") == ["2", "4", "1", "3"]


def test_warnings_and_missing_evidence_stand_under_the_headline(page):
    page.open(comparison(change("a"), missing=["b never ran"], method="paired",
                         warnings=["the <b>rules</b> differ"]))
    assert page.texts("header .notice") == ["Warning: the <b>rules</b> differ",
                                            "Missing: b never ran"]
    assert page.boxes("header .notice")[-1]["bottom"] <= page.boxes(".facts")[0]["top"]


def test_only_a_plain_pass_is_green(page):
    for verdict, outcome, tone in [("unchanged", "Passed", "good"), ("regressed", "Failed", "bad"),
                                   ("inconclusive", "Passed, with doubt", "doubt")]:
        page.open(comparison(change("a"), change("b", verdict)))
        assert page.texts(f"h1 .{tone}") == [outcome]


def function(name, old="add $1,%eax", new="add $2,%eax", **more):
    return {"name": name, "old": 1, "new": 2, **more, "assembly": [
        {"old": {"text": "push %rbx"}, "new": {"text": "push %rbx"}},
        {"differs": True, "old": {"text": old}, "new": {"text": new}}]}


def test_a_changed_row_opens_to_its_functions(page):
    page.open(comparison(change("bad", "regressed", 1.1, functions=[
        function("inner", edited=True, inlined_in=["outer"])]), change("same")))
    assert len(page.texts("#changes [aria-expanded]")) == 1
    page.click("#changes [aria-expanded]")
    assert page.texts("#changes .function .remark") == ["edited · inlined in outer"]


def test_the_hottest_functions_are_not_passed_off_as_the_cause(page):
    page.open(comparison(change("bad", "regressed", 1.1,
                                hottest=[function("hot", code_changed=True)])))
    assert "These are the hottest" in page.texts("#why .card")[0]
    assert page.texts("#why .function .remark") == ["code changed"]


def test_a_verdicts_button_filters_the_functions_too(page):
    page.open(comparison(change("bad", "regressed", 1.1, functions=[function("f")]),
                         change("good", "improved", 0.9, functions=[function("g")])))
    page.click(".pills button", "improved")
    assert page.texts("#why .function .name") == ["g"]
    page.click(".pills button", "improved")
    assert page.texts("#why .function .name") == ["f", "g"]


@pytest.mark.parametrize("width", [390, 1280])
def test_a_long_instruction_is_shown_whole_and_on_a_phone_old_is_above_new(page, width):
    call = "call <" + "std::vector<int>::" * 20
    page.open(comparison(change("bad", "regressed", 1.1,
                                functions=[function("f", call + "a>", call + "b>")])), width=width)
    [old], [new] = page.boxes(".removed"), page.boxes(".added")
    assert old["bottom"] <= new["top"] if width == 390 else old["right"] <= new["left"]
    assert 0 <= new["left"] < new["right"] <= width
    assert not any(page.each(".text", "node.scrollWidth > node.clientWidth"))


def test_printing_leaves_nothing_out(page):
    page.open(comparison(*(change(f"c{i}", "regressed", 1.1,
                                  functions=[function("f"), function("g")]) for i in range(8))))
    page.driver.execute_cdp_cmd("Page.printToPDF", {})
    assert len(page.texts("#why details[open]")) == 16


def test_a_percentiles_row_draws_the_old_distribution_and_the_new(page):
    spread = {"p50": {"old": 100, "new": 100}, "p99": {"old": 400, "new": 800},
              "first": {"old": 9000, "new": 9000}}
    page.open(comparison(change("plain"), change("tail", "regressed", 2, metric="latency.p99",
                                                 unit="ns", distribution=spread)))
    assert page.texts("#latency .dot title") == [
        "old p50: 100 ns", "old p99: 400 ns", "new p50: 100 ns", "new p99: 800 ns"]
    heights = page.each("#latency .dot", "node.cy.baseVal.value")
    assert heights[0] == heights[2] > heights[1] > heights[3]
