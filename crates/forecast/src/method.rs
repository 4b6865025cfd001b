//! The methods on offer, and the settings of a forecast.

use serde::{Deserialize, Serialize};

use crate::{Error, Factor, Grid, Panel};

/// The most prediction intervals that can be asked for.
const MAX_LEVELS: usize = 100;

/// A way to forecast.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// An ensemble of exponential smoothing models, corrected by neural networks
    #[default]
    Blend,
    /// The last count
    Naive,
    /// The count from a year ago, or from a week ago for daily counts
    SeasonalNaive,
    /// Exponential smoothing, with or without a damped trend
    #[cfg_attr(feature = "clap", value(alias = "ets"))]
    #[serde(alias = "ets")]
    Smoothing,
    /// A linear function of the last few values
    #[cfg_attr(feature = "clap", value(alias = "ar"))]
    #[serde(alias = "ar")]
    Autoregression,
    /// The published study's neural network
    Network,
    /// Autoregression, with a neural network fitted to its residuals
    Hybrid,
    /// Like blend, with full weight on the networks that are trained on all series
    Pooled,
    /// Whichever of naive, smoothing and network does best on the end of each series
    Select,
}

impl Method {
    /// All of them, the default first.
    pub const ALL: [Self; 9] = [
        Self::Blend,
        Self::Naive,
        Self::SeasonalNaive,
        Self::Smoothing,
        Self::Autoregression,
        Self::Network,
        Self::Hybrid,
        Self::Pooled,
        Self::Select,
    ];

    /// Its name as an option's value.
    pub fn name(self) -> &'static str {
        match self {
            Self::Blend => "blend",
            Self::Naive => "naive",
            Self::SeasonalNaive => "seasonal-naive",
            Self::Smoothing => "smoothing",
            Self::Autoregression => "autoregression",
            Self::Network => "network",
            Self::Hybrid => "hybrid",
            Self::Pooled => "pooled",
            Self::Select => "select",
        }
    }

    /// Whether it trains networks from the settings' grid.
    pub fn uses_grid(self) -> bool {
        matches!(self, Self::Network | Self::Hybrid | Self::Select)
    }

    /// Whether seasonal patterns are taken out before it sees a series, and put back after.
    pub(crate) fn adjusts_season(self) -> bool {
        !matches!(self, Self::Naive | Self::SeasonalNaive | Self::Network)
    }

    /// Whether it uses factors. The baselines stay plain.
    pub(crate) fn takes_factors(self) -> bool {
        !matches!(self, Self::Naive | Self::SeasonalNaive)
    }
}

/// How to forecast.
#[derive(Debug, Clone, PartialEq)]
pub struct Settings {
    /// The periods ahead, up to [`Frequency::longest_horizon`](crate::Frequency::longest_horizon).
    pub horizon: usize,
    /// The method.
    pub method: Method,
    /// The networks that the methods with a network of their own choose from.
    pub grid: Grid,
    /// Explanatory series.
    pub factors: Vec<Factor>,
    /// Whether each step is the sum of the periods up to its own.
    pub cumulative: bool,
    /// A count whose chance of being exceeded is wanted.
    pub above: Option<f64>,
    /// The levels, in percent, of further prediction intervals.
    pub levels: Vec<f64>,
    /// Seeds all that is random.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            horizon: 4,
            method: Method::default(),
            grid: Grid::default(),
            factors: Vec::new(),
            cumulative: false,
            above: None,
            levels: Vec::new(),
            seed: 0,
        }
    }
}

impl Settings {
    pub(crate) fn check(&self, panel: &Panel) -> Result<(), Error> {
        let frequency = panel.calendar.frequency;
        if !(1..=frequency.longest_horizon()).contains(&self.horizon) {
            let allowed = format!("from 1 to {}", frequency.count(frequency.longest_horizon()));
            return Err(Error::setting("horizon", self.horizon, &allowed));
        }
        if let Some(above) = self
            .above
            .filter(|above| !(0.0..f64::INFINITY).contains(above))
        {
            return Err(Error::setting("above", above, "a count, from 0 up"));
        }
        if let Some(level) = self
            .levels
            .iter()
            .find(|level| !(1.0..=99.9).contains(*level))
        {
            return Err(Error::setting(
                "level",
                level,
                "a percentage from 1 to 99.9",
            ));
        }
        Error::check_range("the number of levels", self.levels.len().max(1), MAX_LEVELS)?;
        self.grid.check()?;
        panel.check()
    }
}
