"""What the functions take."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Protocol


class ArrowTable(Protocol):
    """A table that offers Arrow's C stream, such as one of pyarrow, polars or DuckDB."""

    def __arrow_c_stream__(self) -> object: ...


class ColumnTable(Protocol):
    """A frame of pandas or polars, or a `Result`."""

    @property
    def columns(self) -> object: ...


class Array(Protocol):
    """A matrix of NumPy, or a series of pandas."""

    def __array__(self) -> object: ...


class SparseMatrix(Protocol):
    """A sparse matrix of SciPy."""

    def tocsc(self) -> object: ...


class DaskClient(Protocol):
    """A `distributed.Client`."""

    @property
    def nthreads(self) -> object: ...


StrPath = str | os.PathLike[str]
Paths = StrPath | Iterable[StrPath]
Content = bytes | bytearray | memoryview
Samples = StrPath | Content | Iterable[StrPath | Content] | Mapping[str, Content]
Frame = ArrowTable | ColumnTable | Array | SparseMatrix | Mapping[str, Iterable[object]]
Table = StrPath | Frame
Client = DaskClient | str
# It is told a stage's name, the steps that are done, and the steps in all.
Watcher = Callable[[str, int, int], object]
