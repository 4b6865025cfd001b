"""The commands that look at a whole corpus."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from . import _native
from ._call import Call
from ._given import labels
from ._keywords import documented
from ._result import Originals, Result, with_originals
from ._types import Client, Frame, Paths, Samples, StrPath

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from typing_extensions import Unpack

    from . import _options


class Evaluation(Result):
    """What `evaluate` gives: a row for each learner and set of features."""

    def __init__(self, answer: _native.Answer) -> None:
        super().__init__(answer)
        self.predictions: dict[str, list[Any]] = dict(answer.predictions())
        """Each test sample's fold and prediction by each learner, as columns for a frame."""

    def _adopt(self, renamed: Mapping[str, str], originals: Originals) -> None:
        self.predictions = with_originals(self.predictions, originals)

    def plot(self) -> Figure:
        """Draws each learner's accuracy, overall and for each family. It needs matplotlib."""
        from . import _plots

        return _plots.evaluation(self.data)


@documented("grams")
def grams(
    samples: Paths, *, client: Client | None = None, **options: Unpack[_options.Grams]
) -> Result:
    """The exact best n-grams. With `client`, a Dask cluster counts them."""
    with Call("grams", options, client) as call:
        return call.run(call.paths(samples), Result)


@documented("features")
def features(
    samples: Paths | Frame,
    output: StrPath,
    *,
    client: Client | None = None,
    **options: Unpack[_options.Features],
) -> Result:
    """Writes features as ARFF, LIBSVM or CSV. With `client`, a Dask cluster computes them."""
    with Call("features", options, client) as call:
        return call.run(call.paths(samples), Result, output)


@documented("evaluate")
def evaluate(
    samples: Samples | Frame,
    families: Iterable[object] | None = None,
    *,
    groups: Iterable[object] | None = None,
    dates: Iterable[object] | None = None,
    **options: Unpack[_options.Evaluate],
) -> Evaluation:
    """Trains on some samples and tests on the others, without leakage.

    `samples` and `families` are as for `train`. `groups` and `dates` also have one value for each
    sample. The samples of a group stay in one fold, and `split="time"` goes by the dates.
    """
    with Call("evaluate", options) as call:
        if families is None and groups is None and dates is None:
            return call.run(call.paths(samples), Evaluation)
        rows, count = call.rows(samples)
        answer = _native.evaluate(rows, labels(count, families, groups, dates), call.native())
        return call.result(answer, Evaluation)


@documented("cluster")
def cluster(samples: Paths | Frame, **options: Unpack[_options.Cluster]) -> Result:
    """Candidate families among unlabelled samples. `model` is the path of a saved model."""
    with Call("cluster", options) as call:
        return call.run(call.paths(samples), Result)


@documented("rules")
def rules(samples: Paths, output: StrPath, **options: Unpack[_options.Rules]) -> Result:
    """Writes a YARA rule for each family, or for a single sample."""
    with Call("rules", options) as call:
        return call.run(call.paths(samples), Result, output)


def demo(folder: StrPath = "malcast-demo") -> None:
    """Writes the generated, inert samples, labels, feed and counts of `malcast demo`."""
    _native.generate_demo(os.fspath(folder))
