"""Forecasts, backtests, diagnostics, alerts and the report.

`data` is a file or frame of counts, long or wide, or a feed; without it, the store is counted.
"""

from typing import Any

from ._call import Call
from ._frames import Frame
from ._given import StrPath
from ._keywords import documented
from ._result import Result

Data = StrPath | Frame | None


@documented("forecast")
def forecast(data: Data = None, **options: Any) -> Result:
    """Each series' median forecast, with 80% and 95% prediction intervals."""
    with Call("forecast", options) as call:
        return call.run(_inputs(call, data))


@documented("backtest")
def backtest(data: Data = None, **options: Any) -> Result:
    """Each method's error on periods that it did not see."""
    with Call("backtest", options) as call:
        return call.run(_inputs(call, data))


@documented("diagnose")
def diagnose(data: Data = None, **options: Any) -> Result:
    """What each series is like, and whether it can be forecast better than by its level."""
    with Call("diagnose", options) as call:
        return call.run(_inputs(call, data))


@documented("alerts")
def alerts(data: Data = None, **options: Any) -> Result:
    """The series that surge, drop, are new, have returned or have stopped."""
    with Call("alerts", options) as call:
        return call.run(_inputs(call, data))


@documented("report")
def report(data: Data = None, *, output: StrPath, **options: Any) -> Result:
    """Writes the forecast, the alerts and their track record as one HTML page."""
    with Call("report", options) as call:
        return call.run(_inputs(call, data), output)


def _inputs(call: Call, data: Data) -> list[str]:
    return [] if data is None else [call.table("frame", data)]
