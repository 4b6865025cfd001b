import base64
import csv
import io
import random
import re
import struct
from datetime import date, timedelta

import pytest
from inputs import FIRST_WEEK, HOSTILE, noisy_counts, write_counts, write_table
from locators import assert_drawn, card, column, grid, number, row, section, terms
from playwright.sync_api import expect

# The share of a picture's width that the blue of the forecast spans, below any legend.
FORECAST_SHARE = """async ([source, top]) => {
    const image = Object.assign(new Image(), {src: source});
    await image.decode();
    const {width, height} = image;
    const context = new OffscreenCanvas(width, height).getContext("2d");
    context.drawImage(image, 0, 0);
    const {data} = context.getImageData(0, top, width, height - top);
    let [left, right] = [width, 0];
    for (let i = 0; i < data.length; i += 4) {
        if (data[i + 3] > 20 && data[i + 2] - data[i] > 100 && data[i + 2] > data[i + 1]) {
            [left, right] = [Math.min(left, i / 4 % width), Math.max(right, i / 4 % width)];
        }
    }
    return (right - left) / width;
}"""


def forecast_share(figure):
    picture = figure.locator(".uplot canvas").evaluate("canvas => canvas.toDataURL()")
    return figure.page.evaluate(FORECAST_SHARE, [picture, 0])


def opening_chart(page):
    return section(page, "Outlook").locator("figure")


