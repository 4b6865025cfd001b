#!/usr/bin/env python3
"""Writes NAME.folds.csv beside a data set, with the columns `id,family,fold`.

    make_folds.py DATASET

DATASET is a folder of family folders, or a CSV table with the columns `id` and `family`. The five
folds are stratified by family. Identical samples share a fold, to prevent leakage. An existing file
of folds is never replaced.
"""

import csv
import hashlib
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from score_families import FOLDS, read_rows


def samples(dataset: Path) -> Iterator[tuple[str, str, bytes]]:
    """Each sample's id, family and content."""
    if dataset.is_dir():
        for path in sorted(dataset.glob("*/*")):
            yield path.stem, path.parent.name, path.read_bytes()
        return
    for row in read_rows(dataset):
        values = [row[name] for name in row if name not in ("id", "family", "first_seen")]
        yield row["id"], row["family"], ",".join(values).encode()


def folds(dataset: Path) -> list[tuple[str, str, int]]:
    """Puts each set of identical samples, largest first, where its family has the fewest."""
    identical: defaultdict[bytes, list[tuple[str, str]]] = defaultdict(list)
    for name, family, content in samples(dataset):
        identical[hashlib.sha256(content).digest()].append((name, family))
    sizes: Counter[tuple[str, int]] = Counter()
    rows = []
    for _, members in sorted(identical.items(), key=lambda item: (-len(item[1]), item[0])):
        _, fold = min((sizes[members[0][1], fold], fold) for fold in range(FOLDS))
        sizes.update((family, fold) for _, family in members)
        rows += [(name, family, fold) for name, family in members]
    return sorted(rows)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    dataset = Path(sys.argv[1])
    rows = folds(dataset)
    with dataset.with_name(f"{dataset.stem}.folds.csv").open("x", newline="") as file:
        csv.writer(file).writerows([("id", "family", "fold"), *rows])


if __name__ == "__main__":
    main()
