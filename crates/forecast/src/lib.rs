//! Forecasts, backtests, diagnostics and alerts for count series.
//!
//! A [`Panel`] goes into [`forecast`], [`backtest`], [`diagnose`], [`alerts`] or [`study`], and
//! one serialisable result comes out. `prepare` turns counts into logarithms without outages,
//! breaks, closures and seasonality, and `delay` adds the rows that are still to arrive. `predict`
//! runs a method: `blend` is the default, `models` holds the others, and `network` is the published
//! study's. It gives a `distribution` for each period, which `running` updates by the days that have
//! passed. Intervals, chances, `totals` and alerts are all read from that distribution.

#![deny(unsafe_code)]

mod alerts;
mod backtest;
mod blend;
mod calendar;
mod comparison;
mod days;
mod delay;
mod diagnose;
mod distribution;
mod error;
mod factors;
mod forecast;
mod freshness;
mod method;
mod models;
mod network;
mod panel;
mod predict;
mod prepare;
mod quantiles;
mod running;
mod stats;
mod step;
mod study;
mod summary;
mod totals;
mod track_record;
mod variance_ratio;

pub use alerts::{Alert, AlertKind, AlertOptions, AlertState, Alerts, alerts};
pub use backtest::{
    Backtest, BacktestPlan, Checked, FactorVerdict, MethodScore, Score, SeriesScore, backtest,
};
pub use calendar::{Calendar, Frequency, Period};
pub use comparison::{Comparison, Driver};
pub use days::Days;
pub use delay::{LatePeriod, Reported};
pub use diagnose::{Diagnosis, Seasonality, diagnose};
pub use error::Error;
pub use factors::Factor;
pub use forecast::{Forecast, SeriesForecast, forecast};
pub use freshness::Freshness;
pub use method::{Method, Settings};
pub use network::{Activation, Architecture, Grid, Optimiser};
pub use panel::{Break, Change, Outage, Panel, Role, Series, TOTAL, UNLABELLED};
pub use prepare::is_unusual_share;
pub use step::{Interval, Step};
pub use study::{Errors, Part, Point, SeriesStudy, Study, study};
pub use summary::Summary;
pub use track_record::{Issued, TrackRecord};
pub use variance_ratio::{SPANS, VarianceRatio};
