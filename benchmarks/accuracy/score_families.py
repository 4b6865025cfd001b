#!/usr/bin/env python3
"""Cross-validates `malcast train` and `malcast classify` on labelled data.

    score_families.py MALCAST DATASET known|unseen [FLAGS OF train]

DATASET is a folder of family folders, or a CSV table. Its five folds are read from NAME.folds.csv
beside it, which make_folds.py writes. No path or column of a test sample shows its label.

known   Prints the errors, accuracy and macro-F1 of the `guess` column, the calibration error of
        `probability`, and the share of verdicts that are `unknown`.
unseen  Each fold also leaves every fifth family out of training. Prints how well `novelty`
        separates their samples from the others (AUROC), and the share of each side whose verdict
        is `unknown`.
"""

import bisect
import csv
import io
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

FOLDS = 5

Row = dict[str, str]
Classifier = Callable[[list[str], list[str]], dict[str, Row]]  # train ids, test ids -> verdicts


def read_rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def run_for_rows(binary: str, *arguments: str | Path) -> list[Row]:
    """Runs one command of malcast, and parses the CSV that it prints."""
    output = subprocess.check_output([binary, *arguments, "--format", "csv", "-q"], text=True)
    return list(csv.DictReader(io.StringIO(output)))


def auroc(positives: list[float], negatives: list[float]) -> float:
    ranked = sorted(negatives)
    below = sum(bisect.bisect_left(ranked, x) + bisect.bisect_right(ranked, x) for x in positives)
    return below / (2 * len(positives) * len(ranked))


def calibration_error(outcomes: list[tuple[float, bool]]) -> float:
    """The mean gap between stated probability and accuracy, over ten equal bins."""
    gaps = [0.0] * 10
    for probability, is_right in outcomes:
        gaps[min(9, int(probability * 10))] += probability - is_right
    return sum(map(abs, gaps)) / len(outcomes)


def score_known(samples: list[Row], classifier: Classifier) -> dict[str, float]:
    verdicts: dict[str, Row] = {}
    for fold in map(str, range(FOLDS)):
        train = [s["id"] for s in samples if s["fold"] != fold]
        verdicts |= classifier(train, [s["id"] for s in samples if s["fold"] == fold])
    actual = Counter(s["family"] for s in samples)
    guessed = Counter(verdicts[s["id"]]["guess"] for s in samples)
    right = Counter(s["family"] for s in samples if verdicts[s["id"]]["guess"] == s["family"])
    f1 = [2 * right[family] / (actual[family] + guessed[family]) for family in actual]
    unknown = sum(verdict["family"] == "unknown" for verdict in verdicts.values())
    stated = [(verdicts[s["id"]], s["family"]) for s in samples]
    outcomes = [(float(v["probability"]), v["guess"] == family) for v, family in stated]
    return {
        "errors": len(samples) - right.total(),
        "accuracy": round(right.total() / len(samples), 4),
        "macro_f1": round(sum(f1) / len(f1), 4),
        "calibration_error": round(calibration_error(outcomes), 4),
        "called_unknown": round(unknown / len(samples), 4),
    }


def score_unseen(samples: list[Row], classifier: Classifier) -> dict[str, float]:
    families = sorted({s["family"] for s in samples})
    areas, caught, refused = [], [], []
    for fold in range(FOLDS):
        hidden = set(families[fold::FOLDS])
        train = [s["id"] for s in samples if s["fold"] != str(fold) and s["family"] not in hidden]
        test = [s for s in samples if s["fold"] == str(fold)]
        verdicts = classifier(train, [s["id"] for s in test])
        unseen = [verdicts[s["id"]] for s in test if s["family"] in hidden]
        known = [verdicts[s["id"]] for s in test if s["family"] not in hidden]
        areas.append(auroc(*([float(v["novelty"]) for v in side] for side in (unseen, known))))
        caught.append(sum(v["family"] == "unknown" for v in unseen) / len(unseen))
        refused.append(sum(v["family"] == "unknown" for v in known) / len(known))
    figures = {"auroc": areas, "unseen_caught": caught, "known_called_unknown": refused}
    return {name: round(sum(values) / FOLDS, 4) for name, values in figures.items()}


def write_subset(dataset: Path, ids: list[str], target: Path, labelled: bool) -> Path:
    wanted = set(ids)
    if dataset.is_dir():
        for path in dataset.glob("*/*"):
            if path.stem in wanted:
                folder = target / path.parent.name if labelled else target
                folder.mkdir(parents=True, exist_ok=True)
                (folder / path.name).hardlink_to(path)
        return target
    rows = read_rows(dataset)
    columns = [name for name in rows[0] if labelled or name != "family"]
    with target.with_suffix(".csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(row for row in rows if row["id"] in wanted)
    return target.with_suffix(".csv")


def malcast(binary: str, dataset: Path, flags: list[str]) -> Classifier:
    def classify(train_ids: list[str], test_ids: list[str]) -> dict[str, Row]:
        with tempfile.TemporaryDirectory(dir=dataset.parent) as scratch:
            train = write_subset(dataset, train_ids, Path(scratch, "train"), labelled=True)
            test = write_subset(dataset, test_ids, Path(scratch, "test"), labelled=False)
            model = Path(scratch, "model")
            run_for_rows(binary, "train", train, "-o", model, *flags)
            verdicts = run_for_rows(binary, "classify", model, test)
        return {Path(row["sample"]).stem: row for row in verdicts}

    return classify


def read_samples(dataset: Path) -> list[Row]:
    return read_rows(dataset.with_name(f"{dataset.stem}.folds.csv"))


SCORERS = {"known": score_known, "unseen": score_unseen}


def main() -> None:
    if len(sys.argv) < 4 or sys.argv[3] not in SCORERS:
        sys.exit(__doc__)
    binary, dataset, mode, *flags = sys.argv[1:]
    figures = SCORERS[mode](read_samples(Path(dataset)), malcast(binary, Path(dataset), flags))
    print(figures)


if __name__ == "__main__":
    main()
