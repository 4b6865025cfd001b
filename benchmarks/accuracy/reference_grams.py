#!/usr/bin/env python3
"""A slow, plain implementation of `malcast grams -n 4`, to check its answers against.

    reference_grams.py SAMPLES frequency|info-gain K

SAMPLES is a folder of family folders, with raw files or .bytes listings. Prints the CSV columns
`gram,samples,gain`: the n-gram in hex, how many files contain it, and its information gain in bits.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

UNKNOWN = 256
SLICES = 64  # The n-grams are counted in this many ranges, so that the counts fit in memory.


def read_values(path: Path) -> Array:
    if path.suffix != ".bytes":
        return np.fromfile(path, np.uint8).astype(np.uint32)
    values: list[int] = []
    expected = None
    for address, *pairs in filter(None, map(str.split, path.read_text().splitlines())):
        if int(address, 16) != expected:
            values.append(UNKNOWN)
        values.extend(UNKNOWN if pair == "??" else int(pair, 16) for pair in pairs)
        expected = int(address, 16) + len(pairs)
    return np.array(values, np.uint32)


def distinct_grams(path: Path) -> Array:
    values = read_values(path)
    a, b, c, d = values[:-3], values[1:-2], values[2:-1], values[3:]
    grams = np.sort((a << 24 | b << 16 | c << 8 | d)[(a | b | c | d) < UNKNOWN])
    return grams[np.r_[True, grams[1:] != grams[:-1]]] if len(grams) else grams


def gain(present: Array, sizes: Array) -> Array:
    """Mutual information of family and presence; `present` is families by grams."""

    def xlogx(counts: Array) -> Array:
        return np.asarray(counts * np.log2(np.maximum(counts, 1)))

    def side(counts: Array) -> Array:
        return np.asarray(xlogx(counts).sum(0) - xlogx(counts.sum(0)))

    return np.asarray((side(present) + side(sizes - present) - side(sizes)) / sizes.sum())


def top_grams(samples: Path, rank: str, k: int) -> list[tuple[str, int, float]]:
    folders = sorted(path for path in samples.iterdir() if path.is_dir())
    families = [[distinct_grams(path) for path in folder.iterdir()] for folder in folders]
    sizes = np.array([[len(files)] for files in families])
    best = []
    for low in range(0, 1 << 32, width := (1 << 32) // SLICES):
        first, last = np.uint32(low), np.uint32(low + width - 1)
        parts = [
            np.concatenate(
                [g[g.searchsorted(first) : g.searchsorted(last, "right")] for g in files]
            )
            for files in families
        ]
        grams, column = np.unique(np.concatenate(parts), return_inverse=True)
        columns = np.split(column, np.cumsum([len(part) for part in parts])[:-1])
        present = np.array([np.bincount(found, minlength=len(grams)) for found in columns])
        totals, gains = present.sum(0), gain(present, sizes).round(12)
        scores = totals if rank == "frequency" else gains
        for i in np.argsort(-scores, kind="stable")[:k]:
            best.append((-scores[i], f"{grams[i]:08x}", int(totals[i]), float(gains[i])))
    return [row[1:] for row in sorted(best)[:k]]


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    print("gram,samples,gain")
    for row in top_grams(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])):
        print(*row, sep=",")
