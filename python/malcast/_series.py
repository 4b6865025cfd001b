"""Forecasts, backtests, diagnostics, alerts and the report.

`data` is a file or frame of counts, long or wide, or a feed; without it, the store is counted.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ._call import Call
from ._frames import spelled
from ._keywords import documented
from ._result import Result
from ._types import StrPath, Table
from .errors import UsageError

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from typing_extensions import Unpack

    from . import _options

SERIES_DRAWN = 6


class Forecast(Result):
    """What `forecast` gives: a row for each series and period."""

    def plot(self, series: Iterable[object] | None = None, *, past: int | None = None) -> Figure:
        """Draws the six largest series, or those named, after `past` periods of their counts.

        It needs matplotlib.
        """
        from . import _plots

        every = {one["series"]: one for one in self.data["series"]}
        if series is None:
            names = list(every)[:SERIES_DRAWN]
        else:
            names = [series] if isinstance(series, str) else list(map(spelled, series))
        if not names or any(name not in every for name in names):
            raise UsageError(f"series is {names}, but there are only {list(every)[:20]}")
        return _plots.forecast(self.data, [every[name] for name in names], past)


@documented("forecast")
def forecast(data: Table | None = None, **options: Unpack[_options.Forecast]) -> Forecast:
    """Each series' median forecast, with 80% and 95% prediction intervals."""
    with Call("forecast", options) as call:
        return call.run(_inputs(call, data), Forecast)


@documented("backtest")
def backtest(data: Table | None = None, **options: Unpack[_options.Backtest]) -> Result:
    """Each method's error on periods that it did not see."""
    with Call("backtest", options) as call:
        return call.run(_inputs(call, data), Result)


@documented("diagnose")
def diagnose(data: Table | None = None, **options: Unpack[_options.Diagnose]) -> Result:
    """What each series is like, and whether it can be forecast better than by its level."""
    with Call("diagnose", options) as call:
        return call.run(_inputs(call, data), Result)


@documented("alerts")
def alerts(data: Table | None = None, **options: Unpack[_options.Alerts]) -> Result:
    """The series that surge, drop, are new, have returned or have stopped."""
    with Call("alerts", options) as call:
        return call.run(_inputs(call, data), Result)


@documented("report")
def report(
    data: Table | None = None, *, output: StrPath, **options: Unpack[_options.Report]
) -> Result:
    """Writes the forecast, the alerts and their track record as one HTML page."""
    with Call("report", options) as call:
        return call.run(_inputs(call, data), Result, output)


def _inputs(call: Call, data: Table | None) -> list[str]:
    return [] if data is None else call.tables("data", [data])
