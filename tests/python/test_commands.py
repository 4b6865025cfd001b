"""Each function gives what the program prints."""

import datetime
import json
import pickle

import malcast
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::malcast.MalcastWarning")

CASES = [
    ("grams", "samples", {"n": 3, "k": 5, "per_family": True}, "-n 3 -k 5 --per-family"),
    ("grams", "queue", {"rank": "frequency", "read_as": "raw"}, "--rank frequency --as raw"),
    ("cluster", "queue", {"resolution": 2.5}, "--resolution 2.5"),
    ("inspect", "queue", {}, ""),
    ("evaluate", "samples", {"learner": "j48", "k": 9, "seed": 3}, "--learner j48 -k 9 --seed 3"),
    ("counts", "feed.csv", {"by": "family", "every": "month"}, "--by family --every month"),
    ("forecast", "counts.csv", {"horizon": 2, "top": None}, "--horizon 2"),
    ("forecast", "counts.csv", {"as_of": datetime.datetime(2025, 6, 4, 9)}, "--as-of 2025-06-04"),
    ("backtest", "counts.csv", {"method": ["naive", "blend"]}, "--method naive,blend"),
    ("diagnose", "counts.csv", {"threads": 1}, ""),
    ("alerts", "counts.csv", {"last": 10}, "--last 10"),
]


@pytest.mark.parametrize(("command", "name", "options", "flags"), CASES)
def test_a_function_gives_what_the_program_prints(demo, program, command, name, options, flags):
    result = getattr(malcast, command)(demo / name, **options)
    printed = program(command, demo / name, *flags.split(), "--format", "jsonl")
    expected = [json.loads(line) for line in printed.splitlines()]
    assert expected
    assert json.loads(json.dumps(list(result), default=str)) == expected


@pytest.mark.parametrize(
    ("command", "name", "file"),
    [
        ("features", "samples", "f.arff"),
        ("rules", "samples", "r.yar"),
        ("report", "counts.csv", "r"),
    ],
)
def test_a_function_writes_what_the_program_writes(demo, program, tmp_path, command, name, file):
    program(command, demo / name, "-o", tmp_path / file)
    expected = (tmp_path / file).read_bytes()
    (tmp_path / file).unlink()
    getattr(malcast, command)(demo / name, output=tmp_path / file)
    assert (tmp_path / file).read_bytes() == expected


def test_compare_gives_what_the_program_prints(demo, program):
    a, b = sorted((demo / "samples" / "Alder").iterdir())[:2]
    printed = program("compare", a, b, "--benign", demo / "benign", "--format", "jsonl")
    expected = [json.loads(line) for line in printed.splitlines()]
    assert {row["common"] for row in expected} == {None, "background"}
    assert list(malcast.compare(a, b, benign=demo / "benign")) == expected


def test_sightings_are_kept_counted_and_forgotten(demo):
    malcast.ingest(demo / "feed.csv", source="demo")
    kept = malcast.counts(by="family")
    assert list(kept) == list(malcast.counts(demo / "feed.csv", by="family"))
    assert malcast.forget("demo").data["sightings"] == sum(filter(None, kept["count"]))


def test_a_log_is_counted_and_listed_by_any_column(demo):
    log = {"date": ["2024-01-01"] * 3, "host": ["a", "a", "b"], "site": ["HQ", "HQ", "Lab"]}
    assert list(malcast.counts(log, by="site")["count"]) == [2, 1]
    assert list(malcast.counts(log, where={"site": "HQ"}, count="hosts")["count"]) == [1]
    assert list(malcast.sightings(log, where="site=Lab")["host"]) == ["b"]


def test_an_unknown_keyword_is_a_type_error_that_suggests_the_right_one(demo):
    with pytest.raises(TypeError, match=r"forecast\(\).*'horizn'; did you mean 'horizon'"):
        malcast.forecast(demo / "counts.csv", horizn=2)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"rank": "best"}, malcast.UsageError, "info-gain, frequency"),
        ({"k": -1}, malcast.UsageError, "-1"),
        ({"n": 9}, malcast.UsageError, "1 to 8"),
        ({"k": [1, 2]}, TypeError, "one value"),
        ({"per_family": "no"}, TypeError, "True or False"),
        ({"threads": 0}, malcast.UsageError, "from 1 to"),
        ({"labels": {"sample": "A"}}, malcast.InputError, "family|label"),
    ],
)
def test_a_wrong_value_is_named(demo, options, error, words):
    with pytest.raises(error, match=words):
        malcast.grams(demo / "samples", **options)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.csv: no such"):
        malcast.forecast(tmp_path / "absent.csv")


def test_an_input_is_never_overwritten(demo, tmp_path):
    counts = tmp_path / "counts.csv"
    counts.write_bytes((demo / "counts.csv").read_bytes())
    with pytest.raises(malcast.UsageError, match="one of the inputs"):
        malcast.report(counts, output=counts)


def test_help_lists_the_keywords():
    assert "per_family: List K n-grams" in malcast.grams.__doc__


def test_a_result_survives_pickling(demo):
    result = malcast.forecast(demo / "counts.csv")
    copy = pickle.loads(pickle.dumps(result))
    assert (list(copy), copy.data, repr(copy)) == (list(result), result.data, repr(result))


def test_a_name_stays_text_in_a_notebook_and_a_terminal(model):
    result = model.classify({"<script>\x1b[2J": b"some bytes"})
    assert result[0]["sample"] == "<script>\x1b[2J"
    assert "&lt;script&gt;" in result._repr_html_()
    assert "\x1b" not in repr(result)


def test_a_long_result_is_shown_in_part(demo):
    assert "The first 40 of 500 rows." in repr(malcast.grams(demo / "samples"))
