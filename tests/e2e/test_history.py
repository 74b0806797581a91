"""What `tare report` finds in a history, and prints."""
import json
import re

import pytest

from documents import HOSTILE_NAMES, metric, save
from harness import need, run, tare
from page_documents import commits, history


def report(folder, documents, *flags, names=None):
    paths = [save(folder, document, names[i] if names else f"{i}.json")
             for i, document in enumerate(documents)]
    return tare("report", *paths, *flags).stdout


def marks(text):
    return re.findall(r"^  (\S.*)", text, re.M)


def commands(text):
    return re.findall(r"^    (tare bisect .*)", text, re.M)


def doubling(run):
    return {"a": 10 + 10 * (run >= 6)}


def short(document, length=7):
    return document["context"]["commit"][:length]


def test_a_folder_of_commits_is_put_in_their_order(tmp_path):
    runs = commits(doubling)
    for document in runs:
        save(tmp_path, document, f"{short(document, 40)}.json")
    (tmp_path / "notes.txt").write_text("no results")
    assert tare("report", tmp_path).stdout == (
        "1 case over 12 runs: 1 stepped\n"
        f"Time from {short(runs[0])} to {short(runs[11])}, in order of commits\n"
        "\n"
        "a\n"
        f"  step 2.00x (slower) at {short(runs[6])}\n"
        "    from 10.0 ns to 20.0 ns\n"
        f"    commit {short(runs[6])}: Change 6\n"
        f"    tare bisect {short(runs[5], 12)} {short(runs[6], 12)} --filter a\n")


def test_the_bisect_command_builds_as_the_runs_did(tmp_path):
    runs = commits(doubling)
    for document in runs:
        document["context"].update(preset="it's fast", targets="one, -two")
    [command] = commands(report(tmp_path, runs))
    assert command.endswith(r"--filter a --preset 'it'\''s fast' --target one --target=-two")


def test_an_empty_folder_is_refused(tmp_path):
    assert "no .json files" in tare("report", tmp_path, code=2).stderr


@pytest.mark.parametrize("page", ["-", "/dev/stdout"])
def test_standard_output_keeps_to_the_page_if_that_goes_there(tmp_path, page):
    printed = report(tmp_path, history(doubling, 12), "--html", tmp_path / "page.html")
    done = tare("report", tmp_path, "--html", page)
    assert done.stdout.startswith("<!DOCTYPE") and done.stdout.endswith("</html>\n")
    assert done.stderr == printed and marks(printed) == ["step 2.00x (slower) at c6"]


def test_a_clean_step_is_found_however_wide_each_runs_interval(tmp_path):
    runs = history(doubling, 12)
    for document in runs:
        time = document["cases"][0]["instruments"]["wall"]["time"]
        time.update(ci_low=time["median"] / 4, ci_high=time["median"] * 4)
    assert marks(report(tmp_path, runs)) == ["step 2.00x (slower) at c6"]


@pytest.mark.parametrize("gap", ["no files", "no case", "crashed"])
def test_a_step_across_a_gap_is_a_range(tmp_path, gap):
    runs = commits(doubling)
    before, after = runs[4], runs[8]
    for document in runs[5:8]:
        document["cases"][0].update({"status": gap} if gap == "crashed" else {"name": "b"})
    text = report(tmp_path, runs[:5] + runs[8:] if gap == "no files" else runs)
    assert marks(text)[0] == (
        f"step 2.00x (slower) between {short(before)} and {short(after)} (4 commits)")
    assert commands(text) == [f"tare bisect {short(before, 12)} {short(after, 12)} --filter a"]


def test_a_case_that_fails_or_is_gone_is_named_with_where_that_began(tmp_path):
    runs = history(lambda run: {"gone": 5, "breaks": 5, "never": 5, "mended": 5}, 6)
    for index, document in enumerate(runs):
        document["cases"][1]["status"] = "crashed" if index >= 3 else "ok"
        document["cases"][2]["status"] = "failed"
        document["cases"][3]["status"] = "crashed" if index == 2 else "ok"
    del runs[5]["cases"][0]
    text = report(tmp_path, runs)
    assert text.startswith("4 cases over 6 runs: 1 crashed, 1 failed, 1 no longer measured, no st")
    assert marks(text) == ["crashed, starting at c3", "failed in every run that had it",
                           "not in the last run; last in c4"]


def test_runs_of_one_commit_are_numbered(tmp_path):
    runs = history(doubling, 12)
    for index, document in enumerate(runs):
        document["context"]["commit"] = f"c{index // 4}"
    text = report(tmp_path, runs)
    assert marks(text) == ["step 2.00x (slower) at c1#3"]
    assert commands(text) == [] and "both runs are of one commit" in text


