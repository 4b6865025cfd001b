"""Training and classifying beside YARA-X, hashlib and py-tlsh, and one file from start to exit."""

import csv
import hashlib
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import tlsh
import yara_x
from harness import Bench, Command, Row


def run(bench: Bench) -> Iterator[Row]:
    yield from byte_grams(bench)
    yield from executables(bench)
    yield from traces(bench)


def byte_grams(bench: Bench) -> Iterator[Row]:
    wine, model = bench.data / "wine", bench.scratch / "paper.model"
    train: Command = [bench.malcast, "train", wine, "--preset", "paper", "-o", model]
    yield Row("train --preset paper, wine", bench.time(train, repeats=1))

    files = sorted(path for path in wine.rglob("*") if path.is_file())
    smallest = min(files, key=lambda path: path.stat().st_size)
    scanner = yara_x.Scanner(rule_of(bench, model, smallest))

    def scan_and_hash() -> None:
        for path in files:
            content = path.read_bytes()
            scanner.scan(content)
            hashlib.sha256(content).digest()

    classify: Command = [bench.malcast, "classify", model, "--format", "csv"]
    yield Row(
        "classify with the paper's model, wine, one thread",
        bench.time([*classify, wine, "--threads", "1"]),
        "YARA-X for the same 500 grams, and hashlib",
        bench.time_call(scan_and_hash),
    )
    yield Row("classify one small file, the paper's model", bench.time([*classify, smallest], 10))


def rule_of(bench: Bench, model: Path, sample: Path) -> yara_x.Rules:
    """A rule that looks for each of the model's grams."""
    table = bench.scratch / "columns.csv"
    bench.time([bench.malcast, "features", sample, "--model", model, "-o", table], repeats=1)
    with table.open(encoding="utf-8", newline="") as file:
        header = next(csv.reader(file))
    grams = [name.removeprefix("bytes:") for name in header if name.startswith("bytes:")]
    strings = " ".join(f"$g{place} = {{ {gram} }}" for place, gram in enumerate(grams))
    return yara_x.compile(f"rule grams {{ strings: {strings} condition: any of them }}")


def executables(bench: Bench) -> Iterator[Row]:
    """Two thirds of `wine` are debug tables, which malcast skips, so it is also timed stripped."""
    stripped = shutil.copytree(bench.data / "wine", bench.scratch / "stripped")
    subprocess.run(["strip", "--strip-all", *stripped.glob("*/*")], check=True)
    yield from beside_tlsh(bench, "wine", bench.data / "wine")
    yield from beside_tlsh(bench, "wine, stripped", stripped)
    yield from beside_tlsh(bench, "the pe stand-ins", bench.data / "standins" / "pe")


def beside_tlsh(bench: Bench, name: str, samples: Path) -> Iterator[Row]:
    model = bench.scratch / "default.model"
    train: Command = [bench.malcast, "train", samples, "-o", model]
    yield Row(f"train, {name}", bench.time(train, repeats=1))
    files = sorted(path for path in samples.rglob("*") if path.is_file())
    classify: Command = [bench.malcast, "classify", model, "--format", "csv"]
    yield Row(
        f"classify, {name}, one thread",
        bench.time([*classify, samples, "--threads", "1"]),
        "py-tlsh, only hashing",
        bench.time_call(lambda: [tlsh.hash(path.read_bytes()) for path in files]),
    )
    yield Row(
        "classify one small file with that model",
        bench.time([*classify, min(files, key=lambda path: path.stat().st_size)], 10),
        note=f"the model has {model.stat().st_size / 2**20:.0f} MiB",
    )


def traces(bench: Bench) -> Iterator[Row]:
    whole, model = bench.data / "big2015-opcodes", bench.scratch / "default.model"
    tenth = bench.scratch / "tenth"
    files = sorted(whole.glob("*/*"))
    for path in files[::10]:
        (tenth / path.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, tenth / path.parent.name)

    for name, samples in [("a tenth of big2015-opcodes", tenth), ("big2015-opcodes", whole)]:
        train: Command = [bench.malcast, "train", samples, "-o", model]
        yield Row(f"train, {name}", bench.time(train, repeats=1))
    classify: Command = [bench.malcast, "classify", model, "--format", "csv"]
    yield Row("classify, big2015-opcodes", bench.time([*classify, whole], repeats=1))
    yield Row("classify --explain, a tenth of it", bench.time([*classify, tenth, "--explain"], 1))
    yield Row(
        "classify one small file, the default model",
        bench.time([*classify, min(files[::10], key=lambda path: path.stat().st_size)], 10),
        note=f"the model has {model.stat().st_size / 2**20:.0f} MiB",
    )
