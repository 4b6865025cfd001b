import os
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pytest
from inputs import outbreak_counts, write_counts
from playwright.sync_api import sync_playwright

PROGRAM = Path(os.environ.get("MALCAST", "target/debug/malcast")).resolve()
NO_BACKGROUND_TRAFFIC = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}
# A4 within the pages' margins, in CSS pixels.
PAPER = {"width": 688, "height": 1016}


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    subprocess.run([PROGRAM, "demo", "-o", folder], check=True, capture_output=True)
    return folder


@pytest.fixture(scope="session")
def malcast(demo):
    def run(*words, **variables):
        command, env = [PROGRAM, *map(str, words)], os.environ | variables
        return subprocess.run(
            command, cwd=demo, env=env, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    return run


@pytest.fixture(scope="session")
def outbreak(malcast, tmp_path_factory):
    """The report on `outbreak_counts`, which lie beside it as counts.csv."""
    folder = tmp_path_factory.mktemp("outbreak")
    counts = write_counts(folder / "counts.csv", outbreak_counts())
    malcast("report", counts, "-o", folder / "report.html")
    return folder / "report.html"


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=NO_BACKGROUND_TRAFFIC)


@pytest.fixture
def visit(browser):
    """Opens a page. Its test fails on any console error, dialog or request for something else."""
    faults, contexts = [], []

    def open_page(path, **settings):
        contexts.append(browser.new_context(offline=True, **settings))
        page = contexts[-1].new_page()
        own = ("data:", path.as_uri())
        page.on(
            "request", lambda request: request.url.startswith(own) or faults.append(request.url)
        )
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(path.as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@dataclass
class Medium:
    """What a page is read on. A page for print is arranged on a desktop first."""

    name: str
    visit: Callable

    def open(self, path, **settings):
        return self.visit(path, **(PHONE if self.name == "phone" else DESKTOP), **settings)

    def choose(self, control):
        control.tap() if self.name == "phone" else control.click()

    def present(self, page):
        if self.name == "print":
            page.evaluate("dispatchEvent(new Event('beforeprint'))")
            page.emulate_media(media="print")
            page.set_viewport_size(PAPER)
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        return page

    def read(self, path, **settings):
        return self.present(self.open(path, **settings))


@pytest.fixture(params=["desktop", "phone", "print"])
def medium(request, visit):
    return Medium(request.param, visit)


@pytest.fixture(params=["desktop", "phone"])
def screen(request, visit):
    return Medium(request.param, visit)


@pytest.fixture
def paper(visit):
    return Medium("print", visit)
