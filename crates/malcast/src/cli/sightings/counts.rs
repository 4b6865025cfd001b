use std::path::PathBuf;

use crate::cli::{Console, Status};
use crate::sightings::{CountsOptions, counts};
use crate::{Context, Result};

/// Count sightings or events by day, week or month
#[derive(clap::Args)]
#[command(after_help = "Example:\n  malcast counts --db sightings.db --every month --by family")]
pub(in crate::cli) struct Counts {
    /// Feed exports or logs to count [default: the store]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    options: CountsOptions,
}

impl Counts {
    pub(super) fn run(self, context: &Context, console: &Console) -> Result<Status> {
        console.show(&counts(&self.files, &self.options, context)?)
    }
}
