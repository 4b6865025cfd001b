use std::path::PathBuf;

use super::{Console, Status};
use crate::families::{TrainOptions, train_to};
use crate::{Context, Result};

/// Learn families from labelled samples, and write a model
#[derive(clap::Args)]
#[command(after_help = "Example:\n  malcast train samples --benign benign -o families.model")]
pub(in crate::cli) struct Arguments {
    /// A folder of family folders, any folder or archive with --labels, or a table of features
    #[arg(required_unless_present = "files_from")]
    samples: Option<PathBuf>,
    /// The model file to write
    #[arg(long, short, value_name = "MODEL")]
    output: PathBuf,
    /// Replace the output even if it is no model
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    options: TrainOptions,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, console: &Console) -> Result<Status> {
        let trained = train_to(
            self.samples.as_slice(),
            &self.output,
            self.force,
            &self.options,
            context,
        )?;
        console.show(&trained.map(|model| model.summary()))
    }
}
