"""The commands that look at single samples."""

from typing import Any

from ._call import Call
from ._corpus import Paths
from ._given import StrPath
from ._keywords import documented
from ._result import Result


@documented("inspect")
def inspect(samples: Paths, **options: Any) -> Result:
    """Each sample's kind, size, hashes and layers or, for the file of a model, what it knows."""
    with Call("inspect", options) as call:
        return call.run(call.paths(samples, frames=False))


@documented("compare")
def compare(a: StrPath, b: StrPath, **options: Any) -> Result:
    """What two samples share: a row for each string, import and run."""
    with Call("compare", options) as call:
        return call.run(call.paths([a, b], frames=False))
