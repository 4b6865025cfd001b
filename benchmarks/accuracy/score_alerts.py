#!/usr/bin/env python3
"""Scores `malcast alerts` on real weekly series to which outbreaks are added.

    score_alerts.py MALCAST WEEKLY.csv...

A case is one series in one week: every second week of the file's last 104 is used, if the series
has 160 weeks of history and a mean of at least 5 over the 8 weeks before.

load    The share of the unchanged cases that raise a `surge`.
caught  The share that raise one after four times that mean is added to the week. A quarter of the
        series get an outbreak at a time.

The peers are the improved Farrington method from R's `surveillance` package, CDC's EARS C1, and a
z-score of the logarithms of the last 26 weeks. Each peer's threshold is set in hindsight to give
the same load, and its figure is the share of outbreaks that it then catches.
"""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from panels import Figures, Panel, rounded
from reference_grams import Array

HISTORY = 160  # The weeks that Farrington's three reference years need.

# Reads lines of an outbreak's count and then a series. For the series' last count and for the
# outbreak's, it prints minus the logarithm of the upper tail probability.
FARRINGTON = """
suppressMessages(library(surveillance))
for (line in readLines("stdin")) {
  y <- as.numeric(strsplit(line, " ")[[1]]); outbreak <- y[1]; y <- y[-1]
  control <- list(range = length(y), b = 3, w = 3, noPeriods = 10, pastWeeksNotIncluded = 26,
    weightsThreshold = 2.58, pThresholdTrend = 1, thresholdMethod = "nbPlugin", limit54 = c(0, 4))
  fit <- suppressWarnings(farringtonFlexible(sts(y, frequency = 52), control))@control
  mu <- fit$mu0Vector[1]; phi <- max(fit$phiVector[1], 1.001)
  cat(-pnbinom(c(y[length(y)], outbreak) - 1, mu = mu, size = mu / (phi - 1),
    lower.tail = FALSE, log.p = TRUE), "\\n")
}
"""


class Case(NamedTuple):
    counts: Array
    with_outbreak: float  # The last count, after the outbreak is added.
    alerts_unchanged: bool
    alerts_on_outbreak: bool


def surges(binary: str, panel: Panel) -> set[str]:
    """The series that surge in the last week."""
    rows, week = panel.run(binary, "alerts"), str(panel.periods[-1])
    return {row["series"] for row in rows if (row["kind"], row["period"]) == ("surge", week)}


def add_outbreak(counts: Array) -> Array:
    return np.append(counts[:-1], counts[-1] + round(4 * counts[-9:-1].mean()))


def cases(binary: str, panel: Panel) -> Iterator[Case]:
    weeks = len(panel.periods)
    for end in range(weeks, max(HISTORY, weeks - 104), -2):
        real = panel.before(end)
        long = {name: y for name, y in real.series.items() if not np.isnan(y[-HISTORY - 1])}
        busy = [name for name, y in long.items() if y[-9:-1].mean() >= 5]
        alerts = surges(binary, real) if busy else set()
        for quarter in filter(None, (busy[first::4] for first in range(4))):
            raised = {name: add_outbreak(long[name]) for name in quarter}
            caught = surges(binary, Panel(real.periods, real.series | raised))
            for name in quarter:
                counts = long[name][-HISTORY - 1 :]
                yield Case(counts, raised[name][-1], name in alerts, name in caught)


# Each peer gives two scores for a case: without the outbreak, and with it.
def ears(case: Case) -> Array:
    last, baseline = np.array([case.counts[-1], case.with_outbreak]), case.counts[-8:-1]
    return np.asarray((last - baseline.mean()) / max(baseline.std(ddof=1), 1))


def log_z_score(case: Case) -> Array:
    last, logs = np.log1p([case.counts[-1], case.with_outbreak]), np.log1p(case.counts[-27:-1])
    return np.asarray((last - logs.mean()) / max(logs.std(ddof=1), 0.1))


def farrington(found: list[Case]) -> list[Array]:
    lines = (" ".join(str(int(n)) for n in (case.with_outbreak, *case.counts)) for case in found)
    text = "\n".join(lines) + "\n"
    output = subprocess.check_output(["Rscript", "-e", FARRINGTON], input=text, text=True)
    return [
        np.array([0 if word in ("NA", "NaN") else float(word) for word in line.split()])
        for line in output.splitlines()
    ]


def score(binary: str, paths: list[Path]) -> Figures:
    found = [case for path in paths for case in cases(binary, Panel.read(path))]
    load = float(np.mean([case.alerts_unchanged for case in found]))
    caught = float(np.mean([case.alerts_on_outbreak for case in found]))
    figures = {"cases": len(found), "load": load, "caught": caught}
    peers = {
        "ears": [ears(case) for case in found],
        "log_z_score": [log_z_score(case) for case in found],
        "farrington": farrington(found),
    }
    for peer, scores in peers.items():
        unchanged, raised = np.array(scores).T
        figures[peer] = float((raised > np.quantile(unchanged, 1 - load, method="higher")).mean())
    return figures


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    print(rounded(score(sys.argv[1], [Path(word) for word in sys.argv[2:]])))
