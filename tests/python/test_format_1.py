"""Pickles that the first release wrote, from generated reports. They are never written again."""

import gzip
import json
import pickle
from pathlib import Path

import numpy
import pytest

FIXTURES = Path(__file__).parent / "format-1"
REPORTS = Path(__file__).parents[2] / "crates/malcast/tests/it/families/format-1/reports"


@pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")
def test_pickles_of_the_first_release_give_the_answers_that_they_gave():
    objects = pickle.loads(gzip.decompress((FIXTURES / "objects.pickle.gz").read_bytes()))
    expected = json.loads((FIXTURES / "answers.json").read_text())
    queue = [path.read_bytes() for path in sorted(REPORTS.iterdir())]
    for verdicts in objects["result"], objects["model"].classify(queue):
        assert verdicts["guess"] == expected["guess"]
        assert verdicts["probability"] == pytest.approx(expected["probability"], abs=1e-5)
        assert [row["guess"] for row in verdicts.data] == expected["guess"]
    assert objects["vectorizer"].transform(queue).tolist() == expected["rows"]
    probabilities = objects["classifier"].predict_proba(queue)
    assert probabilities == pytest.approx(numpy.array(expected["probabilities"]), abs=1e-5)
