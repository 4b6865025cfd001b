"""The peer of `ingest` and `counts` on a detection log: pandas.

    python benchmarks/log_pandas.py ingest LOG DB
    python benchmarks/log_pandas.py counts LOG COLUMN

It makes no index and looks for no repeats, and counts from the two columns that it needs.
"""

import sqlite3
import sys
from pathlib import Path

import pandas as pd


def ingest(log: str, db: str) -> None:
    Path(db).unlink(missing_ok=True)
    with sqlite3.connect(db) as connection:
        pd.read_csv(log).to_sql("event", connection, index=False)


def counts(log: str, column: str) -> None:
    frame = pd.read_csv(log, usecols=["time", column])
    times = pd.to_datetime(frame["time"], format="%Y-%m-%d %H:%M:%S")
    week = times.dt.to_period("W").dt.start_time.rename("period")
    frame.groupby([frame[column].rename("series"), week]).size().rename("count").to_csv(sys.stdout)


if __name__ == "__main__":
    if sys.argv[1] == "ingest":
        ingest(sys.argv[2], sys.argv[3])
    else:
        counts(sys.argv[2], sys.argv[3])
