"""Inputs in three sizes, tiny, usual and ten times that, which need no data set."""

import json
import random
import shutil
import tarfile
import zipfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

import pandas
from feeds import write_export
from forecast import simulate
from logs import write_log

# Tenths of the largest size; 0 stands for the tiny input.
SIZES = (0, 1, 10)
LARGEST_FILE = 4 << 20
PIECE = 4096

Maker = Callable[[Path, int], None]


def is_program(path: Path) -> bool:
    if path.is_symlink() or not path.is_file() or path.stat().st_size > LARGEST_FILE:
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


@cache
def packages() -> dict[str, list[Path]]:
    """The installed Debian packages with twenty executables or more, and those by size."""
    found = {}
    for listing in sorted(Path("/var/lib/dpkg/info").glob("*.list")):
        paths = [Path(line) for line in listing.read_text().splitlines()]
        programs = [path for path in paths if "share" not in path.parts and is_program(path)]
        if len(programs) >= 20 and "-dbg" not in listing.stem:
            found[listing.stem.split(":")[0]] = sorted(programs, key=lambda p: p.stat().st_size)
    return found


def put(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def executables(folder: Path, size: int) -> None:
    """A package is a family. The usual input has the middle one of each ten files by size."""
    for package, files in list(packages().items())[: None if size else 2]:
        whole_tens = files[: len(files) // 10 * 10]
        chosen = {0: files[:5], 1: whole_tens[5::10], 10: whole_tens}[size]
        for number, file in enumerate(chosen):
            put(folder / package / f"{number}-{file.name}", file.read_bytes())


def pieces(folder: Path, families: int, each: int) -> None:
    """Small files cut from anywhere in a large executable, which is their family.

    Every other one also has its family's mark, so that there are rules to find.
    """
    rng = random.Random(0)
    files = [file for files in packages().values() for file in files]
    large = [file for file in files if file.stat().st_size > each * PIECE // 4]
    for family, file in enumerate(rng.sample(large, families)):
        content, mark = file.read_bytes(), rng.randbytes(200)
        for number in range(each):
            start = rng.randrange(len(content) - PIECE)
            piece = content[start : start + PIECE] + (b"" if number % 2 else mark)
            put(folder / f"family{family}" / f"{number}.bin", piece)


def many_files(folder: Path, size: int) -> None:
    pieces(folder, 10 if size else 2, 100 * size or 40)


def many_families(folder: Path, size: int) -> None:
    pieces(folder, 100 * size or 10, 5)


def two_files(folder: Path, size: int) -> None:
    """Two files of 1 MiB, in the usual size, that share half of their pieces of real code."""
    rng, count = random.Random(0), 256 * size or 2
    files = [file for files in packages().values() for file in files]
    code = b"".join(file.read_bytes()[PIECE:] for file in rng.sample(files, 300))
    starts = rng.sample(range(0, len(code) - PIECE, PIECE), count + count // 2)
    for name, own in [("a", starts[:count]), ("b", starts[-count:])]:
        put(folder / "pair" / name, b"".join(code[start : start + PIECE] for start in own))


def archive(pack: Callable[[Path, Path], None]) -> Maker:
    def make(path: Path, size: int) -> None:
        folder = path.with_name(f"{path.name}.files")
        executables(folder, size)
        pack(folder, path)
        shutil.rmtree(folder)

    return make


def as_zip(folder: Path, path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for file in sorted(folder.glob("*/*")):
            packed.write(file, file.relative_to(folder))


def as_tar(folder: Path, path: Path) -> None:
    with tarfile.open(path, "w:gz", compresslevel=1) as packed:
        for family in sorted(folder.iterdir()):
            packed.add(family, family.name)


def token_files(folder: Path, size: int, suffix: str, write: Callable[[list[int]], str]) -> None:
    """Five families of files with 5,000 tokens, each family with its own taste in tokens."""
    rng = random.Random(0)
    for family in range(5 if size else 2):
        taste = [rng.paretovariate(1) for _ in range(20)]
        for number in range(20 * size or 5):
            tokens = rng.choices(range(20), taste, k=5000 if size else 100)
            put(folder / f"family{family}" / f"{number}{suffix}", write(tokens).encode())


def listings(folder: Path, size: int) -> None:
    names = "mov push pop call add sub xor and or cmp test lea inc dec shl shr jz jnz jmp retn"
    opcodes = names.split()

    def write(tokens: list[int]) -> str:
        return "".join(
            f".text:{0x401000 + 3 * at:08X} 8B 45 08\t\t\t{opcodes[token]}\teax, [ebp+arg_0]\r\n"
            for at, token in enumerate(tokens)
        )

    token_files(folder, size, ".asm", write)


def reports(folder: Path, size: int) -> None:
    def write(tokens: list[int]) -> str:
        details = {"status": 1, "arguments": {"path": "C:\\temp\\a.txt", "flags": 3}}
        calls = [{"api": f"NtCall{token}", **details} for token in tokens]
        return json.dumps({"info": {"id": 1}, "behavior": {"processes": [{"calls": calls}]}})

    token_files(folder, size, ".json", write)


def feature_table(path: Path, size: int) -> None:
    """Ten families that overlap, in 50 columns."""
    rng = random.Random(0)
    centres = [[rng.gauss(0, 0.5) for _ in range(50)] for _ in range(10 if size else 2)]
    lines = ["id,family," + ",".join(f"x{column}" for column in range(50))]
    for row in range(5000 * size or 10):
        family = row % len(centres)
        values = ",".join(f"{rng.gauss(centre, 1):.3f}" for centre in centres[family])
        lines.append(f"row{row},family{family},{values}")
    path.write_text("\n".join(lines))


def parquet_table(path: Path, size: int) -> None:
    feature_table(path, size)
    pandas.read_csv(path).to_parquet(path)


def log(path: Path, size: int) -> None:
    write_log(path, 100_000 * size or 10, 10_000 * size or 10)


def export(path: Path, size: int) -> None:
    write_export(path, 100_000 * size or 10)


def engine_reports(path: Path, size: int) -> None:
    """VirusTotal reports of 40 engines."""
    rng = random.Random(0)
    with path.open("w") as out:
        for number in range(2000 * size or 10):
            name = f"Trojan.Win32.Family{rng.randrange(300)}x"
            scans = {
                f"Engine{engine}": {"detected": True, "result": f"{name}.{rng.randrange(999):x}"}
                for engine in range(40)
            }
            seen = {"first_seen": 1_600_000_000 + 600 * number, "scans": scans}
            print(json.dumps({"sha256": rng.randbytes(32).hex(), **seen}), file=out)


def many_series(path: Path, size: int) -> None:
    simulate(path, 200 * size or 1, 260 if size else 30)


def long_series(path: Path, size: int) -> None:
    simulate(path, 20 if size else 1, 260 * size or 30)
