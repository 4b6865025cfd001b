"""Every command on a tiny input, a usual one and ten times that, as a program and from Python.

The floor is what Python takes merely to read the usual input: hashlib for samples, json or pandas
for tables. Needs Debian or Ubuntu, and the package installed with the same profile as the program.
"""

import hashlib
import json
import os
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import growth_inputs as inputs
import pandas
from harness import Bench, Row, Timing

COLUMNS = ["Tiny", "Ten times", "Growth", "Python: tiny", "Usual", "Ten times"]

# Each job as a command and as a call. {i} is the input, {m} a model, {d} a store, {o} an output,
# and {b} a few clean files.
CALLS = {
    "grams {i}": "grams(i)",
    "grams {i} -n 2": "grams(i, n=2)",
    "grams {i} -n 8": "grams(i, n=8)",
    "train {i} --preset paper -o {o}.model": "train(i, preset='paper').save(o + '.model')",
    "train {i} -o {m}": "train(i).save(m)",
    "inspect {m}": "load(m).inspect()",
    "inspect {i}": "inspect(i)",
    "similar {m} {i}": "similar(m, i)",
    "update {m} --benign {b} -o {o}2.model": "update(m, benign=b).save(o + '2.model')",
    "classify {m} {i}": "classify(m, i)",
    "classify {m} {i} --explain": "classify(m, i, explain=True)",
    "classify {m} {i} --html {o}": "classify(m, i, html=o)",
    "features {i} -o {o}.arff": "features(i, o + '.arff')",
    "evaluate {i}": "evaluate(i)",
    "cluster {i}": "cluster(i)",
    "rules {i} -o {o}.yar": "rules(i, o + '.yar')",
    "ingest {i} --db {d}": "ingest(i, db=d)",
    "counts --db {d} --by family": "counts(db=d, by='family')",
    "sightings --db {d}": "sightings(db=d)",
    "counts --db {d} --by host": "counts(db=d, by='host')",
    "forget malwarebazaar --db {d}": "forget('malwarebazaar', db=d)",
    "forecast {i}": "forecast(i)",
    "backtest {i}": "backtest(i)",
    "diagnose {i}": "diagnose(i)",
    "alerts {i}": "alerts(i)",
    "report {i} -o {o}": "report(i, output=o)",
    "compare {i}/pair/a {i}/pair/b": "compare(i + '/pair/a', i + '/pair/b')",
}


def jobs(*commands: str) -> list[str]:
    """The first job of each of these commands, or the one that has these words."""
    return [
        next(job for job in CALLS if set(words.split()) <= set(job.split())) for words in commands
    ]


def hash_files(path: Path) -> None:
    for file in [path] if path.is_file() else path.glob("*/*"):
        hashlib.sha256(file.read_bytes()).digest()


def parse_json(path: Path) -> None:
    for file in [path] if path.is_file() else path.glob("*/*"):
        for line in file.read_text().splitlines():
            json.loads(line)


def read_table(path: Path) -> None:
    if path.suffix == ".parquet":
        pandas.read_parquet(path)
    else:
        pandas.read_csv(path, comment="#", skipinitialspace=True)


@dataclass(frozen=True)
class Input:
    name: str
    make: inputs.Maker
    floor: Callable[[Path], None]
    jobs: list[str]


LEARNING = jobs("train {m}", "classify", "evaluate", "cluster")
MANY = jobs("train {m}", "classify", "similar", "cluster", "rules")
SERIES = jobs("forecast", "backtest", "diagnose", "alerts", "report")
EVERYTHING = list(CALLS)[: list(CALLS).index("ingest {i} --db {d}")]
INPUTS = [
    Input("executables", inputs.executables, hash_files, EVERYTHING),
    Input("executables.zip", inputs.archive(inputs.as_zip), hash_files, LEARNING[:2]),
    Input("executables.tar.gz", inputs.archive(inputs.as_tar), hash_files, LEARNING[:2]),
    Input("small-files", inputs.many_files, hash_files, MANY),
    Input("many-families", inputs.many_families, hash_files, MANY),
    Input("two-files", inputs.two_files, hash_files, jobs("compare")),
    Input("asm-listings", inputs.listings, hash_files, LEARNING[:2]),
    Input("sandbox-reports", inputs.reports, parse_json, LEARNING[:2]),
    Input("features.csv", inputs.feature_table, read_table, LEARNING),
    Input("features.parquet", inputs.parquet_table, read_table, LEARNING[:2]),
    Input("export.csv", inputs.export, read_table, jobs("ingest", "counts", "sightings", "forget")),
    Input("log.csv", inputs.log, read_table, jobs("ingest", "counts host")),
    Input("virustotal.jsonl", inputs.engine_reports, parse_json, jobs("ingest", "counts")),
    Input("many-series.csv", inputs.many_series, read_table, SERIES),
    Input("long-series.csv", inputs.long_series, read_table, SERIES),
]


def time_all(bench: Bench, given: Input, path: Path, in_python: bool) -> list[Timing]:
    """Runs the jobs in order, since later ones use the model or store of an earlier one."""
    rounds: list[list[Timing]] = []
    while len(rounds) < bench.repeats and sum(t.seconds for ts in rounds for t in ts) < 3:
        work = bench.scratch / "work"
        work.mkdir()
        places = {"i": str(path), **{name: str(work / name) for name in "mdob"}}
        inputs.put(work / "b/clean", Path(sys.executable).read_bytes()[: inputs.PIECE])
        quoted = {name: shlex.quote(place) for name, place in places.items()}
        start = "import malcast; " + "".join(f"{k} = {v!r}; " for k, v in places.items())
        commands = [
            [sys.executable, "-c", f"{start}malcast.{CALLS[job]}"]
            if in_python
            else [str(bench.malcast), *shlex.split(job.format(**quoted)), "--format", "csv"]
            for job in given.jobs
        ]
        rounds.append([bench.time(command, 1) for command in commands])
        shutil.rmtree(work)
    return [min(runs, key=lambda run: run.seconds) for runs in zip(*rounds, strict=True)]


def growth(usual: Timing, tenfold: Timing) -> str:
    memory = (tenfold.peak_mib or 0) / (usual.peak_mib or 1)
    return f"{tenfold.seconds / usual.seconds:.1f}, {memory:.1f}"


def rows_of(bench: Bench, given: Input) -> Iterator[Row]:
    paths = [bench.scratch / f"{size}-{given.name}" for size in inputs.SIZES]
    for path, size in zip(paths, inputs.SIZES, strict=True):
        given.make(path, size)
    floor = bench.time_call(lambda: given.floor(paths[1]))
    timings = [time_all(bench, given, path, python) for python in (False, True) for path in paths]
    for job, tiny, usual, tenfold, *python in zip(given.jobs, *timings, strict=True):
        words = job.replace("inspect {m}", "inspect MODEL").split()
        flags = [word for word in words if "{" not in word and word not in ("-o", "--db")]
        more = [tiny, tenfold, growth(usual, tenfold), *python]
        yield Row(f"{given.name}: `{' '.join(flags)}`", usual, "reading", floor, more=more)


def run(bench: Bench) -> Iterator[Row]:
    """`GROWTH_INPUTS`, a list with commas, narrows the run to some inputs."""
    wanted = os.environ.get("GROWTH_INPUTS")
    for given in INPUTS:
        if not wanted or given.name in wanted.split(","):
            yield from rows_of(bench, given)
