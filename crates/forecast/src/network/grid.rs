//! The networks to try.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Activation, MAX_LAGS, Optimiser};
use crate::Error;

const MAX_HIDDEN: usize = 64;
const MAX_STARTS: usize = 256;
const MAX_EPOCHS: usize = 10_000;

/// One network of the grid.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Architecture {
    /// The past values that it reads.
    pub lags: usize,
    /// The number of hidden units.
    pub hidden: usize,
    /// The activation function of the hidden units.
    pub activation: Activation,
    /// The optimiser that trains the network.
    pub optimiser: Optimiser,
    /// The learning rate.
    pub rate: f64,
}

impl fmt::Display for Architecture {
    /// As the study writes it: `3-4-1 relu Adamax`.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (activation, optimiser) = (self.activation.name(), self.optimiser.name());
        write!(
            formatter,
            "{}-{}-1 {activation} {optimiser}",
            self.lags, self.hidden
        )?;
        if self.rate != self.optimiser.default_rate() {
            write!(formatter, " at rate {}", self.rate)?;
        }
        Ok(())
    }
}

/// Every combination of these is trained from several random starts.
#[derive(Debug, Clone, PartialEq)]
pub struct Grid {
    /// Numbers of lags, from 1 to 8.
    pub lags: Vec<usize>,
    /// Numbers of hidden units.
    pub hidden: Vec<usize>,
    /// Activations.
    pub activations: Vec<Activation>,
    /// Optimisers.
    pub optimisers: Vec<Optimiser>,
    /// Learning rates; if there are none, each optimiser has its default.
    pub rates: Vec<f64>,
    /// The number of random initialisations of each network.
    pub starts: usize,
    /// Passes over the training rows.
    pub epochs: usize,
}

impl Default for Grid {
    /// A corner of the study's grid, quick enough for backtests of many series.
    fn default() -> Self {
        Self {
            lags: vec![2, 4, 8],
            hidden: vec![4],
            activations: vec![Activation::Relu],
            ..Self::paper()
        }
    }
}

impl Grid {
    /// The study's grid: 640 networks, from 4 starts each.
    pub fn paper() -> Self {
        Self {
            lags: (1..=8).collect(),
            hidden: (1..=8).collect(),
            activations: Activation::ALL.to_vec(),
            optimisers: Optimiser::ALL.to_vec(),
            rates: Vec::new(),
            starts: 4,
            epochs: 500,
        }
    }

    /// The number of networks that a search trains.
    pub fn fits(&self) -> usize {
        self.architectures().len() * self.starts
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let axes = [
            ("lags", &self.lags[..], MAX_LAGS),
            ("hidden", &self.hidden[..], MAX_HIDDEN),
            ("starts", &[self.starts][..], MAX_STARTS),
            ("epochs", &[self.epochs][..], MAX_EPOCHS),
        ];
        for (name, values, most) in axes {
            values
                .iter()
                .try_for_each(|&value| Error::check_range(name, value, most))?;
        }
        if let Some(rate) = self
            .rates
            .iter()
            .find(|rate| !(**rate > 0.0 && **rate <= 10.0))
        {
            return Err(Error::setting("rate", rate, "above 0 and at most 10"));
        }
        if self.architectures().is_empty() {
            return Err(Error::setting(
                "grid",
                format_args!("empty"),
                "one network or more",
            ));
        }
        Ok(())
    }

    /// All combinations, with those of one shape next to each other.
    pub(super) fn architectures(&self) -> Vec<Architecture> {
        let mut pairs = Vec::new();
        for &optimiser in &self.optimisers {
            let default = [optimiser.default_rate()];
            let rates = if self.rates.is_empty() {
                &default[..]
            } else {
                &self.rates
            };
            pairs.extend(rates.iter().map(|&rate| (optimiser, rate)));
        }
        let mut all = Vec::new();
        for &lags in &self.lags {
            for &hidden in &self.hidden {
                for &activation in &self.activations {
                    all.extend(pairs.iter().map(|&(optimiser, rate)| Architecture {
                        lags,
                        hidden,
                        activation,
                        optimiser,
                        rate,
                    }));
                }
            }
        }
        all
    }
}
