#!/usr/bin/env python3
"""Scores other classifiers on the folds and by the protocol of score_families.py.

    family_peers.py DATASET [PEER...]

PEER is lightgbm, extra-trees, linear-svm, nearest-neighbour or published; the default is the first
four. For a table, the features are the logarithms of its columns. For traces and listings,
`published` is a linear SVM on the 500 4-grams of the highest information gain. The other peers get
token counts, the counts of 1,000 frequent 2-grams, and each family's 150 best 4-grams. Features are
selected within each training fold.
"""

import sys
import warnings
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from reference_grams import Array
from score_families import Classifier, Row, read_samples, score_known, score_unseen
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import MaxAbsScaler
from sklearn.svm import LinearSVC

# From training features, training labels and test features to guesses and novelty scores.
Peer = Callable[[Array, Array, Array], tuple[Array, Array]]


def by_gain(present: Array, sizes: Array) -> Array:
    """The columns in order of information gain; `present` is classes by columns."""

    def xlogx(counts: Array) -> Array:
        return np.asarray(counts * np.log(np.maximum(counts, 1e-12)))

    def side(counts: Array) -> Array:
        return np.asarray(xlogx(counts).sum(0) - xlogx(counts.sum(0)))

    return np.argsort(-(side(present) + side(sizes - present)), kind="stable")


def count_matrix(found: list[tuple[Array, Array]]) -> Any:
    """A sparse matrix of log counts, from each sample's n-grams and their counts."""
    columns = np.unique(np.concatenate([grams for grams, _ in found]), return_inverse=True)[1]
    counts = np.log1p(np.concatenate([counts for _, counts in found])).astype(np.float32)
    ends = np.r_[0, np.cumsum([len(grams) for grams, _ in found])]
    full = sp.csr_matrix((counts, columns, ends))
    # To save memory, a very wide matrix loses the n-grams that only one sample has.
    return full[:, np.bincount(columns) > 1] if full.shape[1] > 5e6 else full


class Dataset:
    def __init__(self, path: Path) -> None:
        self.path, self.samples = path, read_samples(path)
        self.index = {sample["id"]: number for number, sample in enumerate(self.samples)}
        self.labels = np.array([sample["family"] for sample in self.samples])

    @cached_property
    def gram_counts(self) -> dict[int, Any]:
        vocabulary: dict[bytes, int] = {}
        rows: dict[int, list[tuple[Array, Array]]] = {1: [], 2: [], 4: []}
        paths = {path.stem: path for path in self.path.glob("*/*")}
        for name in self.index:
            tokens = paths[name].read_bytes().split()
            if paths[name].suffix == ".bytes":
                tokens = [token for token in tokens if len(token) == 2 and token != b"??"]
            ids = np.array([vocabulary.setdefault(t, len(vocabulary)) for t in tokens], np.uint64)
            for n, found in rows.items():
                grams: Array = np.zeros(max(0, len(ids) - n + 1), np.uint64)
                for i in range(n):
                    grams = grams << np.uint64(16) | ids[i : i + len(grams)]
                found.append(np.unique(grams, return_counts=True))
        return {n: count_matrix(found) for n, found in rows.items()}

    @cached_property
    def table(self) -> Array:
        frame = pd.read_csv(self.path, dtype={"id": str}).set_index("id").loc[list(self.index)]
        values = frame.drop(columns=["family", "first_seen"], errors="ignore").to_numpy(float)
        return np.asarray(np.log1p(values.clip(0)))

    def features(self, train: list[int], published: bool) -> Array:
        """The features of all samples, as selected on the training samples."""
        if not self.path.is_dir():
            return self.table
        grams, labels = self.gram_counts, self.labels[train]
        seen = grams[4].sign()
        members = sp.csr_matrix((labels == np.unique(labels)[:, None]).astype(np.float32))
        present = (members @ seen[train]).toarray().astype(float)
        sizes = np.asarray(members.sum(1), float)
        if published:
            return np.asarray(seen[:, by_gain(present, sizes)[:500]].toarray())
        total = present.sum(0)
        best: set[int] = set()
        for own, size in zip(present, sizes, strict=True):
            order = by_gain(np.array([own, total - own]), np.array([size, sizes.sum() - size]))
            best.update(order[:150])
        frequent = np.argsort(-grams[2][train].getnnz(0), kind="stable")[:1000]
        parts = [grams[1], grams[2][:, frequent], grams[4][:, sorted(best)]]
        return np.asarray(sp.hstack(parts).toarray())

    def classifier(self, peer: str) -> Classifier:
        def classify(train_ids: list[str], test_ids: list[str]) -> dict[str, Row]:
            train, test = ([self.index[name] for name in ids] for ids in (train_ids, test_ids))
            x = self.features(train, peer == "published")
            x = MaxAbsScaler().fit(x[train]).transform(x)
            guesses, novelties = PEERS[peer](x[train], self.labels[train], x[test])
            return {
                name: {"family": guess, "guess": guess, "probability": "1", "novelty": str(novelty)}
                for name, guess, novelty in zip(test_ids, guesses, novelties.tolist(), strict=True)
            }

        return classify


def nearest(train: Array, labels: Array, test: Array) -> tuple[Array, Array]:
    similarity = cosine_similarity(test, train)
    return labels[similarity.argmax(1)], 1 - similarity.max(1)


def learner(make: Callable[[], Any]) -> Peer:
    """A scikit-learn classifier, whose novelty is the negative of its highest score."""

    def predict(train: Array, labels: Array, test: Array) -> tuple[Array, Array]:
        model = make().fit(train, labels)
        scores = (getattr(model, "predict_proba", None) or model.decision_function)(test)
        return model.classes_[scores.argmax(1)], -scores.max(1)

    return predict


def make_lightgbm() -> Any:
    import lightgbm

    return lightgbm.LGBMClassifier(
        n_estimators=150,
        num_leaves=15,
        max_bin=63,
        min_child_samples=5,
        colsample_bytree=0.2,
        reg_lambda=1,
        max_delta_step=1,
        n_jobs=1,
        verbose=-1,
        random_state=0,
    )


SVM = learner(lambda: LinearSVC(dual=False, max_iter=100, tol=1e-3))
PEERS: dict[str, Peer] = {
    "lightgbm": learner(make_lightgbm),
    "extra-trees": learner(lambda: ExtraTreesClassifier(300, random_state=0)),
    "linear-svm": SVM,
    "nearest-neighbour": nearest,
    "published": SVM,
}


def main() -> None:
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(PEERS):
        sys.exit(__doc__)
    warnings.filterwarnings("ignore")
    dataset = Dataset(Path(sys.argv[1]))
    for peer in sys.argv[2:] or [name for name in PEERS if name != "published"]:
        known = score_known(dataset.samples, dataset.classifier(peer))
        figures = {name: known[name] for name in ("errors", "accuracy", "macro_f1")}
        figures["auroc"] = score_unseen(dataset.samples, dataset.classifier(peer))["auroc"]
        print(peer, figures, flush=True)


if __name__ == "__main__":
    main()
