//! The `report` command: a forecast, its backtest and the alerts, from one reading of the counts.

use malcast_forecast::{
    Backtest, Error as ForecastError, Forecast, Method, Panel, SeriesForecast, Study,
};

use super::{Report, scope};
use crate::series::{
    self, AlertsOptions, BacktestOptions, Backtested, ForecastOptions, Input, ModelOptions,
    Recording,
};
use crate::{Context, Error, Outcome, Preset, Result, Table, Tabular};

/// The periods whose alerts mark the charts.
const ALERT_PERIODS: usize = 13;
/// Every origin of a backtest of the study's network searches its whole grid again.
const PAPER_ORIGINS: usize = 3;

/// The options of [`report`].
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct ReportOptions {
    /// The page's heading [default: Malware outlook]
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEXT"))]
    pub title: Option<String>,
    /// What to forecast, and how.
    #[cfg_attr(feature = "cli", command(flatten))]
    pub forecast: ForecastOptions,
    /// Replace the output even if it is not an earlier one of malcast's
    #[cfg_attr(feature = "cli", arg(long))]
    pub force: bool,
}

impl ReportOptions {
    /// The tables that these options name.
    pub(super) fn inputs(&self) -> impl Iterator<Item = &std::path::PathBuf> {
        let series = &self.forecast.input.series;
        let tables = self.forecast.model.factors.iter().chain(&series.severities);
        let tables = tables.chain(&self.forecast.input.holidays);
        tables.chain(&series.naming.aliases)
    }
}

/// Computes all that the report shows; [`write_report`](super::write_report) makes the page.
pub fn report(input: Input, options: &ReportOptions, context: &Context) -> Result<Outcome<Report>> {
    let (asked, made) = (&options.forecast, scope::day_made()?);
    let name = scope::name_input(&input, &asked.input.series);
    let mut outcome = Outcome::new(());
    let (panel, recording) = outcome.absorb(Recording::load(input, asked, context)?);
    let total = panel.total();
    let forecast_with = |options| forecast_with_total(&panel, total.as_ref(), options, context);
    let cumulative = asked.cumulative.then(|| forecast_with(asked)).transpose()?;
    // Beside --cumulative, --above is a threshold for the totals alone.
    let by_period = ForecastOptions {
        cumulative: false,
        above: asked.above.filter(|_| !asked.cumulative),
        ..asked.clone()
    };
    let (mut forecast, smaller) = outcome.absorb(forecast_with(&by_period)?);
    let mut backtest = rolling_backtest(&panel, forecast.method, asked, context)?;
    if let (Some(backtest), Some(total)) = (&mut backtest, &total) {
        let tested = rolling_backtest(total, forecast.method, asked, context)?;
        backtest
            .series
            .splice(..0, tested.into_iter().flat_map(|it| it.series));
    }
    recording.update(&mut forecast, context)?;
    let watch = AlertsOptions {
        input: asked.input.clone(),
        last: Some(ALERT_PERIODS),
        ..AlertsOptions::default()
    };
    let mut report = Report {
        title: options
            .title
            .clone()
            .unwrap_or_else(|| "Malware outlook".into()),
        made,
        scope: scope::describe(name, &panel, &asked.input.series),
        forecast,
        cumulative: cumulative.map(|outcome| outcome.value.0),
        alerts: if_long_enough(series::alerts(Input::Panel(panel.clone()), &watch, context))?,
        other_alerted: Vec::new(),
        backtest,
        study: study(panel, &asked.model, context)?,
    };
    let has_alert = |it: &SeriesForecast| {
        report
            .latest_alerts()
            .any(|alert| alert.series == it.series)
    };
    report.other_alerted = smaller.into_iter().filter(has_alert).collect();
    Ok(outcome.map(|()| report))
}

/// As [`series::forecast_panel`], with the total first. That is forecast on a panel of its own, so
/// that the other series' figures stay those of `forecast`.
fn forecast_with_total(
    panel: &Panel,
    total: Option<&Panel>,
    options: &ForecastOptions,
    context: &Context,
) -> Result<Outcome<(Forecast, Vec<SeriesForecast>)>> {
    let mut outcome = series::forecast_panel(panel, options, context)?;
    if let Some(total) = total {
        let (whole, _) = series::forecast_panel(total, options, context)?.value;
        outcome.value.0.series.splice(..0, whole.series);
    }
    Ok(outcome)
}

fn rolling_backtest(
    panel: &Panel,
    method: Method,
    options: &ForecastOptions,
    context: &Context,
) -> Result<Option<Backtest>> {
    let trial = BacktestOptions {
        method: vec![method],
        origins: (options.model.preset == Preset::Paper).then_some(PAPER_ORIGINS),
        step: None,
        model: options.model.clone(),
        input: options.input.clone(),
    };
    let tested = series::backtest(Input::Panel(panel.clone()), &trial, context);
    Ok(match if_long_enough(tested)? {
        Some(Backtested::Rolling(backtest)) => Some(backtest),
        _ => None,
    })
}

/// The published study's figures, under its preset.
fn study(panel: Panel, options: &ModelOptions, context: &Context) -> Result<Option<Study>> {
    if options.preset != Preset::Paper {
        return Ok(None);
    }
    let model = ModelOptions {
        horizon: None,
        factors: None,
        factor_table: None,
        known_ahead: Vec::new(),
        ..options.clone()
    };
    let options = BacktestOptions {
        model,
        ..BacktestOptions::default()
    };
    Ok(
        match series::backtest(Input::Panel(panel), &options, context)?.value {
            Backtested::Study(study) => Some(study),
            Backtested::Rolling(_) => None,
        },
    )
}

/// A short history leaves a section out of the report, and does not stop it.
fn if_long_enough<T>(result: Result<Outcome<T>>) -> Result<Option<T>> {
    match result {
        Err(Error::Forecast(ForecastError::TooShort { .. } | ForecastError::NothingToScore)) => {
            Ok(None)
        }
        other => other.map(|outcome| Some(outcome.value)),
    }
}

impl Tabular for Report {
    fn table(&self) -> Table {
        self.asked_forecast().table()
    }

    fn display(&self) -> Vec<Table> {
        let ahead = self.forecast.frequency.count(self.forecast.horizon);
        let (series, alerts) = (self.forecast.series.len(), self.latest_alerts().count());
        vec![Table::default().titled(format!(
            "{}: {series} series, {ahead} ahead; alerts: {alerts}.",
            self.title
        ))]
    }
}
