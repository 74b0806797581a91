"""A pytest plugin whose `page` fixture opens tare's HTML page in Chromium."""
import os
import shutil

import pytest

from documents import save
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

    def boxes(self, selector):
        return self.each(selector, "node.getBoundingClientRect().toJSON()")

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
