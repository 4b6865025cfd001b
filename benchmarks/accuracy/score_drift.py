#!/usr/bin/env python3
"""Measures concept drift: trains on the older rows of a dated table, and classifies the rest.

    score_drift.py MALCAST TABLE.csv CUTOFF...

Each CUTOFF is a date, YYYY-MM-DD. The later rows are classified without their labels and dates.

named       The share of later rows that get a family.
wrong       The share of those names that are wrong.
guessed     The share of later rows whose `guess` is right.
best_named  The largest share that a threshold on `probability`, chosen in hindsight, could name
            with at most a tenth of the names wrong.
"""

import csv
import sys
import tempfile
from itertools import accumulate
from pathlib import Path

from score_families import Row, read_rows, run_for_rows


def write(path: Path, rows: list[Row], left_out: tuple[str, ...] = ()) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(
            file, [c for c in rows[0] if c not in left_out], extrasaction="ignore"
        )
        writer.writeheader()
        writer.writerows(rows)
    return path


def score(binary: str, table: Path, cutoff: str) -> dict[str, float]:
    rows = [row for row in read_rows(table) if row["first_seen"]]
    later = [row for row in rows if row["first_seen"] >= cutoff]
    with tempfile.TemporaryDirectory() as scratch:
        past = write(Path(scratch, "past.csv"), [row for row in rows if row["first_seen"] < cutoff])
        queue = write(Path(scratch, "queue.csv"), later, ("family", "first_seen"))
        model = Path(scratch, "model")
        run_for_rows(binary, "train", past, "-o", model)
        verdicts = run_for_rows(binary, "classify", model, queue)
    pairs = list(zip(later, verdicts, strict=True))
    pairs.sort(key=lambda pair: -float(pair[1]["probability"]))
    misses = [verdict["guess"].lower() != row["family"].lower() for row, verdict in pairs]
    named = [
        miss
        for miss, (_, verdict) in zip(misses, pairs, strict=True)
        if verdict["family"] != "unknown"
    ]
    best = max((n for n, wrong in enumerate(accumulate(misses), 1) if wrong <= n / 10), default=0)
    figures = {"named": len(named) / len(pairs), "wrong": sum(named) / max(len(named), 1)}
    figures |= {"guessed": 1 - sum(misses) / len(pairs), "best_named": best / len(pairs)}
    return {name: round(value, 3) for name, value in figures.items()}


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    for day in sys.argv[3:]:
        print(day, score(sys.argv[1], Path(sys.argv[2]), day))
