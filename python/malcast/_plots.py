"""Charts of results. Only this module needs matplotlib."""

import math
from datetime import date
from typing import Any

from ._native import printable

try:
    from matplotlib import dates, pyplot, ticker
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
except ImportError as error:
    raise ImportError("plot() needs matplotlib: pip install 'malcast[plot]'") from error

# A forecast is drawn after so many times its own periods of the past, and at least so many.
PAST_PER_STEP, LEAST_PAST = 4, 26
MOST_FAMILIES = 40


def forecast(result: Any, series: list[Any], past: int | None) -> Figure:
    """A panel for each of some series of a forecast's `data`."""
    across = 1 if len(series) == 1 else 2
    down = math.ceil(len(series) / across)
    figure = pyplot.figure(figsize=(10, 0.6 + 2.6 * down), layout="constrained")
    past = max(LEAST_PAST, PAST_PER_STEP * result["horizon"]) if past is None else past
    for place, one in enumerate(series, 1):
        axes = figure.add_subplot(down, across, place)
        # Totals over several periods are on another scale than the counts of single ones.
        if past > 0 and not result["cumulative"]:
            history = list(zip(result["periods"], one["history"], strict=False))[-past:]
            counts = [math.nan if count is None else count for _, count in history]
            axes.plot(_days(period for period, _ in history), counts, color="0.3", label="Counts")
        _steps(axes, one["steps"])
        unit = "total so far" if result["cumulative"] else f"per {result['frequency']}"
        axes.set(title=_plain(one["series"]), ylabel=unit, ylim=(0, None))
        concise: Any = dates.ConciseDateFormatter
        axes.xaxis.set_major_formatter(concise(axes.xaxis.get_major_locator()))
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=4, frameon=False)
    return figure


def evaluation(result: Any) -> Figure:
    """From an evaluation's `data`: each learner's accuracy, and its recall of each family."""
    scores = result["results"]
    names = [_plain(f"{score['learner']}, {score['features']}") for score in scores]
    families = _weakest(scores)
    heights = [len(scores) + 1, len(families) + 1]
    size = 9, 1.5 + 0.28 * sum(heights)
    figure, (overall, each) = pyplot.subplots(
        2, figsize=size, height_ratios=heights, layout="constrained"
    )
    for place, score in enumerate(scores):
        style: dict[str, Any] = {"color": f"C{place}", "marker": "osD^v"[place // 10 % 5]}
        overall.plot(score["accuracy_interval"], [place, place], color=style["color"])
        overall.plot(score["accuracy"], place, **style)
        tested = [one for one in score["families"] if one["samples"] and one["family"] in families]
        shift = 0.6 * ((place + 0.5) / len(scores) - 0.5)
        rows = [families.index(one["family"]) + shift for one in tested]
        each.plot([one["recall"] for one in tested], rows, linestyle="", markersize=4, **style)
    overall.set_title("Accuracy, with its 95% confidence interval")
    each.set_title("Accuracy for each family, the weakest first")
    for axes, labels in ((overall, names), (each, list(map(_plain, families)))):
        axes.set_yticks(range(len(labels)), labels)
        axes.set_ylim(len(labels) - 0.5, -0.5)
        axes.xaxis.set_major_formatter(ticker.PercentFormatter(1))
        axes.grid(axis="x", alpha=0.3)
    return figure


def _steps(axes: Axes, steps: list[Any]) -> None:
    days = _days(step["period"] for step in steps)
    for level, alpha in ((95, 0.15), (80, 0.3)):
        low, high = ([step[f"{end}_{level}"] for step in steps] for end in ("lo", "hi"))
        label = f"{level}% prediction interval"
        if len(steps) > 1:
            axes.fill_between(days, low, high, color="C0", alpha=alpha, lw=0, label=label)
        else:
            axes.vlines(days, low, high, color="C0", alpha=alpha, lw=8, label=label)
    axes.plot(days, [step["forecast"] for step in steps], "C0.-", label="Forecast")


def _weakest(scores: list[Any]) -> list[str]:
    recalls: dict[str, float] = {}
    for one in (one for score in scores for one in score["families"] if one["samples"]):
        recalls[one["family"]] = min(one["recall"], recalls.get(one["family"], 1))
    return sorted(recalls, key=recalls.__getitem__)[:MOST_FAMILIES]


def _days(periods: Any) -> Any:
    return [date.fromisoformat(period) for period in periods]


def _plain(name: str) -> str:
    """matplotlib would typeset what stands between two dollar signs."""
    return printable(name).replace("$", r"\$")
