"""The page on a phone, by keyboard alone, and in both colour schemes."""
import re

import pytest

from documents import COMPAT, case, change, comparison, results
from page_documents import history, rated, swept

pytest_plugins = ["browser"]

TAB, ENTER, SHIFT = "\ue004", "\ue007", "\ue008"  # as WebDriver spells them
CONTEXT = {"commit": "0123456789abcdef" * 2 + "01234567", "compiler": "gcc 12.2.0",
           "flags": "-O2 -fno-omit-frame-pointer -march=native", "governor": "performance"}
VERDICTS = ["failed", "regressed", "inconclusive", "removed", "improved", "added", "skipped",
            "unchanged"]
NAME = "decompress_streaming/dictionary=wikipedia/level"

PAGES = {
    "run": [results(
        *(rated(swept(NAME, n, 100 / n, threads=n, scaling=0.9 * n), n * 1e9, "bytes/s")
          for n in (1, 2, 4)),
        case("vectorised", baseline=f"{NAME}/1", speedup={"ratio": 2},
             warnings=[{"id": "noisy", "message": "its processes disagree"}]),
        case(f"{NAME}/bad", status="crashed", reason="SIGSEGV"), context=CONTEXT)],
    "comparison": [comparison(
        *(change(f"{NAME}/{i}", verdict, 1.1, old=100, new=110, unit="ns")
          for i, verdict in enumerate(VERDICTS)),
        notes=[f"{NAME}/0 ran alone"], old={"label": f"{NAME}.json", "context": CONTEXT},
        new={"label": "new.json", "context": CONTEXT})],
    "history": history(lambda run: {NAME: 10 + 5 * (run > 3), "better": 10 - 5 * (run > 3)}, 8),
}
each_page = pytest.mark.parametrize("kind", PAGES)

# Every piece of text in the page, as a node.
TEXTS = """[...document.querySelectorAll("body :not(script, noscript, title)")]
  .flatMap(node => [...node.childNodes]).filter(node => node.data?.trim())"""

# The words that lie on more than one line.
BROKEN = TEXTS + """.flatMap(node => [...node.data.matchAll(/[a-z0-9]+/gi)].filter(word => {
  const range = new Range();
  range.setStart(node, word.index);
  range.setEnd(node, word.index + word[0].length);
  return new Set([...range.getClientRects()].map(box => box.top)).size > 1;
}).map(word => word[0]))"""

# Each text, with its colour and what lies behind it. A canvas blends the backgrounds.
COLOURS = TEXTS + """.map(({data, parentNode}) => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
  const paint = colour => {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    return [...canvas.getImageData(0, 0, 1, 1).data].slice(0, 3);
  };
  const behind = node => {
    if (node.parentElement) behind(node.parentElement);
    return paint(getComputedStyle(node).backgroundColor);
  };
  const style = getComputedStyle(parentNode);
  return [data, behind(parentNode), paint(parentNode.closest("svg") ? style.fill : style.color)];
})"""


def open_all(page, kind, **options):
    page.open(*PAGES[kind], **options)
    page.each("tr.opens", "node.click()")


def press(page, key):
    page.driver.switch_to.active_element.send_keys(key)


def focused(page):
    return page.value("document.activeElement.textContent")


def tab_to(page, text):
    for _ in range(50):
        press(page, TAB)
        if focused(page) == text:
            return
    pytest.fail(f"the keyboard does not reach {text}")


def luminance(colour):
    parts = [value / 255 for value in colour]
    linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4
              for part in parts]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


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


@pytest.mark.parametrize("kind, wanted", [
    ("run", "3.60× throughput on 4 threads"), ("comparison", "110 ns"), ("history", "+50.0%")])
def test_a_phone_shows_every_cell_and_button(page, kind, wanted):
    open_all(page, kind, width=390)
    parts = "section:not([hidden]) :is(td:not(:empty), button), nav a:not([hidden])"
    assert wanted in page.texts(parts)
    assert [text for text, box in zip(page.texts(parts), page.boxes(parts))
            if not 0 <= box["left"] < box["right"] <= 390] == []


