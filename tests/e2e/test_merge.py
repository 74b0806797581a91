"""`tare merge`: shards are joined whole, or refused."""
import pytest

from documents import case, change, comparison, results, save, validate
from harness import build, by_name, measure, need, run, tare

SUITE = """#include <tare.h>
static void spin(tare_state *state)
{
    int x = 1;
    tare_output(state, &x, sizeof x);
    TARE_LOOP(state) { TARE_KEEP(x); }
}
BENCHMARK(plain, .args = TARE_ARGS(1, 2, 3, 4)) { spin(state); }
BENCHMARK(variant, .args = TARE_ARGS(1, 2, 3, 4), .baseline = "plain") { spin(state); }
BENCHMARK(alone) { spin(state); }
BENCHMARK(absent) { tare_skip(state, "not here"); }
"""
QUICK = ["--iterations", 100, "--samples", 2, "--processes", 2]


def part(index, count=2, suite="s"):
    return {"index": index, "count": count, "suite": suite}


def shard(index, count=2, suite="s", **more):
    return results(case(f"case{index}"), shard=part(index, count, suite), **more)


def merge(folder, *shards, code=0):
    paths = [save(folder, document, f"{i}.json") for i, document in enumerate(shards)]
    return tare("merge", *paths, code=code)


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return build(tmp_path_factory.mktemp("suite"), SUITE)


def test_each_shard_keeps_its_context_and_the_whole_names_every_cpu(tmp_path):
    first = {"cpu": "A", "commit": "c", "date": "2026-01-02", "load": 1}
    second = {"cpu": "B", "commit": "c", "date": "2026-01-01", "load": 2}
    whole = validate(merge(tmp_path, shard(2, context=second), shard(1, context=first)).stdout)
    assert [(c["name"], c["shard"]) for c in whole["cases"]] == [("case1", 1), ("case2", 2)]
    assert whole["shard_contexts"] == [first, second] and "shard" not in whole
    assert whole["context"] == {"cpu": "A | B", "commit": "c", "date": "2026-01-01"}


@pytest.mark.parametrize("shards, cause", [
    ([shard(1, 4), shard(3, 4)], "shards 2, 4 of 4 are missing"),
    ([shard(1, 10 ** 15)], "11 and more of 1000000000000000 are missing"),
    ([shard(1), shard(2), shard(1)], "are both shard 1 of 2"),
    ([shard(1), shard(2, 3)], "different numbers of shards"),
    ([shard(1), shard(2, suite="t")], "different sets of cases"),
    ([shard(1, context={"commit": "a"}), shard(2, context={"commit": "b"})], "different commits"),
    ([shard(1, 3), shard(2, 3, context={"commit": "a"}), shard(3, 3, context={"commit": "b"})],
     "different commits"),
    ([shard(1), shard(2, dry_run=True)], "only one is a dry run"),
    ([shard(1), results(case("case1"), shard=part(2))], "both hold the case case1"),
    ([shard(1), results(case("whole"))], "not a shard"),
    ([shard(1), comparison(change("a"), shard=part(2))], "the other a comparison"),
    ([comparison(shard=part(1)), comparison(shard=part(2), fail_on=["removed"])], "--fail-on"),
])
def test_shards_that_do_not_make_a_whole_are_refused(tmp_path, shards, cause):
    done = merge(tmp_path, *shards, code=2)
    assert cause in done.stderr and done.stdout == ""


def test_an_unfinished_shard_makes_an_unfinished_whole(tmp_path):
    whole = validate(merge(tmp_path, shard(1), shard(2, complete=False), code=3).stdout)
    assert not whole["complete"] and len(whole["cases"]) == 2


def test_a_regression_in_any_shard_fails_the_whole(tmp_path):
    done = merge(tmp_path, comparison(change("a"), shard=part(1), confidence=0.975),
                 comparison(change("b", "regressed", 1.5), shard=part(2), confidence=0.975), code=1)
    whole = validate(done.stdout)
    assert (whole["passed"], whole["confidence"]) == (False, 0.975)
    assert whole["summary"]["worst"]["name"] == "b" and "Failed: 1 regressed" in done.stderr


def test_shards_that_compared_nothing_are_no_pass(tmp_path):
    done = merge(tmp_path, comparison({"name": "a", "verdict": "added"}, shard=part(1)),
                 comparison(shard=part(2)), code=3)
    assert not validate(done.stdout)["passed"]


def test_real_output_matches_the_schemas(bench, tmp_path):
    tare_files = [tmp_path / "run.json", tmp_path / "dry.json"]
    run(bench, *QUICK, "--instruments", "wall,rusage", "--json", tare_files[0])
    run(bench, "--dry-run", "--json", tare_files[1])
    assert [len(validate(path.read_text())["cases"]) for path in tare_files] == [10, 10]
    assert validate(tare("compare", tare_files[0], tare_files[0], "--allow", "undecided",
                         "--json", "-").stdout)["passed"]


def test_gnu_parallel_distributes_a_run(bench, tmp_path):
    need("parallel")
    run("parallel", "--will-cite", "-j2", "-q", bench, *QUICK, "--shard", "{}/3", "--json",
        "shard-{}.json", ":::", 1, 2, 3, cwd=tmp_path, env={"PARALLEL_HOME": tmp_path})
    tare("merge", *tmp_path.glob("shard-*.json"), "--json", tmp_path / "run.json")
    cases = by_name(validate((tmp_path / "run.json").read_text()))
    assert sorted(cases) == sorted(by_name(measure(bench, "--dry-run")))
    assert len({entry["shard"] for entry in cases.values()}) == 3
    for size in range(1, 5):
        assert cases[f"variant/{size}"]["shard"] == cases[f"plain/{size}"]["shard"]


def test_a_paired_comparison_is_sharded_and_merged(bench, tmp_path):
    for index in 1, 2:
        tare("compare", bench, bench, *QUICK, "--threshold", "10000%", "--shard", f"{index}/2",
             "--allow", "undecided", "--json", tmp_path / f"{index}.json")
    whole = validate(tare("merge", tmp_path / "1.json", tmp_path / "2.json").stdout)
    assert whole["passed"] and len(by_name(whole)) == 10


def test_a_named_metric_that_no_shard_has_is_missing_from_the_whole(bench, tmp_path):
    for index in 1, 2:
        tare("compare", bench, bench, *QUICK, "--threshold", "10000%", "--shard", f"{index}/2",
             "--filter", "plain/*", "--metric", "wall.time,user.typo", "--json", index,
             "--allow", "undecided", cwd=tmp_path)
        validate((tmp_path / str(index)).read_text())
    whole = validate(tare("merge", 1, 2, code=3, cwd=tmp_path).stdout)
    assert whole["missing"] == ["no case has user.typo on both sides"]


def test_more_shards_than_cases_still_merge(bench, tmp_path):
    for index in 1, 2:
        run(bench, *QUICK, "--filter", "alone", "--shard", f"{index}/2", "--json", index,
            cwd=tmp_path)
    assert list(by_name(validate(tare("merge", 1, 2, cwd=tmp_path).stdout))) == ["alone"]
