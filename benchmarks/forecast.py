"""Forecasts: the study's grid against scikit-learn, and the default against statsforecast."""

import json
import os
import time
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Bench, Command, Row, Timing

# The first 70% of 272 weeks, less the validation tail, leave the grid 150 rows to train on.
STUDY_WEEKS = 272
WEEKS = 260


def simulate(path: Path, series: int, weeks: int) -> pd.DataFrame:
    """Writes negative binomial counts around drifting levels."""
    random = np.random.default_rng(0)
    drift = random.normal(0, 0.05, (series, weeks)).cumsum(axis=1)
    means = np.exp(random.uniform(0, 6, (series, 1)) + drift)
    frame = pd.DataFrame(
        {
            "unique_id": np.repeat([f"family{index}" for index in range(series)], weeks),
            "ds": np.tile(pd.date_range("2019-01-07", periods=weeks, freq="W-MON"), series),
            "y": random.negative_binomial(10, 10 / (10 + means)).ravel(),
        }
    )
    frame.to_csv(path, index=False)
    return frame


def network(bench: Bench) -> Row:
    """One thread each. malcast's time is its whole run, over the number of networks it trained."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    path = bench.scratch / "one.csv"
    changes = np.diff(np.log1p(simulate(path, 1, STUDY_WEEKS)["y"].to_numpy()))
    scaled = (changes - changes.min()) / np.ptp(changes)
    rows = np.lib.stride_tricks.sliding_window_view(scaled, 4)[:150]
    peer = MLPRegressor(
        hidden_layer_sizes=(4,), batch_size=32, max_iter=500, n_iter_no_change=500, random_state=0
    )
    flags = ["--preset", "paper", "--threads", "1", "--format", "json"]
    grid = bench.time([bench.malcast, "backtest", path, *flags])
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fit = bench.time_call(lambda: peer.fit(rows[:, :3], rows[:, 3]))
    fits = json.loads(grid.stdout)["fits"]
    peers = replace(fit, seconds=fits * fit.seconds, cpu_seconds=fits * fit.cpu_seconds)
    note = f"the peer's time is {fits} times one fit of 3-4-1 relu"
    return Row(f"Fit {fits} networks, 150 rows, 500 epochs", grid, "scikit-learn", peers, note)


def auto_ets(frame: pd.DataFrame) -> Timing:
    """AutoETS without a season, on every core, from a frame that is already in memory."""
    from statsforecast import StatsForecast
    from statsforecast.models import AutoETS

    logs = frame.assign(y=np.log1p(frame["y"]))
    peer = StatsForecast([AutoETS()], freq="W-MON", n_jobs=-1)
    before, started = os.times(), time.perf_counter()
    peer.forecast(df=logs, h=4, level=[80, 95])
    return Timing(time.perf_counter() - started, sum(os.times()[:4]) - sum(before[:4]))


def default(bench: Bench) -> Iterator[Row]:
    """malcast's times include reading and writing CSV."""
    small, large = bench.scratch / "small.csv", bench.scratch / "large.csv"
    frame = simulate(small, 1_000, WEEKS)
    simulate(large, 10_000, WEEKS)
    commands = [[bench.malcast, "forecast", path, "--format", "csv"] for path in (small, large)]
    ours, tenfold = bench.side_by_side([[str(word) for word in words] for words in commands])
    yield Row("Forecast 1,000 series of 260 weeks", ours, "statsforecast AutoETS", auto_ets(frame))
    growth = f"{tenfold.seconds / ours.seconds:.1f} times as long as 1,000"
    yield Row("Forecast 10,000 series of 260 weeks", tenfold, note=growth)
    totals: Command = [bench.malcast, "forecast", small, "--horizon", "13", "--cumulative", "-q"]
    yield Row("Totals of 1,000 series over 13 weeks", bench.time(totals))
    yield Row("Alerts among 1,000 series", bench.time([bench.malcast, "alerts", small, "-q"]))


def run(bench: Bench) -> Iterator[Row]:
    yield network(bench)
    yield from default(bench)
