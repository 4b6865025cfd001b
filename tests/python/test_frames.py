import datetime
import pickle
import subprocess
import sys
import tempfile
import uuid

import malcast
import numpy
import pandas
import polars
import pyarrow
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::malcast.MalcastWarning")

WEEKS = [datetime.date(2024, 1, 1) + datetime.timedelta(weeks=week) for week in range(30)]
NAMES = ['a, "quoted"; name', "Ünï"]
LONG = {
    "unique_id": [name for name in NAMES for _ in WEEKS],
    "ds": WEEKS * 2,
    "y": [None if place == 20 else 1000 + place * 37 % 23 for place in range(60)],
}


def in_pandas():
    return pandas.DataFrame(LONG).assign(ds=pandas.to_datetime(LONG["ds"]))


def wide():
    return in_pandas().pivot(index="ds", columns="unique_id", values="y")


FRAMES = {
    "dict": lambda: LONG,
    "pandas": in_pandas,
    "pandas, shuffled": lambda: in_pandas().sample(frac=1, random_state=0),
    "pandas, indexed": lambda: in_pandas().set_index(["unique_id", "ds"]),
    "pandas, typed": lambda: in_pandas().astype({"unique_id": "category", "y": "Int64"}),
    "pandas, wide": wide,
    "pandas, in a zone": lambda: wide().tz_localize("Asia/Tokyo").rename_axis(None),
    "pandas, of periods": lambda: wide().to_period("W"),
    "pandas, of objects": lambda: in_pandas().astype(object),
    "pandas, on Arrow": lambda: in_pandas().convert_dtypes(dtype_backend="pyarrow"),
    "pandas, at an offset": lambda: wide().tz_localize(
        datetime.timezone(datetime.timedelta(hours=9))
    ),
    "pyarrow, in chunks": lambda: pyarrow.Table.from_batches(pyarrow.table(LONG).to_batches(7)),
    "polars, typed": lambda: polars.DataFrame(LONG).cast(
        {"unique_id": polars.Categorical, "y": polars.Decimal(9, 0)}
    ),
    "polars": lambda: polars.DataFrame(LONG),
    "polars, lazy and in a zone": lambda: polars.LazyFrame(LONG).with_columns(
        polars.col("ds").cast(polars.Datetime).dt.replace_time_zone("Asia/Tokyo")
    ),
}


@pytest.mark.parametrize("kind", FRAMES)
def test_a_frame_gives_the_forecast_of_its_file(kind, tmp_path):
    in_pandas().to_csv(tmp_path / "counts.csv", index=False)
    expected = malcast.forecast(tmp_path / "counts.csv")
    assert malcast.forecast(FRAMES[kind]()).render("csv") == expected.render("csv")


def test_nixtlas_names_come_back_with_their_types():
    result = malcast.forecast(in_pandas(), horizon=1)
    frame = result.to_pandas()
    assert list(frame.columns[:3]) == ["unique_id", "ds", "forecast"]
    assert sorted(frame["unique_id"]) == NAMES
    assert (frame["ds"] - in_pandas()["ds"].max() == pandas.Timedelta(weeks=1)).all()
    assert result.to_polars().schema["ds"] == polars.Date
    assert result.to_polars().to_dicts() == list(result)


def test_a_series_is_forecast_under_its_name():
    assert set(malcast.forecast(wide()["Ünï"])["series"]) == {"Ünï"}


def test_counts_go_on_as_a_result_or_as_a_frame(demo):
    counts = malcast.counts(demo / "feed.csv", by="family")
    expected = list(malcast.forecast(counts))
    assert list(malcast.forecast(counts.to_pandas())) == expected
    assert list(malcast.forecast(counts.to_polars())) == expected


@pytest.mark.parametrize("compression", ["snappy", "zstd", "gzip", "lz4", None])
def test_a_parquet_file_gives_the_forecast_of_its_frame(compression, tmp_path):
    wide().rename_axis(None).to_parquet(tmp_path / "counts.parquet", compression=compression)
    assert list(malcast.forecast(tmp_path / "counts.parquet")) == list(malcast.forecast(wide()))


def test_a_log_is_counted_alike_from_its_file_its_frame_and_parquet(tmp_path):
    times = pandas.date_range("2024-03-01", periods=3000, freq="37min", tz="Europe/Berlin")
    log = pandas.DataFrame({"time": times, "host": ["a", "b", "c"] * 1000, "family": "Alder"})
    log.to_csv(tmp_path / "log.csv", index=False)
    log.to_parquet(tmp_path / "log.parquet")
    days = times.tz_convert("UTC").date
    expected = pandas.Series(days).value_counts().sort_index().tolist()
    for source in (tmp_path / "log.csv", tmp_path / "log.parquet", log, polars.from_pandas(log)):
        assert malcast.counts(source, every="day")["count"] == expected


def test_a_bad_cell_is_named_by_its_keyword_and_its_row():
    with pytest.raises(malcast.TableError, match=r"^data, row 1: `-4`"):
        malcast.forecast({"ds": WEEKS[:3], "y": [1, -4, 2]})
    with pytest.raises(malcast.TableError, match=r"^samples, row 2: .*`size`.*too large"):
        malcast.train({"size": [1, 2, 1e300], "family": list("aab")})
    with pytest.raises(malcast.TableError, match=r'^data: .*"ds" has 3 values, but "y" has 2'):
        malcast.forecast({"ds": WEEKS[:3], "y": [1, 2]})


