"""Estimators for scikit-learn. Each item of `X` is one sample: a path, a URL or `bytes`."""

import os
from collections.abc import Sequence
from typing import Any

import numpy
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from . import _native
from ._call import Call
from ._given import Content, Item, Matrix, family_names
from ._model import Model
from ._result import Result, warn
from .errors import UsageError

__all__ = ["FamilyClassifier", "GramVectorizer"]

READING = ("read_as", "password", "threads")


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
            families = family_names(column_or_1d(y), len(items))
            chosen, remarks, unreadable = _native.Vectorizer.select(items, families, call.native())
        warn(remarks, unreadable, stacklevel=2)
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

    def fit(self, X: Any, y: Any) -> "FamilyClassifier":
        """Chooses features and learns, on these samples alone."""
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        names = ("learner", "preset", "features", "n", "k", "seed")
        with Call("train", _options(self, *READING, *names)) as call:
            rows = self._rows(call, X, reset=True)
            size = len(rows.columns[0]) // 4 if isinstance(rows, Matrix) else len(rows)
            model, answer = _native.Model.fit(rows, family_names(y, size), call.native())
            self.model_ = Model(model, call.result(answer))
        self.classes_ = numpy.unique(y)
        return self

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
        """How unlike every class each sample is; higher is stranger."""
        return numpy.array(self.verdicts(X)["novelty"])

    def verdicts(self, X: Any, *, explain: bool = False, probabilities: bool = False) -> Result:
        """All that `Model.classify` says, with one row for each sample."""
        check_is_fitted(self)
        options = _options(self, *READING, "refuse", "precision")
        with Call(
            "classify", options | {"explain": explain, "probabilities": probabilities}
        ) as call:
            rows = self._rows(call, X, reset=False)
            return call.result(self.model_._native.classify_rows(rows, call.native()))

    def _rows(self, call: Call, X: Any, reset: bool) -> list[Item] | Matrix:
        if _holds_samples(X):
            return call.items(_samples(X), frames=False)
        checks = {"accept_sparse": "csc", "dtype": numpy.float32, "ensure_all_finite": "allow-nan"}
        X = validate_data(self, X, reset=reset, **checks)
        names = getattr(self, "feature_names_in_", [f"x{place}" for place in range(X.shape[1])])
        columns = (X.toarray() if sparse.issparse(X) else X).T
        return Matrix(list(names), [column.astype("<f4").tobytes() for column in columns])

    def _places(self, families: Sequence[str]) -> NDArray[numpy.intp]:
        places = {_native.family_name(str(label)): at for at, label in enumerate(self.classes_)}
        return numpy.array([places[family] for family in families], dtype=numpy.intp)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags


def _options(estimator: BaseEstimator, *names: str) -> dict[str, Any]:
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
