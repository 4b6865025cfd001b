"""EMBER's lines of raw features, beside its own vectoriser and LightGBM on its vectors.

The lines are made from the family folders of `standins/pe`. Needs `lightgbm`,
`cargo build --release --example read_features`, and the publishers' extractors with what they
import: `--peer ember=PATH/features.py` for feature version 2, which runs with LIEF 0.12, NumPy 1.23
and scikit-learn 1.1, and `--peer thrember=PATH/features.py` for version 3.
"""

import contextlib
import importlib
import importlib.util
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from harness import Bench, Row, run_once
from numpy.typing import NDArray

PEERS = ["ember", "thrember"]
FOLDS = 4
REPEATS = 200
# LightGBM's default is 20, which is more than a family has samples. Its best result counts.
LEAF_SIZES = [1, 2, 5]


def extract(extractor: Any, files: list[Path]) -> list[str]:
    def line(path: Path) -> str:
        features = extractor.raw_features(path.read_bytes())
        return json.dumps({"label": 1, "family": path.parent.name, **features}) + "\n"

    return [line(path) for path in files]


def write(path: Path, lines: list[str]) -> Path:
    path.write_text("".join(lines))
    return path


def vectorize(extractor: Any, path: Path) -> NDArray[np.float32]:
    with path.open() as lines:
        return np.array([extractor.process_raw_features(json.loads(line)) for line in lines])


def families(path: Path) -> list[str]:
    return [json.loads(line)["family"] for line in path.read_text().splitlines()]


def reading(bench: Bench, name: str, extractor: Any, lines: list[str]) -> Row:
    """malcast's time is a whole process's; the peer's is without its imports or any writing."""
    many = write(bench.scratch / "many.jsonl", lines * REPEATS)
    ours = bench.time([bench.malcast.parent / "examples" / "read_features", many])
    theirs = bench.time_call(lambda: vectorize(extractor, many))
    note = f"one thread; {ours.cpu_seconds:.2f} and {theirs.cpu_seconds:.2f} CPU seconds"
    return Row(f"Read {len(lines) * REPEATS:,} lines", ours, name, theirs, note)


def accuracy(bench: Bench, name: str, extractor: Any, lightgbm: Any, lines: list[str]) -> Row:
    """A family's samples are dealt into the folds in turn."""
    ours, theirs = 0, dict.fromkeys(LEAF_SIZES, 0)
    for fold in range(FOLDS):
        others = [line for index, line in enumerate(lines) if index % FOLDS != fold]
        train = write(bench.scratch / "train.jsonl", others)
        test = write(bench.scratch / "test.jsonl", lines[fold::FOLDS])
        done = run_once([bench.malcast, "evaluate", train, "--test", test, "--format", "json"])
        ours += round(json.loads(done.stdout)["results"][0]["accuracy"] * len(families(test)))
        known, new = vectorize(extractor, train), vectorize(extractor, test)
        for size in LEAF_SIZES:
            peer = lightgbm.LGBMClassifier(
                min_child_samples=size, min_data_in_bin=1, n_jobs=1, verbose=-1
            )
            theirs[size] += sum(peer.fit(known, families(train)).predict(new) == families(test))
    note = f"{ours} right; LightGBM {max(theirs.values())}"
    return Row(
        f"Guess {len(lines)} samples in {FOLDS} folds", None, f"LightGBM, {name}", None, note
    )


def load_extractor(name: str, source: Path) -> Any:
    """The module is loaded by its path, since this topic has the name of its package."""
    spec = importlib.util.spec_from_file_location(name, source)
    if spec is None or spec.loader is None:
        raise SystemExit(f"{source} is no Python module")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.PEFeatureExtractor()


def run(bench: Bench) -> Iterator[Row]:
    files = sorted((bench.data / "standins" / "pe").glob("*/*"))
    for name in PEERS:
        if name not in bench.peers:
            yield Row(f"Lines by {name}", note=f"needs --peer {name}=PATH/features.py")
            continue
        # LightGBM fails to name its columns if LIEF was loaded before it.
        lightgbm = importlib.import_module("lightgbm")
        with contextlib.redirect_stdout(sys.stderr):
            extractor = load_extractor(name, bench.peers[name])
            lines = extract(extractor, files)
        yield reading(bench, name, extractor, lines)
        yield accuracy(bench, name, extractor, lightgbm, lines)
