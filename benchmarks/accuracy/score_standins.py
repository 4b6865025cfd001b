#!/usr/bin/env python3
"""Scores verdicts and clusters on the harmless programs that make_standins.py builds.

    score_standins.py MALCAST|tlsh DATA/standins [TRIAL...]

A TRIAL is a protocol, or PROTOCOL:KIND, such as `later:go`. All of them run by default. Every third
program of a kind is left out of training, as an unknown family. No path shows a sample's label.

later      Trains on the older half of each program's builds, and tests on the newer half.
single     Trains on each program's oldest build, and tests on the others.
alone      Trains on all but the last build of one program, among families of another kind. All
           other programs of its kind are unknown families. Three programs take turns.
disguised  Trains as `later` does, and tests on the newer builds once they are packed, wrapped or
           padded. For the kind `hosted`, the host libraries are trained as `benign`.
few        Trains on three listings of each BIG 2015 family, in three draws, and tests on the rest.
           The unknown families are stand-ins. It needs DATA/big2015-bytes.
clusters   Clusters all builds (`f1` is the B-cubed F1), and then each program's oldest build
           (`alone` is the share that end up as singletons).

Of the `known` test files of trained programs, `right` is the share that is named correctly, `wrong`
the share that gets another family, and `guessed` the share whose guess is right. Of the `unseen`
files of the other programs, `unseen_named` is the share that gets a family.

With `tlsh` in place of MALCAST, the peer py-tlsh names the family of the nearest training file, if
their distance is at most 50.
"""

import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from score_families import run_for_rows

Files = list[Path]  # each lies in the folder of its program
Verdicts = list[tuple[str, str]]  # family and guess
Classifier = Callable[[Files, Files], Verdicts]

PLAIN = {"upx-elf": "elf", "upx-go": "go"} | dict.fromkeys(
    ("upx-pe", "nsis", "padded", "hosted", "mapped"), "pe"
)
TRIALS = {
    "later": ["pe", "elf", "muted", "go", "pyinstaller"],
    "single": ["pe", "elf", "muted", "dotnet", "go", "pyinstaller"],
    "alone": ["pe", "elf", "dotnet", "go", "pyinstaller", "upx-pe", "nsis"],
    "disguised": list(PLAIN),
    "few": ["big2015-bytes"],
}
CLUSTERED = ["pe", "elf", "dotnet", "go"]


def programs(root: Path, kind: str) -> list[Files]:
    return [sorted(folder.iterdir()) for folder in sorted((root / kind).iterdir())]


def rounds(root: Path, protocol: str, kind: str) -> Iterator[tuple[Files, Files]]:
    """The training and test files of each round."""
    if protocol == "few":
        families = [files for files in programs(root.parent, kind) if len(files) >= 9]
        harmless = [
            builds[0] for other in ("pe", "elf", "dotnet") for builds in programs(root, other)
        ]
        for start in (0, 3, 6):
            train = [path for files in families for path in files[start : start + 3]]
            yield (
                train,
                [path for files in families for path in files if path not in train] + harmless,
            )
        return
    found = programs(root, kind)
    if protocol == "alone":
        others = programs(root, "elf" if PLAIN.get(kind, kind) == "pe" else "pe")[:12]
        for chosen in found[1::3][:3]:
            train = [path for builds in others for path in builds] + chosen[:-1]
            yield (
                train,
                chosen[-1:] + [p for builds in found if builds is not chosen for p in builds],
            )
        return
    train, test = [], []
    originals = programs(root, PLAIN.get(kind, kind))
    for number, (plain, builds) in enumerate(zip(originals, found, strict=True)):
        taught = 0 if number % 3 == 2 else 1 if protocol == "single" else (len(plain) + 1) // 2
        train += plain[:taught]
        test += builds[taught:]
    yield train + (programs(root, "hosts")[0] if kind == "hosted" else []), test


