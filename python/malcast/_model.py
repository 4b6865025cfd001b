"""Training, and classifying."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from . import _native
from ._call import Call
from ._given import labels
from ._keywords import documented
from ._result import Result
from ._types import Client, Frame, Samples, StrPath

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from . import _options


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
        with Call("train", {}):
            self._native.save(os.fspath(path), force)

    def inspect(self) -> Result:
        """What it knows: a row for each family."""
        return Result(self._native.summary())

    def importances(self) -> dict[str, float]:
        """Each feature's share in the evidence for the training samples' own families."""
        with Call("inspect", {}) as call:
            return dict(self._native.importances(call.native()))

    @documented("classify")
    def classify(
        self,
        samples: Samples | Frame,
        *,
        client: Client | None = None,
        **options: Unpack[_options.Classify],
    ) -> Result:
        """A verdict on each sample, in order.

        `samples` is a path, URL or `bytes`, a list of them, or a dict of `bytes` by file name; for
        a model of a table, it is a table or a frame. With `client`, a Dask cluster reads them.
        """
        with Call("classify", options, client) as call:
            items = call.items(samples, frames=self._native.reads_tables())
            return call.result(self._native.classify(items, call.native()), Result)

    @documented("classify")
    def explain(
        self,
        samples: Samples | Frame,
        *,
        client: Client | None = None,
        **options: Unpack[_options.Classify],
    ) -> Result:
        """As `classify`, with the features that decided: see `data[i]["evidence"]`."""
        options["explain"] = True
        return self.classify(samples, client=client, **options)

    @documented("similar")
    def similar(self, samples: Samples, **options: Unpack[_options.Similar]) -> Result:
        """The training samples that each sample is most like. `samples` is as for `classify`."""
        with Call("similar", options) as call:
            items = call.items(samples, frames=False)
            return call.result(self._native.similar(items, call.native()), Result)

    @documented("update")
    def update(self, **options: Unpack[_options.Update]) -> Model:
        """Another model, with these changes. Its `changes` lists them; this one stays as it is."""
        with Call("update", options) as call:
            native, answer = self._native.update(call.native())
            changes = call.result(answer, Result)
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
    client: Client | None = None,
    **options: Unpack[_options.Train],
) -> Model:
    """Learns families from labelled samples.

    `samples` is a folder of family folders, any folder or archive with `labels`, or a table or
    frame of features. Or it is a frame, a matrix, or a list of paths or `bytes`, and `families`
    has the family of each row or sample.
    With `client`, a Dask cluster reads the samples.
    """
    with Call("train", options, client) as call:
        if families is None:
            model, answer = _native.Model.train(call.paths(samples), None, call.native())
        else:
            rows, count = call.rows(samples)
            model, answer = _native.Model.fit(rows, labels(count, families), call.native())
        return Model(model, call.result(answer, Result))


def load(path: StrPath) -> Model:
    """Reads a model's file."""
    return Model(_native.Model.load(os.fspath(path)))


@documented("classify")
def classify(
    model: Model | StrPath,
    samples: Samples | Frame,
    *,
    client: Client | None = None,
    **options: Unpack[_options.Classify],
) -> Result:
    """`Model.classify`, by a model or by its file."""
    return _loaded(model).classify(samples, client=client, **options)


@documented("similar")
def similar(
    model: Model | StrPath, samples: Samples, **options: Unpack[_options.Similar]
) -> Result:
    """`Model.similar`, by a model or by its file."""
    return _loaded(model).similar(samples, **options)


@documented("update")
def update(model: Model | StrPath, **options: Unpack[_options.Update]) -> Model:
    """`Model.update`, of a model or of its file."""
    return _loaded(model).update(**options)


def _loaded(model: Model | StrPath) -> Model:
    return model if isinstance(model, Model) else load(model)
