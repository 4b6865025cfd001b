//! The report page.

use std::path::PathBuf;

use super::{Console, Status};
use crate::pages::{ReportOptions, report_to};
use crate::{Context, Result};

/// Write the forecast, the alerts and their track record as one HTML page
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  malcast report counts.csv -o report.html\n  malcast report feed.csv --by family --title 'Weekly outlook' -o report.html"
)]
pub(super) struct Report {
    /// Counts, long or wide, or a feed [default: the store]
    file: Option<PathBuf>,
    /// The page to write
    #[arg(short, long, value_name = "PAGE")]
    output: PathBuf,
    #[command(flatten)]
    options: ReportOptions,
}

impl Report {
    pub(super) fn run(self, context: &Context, console: &Console) -> Result<Status> {
        console.show(&report_to(self.file, &self.output, &self.options, context)?)
    }
}
