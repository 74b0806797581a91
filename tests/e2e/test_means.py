"""Throughput, and the geometric mean of each family, in a comparison."""
import json

import pytest

from documents import save, validate
from harness import build, by_name, strict_json, tare

SUITE = r"""
#include <tare.h>
BENCHMARK(copy, .args = TARE_INTS("n", 1, 2))
{
    tare_set_bytes(state, 1000);
    TARE_LOOP(state) { tare_add_time(state, tare_arg(state, 0) == 1 ? FIRST : SECOND); }
}
BENCHMARK(alone) { TARE_LOOP(state) { tare_add_time(state, 100); } }
"""


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("means")
    old = build(folder, SUITE, "-DFIRST=100", "-DSECOND=100", name="old")
    new = build(folder, SUITE, "-DFIRST=200", "-DSECOND=800", name="new")
    return strict_json(tare("compare", old, new, "--processes", 8, "--samples", 2, "--iterations",
                            10, "--time", 60, "--explain", 0, "--json", "-", code=1).stdout)


def test_a_row_has_throughput_only_if_its_case_declares_it(compared):
    rows = by_name(compared)
    assert rows["copy/n=1"]["throughput"] == {
        "old": pytest.approx(1e10), "new": pytest.approx(5e9), "unit": "bytes/s"}
    assert "throughput" not in rows["alone"]


def test_a_family_of_several_cases_has_a_geometric_mean(compared):
    validate(json.dumps(compared))
    [family] = compared["summary"]["families"]
    assert (family["name"], family["cases"]) == ("copy", 2)
    assert family["ratio"] == pytest.approx(4)
    assert family["ci_low"] <= family["ratio"] <= family["ci_high"]


def test_both_are_in_the_markdown_of_a_stored_comparison(compared, tmp_path):
    text = tare("export", save(tmp_path, compared), "--format", "markdown").stdout
    assert "GB/s" in text
    assert any(line.startswith("| copy |") and "4.00" in line for line in text.splitlines()), text
