"""The peer of `ingest` and `counts`: pandas on a MalwareBazaar export.

    python benchmarks/feed_pandas.py ingest EXPORT DB
    python benchmarks/feed_pandas.py counts EXPORT

It reads only the date, hashes, label and TLSH, and indexes the three hashes after writing.
"""

import sqlite3
import sys
from pathlib import Path

import pandas as pd

COLUMNS = {0: "first_seen", 1: "sha256", 2: "md5", 3: "sha1", 8: "signature", 13: "tlsh"}
BANNER_LINES = 9


def read(export: str, columns: list[int]) -> pd.DataFrame:
    frame = pd.read_csv(
        export, skiprows=BANNER_LINES, header=None, usecols=columns, skipinitialspace=True
    ).rename(columns=COLUMNS)
    frame = frame.dropna(subset="sha256")
    frame["first_seen"] = pd.to_datetime(frame["first_seen"], format="%Y-%m-%d %H:%M:%S")
    return frame.sort_values("first_seen").drop_duplicates("sha256")


def ingest(export: str, db: str) -> None:
    frame = read(export, list(COLUMNS))
    frame["first_seen"] = frame["first_seen"].astype("datetime64[s]").astype("int64")
    Path(db).unlink(missing_ok=True)
    with sqlite3.connect(db) as connection:
        frame.to_sql("sighting", connection, index=False)
        for name in ["sha256", "sha1", "md5"]:
            connection.execute(f"CREATE INDEX by_{name} ON sighting ({name})")


def counts(export: str) -> None:
    frame = read(export, [0, 1, 8])
    family = frame["signature"].fillna("unlabelled").rename("series")
    week = frame["first_seen"].dt.to_period("W").dt.start_time.rename("period")
    frame.groupby([family, week]).size().rename("count").to_csv(sys.stdout)


if __name__ == "__main__":
    if sys.argv[1] == "ingest":
        ingest(sys.argv[2], sys.argv[3])
    else:
        counts(sys.argv[2])
