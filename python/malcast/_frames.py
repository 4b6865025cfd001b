"""Frames become Arrow columns, which are read and checked as the columns of a file are.

No library of frames is imported unless the caller has given one of its frames.
"""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, time
from typing import Any

from . import _native
from ._result import Result
from ._types import Content, Frame

# Arrow's name for an index of pandas that only labels the rows.
INDEX = "__index_level_0__"
NUMBERS = {"f": "Float", "i": "Int", "u": "UInt", "b": "UInt"}
TIME_UNITS = ("s", "ms", "us", "ns")
WHOLE = re.compile("0|-?[1-9][0-9]*")


def is_frame(value: object) -> bool:
    """Whether `GivenFrame` takes the value for a table."""
    if isinstance(value, Mapping):
        return not any(isinstance(column, Content) for column in value.values())
    if len(getattr(value, "shape", ())) == 1:
        return False
    return (
        _is_matrix(value)
        or isinstance(value, Result)
        or hasattr(type(value), "__arrow_c_stream__")
        or is_a(value, "pandas", "DataFrame")
        or is_a(value, "polars", "LazyFrame")
    )


def is_a(value: object, library: str, kind: str) -> bool:
    """Whether the value is of a library's class, which cannot be unless that is imported."""
    return isinstance(value, getattr(sys.modules.get(library), kind, ()))


def spelled(value: Any) -> str:
    """A value as a file would have it."""
    value = getattr(value, "start_time", value)
    if isinstance(value, datetime):
        # Midnight names a day, in whatever zone; in UTC it could be the day before.
        value = value.date() if value == value and value.time() == time() else value.isoformat()
    text = str(int(value) if isinstance(value, bool) else value)
    return "" if text == "NaT" else text.encode(errors="replace").decode()


class GivenFrame:
    """A caller's frame, which can be read under `path` for as long as this lives.

    In a table `of_samples`, the index gives each row its id, unless a column does.
    """

    def __init__(self, keyword: str, frame: Frame, *, of_samples: bool) -> None:
        self._originals: dict[str, object] = {}
        self.native = _native.Frame(keyword, self._parts(frame, of_samples), self._spell)
        self.path = self.native.path

    def originals(self, names: Sequence[str | None]) -> list[object]:
        """Names of rows or series in a result, each with the type that it has in the frame."""
        number = next((name for name in names if name and WHOLE.fullmatch(name)), None)
        are_whole = number is not None and not self.native.has_text(number)

        def original(name: str) -> object:
            return int(name) if are_whole and WHOLE.fullmatch(name) else name

        return [name and self._originals.get(name, original(name)) for name in names]

    def _spell(self, value: object) -> str:
        text = spelled(value)
        self._originals[text] = value
        return text

    def _parts(self, frame: Any, of_samples: bool) -> Iterator[object]:
        if is_a(frame, "pandas", "DataFrame"):
            yield from self._pandas(frame, of_samples)
        elif _is_matrix(frame):
            yield from self._matrix(frame)
        elif isinstance(frame, Mapping | Result):
            columns = frame.columns if isinstance(frame, Result) else frame
            yield from (self._column(name, column) for name, column in columns.items())
        elif is_a(frame, "polars", "LazyFrame") or is_a(frame, "polars", "DataFrame"):
            yield _typed(frame.lazy()).collect().__arrow_c_stream__()
        else:
            yield frame.__arrow_c_stream__()

    def _matrix(self, matrix: Any) -> Iterator[object]:
        columns = (matrix.toarray(order="F") if hasattr(matrix, "tocsc") else matrix).T
        yield from (self._column(f"x{place}", column) for place, column in enumerate(columns))
        yield INDEX, list(range(matrix.shape[0]))

    def _pandas(self, frame: Any, of_samples: bool) -> Iterator[object]:
        index = frame.index
        is_dates = index.inferred_type in ("datetime64", "period", "date")
        if index.nlevels == 1 and (index.name is None or (of_samples and index.is_unique)):
            if is_dates and "date" not in frame.columns:
                yield self._column(index.name or "date", index)
            elif of_samples or index.dtype.kind not in "iu":
                yield self._column(INDEX, index)
        else:
            for level, name in enumerate(index.names):
                if name not in frame.columns:
                    yield self._column(name or f"level_{level}", index.get_level_values(level))
        yield from (self._column(name, column) for name, column in frame.items())

    def _column(self, label: object, column: Any) -> object:
        name = label if type(label) is str else self._spell(label)
        if isinstance(column, str) or not hasattr(column, "__iter__"):
            raise TypeError(f"{name!r} is given a {type(column).__name__}, not bytes or a column")
        dtype = getattr(column, "dtype", None)
        if getattr(dtype, "storage", None) == "pyarrow" and hasattr(column, "array"):
            return sys.modules["pyarrow"].table({name: column.array}).__arrow_c_stream__()
        array = _array(column, getattr(dtype, "kind", "O"))
        if array is not None:
            return name, *array
        if hasattr(column, "isna"):
            return name, column.to_numpy(dtype=object, na_value=None).tolist()
        return name, list(column)


def _typed(frame: Any) -> Any:
    """polars exports a column that has no type in a form that Arrow refuses."""
    import polars

    untyped = {polars.Null: polars.String, polars.List(polars.Null): polars.List(polars.String)}
    return frame.cast(untyped)


def _is_matrix(value: object) -> bool:
    return hasattr(type(value), "tocsc") or (
        is_a(value, "numpy", "ndarray") and getattr(value, "ndim", 0) == 2
    )


def _array(column: Any, kind: str) -> tuple[str, bytes] | None:
    """The Arrow type and the bytes of a column of numbers or times that NumPy or pandas holds."""
    if kind not in "fiubM":
        return None
    import numpy

    if kind == "M":
        return _times(column)
    if not isinstance(column.dtype, numpy.dtype) and column.hasnans:
        column = column.to_numpy(dtype=float, na_value=numpy.nan)
    values = numpy.asarray(column)
    if values.ndim != 1 or values.dtype.kind not in NUMBERS or values.itemsize > 8:
        return None
    values = values.astype(values.dtype.newbyteorder("="), copy=False)
    return f"{NUMBERS[values.dtype.kind]}{8 * values.itemsize}", values.tobytes()


def _times(column: Any) -> tuple[str, bytes] | None:
    import numpy

    zone = getattr(column.dtype, "tz", None)
    values = numpy.asarray(column if zone is None else column.array.tz_convert(None))
    if values.dtype.kind != "M":
        return None
    if numpy.datetime_data(values.dtype)[0] not in TIME_UNITS:
        values = values.astype("M8[s]")
    kind = numpy.datetime_data(values.dtype)[0].replace("u", "µ")
    if zone is not None:
        fixed = zone.utcoffset(None) is not None and datetime.now(zone).strftime("%z")
        name = fixed or getattr(zone, "key", None) or getattr(zone, "zone", None)
        if name is None:
            return None
        kind += f', "{name}"'
    return f"Timestamp({kind})", values.tobytes()
