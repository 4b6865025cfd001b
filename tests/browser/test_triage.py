import csv
import hashlib
import json
import random
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from inputs import write_features
from locators import card, column, grid, row, section, terms
from playwright.sync_api import expect

STRANGERS = 30


@dataclass
class Queue:
    page: Path
    verdicts: list

    def unknown(self):
        return [verdict for verdict in self.verdicts if verdict["family"] == "unknown"]


@pytest.fixture(scope="module")
def queue(malcast, demo, tmp_path_factory):
    """The demo's queue, a script in UTF-16, and more strangers than a table shows."""
    folder, chance = tmp_path_factory.mktemp("triage"), random.Random(0)
    files = shutil.copytree(demo / "queue", folder / "queue")
    for place in range(STRANGERS):
        (files / f"stranger-{place:02}.bin").write_bytes(bytes(chance.choices(range(32), k=3000)))
    (files / "script.ps1").write_text("Write-Host 'An inert line'\r\n" * 20, encoding="utf-16")
    page = folder / "triage.html"
    flags = ["--explain", "--format", "json", "--html", page]
    return Queue(page, json.loads(malcast("classify", "families.model", files, *flags)))


def unfold(medium, page, verdict):
    """What the page says under a sample's name."""
    table = grid(page, "verdicts")
    table.get_by_role("searchbox").fill(verdict["sha256"])
    medium.choose(table.get_by_role("button", name=verdict["sample"]))
    medium.present(page)
    return terms(row(table, verdict["sample"]))


def choose_filter(table, name, choice):
    menu = table.get_by_role("combobox", name=name)
    labels = menu.locator("option").all_text_contents()
    menu.select_option(next(label for label in labels if label.startswith(f"{choice} ")))


def test_it_opens_with_what_needs_a_person(medium, queue):
    page = medium.read(queue.page)
    lead = section(page, "Needs a person").locator(".lead")
    expect(lead).to_have_text(f"{STRANGERS + 5} of {STRANGERS + 11} samples need a person.")
    expect(lead).to_be_in_viewport()
    expect(card(page, "Unknown")).to_be_in_viewport()
    assert set(column(grid(page, "verdicts"), "Verdict")[:25]) == {"unknown"}


def test_the_verdicts_filter_by_verdict_reason_and_cluster(medium, queue):
    page = medium.open(queue.page)
    table = grid(page, "verdicts")
    choose_filter(table, "Verdict", "Alder")
    assert column(table, "Verdict") == ["Alder"]
    choose_filter(table, "Verdict", "unknown")
    choose_filter(table, "Cluster", "1")
    reason = column(table, "Reason")[0]
    choose_filter(table, "Reason", reason)
    medium.present(page)
    assert (column(table, "Cluster"), column(table, "Reason")) == (["1"] * 4, [reason] * 4)
    conditions = f"(Verdict: unknown; Reason: {reason}; Cluster: 1)"
    expect(table.get_by_text(f"4 matches among {STRANGERS + 11} {conditions}")).to_be_visible()


def test_the_unknown_hashes_are_copied_at_once(screen, queue):
    page = screen.open(queue.page, permissions=["clipboard-read", "clipboard-write"])
    screen.choose(card(page, "Unknown").get_by_role("button"))
    screen.choose(page.get_by_role("button", name="Copy hashes"))
    expect(page.get_by_text(f"Copied {STRANGERS + 5}.")).to_be_visible()
    files = [Path(verdict["sample"]) for verdict in queue.unknown()]
    hashes = [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]
    assert sorted(page.evaluate("navigator.clipboard.readText()").split()) == sorted(hashes)


def test_the_filtered_rows_are_saved_as_csv(screen, queue):
    page = screen.open(queue.page)
    choose_filter(grid(page, "verdicts"), "Verdict", "unknown")
    with page.expect_download() as download:
        screen.choose(page.get_by_role("button", name="Save CSV"))
    saved = list(csv.DictReader(download.value.path().read_text().splitlines()))
    hashes = [{it["sample"]: it["sha256"] for it in rows} for rows in (saved, queue.unknown())]
    assert hashes[0] == hashes[1]
    assert [record["cluster"] for record in saved].count("1") == 4


def test_a_member_of_a_cluster_leads_to_its_verdict(medium, queue):
    page = medium.open(queue.page)
    cluster = row(grid(page, "clusters"), "Cluster 1")
    medium.choose(cluster.get_by_role("button", name="Cluster 1"))
    member = cluster.locator("dd").get_by_role("button").last
    medium.choose(member)
    verdict = row(grid(page, "verdicts"), member.inner_text())
    expect(verdict.get_by_role("button").first).to_be_focused()
    expect(verdict).to_be_in_viewport()
    medium.present(page)
    assert "SHA-256" in terms(verdict)
    assert column(grid(page, "verdicts"), "Cluster") == ["1"] * 4


def test_it_shows_the_model(medium, queue):
    model = terms(section(medium.read(queue.page), "Model"))
    assert model["Identity"] == [queue.verdicts[0]["model"]]
    assert model["Trained on"] == ["144 samples of 6 families, and 24 benign samples"]


def test_it_shows_the_layers(medium, queue):
    script = next(it for it in queue.verdicts if it["sample"].endswith("script.ps1"))
    assert unfold(medium, medium.open(queue.page), script)["Layers, outermost first"] == ["utf-16"]


def test_a_name_has_located_evidence_and_several_nearest_samples(medium, queue):
    alder = next(it for it in queue.verdicts if it["family"] == "Alder")
    details = unfold(medium, medium.open(queue.page), alder)
    for line, evidence in zip(details["Evidence"], alder["evidence"], strict=True):
        assert line.startswith(evidence["text"])
        assert re.search(r"at 0x[0-9a-f]+; in Alder: \d+ of 24", line)
    nearest = details["Nearest samples"]
    assert len(set(nearest)) == 3
    assert all(line.startswith("Alder/alder-") for line in nearest)


def test_the_evidence_of_an_unknown_sample_is_said_to_be_for_a_rejected_guess(medium, queue):
    unknown = next(it for it in queue.unknown() if it["evidence"])
    details = unfold(medium, medium.open(queue.page), unknown)
    assert details["Rejected guess"][0].startswith(unknown["guess"])
    assert "Evidence for the rejected guess" in details
    assert "Evidence" not in details


@pytest.fixture(scope="module")
def tables(malcast, tmp_path_factory):
    """Pages on one table with two new families, and on two tables."""
    folder = tmp_path_factory.mktemp("tables")
    known = write_features(folder / "known.csv", ["Ash", "Elm", "Fir", "Oak"], 30)
    malcast("train", known, "-o", folder / "model")
    first = write_features(folder / "first.csv", ["Ash", "Pine", "Yew"], 6)
    second = write_features(folder / "second.csv", ["Teak"], 6)
    malcast("classify", folder / "model", first, "--html", folder / "one.html")
    malcast("classify", folder / "model", first, second, "--html", folder / "two.html")
    return folder


def test_the_unknown_rows_of_a_table_are_clustered(medium, tables):
    page = medium.read(tables / "one.html")
    expect(card(page, "Unknown")).to_contain_text("2 candidate families")
    assert column(grid(page, "clusters"), "Samples") == ["6", "6"]


def test_rows_that_were_not_clustered_have_no_count_of_candidate_families(medium, tables):
    page = medium.read(tables / "two.html")
    expect(card(page, "Unknown")).to_contain_text("Not clustered")
    expect(section(page, "Candidate families")).to_contain_text("one table at a time")
