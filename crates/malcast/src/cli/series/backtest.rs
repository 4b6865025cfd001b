use std::path::PathBuf;

use crate::cli::{Console, Status};
use crate::series::{BacktestOptions, backtest};
use crate::{Context, Result};

/// Measure how well each forecasting method would have done in the past
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  malcast backtest counts.csv\n  malcast backtest counts.csv --preset paper"
)]
pub(in crate::cli) struct Backtest {
    /// A table of counts, a feed export or a log [default: the store]
    file: Option<PathBuf>,
    #[command(flatten)]
    options: BacktestOptions,
}

impl Backtest {
    pub(super) fn run(self, context: &Context, console: &Console) -> Result<Status> {
        console.show(&backtest(self.file.into(), &self.options, context)?)
    }
}
