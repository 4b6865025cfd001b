#!/usr/bin/env python3
"""Measures the calibration of the probabilities that `malcast forecast --above N` gives.

    score_chances.py MALCAST SERIES.csv...

Each file is cut at up to eight origins, five periods apart. At each, N is the 20th, 50th and 80th
percentile of the active series' recent medians. The probabilities are put in five bins, and each
bin's mean is compared with the share of its counts that did exceed N.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from panels import Panel, rounded
from score_forecasts import HORIZON, active

BINS = 5


def chances(binary: str, panel: Panel) -> Iterator[tuple[float, bool]]:
    """Each stated probability, and whether the count exceeded N."""
    indexes = {str(period): index for index, period in enumerate(panel.periods)}
    for origin in range(len(panel.periods) - HORIZON, 40, -5)[:8]:
        past = panel.before(origin)
        medians = {name: np.median(y[-12:][y[-12:] > 0]) for name, y in active(past).items()}
        if not medians:
            continue
        for above in np.unique(np.quantile(list(medians.values()), [0.2, 0.5, 0.8])):
            for row in past.run(binary, "forecast", f"--horizon={HORIZON}", f"--above={above}"):
                if row["series"] in medians:
                    count = panel.series[row["series"]][indexes[row["period"]]]
                    yield float(row["chance"]), count > above


def report(binary: str, paths: list[Path]) -> None:
    cases = np.array([case for path in paths for case in chances(binary, Panel.read(path))])
    bins = np.minimum(BINS * cases[:, 0], BINS - 1).astype(int)
    for index in np.unique(bins):
        members = cases[bins == index]
        stated, happened = members.mean(0).tolist()
        print(rounded({"cases": len(members), "stated": stated, "happened": happened}))


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    report(sys.argv[1], [Path(word) for word in sys.argv[2:]])
