"""Keeping and counting sightings."""

from collections.abc import Sequence
from typing import Any

from ._call import Call
from ._frames import Frame
from ._given import StrPath
from ._keywords import documented
from ._result import Result

Sources = StrPath | Frame | Sequence[StrPath | Frame]


@documented("ingest")
def ingest(sources: Sources, **options: Any) -> Result:
    """Keeps the sightings of files, frames, URLs or feeds by name in the store, once each."""
    with Call("ingest", options) as call:
        return call.run(call.tables(sources))


@documented("counts")
def counts(sources: Sources | None = None, **options: Any) -> Result:
    """Counts by period: of the store, or of these feeds' files or frames."""
    with Call("counts", options) as call:
        return call.run(call.tables(sources))


@documented("sightings")
def sightings(files: Sources | None = None, **options: Any) -> Result:
    """The rows behind a count of the store or of these files; with `sources=True`, the sources."""
    with Call("sightings", options) as call:
        return call.run(call.tables(files))


@documented("forget")
def forget(source: str, **options: Any) -> Result:
    """Removes a source's sightings from the store."""
    with Call("forget", options) as call:
        return call.run([source])
