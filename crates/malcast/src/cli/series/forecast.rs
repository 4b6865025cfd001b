use std::path::PathBuf;

use crate::cli::{Console, Status};
use crate::series::{ForecastOptions, forecast};
use crate::{Context, Result};

/// Forecast each series, with 80% and 95% prediction intervals
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  malcast forecast counts.csv --horizon 8 --top 10\n  malcast forecast feed.csv --by family\n  malcast forecast counts.csv --horizon 13 --cumulative --above 2000"
)]
pub(in crate::cli) struct Forecast {
    /// A table of counts, a feed export or a log [default: the store]
    file: Option<PathBuf>,
    #[command(flatten)]
    options: ForecastOptions,
}

impl Forecast {
    pub(super) fn run(self, context: &Context, console: &Console) -> Result<Status> {
        console.show(&forecast(self.file.into(), &self.options, context)?)
    }
}
