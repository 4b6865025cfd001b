"""Samples and their labels as callers give them, in the forms that the native module takes."""

import os
from collections.abc import Callable, Iterable, Mapping, Sized
from typing import NamedTuple

from . import _native
from ._frames import spelled
from ._types import Content, Samples
from .errors import UsageError

# A path, or a name and a content.
Item = str | tuple[str, bytes]


class Labels(NamedTuple):
    """For each kind that is given, one value for each sample."""

    families: list[str | None] | None
    groups: list[str | None] | None
    dates: list[str | None] | None
    weights: list[float] | None


def items(samples: Samples) -> list[Item]:
    """An item for each path or content. Contents without a name are named by their place."""
    if isinstance(samples, Content):
        return [("<bytes>", bytes(samples))]
    if isinstance(samples, str | os.PathLike):
        return [os.fspath(samples)]
    if isinstance(samples, Mapping):
        return [(os.fspath(name), _content(name, content)) for name, content in samples.items()]
    if not isinstance(samples, Iterable) or hasattr(samples, "read"):
        raise TypeError(f"samples are paths or bytes, not a {type(samples).__name__}")
    return [_item(place, sample) for place, sample in enumerate(samples)]


def labels(
    rows: int,
    families: Iterable[object] | None,
    groups: Iterable[object] | None = None,
    dates: Iterable[object] | None = None,
    weights: Iterable[float] | None = None,
) -> Labels:
    """The labels of so many samples. One that weighs nothing gets no family, and is left out."""
    names = _texts("families", families, rows, str)
    numbers = None if weights is None else [float(weight) for weight in weights]
    if numbers is not None and names is not None:
        _check_length("sample_weight", numbers, rows)
        if not all(0 <= weight < float("inf") for weight in numbers) or not any(numbers):
            raise UsageError("sample_weight is finite, zero or more, and not all zero")
        largest = max(numbers)
        numbers = [weight and max(weight / largest, 1e-30) for weight in numbers]
        names = [name if weight else None for name, weight in zip(names, numbers, strict=True)]
    groups, dates = _texts("groups", groups, rows, str), _texts("dates", dates, rows, spelled)
    return Labels(names, groups, dates, numbers)


def _texts(
    keyword: str, values: Iterable[object] | None, rows: int, spell: Callable[[object], str]
) -> list[str | None] | None:
    if values is None:
        return None
    if isinstance(values, str | Mapping) or len(getattr(values, "shape", ())) > 1:
        raise TypeError(f"{keyword} is a list with one for each sample; for a table, use labels")
    texts = [spell(value) for value in values]
    _check_length(keyword, texts, rows)
    return [None if _native.is_missing(text) else text for text in texts]


def _check_length(keyword: str, values: Sized, rows: int) -> None:
    if len(values) != rows:
        raise UsageError(f"there are {rows} samples, but {keyword} for {len(values)}")


def _item(place: int, sample: object) -> Item:
    if isinstance(sample, Content):
        return (f"<bytes {place}>", bytes(sample))
    if isinstance(sample, str | os.PathLike):
        return os.fsdecode(sample)
    raise TypeError(f"sample {place} is a {type(sample).__name__}, but samples are paths or bytes")


def _content(name: object, content: object) -> bytes:
    if not isinstance(content, Content):
        raise TypeError(f"the content of {name!r} is a {type(content).__name__}, not bytes")
    return bytes(content)
