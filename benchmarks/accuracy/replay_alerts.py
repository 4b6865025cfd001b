#!/usr/bin/env python3
"""Replays a daily job that runs `malcast alerts --every week --state`, and counts its repeats.

    replay_alerts.py MALCAST DAILY.csv DAYS

On each of the file's last DAYS days, the job runs twice on the counts before that day.

alerts     The alerts that the first runs reported.
episodes   Their distinct ids.
unchanged  The alerts that the second runs reported, which should be none.

An episode is reported again if it gets much worse. Each such repeat is printed.
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from panels import Panel
from score_families import Row


def replay(binary: str, daily: Panel, days: int) -> None:
    episodes: dict[str, list[Row]] = defaultdict(list)
    unchanged = 0
    with tempfile.TemporaryDirectory() as scratch:
        flags = ["--every", "week", "--state", str(Path(scratch, "state.json"))]
        for today in range(len(daily.periods) - days, len(daily.periods)):
            past, as_of = daily.before(today), str(daily.periods[today])
            first, second = (past.run(binary, "alerts", *flags, "--as-of", as_of) for _ in range(2))
            unchanged += len(second)
            for row in first:
                episodes[row["id"]].append(row)
    for name, rows in episodes.items():
        if len(rows) > 1:
            print(name, [(row["period"], row["excess"]) for row in rows])
    alerts = sum(map(len, episodes.values()))
    print({"alerts": alerts, "episodes": len(episodes), "unchanged": unchanged})


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    replay(sys.argv[1], Panel.read(Path(sys.argv[2])), int(sys.argv[3]))