def score(root: Path, protocol: str, kind: str, classifier: Classifier) -> dict[str, float]:
    tally: Counter[str] = Counter()
    for train, test in rounds(root, protocol, kind):
        taught = {path.parent.name for path in train}
        for path, (family, guess) in zip(test, classifier(train, test), strict=True):
            truth, named = path.parent.name, family not in ("unknown", "benign")
            if truth in taught:
                tally.update(known=1, right=family == truth, guessed=guess == truth)
                tally.update(wrong=named and family != truth)
            else:
                tally.update(unseen=1, unseen_named=named)
    figures = {name: tally[name] / tally["known"] for name in ("right", "wrong", "guessed")}
    figures["unseen_named"] = tally["unseen_named"] / tally["unseen"]
    figures |= {name: tally[name] for name in ("known", "unseen")}
    return {name: round(value, 3) for name, value in figures.items()}


def malcast(binary: str) -> Classifier:
    def classify(train: Files, test: Files) -> Verdicts:
        with tempfile.TemporaryDirectory(dir=train[0].parents[2]) as scratch:
            for number, path in enumerate(train):
                # The prefix keeps a program such as `test` from being read as part of a data set.
                folder = Path(
                    scratch, "train", f"f-{path.parent.name}".replace("f-benign", "benign")
                )
                folder.mkdir(parents=True, exist_ok=True)
                (folder / f"{number:05}").hardlink_to(path)
            queue, model = Path(scratch, "queue"), Path(scratch, "model")
            queue.mkdir()
            for number, path in enumerate(test):
                (queue / f"{number:05}").hardlink_to(path)
            run_for_rows(binary, "train", Path(scratch, "train"), "-o", model)
            rows = {row["sample"]: row for row in run_for_rows(binary, "classify", model, queue)}
            found = [rows[f"{queue}/{number:05}"] for number in range(len(test))]
        return [
            (row["family"].removeprefix("f-"), row["guess"].removeprefix("f-")) for row in found
        ]

    return classify


def nearest_by_tlsh(train: Files, test: Files) -> Verdicts:
    import tlsh

    known = [(tlsh.hash(path.read_bytes()), path.parent.name) for path in train]
    verdicts = []
    for path in test:
        digest = tlsh.hash(path.read_bytes())
        distance, guess = min((tlsh.diff(digest, other), family) for other, family in known)
        verdicts.append((guess if distance <= 50 else "unknown", guess))
    return verdicts


def score_clusters(root: Path, kind: str, binary: str) -> dict[str, float]:
    def cluster(files: Files) -> list[tuple[str, str]]:
        rows = run_for_rows(binary, "cluster", *files)
        return [(Path(row["sample"]).parent.name, row["cluster"]) for row in rows]

    pairs = cluster([path for builds in programs(root, kind) for path in builds])
    both, truths, found = Counter(pairs), Counter(p for p, _ in pairs), Counter(c for _, c in pairs)
    precision = sum(both[pair] / found[pair[1]] for pair in pairs) / len(pairs)
    recall = sum(both[pair] / truths[pair[0]] for pair in pairs) / len(pairs)
    sizes = Counter(c for _, c in cluster([builds[0] for builds in programs(root, kind)]))
    alone = sum(size == 1 for size in sizes.values()) / sizes.total()
    return {"f1": round(2 * precision * recall / (precision + recall), 3), "alone": round(alone, 3)}


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    program, root, *wanted = sys.argv[1:]
    classifier = nearest_by_tlsh if program == "tlsh" else malcast(program)
    for protocol, kinds in TRIALS.items():
        for kind in kinds:
            if not wanted or {protocol, f"{protocol}:{kind}"} & set(wanted):
                print(
                    f"{protocol}:{kind}",
                    score(Path(root).resolve(), protocol, kind, classifier),
                    flush=True,
                )
    if program != "tlsh" and (not wanted or "clusters" in wanted):
        for kind in CLUSTERED:
            print(
                f"clusters:{kind}", score_clusters(Path(root).resolve(), kind, program), flush=True
            )


if __name__ == "__main__":
    main()
