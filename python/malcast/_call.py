"""One call of a command, from its keywords to its result."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeVar

from . import _native
from ._frames import GivenFrame, is_a, is_frame
from ._given import Item, items
from ._keywords import SAMPLES, TABLES, in_keywords, words
from ._progress import ProgressLine, is_watched
from ._remote import Remote
from ._result import Result, warn
from ._types import Frame, Samples, StrPath, Table
from .errors import MalcastError, UsageError

if TYPE_CHECKING:
    from .dask import Cluster

Kind = TypeVar("Kind", bound=Result)
# Paths or contents; or a table, and whether every column of it is a feature.
Rows = list[Item] | tuple[_native.Frame, bool]

MOST_THREADS = 1024
URL = re.compile(r"[A-Za-z][\w+.-]+(::[\w+.-]+)*://")
NIXTLA = {"series": "unique_id", "period": "ds"}
# The path of a frame, and the line in it that a file would have.
FRAME_PATH = re.compile(r"<(\w+)(?: \d+)?>/frame(?:, line (\d+))?")

# Whether the caller is a command line, whose messages go on naming flags.
names_flags = ContextVar("names_flags", default=False)


class Call:
    """Holds what a call needs while it runs: frames, mounted URLs, a progress line."""

    def __init__(self, command: str, options: Mapping[str, Any], client: object = None) -> None:
        self._command = command
        self._options = dict(options)
        self._client = client
        self._storage_options = self._options.pop("storage_options", None) or {}
        self._remotes: list[Remote] = []
        self._mounts: list[_native.Mounted] = []
        self._frames: dict[str, list[GivenFrame]] = {}
        self._cleanup = ExitStack()

    def __enter__(self) -> "Call":
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if isinstance(error, MalcastError):
            error.args = (self.reworded(str(error)),)
        self._mounts.clear()
        self._frames.clear()
        self._cleanup.close()

    def items(self, samples: Any, *, frames: bool, keyword: str = "samples") -> list[Item]:
        """Samples, with each URL made readable. With `frames`, a frame is one table of features."""
        if not isinstance(samples, bytes) and is_frame(samples):
            if frames:
                return [self._frame(keyword, samples, of_samples=True).path]
            if not isinstance(samples, Mapping) or samples:
                raise UsageError(
                    "a frame is a table of features, but files are needed here; "
                    "give paths or bytes, such as one column of the frame"
                )
        found = [self._follow(one) if isinstance(one, str) else one for one in items(samples)]
        if self._client is not None and not all(isinstance(one, str) for one in found):
            raise UsageError("workers read the samples themselves; give paths or URLs, not bytes")
        return found

    def paths(self, samples: Any, *, frames: bool = True, keyword: str = "samples") -> list[str]:
        """As `items`, for a command that takes no contents."""
        frames = frames and not self._options.get("read_as")
        found = self.items(samples, frames=frames, keyword=keyword)
        paths = [one for one in found if isinstance(one, str)]
        if len(paths) < len(found):
            needs_families = self._command in ("train", "evaluate") and keyword == "samples"
            way_out = "; bytes need `families`" if needs_families else ", not bytes"
            raise TypeError(f"{self._command}() takes paths{way_out}")
        return paths

    def rows(self, samples: Samples | Frame, *, is_matrix: bool = False) -> tuple[Rows, int]:
        """Samples or the rows of a frame, whose labels come beside them, and their number."""
        for name in ("labels", "benign", "files_from", "aliases", "engine"):
            if self._options.get(name):
                raise UsageError(f"`{name}` does not go with lists of families, groups or dates")
        if self._client is not None:
            raise UsageError("`families` does not go with `client`; use `labels`")
        if is_frame(samples):
            keyword = "X" if is_matrix else "samples"
            frame = self._frame(keyword, samples, of_samples=True).native
            return (frame, is_matrix), len(frame)
        found = self.items(samples, frames=False)
        return found, len(found)

    def tables(self, keyword: str, tables: Table | Iterable[Table] | None) -> list[str]:
        """The path of each table, frame or feed."""
        if isinstance(tables, list | tuple):
            return [self._table(keyword, table) for table in tables]
        return [] if tables is None else [self._table(keyword, tables)]

    def native(self) -> _native.Call:
        """The options, as the native module takes them. The inputs have to be named first."""
        options = dict(self._options)
        seed = _whole("seed", options.pop("seed", None), range(2**64))
        threads = _whole("threads", options.pop("threads", None), range(1, MOST_THREADS + 1))
        watcher = options.pop("progress", None)
        if watcher is True or (watcher is None and is_watched()):
            watcher = ProgressLine()
            self._cleanup.callback(watcher.clear)
        typed = words(self._command, self._as_paths(options)) if options else []
        return _native.Call(typed, seed, threads, watcher or None, self._cluster())

    def result(self, answer: _native.Answer, kind: type[Kind], stacklevel: int = 2) -> Kind:
        """The answer as a `Result`, whose remarks are issued as warnings."""
        result = kind(answer)
        inputs = (self._frames.get(keyword, []) for keyword in ("samples", "X", "data"))
        for frame in next(filter(None, inputs), [])[:1]:
            is_nixtla = set(NIXTLA.values()) <= set(frame.native.names())
            result._adopt(NIXTLA if is_nixtla else {}, frame.originals)
        result.warnings = list(map(self.reworded, result.warnings))
        result.unreadable = list(map(self.reworded, result.unreadable))
        warn(result.warnings, result.unreadable, stacklevel + 1)
        return result

    def run(self, inputs: list[str], kind: type[Kind], output: StrPath | None = None) -> Kind:
        """Runs a command that takes only paths."""
        path = None if output is None else os.fspath(output)
        return self.result(_native.run(self._command, inputs, path, self.native()), kind, 3)

    def reworded(self, message: str) -> str:
        """A message of the program, with keywords in place of flags and of the paths of frames."""

        def place(match: re.Match[str]) -> str:
            row = int(match[2] or 0) - 2
            return f"{match[1]}, row {row}" if row >= 0 else match[1]

        message = FRAME_PATH.sub(place, message)
        return message if names_flags.get() else in_keywords(self._command, message)

    def _frame(self, keyword: str, frame: Any, *, of_samples: bool = False) -> GivenFrame:
        given = GivenFrame(keyword, frame, of_samples=of_samples)
        self._frames.setdefault(keyword, []).append(given)
        return given

    def _table(self, keyword: str, table: Any) -> str:
        is_labels = keyword.endswith("labels")
        if is_a(table, "pandas", "Series"):
            table = table.to_frame(table.name or ("family" if is_labels else "y"))
            if is_labels and table.index.nlevels == 1:
                table = table.rename_axis(table.index.name or "id")
        elif is_labels and isinstance(table, Mapping):
            table = {"id": list(table), "family": list(table.values())}
        if is_frame(table):
            return self._frame(keyword, table).path
        if not isinstance(table, str | os.PathLike):
            raise TypeError(f"{keyword} is a path or a frame, not a {type(table).__name__}")
        return self._follow(table) if is_labels and isinstance(table, str) else os.fspath(table)

    def _as_paths(self, options: dict[str, Any]) -> dict[str, Any]:
        for name, value in options.items():
            if value is not None and name in TABLES:
                options[name] = self._table(name, value)
            elif value is not None and name in (*SAMPLES, "benign"):
                paths = self.paths(value, frames=name != "benign", keyword=name)
                options[name] = paths[0] if len(paths) == 1 else paths
        return options

    def _follow(self, path: str) -> str:
        if not URL.match(path):
            return path
        if path.startswith("file://"):
            return path.removeprefix("file://")
        remote = Remote(path, self._storage_options)
        self._remotes.append(remote)
        self._mounts.append(remote.mount())
        return remote.root

    def _cluster(self) -> "Cluster | None":
        if self._client is None:
            return None
        from .dask import connect

        return self._cleanup.enter_context(connect(self._client, self._remotes))


def _whole(name: str, value: Any, allowed: range) -> int:
    """A whole number of a range, or 0 for `None`."""
    if value is None:
        return 0
    if not hasattr(value, "__index__") or int(value) not in allowed:
        limits = f"from {allowed.start} to {allowed.stop - 1}"
        raise UsageError(f"{name} is {value!r}, but it is a whole number {limits}")
    return int(value)
