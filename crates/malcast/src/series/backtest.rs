//! The `backtest` command.

use malcast_forecast::{Backtest, BacktestPlan, Method, MethodScore, Panel, Score, Study};
use serde::Serialize;

use super::counted;
use super::wording::{outage_warning, skipped_warning};
use super::{Input, InputOptions, ModelOptions, load};
use crate::{Cell, Context, Error, Outcome, Preset, Result, Table, Tabular, row};

/// The most values (series times periods) on which the study's networks are backtested unasked.
const NETWORK_VALUES: usize = 6000;

/// The options of [`backtest`].
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct BacktestOptions {
    /// The methods to compare with the naive forecast [default: all, or only the fast ones on a large input]
    #[cfg_attr(feature = "cli", arg(long, value_enum, value_delimiter = ','))]
    pub method: Vec<Method>,
    /// The maximum number of origins, which are the past dates to forecast from [default: 12]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub origins: Option<usize>,
    /// The number of periods between origins [default: the horizon, up to 4 periods or 3 days]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub step: Option<usize>,
    /// The horizon, the factors and the networks.
    #[cfg_attr(feature = "cli", command(flatten))]
    pub model: ModelOptions,
    /// How the input becomes series.
    #[cfg_attr(feature = "cli", command(flatten))]
    pub input: InputOptions,
}

/// What [`backtest`] gives, by its preset.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Backtested {
    /// Methods compared over rolling origins.
    Rolling(Backtest),
    /// The published study.
    Study(Study),
}

/// Measures errors on periods that the models did not see.
pub fn backtest(
    input: Input,
    options: &BacktestOptions,
    context: &Context,
) -> Result<Outcome<Backtested>> {
    let mut outcome = Outcome::new(());
    let panel = outcome.absorb(load(input, &options.input, context)?);
    let model = &options.model;
    let result = if model.preset == Preset::Paper && options.method.is_empty() {
        let has_factors = model.factors.is_some() || model.factor_table.is_some();
        if has_factors
            || options
                .origins
                .or(options.step)
                .or(model.horizon.filter(|&horizon| horizon != 1))
                .is_some()
        {
            return Err(Error::Usage(
                "the study forecasts one period ahead on a 70/30 split; for --horizon, --origins, --step or --factors, add --method network".into(),
            ));
        }
        let study =
            malcast_forecast::study(&panel, &model.grid(), context.seed, &context.progress)?;
        outcome.warnings.extend(skipped_warning(
            &study.skipped,
            "are too short to train a network",
        ));
        Backtested::Study(study)
    } else {
        let usual = BacktestPlan::default();
        let methods = if options.method.is_empty() {
            outcome.absorb(usual_methods(&panel, model))
        } else {
            options.method.clone()
        };
        let settings = outcome.absorb(model.settings(&methods, &panel, &options.input, context)?);
        let plan = BacktestPlan {
            methods,
            origins: options.origins.unwrap_or(usual.origins),
            step: options.step,
        };
        Backtested::Rolling(malcast_forecast::backtest(
            &panel,
            &settings,
            &plan,
            &context.progress,
        )?)
    };
    outcome
        .warnings
        .extend(outage_warning(&panel.all_outages()));
    Ok(outcome.map(|()| result))
}

/// Every method, but for the slow ones where they would take minutes.
fn usual_methods(panel: &Panel, model: &ModelOptions) -> Outcome<Vec<Method>> {
    let mut outcome = Outcome::new(Method::ALL.to_vec());
    if panel.series.len() * panel.periods > NETWORK_VALUES && !model.asks_for_network() {
        outcome.value.retain(|method| !method.uses_grid());
        let warning = "skipped the methods network, hybrid and select, which are slow on this many counts; to run them, name them with --method";
        outcome.warnings.push(warning.into());
    }
    outcome
}

impl Tabular for Backtested {
    fn table(&self) -> Table {
        match self {
            Self::Rolling(backtest) => backtest.table(),
            Self::Study(study) => study.table(),
        }
    }

    fn display(&self) -> Vec<Table> {
        match self {
            Self::Rolling(backtest) => backtest.display(),
            Self::Study(study) => study.display(),
        }
    }
}

impl Tabular for Backtest {
    fn table(&self) -> Table {
        let row = |result: &MethodScore| {
            let Score {
                cases,
                wis,
                mae,
                rmse,
                smape,
                cover_80,
                cover_95,
                skill,
            } = result.score;
            row![
                result.method.name(),
                result.factors,
                cases,
                wis,
                mae,
                rmse,
                smape,
                cover_80,
                cover_95,
                skill
            ]
        };
        let columns = [
            "method", "factors", "cases", "wis", "mae", "rmse", "smape", "cover_80", "cover_95",
            "skill",
        ];
        counted::with_column(
            Table::new(columns, self.results.iter().map(row)),
            self.counted.as_ref(),
        )
    }

    fn display(&self) -> Vec<Table> {
        let row = |result: &MethodScore| {
            let score = result.score;
            let name = format!(
                "{}{}",
                result.method.name(),
                if result.factors { " + factors" } else { "" }
            );
            let shares = [score.smape, score.cover_80, score.cover_95, score.skill]
                .map(|share| Cell::percent(share, 1));
            [
                row![name, score.wis, score.mae, score.rmse],
                shares.to_vec(),
            ]
            .concat()
        };
        let columns = [
            "method", "WIS", "MAE", "RMSE", "SMAPE", "in 80%", "in 95%", "skill",
        ];
        let (first, last) = (self.origins[0], self.origins[self.origins.len() - 1]);
        let (ahead, origins) = (self.frequency.count(self.horizon), self.origins.len());
        let mut table = Table::new(columns, self.results.iter().map(row))
            .titled(format!("Backtest of {} series, up to {ahead} ahead (origins: {origins}, from {first} to {last})", self.series.len()))
            .noting("WIS is the weighted interval score of log(1 + count), and lower is better. Skill is the improvement in WIS over the naive forecast.");
        table
            .notes
            .extend(self.factors.iter().map(|factors| factors.verdict.clone()));
        counted::with_note(vec![table], self.counted.as_ref())
    }
}
