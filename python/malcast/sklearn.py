"""Estimators for scikit-learn. Each item of `X` is one sample: a path, a URL or `bytes`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Any

import numpy
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from . import _native
from ._call import Call, Rows
from ._frames import INDEX
from ._given import labels
from ._model import Model
from ._result import Result, warn
from ._types import Content
from .errors import UsageError

__all__ = ["FamilyClassifier", "GramVectorizer", "LeakFreeSplit"]

READING = ("read_as", "password", "threads")
MATRIX = {"accept_sparse": "csc", "dtype": numpy.float32, "ensure_all_finite": "allow-nan"}


class GramVectorizer(TransformerMixin, BaseEstimator):
    """Chooses the `k` grams of length `n` that best tell the families apart, and finds them.

    The other parameters are those of `malcast.features`; `preset="best"` gives all the columns of
    the default model. `missing` stands in the columns of a view that a sample lacks. The result
    is a SciPy CSR matrix or, without `sparse_output`, a NumPy array.
    """

    def __init__(
        self,
        *,
        n: int = 4,
        k: int | None = None,
        features: str | Sequence[str] | None = None,
        preset: str = "paper",
        missing: float = 0.0,
        sparse_output: bool = True,
        read_as: str | None = None,
        password: str | Sequence[str] | None = None,
        threads: int | None = None,
    ) -> None:
        self.n = n
        self.k = k
        self.features = features
        self.preset = preset
        self.missing = missing
        self.sparse_output = sparse_output
        self.read_as = read_as
        self.password = password
        self.threads = threads

    def fit(self, X: Any, y: Any = None) -> "GramVectorizer":
        """Chooses the columns on these samples alone; `y` is their families."""
        if y is None:
            raise UsageError("grams are chosen by what they tell of the families, so fit needs y")
        with Call("train", _options(self, *READING, "n", "k", "features", "preset")) as call:
            items = call.items(_samples(X), frames=False)
            families = labels(len(items), column_or_1d(y))
            chosen, remarks, unreadable = _native.Vectorizer.select(items, families, call.native())
        warn(list(map(call.reworded, remarks)), unreadable, stacklevel=2)
        self._vectorizer = chosen
        self.feature_names_ = numpy.array(self._vectorizer.names(), dtype=object)
        return self

    def transform(self, X: Any) -> Any:
        """A row of float32 for each sample."""
        check_is_fitted(self)
        with Call("train", _options(self, *READING)) as call:
            items = call.items(_samples(X), frames=False)
            sizes, columns, values = self._vectorizer.transform(items, self.missing, call.native())
        parts = numpy.frombuffer(values, "f4"), numpy.frombuffer(columns, "i4")
        shape = len(sizes), len(self.feature_names_)
        matrix = sparse.csr_matrix((*parts, numpy.cumsum([0, *sizes])), shape, copy=True)
        return matrix if self.sparse_output else matrix.toarray()

    def get_feature_names_out(self, input_features: object = None) -> NDArray[Any]:
        """The columns' names, such as `bytes:6d616c77`."""
        check_is_fitted(self)
        return self.feature_names_.copy()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.target_tags.required = True
        return tags


