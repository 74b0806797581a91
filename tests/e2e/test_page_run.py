"""The page for a run: its table of cases, its sweeps and its variants."""
from math import log2

import pytest

from documents import COMPAT, case, change, comparison, metric, results
from page_documents import rated, swept

pytest_plugins = ["browser"]

POINTS = "[...node.points].map(point => [point.x, point.y])"


def test_cases_sort_by_value_with_the_unmeasured_last_and_filter_by_name(page):
    page.open(results(case("broken", status="failed"), case("b/µs", 2000), case("a/ns", 900),
                      case("b/ms", 1e6)))
    page.click("#cases th button", "Time")
    assert page.names() == ["a/ns", "b/µs", "b/ms", "broken"]
    page.click("#cases th button", "Time")
    assert page.names() == ["b/ms", "b/µs", "a/ns", "broken"]
    page.filter("B/*s")
    assert page.names() == ["b/ms", "b/µs"]
    assert page.texts("#cases tr.opens td:nth-child(2)") == ["1.00 ms", "2.00 µs"]
    page.filter("x")
    assert page.each(".nothing", "node.hidden") == [False]


def test_rates_sort_within_their_unit(page):
    rates = {"i5": "items/s", "b9": "bytes/s", "f4": "FLOP/s", "i1": "items/s", "b2": "bytes/s",
             "f7": "FLOP/s"}
    page.open(results(case("none"), *(rated(case(name), int(name[1]) * 1e9, unit)
                                      for name, unit in rates.items())))
    page.click("#cases th button", "Throughput")
    assert page.names() == ["b2", "b9", "f4", "f7", "i1", "i5", "none"]
    page.click("#cases th button", "Throughput")
    assert page.names() == ["b9", "b2", "f7", "f4", "i5", "i1", "none"]


def test_a_row_stays_open_through_sorting_and_the_filter(page):
    def rows():
        return page.each("#cases .sheet > table > tbody > tr",
                         "node.matches('.detail') ? 'detail' : node.cells[0].textContent")

    page.open(results(case("ab", 3), case("bc", 2), case("cd", 1)))
    page.click("#cases tr.opens", "bc")
    page.click("#cases th button", "Time")
    assert rows() == ["cd", "bc", "detail", "ab"]
    page.filter("b")
    assert rows() == ["bc", "detail", "ab"]
    assert page.texts("[aria-expanded=true]") == ["bc"]
    page.click("#cases tr.opens", "bc")
    assert rows() == ["bc", "ab"]


def test_sorting_keeps_as_many_rows_as_were_shown(page):
    page.open(results(*(case(f"c{i}", 200 - i, processes=1) for i in range(150))))
    page.click("#cases .more button")
    page.click("#cases th button", "Time")
    assert page.names() == [f"c{i}" for i in reversed(range(150))]


def test_a_row_opens_to_its_samples_by_process_and_its_counters(page):
    page.open(COMPAT / "results-v1.json")
    page.click("#cases tr.opens", "sum/n=64")
    assert len(page.texts(".detail circle")) == 4 and len(page.texts(".detail line.s1")) == 2
    assert "this CPU lacks the event" in page.texts(".detail")[0]
    assert page.texts("#counters tbody tr:first-child td")[1:3] == ["~124", "n/a"]


def test_a_cause_and_its_cure_keep_their_own_lines(page):
    page.open(results(case("a", unavailable={"perf.cycles": "no PMU\nuse callgrind"})), width=390)
    page.click("#cases tr.opens")
    assert "perf.cycles\nno PMU\nuse callgrind" in page.each(".detail td", "node.innerText")


def test_estimates_and_amortised_costs_are_marked(page):
    item = case("a", 100)
    item["instruments"]["wall"]["time"]["amortised"] = 300
    item["instruments"]["wall"]["cycles"] = {**metric([[250]], "count"), "estimated": True}
    page.open(results(item))
    assert page.texts("#cases tr.opens td:nth-child(2)") == ["100 nsamortised 300 ns"]
    assert page.texts("#counters tbody td")[1] == "~250"


def test_the_ends_of_an_interval_share_a_unit(page):
    page.open(results(case("a", instruments={"wall": {"time": metric([[900], [950], [1100]])}})))
    page.click("#cases tr.opens")
    assert page.texts(".detail .plain td")[2] == "0.900 to 1.10 µs"


def test_what_was_not_measured_stands_under_the_headline(page):
    page.open(results(case("a"), missing=["perf: <b>no PMU</b>"]))
    assert page.texts("header .notice") == ["Missing: perf: <b>no PMU</b>"]


