//! Cross-validation, and clusters of unlabelled samples.

mod cluster;
mod evaluate;

use super::{Console, Status};
use crate::{Context, Result};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Evaluate(Box<evaluate::Arguments>),
    Cluster(Box<cluster::Arguments>),
}

impl Command {
    pub(super) fn run(self, context: &Context, console: &Console) -> Result<Status> {
        match self {
            Self::Evaluate(arguments) => arguments.run(context, console),
            Self::Cluster(arguments) => arguments.run(context, console),
        }
    }
}
