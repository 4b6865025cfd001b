"""Reading samples: the `.bytes` decoder, and imports beside pefile, with which they are compared.

Times the `views` example of malcast-samples, which this builds and which reads on one thread.
"""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pefile
from harness import Bench, Row

Imports = list[tuple[str, str]]


def build_views() -> Path:
    command = "cargo build --release -p malcast-samples --example views --message-format json"
    built = subprocess.run(
        command.split(), cwd=Path(__file__).parent, capture_output=True, text=True, check=True
    )
    programs = (json.loads(line).get("executable") for line in built.stdout.splitlines())
    return Path(next(filter(None, programs)))


def files(folder: Path, pattern: str = "*") -> list[Path]:
    return sorted(path for path in folder.rglob(pattern) if path.is_file())


def pefile_imports(path: Path) -> Imports:
    """What pefile finds, with malcast's spelling of libraries and of ordinals without a name."""
    pe = pefile.PE(data=path.read_bytes(), fast_load=True)
    tables = ["DIRECTORY_ENTRY_IMPORT", "DIRECTORY_ENTRY_DELAY_IMPORT"]
    pe.parse_data_directories([pefile.DIRECTORY_ENTRY[f"IMAGE_{table}"] for table in tables])
    found = []
    for entry in (entry for table in tables for entry in getattr(pe, table, [])):
        library = entry.dll.decode().lower()
        for one in entry.imports:
            by_ordinal = f"{Path(library).stem}#{one.ordinal}"
            found.append((library, one.name.decode() if one.name else by_ordinal))
    return found


def imports_beside_pefile(bench: Bench, views: Path) -> Row:
    wine = bench.data / "wine"
    expected: dict[str, Imports] = {}
    peer = bench.time_call(
        lambda: expected.update({str(p): pefile_imports(p) for p in files(wine)})
    )
    ours = bench.time([views, "json", "IMPORTS", wine])
    found = [json.loads(line) for line in ours.stdout.splitlines()]
    agreed = sum(list(map(tuple, one["imports"])) == expected[one["sample"]] for one in found)
    note = f"{agreed} of {len(expected)} files agree"
    return Row("Imports of wine", ours, "pefile, fast load", peer, note)


def decode_in_python(folder: Path) -> None:
    """The usual way, which takes `??` for zero."""
    for path in files(folder):
        lines = path.read_text().replace("??", "00").splitlines()
        bytes.fromhex("".join(line[8:] for line in lines))


def run(bench: Bench) -> Iterator[Row]:
    views = build_views()

    def rate(job: str, wanted: str, folder: Path, pattern: str = "*") -> Row:
        timing = bench.time([views, "time", wanted, folder])
        size = sum(path.stat().st_size for path in files(folder, pattern))
        return Row(job, timing, note=f"{size / timing.cpu_seconds / 1e9:.2f} GB a CPU second")

    listings = bench.data / "big2015-bytes"
    decoding = rate("Decode big2015-bytes", "BYTES", listings)
    in_python = bench.time_call(lambda: decode_in_python(listings))
    yield Row(decoding.job, decoding.ours, "bytes.fromhex", in_python, decoding.note)
    yield imports_beside_pefile(bench, views)
    yield rate("Read big2015-opcodes", "OPCODES", bench.data / "big2015-opcodes")
    yield rate("Read malapi-calls", "CALLS", bench.data / "malapi-calls")
    yield rate("Read .asm listings", "OPCODES|IMPORTS", bench.data / "big2015-listings", "*.asm")
    yield rate("Strings of wine", "STRINGS", bench.data / "wine")
    yield rate("Opcodes of wine", "OPCODES", bench.data / "wine")