def test_a_power_law_is_a_straight_line_and_variants_stand_beside_their_baseline(page):
    sizes = [4, 16, 1024]
    page.open(results(
        *(swept("slow", n, n * n) for n in sizes),
        *(swept("fast", n, n * n / 4, baseline=f"slow/{n}", speedup={"ratio": 4}) for n in sizes)))
    assert page.texts(".legend > span") == ["slow", "fast"]
    a, b, c = page.each("#sweeps .s0 circle", "[node.cx.baseVal.value, node.cy.baseVal.value]")
    for axis in 0, 1:
        assert (b[axis] - a[axis]) / (c[axis] - a[axis]) == pytest.approx(1 / 4, abs=0.001)
    assert page.each("#variants .bar", "node.style.width")[:2] == ["100%", "25%"]
    assert "4.00×" in page.texts("#variants .variant")[1]


def test_a_speed_up_says_whether_it_is_faster_or_slower(page):
    page.open(results(
        case("plain", 800),
        case("simd", 100, baseline="plain", speedup={"ratio": 8, "ci_low": 7.5, "ci_high": 8.5}),
        case("naive", 3200, baseline="plain",
             speedup={"ratio": 0.25, "ci_low": 0.2, "ci_high": 0.5})))
    assert page.texts(".variant > :last-child") == [
        "800 ns · baseline", "100 ns · 8.00× faster (7.50 to 8.50)",
        "3.20 µs · 4.00× slower (2.00 to 5.00)"]
    assert page.texts("#cases td:last-child") == [
        "", "8.00× faster than baseline", "4.00× slower than baseline"]


def test_a_size_of_0_stands_apart_and_the_others_keep_their_log_scale(page):
    page.open(results(*(swept("a", n, 10 + n) for n in (0, 1, 10, 100))))
    zero, a, b, c = page.each("#sweeps circle", "node.cx.baseVal.value")
    assert zero < a and b - a == pytest.approx(c - b, abs=0.01)
    assert [sorted({x for x, _ in line}) for line in page.each("#sweeps polyline", POINTS)] == [
        [zero], [a, b, c]]
    assert page.texts(".scales") == ["log scales, with 0 set apart"]


@pytest.mark.parametrize("times, words", [
    ({1: 5, 2: 6, 4: 7}, "log scales"), ({-1: 5, 2: 6, 4: 7}, "linear x, log y"),
    ({1: 0, 2: 6, 4: 7}, "log x, linear y"), ({0: 0, 1: 6}, "linear scales")])
def test_a_sweep_names_the_scales_that_it_has(page, times, words):
    page.open(results(*(swept("a", size, time) for size, time in times.items())))
    assert page.texts(".scales") == [words] and "log" not in page.texts("#sweeps h2")[0]


def test_a_curve_breaks_at_a_size_that_crashed(page):
    page.open(results(*(swept("a", n, n, status="crashed" if n == 4 else "ok")
                        for n in (1, 2, 4, 8, 16))))
    before, after = page.each("#sweeps polyline", POINTS)
    [cross] = page.each("#sweeps .marked", "Number(node.getAttribute('x'))")
    assert len(before) == len(after) == 2
    assert cross == pytest.approx((before[-1][0] + after[0][0]) / 2, abs=0.01)
    assert page.texts(".gaps") == ["× a/4 crashed"]


def test_a_band_reaches_both_ends_of_its_interval(page):
    wide = {"wall": {"time": metric([[10], [100], [10000]])}}
    page.open(results(swept("a", 1, 100), swept("a", 2, instruments=wide), swept("a", 4, 1000)))
    hundred, _, thousand = page.each("#sweeps circle", "node.cy.baseVal.value")
    [band] = page.each("#sweeps polygon", POINTS)
    decades = [2 + (y - hundred) / (thousand - hundred) for _, y in band]
    assert [min(decades), max(decades)] == pytest.approx([1, 4], abs=0.001)


def test_sizes_are_spelled_as_in_the_names_since_they_may_have_a_unit(page):
    page.open(results(*(swept("latency", n, axis="KiB") for n in (16, 1024, 65536))))
    assert page.texts("#sweeps h3") == ["latency by KiB"]
    assert page.texts("#sweeps text[text-anchor=middle]") == ["16", "1024", "65536"]


def test_rates_in_different_units_share_no_axis(page):
    page.open(results(rated(swept("a", 1), 1e9, "bytes/s"), rated(swept("a", 2), 1e9, "items/s")))
    assert page.texts("#sweeps .card-top > :last-child") == ["wall.time"]


