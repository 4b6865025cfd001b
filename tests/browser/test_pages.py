import csv
import io
import random
import shutil
import struct
from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

PAGES = ["report.html", "evaluation.html", "triage.html"]
HOSTILE = ["</script><img src=x onerror=alert(1)>", "=cmd|x", 'say "hi" it\'s <!--', "\x1b[31mred"]
# Axes and text are grey, so a pixel with a strong hue belongs to a line or a fan.
COLOURED_PIXELS = """canvas => {
    const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    let count = 0;
    for (let i = 0; i < data.length; i += 4) {
        count += data[i + 3] && Math.abs(data[i] - data[i + 2]) > 60;
    }
    return count;
}"""


def grid(page, name):
    return page.locator(".grid", has=page.get_by_role("region", name=name, exact=True))


def column(table, heading):
    place = table.locator("thead th").all_inner_texts().index(heading)
    return table.locator(f"tbody tr:first-child > :nth-child({place + 1})").all_text_contents()


def assert_drawn(charts, at_least):
    assert charts.count() >= at_least
    for chart in charts.all():
        assert chart.locator(".uplot canvas").evaluate(COLOURED_PIXELS) > 20


def write_counts(path, names, weeks):
    chance = random.Random(0)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["unique_id", "ds", "y"])
        for name in names:
            level = chance.lognormvariate(4, 2)
            for week in range(weeks):
                count = round(level * chance.lognormvariate(0, 0.4))
                writer.writerow([name, date(2020, 1, 6) + timedelta(weeks=week), count])
    return path


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("name", PAGES[:2])
def test_charts_are_drawn(visit, demo, name, scheme):
    assert_drawn(visit(demo / name, color_scheme=scheme).locator(".charts figure"), 2)


@pytest.mark.parametrize("name", PAGES)
def test_a_page_fits_a_phone(visit, demo, name):
    page = visit(demo / name, viewport={"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.parametrize(
    ("name", "table", "heading"),
    [
        ("report.html", "series", "Forecast"),
        ("evaluation.html", "families", "Samples"),
        ("triage.html", "verdicts", "Similarity"),
    ],
)
def test_tables_sort_and_search(visit, demo, name, table, heading):
    table = grid(visit(demo / name), table)
    first = table.locator("thead th").first.inner_text()
    names = column(table, first)
    numbers = sorted(float(text) for text in column(table, heading))
    for expected in (numbers[::-1], numbers):
        table.get_by_role("button", name=heading).press("Enter")
        assert [float(text) for text in column(table, heading)] == expected
    for expected in (sorted(names, key=str.lower), sorted(names, key=str.lower, reverse=True)):
        table.locator("thead button").first.click()
        assert column(table, first) == expected
    table.get_by_role("searchbox").fill(names[-1].upper())
    assert column(table, first) == [names[-1]]


def test_the_report_shows_the_figures_of_the_forecast_command(visit, demo, malcast):
    output = malcast("forecast", "--db", "sightings.db", "--by", "family", "--format", "csv")
    expected = {}
    for row in csv.DictReader(io.StringIO(output)):
        expected.setdefault(row["series"], f"{float(row['forecast']):,.0f}")
    table = grid(visit(demo / "report.html"), "series")
    assert dict(zip(column(table, "Series"), column(table, "Forecast"), strict=True)) == expected


def test_a_series_unfolds_into_a_chart_that_the_pointer_and_the_keys_read(visit, demo):
    table = grid(visit(demo / "report.html"), "series")
    table.get_by_role("button", name="Cedar").click()
    chart = table.locator("figure:visible")
    assert_drawn(chart, 1)
    expect(chart.locator(".legend")).to_contain_text("Surge")
    chart.locator(".plot").press("End")
    expect(chart.locator(".readout")).to_contain_text("80% range: ")
    chart.locator(".u-over").hover()
    expect(chart.locator(".readout")).to_contain_text("Count: ")


def test_a_chart_saves_as_a_slide(visit, demo):
    page = visit(demo / "report.html")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save image").first.click()
    image = download.value.path().read_bytes()
    assert (image[1:4], struct.unpack(">II", image[16:24])) == (b"PNG", (1280, 720))


def test_triage_gives_evidence_and_clusters_the_unknowns(visit, demo):
    page = visit(demo / "triage.html")
    assert column(grid(page, "clusters"), "Samples") == ["4"]
    verdicts = grid(page, "verdicts")
    verdicts.get_by_role("searchbox").fill("Alder/alder")
    named = verdicts.locator("tbody", has_not_text="unknown").first
    named.get_by_role("button").click()
    expect(named.get_by_text("Evidence").first).to_be_visible()


def test_the_paper_preset_adds_the_figures_of_the_study(visit, malcast, tmp_path):
    counts, path = write_counts(tmp_path / "c.csv", ["Trojan"], 80), tmp_path / "paper.html"
    pinned = ["--lags", 3, "--hidden", 4, "--activation", "relu", "--optimiser", "adamax"]
    malcast("report", counts, "--preset", "paper", *pinned, "-o", path)
    page = visit(path)
    assert_drawn(page.locator(".charts figure", has_text="Fitted"), 2)
    assert column(grid(page, "variance ratios"), "q") == ["2", "4", "8", "16"]


def test_hostile_names_stay_text_in_the_report(visit, malcast, tmp_path):
    counts, path = write_counts(tmp_path / "c.csv", HOSTILE, 40), tmp_path / "hostile.html"
    malcast("report", counts, "--title", HOSTILE[0], "-o", path)
    page = visit(path)
    table = grid(page, "series")
    for button in table.locator("tbody button").all()[::-1]:
        button.click()
    assert set(table.locator("figcaption span").all_text_contents()) > set(HOSTILE)
    assert (page.title(), page.locator("img").count()) == (HOSTILE[0], 0)


def test_hostile_families_stay_text_in_evaluation_and_triage(visit, demo, malcast, tmp_path):
    with (tmp_path / "labels.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["file", "family"])
        for family, folder in zip(HOSTILE, sorted((demo / "samples").iterdir()), strict=False):
            writer.writerows([path.name, family] for path in folder.iterdir())
    shutil.copy(demo / "samples/Alder/alder-01.bin", tmp_path / "<img src=x onerror=alert(2)>")
    labels = ["samples", "--labels", tmp_path / "labels.csv"]
    malcast("evaluate", *labels, "--html", tmp_path / "evaluation.html")
    malcast("train", *labels, "-o", tmp_path / "model")
    queue = ["queue", *tmp_path.glob("<img*")]
    malcast("classify", tmp_path / "model", *queue, "--html", tmp_path / "triage.html")
    without_colours = {family.replace("\x1b[31m", "") for family in HOSTILE}
    for name in PAGES[1:]:
        page = visit(tmp_path / name)
        assert set(column(grid(page, "families"), "Family")) == without_colours
        assert page.locator("img").count() == 0


def test_a_thousand_series_fit_five_megabytes_and_can_be_searched(visit, malcast, tmp_path):
    names = [f"family-{number:04}" for number in range(1000)]
    path = tmp_path / "large.html"
    malcast("report", write_counts(tmp_path / "c.csv", names, 260), "-o", path)
    assert path.stat().st_size < 5_000_000
    table = grid(visit(path), "series")
    table.get_by_role("button", name="Show more").click()
    assert len(column(table, "Series")) > 200
    table.get_by_role("searchbox").fill("family-0999")
    table.get_by_role("button", name="family-0999").click()
    assert_drawn(table.locator("figure:visible"), 1)
