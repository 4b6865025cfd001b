"""Names the family of a malware sample, and forecasts how many are coming next.

Each command of the `malcast` program is a function here, and its flags are keywords:
`--date-order day-first` is `date_order="day-first"`. All of them also take `seed`, `threads` and
`progress`, and give a `Result`.
"""

from typing import TYPE_CHECKING

from ._corpus import Evaluation, cluster, demo, evaluate, features, grams, rules
from ._model import Model, classify, load, similar, train, update
from ._native import VERSION
from ._result import Result
from ._samples import compare, inspect
from ._series import Forecast, alerts, backtest, diagnose, forecast, report
from ._sightings import counts, forget, ingest, sightings
from .errors import (
    ClusterError,
    FeedError,
    ForecastError,
    InputError,
    MalcastError,
    MalcastWarning,
    ModelError,
    StoreError,
    TableError,
    UnreadableWarning,
    UsageError,
)

if TYPE_CHECKING:
    from .sklearn import FamilyClassifier as FamilyClassifier
    from .sklearn import GramVectorizer as GramVectorizer
    from .sklearn import LeakFreeSplit as LeakFreeSplit
else:

    def __getattr__(name):
        # Only these need scikit-learn, which takes a second to import.
        if name in ("FamilyClassifier", "GramVectorizer", "LeakFreeSplit"):
            from . import sklearn

            return getattr(sklearn, name)
        raise AttributeError(f"module 'malcast' has no attribute {name!r}")


__version__ = VERSION
__all__ = [
    "ClusterError",
    "Evaluation",
    "FeedError",
    "Forecast",
    "ForecastError",
    "InputError",
    "MalcastError",
    "MalcastWarning",
    "Model",
    "ModelError",
    "Result",
    "StoreError",
    "TableError",
    "UnreadableWarning",
    "UsageError",
    "alerts",
    "backtest",
    "classify",
    "cluster",
    "compare",
    "counts",
    "demo",
    "diagnose",
    "evaluate",
    "features",
    "forecast",
    "forget",
    "grams",
    "ingest",
    "inspect",
    "load",
    "report",
    "rules",
    "sightings",
    "similar",
    "train",
    "update",
]
