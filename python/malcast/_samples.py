"""The commands that look at single samples."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ._call import Call
from ._keywords import documented
from ._result import Result
from ._types import Paths, StrPath

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from . import _options


@documented("inspect")
def inspect(samples: Paths, **options: Unpack[_options.Inspect]) -> Result:
    """Each sample's kind, size, hashes and layers or, for the file of a model, what it knows."""
    with Call("inspect", options) as call:
        return call.run(call.paths(samples, frames=False), Result)


@documented("compare")
def compare(a: StrPath, b: StrPath, **options: Unpack[_options.Compare]) -> Result:
    """What two samples share: a row for each string, import and run."""
    with Call("compare", options) as call:
        return call.run(call.paths([a, b], frames=False), Result)
