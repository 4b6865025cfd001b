"""Logs: a million generated detections with ten columns, ingested and counted, against pandas."""

import csv
import hashlib
import io
import itertools
import random
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, Command, Row

ROWS = 1_000_000
PANDAS = [sys.executable, str(Path(__file__).with_name("log_pandas.py"))]


def write_log(path: Path, rows: int, samples: int) -> None:
    """Two years of 200 families by Zipf's law, on 5,000 hosts, with so many different hashes."""
    rng = random.Random(0)
    weights = list(itertools.accumulate(1 / rank for rank in range(1, 201)))
    families = rng.choices(range(200), cum_weights=weights, k=samples)
    end, span = 1_750_000_000, 2 * 365 * 86_400
    with path.open("w") as out:
        out.write("time,family,sha256,host,user,site,country,file_type,action,path\n")
        for number in range(rows):
            sample = number if samples == rows else rng.randrange(samples)
            host = rng.randrange(5000)
            cells = [
                time.strftime("%F %T", time.gmtime(end - span + span * number // rows)),
                f"Family{families[sample]}",
                hashlib.sha256(str(sample).encode()).hexdigest(),
                f"pc{host:04}",
                f"user{host * 7 % 3000}",
                f"site{host % 40}",
                ["DE", "FR", "US", "JP", "BR", "IN"][host % 6],
                ["exe", "dll", "js", "docm", "lnk"][sample % 5],
                rng.choice(["blocked", "quarantined", "allowed"]),
                f"C:\\Users\\user{host * 7 % 3000}\\Downloads\\file{sample}",
            ]
            out.write(",".join(cells) + "\n")


def run(bench: Bench) -> Iterator[Row]:
    log, db = bench.scratch / "log.csv", bench.scratch / "log.db"
    ingest: Command = [bench.malcast, "ingest", log, "--db", db]
    afresh: Command = ["sh", "-c", 'rm -f "$0" && exec "$@"', db, *ingest]
    peer: Command = [*PANDAS, "ingest", log, bench.scratch / "pandas.db"]
    for samples, name in [(ROWS, "no hash twice"), (20_000, "20,000 hashes")]:
        write_log(log, ROWS, samples)
        ours, theirs = bench.side_by_side([afresh, peer], min(bench.repeats, 2))
        yield Row(f"ingest, a million log rows, {name}", ours, "pandas", theirs)
    yield Row("ingest, the same million again", bench.time(ingest, 1))

    for column in ["family", "site", "host"]:
        counts: Command = [bench.malcast, "counts", "--db", db, "--by", column, "--format", "csv"]
        ours, theirs = bench.side_by_side([counts, [*PANDAS, "counts", log, column]])
        cells = [
            {
                (r["series"], r["period"], r["count"])
                for r in csv.DictReader(io.StringIO(run.stdout))
            }
            for run in (ours, theirs)
        ]
        if {cell for cell in cells[0] if cell[2] != "0"} != cells[1]:
            raise RuntimeError(f"malcast's weekly counts by {column} are not pandas'")
        yield Row(f"weekly events by {column}", ours, "pandas", theirs, "equal counts")
