"""Variants are checked against their baselines before they are timed, and then timed in pairs."""
import pytest
from cases import BRIEF, assert_failed, run_cases, stream, warnings
from harness import by_name, run, strict_json, suite


def test_a_variant_brings_its_baseline_and_gets_a_speed_up_with_an_interval():
    cases = run_cases("variants", "sum_right/67")
    assert list(cases) == ["sum/67", "sum_right/67"]
    variant = cases["sum_right/67"]
    assert variant["baseline"] == "sum/67" and not warnings(variant)
    assert variant["speedup"] == pytest.approx({"ratio": 4, "ci_low": 4, "ci_high": 4})
    assert variant["output"] == cases["sum/67"]["output"]


def test_a_wrong_simd_sum_fails_untimed_with_the_offset_and_the_seed():
    done = run(suite("variants"), "--filter", "sum_*/67", "--seed", "7", "--json", "-", *BRIEF,
               code=3)
    cases = by_name(strict_json(done.stdout))
    words = stream(7, 1 << 32)
    values = [word >> shift for word in (next(words) for _ in range(34)) for shift in (0, 32)]
    wrong, right = sum(values[:64]) % 256, sum(values[:67]) % 256
    assert_failed(cases["sum_wrong/67"], "sum/67", f"offset 0: 0x{wrong:02x}, not 0x{right:02x}",
                  "seed 7")
    assert "was timed" not in done.stderr
    assert cases["sum_right/67"]["speedup"]["ratio"] == pytest.approx(4)


def test_a_dry_run_checks_variants_too():
    assert_failed(run_cases("variants", "sum_wrong/67", "--dry-run", code=3)["sum_wrong/67"],
                  "differs")


def test_a_variant_that_the_cpu_lacks_is_skipped_without_running():
    case = run_cases("variants", "sum_foreign/64")["sum_foreign/64"]
    assert case["status"] == "skipped" and "this CPU lacks" in case["reason"]


@pytest.mark.parametrize("name, message", [
    ("bytes_changed", "at offset 9001"), ("bytes_short", "9999 bytes, not 10000"),
    ("bytes_undeclared", "0 declared, not 1")])
def test_bytes_must_agree_exactly(name, message):
    assert_failed(run_cases("variants", name, code=3)[name], message)


@pytest.mark.parametrize("bits", [32, 64])
def test_floats_may_differ_by_the_tolerance_times_the_largest_of_them(bits):
    cases = run_cases("variants", f"floats*/{bits}", code=3)
    assert cases[f"floats_near/{bits}"]["status"] == "ok"
    for name in ("far", "nan"):
        assert_failed(cases[f"floats_{name}/{bits}"], f"offset {bits // 4} (element 2)",
                      "not 1 within 0.008")


@pytest.mark.parametrize("name", ["silent_too", "absent_variant"])
def test_a_variant_that_could_not_be_checked_says_so(name):
    assert warnings(run_cases("variants", name)[name]) == {"unchecked-variant"}


def test_the_digest_of_an_output_changes_only_with_the_output():
    first, again, other = (run_cases("variants", "sum/64", "--seed", seed)["sum/64"]["output"]
                           for seed in (1, 1, 2))
    assert first == again != other
