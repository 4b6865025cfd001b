import json

import pytest
from inputs import write_features
from locators import assert_drawn, card, column, grid, number, section
from playwright.sync_api import expect

# The cells whose text is not within the width of the paper.
OFF_THE_PAPER = """cells => cells.filter(cell => {
    const range = new Range();
    range.selectNodeContents(cell);
    const {left, right} = range.getBoundingClientRect();
    return left < 0 || right > innerWidth;
}).map(cell => cell.textContent)"""


def evaluate(malcast, folder, families, *flags):
    """The page and the best result, for families that overlap."""
    names = [f"Trojan.Downloader.{place:02}" for place in range(families)]
    table = write_features(folder / "features.csv", names, 12, spread=25)
    page = folder / "evaluation.html"
    result = json.loads(malcast("evaluate", table, *flags, "--format", "json", "--html", page))
    return page, result["results"][result["best"]]


@pytest.fixture(scope="module")
def widest(malcast, tmp_path_factory):
    return evaluate(malcast, tmp_path_factory.mktemp("widest"), 24, "--learner", "naive-bayes")


@pytest.fixture(scope="module")
def unseen(malcast, tmp_path_factory):
    return evaluate(malcast, tmp_path_factory.mktemp("unseen"), 6, "--unseen")


def test_the_confusion_matrix_prints_whole(screen, widest):
    page = screen.open(widest[0])
    matrix = grid(page, "confusion matrix")
    assert matrix.locator("td").count() == 24 * 24
    screen.print(page)
    assert matrix.locator("th, td").evaluate_all(OFF_THE_PAPER) == []
    assert number(matrix.locator("td").first.evaluate("it => getComputedStyle(it).fontSize")) >= 8


def test_the_list_of_mistakes_that_replaces_a_larger_matrix_prints_whole(paper, malcast, tmp_path):
    path, result = evaluate(malcast, tmp_path, 40, "--learner", "naive-bayes")
    counts = column(grid(paper.read(path), "mistakes"), "Samples")
    assert len(counts) > 25
    assert sum(map(int, counts)) == result["errors"]


def test_the_two_figures_for_called_unknown_are_explained(medium, unseen):
    path, result = unseen
    page = medium.read(path)
    summary, hidden = (f"{it['refused']:.1%}" for it in (result, result["unseen"]))
    assert summary != hidden
    expect(card(page, "Called unknown")).to_contain_text(summary)
    note = section(page, "Unseen families").get_by_text(f"The summary's {summary} called unknown")
    expect(note).to_be_visible()
    expect(note).to_contain_text(f"The {hidden} here comes only from models that lacked")


def test_it_draws_the_risk_coverage_curve(medium, unseen):
    assert_drawn(section(medium.read(unseen[0]), "Risk and coverage").locator("figure"), 1)
