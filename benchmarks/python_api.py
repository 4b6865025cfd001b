"""What Python adds: the package beside the program, and one small sample beside a batch of them.

Needs the package installed, built with the same profile as the program.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import malcast
import numpy
import pandas
from harness import Bench, Command, Row, Timing

THREADS = 2
SMALL_SAMPLE = 4096
CALLS = 2000
SERIES = 2000
ROWS, WIDTH = 6000, 2381


def beside_program(bench: Bench, job: str, call: Callable[..., object], *words: object) -> Row:
    """Takes turns, so that a busy moment costs both alike."""
    command: Command = [bench.malcast, *map(str, words), "--threads", THREADS, "--format", "csv"]
    timed = partial(call, threads=THREADS, progress=False)
    rounds = [(bench.time_call(timed, 1), bench.time(command, 1)) for _ in range(bench.repeats)]
    ours, program = (min(runs, key=lambda run: run.seconds) for runs in zip(*rounds, strict=True))
    note = f"{ours.seconds / program.seconds - 1:+.0%}"
    note += f", in CPU time {ours.cpu_seconds / program.cpu_seconds - 1:+.0%}"
    return Row(job, ours, "the program", program, note)


def as_frame(function: Callable[..., malcast.Result], *inputs: object) -> Callable[..., object]:
    return lambda **options: function(*inputs, **options).to_pandas()


def many_series(bench: Bench) -> pandas.DataFrame:
    """Real weekly series, repeated under new names."""
    real = pandas.read_csv(bench.data / "series/maltrail_weekly.csv", parse_dates=["ds"])
    copies = range(-(-SERIES // real["unique_id"].nunique()))
    return pandas.concat(real.assign(unique_id=real["unique_id"] + f" {copy}") for copy in copies)


def wide_frame(bench: Bench) -> Iterator[Row]:
    """Random, sparse features of EMBER's width. The program reads them as Parquet."""
    random, families = numpy.random.default_rng(0), numpy.arange(ROWS) % 10
    shape = ROWS, WIDTH
    values = random.normal(size=shape) + random.normal(size=(10, shape[1]))[families] / 4
    frame = pandas.DataFrame(values * (random.random(shape) < 1 / 3), dtype="float32")
    frame = frame.add_prefix("f").assign(family=[f"family {number}" for number in families])
    table, model = bench.scratch / "wide.parquet", bench.scratch / "wide.model"
    frame.to_parquet(table)

    def train(**options: Any) -> None:
        malcast.train(frame, **options).save(model)

    size = f"a pandas frame of {ROWS:,} by {WIDTH:,}"
    yield beside_program(bench, f"Train on {size}", train, "train", table, "-o", model)
    classify = as_frame(malcast.classify, model, frame)
    yield beside_program(bench, f"Classify {size}", classify, "classify", model, table)


def one_small_sample(bench: Bench, model: malcast.Model) -> Row:
    """A batch on one thread is the Rust call alone, since Python's part is paid once for all."""
    largest = max((bench.data / "wine/other").iterdir(), key=lambda path: path.stat().st_size)
    content = largest.read_bytes()[:SMALL_SAMPLE]

    def one_by_one() -> None:
        for _ in range(CALLS):
            model.classify(content)[0]["family"]

    def each(call: Callable[[], object]) -> Timing:
        whole = bench.time_call(call, 2 * bench.repeats)
        return Timing(whole.seconds / CALLS, whole.cpu_seconds / CALLS)

    ours, rust = each(one_by_one), each(lambda: model.classify([content] * CALLS, threads=1))
    note = f"adds {1000 * (ours.cpu_seconds - rust.cpu_seconds):.3f} ms of CPU time"
    return Row("Classify 4 KiB of bytes", ours, "the Rust call", rust, note)


def run(bench: Bench) -> Iterator[Row]:
    wine, model, counts = bench.data / "wine", bench.scratch / "model", bench.scratch / "counts.csv"
    yield beside_program(bench, "Top grams of wine", as_frame(malcast.grams, wine), "grams", wine)

    def train(**options: Any) -> None:
        malcast.train(wine, **options).save(model)

    yield beside_program(bench, "Train on wine", train, "train", wine, "-o", model)
    classify = as_frame(malcast.classify, model, wine)
    yield beside_program(bench, "Classify wine", classify, "classify", model, wine)

    frame = many_series(bench)
    frame.to_csv(counts, index=False)
    job = f"Forecast a pandas frame of {len(frame):,} rows"
    yield beside_program(bench, job, as_frame(malcast.forecast, frame), "forecast", counts)
    yield from wide_frame(bench)
    yield one_small_sample(bench, malcast.load(model))
