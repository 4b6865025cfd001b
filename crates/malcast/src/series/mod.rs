//! Forecasts, backtests, diagnostics and alerts.
//!
//! [`load`] turns a file, rows in memory or the store into a [`Panel`]; the commands work on that.

mod alert_formats;
mod alert_state;
mod alerts;
mod backtest;
mod counted;
mod diagnose;
mod forecast;
mod forecast_display;
mod input;
mod model;
mod recording;
mod study;
mod wording;

pub use alerts::{AlertsOptions, alerts, deliver_alerts};
pub use backtest::{BacktestOptions, Backtested, backtest};
pub use diagnose::{DiagnoseOptions, Diagnoses, diagnose};
pub(crate) use forecast::forecast_panel;
pub use forecast::{ForecastOptions, forecast};
pub use input::{Input, InputOptions, Span, load};
pub use malcast_forecast::{
    Activation, Alert, AlertKind, Alerts, Architecture, Backtest, Break, Calendar, Change, Checked,
    Comparison, Days, Diagnosis, Driver, Errors, FactorVerdict, Forecast, Frequency, Freshness,
    Interval, LatePeriod, Method, MethodScore, Optimiser, Outage, Panel, Part, Period, Point,
    Reported, Role, Score, Seasonality, Series, SeriesForecast, SeriesScore, SeriesStudy, Step,
    Study, Summary, TrackRecord, VarianceRatio,
};
pub use malcast_table::{Row as InputRow, Table as InputTable};
pub use model::ModelOptions;
pub(crate) use recording::Recording;
