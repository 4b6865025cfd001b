"""The n-gram kernel: beside Intergrams (`--peer intergrams=PATH`), and on awkward corpora."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import Bench, Command, Row

SEED = 1
STRETCH = 2048  # bytes of real code that stay together in a generated sample
FAMILY_STRETCHES = 128
SHARED_STRETCHES = 4096


def grams(bench: Bench, samples: Path, *options: str | int) -> Command:
    return [bench.malcast, "grams", samples, "--threads", 2, "--format", "csv", *options]


def files_of(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def beside_intergrams(bench: Bench) -> Iterator[Row]:
    wine, flat = bench.data / "wine", bench.scratch / "flat"
    jobs = {
        "wine, top 5,000 by frequency": grams(bench, wine, "-k", 5000, "--rank", "frequency"),
        "wine, top 500 by gain": grams(bench, wine),
    }
    program = bench.peers.get("intergrams")
    if program is None:
        yield from (Row(job, bench.time(command)) for job, command in jobs.items())
        return
    flat.mkdir()
    for number, path in enumerate(files_of(wine)):
        shutil.copyfile(path, flat / str(number))
    peer_command: Command = [program, flat, 4, 5000, "1.5", 2, 0, 0, bench.scratch / "out"]
    peer, *ours = bench.side_by_side([peer_command, *jobs.values()])
    for job, timing in zip(jobs, ours, strict=True):
        yield Row(job, timing, "Intergrams, top 5,000 by frequency", peer)
    shutil.rmtree(flat)


def write_packed(folder: Path, code: bytes, files: int, families: int, size: int) -> None:
    """Samples whose one half is random, as if packed, and whose other half is real code: partly
    their family's, partly everyone's."""
    random = np.random.default_rng(SEED)
    stretches = np.frombuffer(code, np.uint8, len(code) // STRETCH * STRETCH).reshape(-1, STRETCH)
    shared = random.choice(len(stretches), SHARED_STRETCHES)
    own = random.choice(len(stretches), (families, min(FAMILY_STRETCHES, size // STRETCH)))
    count = max(1, size // 4 // STRETCH)
    for number in range(files):
        family = number % families
        chosen = np.r_[random.choice(own[family], count), random.choice(shared, count)]
        plain = stretches[chosen].tobytes()
        path = folder / f"family{family}" / str(number)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(plain + random.bytes(len(plain)))


def write_random(path: Path, mebibytes: int) -> None:
    random = np.random.default_rng(SEED)
    path.parent.mkdir()
    with path.open("wb") as file:
        for _ in range(mebibytes):
            file.write(random.bytes(1 << 20))


def awkward_corpora(bench: Bench) -> Iterator[Row]:
    code = b"".join(path.read_bytes() for path in files_of(bench.data / "wine")[::8])
    folder = bench.scratch / "corpus"

    seconds = []
    for files in (600, 6000):
        write_packed(folder, code, files, families=9, size=1_000_000)
        timing = bench.time(grams(bench, folder), repeats=2)
        seconds.append(timing.seconds)
        growth = f"{seconds[1] / seconds[0]:.1f} times as long" if len(seconds) > 1 else ""
        yield Row(f"{files / 1000:g} GB, half random, by gain", timing, note=growth)
        shutil.rmtree(folder)

    write_packed(folder, code, files=100_000, families=10, size=8192)
    yield Row("100,000 files of 8 KiB, by gain", bench.time(grams(bench, folder), repeats=1))
    shutil.rmtree(folder)

    write_packed(folder, code, files=5000, families=1000, size=65536)
    job = "1,000 families of five 64 KiB files"
    yield Row(f"{job}, by gain", bench.time(grams(bench, folder), repeats=1))
    yield Row(f"{job}, per family", bench.time(grams(bench, folder, "--per-family"), repeats=1))
    shutil.rmtree(folder)

    write_random(folder / "large", mebibytes=2048)
    timing = bench.time(grams(bench, folder, "--rank", "frequency"), repeats=1)
    yield Row("One random file of 2 GiB, by frequency", timing)


def beside_earlier_release(bench: Bench) -> Iterator[Row]:
    """With `--peer earlier=PATH`, the same lists from another build of malcast."""
    earlier = bench.peers.get("earlier")
    for of in ("bytes", "opcodes") if earlier else ():
        command = grams(bench, bench.data / "wine", "--of", of)
        ours, peer = bench.side_by_side([command, [str(earlier), *command[1:]]])
        note = "the same list" if ours.stdout == peer.stdout else "ANOTHER LIST"
        yield Row(f"wine, top 500 by gain, of {of}", ours, "the earlier release", peer, note)


def run(bench: Bench) -> Iterator[Row]:
    yield from beside_intergrams(bench)
    yield from beside_earlier_release(bench)
    for job, name, options in [
        ("wine, top 500 of each family", "wine", ["--per-family"]),
        ("wine, top 500 8-grams by gain", "wine", ["-n", "8"]),
        ("big2015-bytes, top 500 by gain", "big2015-bytes", []),
        ("big2015-opcodes, top 500 by gain", "big2015-opcodes", []),
    ]:
        yield Row(job, bench.time(grams(bench, bench.data / name, *options), repeats=1))
    yield from awkward_corpora(bench)
