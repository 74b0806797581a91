"""`tare report`: the page, as Chromium shows it."""
import os
import re
import shutil

import pytest

from documents import COMPAT, HOSTILE_NAMES, case, change, comparison, metric, results, save
from harness import need, tare

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update"]


class Page:
    def __init__(self, driver, folder):
        self.driver, self.folder = driver, folder

    def open(self, *documents, flags=(), width=1280, scheme="light"):
        paths = [save(self.folder, item, f"{i}.json") if isinstance(item, dict) else item
                 for i, item in enumerate(documents)]
        tare("report", *paths, *flags, "--html", self.folder / "page.html")
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})
        self.driver.get((self.folder / "page.html").as_uri())

    def value(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def each(self, selector, expression):
        return self.value(f"[...document.querySelectorAll(arguments[0])].map(node => {expression})",
                          selector)

    def texts(self, selector):
        return self.each(selector, "node.textContent")

    def click(self, selector, text=""):
        self.value("[...document.querySelectorAll(arguments[0])]"
                   ".find(node => node.textContent.includes(arguments[1])).click()", selector, text)

    def filter(self, text):
        self.driver.find_element("css selector", "nav input").send_keys(text)

    def names(self, section="cases"):
        return self.each(f"#{section} td.name", "node.firstChild.textContent")


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    webdriver = pytest.importorskip("selenium.webdriver", reason="selenium is not installed")
    need("chromium", "chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.add_argument(f"--user-data-dir={tmp_path_factory.mktemp('profile')}")
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as chrome:
        yield chrome


@pytest.fixture
def page(driver, tmp_path):
    """Any script error, refused request or bad SVG attribute fails the test."""
    yield Page(driver, tmp_path)
    assert driver.get_log("browser") == []


def swept(family, size, time, **more):
    return case(f"{family}/{size}", time, family=family, args=[{"value": size}], **more)


def history(level_of, runs=20):
    return [results(*(case(name, level) for name, level in level_of(run).items()),
                    context={"commit": f"c{run}", "date": f"2026-01-{run + 1:02}T00:00:00Z"})
            for run in range(runs)]


def test_the_page_refers_to_nothing_outside_itself():
    html = tare("report", COMPAT / "results-v1.json", "--html", "-").stdout
    assert re.findall(r'\b(?:src|href)="(.*?)"|url\(|@import', html) == ["data:,"]
    assert "default-src 'none'" in html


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


def test_a_row_opens_to_its_samples_by_process_and_its_counters(page):
    page.open(COMPAT / "results-v1.json")
    page.click("#cases tr.opens", "sum/n=64")
    assert len(page.texts(".detail circle")) == 4 and len(page.texts(".detail line.s1")) == 2
    assert "this CPU lacks the event" in page.texts(".detail")[0]
    assert page.texts("#counters tbody tr:first-child td")[1:3] == ["~124", "n/a"]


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


def test_a_history_is_put_in_order_of_date_and_marks_steps_and_drift(page):
    runs = history(
        lambda run: {"flat": 5, "creeps": 100 * 1.01 ** run, "jumps": 10 + 5 * (run >= 12)})
    page.open(*reversed(runs))
    assert page.names() == ["jumps", "creeps", "flat"]
    step, drift = page.texts("#steps-and-drift .pill")
    assert step == "step +50.0% at c12" and re.fullmatch(r"drift \+20\.\d% over 20 runs", drift)
    page.open(*reversed(runs), flags=["--keep-order"])
    assert "step −33.3% at c11" in page.texts("#steps-and-drift .pill")


def test_a_history_follows_any_metric_and_shows_a_failure_as_no_value(page):
    runs = history(lambda run: {"a": 5}, runs=6)
    for run, document in enumerate(runs):
        document["cases"][0]["instruments"]["c"] = {"n": metric([[100 + 2 * (run > 2)]], "count")}
    runs[-1]["cases"][0]["status"] = "crashed"
    runs[3]["context"]["cpu"], runs[2]["context"]["cpu"] = "new", "old"
    page.open(*runs, flags=["--metric", "c.n"])
    assert page.texts("#cases td:last-child .pill") == ["crashed", "step +2.0% at c3"]
    assert page.texts(".notice") == ["◆ At c3: cpu changed to new"]


def test_a_history_marks_no_step_where_only_the_quiet_changed(page):
    def is_quiet(run):
        return run >= 8 and run not in (12, 13)

    runs = history(lambda run: {name: level * (1 if is_quiet(run) else 1.8) for name, level in
                                {"flat": 10, "early": 10 + 5 * (run >= 4),
                                 "late": 10 + (run >= 16)}.items()})
    for run, document in enumerate(runs):
        for item in document["cases"] * (run >= 8):
            item.update(quiet=True, idle=3 if is_quiet(run) else 4)
    page.open(*runs)
    assert page.texts("#steps-and-drift .pill") == ["step +50.0% at c4", "step +10.0% at c16"]
    assert "Measured less well" in page.texts(".notice")[0]


def test_a_history_marks_a_regression_that_itself_ended_the_quiet(page):
    runs = history(lambda run: {"a": 10 if run < 6 else 2000}, runs=12)
    for document in runs[:6]:
        document["cases"][0].update(quiet=True, idle=3)
    page.open(*runs)
    [step] = page.texts("#steps-and-drift .pill")
    assert step.startswith("step 200") and step.endswith("at c6")


def test_estimates_and_amortised_costs_are_marked(page):
    item = case("a", 100)
    item["instruments"]["wall"]["time"]["amortised"] = 300
    item["instruments"]["wall"]["cycles"] = {**metric([[250]], "count"), "estimated": True}
    page.open(results(item))
    assert page.texts("#cases tr.opens td:nth-child(2)") == ["100 nsamortised 300 ns"]
    assert page.texts("#counters tbody td")[1] == "~250"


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


@pytest.mark.parametrize("documents", [
    [COMPAT / "results-v1.json"], [COMPAT / "comparison-v1.json"], [COMPAT / "results-v1.json"] * 5,
    [results()], [comparison()],
    [results(*(swept("a_long_name" * 9, n, 0) for n in (-1, 0, 1)), {"name": "bare"})],
], ids=["run", "comparison", "history", "no-cases", "no-rows", "zeros"])
def test_a_phone_needs_no_sideways_scrolling(page, documents):
    page.open(*documents, width=360)
    page.each("tr.opens", "node.click()")
    assert page.value("document.documentElement.scrollWidth") <= 360
    assert not re.search("NaN|undefined|Infinity|null", page.value("document.body.innerText"))


def test_the_colours_follow_the_system(page):
    def brightness(scheme):
        page.open(results(case("a")), scheme=scheme)
        colour = page.value("getComputedStyle(document.body).backgroundColor")
        return int(re.search(r"\d+", colour)[0])
    assert brightness("dark") < 50 and brightness("light") > 200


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
