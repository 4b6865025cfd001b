"""Keeping and counting sightings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ._call import Call
from ._keywords import documented
from ._result import Result
from ._types import Table

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from . import _options

Sources = Table | Sequence[Table]


@documented("ingest")
def ingest(sources: Sources, **options: Unpack[_options.Ingest]) -> Result:
    """Keeps the sightings of files, frames, URLs or feeds by name in the store, once each."""
    with Call("ingest", options) as call:
        return call.run(call.tables("sources", sources), Result)


@documented("counts")
def counts(sources: Sources | None = None, **options: Unpack[_options.Counts]) -> Result:
    """Counts by period: of the store, or of these feeds' files or frames."""
    with Call("counts", options) as call:
        return call.run(call.tables("sources", sources), Result)


@documented("sightings")
def sightings(files: Sources | None = None, **options: Unpack[_options.Sightings]) -> Result:
    """The rows behind a count of the store or of these files; with `sources=True`, the sources."""
    with Call("sightings", options) as call:
        return call.run(call.tables("files", files), Result)


@documented("forget")
def forget(source: str, **options: Unpack[_options.Forget]) -> Result:
    """Removes a source's sightings from the store."""
    with Call("forget", options) as call:
        return call.run([source], Result)
