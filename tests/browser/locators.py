"""The parts of a page, as a reader finds them."""

import re

# Axes and text are grey, so a pixel with a strong hue belongs to a line or an interval.
COLOURED_PIXELS = """canvas => {
    const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    let count = 0;
    for (let i = 0; i < data.length; i += 4) {
        count += data[i + 3] && Math.abs(data[i] - data[i + 2]) > 60;
    }
    return count;
}"""


def section(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True))


def card(page, label):
    return page.locator(".cards > div", has=page.get_by_text(label, exact=True))


def grid(page, name):
    return page.locator(".grid", has=page.get_by_role("region", name=name, exact=True))


def row(table, name):
    return table.locator("tbody", has=table.page.locator("th").get_by_text(name, exact=True))


def column(table, heading):
    place = [text.strip() for text in table.locator("thead th").all_text_contents()].index(heading)
    return table.locator(f"tbody tr:first-child > :nth-child({place + 1})").all_text_contents()


def terms(part):
    """The lines under each term of the description lists that are in view."""
    found, items = {}, part.locator(".terms > :visible")
    for tag, text in items.evaluate_all("all => all.map(it => [it.tagName, it.textContent])"):
        if tag == "DT":
            lines = found.setdefault(text, [])
        else:
            lines.append(text)
    return found


def number(text):
    """The first number in a text."""
    return float(re.search(r"-?[\d.]+", text.replace(",", "").replace("\N{MINUS SIGN}", "-"))[0])


def assert_drawn(charts, at_least):
    assert charts.count() >= at_least
    for chart in charts.all():
        assert chart.locator(".uplot canvas").evaluate(COLOURED_PIXELS) > 20
