"""`tare report`: its usage, and what holds for every kind of page."""
import re

import pytest

from documents import COMPAT, HOSTILE_NAMES, case, change, comparison, results, save
from harness import tare
from page_documents import swept

pytest_plugins = ["browser"]


def test_the_page_refers_to_nothing_outside_itself():
    html = tare("report", COMPAT / "results-v1.json", "--html", "-").stdout
    assert re.findall(r'\b(?:src|href)="(.*?)"|url\(|@import', html) == ["data:,"]
    assert "default-src 'none'" in html


@pytest.mark.parametrize("kind", ["run", "comparison", "history"])
def test_names_are_only_text(page, kind):
    run = results(*(case(name, warnings=[name], family=name) for name in HOSTILE_NAMES),
                  context={name: name for name in HOSTILE_NAMES + ["cpu", "commit"]})
    page.open(*{"run": [run], "history": [run, run], "comparison": [comparison(
        *(change(name, note=name) for name in HOSTILE_NAMES), notes=HOSTILE_NAMES)]}[kind])
    page.each("tr.opens", "node.click()")
    names = page.names("changes" if kind == "comparison" else "cases")
    assert len(names) == len(HOSTILE_NAMES)
    assert {*HOSTILE_NAMES[:3], "\\x1b[2Jclear", "\\u202eright"} <= set(names)
    assert page.driver.title.startswith("tare") and len(page.texts("script, img")) == 2


def test_5000_cases_are_drawn_a_part_at_a_time_and_all_can_be_found(page):
    page.open(results(*(swept(f"k{i // 10}", 1 << i % 10, 5000 - i) for i in range(5000))))
    assert len(page.names()) == 100 and page.value("document.querySelectorAll('*').length") < 5000
    page.click("#cases th button", "Time")
    assert page.names()[0] == "k499/512"
    page.click("#cases .more button", "more")
    assert len(page.names()) == 500
    page.filter("k250/")
    assert len(page.names()) == 10 and page.texts("#sweeps h3") == ["k250"]


@pytest.mark.parametrize("arguments, cause", [
    (["a.json"], "--html is missing"),
    ([".", "--html", "x"], "tare merge"),
    (["--html", "a.json", "b.json"], "looks like results"),
    (["a.json", COMPAT / "comparison-v1.json", "--html", "x"], "this is a comparison"),
    (["a.json", "dry.json", "--html", "x"], "dry run"),
    (["a.json", "b.json", "--html", "x"], "tare merge"),
    (["a.json", "a.json", "--metric", "perf.cycles", "--html", "x"], "has perf.cycles"),
    (["a.json", "--metric", "wall.time", "--html", "x"], "applies to a history"),
])
def test_bad_usage_names_its_cause_and_writes_nothing(tmp_path, arguments, cause):
    for index, name in enumerate(["a.json", "b.json"]):
        save(tmp_path, results(case(name), shard={"index": index + 1, "count": 2}), name)
    save(tmp_path, results(dry_run=True), "dry.json")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert cause in tare("report", *arguments, code=2, cwd=tmp_path).stderr
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}
