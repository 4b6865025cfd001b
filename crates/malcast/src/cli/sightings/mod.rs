//! Ingesting and counting sightings.

mod counts;
mod forget;
mod ingest;
mod listing;

use super::{Console, Status};
use crate::{Context, Result};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Ingest(Box<ingest::Ingest>),
    Counts(Box<counts::Counts>),
    Sightings(Box<listing::Sightings>),
    Forget(forget::Forget),
}

impl Command {
    pub(super) fn run(self, context: &Context, console: &Console) -> Result<Status> {
        match self {
            Self::Ingest(command) => command.run(context, console),
            Self::Counts(command) => command.run(context, console),
            Self::Sightings(command) => command.run(context, console),
            Self::Forget(command) => command.run(context, console),
        }
    }
}
