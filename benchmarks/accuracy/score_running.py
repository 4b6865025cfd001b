#!/usr/bin/env python3
"""Scores forecasts of the running week or month, and of cumulative totals, from daily counts.

    score_running.py MALCAST DAILY.csv...

week, month  The file ends some days into a period, on the day before `--as-of`. The first row of
             `forecast --every week` or `--every month` is scored against the period's final count.
total        The file ends on a Sunday. Rows 4 and 13 of `forecast --every week --cumulative` are
             scored against the sum of that many weeks.

The loss is that of score_forecasts.py. The peers add the usual rest of the period to the count so
far, or scale that count by its usual share, or average the two. Their intervals come from their
own past errors. The best peer is chosen in hindsight for each file and task.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
from panels import (
    LEVELS,
    Figures,
    Outcome,
    Panel,
    log_quantiles,
    mean_over_files,
    rounded,
    summarise,
)
from reference_grams import Array


class Case(NamedTuple):
    """The days from `start` up to `end` are summed, and those before `seen` are known."""

    start: int
    seen: int
    end: int


def sequences(task: str, days: list[date]) -> Iterator[list[Case]]:
    """A task's cases, grouped by how many days are known or summed, and in order of time."""
    if task == "month":
        starts = [index for index, day in enumerate(days) if day.day == 1]
    else:
        starts = [index for index, day in enumerate(days) if day.weekday() == 0]
    shapes = {
        "week": [(2, 1), (4, 1), (6, 1)],
        "month": [(7, 1), (15, 1), (24, 1)],
        "total": [(0, 4), (0, 13)],
    }
    for known_days, periods in shapes[task]:
        spans = zip(starts, starts[periods:], strict=False)
        yield [Case(start, start + known_days, end) for start, end in spans]


def peers(counts: Array, cases: list[Case]) -> dict[str, Array]:
    """Each peer's quantiles of log(1 + count) for the last case. The others give its errors."""
    counts = np.nan_to_num(counts)
    cases = cases[-70:]
    sums = np.concatenate([[0], counts.cumsum()])
    start, seen, end = np.array(cases).T
    so_far, actual = sums[seen] - sums[start], np.log1p(sums[end] - sums[start])
    is_over = end[:-1] <= seen[-1]
    weekdays = np.arange(len(counts)) % 7
    found = {}
    for weeks in (4, 8, 26):
        usual_rest, usual_so_far = np.zeros(len(cases)), np.zeros(len(cases))
        for index, case in enumerate(cases):
            window = slice(max(0, case.seen - 7 * weeks), case.seen)
            usual = np.bincount(weekdays[window], counts[window], 7) / weeks
            usual_rest[index] = usual[weekdays[case.seen : case.end]].sum()
            usual_so_far[index] = usual[weekdays[case.start : case.seen]].sum()
        added = so_far + usual_rest
        scaled = so_far * (1 + usual_rest / np.maximum(usual_so_far, 1e-9)) * (usual_so_far > 0)
        for name, point in (("added", added), ("scaled", scaled), ("mean", (added + scaled) / 2)):
            errors = (actual - np.log1p(point))[:-1][is_over]
            quantiles = np.log1p(point[-1]) + np.quantile(errors, LEVELS)
            found[f"{name}-{weeks}"] = np.maximum(quantiles, np.log1p(so_far[-1]))
    return found


def run_malcast(binary: str, daily: Panel, task: str, case: Case) -> dict[str, Array]:
    steps = (case.end - case.start) // 7 if task == "total" else 1
    flags = ["--every", "month" if task == "month" else "week", "--horizon", str(steps)]
    flags += ["--as-of", str(daily.periods[case.seen])]
    flags += ["--cumulative"] if task == "total" else []
    rows = daily.before(case.seen).run(binary, "forecast", *flags)
    period = str(daily.periods[case.start] + timedelta(weeks=steps - 1))
    return {row["series"]: log_quantiles(row) for row in rows if row["period"] == period}


def is_scored(counts: Array, seen: int) -> bool:
    """Whether a series has 200 days of history, and counts on 12 of the last 84 days."""
    has_history = seen > 200 and not np.isnan(counts[seen - 200])
    return has_history and bool((counts[seen - 84 : seen] > 0).sum() >= 12)


def score(binary: str, daily: Panel, task: str) -> Figures:
    outcomes: dict[str, list[Outcome]] = defaultdict(list)
    latest, stride = (10, 1) if task == "month" else (48, 3)
    for cases in sequences(task, daily.periods):
        for last in range(len(cases) - latest, len(cases), stride):
            case = cases[last]
            ours = run_malcast(binary, daily, task, case)
            for name, counts in daily.series.items():
                if is_scored(counts, case.seen):
                    actual = np.log1p(counts[case.start : case.end].sum())
                    forecasts = peers(counts, cases[: last + 1]) | {"malcast": ours[name]}
                    for who, quantiles in forecasts.items():
                        outcomes[who].append((actual, quantiles))
    figures = summarise(outcomes.pop("malcast"))
    best = min(summarise(theirs)["wis"] for theirs in outcomes.values())
    return figures | {"to_best_peer": figures["wis"] / best}


def report(binary: str, paths: list[Path]) -> None:
    for task in ("week", "month", "total"):
        files = []
        for path in paths:
            files.append(score(binary, Panel.read(path), task))
            print(task, path.stem, rounded(files[-1]), flush=True)
        names = ("to_best_peer", "cover_80", "cover_95")
        print(task, "all", rounded({name: mean_over_files(files, name) for name in names}))


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    report(sys.argv[1], [Path(word) for word in sys.argv[2:]])
