import json
import re
import subprocess

import pytest
from inputs import write_features
from locators import assert_drawn, card, column, grid, section
from playwright.sync_api import expect


def read_pdf(pdf, flag):
    command = ["pdftotext", flag, "-", "-"]
    return subprocess.run(command, input=pdf, check=True, capture_output=True).stdout.decode()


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
    rows = grid(page, "confusion matrix").locator("tbody tr").all_inner_texts()
    assert [len(row.split()) for row in rows] == [25] * 24
    pdf = page.pdf(format="A4")
    sheet = next(it for it in read_pdf(pdf, "-layout").split("\f") if "True family" in it)
    printed = [line.split() for line in sheet.splitlines()]
    assert [row for row in rows if row.split() not in printed] == []
    # A browser shrinks the whole page if any part is wider than the paper.
    title = re.search(r'yMin="(\S+)" xMax="\S+" yMax="(\S+)">Classifier<', read_pdf(pdf, "-bbox"))
    assert float(title[2]) - float(title[1]) > 18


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


def test_it_says_how_many_samples_the_accuracy_leaves_out(visit, malcast, tmp_path):
    known = write_features(tmp_path / "known.csv", ["Ash", "Elm"], 12)
    tested = write_features(tmp_path / "tested.csv", ["Ash", "Elm", "Yew"], 5)
    malcast("evaluate", known, "--test", tested, "--html", tmp_path / "page.html")
    summary = section(visit(tmp_path / "page.html"), "Summary")
    expect(summary).to_contain_text("The accuracy leaves out 5 test samples")
