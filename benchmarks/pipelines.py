"""`classify --files-from -`: how soon a path is answered, and the cost of a list that waits."""

import shlex
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness import Bench, Command, Row, Timing

SMALL_BYTES = 64 << 10
ANSWERS = 300
LIST_LENGTH = 20_000


def answer_times(job: str, command: Command, paths: Sequence[Path]) -> Row:
    """Writes one path at a time, and waits for its line. The first also waits for the model."""
    words = [*map(str, command), "--files-from", "-", "--format", "jsonl", "--quiet"]
    seconds = []
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        for number in range(1 + ANSWERS):
            started = time.perf_counter()
            process.stdin.write(bytes(paths[number % len(paths)]) + b"\n")
            process.stdin.flush()
            if not process.stdout.readline():
                raise RuntimeError(f"{shlex.join(words)} gave no answer")
            seconds.append(time.perf_counter() - started)
    first, *later = seconds
    tail = statistics.quantiles(later, n=100)[-1]
    note = f"median; 99th percentile {1000 * tail:.1f} ms, first path {1000 * first:.0f} ms"
    return Row(job, Timing(statistics.median(later), 0), note=note)


def waiting_list(bench: Bench, command: Command, paths: Sequence[Path]) -> Row:
    listed = bench.scratch / "list"
    listed.write_text("".join(f"{paths[n % len(paths)]}\n" for n in range(LIST_LENGTH)))
    words = shlex.join([*map(str, command), "--format", "csv", "--files-from"])
    name = shlex.quote(str(listed))
    scripts = [f"cat {name} | {words} -", f"{words} {name}"]
    piped, from_file = bench.side_by_side([["sh", "-c", script] for script in scripts])
    note = "the same rows" if piped.stdout == from_file.stdout else "the rows differ"
    return Row(f"{LIST_LENGTH:,} paths on the pipe", piped, "In a file", from_file, note)


def run(bench: Bench) -> Iterator[Row]:
    demo, model = bench.scratch / "demo", bench.scratch / "wine.model"
    bench.time([bench.malcast, "demo", "-o", demo], repeats=1)
    queue = sorted((demo / "queue").iterdir())
    classify: Command = [bench.malcast, "classify", demo / "families.model"]
    yield answer_times("A path of the demo's queue", classify, queue)
    record: Command = ["--record", "--seen", "2025-01-06", "--db", bench.scratch / "store.db"]
    samples = sorted((demo / "samples").glob("*/*"))
    yield answer_times("A demo sample, with --record", [*classify, *record], samples)
    yield waiting_list(bench, classify, queue)

    wine = bench.data / "wine"
    bench.time([bench.malcast, "train", wine, "-o", model], repeats=1)
    small = sorted(path for path in wine.glob("*/*") if path.stat().st_size <= SMALL_BYTES)
    yield answer_times("A file of wine of up to 64 KiB", [bench.malcast, "classify", model], small)