def test_on_a_phone_a_value_carries_the_title_of_its_column(page):
    page.open(*PAGES["comparison"], width=390)
    labels = page.each("#changes tbody tr:first-child td:nth-last-child(-n+2)",
                       "getComputedStyle(node, '::before').content + node.textContent")
    assert labels == ['"Old "100 ns', '"New "110 ns']


@each_page
@pytest.mark.parametrize("width", [390, 1280])
def test_no_word_or_hash_is_split(page, kind, width):
    open_all(page, kind, width=width)
    assert page.value(BROKEN) == []


def test_no_label_runs_off_its_chart(page):
    runs = history(lambda run: {"a": 5}, runs=2)
    runs[1]["context"]["commit"] = CONTEXT["commit"]
    page.open(*runs, width=390)
    page.click("#cases tr.opens")
    [chart] = page.boxes(".detail svg")
    assert page.texts(".detail svg text")[-1] == "0123456"
    for box in page.boxes(".detail svg text"):
        assert chart["left"] <= box["left"] < box["right"] <= chart["right"]


@pytest.mark.parametrize("width", [390, 1280])
def test_a_filtered_row_is_clear_of_the_bar(page, width):
    page.open(results(*(case(f"c{i}", processes=1) for i in range(100)),
                      context={f"fact{i}": i for i in range(60)}), width=width)
    page.value("scrollTo(0, 2000)")
    page.filter("c42")
    [row], [bar] = page.boxes("tr.opens"), page.boxes("nav")
    assert bar["bottom"] <= row["top"] < row["bottom"] <= 800


@each_page
@pytest.mark.parametrize("width", [390, 1280])
def test_the_keyboard_reaches_every_control_in_full_view(page, kind, width):
    open_all(page, kind, width=width)
    controls = page.each("input, a:not([hidden]), section:not([hidden]) button", "node")
    for key, order in [(TAB, controls), (SHIFT + TAB, controls[-2::-1])]:
        for control in order:
            press(page, key)
            assert page.driver.switch_to.active_element == control
            assert page.value("""(box => arguments[0].contains(document.elementFromPoint(
                box.left + box.width / 2, box.top + 2)))(arguments[0].getBoundingClientRect())""",
                              control), control.text


def test_a_verdict_keeps_the_focus_when_it_is_pressed(page):
    page.open(*PAGES["comparison"])
    tab_to(page, "1 improved")
    for rows in 1, len(VERDICTS):
        press(page, ENTER)
        assert len(page.names("changes")) == rows and focused(page) == "1 improved"


@pytest.mark.parametrize("document, button, first", [
    (results(*(case(f"c{i}", processes=1) for i in range(102))), "Show 2 more", "c100"),
    (comparison(*(change(f"c{i}") for i in range(600))), "Show all 600 items", "c100"),
    (results(*(swept(f"k{i}", n) for i in range(4) for n in (1, 2))), "Show 1 more", "k3"),
], ids=["rows-that-open", "rows", "cards"])
def test_show_more_hands_the_focus_to_the_first_thing_that_it_adds(page, document, button, first):
    page.open(document)
    page.driver.find_element("xpath", f"//button[.='{button}']").send_keys(ENTER)
    assert focused(page).startswith(first)


def test_the_keyboard_sorts_and_opens_rows_and_keeps_its_place(page):
    page.open(results(case("slow", 2), case("fast", 1)))
    tab_to(page, "Time")
    press(page, ENTER)
    assert page.names() == ["fast", "slow"] and focused(page) == "Time"
    tab_to(page, "slow")
    press(page, " ")
    assert len(page.texts(".detail")) == 1 and focused(page) == "slow"


def test_the_colours_follow_the_system(page):
    def brightness(scheme):
        page.open(results(case("a")), scheme=scheme)
        colour = page.value("getComputedStyle(document.body).backgroundColor")
        return int(re.search(r"\d+", colour)[0])
    assert brightness("dark") < 50 and brightness("light") > 200


@each_page
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_a_contrast_of_4_5_to_1(page, kind, scheme):
    open_all(page, kind, scheme=scheme)
    contrasts = []
    for text, *colours in page.value(COLOURS):
        dark, light = sorted(map(luminance, colours))
        contrasts.append(((light + 0.05) / (dark + 0.05), text))
    assert min(contrasts)[0] >= 4.5, min(contrasts)