class FamilyClassifier(ClassifierMixin, BaseEstimator):
    """malcast's model as a classifier, of samples or of the rows of a matrix.

    `predict` gives the likeliest class or, if `unknown` is set, that label for a sample whose
    verdict is unknown. The other parameters are those of `malcast.train` and `Model.classify`.
    After `fit`, `model_` is the `malcast.Model`.
    """

    # A pickle of 0.1.0 lacks it.
    precision: float | None = None

    def __init__(
        self,
        *,
        learner: str | None = None,
        preset: str = "best",
        features: str | Sequence[str] | None = None,
        n: int | None = None,
        k: int | None = None,
        unknown: object = None,
        refuse: float | None = None,
        precision: float | None = None,
        read_as: str | None = None,
        password: str | Sequence[str] | None = None,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self.learner = learner
        self.preset = preset
        self.features = features
        self.n = n
        self.k = k
        self.unknown = unknown
        self.refuse = refuse
        self.precision = precision
        self.read_as = read_as
        self.password = password
        self.seed = seed
        self.threads = threads

    def fit(
        self, X: Any, y: Any, sample_weight: Iterable[float] | None = None
    ) -> "FamilyClassifier":
        """Chooses features and learns, on these samples alone.

        Only the ratios among `sample_weight` matter, and a sample that weighs 0 is left out.
        """
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        if sample_weight is not None and "neighbo" in (self.learner or ""):
            raise UsageError("nearest neighbours take no sample_weight; choose another learner")
        names = ("learner", "preset", "features", "n", "k", "seed")
        with Call("train", _options(self, *READING, *names)) as call:
            rows, count = self._rows(call, X, reset=True)
            given = labels(count, y, weights=sample_weight)
            model, answer = _native.Model.fit(rows, given, call.native())
            self.model_ = Model(model, call.result(answer, Result))
        self.classes_ = numpy.unique(y)
        return self

    @property
    def feature_importances_(self) -> NDArray[numpy.float64]:
        """Each column's share in the decisions. For samples, `model_.importances()` names them."""
        check_is_fitted(self)
        shares = self.model_.importances()
        if not self.model_._native.reads_tables():
            return numpy.array(list(shares.values()))
        names = _native.Frame("X", ((name, []) for name in self._names()), str).names()
        return numpy.array([shares.get(name, 0.0) for name in names])

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of each sample."""
        verdicts = self.verdicts(X)
        guesses: NDArray[Any] = self.classes_[self._places(verdicts["guess"])]
        if self.unknown is None:
            return guesses
        # Among text and numbers together, NumPy would turn the numbers into text.
        kind = (
            None if isinstance(self.unknown, str) == isinstance(self.classes_[0], str) else object
        )
        refused = [reason is not None for reason in verdicts["reason"]]
        return numpy.where(refused, numpy.array(self.unknown, dtype=kind), guesses)

    def predict_proba(self, X: Any) -> NDArray[numpy.float64]:
        """Each class's probability, given that the sample is of one, in the order of `classes_`."""
        verdicts = self.verdicts(X, probabilities=True)
        families = self.model_.families
        probabilities = numpy.zeros((len(verdicts), len(self.classes_)))
        for family, place in zip(families, self._places(families), strict=True):
            probabilities[:, place] = verdicts[f"probability:{family}"]
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        return probabilities

    def novelty(self, X: Any) -> NDArray[numpy.float64]:
        """How unlike every class each sample is; higher is more novel."""
        return numpy.array(self.verdicts(X)["novelty"])

    def verdicts(self, X: Any, *, explain: bool = False, probabilities: bool = False) -> Result:
        """All that `Model.classify` says, with one row for each sample."""
        check_is_fitted(self)
        options = _options(self, *READING, "refuse", "precision")
        with Call(
            "classify", options | {"explain": explain, "probabilities": probabilities}
        ) as call:
            rows, _ = self._rows(call, X, reset=False)
            return call.result(self.model_._native.classify_rows(rows, call.native()), Result)

    def _rows(self, call: Call, X: Any, reset: bool) -> tuple[Rows, int]:
        if _holds_samples(X):
            return call.rows(_samples(X))
        matrix = validate_data(self, X, reset=reset, **MATRIX)
        columns = (matrix.toarray(order="F") if sparse.issparse(matrix) else matrix).T
        is_labelled = hasattr(X, "iloc") and X.index.inferred_type in ("integer", "string")
        index = {INDEX: X.index if is_labelled else range(matrix.shape[0])}
        return call.rows(dict(zip(self._names(), columns, strict=True)) | index, is_matrix=True)

    def _names(self) -> list[str]:
        numbered = (f"x{place}" for place in range(self.n_features_in_))
        return list(getattr(self, "feature_names_in_", numbered))

    def _places(self, families: Sequence[str]) -> NDArray[numpy.intp]:
        places = {_native.family_name(str(label)): at for at, label in enumerate(self.classes_)}
        return numpy.array([places[family] for family in families], dtype=numpy.intp)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags


class LeakFreeSplit(BaseCrossValidator):
    """The folds of `malcast.evaluate`, for any estimator.

    They are stratified, and identical samples, near-duplicates and the samples of a group stay in
    one fold. With `dates`, one for each sample, there is one split: it tests the newest fifth, or
    the samples from `cutoff` on. A sample without a family or a needed date is on neither side.
    """

    __metadata_request__split = {"groups": True}  # noqa: RUF012

    def __init__(
        self,
        n_splits: int = 5,
        *,
        dates: Iterable[object] | None = None,
        cutoff: str | date | None = None,
        near_copies: float | None = None,
        read_as: str | None = None,
        password: str | Sequence[str] | None = None,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self.n_splits = n_splits
        self.dates = dates
        self.cutoff = cutoff
        self.near_copies = near_copies
        self.read_as = read_as
        self.password = password
        self.seed = seed
        self.threads = threads

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of splits."""
        return self.n_splits if self.dates is None else 1

    def split(
        self, X: Any, y: Any = None, groups: Iterable[object] | None = None
    ) -> Iterator[tuple[NDArray[numpy.intp], NDArray[numpy.intp]]]:
        """The places of the training samples and of the test samples, for each split."""
        if y is None:
            raise UsageError("the folds are stratified by family, so split needs y")
        options = _options(self, *READING, "cutoff", "near_copies", "seed")
        options |= {"folds": self.n_splits} if self.dates is None else {"split": "time"}
        with Call("evaluate", options) as call:
            samples = _samples(X) if _holds_samples(X) else check_array(X, **MATRIX)
            rows, count = call.rows(samples, is_matrix=True)
            given = labels(count, column_or_1d(y), groups, self.dates)
            folds = _native.folds(rows, given, call.native())
        tested = numpy.array([-1 if fold is None else fold for fold in folds])
        usable = tested >= 0
        if given.dates is not None and given.families is not None:
            pairs = zip(given.dates, given.families, strict=True)
            usable = numpy.array(
                [bool(day and _native.family_name(name or "")) for day, name in pairs]
            )
        for fold in range(self.get_n_splits()):
            yield numpy.flatnonzero(usable & (tested != fold)), numpy.flatnonzero(tested == fold)


def _options(estimator: object, *names: str) -> dict[str, Any]:
    return {name: getattr(estimator, name) for name in names}


def _holds_samples(X: Any) -> bool:
    if sparse.issparse(X) or getattr(X, "shape", (0, 1))[1:] not in ((), (1,)):
        return False
    return any(isinstance(first, str | os.PathLike | Content) for first in _samples(X)[:1])


def _samples(X: Any) -> list[Any]:
    """The items of a list, or of a column."""
    if isinstance(X, str | os.PathLike | Content):
        raise TypeError("X is a list of samples, with one item for each")
    if getattr(getattr(X, "dtype", None), "kind", "") == "S":
        raise TypeError("NumPy's bytes type drops trailing zeros; use a list, or dtype=object")
    return list(X) if isinstance(X, list | tuple) else list(numpy.asarray(X, dtype=object).ravel())
