"""A case's label: from tare_set_label or an import, through comparisons and merges, to reports."""
import json
import re
from xml.etree import ElementTree

import pytest

from documents import HOSTILE_NAMES, case, change, comparison, results, save, table, validate
from harness import build, by_name, measure, run, strict_json, tare

QUICK = ["--processes", 2, "--samples", 2, "--iterations", 5]

SUITE = r"""#include <stdio.h>
#include <string.h>
#include <tare.h>

static void loop(tare_state *state) { TARE_LOOP(state) { tare_add_time(state, 100); } }
static void *name_it(tare_state *state) { tare_set_label(state, "from the set-up"); return NULL; }

BENCHMARK(plain) { loop(state); }
BENCHMARK(copied)
{
    char text[] = "100% of %s";

    tare_set_label(state, "replaced");
    loop(state);
    tare_set_label(state, text);
    text[0] = 'x';
}
BENCHMARK(early, .setup = name_it) { loop(state); }
BENCHMARK(taken_back, .setup = name_it) { tare_set_label(state, NULL); loop(state); }
BENCHMARK(empty) { tare_set_label(state, ""); loop(state); }
BENCHMARK(skips) { tare_set_label(state, "on a GPU"); tare_skip(state, "there is none"); }
BENCHMARK(odd) { tare_set_label(state, "two\n  lines \xff\x1b[2J"); loop(state); }
BENCHMARK(huge)
{
    static char text[2 << 20];

    for (size_t i = 0; i + 2 < sizeof text; i += 2)
        memcpy(text + i, "\xc3\xa9", 2);
    tare_set_label(state, text);
    loop(state);
}
BENCHMARK(team, .args = TARE_THREADS(3))
{
    tare_set_label(state, (const char *[]){NULL, "second", "third"}[tare_thread_index(state)]);
    loop(state);
}
BENCHMARK(checked)
{
    tare_buffer(state, 1);
    loop(state);
    tare_set_label(state, tare_iterations(state) > 1 ? "timed" : "checked");
}
"""

LABELS = {"plain": None, "copied": "100% of %s", "early": "from the set-up", "taken_back": None,
          "empty": None, "skips": "on a GPU", "odd": "two\n  lines \\xff\x1b[2J",
          "huge": "é" * 2046 + "...", "team/threads=3": "second", "checked": "timed"}


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return build(tmp_path_factory.mktemp("labels"), SUITE)


def labels(document):
    return {name: item.get("label") for name, item in by_name(document).items()}


def export(path, kind):
    return tare("export", path, "--format", kind).stdout


def test_a_run_stores_each_label_and_prints_it_on_one_short_line(bench, tmp_path):
    lines = run(bench, *QUICK, "--json", tmp_path / "run.json").stdout.splitlines()
    assert labels(validate((tmp_path / "run.json").read_text())) == LABELS
    rows = {line.split()[0]: re.split(r"  +", line)[1:3] for line in lines if line}
    assert rows["case"] == ["label", "time"]
    assert rows["copied"] == ["100% of %s", "manual 100 ns"]
    assert rows["skips"] == ["on a GPU", "skipped: there is none"]
    assert rows["odd"][0] == "two lines \\xff\\x1b[2J"
    assert rows["huge"][0] == "é" * 37 + "..."


def test_a_dry_run_has_labels_and_a_filter_does_not_see_them(bench):
    assert labels(measure(bench, "--dry-run")) == {**LABELS, "checked": "checked"}
    assert run(bench, "--list", "--filter", "*GPU*", code=None).stdout == ""
    assert "label" not in run(bench, "--dry-run", "--filter", "plain").stdout


def test_a_paired_comparison_has_labels(bench):
    done = tare("compare", bench, bench, *QUICK, "--filter", "copied", "--json", "-")
    assert labels(validate(done.stdout)) == {"copied": "100% of %s"}


def test_a_comparison_matches_by_name_and_takes_the_new_label_or_else_the_old(tmp_path):
    old = results(case("both", label="was"), case("lost", label="kept"), case("gone", label="last"),
                  case("none"))
    new = results(case("both", label="is"), case("lost"), case("fresh", label="last"), case("none"))
    done = tare("compare", save(tmp_path, old, "old.json"), save(tmp_path, new, "new.json"),
                "--all", "--json", tmp_path / "out.json")
    wanted = {"both": "is", "lost": "kept", "gone": "last", "fresh": "last", "none": None}
    assert labels(validate((tmp_path / "out.json").read_text())) == wanted
    assert re.search(r"^case +label +old", done.stdout, re.MULTILINE)
    assert re.search(r"^both +is +100 ns", done.stdout, re.MULTILINE)
    assert {row["name"]: row["label"] or None for row in table(tmp_path / "out.json")} == wanted


@pytest.mark.parametrize("document, item", [(results, case), (comparison, change)])
class TestEachKindOfFile:
    def test_keeps_labels_through_a_merge(self, document, item, tmp_path):
        shards = [save(tmp_path, document(item(name, label=name.upper()),
                                          shard={"index": i, "count": 2, "suite": "s"}), name)
                  for i, name in enumerate("ab", 1)]
        merged = strict_json(tare("merge", *shards, "--json", "-").stdout)
        assert labels(merged) == {"a": "A", "b": "B"}

    def test_exports_labels_as_inertly_as_names(self, document, item, tmp_path):
        texts = [text for text in HOSTILE_NAMES if len(text) <= 40 and "\n" not in text]
        path = save(tmp_path, document(*(item(text, label=text) for text in texts)))
        rows = table(path)
        assert list(rows[0])[-2:] == ["notes", "label"]
        assert [row["label"] for row in rows] == [row["name"] for row in rows]
        tests = list(ElementTree.fromstring(export(path, "junit")).iter("testcase"))
        assert [test[0].text.split("; label: ")[1] for test in tests] == [
            test.get("name") for test in tests]
        cells = re.findall(r"^\| (.*?)<br>(.*?) \| ", export(path, "markdown"), re.MULTILINE)
        assert len(cells) == len(texts) and all(name == label for name, label in cells)

    def test_has_a_short_label_in_markdown_and_all_of_it_in_csv(self, document, item, tmp_path):
        path = save(tmp_path, document(item("a", label="one\r\n\n| two " + "x" * 5000)))
        assert f"\n| a<br>one \\| two {'x' * 27}... | " in export(path, "markdown")
        assert table(path)[0]["label"] == "one\\x0d\\x0a\\x0a| two " + "x" * 5000


def test_labels_come_from_and_go_to_google_benchmarks_json(tmp_path):
    def row(name, **more):
        return {"name": name, "run_name": name, "run_type": "iteration", "real_time": 1, **more}

    path = save(tmp_path, {"benchmarks": [
        row("a", label="html <1>"), row("a", label="html <1>"), row("counted", label=7),
        row("summed", run_type="aggregate", aggregate_name="mean", label="only aggregates"),
        row("bare", label="")]})
    rows = json.loads(export(path, "gbench"))["benchmarks"]
    assert {(row["run_name"], row.get("label"), row.get("user.label")) for row in rows} == {
        ("a", "html <1>", None), ("counted", None, 7), ("summed", "only aggregates", None),
        ("bare", None, None)}


def test_a_history_shows_the_latest_label_whatever_the_order_of_its_files(tmp_path):
    cases = [case("a", label="first"), case("a", label="latest\n\x1b"), case("a", status="failed")]
    paths = [save(tmp_path, results(item, context={"date": f"2026-01-0{day}T00:00:00"}), str(day))
             for day, item in enumerate(cases, 1)]
    assert "\na  latest \\x1b\n" in tare("report", *reversed(paths)).stdout
