"""`tare bisect`, on histories whose commits state their costs."""
import re

import pytest
from harness import strict_json
from histories import History
from projects import contents


@pytest.fixture
def history(tmp_path):
    return History(tmp_path)


def named(done):
    assert re.fullmatch(r"[0-9a-f]{40}\n", done.stdout), done.stdout
    return done.stdout.strip()


def test_it_names_the_commit_and_compares_it_with_the_last_good_one(history, tmp_path):
    good = history.add()
    bad = history.add({"work.cost": "150", "other.cost": "105"}, "Slow \x1b[31m down")
    history.add()
    before = contents(history.path)
    done = history.bisect(history.first, "main", "--json", tmp_path / "out.json", layouts=2)
    result = strict_json((tmp_path / "out.json").read_text())
    assert named(done) == bad
    assert [result[side]["context"]["commit"] for side in ("old", "new")] == [good, bad]
    assert {row["name"]: round(row["ratio"], 6) for row in result["cases"]
            if row["metric"] == "user.cost"} == {"work": 1.5, "other": 1.05}
    assert "following work (user.cost), which moved +50" in done.stderr
    assert "also changed: other" in done.stderr
    assert "Slow" in done.stderr and "\x1b" not in done.stderr and "spread" not in done.stderr
    assert contents(history.path) == before
    assert not list(history.cache.rglob("bisect-*"))


def test_it_follows_the_case_that_it_is_told_to_even_to_an_improvement(history):
    history.add({"work.cost": "200"})
    faster = history.add({"other.cost": "90"})
    done = history.bisect(history.first, "main", "--filter", "other", "--json", "-")
    assert strict_json(done.stdout)["new"]["context"]["commit"] == faster


@pytest.mark.parametrize("old, new, words", [("0", "7", "up from 0"), ("7", "0", "down to 0")])
def test_it_follows_a_count_from_or_to_zero(history, old, new, words):
    start = history.add({"work.cost": old})
    bad = history.add({"work.cost": new})
    done = history.bisect(start, "main")
    assert named(done) == bad and words in done.stderr


def test_nobody_is_blamed_for_a_change_within_the_threshold(history):
    small = history.add({"work.cost": "101"})
    done = history.bisect(history.first, "main", code=3)
    assert done.stdout == "" and "no case changed" in done.stderr
    assert named(history.bisect(history.first, "main", "--threshold", "0.5%")) == small


def test_it_passes_over_commits_that_do_not_build_crash_or_lack_the_case(history):
    history.add()
    bad = history.add({"work.cost": "150"})
    passed = [history.add(files) for files in (
        {"broken": ""}, {"crash": ""}, {"renamed": ""})]
    history.add()
    done = history.bisect(history.first, "main")
    assert named(done) == bad
    assert f"passing over {passed[0][:12]}" in done.stderr


def test_a_change_among_such_commits_has_its_candidates_named_and_no_answer(history):
    good = history.add()
    candidates = [history.add(files) for files in (
        {"broken": ""}, {"crash": "", "work.cost": "150"},
        {"renamed": ""}, {})]
    history.add()
    done = history.bisect(history.first, "main", code=3)
    listed, rest = done.stderr.split("hidden among 4 commits")[1].split("last good commit")
    assert done.stdout == ""
    assert re.findall("[0-9a-f]{12}", listed) == [commit[:12] for commit in candidates]
    assert good[:12] in rest
    assert "work: crashed" in done.stderr and "lacks this case" in done.stderr


def test_a_change_that_is_spread_has_its_parts_named(history):
    first = history.add({"work.cost": "110"})
    second = history.add({"work.cost": "123"})
    done = history.bisect(history.first, "main")
    assert named(done) == first
    assert re.search(rf"\+23.* is spread over several commits:\n  \+10.* in {first[:12]}.*\n"
                     rf"  \+11\.8.* in {second[:12]}", done.stderr)


def test_a_change_on_a_branch_that_forked_before_old_is_blamed_on_its_commit(history):
    _, bad, _ = history.branch("side", "main", {}, {"more-work.cost": "20"}, {})
    old = history.add({"work.cost": "50"})
    merge = history.merge("side")
    done = history.bisect(old, "main")
    assert named(done) == bad and f"came with the merge {merge[:12]}" in done.stderr


def test_a_change_that_only_the_merge_has_is_blamed_on_it(history):
    history.branch("side", "main", {"left": ""})
    history.add({"right": ""})
    merge = history.merge("side")
    done = history.bisect(history.first, "main")
    assert named(done) == merge and "the merge itself" in done.stderr


def test_a_merge_is_not_blamed_for_a_branch_that_does_not_build(history):
    [side] = history.branch("side", "main", {"work.cost": "150", "broken": ""})
    history.git("merge", "--no-ff", "--no-commit", "side")
    history.add()
    done = history.bisect(history.first, "main", code=3)
    assert side[:12] in done.stderr.split("hidden among 2 commits")[1]


def test_old_may_be_on_a_branch(history):
    [old] = history.branch("side", "main", {"left": ""})
    bad = history.add({"work.cost": "150"})
    history.merge("side")
    assert named(history.bisect(old, "main")) == bad


@pytest.mark.parametrize("flags, resumes", [([], True), (["--seed", "2"], False)])
def test_an_interrupted_search_resumes_unless_a_flag_differs(history, flags, resumes):
    history.add({"broken": ""})
    history.add({"stop": ""})
    bad = history.add({"work.cost": "150"})
    history.stop.touch()
    done = history.bisect(history.first, "main", code=130)
    assert done.stdout == "" and "passing over" in done.stderr and history.builds() == 4
    done = history.bisect(history.first, "main", *flags)
    assert named(done) == bad and ("resuming" in done.stderr) == resumes
    assert history.builds() == (3 if resumes else 4)


def test_without_the_cache_each_commit_is_built_once_and_none_is_kept(history):
    bad = history.add({"work.cost": "150"})
    assert named(history.bisect(history.first, "main", "--no-cache")) == bad
    assert history.builds() == 2 and not list(history.cache.rglob("work.cost"))


def test_an_end_that_does_not_build_is_told_in_full(history):
    history.add({"broken": ""})
    done = history.bisect(history.first, "main", code=3)
    assert done.stdout == "" and "main: " in done.stderr and "the whole log" in done.stderr


def test_bad_ends_get_their_cure_before_anything_is_built(history):
    [side] = history.branch("side", "main", {"left": ""})
    tip = history.add()[:12]
    first = history.first[:12]
    for words, cure in [(["main", first], f"tare bisect {first} {tip}"),
                        ([side, "main"], f"merge base: tare bisect {first} {tip}"),
                        (["main", "HEAD"], "the same commit"),
                        (["mian", "side"], "did you mean main?"),
                        (["^side", "main"], "not a revision"),
                        (["side..main"], "two revisions"), (["main"], "two revisions"),
                        ([first, "main", "--shard", "1/2"], "tare run"),
                        ([first, "main", "--json", "no/such/folder"], "can't write")]:
        done = history.bisect(*words, code=2)
        assert cure in done.stderr and done.stdout == ""
    assert history.builds() == 0
