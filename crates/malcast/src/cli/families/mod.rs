//! Training, classifying, exporting features and inspecting models.

mod classify;
mod compare;
mod features;
mod inspect;
mod similar;
mod train;
mod update;

use super::{Console, Status};
use crate::{Context, Result};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Train(train::Arguments),
    Classify(classify::Arguments),
    Update(update::Arguments),
    Similar(similar::Arguments),
    Features(features::Arguments),
    Inspect(inspect::Arguments),
    Compare(compare::Arguments),
}

impl Command {
    pub(super) fn run(self, context: &Context, console: &Console) -> Result<Status> {
        match self {
            Self::Train(arguments) => arguments.run(context, console),
            Self::Classify(arguments) => arguments.run(context, console),
            Self::Update(arguments) => arguments.run(context, console),
            Self::Similar(arguments) => arguments.run(context, console),
            Self::Features(arguments) => arguments.run(context, console),
            Self::Inspect(arguments) => arguments.run(context, console),
            Self::Compare(arguments) => arguments.run(context, console),
        }
    }
}
