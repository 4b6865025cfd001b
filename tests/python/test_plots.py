import io

import malcast
import matplotlib
import pytest

matplotlib.use("agg")
pytestmark = pytest.mark.filterwarnings("ignore::malcast.MalcastWarning")


def test_a_forecast_is_drawn_after_its_recent_counts(demo):
    forecast = malcast.forecast(demo / "counts.csv", horizon=3)
    [axes] = forecast.plot("Birch", past=10).axes
    counts, ahead = axes.lines
    [birch] = (one for one in forecast.data["series"] if one["series"] == "Birch")
    assert list(counts.get_ydata()) == birch["history"][-10:]
    rows = [row for row in forecast if row["series"] == "Birch"]
    assert list(ahead.get_xdata()) == [row["period"] for row in rows]
    assert list(ahead.get_ydata()) == [row["forecast"] for row in rows]
    with pytest.raises(malcast.UsageError, match="Birch"):
        forecast.plot("Brich")


def test_a_name_is_never_typeset():
    days = [f"2024-01-{day:02}" for day in range(1, 21)]
    figure = malcast.forecast({"date": days, r"$\nonsense$": [5] * 20}, horizon=1).plot()
    figure.savefig(io.BytesIO())
    assert figure.axes[0].get_title() == r"\$\nonsense\$"


def test_an_evaluation_shows_each_learner_and_family(demo):
    evaluation = malcast.evaluate(demo / "samples", preset="paper", learner=["j48", "svm"])
    overall, each = evaluation.plot().axes
    assert [line.get_xdata()[0] for line in overall.lines[1::2]] == evaluation["accuracy"]
    families = {path.name for path in (demo / "samples").iterdir()}
    assert {label.get_text() for label in each.get_yticklabels()} == families
