"""Made-up inputs for the pages."""

import csv
import random
from datetime import date, timedelta

FIRST_WEEK = date(2020, 1, 6)
HOSTILE = ["</script><img src=x onerror=alert(1)>", "=cmd|x", 'say "hi" it\'s <!--', "\x1b[31mred"]


def write_table(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def write_counts(path, series):
    rows = [
        [name, FIRST_WEEK + timedelta(weeks=week), count]
        for name, counts in series.items()
        for week, count in enumerate(counts)
    ]
    return write_table(path, ["unique_id", "ds", "y"], rows)


def noisy_counts(names, weeks):
    chance = random.Random(0)
    levels = {name: chance.lognormvariate(4, 2) for name in names}
    return {
        name: [round(level * chance.lognormvariate(0, 0.4)) for _ in range(weeks)]
        for name, level in levels.items()
    }


def outbreak_counts():
    """Five years of 114 series. One is huge, one rises, one falls, and one surges at the end."""
    chance, weeks = random.Random(0), 260
    means = {f"family-{number:03}": [200 + number] * weeks for number in range(109)}
    means |= {
        "AgentTesla": [500] * weeks,
        "Huge": [1_500_000] * weeks,
        "Rising": [300] * (weeks - 12) + [300 * 1.4**week for week in range(12)],
        "Falling": [9000] * (weeks - 12) + [9000 * 0.8**week for week in range(12)],
        "Surging": [8] * (weeks - 1) + [900],
    }
    return {
        name: [round(chance.gauss(mean, mean**0.5 / 2)) for mean in series]
        for name, series in means.items()
    }


def write_features(path, families, rows_each, spread=1.0):
    """A table of features, in which a family's name decides where its rows lie."""
    chance, columns = random.Random(path.name), 12

    def row(family, number):
        centre = random.Random(family)
        values = [centre.uniform(0, 100) + chance.gauss(0, spread) for _ in range(columns)]
        return [f"{family}-{number}", family, *(round(value, 2) for value in values)]

    header = ["id", "family", *(f"x{column}" for column in range(columns))]
    rows = [row(family, number) for family in families for number in range(rows_each)]
    return write_table(path, header, rows)
