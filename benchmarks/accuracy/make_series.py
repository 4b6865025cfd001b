#!/usr/bin/env python3
"""Writes simulated count series, one file for each pattern, for score_forecasts.py.

    make_series.py FOLDER

A file has ten series. Their counts are negative binomial of size 10, around means that start
between 20 and 400, or between 1 and 3 for the low counts.
"""

import sys
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import numpy as np
from panels import Panel
from reference_grams import Array

SERIES = 10
DAYS = [date(2020, 1, 6) + timedelta(days=n) for n in range(420)]
WEEKS = [date(2018, 1, 1) + timedelta(weeks=n) for n in range(260)]
MONTHS = [date(2015 + n // 12, 1 + n % 12, 1) for n in range(96)]


def patterns(random: np.random.Generator) -> Iterator[tuple[str, list[date], Array]]:
    """Each pattern's name, its periods, and the logarithms of its series' means."""

    def levels(low: float = 20, high: float = 400) -> Array:
        return random.uniform(np.log(low), np.log(high), (SERIES, 1))

    def wave(periods: list[date], cycle: float) -> Array:
        phases = random.random((SERIES, 1))
        return 0.6 * np.sin(2 * np.pi * (np.arange(len(periods)) / cycle + phases))

    shape = (SERIES, len(WEEKS))
    shifts = random.normal(0, 1, shape) * (random.random(shape) < 0.02)
    slopes = random.uniform(-0.01, 0.01, (SERIES, 1))
    weekends = np.log([0.2 if day.weekday() >= 5 else 1 for day in DAYS])
    yield "steady", WEEKS, levels() + np.zeros(shape)
    yield "random_walk", WEEKS, levels() + random.normal(0, 0.1, shape).cumsum(1)
    yield "level_shifts", WEEKS, levels() + shifts.cumsum(1)
    yield "trends", WEEKS, levels() + slopes * np.arange(len(WEEKS))
    yield "low_counts", WEEKS, levels(1, 3) + np.zeros(shape)
    yield "seasonal_days", DAYS, levels() + weekends
    yield "seasonal_weeks", WEEKS, levels() + wave(WEEKS, 365.25 / 7)
    yield "seasonal_months", MONTHS, levels() + wave(MONTHS, 12)


def write(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(0)
    for name, periods, log_means in patterns(random):
        counts = random.negative_binomial(10, 10 / (10 + np.exp(log_means)))
        series = {f"family{index}": row for index, row in enumerate(counts)}
        Panel(periods, series).write(folder / f"simulated_{name}.csv")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    write(Path(sys.argv[1]))
