"""What the forecast and alert scorers share: count series, a way to run malcast, and the loss."""

import csv
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
from reference_grams import Array
from score_families import Row, read_rows, run_for_rows

# The columns of `malcast forecast`, and the quantile that each one is.
QUANTILES = {"lo_95": 0.025, "lo_80": 0.1, "forecast": 0.5, "hi_80": 0.9, "hi_95": 0.975}
LEVELS = np.array(list(QUANTILES.values()))

Figures = dict[str, float]
# A count, and the five quantiles that were forecast for it, all as log(1 + count).
Outcome = tuple[float, Array]


@dataclass(frozen=True)
class Panel:
    """Series with a count for each period. The count is NaN before a series begins."""

    periods: list[date]
    series: dict[str, Array]

    @classmethod
    def read(cls, path: Path) -> "Panel":
        counts: dict[str, dict[date, float]] = defaultdict(dict)
        for row in read_rows(path):
            counts[row["unique_id"]][date.fromisoformat(row["ds"])] = float(row["y"])
        periods = sorted({period for known in counts.values() for period in known})
        series = {
            name: np.array([known.get(period, np.nan) for period in periods])
            for name, known in counts.items()
        }
        return cls(periods, series)

    def write(self, path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["unique_id", "ds", "y"])
            for name, counts in self.series.items():
                pairs = zip(self.periods, counts.tolist(), strict=True)
                writer.writerows((name, period, int(n)) for period, n in pairs if n >= 0)

    @property
    def period_days(self) -> int:
        return (self.periods[1] - self.periods[0]).days

    def before(self, end: int) -> "Panel":
        return Panel(self.periods[:end], {name: y[:end] for name, y in self.series.items()})

    def run(self, binary: str, command: str, *flags: str) -> list[Row]:
        """Runs a command on a file that has only these periods, so nothing later can leak."""
        with tempfile.TemporaryDirectory() as scratch:
            self.write(path := Path(scratch, "counts.csv"))
            return run_for_rows(binary, command, path, *flags)


def log_quantiles(row: Row) -> Array:
    return np.log1p([float(row[column]) for column in QUANTILES])


def summarise(outcomes: list[Outcome]) -> Figures:
    """The weighted interval score, and the coverage of the intervals with their ends included."""
    actual = np.array([[count] for count, _ in outcomes])
    errors = actual - np.array([quantiles for _, quantiles in outcomes])
    pinball = (LEVELS - (errors < 0)) * errors
    above, below = errors >= -1e-9, errors <= 1e-9
    return {
        "cases": len(outcomes),
        "wis": float(2 * pinball.mean()),
        "cover_80": float((above[:, 1] & below[:, 3]).mean()),
        "cover_95": float((above[:, 0] & below[:, 4]).mean()),
    }


def mean_over_files(files: list[Figures], name: str, geometric: bool = False) -> float:
    """Each file is weighted by the square root of its cases, so that no large file dominates."""
    values, weights = np.array([(file[name], file["cases"] ** 0.5) for file in files]).T
    if geometric:
        return float(np.exp(np.average(np.log(values), weights=weights)))
    return float(np.average(values, weights=weights))


def rounded(figures: Figures, digits: int = 3) -> Figures:
    return {name: round(value, digits) for name, value in figures.items()}
