#!/usr/bin/env python3
"""Compares `malcast update` with training from scratch, and scores `malcast similar`.

    score_updates.py MALCAST DATA [similar|programs|gatak]...

similar   Trains on the older half of each stand-in's builds, or on its oldest build, and counts the
          later builds whose first match is a build of the same program.
programs  Adds half of the coreutils stand-ins to a model of the other half, as samples and as a
          second model. The first four builds are for training, and the others for testing.
gatak     Adds the family Gatak to a model of the other eight of DATA/big2015-opcodes. Every fifth
          trace is held out for testing.
"""

import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from score_families import Row, run_for_rows
from score_standins import programs


def label(row: Row) -> str:
    return Path(row["sample"]).parent.name


@dataclass
class Trials:
    binary: str
    data: Path
    scratch: Path

    def link(self, files: Iterable[Path]) -> Path:
        """A new folder of family folders with these files."""
        root = Path(tempfile.mkdtemp(dir=self.scratch))
        for path in files:
            folder = root / f"f-{path.parent.name}"
            folder.mkdir(exist_ok=True)
            (folder / path.name).hardlink_to(path)
        return root

    def model(self, *arguments: str | Path) -> Path:
        """The model that this `train` or `update` command writes."""
        model = Path(tempfile.mkdtemp(dir=self.scratch), "model")
        run_for_rows(self.binary, *arguments, "-o", model)
        return model

    def report(self, trial: str, model: Path, test: Path) -> None:
        rows = run_for_rows(self.binary, "classify", model, test)
        figures = {
            "tested": len(rows),
            "right": sum(row["family"] == label(row) for row in rows),
            "wrong": sum(row["family"] not in (label(row), "unknown") for row in rows),
            "guess_errors": sum(row["guess"] != label(row) for row in rows),
        }
        print(trial, figures, flush=True)

    def similar(self) -> None:
        for kind in ("pe", "elf", "go"):
            found = programs(self.data / "standins", kind)
            for protocol, taught in (("later", (len(found[0]) + 1) // 2), ("single", 1)):
                train = self.link(path for builds in found for path in builds[:taught])
                test = self.link(path for builds in found for path in builds[taught:])
                model = self.model("train", train)
                rows = run_for_rows(self.binary, "similar", model, test, "--top", "1")
                right = sum(row["family"] == label(row) for row in rows)
                print(f"similar:{protocol}:{kind}", {"tested": len(rows), "right": right})

    def programs(self) -> None:
        found = programs(self.data / "standins", "elf")
        first, second, both = (
            self.link(path for builds in some for path in builds[:4])
            for some in (found[::2], found[1::2], found)
        )
        test = self.link(path for builds in found for path in builds[4:])
        start = self.model("train", first)
        self.report("programs:trained", self.model("train", both), test)
        self.report("programs:updated", self.model("update", start, "--add", second), test)
        other = self.model("train", second)
        self.report("programs:joined", self.model("update", start, "--add", other), test)

    def gatak(self) -> None:
        traces = sorted((self.data / "big2015-opcodes").glob("*/*"))
        train = [path for number, path in enumerate(traces) if number % 5]
        test = self.link(traces[::5])
        self.report("gatak:trained", self.model("train", self.link(train)), test)
        start = self.model("train", self.link(p for p in train if p.parent.name != "Gatak"))
        added = self.link(path for path in train if path.parent.name == "Gatak")
        self.report("gatak:updated", self.model("update", start, "--add", added), test)


TRIALS = {"similar": Trials.similar, "programs": Trials.programs, "gatak": Trials.gatak}


def main() -> None:
    if len(sys.argv) < 3 or not set(sys.argv[3:]) <= set(TRIALS):
        sys.exit(__doc__)
    data = Path(sys.argv[2]).resolve()
    with tempfile.TemporaryDirectory(dir=data) as scratch:
        for name in sys.argv[3:] or TRIALS:
            TRIALS[name](Trials(sys.argv[1], data, Path(scratch)))


if __name__ == "__main__":
    main()
