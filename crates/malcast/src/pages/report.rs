//! The `report` command: a forecast, its backtest and the alerts, from one reading of the counts.

use malcast_forecast::{Backtest, Error as ForecastError, Forecast, Panel};

use super::Report;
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
        tables.chain(&series.naming.aliases)
    }
}

/// Computes all that the report shows; [`write_report`](super::write_report) makes the page.
pub fn report(input: Input, options: &ReportOptions, context: &Context) -> Result<Outcome<Report>> {
    let asked = &options.forecast;
    if asked.cumulative || asked.provisional || asked.above.is_some() || !asked.level.is_empty() {
        return Err(Error::Usage("the page does not show --cumulative, --above, --level or --provisional; give them to forecast".into()));
    }
    let mut outcome = Outcome::new(());
    let (panel, recording) = outcome.absorb(Recording::load(input, asked, context)?);
    let (mut forecast, mut backtest) =
        outcome.absorb(tested_forecast(&panel, &options.forecast, context)?);
    // On a panel of its own, so that the other series' figures stay those of `forecast`.
    if let Some(total) = panel.total() {
        let (whole, tested) = tested_forecast(&total, &options.forecast, context)?.value;
        forecast.series.splice(..0, whole.series);
        if let (Some(backtest), Some(tested)) = (&mut backtest, tested) {
            backtest.series.splice(..0, tested.series);
        }
    }
    recording.update(&mut forecast, context)?;
    let watch = AlertsOptions {
        input: asked.input.clone(),
        last: Some(ALERT_PERIODS),
        ..AlertsOptions::default()
    };
    let alerts = if_long_enough(series::alerts(Input::Panel(panel.clone()), &watch, context))?;
    let study = match options.forecast.model.preset {
        Preset::Best => None,
        Preset::Paper => {
            let model = ModelOptions {
                horizon: None,
                factors: None,
                factor_table: None,
                known_ahead: Vec::new(),
                ..options.forecast.model.clone()
            };
            let options = BacktestOptions {
                model,
                ..BacktestOptions::default()
            };
            match series::backtest(Input::Panel(panel), &options, context)?.value {
                Backtested::Study(study) => Some(study),
                Backtested::Rolling(_) => None,
            }
        }
    };
    let title = options
        .title
        .clone()
        .unwrap_or_else(|| "Malware outlook".into());
    Ok(outcome.map(|()| Report {
        title,
        forecast,
        alerts,
        backtest,
        study,
    }))
}

fn tested_forecast(
    panel: &Panel,
    options: &ForecastOptions,
    context: &Context,
) -> Result<Outcome<(Forecast, Option<Backtest>)>> {
    let forecast = series::forecast_panel(panel, options, context)?;
    let trial = BacktestOptions {
        method: vec![forecast.value.method],
        origins: (options.model.preset == Preset::Paper).then_some(PAPER_ORIGINS),
        step: None,
        model: options.model.clone(),
        input: options.input.clone(),
    };
    let backtest = match if_long_enough(series::backtest(
        Input::Panel(panel.clone()),
        &trial,
        context,
    ))? {
        Some(Backtested::Rolling(backtest)) => Some(backtest),
        _ => None,
    };
    Ok(forecast.map(|forecast| (forecast, backtest)))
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
        self.forecast.table()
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