def test_files_of_one_name_are_labelled_by_their_folders(tmp_path):
    runs = [{**document, "context": {}} for document in history(doubling, 12)]
    for index in range(12):
        (tmp_path / f"night-{index}/out").mkdir(parents=True)
    text = report(tmp_path, runs, names=[f"night-{index}/out/run.json" for index in range(12)])
    assert marks(text) == ["step 2.00x (slower) at night-6"] and commands(text) == []


@pytest.mark.parametrize("change", [{"dirty": True}, {"commit": None}, {"commit": "--build=x"},
                                    {"commit": "$(id)"}, {"commit_count": 105}], ids=str)
def test_there_is_no_command_without_two_clean_commits_in_line(tmp_path, change):
    runs = commits(doubling)
    runs[6]["context"].update(change)
    text = report(tmp_path, runs, "--keep-order")
    assert len(marks(text)) == 1 and commands(text) == []


def test_a_shell_reads_a_command_as_the_filter_for_just_that_case(tmp_path):
    need("bash")
    names = [*HOSTILE_NAMES, "it's", "$(id)", "--json", "~", "a*", "v[i]", "##[x]",
             "sort", "sort/8"]
    text = report(tmp_path, history(lambda run: dict.fromkeys(names, doubling(run)["a"]), 12))
    assert "\x1b" not in text and "##[" not in text
    script = "tare() { printf '%s\\0' \"${@:4}\"; printf '\\1'; }\n" + "\n".join(commands(text))
    calls = run("bash", "-c", script).stdout.split("\1")[:-1]
    for name, call in zip(names, calls, strict=True):
        compared = tare("compare", tmp_path / "0.json", tmp_path / "1.json", "--json", "-",
                        *call.split("\0")[:-1])
        assert [row["name"] for row in json.loads(compared.stdout)["cases"]] == [name]


def test_a_command_names_the_metric_unless_it_is_the_time(tmp_path):
    runs = history(doubling, 12)
    for index, document in enumerate(runs):
        document["cases"][0]["instruments"]["c"] = {"n": metric([[7 * (index > 2)]], "count")}
    assert commands(report(tmp_path, runs, "--metric", "wall.time")) == [
        "tare bisect c5 c6 --filter a"]
    assert commands(report(tmp_path, runs, "--metric", "c.n")) == [
        "tare bisect c2 c3 --filter a --metric c.n"]


@pytest.mark.parametrize("probe, found", [(1000, ["step 2.00x (slower) at c6"]), (1500, [])])
def test_a_step_that_the_probe_took_too_is_the_machines(tmp_path, probe, found):
    runs = history(doubling, 12)
    for index, document in enumerate(runs):
        document["cases"][0]["probe"] = [[probe if index >= 6 else 1000]]
    assert marks(report(tmp_path, runs)) == found


def test_a_step_of_the_clock_rate_is_not_marked_and_one_of_cycles_is(tmp_path):
    runs = history(lambda run: {"a": (100 + 5 * (run >= 14)) * (1 + (run >= 6) / 10)})
    for index, document in enumerate(runs):
        document["cases"][0].update(quiet=True, idle=3)
        document["cases"][0]["instruments"]["wall"]["cycles"] = metric(
            [[200 + 10 * (index >= 14)]], "count")
    assert marks(report(tmp_path, runs)) == ["step +5.0% (slower) at c14"]


def test_a_case_that_gains_another_clock_is_followed_on_the_first(tmp_path):
    runs = history(lambda run: {"a": 10}, 12)
    for document in runs[6:]:
        document["cases"][0]["instruments"]["manual"] = {"time": metric([[500]])}
    assert marks(report(tmp_path, runs)) == []


def test_a_new_machine_in_imported_files_is_named(tmp_path):
    def imported(day):
        host, cpus, time = ("small", 4, 1000) if day <= 4 else ("large", 16, 400)
        return {"context": {"date": f"2025-03-0{day}T12:00:00+00:00", "host_name": host,
                            "num_cpus": cpus},
                "benchmarks": [{"name": "merge", "iterations": 9, "real_time": time + day,
                                "cpu_time": time, "time_unit": "ns"}]}
    assert "the machine changed too, to large, 16 CPUs" in report(
        tmp_path, map(imported, range(1, 9)))


def shallow(runs):
    """From clones of depth 1, whose jobs ended in no order."""
    for before, document in zip([None, *runs], runs):
        context = document["context"]
        del context["commit_count"]
        context["commit_parents"] = [before["context"]["commit"] if before else "0" * 40]
        context["date"] = f"2026-02-01T00:00:{int(context['commit'], 16) % 60:02}Z"
    return runs


def test_files_from_shallow_clones_are_ordered_by_their_parents(tmp_path):
    runs = shallow(commits(doubling))
    text = report(tmp_path, runs[::2] + runs[1::2])
    assert marks(text) == [f"step 2.00x (slower) at {short(runs[6])}"] and "doubtful" not in text


def test_an_order_that_is_only_a_guess_is_said(tmp_path):
    assert "The order is doubtful" in report(tmp_path, shallow(commits(doubling))[::3])
