"""Training, and classifying."""

import os
from collections.abc import Iterable
from typing import Any

from . import _native
from ._call import Call
from ._frames import Frame
from ._given import Samples, StrPath, family_names
from ._keywords import documented
from ._result import Result
from .errors import UsageError


class Model:
    """What `train` and `load` give. It pickles, and any number of threads may use it at once."""

    changes: Result | None = None
    """What `update` changed, in the model that it gave. A pickle does not keep it."""

    def __init__(self, native: _native.Model, trained: Result | None = None) -> None:
        self._native = native
        self.warnings: list[str] = trained.warnings if trained else []
        """What was odd in training it."""
        self.unreadable: list[str] = trained.unreadable if trained else []
        """The samples that training left out, each as "name: cause"."""

    @property
    def families(self) -> list[str]:
        """The families that it knows, sorted. One that was only renamed keeps its place."""
        return self._native.families()

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Writes the file that `load` and the program read, whole or not at all.

        It replaces only an empty file or a model, unless `force` is set.
        """
        self._native.save(os.fspath(path), force)

    def inspect(self) -> Result:
        """What it knows: a row for each family."""
        return Result(self._native.summary())

    @documented("classify")
    def classify(self, samples: Samples | Frame, *, client: Any = None, **options: Any) -> Result:
        """A verdict on each sample, in order.

        `samples` is a path, URL or `bytes`, a list of them, or a dict of `bytes` by file name; for
        a model of a table, it is a table or a frame. With `client`, a Dask cluster reads them.
        """
        with Call("classify", options, client) as call:
            items = call.items(samples, frames=self._native.reads_tables())
            return call.result(self._native.classify(items, call.native()))

    def explain(self, samples: Samples | Frame, **options: Any) -> Result:
        """As `classify`, with the features that decided: see `data[i]["evidence"]`."""
        return self.classify(samples, explain=True, **options)

    @documented("similar")
    def similar(self, samples: Samples, **options: Any) -> Result:
        """The training samples that each sample is most like. `samples` is as for `classify`."""
        with Call("similar", options) as call:
            items = call.items(samples, frames=False)
            return call.result(self._native.similar(items, call.native()))

    @documented("update")
    def update(self, **options: Any) -> "Model":
        """Another model, with these changes. Its `changes` lists them; this one stays as it is."""
        with Call("update", options) as call:
            native, answer = self._native.update(call.native())
            changes = call.result(answer)
        updated = Model(native, changes)
        updated.changes = changes
        return updated

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "changes"}

    def __repr__(self) -> str:
        return repr(self.inspect())

    def _repr_html_(self) -> str:
        return self.inspect()._repr_html_()


@documented("train")
def train(
    samples: Samples | Frame,
    families: Iterable[object] | None = None,
    *,
    client: Any = None,
    **options: Any,
) -> Model:
    """Learns families from labelled samples.

    `samples` is a folder of family folders, any folder or archive with `labels`, or a table or
    frame of features. Or it is a list of paths or `bytes`, and `families` has the family of each.
    With `client`, a Dask cluster reads the samples.
    """
    if families is not None:
        apart = [name for name in ("labels", "benign", "files_from") if name in options]
        if apart or client is not None:
            raise UsageError(f"`families` does not go with `{[*apart, 'client'][0]}`; use `labels`")
    with Call("train", options, client) as call:
        if families is None:
            model, answer = _native.Model.train(call.paths(samples), None, call.native())
        else:
            rows = call.items(samples, frames=False)
            model, answer = _native.Model.fit(
                rows, family_names(families, len(rows)), call.native()
            )
        return Model(model, call.result(answer))


def load(path: StrPath) -> Model:
    """Reads a model's file."""
    return Model(_native.Model.load(os.fspath(path)))


@documented("classify")
def classify(model: Model | StrPath, samples: Samples | Frame, **options: Any) -> Result:
    """`Model.classify`, by a model or by its file."""
    return _loaded(model).classify(samples, **options)


@documented("similar")
def similar(model: Model | StrPath, samples: Samples, **options: Any) -> Result:
    """`Model.similar`, by a model or by its file."""
    return _loaded(model).similar(samples, **options)


@documented("update")
def update(model: Model | StrPath, **options: Any) -> Model:
    """`Model.update`, of a model or of its file."""
    return _loaded(model).update(**options)


def _loaded(model: Model | StrPath) -> Model:
    return model if isinstance(model, Model) else load(model)
