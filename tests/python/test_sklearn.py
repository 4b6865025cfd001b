import pickle

import malcast
import numpy
import pandas
import pytest
from malcast import FamilyClassifier, GramVectorizer, LeakFreeSplit
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline


@pytest.fixture(scope="module")
def contents(labelled):
    return [path.read_bytes() for path in labelled[0]]


@pytest.fixture(scope="module")
def fitted(labelled):
    return FamilyClassifier().fit(*labelled)


def test_the_columns_are_the_top_grams_and_say_which_samples_hold_them(demo, labelled, contents):
    vectorizer = GramVectorizer(n=3, k=30)
    matrix = vectorizer.fit_transform(contents, labelled[1])
    grams = [name.removeprefix("bytes:") for name in vectorizer.get_feature_names_out()]
    assert sorted(grams) == sorted(malcast.grams(demo / "samples", n=3, k=30)["gram"])
    expected = [[bytes.fromhex(gram) in content for gram in grams] for content in contents]
    assert sparse.issparse(matrix)
    assert (matrix.toarray() == expected).all()
    copy = pickle.loads(pickle.dumps(vectorizer)).set_params(sparse_output=False)
    assert (copy.transform(pandas.Series(labelled[0])) == numpy.array(expected)).all()


@pytest.mark.parametrize(
    "estimator",
    [
        FamilyClassifier(),
        make_pipeline(GramVectorizer(), FamilyClassifier(learner="svm")),
        make_pipeline(GramVectorizer(), LogisticRegression()),
    ],
)
def test_cross_validation_tells_the_generated_families_apart(estimator, labelled, contents):
    scores = cross_val_score(estimator, contents, labelled[1], cv=3, error_score="raise")
    assert scores.min() > 0.9


def test_a_clone_has_the_parameters_and_nothing_learned(fitted, contents):
    copy = clone(fitted).set_params(k=7)
    assert copy.get_params() == fitted.get_params() | {"k": 7}
    with pytest.raises(NotFittedError):
        copy.predict(contents)


def test_the_classifier_says_what_the_model_says(demo, fitted):
    queue = sorted((demo / "queue").iterdir())
    verdicts = malcast.train(demo / "samples").classify(queue)
    assert list(fitted.predict(queue)) == verdicts["guess"]
    assert list(fitted.novelty(queue)) == verdicts["novelty"]
    assert fitted.predict_proba(queue).max(axis=1) == pytest.approx(verdicts["probability"], 1e-5)
    refusing = pickle.loads(pickle.dumps(fitted)).set_params(unknown="unknown")
    assert "unknown" in verdicts["family"]
    assert list(refusing.predict(queue)) == verdicts["family"]


def test_numbers_as_classes_keep_their_type_and_order():
    X, y = load_iris(return_X_y=True, as_frame=True)
    y = numpy.array([10, 2, 1])[y]
    search = GridSearchCV(FamilyClassifier(), {"learner": ["j48", "blend"]}, cv=3).fit(X, y)
    assert search.best_score_ > 0.9
    assert list(search.classes_) == [1, 2, 10]
    assert (search.classes_[search.predict_proba(X).argmax(axis=1)] == search.predict(X)).all()
    assert search.best_estimator_.set_params(unknown=-1).predict(X).dtype.kind == "i"


def test_an_unreadable_sample_is_an_error_and_never_a_missing_row(fitted, labelled, tmp_path):
    with pytest.raises(malcast.InputError, match="absent"):
        fitted.predict([labelled[0][0], tmp_path / "absent"])


def test_numpys_bytes_are_refused_since_they_lose_zeros(fitted):
    with pytest.raises(TypeError, match="trailing zeros"):
        fitted.predict(numpy.array([b"MZ\0\0"]))


@pytest.mark.filterwarnings("ignore::malcast.MalcastWarning")
@pytest.mark.parametrize(
    "learner", ["blend", "gradient-boosting", "extra-trees", "j48", "naive-bayes", "bagged-svm"]
)
def test_weight_moves_the_decision_where_the_classes_overlap(learner):
    random = numpy.random.default_rng(0)
    y = numpy.arange(400) % 2
    X, new = random.normal(size=(400, 2)) + y[:, None] / 2, random.normal(size=(300, 2)) + 0.25

    def share_of_ones(weights):
        return FamilyClassifier(learner=learner).fit(X, y, weights).predict(new).mean()

    plain = share_of_ones(None)
    assert share_of_ones(numpy.full(400, 7.0)) == plain
    assert share_of_ones(1 + 9 * y) > plain + 0.1
    assert share_of_ones(10 - 9 * y) < plain - 0.1


def test_a_sample_without_weight_is_left_out():
    X, y = load_iris(return_X_y=True)
    kept = numpy.arange(150) % 4 > 0
    weighted = FamilyClassifier().fit(X, y, sample_weight=kept)
    assert (
        weighted.predict_proba(X) == FamilyClassifier().fit(X[kept], y[kept]).predict_proba(X)
    ).all()
    with pytest.raises(ValueError, match="sample_weight"):
        FamilyClassifier().fit(X, y, sample_weight=-numpy.ones(150))


@pytest.mark.parametrize("learner", ["blend", "j48", "svm"])
def test_the_column_that_decides_is_the_most_important(learner):
    X = numpy.random.default_rng(0).normal(size=(200, 6))
    X[:, 1] = 0
    shares = FamilyClassifier(learner=learner).fit(X, X[:, 4] > 0).feature_importances_
    assert (shares.argmax(), shares[1], len(shares)) == (4, 0, 6)
    assert shares.sum() == pytest.approx(1, 1e-4)


def test_the_splitter_keeps_near_duplicates_and_groups_in_one_fold(labelled, contents):
    count = len(contents)
    X, y = contents + [content + b"!" for content in contents], labelled[1] * 2
    groups = [place // 2 for place in range(count)] + [None] * count
    splits = list(LeakFreeSplit(3).split(X, y, groups))
    assert sorted(place for _, test in splits for place in test) == list(range(2 * count))
    for train, test in splits:
        assert len(train) + len(test) == 2 * count
        assert not set(train % count // 2) & set(test % count // 2)
    pipeline = make_pipeline(GramVectorizer(), LogisticRegression())
    assert cross_val_score(pipeline, X, y, cv=LeakFreeSplit(3)).min() > 0.9


def test_the_splitter_tests_the_future_on_the_past():
    X, y = load_iris(return_X_y=True)
    dates = pandas.Series(pandas.date_range("2024-01-01", periods=150)).sample(
        frac=1, random_state=0
    )
    dates.iloc[0] = None
    [(train, test)] = LeakFreeSplit(dates=dates, cutoff="2024-04-01").split(X, y)
    assert list(train) == list(numpy.flatnonzero(dates < "2024-04-01"))
    assert list(test) == list(numpy.flatnonzero(dates >= "2024-04-01"))
