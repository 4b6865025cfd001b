//! The options that `forecast` and `backtest` share.

use std::path::PathBuf;

use malcast_forecast::{Activation, Factor, Grid, Method, Optimiser, Panel, Settings};
use malcast_series::{column_names, read_factors};
use malcast_table::{Table, same_name};

use super::InputOptions;
use crate::{Context, Error, Outcome, Preset, Result};

/// How far to forecast, with which help, and with which networks.
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct ModelOptions {
    /// The number of periods to forecast: up to a year of days, weeks or months, 8 quarters, or 5 years [default: 4]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub horizon: Option<usize>,
    /// Use the default method, or the published study's neural network and grid search
    #[cfg_attr(feature = "cli", arg(long, value_enum, default_value_t))]
    pub preset: Preset,
    /// A table of explanatory series (exogenous variables) that may improve the forecast
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub factors: Option<PathBuf>,
    /// Factors whose values are known in advance, such as a planned campaign
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "NAME,..", value_delimiter = ',')
    )]
    pub known_ahead: Vec<String>,
    /// The factors, in memory.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub factor_table: Option<Table>,
    /// The number of past values that the network takes as input, from 1 to 8
    #[cfg_attr(feature = "cli", arg(long, value_name = "N,..", value_delimiter = ',', help_heading = NETWORK))]
    pub lags: Vec<usize>,
    /// The number of hidden units
    #[cfg_attr(feature = "cli", arg(long, value_name = "N,..", value_delimiter = ',', help_heading = NETWORK))]
    pub hidden: Vec<usize>,
    /// The activation function of the hidden units
    #[cfg_attr(feature = "cli", arg(long, value_enum, ignore_case = true, value_delimiter = ',', help_heading = NETWORK))]
    pub activation: Vec<Activation>,
    /// The optimiser that trains the network
    #[cfg_attr(feature = "cli", arg(long, alias = "optimizer", value_enum, ignore_case = true, value_delimiter = ',', help_heading = NETWORK))]
    pub optimiser: Vec<Optimiser>,
    /// The learning rate [default: 0.002 for adamax, 1 for adadelta]
    #[cfg_attr(feature = "cli", arg(long, value_name = "RATE,..", value_delimiter = ',', help_heading = NETWORK))]
    pub rate: Vec<f64>,
    /// The number of random initialisations of each network [default: 4]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", help_heading = NETWORK))]
    pub starts: Option<usize>,
    /// The number of training epochs [default: 500]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", help_heading = NETWORK))]
    pub epochs: Option<usize>,
}

#[cfg(feature = "cli")]
const NETWORK: &str = "Neural network (give one value to fix it, or a list to search)";

impl ModelOptions {
    /// The preset's grid, with the axes that were given replaced.
    pub(super) fn grid(&self) -> Grid {
        fn given_or<T: Clone>(given: &[T], usual: Vec<T>) -> Vec<T> {
            if given.is_empty() {
                usual
            } else {
                given.to_vec()
            }
        }
        let usual = self.usual_grid();
        Grid {
            lags: given_or(&self.lags, usual.lags),
            hidden: given_or(&self.hidden, usual.hidden),
            activations: given_or(&self.activation, usual.activations),
            optimisers: given_or(&self.optimiser, usual.optimisers),
            rates: self.rate.clone(),
            starts: self.starts.unwrap_or(usual.starts),
            epochs: self.epochs.unwrap_or(usual.epochs),
        }
    }

    fn usual_grid(&self) -> Grid {
        match self.preset {
            Preset::Best => Grid::default(),
            Preset::Paper => Grid::paper(),
        }
    }

    /// Whether any option asks for a network of the study's kind.
    pub(super) fn asks_for_network(&self) -> bool {
        let axes = [
            self.lags.len(),
            self.hidden.len(),
            self.activation.len(),
            self.optimiser.len(),
            self.rate.len(),
        ];
        self.preset == Preset::Paper || axes != [0; 5] || self.starts.or(self.epochs).is_some()
    }

    /// The settings for some methods, the first of which they name, with the factors read.
    pub(super) fn settings(
        &self,
        methods: &[Method],
        panel: &Panel,
        input: &InputOptions,
        context: &Context,
    ) -> Result<Outcome<Settings>> {
        if self.asks_for_network() && !methods.iter().any(|method| method.uses_grid()) {
            return Err(Error::Usage("--preset paper and the neural network's options need --method network, hybrid or select".into()));
        }
        let order = input.series.columns.date_order;
        let mut factors = Outcome::new(Vec::new());
        factors.value = match (&self.factor_table, &self.factors) {
            (Some(table), _) => read_factors(table, order, &mut factors.warnings)?,
            (None, Some(path)) => {
                let table = Table::open(path, &column_names())?;
                read_factors(&table, order, &mut factors.warnings)?
            }
            (None, None) => Vec::new(),
        };
        let overlaps = |factor: &Factor| {
            factor.values.iter().any(|&(day, _)| {
                panel
                    .calendar
                    .index(day)
                    .is_some_and(|period| period < panel.periods)
            })
        };
        if !factors.value.is_empty() && !factors.value.iter().any(overlaps) {
            return Err(Error::Input(
                "no factor has a value in any period of the counts; check the factors' dates"
                    .into(),
            ));
        }
        for name in &self.known_ahead {
            match factors
                .value
                .iter_mut()
                .find(|factor| same_name(&factor.name, name))
            {
                Some(factor) => factor.known_ahead = true,
                None => {
                    return Err(Error::Usage(format!(
                        "--known-ahead {name} is not one of the series in --factors"
                    )));
                }
            }
        }
        let horizon = self.horizon.unwrap_or(Settings::default().horizon);
        Ok(factors.map(|factors| Settings {
            horizon,
            method: methods[0],
            grid: self.grid(),
            factors,
            seed: context.seed,
            ..Settings::default()
        }))
    }
}
