"""What all pages share: their width, their tables, and how they write names."""

import re
import shutil

import pytest
from inputs import HOSTILE, write_counts, write_table
from locators import assert_drawn, column, grid, number
from playwright.sync_api import expect

PAGES = ["report.html", "evaluation.html", "triage.html"]
TABLES = [
    ("report.html", "series", "Forecast"),
    ("evaluation.html", "families", "Samples"),
    ("triage.html", "verdicts", "Similarity"),
]
# The numbers that show only in part, in the cards and wherever a table is scrolled to.
CUT_NUMBERS = """async () => {
    const cut = new Set();
    const check = (cell, from, to) => {
        const range = new Range();
        range.selectNodeContents(cell);
        const {left, right} = range.getBoundingClientRect();
        const shown = Math.min(right, to) - Math.max(left, from);
        const isMasked = getComputedStyle(cell).color === "rgba(0, 0, 0, 0)";
        if (shown > 1 && shown < right - left - 1 && !isMasked) cut.add(cell.textContent);
    };
    for (const value of document.querySelectorAll(".cards .value")) {
        const {left, right} = value.getBoundingClientRect();
        check(value, left, right);
    }
    for (const scroller of document.querySelectorAll(".scroll")) {
        for (let x = 0; x <= scroller.scrollWidth - scroller.clientWidth; x += 37) {
            scroller.scrollLeft = x;
            await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
            const [from, to] = [scroller.querySelector("th"), scroller]
                .map(it => it.getBoundingClientRect().right);
            scroller.querySelectorAll("td[data-key]").forEach(cell => check(cell, from, to));
        }
    }
    return [...cut];
}"""
# Where on its line each of some texts begins, within an element that has one text node.
LEFT_EDGES = """(element, texts) => texts.map(text => {
    const [range, node] = [new Range(), element.firstChild];
    range.setStart(node, node.data.indexOf(text));
    range.setEnd(node, node.data.indexOf(text) + text.length);
    const {top, left} = range.getBoundingClientRect();
    return [Math.round(top / 10), left];
})"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("name", PAGES[:2])
def test_charts_are_drawn(medium, demo, name, scheme):
    assert_drawn(medium.read(demo / name, color_scheme=scheme).locator(".charts figure"), 2)


@pytest.mark.parametrize("name", PAGES)
def test_a_page_fits_its_medium_and_cuts_no_number(medium, demo, name):
    page = medium.read(demo / name)
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    assert page.evaluate(CUT_NUMBERS) == []


def test_numbers_in_the_millions_are_not_cut(medium, outbreak):
    page = medium.read(outbreak)
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    assert page.evaluate(CUT_NUMBERS) == []


@pytest.mark.parametrize(("name", "table"), [it[:2] for it in TABLES])
def test_a_rows_name_stays_in_view_when_its_table_scrolls(medium, demo, name, table):
    first = grid(medium.read(demo / name), table).locator("tbody tr").first
    first.locator("td").last.scroll_into_view_if_needed()
    first.evaluate("row => row.closest('.scroll').scrollLeft = 9999")
    expect(first.locator("td").last).to_be_in_viewport(ratio=0.9)
    expect(first.locator("th")).to_be_in_viewport(ratio=0.9)


def test_a_table_says_when_it_has_more_columns_than_fit(medium, demo):
    hint = grid(medium.read(demo / "report.html"), "series").get_by_text("Scroll sideways")
    expect(hint).to_be_visible(visible=medium.name == "phone")


@pytest.mark.parametrize(("name", "table", "heading"), TABLES)
def test_tables_sort(screen, demo, name, table, heading):
    table = grid(screen.open(demo / name), table)
    first = table.locator("thead th").first.inner_text()
    names = sorted(column(table, first), key=str.lower)
    numbers = sorted(map(number, column(table, heading)))
    for expected in (numbers[::-1], numbers):
        table.get_by_role("button", name=heading).press("Enter")
        assert list(map(number, column(table, heading))) == expected
    for expected in (names, names[::-1]):
        screen.choose(table.locator("thead button").first)
        assert column(table, first) == expected


def test_the_footer_counts_the_matches(medium, outbreak):
    page = medium.open(outbreak)
    table = grid(page, "series")
    expect(table.get_by_text("Showing 25 of 115.")).to_be_visible()
    table.get_by_role("searchbox").fill("family-")
    medium.present(page)
    expect(table.get_by_text("Showing 25 of 109 matches among 115")).to_be_visible()


def test_a_search_ignores_case_and_spaces(medium, outbreak):
    page = medium.open(outbreak)
    grid(page, "series").get_by_role("searchbox").fill("agent tesla")
    assert column(grid(medium.present(page), "series"), "Series") == ["AgentTesla"]


def test_the_controls_agree_with_the_table_after_back(screen, demo):
    page = screen.open(demo / "triage.html")
    table = grid(page, "verdicts")
    table.get_by_role("combobox", name="Verdict").select_option(index=1)
    table.get_by_role("searchbox").press_sequentially("new-01")
    page.goto("about:blank")
    page.go_back()
    screen.present(page)
    expect(table.get_by_role("searchbox")).to_have_value("")
    expect(table.get_by_role("combobox", name="Verdict")).to_have_value("all")
    assert len(column(table, "Sample")) == 10


def test_the_focus_stays_in_the_table_after_the_last_show_more(screen, outbreak):
    table = grid(screen.open(outbreak), "series")
    table.get_by_role("button", name="Show more").press("Enter")
    assert len(column(table, "Series")) == 115
    expect(table.locator("tbody").nth(25).get_by_role("button")).to_be_focused()


@pytest.fixture(scope="module")
def right_to_left(malcast, tmp_path_factory):
    folder = tmp_path_factory.mktemp("right-to-left")
    series = {"שלום": [50] * 30 + [900] * 3, "a\u202egnp.exe": [50] * 30 + [500] * 3}
    malcast("report", write_counts(folder / "c.csv", series), "-o", folder / "report.html")
    return folder / "report.html"


def test_a_name_cannot_reorder_the_text_around_it(medium, right_to_left):
    page = medium.read(right_to_left)
    assert "\u202e" not in page.locator("main").text_content()
    assert r"a\u{202e}gnp.exe" in column(grid(page, "series"), "Series")
    drivers = page.get_by_text("The largest changes from recent counts")
    figure = re.search(r"שלום\W+(\d+)", drivers.inner_text())[1]
    name_edge, figure_edge = drivers.evaluate(LEFT_EDGES, ["שלום", figure])
    assert name_edge < figure_edge


def test_hostile_families_stay_text_in_evaluation_and_triage(visit, demo, malcast, tmp_path):
    folders = zip(HOSTILE, sorted((demo / "samples").iterdir()), strict=False)
    rows = [[path.name, family] for family, folder in folders for path in folder.iterdir()]
    labels = ["samples", "--labels", write_table(tmp_path / "labels.csv", ["file", "family"], rows)]
    shutil.copy(demo / "samples/Alder/alder-01.bin", tmp_path / "<img src=x onerror=alert(2)>")
    shutil.copy(demo / "samples/Alder/alder-02.bin", tmp_path / "<img\u202egnp.exe")
    malcast("evaluate", *labels, "--html", tmp_path / "evaluation.html")
    malcast("train", *labels, "-o", tmp_path / "model")
    queue = ["queue", *tmp_path.glob("<img*")]
    malcast("classify", tmp_path / "model", *queue, "--html", tmp_path / "triage.html")
    without_colours = {family.replace("\x1b[31m", "") for family in HOSTILE}
    for name in PAGES[1:]:
        page = visit(tmp_path / name)
        assert set(column(grid(page, "families"), "Family")) == without_colours
        assert page.locator("img").count() == 0
        assert "\u202e" not in page.locator("main").inner_text()
