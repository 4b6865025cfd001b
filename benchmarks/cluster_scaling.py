"""Two one-thread Dask workers beside two local threads, on the 6 GB corpus of the grams topic.

Needs the package installed with the extra `dask`. The cluster's start is not timed.
"""

import importlib
import pickle
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import malcast
from distributed import Client, LocalCluster
from grams import files_of, write_packed
from harness import Bench, Row, Timing

WORKERS = 2
FILES, FILE_SIZE = 6000, 1_000_000


def bytes_between_workers(client: Client) -> int:
    totals = client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total)
    return int(sum(totals.values()))


def cpu_of_workers(client: Client) -> float:
    return float(sum(client.run(time.process_time).values()))


def compare(bench: Bench, client: Client, job: str, files: int, call: Callable[..., Any]) -> Row:
    """Times a call in both places, and checks that the answers agree."""
    answers = []

    def timed(**options: object) -> Timing:
        ask = partial(call, threads=WORKERS, progress=False, **options)
        return bench.time_call(lambda: answers.append(ask()), repeats=1)

    before = bytes_between_workers(client)
    here, idle = timed(), cpu_of_workers(client)
    there = timed(client=client)
    cpu_seconds = there.cpu_seconds + cpu_of_workers(client) - idle
    notes = [
        f"{there.seconds / here.seconds:.2f} times as long",
        f"{cpu_seconds / here.cpu_seconds:.2f} times the CPU time",
        f"{files * FILE_SIZE / there.seconds / WORKERS / 1e6:.0f} MB/s a worker",
        f"{(bytes_between_workers(client) - before) / 1e6:.0f} MB sent by workers",
        "the same answer" if len(set(map(spelled, answers))) == 1 else "ANOTHER ANSWER",
    ]
    job = f"{job} {files * FILE_SIZE / 1e9:g} GB"
    return Row(job, there, "two local threads", here, ", ".join(notes))


def spelled(answer: malcast.Result | malcast.Model) -> str | bytes:
    return answer.render("json") if isinstance(answer, malcast.Result) else pickle.dumps(answer)


def run(bench: Bench) -> Iterator[Row]:
    code = b"".join(path.read_bytes() for path in files_of(bench.data / "wine")[::8])
    whole, tenth = bench.scratch / "whole", bench.scratch / "tenth"
    write_packed(tenth, code, FILES // 10, families=9, size=FILE_SIZE)
    write_packed(whole, code, FILES, families=9, size=FILE_SIZE)
    models = []

    def train(**options: Any) -> malcast.Model:
        models.append(malcast.train(tenth, **options))
        return models[-1]

    options = {"n_workers": WORKERS, "threads_per_worker": 1, "dashboard_address": None}
    cluster = LocalCluster(host="127.0.0.1", processes=True, **options)
    with cluster, Client(cluster) as client:
        client.run(lambda: importlib.import_module("malcast.dask").__name__)
        yield compare(bench, client, "Top grams of", FILES, partial(malcast.grams, whole))
        yield compare(bench, client, "Train on", FILES // 10, train)
        yield compare(bench, client, "Classify", FILES // 10, partial(models[0].classify, tenth))
