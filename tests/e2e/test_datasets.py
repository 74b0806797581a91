"""Axes, tags, cases added at run time, users' counters, fits, and faulty declarations."""
import math

import pytest
from cases import BRIEF, median, metric, run_cases
from harness import measure, run, suite


def listed(*flags, **options):
    return run(suite("datasets"), "--list", *flags, **options).stdout.splitlines()


def test_a_product_names_every_combination_with_the_last_axis_fastest():
    cases = run_cases("datasets", "product/*")
    rows = [(m, n) for m in (64, 128) for n in (1, 2, 3)]
    assert list(cases) == [f"product/m={m}/n={n}" for m, n in rows]
    assert [(median(c, "user.first"), median(c, "user.second")) for c in cases.values()] == rows
    assert cases["product/m=64/n=3"]["args"] == [{"name": "m", "value": 64},
                                                 {"name": "n", "value": 3}]


def test_zipped_axes_go_side_by_side_and_any_value_reads_as_text():
    cases = run_cases("datasets", "zip/*")
    assert list(cases) == ["zip/n=3/word=one/-7", "zip/n=5/word=three/-7"]
    for case, n in zip(cases.values(), (3, 5)):
        assert median(case, "user.first") == median(case, "user.length") == n
        assert median(case, "user.spelled") == -7


@pytest.mark.parametrize("prefix, values", [
    ("up/n=", [0, 4, 8]), ("down/n=", [2, 0, -2]), ("powers/", [3, 9, 27, 81]),
    ("widest/n=", [-2**63, -1, 2**63 - 2])])
def test_a_range_stops_before_it_passes_its_last_value(prefix, values):
    cases = run_cases("datasets", prefix + "*")
    assert list(cases) == [f"{prefix}{value}" for value in values]
    assert [median(case, "user.first") for case in cases.values()] == list(map(float, values))


def test_a_corpus_gives_each_visible_file_byte_for_byte(tmp_path):
    files = {"B.bin": bytes(range(256)), "a b.txt": b"\xef\xbb\xbfone\r\n", "empty": b""}
    for name, contents in {**files, ".hidden": b"x"}.items():
        (tmp_path / name).write_bytes(contents)
    (tmp_path / "folder").mkdir()
    cases = run_cases("datasets", "corpus/*", env={"CORPUS": tmp_path})
    assert list(cases) == [f"corpus/file={name}" for name in files]
    for case, contents in zip(cases.values(), files.values()):
        assert [median(case, f"user.{name}") for name in ("size", "sum", "end")] == [
            len(contents), sum(contents), 0]


def test_tags_select_any_case_that_has_one_of_them():
    quick, full = listed("--filter", "product/*"), listed("--filter", "zip/*")
    assert listed("--tag", "quick") == quick
    assert listed("--tag", "full") == listed("--tag", "other,full") == quick + full
    assert listed("--tag", "qui", code=3) == []


def test_counters_keep_their_unit_and_direction_and_rates_follow_the_manual_time():
    case = run_cases("datasets", "described")["described"]
    for name, expected in {
        "manual.time": (250, "ns", "lower"),
        "manual.bytes-per-second": (4e9, "bytes/s", "higher"),
        "manual.items-per-second": (4e7, "items/s", "higher"),
        "user.flops": (2e9, "FLOP/s", "higher"),
        "user.ratio": (2.5, "x", "higher"),
        "user.misses": (4, "", "lower"),
        "user.level": (9, "", None),
    }.items():
        found = metric(case, name)
        assert (found["median"], found.get("unit", ""), found.get("better")) == expected
    assert "undefined" not in case["instruments"]["user"]
    assert case["unavailable"]["user.undefined"]


def fits(glob):
    document = measure(suite("datasets"), "--filter", glob, *BRIEF)
    return {fit["name"]: fit for fit in document.get("fits", [])}


@pytest.mark.parametrize("curve", ["1", "log n", "n", "n log n", "n^2", "n^3"])
def test_a_sweep_is_fitted_to_its_own_curve(curve):
    fit = fits(f"grows {curve}/*")[f"grows {curve}/n=*"]
    assert fit["complexity"] == curve
    assert (fit["coefficient"], fit["error"]) == pytest.approx((3, 0), abs=1e-6)


def test_the_error_of_a_fit_is_the_root_mean_square_of_the_relative_misses():
    fit = fits("grows uneven/*")["grows uneven/n=*"]
    misses = [0, 0.1, 1 / 1.1 - 1, 0.1, 1 / 1.1 - 1]
    assert fit["complexity"] == "n"
    assert fit["error"] == pytest.approx(math.sqrt(sum(miss**2 for miss in misses) / 5))


def test_each_value_of_another_axis_gets_its_own_fit():
    assert {name: fit["complexity"] for name, fit in fits("two_sweeps/*").items()} == {
        "two_sweeps/*/power=1": "n", "two_sweeps/*/power=2": "n^2"}


def test_a_filter_that_leaves_two_sizes_gives_no_fit():
    assert fits("grows n/n=??") == {}


def test_the_suite_of_faulty_declarations_runs_when_it_has_no_fault():
    assert "a body ran" in run(suite("declarations"), "--dry-run").stderr


def assert_refused(fault, message, folder):
    done = run(suite("declarations"), "--json", "out.json", env={"FAULT": fault}, cwd=folder,
               code=2)
    assert message in done.stderr and "declarations.c:" in done.stderr and "faulty" in done.stderr
    assert "a body ran" not in done.stderr and not (folder / "out.json").exists()


@pytest.mark.parametrize("fault, message", {
    "empty-list": "the axis 'n' is empty",
    "empty-range": "the axis 'n' is empty",
    "empty-powers": "the axis 'n' is empty",
    "no-step": "step is 0",
    "no-factor": "a factor of 2 or more",
    "null-string": "string 1 of an axis is NULL",
    "null-axis": "an axis is NULL",
    "unequal-zip": "equally long, but have 2 and 3 values",
    "corpus": "can't read the corpus folder 'corpus'",
    "huge-product": "the limit of 100000 cases",
    "huge-range": "the limit of 100000 cases",
    "overflowing-product": "the limit of 100000 cases",
    "many-axes": "the limit of 16 axes",
    "repeated-value": "two cases are named 'faulty/1'",
    "no-threads": "thread counts must be from 1 to 1024, not 0",
    "two-thread-axes": "one axis of threads",
    "short-fit": "3 or more sizes",
    "text-fit": "one axis of integers",
    "unknown-baseline": "unknown baseline 'sond': did you mean 'sound'?",
    "other-arguments": "its baseline has no case 'sound/1'",
    "own-baseline": "is itself a variant",
    "unknown-feature": "unknown CPU feature 'avx3'",
    "no-body": "needs a name and a body",
}.items())
def test_a_faulty_declaration_is_refused_with_its_place_before_anything_runs(fault, message,
                                                                             tmp_path):
    assert_refused(fault, message, tmp_path)


def test_an_empty_corpus_is_refused(tmp_path):
    (tmp_path / "corpus").mkdir()
    assert_refused("corpus", "the corpus folder 'corpus' has no files", tmp_path)
