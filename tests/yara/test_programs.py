"""Rules for executables, judged by YARA-X and YARA. The programs are generated, and inert."""

import hashlib
import json
import random
import string
import struct
import subprocess

from test_rules import PROGRAM, scan_with_yara_x

X86, SPARC = 3, 2
CODE_ADDRESS = 0x400000


def texts(seed, count):
    rng = random.Random(seed)
    return ["".join(rng.choices(string.ascii_letters, k=40)).encode() for _ in range(count)]


def code(seed, build):
    """`mov ax, N; add al, N; xor al, N; call X`, again and again. Only X depends on the build."""
    rng, moved = random.Random(seed), random.Random(build)
    return b"".join(
        b"\x66\xb8%c\x81\x04%c\x34%c\xe8" % tuple(rng.randbytes(3))
        + struct.pack("<i", moved.randrange(-9000, 9000))
        for _ in range(200)
    )


def elf(machine, instructions, strings):
    """A 32-bit ELF file with a segment of code and one of data."""
    data = b"\0".join(strings) + b"\0"
    header = b"\x7fELF\x01\x01\x01".ljust(16, b"\0")
    header += struct.pack("<2H5I6H", 2, machine, 1, CODE_ADDRESS, 52, 0, 0, 52, 32, 2, 0, 0, 0)
    size, offset = len(instructions), 52 + 2 * 32
    header += struct.pack("<8I", 1, offset, CODE_ADDRESS, 0, size, size, 5, 0)
    header += struct.pack("<8I", 1, offset + size, 0x800000, 0, len(data), len(data), 4, 0)
    return header + instructions + data


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return [folder / name for name in files]


def rule_of(folder, *words):
    """The first rule as JSON gives it, and the warnings."""
    command = [PROGRAM, "rules", *words, "-o", "out.yar", "--format", "json"]
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    return json.loads(done.stdout)["families"][0]["rule"], done.stderr


def matched(folder, files):
    """The names of the files that match. YARA has to agree with YARA-X."""
    paths = write(folder / "queue", files)
    names = sorted(path.name for path, _, _ in scan_with_yara_x(folder / "out.yar", paths))
    command = ["yara", "--fail-on-warnings", "out.yar", "queue"]
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    assert sorted(line.rsplit("/")[-1] for line in done.stdout.splitlines()) == names
    return names


def test_a_rule_that_nothing_of_its_kind_tested_says_so_and_spares_its_library(tmp_path):
    def program(name, build, machine=X86):
        return elf(machine, code(build, build), texts(name, 3) + texts("library", 200))

    builds = {f"{build}": program("bot", build, [X86, SPARC][build % 2]) for build in range(4)}
    write(tmp_path / "samples" / "Bot", builds)
    write(tmp_path / "benign", {f"{n}": b" ".join(texts(n, 9)) for n in range(5)})
    rule, warnings = rule_of(tmp_path, "samples", "--benign", "benign")
    assert (rule["same_kind_samples"], rule["untested_kinds"]) == (0, ["elf", "elf x86"])
    assert "too few other files of their kind" in warnings

    others = {f"other{n}": program(f"other{n}", n) for n in range(4)}
    assert matched(tmp_path, builds | others | {"new": program("bot", 9)}) == [*builds, "new"]
    ((_, _, meta),) = scan_with_yara_x(tmp_path / "out.yar", [tmp_path / "queue" / "new"])
    assert meta["caution"].startswith("No other file of its kind (elf")
    hashes = sorted(hashlib.sha256(content).hexdigest() for content in builds.values())
    assert [meta[f"hash{number}"] for number in range(1, 5)] == hashes


def test_builds_that_share_only_code_for_their_own_processor_are_variants(tmp_path):
    builds = {
        f"{machine}-{build}": elf(machine, code(machine, 0), texts(f"{machine}-{build}", 30))
        for machine in (SPARC, X86)
        for build in range(3)
    }
    write(tmp_path / "samples" / "Bot", builds)
    rule, _ = rule_of(tmp_path, "samples")
    assert len(rule["variants"]) == 2
    assert matched(tmp_path, builds | {"other": elf(X86, code(7, 0), [])}) == list(builds)


def test_a_rule_for_one_sample_matches_its_code_at_other_addresses(tmp_path):
    write(tmp_path, {"bot.elf": elf(X86, code("bot", 0) + code("library", 0), [])})
    write(tmp_path / "benign", {f"{n}": elf(X86, code("library", n), []) for n in range(1, 4)})
    rule, warnings = rule_of(tmp_path, "bot.elf", "--benign", "benign")
    assert (rule["name"], rule["same_kind_samples"], warnings) == ("malcast_bot", 3, "")
    assert all("E8 ?? ?? ?? ??" in found for found in rule["strings"])
    queue = {
        "rebuilt": elf(X86, code("library", 5) + code("bot", 5), []),
        "other": elf(X86, code("other", 0) + code("library", 0), []),
    }
    assert matched(tmp_path, queue) == ["rebuilt"]


def test_a_file_of_another_type_or_a_far_larger_one_does_not_match(tmp_path):
    sample = elf(X86, code("bot", 0), texts("bot", 30))
    write(tmp_path, {"bot": sample})
    rule_of(tmp_path, "bot")
    queue = {
        "larger": sample.ljust(7 * len(sample)),
        "huge": sample.ljust(17 * len(sample)),
        "report": b"It holds " + sample,
    }
    assert matched(tmp_path, queue) == ["larger"]


def test_a_packer_gets_no_rule_until_other_files_rule_its_stub_out(tmp_path):
    def packed(payload, build):
        return elf(
            X86, random.Random(payload).randbytes(9000), texts("stub", 30) + texts(build, 20)
        )

    write(tmp_path / "samples" / "Bot", {f"{n}": packed(n, "key") for n in range(3)})
    command = [PROGRAM, "rules", "samples", "-o", "out.yar"]
    done = subprocess.run(command, cwd=tmp_path, check=False, capture_output=True, text=True)
    assert done.returncode == 2
    assert "its samples are packed" in done.stderr

    write(tmp_path / "benign", {f"{n}": packed(n, n) for n in range(3, 6)})
    rule_of(tmp_path, "samples", "--benign", "benign")
    assert matched(tmp_path, {"new": packed(7, "key"), "other": packed(8, 8)}) == ["new"]
