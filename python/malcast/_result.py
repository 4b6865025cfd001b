"""What every command gives."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, get_args, overload

from . import _native
from .errors import MalcastWarning, UnreadableWarning

if TYPE_CHECKING:
    import pandas
    import polars

Row = dict[str, Any]
Columns = list[tuple[str, list[Any]]]
Format = Literal["table", "csv", "json", "jsonl"]
AlertFormat = Literal["text", "prometheus"]
VerdictFormat = Literal["misp", "stix"]
FORMATS: tuple[Format, ...] = ("table", "csv", "json", "jsonl")
ROWS_SHOWN = 40
# The columns that name the rows or series of a frame, and what gives those names their types back.
IDS = ("sample", "duplicate_of", "series")
Originals = Callable[[list[Any]], list[Any]]


class Result(Sequence[Row]):
    """A list of rows, each a dict, with the columns of `--format csv`.

    `result["family"]` is a column, `to_pandas()` and `to_polars()` are all of them, and `data` is
    the whole result as `--format json` has it.
    """

    def __init__(self, answer: _native.Answer) -> None:
        self._answer: _native.Answer | _Snapshot = answer
        self._renamed: Mapping[str, str] = {}
        self.warnings: list[str] = answer.warnings
        """What was odd but did not spoil the result."""
        self.unreadable: list[str] = answer.unreadable
        """The inputs that were left out, each as "name: cause"."""

    def _adopt(self, renamed: Mapping[str, str], originals: Originals) -> None:
        """Takes over a frame's names for some columns, and the types of its ids."""
        columns = with_originals(dict(self._answer.columns()), originals)
        self._renamed = renamed
        self.columns = {renamed.get(name, name): cells for name, cells in columns.items()}

    @cached_property
    def columns(self) -> dict[str, list[Any]]:
        """Each column's values by its name; a missing one is `None`."""
        return {self._renamed.get(name, name): cells for name, cells in self._answer.columns()}

    @cached_property
    def data(self) -> Any:
        """The whole result as dicts and lists, with the details that have no column."""
        import json

        return json.loads(self.render("json"))

    def render(self, format: Format | AlertFormat | VerdictFormat = "table") -> str:
        """What the program prints under `--format`."""
        return self._answer.render(format)

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows as a pandas frame, with dates as `datetime64`."""
        import pandas

        def typed(cells: list[Any]) -> Any:
            first = next((cell for cell in cells if cell is not None), None)
            return pandas.to_datetime(cells) if isinstance(first, date) else cells

        return pandas.DataFrame({name: typed(cells) for name, cells in self.columns.items()})

    def to_polars(self) -> "polars.DataFrame":
        """The rows as a polars frame."""
        import polars

        return polars.DataFrame(self.columns, strict=False)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def __iter__(self) -> Iterator[Row]:
        rows = zip(*self.columns.values(), strict=True)
        return (dict(zip(self.columns, row, strict=True)) for row in rows)

    @overload
    def __getitem__(self, key: int) -> Row: ...
    @overload
    def __getitem__(self, key: slice) -> list[Row]: ...
    @overload
    def __getitem__(self, key: str) -> list[Any]: ...
    def __getitem__(self, key: int | slice | str) -> Row | list[Any]:
        if isinstance(key, str):
            return self.columns[key]
        if isinstance(key, slice):
            return [self[place] for place in range(len(self))[key]]
        return {name: cells[key] for name, cells in self.columns.items()}

    def __repr__(self) -> str:
        return self._answer.excerpt(ROWS_SHOWN)[0].rstrip()

    def _repr_html_(self) -> str:
        from ._html import tables

        return tables(self._answer.excerpt(ROWS_SHOWN)[1])

    def __getstate__(self) -> dict[str, Any]:
        kept = {name: value for name, value in vars(self).items() if name != "data"}
        return {**kept, "_answer": _Snapshot(self._answer)}


class _Snapshot:
    """All that a native answer can say, in a form that pickles."""

    def __init__(self, answer: "_native.Answer | _Snapshot") -> None:
        self._columns: Columns = answer.columns()
        self._excerpt: Any = answer.excerpt(ROWS_SHOWN)
        self._rendered: dict[str, str] = {format: answer.render(format) for format in FORMATS}
        for format in (*get_args(AlertFormat), *get_args(VerdictFormat)):
            with suppress(OSError):  # Only alerts or verdicts have these.
                self._rendered[format] = answer.render(format)

    def columns(self) -> Columns:
        return self._columns

    def excerpt(self, _rows: int) -> Any:
        return self._excerpt

    def render(self, format: str) -> str:
        return self._rendered[format]


def with_originals(columns: dict[str, list[Any]], originals: Originals) -> dict[str, list[Any]]:
    """The columns, with the ids as the frame has them."""
    return columns | {name: originals(columns[name]) for name in IDS if name in columns}


def warn(remarks: Sequence[str], unreadable: Sequence[str], stacklevel: int) -> None:
    """Issues a warning for each remark, and one for all the unreadable inputs."""
    for remark in remarks:
        warnings.warn(_native.printable(remark), MalcastWarning, stacklevel + 1)
    if unreadable:
        others = f" (and {len(unreadable) - 1} more)" if unreadable[1:] else ""
        message = f"left out {_native.printable(unreadable[0])}{others}"
        warnings.warn(message, UnreadableWarning, stacklevel + 1)
