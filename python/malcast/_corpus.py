"""The commands that look at a whole corpus."""

import os
from collections.abc import Iterable
from typing import Any

from . import _native
from ._call import Call
from ._frames import Frame
from ._given import StrPath
from ._keywords import documented
from ._result import Result

Paths = StrPath | Iterable[StrPath]


@documented("grams")
def grams(samples: Paths, *, client: Any = None, **options: Any) -> Result:
    """The exact best n-grams. With `client`, a Dask cluster counts them."""
    with Call("grams", options, client) as call:
        return call.run(call.paths(samples))


@documented("features")
def features(
    samples: Paths | Frame, output: StrPath, *, client: Any = None, **options: Any
) -> Result:
    """Writes features as ARFF, LIBSVM or CSV. With `client`, a Dask cluster computes them."""
    with Call("features", options, client) as call:
        return call.run(call.paths(samples), output)


@documented("evaluate")
def evaluate(samples: Paths | Frame, **options: Any) -> Result:
    """Figures on samples that the models did not see."""
    with Call("evaluate", options) as call:
        return call.run(call.paths(samples))


@documented("cluster")
def cluster(samples: Paths | Frame, **options: Any) -> Result:
    """Candidate families among unlabelled samples. `model` is the path of a saved model."""
    with Call("cluster", options) as call:
        return call.run(call.paths(samples))


@documented("rules")
def rules(samples: Paths, output: StrPath, **options: Any) -> Result:
    """Writes a YARA rule for each family, or for a single sample."""
    with Call("rules", options) as call:
        return call.run(call.paths(samples), output)


def demo(folder: StrPath = "malcast-demo") -> None:
    """Writes the generated, inert samples, labels, feed and counts of `malcast demo`."""
    _native.generate_demo(os.fspath(folder))