def test_a_sweep_keeps_its_metric_through_the_filter(page):
    page.open(results(*(rated(swept("a", n), 1e9, "bytes/s") for n in (1, 2))))
    assert page.texts(".switch [aria-pressed=true]") == ["Throughput"]
    page.click(".switch button", "Time")
    page.filter("a")
    assert page.texts(".switch [aria-pressed=true]") == ["Time"]
    assert page.texts("#sweeps circle")[0].startswith("a/1: 100 ns")


def fitted(complexity, coefficient, **more):
    return [{"name": "a/*", "complexity": complexity, "coefficient": coefficient, **more}]


def test_a_fit_shows_its_terms(page):
    page.open(results(*(swept("a", n, 100 + 2 * n) for n in (1, 10, 100)),
                      fits=fitted("n", 2, error=0.01)))
    assert page.texts(".legend") == [" O(n): 2.00 ns × n, ±1%"]
    for fits, words in [(fitted("n", 2, constant=100), " O(n): 100 ns + 2.00 ns × n"),
                        (fitted("n", 2, constant=0), " O(n): 2.00 ns × n"),
                        (fitted("1", 2, constant=100), " O(1): 102 ns")]:
        page.open(results(*(swept("a", n, 2 * n) for n in (4, 32, 256)), fits=fits))
        assert page.texts(".legend") == [words]


@pytest.mark.parametrize("complexity, growth", [
    ("1", lambda n: 1), ("log n", log2), ("n", lambda n: n), ("n log n", lambda n: n * log2(n)),
    ("n^2", lambda n: n ** 2), ("n^3", lambda n: n ** 3)])
def test_an_exact_fit_is_drawn_through_its_points(page, complexity, growth):
    page.open(results(*(rated(swept("a", n, 100 + 2 * growth(n)), 1e9, "bytes/s")
                        for n in (4, 32, 256)), fits=fitted(complexity, 2, constant=100)))
    [line] = page.each("#sweeps .fit", POINTS)
    dots = page.each("#sweeps circle", "[node.cx.baseVal.value, node.cy.baseVal.value]")
    assert [line[0], line[len(line) // 2], line[-1]] == [
        pytest.approx(dot, abs=0.05) for dot in dots]
    page.click(".switch button", "Throughput")
    assert page.texts("#sweeps .fit") == [] and "fit" not in page.texts(".scales")[0]


def test_a_poor_fit_is_drawn_whole(page):
    page.open(results(*(swept("a", n, 10 * n) for n in (1, 10, 100)), fits=fitted("n^2", 1)))
    ten, hundred, _ = page.each("#sweeps circle", "node.cy.baseVal.value")
    [(first, *_, last)] = page.each("#sweeps .fit", POINTS)
    decades = [1 + (y - ten) / (hundred - ten) for _, y in (first, last)]
    assert decades == pytest.approx([0, 4], abs=0.001)


def test_an_imported_fit_is_not_drawn_since_its_n_may_not_be_the_argument(page):
    page.open(results(*(swept("a", n, n) for n in (1, 10, 100)), fits=fitted("n", 1),
                      source="google-benchmark"))
    assert page.texts(".legend") == [" O(n): 1.00 ns × n"] and page.texts("#sweeps .fit") == []


@pytest.mark.parametrize("kind", ["run", "comparison", "history"])
def test_a_label_is_text_under_the_name_that_stays_small_and_can_be_filtered_by(page, kind):
    labels = {"a": "<img src=x onerror=alert(1)>", "b": "long\n" * 400 + "x" * 2000, "c": None}
    if kind == "comparison":
        page.open(comparison(*(change(name, label=label) for name, label in labels.items())))
    else:
        page.open(*[results(*(case(name, label=label) for name, label in labels.items()))]
                  * (1 if kind == "run" else 2))
    assert page.texts("td.name .label") == [labels["a"], labels["b"]]
    assert all(box["height"] < 60 and box["right"] < 640 for box in page.boxes("td.name .label"))
    page.filter("onerror")
    assert page.each("td.name", "node.firstChild.textContent") == ["a"]


def test_a_case_with_percentiles_has_their_curve(page):
    tailed = case("tailed")
    tailed["instruments"]["latency"] = {"p50": metric([[100]]), "p90": metric([[300]])}
    page.open(results(case("plain"), tailed))
    assert page.texts("#latency h3") == ["tailed"]
    assert page.texts("#latency .dot title") == ["latency p50: 100 ns", "latency p90: 300 ns"]
