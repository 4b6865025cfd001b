use std::path::PathBuf;

use crate::cli::{Console, Status};
use crate::sightings::{SightingsOptions, sightings};
use crate::{Context, Result};

/// List the sightings or events behind a count, or the store's sources
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  malcast sightings feed.csv --every month --series unlabelled\n  malcast sightings --db sightings.db --sources"
)]
pub(in crate::cli) struct Sightings {
    /// Feed exports or logs to list [default: the store]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    options: SightingsOptions,
}

impl Sightings {
    pub(super) fn run(self, context: &Context, console: &Console) -> Result<Status> {
        console.show(&sightings(&self.files, &self.options, context)?)
    }
}
