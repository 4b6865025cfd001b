#!/usr/bin/env python3
"""Scores `malcast forecast` in a rolling-origin backtest, against the best peer for each file.

    score_forecasts.py MALCAST SERIES.csv... [-- FORECAST_FLAG...]

At each origin, malcast gets a copy of the file that ends there, and forecasts four periods. The
loss is the weighted interval score of log(1 + count), so large and small series weigh the same.
Lower is better. The peers' scores are read from forecast_peers.json, which forecast_peers.py
writes.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from panels import Figures, Outcome, Panel, log_quantiles, mean_over_files, rounded, summarise
from reference_grams import Array

HORIZON = 4
PEER_SCORES = Path(__file__).with_name("forecast_peers.json")

# Gives each active series a row of five quantiles of log(1 + count) for each period ahead.
Forecaster = Callable[[Panel], dict[str, Array]]


def origins(panel: Panel) -> range:
    """The first unseen period of each forecast: up to 30 days, 26 weeks or 18 months."""
    stride, count = {1: (9, 30), 7: (4, 26)}.get(panel.period_days, (2, 18))
    last = len(panel.periods) - HORIZON
    return range(last, max(39, last - stride * count), -stride)


def active(panel: Panel) -> dict[str, Array]:
    """The histories of the series that are scored: those with counts in 6 of 12 recent periods."""
    histories = {name: y[~np.isnan(y)] for name, y in panel.series.items()}
    return {name: y for name, y in histories.items() if len(y) > 12 and (y[-12:] > 0).sum() >= 6}


def score(panel: Panel, forecaster: Forecaster) -> Figures:
    outcomes: list[Outcome] = []
    for origin in origins(panel):
        past = panel.before(origin)
        names = active(past)
        forecasts = forecaster(past) if names else {}
        for name in names:
            actual = np.log1p(panel.series[name][origin : origin + HORIZON])
            outcomes += zip(actual, forecasts[name], strict=True)
    return summarise(outcomes)


def run_malcast(binary: str, flags: list[str], past: Panel) -> dict[str, Array]:
    rows = past.run(binary, "forecast", "--horizon", str(HORIZON), *flags)
    steps = defaultdict(list)
    for row in sorted(rows, key=lambda row: row["period"]):
        if row["period"] <= str(past.periods[-1]):
            sys.exit(f"{row['series']}: {row['period']} was in the input, so it is not a forecast")
        steps[row["series"]].append(log_quantiles(row))
    return {name: np.array(quantiles) for name, quantiles in steps.items()}


def report(binary: str, paths: list[Path], flags: list[str]) -> None:
    peer_scores = json.loads(PEER_SCORES.read_text())
    files = []
    for path in paths:
        if path.stem not in peer_scores:
            sys.exit(f"{path}: the peers have no scores for this file; run forecast_peers.py on it")
        peers = {peer: figures["wis"] for peer, figures in peer_scores[path.stem].items()}
        best = min(peers, key=peers.__getitem__)
        figures = score(Panel.read(path), partial(run_malcast, binary, flags))
        figures["to_best_peer"] = figures["wis"] / peers[best]
        print(path.stem, rounded(figures), "best peer:", best, flush=True)
        files.append(figures | {f"to {peer}": figures["wis"] / wis for peer, wis in peers.items()})
    ratios = [name for name in files[0] if name.startswith("to") and all(name in f for f in files)]
    means = {name: mean_over_files(files, name, geometric=True) for name in ratios}
    means |= {name: mean_over_files(files, name) for name in ("cover_80", "cover_95")}
    print("all", rounded(means))


if __name__ == "__main__":
    words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    if split < 2:
        sys.exit(__doc__)
    report(words[0], [Path(word) for word in words[1:split]], words[split + 1 :])