def records(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture(scope="module")
def log_report(malcast, tmp_path_factory):
    """Hosts by site in a detection log, with an early and a late outage."""
    folder, chance = tmp_path_factory.mktemp("log"), random.Random(0)
    rows = [
        [f"{FIRST_WEEK + timedelta(day)} 09:{minute:02}", family, f"pc{chance.randrange(99)}", site]
        for day in range(7 * 120)
        for minute, (family, site) in enumerate([("Emotet", "HQ"), ("Emotet", "Lab"), ("X", "HQ")])
    ]
    log = write_table(folder / "edr.csv", ["time", "family", "host", "site"], rows)
    store, page = ["--db", folder / "logs.db"], folder / "report.html"
    malcast("ingest", log, *store)
    choice = [
        "--count",
        "hosts",
        "--by",
        "site",
        "--where",
        "family=Emotet",
        "--timezone",
        "Europe/Berlin",
    ]
    outages = ["--outage", "2020-03-02..2020-03-15", "--outage", "2022-03-28..2022-04-03"]
    malcast("report", *store, *choice, *outages, "-o", page, SOURCE_DATE_EPOCH="1651000000")
    return page


def test_it_says_what_it_counts_from_which_sources_and_when_it_was_made(medium, log_report):
    page = medium.read(log_report)
    expect(page.locator("header .note")).to_have_text(
        "Hosts per week by site, where family is Emotet, from edr. "
        "The counts end on 24 Apr 2022. Made on 26 Apr 2022."
    )
    expect(page.locator("header .note")).to_be_in_viewport()
    expect(page.locator(".lead").first).to_contain_text(re.compile(r"Expect about \d+ hosts for"))
    scope = terms(section(page, "What is counted"))
    assert scope["Counted"][0].startswith("Hosts: each host counts once in a period")
    assert (scope["Sources"], scope["Time zone"]) == (["edr"], ["Europe/Berlin"])


def test_notes_about_past_years_are_set_apart_from_recent_ones(medium, log_report):
    page = medium.open(log_report)
    earlier = page.get_by_text("from the week of 2 Mar 2020 to the week of 9 Mar 2020")
    expect(earlier).to_be_hidden()
    medium.choose(page.get_by_text("Earlier outages and changes of source (1)"))
    medium.present(page)
    expect(earlier).to_be_visible()
    expect(opening_chart(page).locator(".legend")).to_contain_text("Outage")
    expect(section(page, "What changed").get_by_role("listitem")).to_have_text(
        [re.compile("Nothing was collected for the week of 28 Mar 2022")]
    )


def test_a_chart_opens_on_the_recent_past(medium, outbreak):
    chart = opening_chart(medium.read(outbreak))
    assert forecast_share(chart) * chart.locator(".uplot canvas").bounding_box()["width"] > 30


def test_buttons_show_more_history_by_pointer_touch_and_keyboard(screen, outbreak):
    chart = opening_chart(screen.open(outbreak))
    year, everything = (chart.get_by_role("button", name=name) for name in ("1 year", "All"))
    opening = forecast_share(chart)
    screen.choose(everything)
    expect(everything).to_have_attribute("aria-pressed", "true")
    whole = forecast_share(chart)
    year.press("Enter")
    expect(year).to_have_attribute("aria-pressed", "true")
    assert opening > forecast_share(chart) > whole
    assert min(everything.bounding_box()[side] for side in ("width", "height")) >= 24


# Four weeks are forecast, beside 13 of history or all 260.
ZOOMS = [("3 months", 0.1, 0.3), ("All", 0.005, 0.03)]


@pytest.mark.parametrize(("span", "least", "most"), ZOOMS)
def test_printing_keeps_the_zoom(medium, outbreak, span, least, most):
    page = medium.open(outbreak)
    medium.choose(opening_chart(page).get_by_role("button", name=span))
    page.pdf()
    assert least < forecast_share(opening_chart(medium.present(page))) < most


@pytest.mark.parametrize(("span", "least", "most"), ZOOMS)
def test_a_saved_image_is_a_slide_that_keeps_the_zoom(screen, outbreak, span, least, most):
    page = screen.open(outbreak)
    screen.choose(opening_chart(page).get_by_role("button", name=span))
    with page.expect_download() as download:
        screen.choose(opening_chart(page).get_by_role("button", name="Save image"))
    image = download.value.path().read_bytes()
    assert (image[1:4], struct.unpack(">II", image[16:24])) == (b"PNG", (1280, 720))
    picture = "data:image/png;base64," + base64.b64encode(image).decode()
    assert least < page.evaluate(FORECAST_SHARE, [picture, 140]) < most


def test_sorting_by_change_puts_rising_series_first(medium, outbreak):
    page = medium.open(outbreak)
    table = grid(page, "series")
    medium.choose(table.get_by_role("button", name="Expected change"))
    medium.present(page)
    changes = dict(zip(column(table, "Series"), column(table, "Expected change"), strict=True))
    assert "Rising" in list(changes)[:2]
    assert "Falling" not in changes
    numbers = [number(text) for text in changes.values()]
    assert numbers == sorted(numbers, reverse=True)


def test_a_surging_series_does_not_read_as_a_fall(medium, outbreak):
    page = medium.open(outbreak)
    table = grid(page, "series")
    table.get_by_role("searchbox").fill("Surging")
    medium.present(page)
    # It is expected to return to its usual 8, which is no change.
    assert abs(number(column(table, "Expected change")[0])) <= 2
    assert re.fullmatch(r"surge \+[89]\d\d", column(table, "Alert")[0])


@pytest.fixture(scope="module")
def top_report(malcast, outbreak):
    page = outbreak.with_name("top.html")
    malcast("report", outbreak.with_name("counts.csv"), "--top", 2, "-o", page)
    return page


def test_a_name_under_what_changed_opens_its_chart_even_beyond_top(medium, top_report):
    page = medium.open(top_report)
    assert "Surging" not in column(grid(page, "series"), "Series")
    surge = row(grid(page, "alerts"), "Surging")
    medium.choose(surge.get_by_role("button", name="Surging"))
    medium.present(page)
    assert_drawn(surge.locator("figure:visible"), 1)
    expect(surge.locator(".legend")).to_contain_text("Surge")


def test_a_change_is_the_difference_of_the_figures_beside_it(paper, outbreak):
    table = grid(paper.read(outbreak), "series")
    headings = ("Forecast", "Recent level", "Expected change")
    forecasts, levels, changes = ([*map(number, column(table, it))] for it in headings)
    assert changes == [one - other for one, other in zip(forecasts, levels, strict=True)]


def test_a_history_too_short_for_a_recent_level_shows_no_change(visit, malcast, tmp_path):
    rows = [[name, f"2025-03-0{day}", 40] for name in ("Ash", "Elm") for day in (3, 4, 5)]
    counts = write_table(tmp_path / "c.csv", ["unique_id", "ds", "y"], rows)
    malcast("report", counts, "-o", tmp_path / "short.html")
    page = visit(tmp_path / "short.html")
    assert column(grid(page, "series"), "Expected change") == [""] * 3
    expect(section(page, "Outlook")).to_contain_text("short history")
    expect(section(page, "Outlook")).not_to_contain_text("largest changes")


def test_an_earlier_alert_is_listed_apart(medium, demo):
    page = medium.open(demo / "report.html")
    assert "Rowan" not in column(grid(page, "alerts"), "Series")
    medium.choose(page.get_by_text("Earlier alerts"))
    expect(medium.present(page).get_by_text("Rowan: stopped")).to_be_visible()


def test_it_shows_the_figures_of_the_forecast_command(visit, demo, malcast):
    output = malcast("forecast", "--db", "sightings.db", "--by", "family", "--format", "csv")
    expected = {}
    for record in records(output):
        expected.setdefault(record["series"], f"{float(record['forecast']):,.0f}")
    table = grid(visit(demo / "report.html"), "series")
    assert dict(zip(column(table, "Series"), column(table, "Forecast"), strict=True)) == expected


def test_it_shows_the_running_week_the_comparisons_and_the_drivers(medium, demo):
    page = medium.read(demo / "report.html")
    outlook = section(page, "Outlook")
    for words in ("stale", "so far", "the recent level", "a year before", "Cedar (+"):
        expect(outlook).to_contain_text(words)
    expect(outlook).not_to_contain_text("this week")
    assert column(grid(page, "forecasts"), "Note")[0].startswith("Running")


@pytest.fixture(scope="module")
def quarter(malcast, demo, tmp_path_factory):
    """A report on the total of 13 weeks, and the last row that `forecast` gives for it."""
    page = tmp_path_factory.mktemp("quarter") / "report.html"
    asked = ["--db", "sightings.db", "--by", "family", "--horizon", 13]
    asked += ["--cumulative", "--above", 3500, "--level", 50]
    malcast("report", *asked, "-o", page)
    rows = records(malcast("forecast", *asked, "--format", "csv"))
    return page, [record for record in rows if record["series"] == "all"][-1]


def test_it_shows_totals_chances_and_further_intervals(medium, quarter):
    path, expected = quarter
    page = medium.read(path)
    total, low, high = (f"{float(expected[key]):,.0f}" for key in ("forecast", "lo_50", "hi_50"))
    expect(page.locator(".lead").first).to_contain_text(f"Expect about {total} ")
    chance = card(page, "Chance above 3,500").locator(".value").inner_text()
    assert number(chance) == pytest.approx(100 * float(expected["chance"]), abs=1)
    assert column(grid(page, "cumulative totals"), "50% interval")[-1] == f"{low} to {high}"
    assert_drawn(section(page, "Week by week").locator("figure"), 1)


@pytest.fixture(scope="module")
def recorded_report(malcast, tmp_path_factory):
    """The third of three weekly reports that record their forecasts."""
    folder = tmp_path_factory.mktemp("recorded")
    store = ["--db", folder / "store.db", "--record", "-o", folder / "report.html"]
    for day in (date(2025, 11, 3), date(2025, 11, 10), date(2025, 11, 17)):
        malcast("report", "counts.csv", "--as-of", day, "--horizon", 1, *store)
    return folder / "report.html"


def test_it_shows_the_track_record_of_issued_forecasts(medium, recorded_report):
    page = medium.read(recorded_report)
    expect(card(page, "80% intervals held")).to_contain_text("of 2 issued forecasts")
    assert sorted(column(grid(page, "issued"), "Week")) == ["2025-11-03", "2025-11-10"]


def test_the_pointer_and_the_keys_read_a_chart(visit, demo):
    table = grid(visit(demo / "report.html"), "series")
    table.get_by_role("button", name="Cedar").click()
    chart = table.locator("figure:visible")
    chart.locator(".plot").press("End")
    expect(chart.locator(".readout")).to_contain_text("80% interval: ")
    chart.locator(".u-over").hover()
    expect(chart.locator(".readout")).to_contain_text(re.compile(r"Count\W+\d"))


def test_the_paper_preset_adds_the_figures_of_the_study(visit, malcast, tmp_path):
    counts = write_counts(tmp_path / "c.csv", noisy_counts(["Trojan"], 80))
    pinned = ["--lags", 3, "--hidden", 4, "--activation", "relu", "--optimiser", "adamax"]
    malcast("report", counts, "--preset", "paper", *pinned, "-o", tmp_path / "paper.html")
    page = visit(tmp_path / "paper.html")
    assert_drawn(page.locator(".charts figure", has_text="Fitted"), 2)
    assert column(grid(page, "variance ratios"), "q") == ["2", "4", "8", "16"]


def test_hostile_names_stay_text(visit, malcast, tmp_path):
    counts = write_counts(tmp_path / "c.csv", noisy_counts(HOSTILE, 40))
    malcast("report", counts, "--title", HOSTILE[0], "-o", tmp_path / "hostile.html")
    page = visit(tmp_path / "hostile.html")
    table = grid(page, "series")
    for button in table.locator("tbody button").all()[::-1]:
        button.click()
    spelled_out = {name.replace("\x1b", r"\u{1b}") for name in HOSTILE}
    assert set(table.locator("figcaption span").all_text_contents()) > spelled_out
    assert (page.title(), page.locator("img").count()) == (HOSTILE[0], 0)


def test_a_thousand_series_fit_five_megabytes_and_can_be_searched(visit, malcast, tmp_path):
    names = [f"family-{place:04}" for place in range(1000)]
    path = tmp_path / "large.html"
    malcast("report", write_counts(tmp_path / "c.csv", noisy_counts(names, 260)), "-o", path)
    assert path.stat().st_size < 5_000_000
    table = grid(visit(path), "series")
    more = table.get_by_role("button", name="Show more")
    more.press("Enter")
    assert len(column(table, "Series")) > 200
    expect(more).to_be_focused()
    table.get_by_role("searchbox").fill("family-0999")
    table.get_by_role("button", name="family-0999").click()
    assert_drawn(table.locator("figure:visible"), 1)
