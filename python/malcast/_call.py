"""One call of a command, from its keywords to its result."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from . import _native
from ._frames import Frame, is_a, is_frame, to_csv
from ._given import Item, Samples, StrPath, items
from ._keywords import words
from ._progress import ProgressLine, is_watched
from ._remote import Remote
from ._result import Result, warn
from .errors import MalcastError, UsageError

if TYPE_CHECKING:
    from .dask import Cluster

# The keywords that name a table, and so take a frame too.
TABLES = ("labels", "factors", "severities")
MOST_THREADS = 1024
URL = re.compile(r"[A-Za-z][\w+.-]+(::[\w+.-]+)*://")
NIXTLA = {"series": "unique_id", "period": "ds"}


class Call:
    """Holds what a call needs while it runs: frames as files, mounted URLs, a progress line."""

    def __init__(self, command: str, options: dict[str, Any], client: object = None) -> None:
        self._command = command
        self._options = options
        self._client = client
        self._storage_options = options.pop("storage_options", None) or {}
        self._remotes: list[Remote] = []
        self._mounts: list[_native.Mounted] = []
        self._folder = ""
        self._renamed: Mapping[str, str] | None = None
        self._cleanup = ExitStack()

    def __enter__(self) -> "Call":
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if self._folder and isinstance(error, MalcastError):
            error.args = (self._without_folder(str(error)),)
        self._mounts.clear()
        self._cleanup.close()

    def items(self, samples: Samples | Frame, *, frames: bool) -> list[Item]:
        """Samples, with each URL made readable. With `frames`, a frame is one table of features."""
        if not isinstance(samples, bytes) and is_frame(samples):
            if frames:
                return [self.table("frame", samples)]
            if not isinstance(samples, Mapping) or samples:
                raise UsageError(
                    "a frame is a table of features, but files are needed here; "
                    "give paths or bytes, such as one column of the frame"
                )
        found = [self._follow(one) if isinstance(one, str) else one for one in items(samples)]
        if self._client is not None and not all(isinstance(one, str) for one in found):
            raise UsageError("workers read the samples themselves; give paths or URLs, not bytes")
        return found

    def paths(self, samples: Samples | Frame, *, frames: bool = True) -> list[str]:
        """As `items`, for a command that takes no contents."""
        found = self.items(samples, frames=frames and not self._options.get("read_as"))
        paths = [one for one in found if isinstance(one, str)]
        if len(paths) < len(found):
            way_out = "; bytes need `families`" if self._command == "train" else ", not bytes"
            raise TypeError(f"{self._command}() takes paths{way_out}")
        return paths

    def tables(self, tables: StrPath | Frame | Iterable[StrPath | Frame] | None) -> list[str]:
        """The path of each table, frame or feed."""
        if isinstance(tables, list | tuple):
            return [self.table("frame", table) for table in tables]
        return [] if tables is None else [self.table("frame", tables)]

    def table(self, name: str, table: StrPath | Frame) -> str:
        """The path of a table. A frame is written to a file that lasts as long as the call."""
        if is_a(table, "pandas", "Series"):
            table = table.to_frame(table.name or ("family" if name == "labels" else "y"))  # type: ignore[union-attr]
        if not is_frame(table):
            return os.fspath(table)
        text = to_csv(table)
        if name == "frame" and set(NIXTLA.values()) <= set(text.partition("\n")[0].split(",")):
            self._renamed = NIXTLA
        path = self._new_file(f"{name}.csv")
        with open(path, "w", encoding="utf-8", errors="replace", newline="") as file:
            file.write(text)
        return path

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

    def result(self, answer: _native.Answer, stacklevel: int = 2) -> Result:
        """The answer as a `Result`, whose remarks are issued as warnings."""
        result = Result(answer, self._renamed)
        if self._folder:
            result.warnings = list(map(self._without_folder, result.warnings))
        warn(result.warnings, result.unreadable, stacklevel + 1)
        return result

    def run(self, inputs: list[str], output: StrPath | None = None) -> Result:
        """Runs a command that takes only paths."""
        path = None if output is None else os.fspath(output)
        return self.result(_native.run(self._command, inputs, path, self.native()), stacklevel=3)

    def _as_paths(self, options: dict[str, Any]) -> dict[str, Any]:
        labels = options.get("labels")
        if isinstance(labels, Mapping):
            options["labels"] = {"id": list(labels), "family": list(labels.values())}
        elif isinstance(labels, str) and URL.match(labels):
            options["labels"] = self._download(Remote(labels, self._storage_options))
        for name in TABLES:
            if options.get(name) is not None:
                options[name] = self.table(name, options[name])
        if options.get("benign") is not None:
            options["benign"] = self.paths(options["benign"], frames=False)
        if options.get("add") is not None:
            options["add"] = self.paths(options["add"])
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

    def _download(self, remote: Remote) -> str:
        path = self._new_file(remote.root.rpartition("/")[2])
        with open(path, "wb") as file:
            file.write(remote.read(remote.root, 0, remote.size(remote.root)))
        return path

    def _cluster(self) -> "Cluster | None":
        if self._client is None:
            return None
        from .dask import connect

        return self._cleanup.enter_context(connect(self._client, self._remotes))

    def _new_file(self, name: str) -> str:
        import tempfile

        if not self._folder:
            self._folder = self._cleanup.enter_context(tempfile.TemporaryDirectory("-malcast"))
        return os.path.join(tempfile.mkdtemp(dir=self._folder), name)

    def _without_folder(self, message: str) -> str:
        return re.sub(re.escape(self._folder) + r"[/\\]\w+[/\\]", "", message)


def _whole(name: str, value: Any, allowed: range) -> int:
    """A whole number of a range, or 0 for `None`."""
    if value is None:
        return 0
    if not hasattr(value, "__index__") or int(value) not in allowed:
        limits = f"from {allowed.start} to {allowed.stop - 1}"
        raise UsageError(f"{name} is {value!r}, but it is a whole number {limits}")
    return int(value)