@pytest.mark.parametrize("ids", [[7, 8], ["7", "8"], [uuid.UUID(int=7), uuid.UUID(int=8)]])
def test_the_ids_of_series_keep_their_type(ids):
    long = in_pandas().assign(unique_id=[one for one in ids for _ in WEEKS])
    assert sorted(malcast.forecast(long, horizon=1)["unique_id"]) == ids
    by_column = wide().set_axis(ids, axis="columns").rename_axis("date")
    assert sorted(malcast.forecast(by_column, horizon=1)["series"]) == ids


@pytest.fixture(scope="module")
def measured():
    """Features of which `b` alone tells the family, and the families."""
    random = numpy.random.default_rng(0)
    y = numpy.arange(120) % 3
    X = pandas.DataFrame(random.normal(size=(120, 3)), columns=list("abc"))
    X["b"] += 10 * y
    X["count"], X["flag"] = random.integers(5, size=120), random.random(120) < 0.5
    X.loc[::9, "a"] = None
    return X, numpy.array(["Alder", "Birch", "Cedar"])[y]


def test_features_give_one_model_from_a_frame_parquet_and_csv(measured, tmp_path):
    X, y = measured
    table = X.assign(family=y, id=[f"s{row}" for row in X.index])
    table.to_csv(tmp_path / "t.csv", index=False)
    table.to_parquet(tmp_path / "t.parquet", row_group_size=50)
    expected = malcast.train(tmp_path / "t.csv").classify(tmp_path / "t.csv").render("csv")
    for given in (tmp_path / "t.parquet", table, polars.from_pandas(table)):
        assert malcast.train(given).classify(given).render("csv") == expected
    assert malcast.train(table.drop(columns="family"), y).classify(table).render("csv") == expected


def test_a_column_of_lists_is_a_feature_for_each_item(measured):
    X, y = measured
    table = polars.DataFrame({"v": X[["a", "b"]].to_numpy().tolist(), "family": y})
    shares = malcast.train(table).importances()
    assert list(shares) == ["v[0]", "v[1]"]
    assert shares["v[1]"] > 0.8


@pytest.mark.parametrize(
    "index",
    [
        pandas.RangeIndex(120),
        pandas.Index(range(1000, 880, -1), name="case"),
        pandas.Index([str(row) for row in range(120)]),
    ],
)
def test_the_index_names_the_verdicts(measured, index):
    X, y = measured[0].set_axis(index), measured[1]
    verdicts = malcast.train(X, y).classify(X.iloc[::-1])
    assert verdicts["sample"] == list(index[::-1])
    assert verdicts["guess"] == list(y[::-1])


def test_a_matrix_is_learned_beside_its_families(measured):
    X, y = measured[0].to_numpy(dtype=float), measured[1]
    verdicts = malcast.train(X, y).classify(X)
    assert (verdicts["sample"], verdicts["guess"]) == (list(range(120)), list(y))
    with pytest.raises(malcast.UsageError, match="120 samples, but families for 119"):
        malcast.train(X, y[1:])


def test_groups_and_dates_beside_a_frame_act_as_its_columns_would(measured):
    X, y = measured
    groups, dates = numpy.arange(120) // 6, pandas.date_range("2024-01-01", periods=120)
    table = X.assign(family=y, group=groups, first_seen=dates)
    for split in ("folds", "time"):
        beside = malcast.evaluate(X, y, groups=groups, dates=dates, split=split)
        assert beside.data == malcast.evaluate(table, split=split).data
        assert beside.data["split"]["grouped"] == 120 - len(set(groups))


def test_the_predictions_have_the_ids_and_the_folds_of_the_splitter(measured):
    X, y = measured[0].set_axis(range(500, 620)), measured[1]
    evaluation = pickle.loads(pickle.dumps(malcast.evaluate(X, y)))
    predictions = pandas.DataFrame(evaluation.predictions).set_index("sample").loc[X.index]
    assert list(predictions["label"]) == list(y)
    for fold, (_, test) in enumerate(malcast.LeakFreeSplit().split(X, y)):
        assert list(test) == list(numpy.flatnonzero(predictions["fold"] == fold))


def test_a_frame_reaches_no_file(measured, monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    assert malcast.train(*measured).classify(measured[0])["guess"] == list(measured[1])
    assert len(malcast.forecast(in_pandas(), horizon=1)) == 2


def test_a_frame_of_features_is_learned_and_judged():
    sizes = [*range(20), *range(100, 120)]
    frame = pandas.DataFrame({"size": sizes, "family": ["small"] * 20 + ["large"] * 20})
    new = polars.DataFrame({"id": ["a", "b"], "size": [110.5, 9.5]})
    assert malcast.train(frame).classify(new)["guess"] == ["large", "small"]


def test_no_other_package_is_needed(demo):
    script = f"""if True:
        import sys, malcast
        print(malcast.forecast({str(demo / "counts.csv")!r})._repr_html_())
        others = {{"numpy", "pandas", "polars", "pyarrow", "sklearn", "dask", "fsspec"}}
        assert not others & set(sys.modules)
    """
    subprocess.run([sys.executable, "-X", "utf8", "-c", script], check=True, capture_output=True)
