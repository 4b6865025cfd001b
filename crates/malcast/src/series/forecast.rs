//! The `forecast` command.

use malcast_forecast::{Forecast, Method, Panel, SeriesForecast, Settings, Step};

use super::counted;
use super::wording::{listed, outage_warning, skipped_warning, stale_warning};
use super::{Input, InputOptions, ModelOptions, Recording, forecast_display};
use crate::{Cell, Context, Error, Outcome, Result, Table, Tabular, row};

/// The options of [`forecast`].
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct ForecastOptions {
    /// The forecasting method [default: blend]
    #[cfg_attr(feature = "cli", arg(long, value_enum))]
    pub method: Option<Method>,
    /// Show only the N largest series
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub top: Option<std::num::NonZeroUsize>,
    /// Forecast the total up to each period, with its own prediction intervals
    #[cfg_attr(feature = "cli", arg(long))]
    pub cumulative: bool,
    /// Show the probability that the count exceeds N
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub above: Option<f64>,
    /// Add prediction intervals at these levels, such as 50,99
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "PERCENT,..", value_delimiter = ',')
    )]
    pub level: Vec<f64>,
    /// In CSV, add estimates for past periods whose rows are still arriving
    #[cfg_attr(feature = "cli", arg(long))]
    pub provisional: bool,
    /// Save the forecast in the store, so that later runs can show how accurate it was
    #[cfg_attr(feature = "cli", arg(long))]
    pub record: bool,
    /// The horizon, the factors and the networks.
    #[cfg_attr(feature = "cli", command(flatten))]
    pub model: ModelOptions,
    /// How the input becomes series.
    #[cfg_attr(feature = "cli", command(flatten))]
    pub input: InputOptions,
}

/// Forecasts each series, with 80% and 95% prediction intervals.
pub fn forecast(
    input: Input,
    options: &ForecastOptions,
    context: &Context,
) -> Result<Outcome<Forecast>> {
    let mut outcome = Outcome::new(());
    let (panel, recording) = outcome.absorb(Recording::load(input, options, context)?);
    let (mut forecast, _) = outcome.absorb(forecast_panel(&panel, options, context)?);
    recording.update(&mut forecast, context)?;
    Ok(outcome.map(|()| forecast))
}

/// The forecast of series that are loaded already, and the smaller series that `top` leaves out.
pub(crate) fn forecast_panel(
    panel: &Panel,
    options: &ForecastOptions,
    context: &Context,
) -> Result<Outcome<(Forecast, Vec<SeriesForecast>)>> {
    if options.provisional && options.cumulative {
        return Err(Error::Usage(
            "--provisional cannot be used with --cumulative, because it estimates single periods"
                .into(),
        ));
    }
    let mut outcome = Outcome::new(());
    let implied = if options.model.asks_for_network() {
        Method::Network
    } else {
        Method::default()
    };
    let settings = outcome.absorb(options.model.settings(
        &[options.method.unwrap_or(implied)],
        panel,
        &options.input,
        context,
    )?);
    // The 80% and 95% intervals have their columns already.
    let mut levels = options.level.clone();
    levels.retain(|level| ![80.0, 95.0].contains(level));
    levels.sort_by(f64::total_cmp);
    levels.dedup();
    let settings = Settings {
        cumulative: options.cumulative,
        above: options.above,
        levels,
        ..settings
    };
    let mut forecast = malcast_forecast::forecast(panel, &settings, &context.progress)?;
    forecast.lists_estimates = options.provisional;
    outcome.warnings.extend(stale_warning(&forecast.freshness));
    if !settings.factors.is_empty()
        && forecast
            .series
            .iter()
            .all(|series| series.factors.is_empty())
    {
        outcome
            .warnings
            .push("no factor has a significant effect on any series, so none was used".into());
    }
    let top = options.top.map_or(usize::MAX, usize::from);
    let smaller = forecast.series.split_off(top.min(forecast.series.len()));
    let noted: Vec<String> = forecast
        .series
        .iter()
        .filter_map(|series| Some(format!("{}: {}", series.series, series.note.as_ref()?)))
        .collect();
    outcome
        .warnings
        .extend((!noted.is_empty()).then(|| listed(noted)));
    outcome.warnings.extend(skipped_warning(
        &forecast.skipped,
        "have no count in a complete period",
    ));
    outcome.warnings.extend(outage_warning(&forecast.outages));
    Ok(outcome.map(|()| (forecast, smaller)))
}

impl Tabular for Forecast {
    fn table(&self) -> Table {
        let mut columns = [
            "series", "period", "forecast", "lo_80", "hi_80", "lo_95", "hi_95",
        ]
        .map(String::from)
        .to_vec();
        let intervals = self
            .series
            .iter()
            .take(1)
            .flat_map(|series| &series.steps[0].intervals);
        columns.extend(
            intervals
                .flat_map(|interval| ["lo", "hi"].map(|end| format!("{end}_{}", interval.level))),
        );
        columns.extend(self.above.map(|_| "chance".into()));
        columns.extend(self.lists_estimates.then(|| "provisional".into()));
        let row = |series: &SeriesForecast, step: &Step| {
            let mut cells = row![
                &series.series,
                step.period,
                step.forecast,
                step.lo_80,
                step.hi_80,
                step.lo_95,
                step.hi_95
            ];
            cells.extend(
                step.intervals
                    .iter()
                    .flat_map(|interval| row![interval.lo, interval.hi]),
            );
            cells.extend(step.chance.map(Cell::from));
            cells.extend(
                self.lists_estimates
                    .then(|| self.provisional.contains(&step.period).into()),
            );
            cells
        };
        let rows = self.series.iter().flat_map(|series| {
            let estimates = series.estimates.iter().filter(|_| self.lists_estimates);
            estimates.chain(&series.steps).map(|step| row(series, step))
        });
        counted::with_column(Table::new(columns, rows), self.counted.as_ref())
    }

    fn display(&self) -> Vec<Table> {
        counted::with_note(forecast_display::tables(self), self.counted.as_ref())
    }
}
