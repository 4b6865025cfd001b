use std::path::PathBuf;

use crate::cli::{Console, Status};
use crate::series::{DiagnoseOptions, diagnose};
use crate::{Context, Result};

/// Describe each series, and say whether it can be forecast
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  malcast diagnose counts.csv\n  malcast diagnose --by type --every month"
)]
pub(in crate::cli) struct Diagnose {
    /// A table of counts, a feed export or a log [default: the store]
    file: Option<PathBuf>,
    #[command(flatten)]
    options: DiagnoseOptions,
}

impl Diagnose {
    pub(super) fn run(self, context: &Context, console: &Console) -> Result<Status> {
        console.show(&diagnose(self.file.into(), &self.options, context)?)
    }
}
