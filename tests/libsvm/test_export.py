"""LIBSVM's own tools learn from what `features` writes."""

import os
import random
import subprocess
from pathlib import Path

import pytest

PROGRAM = Path(os.environ.get("MALCAST", "target/debug/malcast")).resolve()
FAMILIES = ["Alder", "Birch", "Cedar"]
OPCODES = ["mov", "push", "pop", "call", "add", "sub", "xor", "cmp", "lea", "jmp", "test", "inc"]


def write_sample(folder, family, number, kind):
    """Most of its family's pieces, as bytes or as a trace of opcodes."""
    shared, own = random.Random(family), random.Random(f"{family} {number}")
    if kind == "bin":
        pieces = [shared.randbytes(40) for _ in range(20)]
    else:
        pieces = [" ".join([*shared.choices(OPCODES, k=12), ""]).encode() for _ in range(20)]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{number}.{kind}").write_bytes(b"".join(own.sample(pieces, 16)))


@pytest.mark.parametrize("kinds", [["bin"], ["trace"], ["bin", "trace"]], ids="+".join)
def test_svm_train_names_every_held_out_sample(tmp_path, kinds):
    def run(*words):
        return subprocess.run(words, cwd=tmp_path, check=True, capture_output=True, text=True)

    for family in FAMILIES:
        for number in range(20):
            part = "old" if number < 16 else "new"
            write_sample(tmp_path / part / family, family, number, kinds[number % len(kinds)])
    write_sample(tmp_path / "new", "Elm", 0, kinds[0])

    run(PROGRAM, "train", "old", "--preset", "paper", "-o", "model")
    for part in ["old", "new"]:
        run(PROGRAM, "features", part, "--model", "model", "-o", f"{part}.libsvm")
        scaled = run("svm-scale", "-l", "0", f"{part}.libsvm").stdout
        assert "nan" not in scaled
    run("svm-train", "old.libsvm", "svm.model")
    run("svm-predict", "new.libsvm", "svm.model", "guesses")

    rows = (tmp_path / "new.libsvm").read_text().splitlines()
    pairs = zip(rows, (tmp_path / "guesses").read_text().split(), strict=True)
    guesses = [(row.split()[0], guess) for row, guess in pairs if row.split()[0] != "0"]
    assert guesses == [(name, name) for name in "111122223333"]
    assert len(rows) == 13
    assert not any("#" in row for row in rows)
