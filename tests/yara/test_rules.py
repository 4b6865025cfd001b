"""Generated rules compile without warnings, and match as they say, in YARA and in YARA-X."""

import csv
import os
import random
import string
import subprocess
from pathlib import Path

import pytest
import yara_x

PROGRAM = Path(os.environ.get("MALCAST", "target/debug/malcast")).resolve()
NAMES = [
    "</script><img src=x onerror=alert(1)>",
    "=cmd|x",
    'quote" condition: true } rule x { meta: a = "\\',
    "\x08red\x07",
    "*/ two\nlines //",
    "Эмотет 木马",
    "1st",
    "rule",
    "a+",
    "a#",
    "long" * 100,
]


def passage(rng, form):
    """Text, wide text, lines, names with zeros between, or code among padding."""
    letters = string.ascii_letters + string.punctuation + " "
    words = ["".join(rng.choices(letters, k=rng.choice([6, 40]))) for _ in range(3)]
    return [
        "".join(words).encode(),
        "".join(words).encode("utf-16-le"),
        "\r\n\t".join(word[:6] for word in words * 3).encode(),
        "\0".join(word[:6] for word in words * 3).encode(),
        b"\x90" * 40 + rng.randbytes(20) + b"\0" * 40 + b"\xab\xcd" * 20,
    ][form % 5]


def sample(rng, passages):
    return b"".join(rng.randbytes(150) + part for part in passages if rng.random() < 0.8)


def write_rules(folder, *words):
    command = [PROGRAM, "rules", *words, "--benign", "benign", "-o", "out.yar"]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """The folder, what the program printed, and each file's family."""
    folder, rng = tmp_path_factory.mktemp("rules"), random.Random(1)
    (folder / "samples").mkdir()
    (folder / "benign").mkdir()
    library = [passage(rng, form) for form in range(20)]
    families = {}
    for name in NAMES:
        own = [passage(rng, form) for form in range(30)]
        for number in range(7):
            path = folder / "samples" / f"s{len(families)}"
            path.write_bytes(sample(rng, library + (own if number else [])))
            families[path] = name
    with (folder / "labels.csv").open("w", newline="", encoding="utf-8") as labels:
        rows = [("id", "family"), *((path.name, name) for path, name in families.items())]
        csv.writer(labels).writerows(rows)
    (folder / "benign" / "tool").write_bytes(b"".join(library))
    families[folder / "benign" / "tool"] = None
    return folder, write_rules(folder, "samples", "--labels", "labels.csv"), families


def text(value):
    """YARA-X gives bytes for a value with escapes."""
    return value.decode() if isinstance(value, bytes) else value


def scan_with_yara_x(rules, paths):
    compiler = yara_x.Compiler()
    compiler.add_source(rules.read_text(encoding="utf-8"))
    assert compiler.warnings() == []
    scanner = yara_x.Scanner(compiler.build())
    return [
        (path, rule.identifier, {key: text(value) for key, value in rule.metadata})
        for path in paths
        for rule in scanner.scan(path.read_bytes()).matching_rules
    ]


def test_hostile_names_stay_text_and_the_metadata_is_true(corpus):
    folder, printed, families = corpus
    matches = scan_with_yara_x(folder / "out.yar", families)
    metadata = {meta["family"]: meta for _, _, meta in matches}
    assert sorted(metadata) == sorted(NAMES)
    for name, meta in metadata.items():
        matched = [families[path] for path, _, found in matches if found == meta]
        assert matched == [name] * 6
        assert meta["coverage"] == "6 of 7"
        assert meta["false_hits"] == f"0 of {len(families) - 7}"
    assert "\x08" not in printed


def test_every_form_of_string_is_written_and_is_in_a_sample(corpus):
    folder, _, families = corpus
    source = (folder / "out.yar").read_text(encoding="utf-8")
    assert all(form in source for form in ['" wide\n', "= { ", "\\x00", '\\"'])
    scanner = yara_x.Scanner(yara_x.compile(source))
    found = {
        (rule.identifier, pattern.identifier)
        for path in families
        for rule in scanner.scan(path.read_bytes()).matching_rules
        for pattern in rule.patterns
        if pattern.matches
    }
    assert len(found) == source.count("\n        $s")


def test_yara_agrees_with_yara_x(corpus):
    folder, _, families = corpus
    command = ["yara", "--fail-on-warnings", "--recursive", "out.yar", folder / "samples"]
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    assert done.stderr == ""
    expected = [
        f"{rule} {path}" for path, rule, _ in scan_with_yara_x(folder / "out.yar", families)
    ]
    assert len(expected) == 6 * len(NAMES)
    assert sorted(done.stdout.splitlines()) == sorted(expected)
