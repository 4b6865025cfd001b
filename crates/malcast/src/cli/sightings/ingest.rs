use std::path::PathBuf;

use crate::cli::{Console, Status};
use crate::sightings::{IngestOptions, ingest};
use crate::{Context, Result};

/// Import feed exports, antivirus reports or your own logs into the store
#[derive(clap::Args)]
#[command(after_help = "Example:\n  malcast ingest feed.csv --db sightings.db")]
pub(in crate::cli) struct Ingest {
    /// Files, folders or URLs. The names `malwarebazaar`, `threatfox` and `urlhaus` download those feeds, with the key in ABUSECH_AUTH_KEY
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<PathBuf>,
    #[command(flatten)]
    options: IngestOptions,
}

impl Ingest {
    pub(super) fn run(self, context: &Context, console: &Console) -> Result<Status> {
        console.show(&ingest(&self.sources, &self.options, context)?)
    }
}
