"""Keywords are typed, cannot drift from the program's flags, and are what messages name."""

import inspect
import re
import runpy
import subprocess
import sys
from pathlib import Path

import malcast
import pytest

ROOT = Path(__file__).parents[2]
# For each public function, a right call without its closing bracket.
CALLS = {
    "alerts": 'malcast.alerts("a.csv", last=2',
    "backtest": 'malcast.backtest("a.csv", method=["naive", "blend"]',
    "classify": 'malcast.classify("m", b"MZ", only="unknown"',
    "cluster": 'malcast.cluster(["a", Path("b")], model="m"',
    "compare": 'malcast.compare("a", "b"',
    "counts": 'malcast.counts(where={"host": "a"}, every="day"',
    "diagnose": 'malcast.diagnose({"ds": ["2024"], "y": [1]}',
    "evaluate": 'malcast.evaluate(numpy.eye(2), "ab", groups=[1, 2], cutoff=date.today()',
    "features": 'malcast.features("s", "f.csv", features=["bytes", "strings"]',
    "forecast": "malcast.forecast(malcast.counts(), horizon=2, above=3",
    "forget": 'malcast.forget("s"',
    "grams": 'malcast.grams("s", n=6, per_family=True',
    "ingest": 'malcast.ingest(["a", polars.DataFrame()], date_order="day-first"',
    "inspect": 'malcast.inspect("s", password=["a"]',
    "report": 'malcast.report(output="r.html", title="t"',
    "rules": 'malcast.rules("s", "r.yar", benign="b"',
    "sightings": "malcast.sightings(sources=True",
    "similar": 'malcast.similar(model, "s", top=3',
    "train": 'malcast.train("s", learner="svm", labels={"a": "b"}',
    "update": 'malcast.update(model, rename={"a": "b"}',
    "Model.classify": 'model.classify({"a": b""}, precision=0.95',
    "Model.explain": 'model.explain("s"',
    "Model.similar": 'model.similar("s"',
    "Model.update": 'model.update(add="s"',
}
PLAIN = {"demo": "malcast.demo(", "load": "malcast.load(", "Model.save": "model.save("}
HEAD = """from datetime import date
from pathlib import Path
import malcast, numpy, polars
model = malcast.load("m")
"""


def test_the_typed_keywords_are_those_of_the_program():
    writer = runpy.run_path(str(ROOT / "python/write_options.py"))
    installed = Path(malcast.__file__).with_name("_options.py").read_text("utf-8")
    assert installed == writer["source"](), "run python/write_options.py"


def test_mypy_rejects_a_wrong_keyword_and_a_wrong_type_in_every_function(tmp_path):
    functions = {name for name in malcast.__all__ if name.islower()}
    assert functions == {name for name in CALLS | PLAIN if "." not in name}
    right = [f"{call})" for call in CALLS.values()] + [f'{call}"a")' for call in PLAIN.values()]
    wrong = [f"{call}, {fault})" for call in CALLS.values() for fault in ("lerner=1", 'seed="1"')]
    wrong += [f"{call}{fault})" for call in PLAIN.values() for fault in ('"a", lerner=1', "3")]
    wrong += ['malcast.train("s", learner="smv")', "malcast.train(3)", "malcast.forecast(3)"]
    (tmp_path / "calls.py").write_text(HEAD + "\n".join(right + wrong))
    command = [sys.executable, "-m", "mypy", "--strict", "calls.py"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    lines = [*HEAD.splitlines(), *right, *wrong]
    rejected = {lines[int(line) - 1] for line in re.findall(r"^calls.py:(\d+): error", said, re.M)}
    assert rejected == set(wrong), said


def test_a_signature_lists_the_keywords_for_completion():
    parameters = inspect.signature(malcast.train).parameters
    assert {"samples", "learner", "read_as", "seed"} <= set(parameters)
    assert "options" not in parameters
    assert "--" not in malcast.evaluate.__doc__


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": "x"}, "invalid value 'x' for `folds`"),
        ({"folds": 3, "split": "time"}, '`folds`, split="time" (or `cutoff`) and `test`'),
        ({"n": 99}, "`n` is 99"),
        ({"force": True}, "`html`"),
    ],
)
def test_an_error_names_keywords(demo, options, message):
    with pytest.raises(malcast.UsageError) as raised:
        malcast.evaluate(demo / "samples", **options)
    assert message in str(raised.value)
    assert "--" not in str(raised.value)


def test_a_path_that_looks_like_a_flag_stays_as_it_is(tmp_path):
    with pytest.raises(malcast.MalcastError, match=r"a --labels\.csv"):
        malcast.train(tmp_path / "a --labels.csv")
