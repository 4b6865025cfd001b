#!/usr/bin/env python3
"""Scores other forecasters by the protocol of score_forecasts.py, and updates forecast_peers.json.

    forecast_peers.py PEER[,PEER...] SERIES.csv...

naive, AutoETS, AutoTheta  From statsforecast, on log(1 + count). Days have a season of 7.
AutoETS-raw                AutoETS on the counts themselves.
AutoETS-yearly             AutoETS with a season of 12. It runs only on months.
smoothing                  Simple exponential smoothing, with intervals from its own past errors.
Chronos-Bolt-small         Amazon's pretrained model, which is downloaded from Hugging Face.

Chronos sees the whole history, and the others see the last 260 periods.
"""

import json
import sys
import warnings
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from panels import LEVELS, Panel, rounded
from reference_grams import Array
from score_forecasts import HORIZON, PEER_SCORES, Forecaster, active, score

HISTORY = 260


def tidy(quantiles: Array) -> Array:
    """Puts the quantiles in order, and raises negative ones to zero."""
    return np.sort(quantiles).clip(0)


def each_series(model: Callable[[Array], Array], past: Panel) -> dict[str, Array]:
    return {name: tidy(model(np.log1p(y[-HISTORY:]))) for name, y in active(past).items()}


def statsforecast(name: str, past: Panel, season: int = 1, raw: bool = False) -> dict[str, Array]:
    from statsforecast import models

    options = {} if name == "Naive" else {"season_length": 7 if past.period_days == 1 else season}

    def model(logs: Array) -> Array:
        y = np.expm1(logs).round() if raw else logs
        found = getattr(models, name)(**options).forecast(y=y, h=HORIZON, level=[80, 95])
        quantiles = np.column_stack(
            [found[k] for k in ("lo-95", "lo-80", "mean", "hi-80", "hi-95")]
        )
        return np.log1p(tidy(quantiles)) if raw else quantiles

    return each_series(model, past)


def smoothing(y: Array) -> Array:
    gains = np.linspace(0.05, 1, 20)
    levels = np.full((len(y), len(gains)), y[0])
    for t in range(1, len(y)):
        levels[t] = levels[t - 1] + gains * (y[t] - levels[t - 1])
    level = levels[:, ((y[1:, None] - levels[:-1]) ** 2).sum(0).argmin()]
    errors = [(y[ahead:] - level[:-ahead])[-104:] for ahead in range(1, HORIZON + 1)]
    offsets = np.array([np.quantile(past, LEVELS) for past in errors])
    offsets[:, 2] = 0
    return np.asarray(level[-1] + offsets)


@cache
def chronos_pipeline() -> Any:
    import torch
    from chronos import BaseChronosPipeline

    torch.set_num_threads(1)
    return BaseChronosPipeline.from_pretrained("amazon/chronos-bolt-small", device_map="cpu")


def chronos(past: Panel) -> dict[str, Array]:
    """Its quantiles end at 0.1 and 0.9, so the 95% interval is extrapolated as for a normal."""
    import torch

    histories = active(past)
    logs = [torch.tensor(y.tolist()).log1p() for y in histories.values()]
    found, _ = chronos_pipeline().predict_quantiles(
        logs, prediction_length=HORIZON, quantile_levels=[0.1, 0.5, 0.9]
    )
    low, median, high = np.moveaxis(found.numpy(), -1, 0)
    lowest, highest = (median + 1.53 * (bound - median) for bound in (low, high))
    quantiles = np.stack([lowest, low, median, high, highest], -1)
    return dict(zip(histories, tidy(quantiles), strict=True))


PEERS: dict[str, Forecaster] = {
    "naive": partial(statsforecast, "Naive"),
    "AutoETS": partial(statsforecast, "AutoETS"),
    "AutoETS-raw": partial(statsforecast, "AutoETS", raw=True),
    "AutoETS-yearly": partial(statsforecast, "AutoETS", season=12),
    "AutoTheta": partial(statsforecast, "AutoTheta"),
    "smoothing": partial(each_series, smoothing),
    "Chronos-Bolt-small": chronos,
}


def record(path: Path, peer: str) -> None:
    panel = Panel.read(path)
    if peer == "AutoETS-yearly" and panel.period_days < 28:
        return
    figures = rounded(score(panel, PEERS[peer]), 4)
    print(path.stem, peer, figures, flush=True)
    scores = json.loads(PEER_SCORES.read_text())
    scores.setdefault(path.stem, {})[peer] = figures
    PEER_SCORES.write_text(json.dumps(scores, indent=1, sort_keys=True) + "\n")


if __name__ == "__main__":
    if len(sys.argv) < 3 or not set(sys.argv[1].split(",")) <= set(PEERS):
        sys.exit(__doc__)
    warnings.filterwarnings("ignore")
    for word in sys.argv[2:]:
        for name in sys.argv[1].split(","):
            record(Path(word), name)
