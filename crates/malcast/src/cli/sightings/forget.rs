use crate::cli::{Console, Status};
use crate::sightings::{ForgetOptions, forget};
use crate::{Context, Result};

/// Remove a source and all its sightings from the store
#[derive(clap::Args)]
#[command(after_help = "Example:\n  malcast forget verdicts --db sightings.db")]
pub(in crate::cli) struct Forget {
    /// The source's name, as `ingest` or `sightings --sources` shows it
    #[arg(value_name = "SOURCE")]
    source: String,
    #[command(flatten)]
    options: ForgetOptions,
}

impl Forget {
    pub(super) fn run(self, context: &Context, console: &Console) -> Result<Status> {
        console.show(&forget(&self.source, &self.options, context)?)
    }
}
