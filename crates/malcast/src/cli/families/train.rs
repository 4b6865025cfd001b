use std::path::PathBuf;

use super::{Console, Status};
use crate::cli::samples::Samples;
use crate::families::{TrainOptions, train_to};
use crate::{Context, Result};

/// Learn families from labelled samples, and write a model
#[derive(clap::Args)]
#[command(after_help = "Example:\n  malcast train samples --benign benign -o families.model")]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    samples: Samples,
    /// The model file to write
    #[arg(long, short, value_name = "MODEL")]
    output: PathBuf,
    /// Overwrite the output file even if it is not a model
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    options: TrainOptions,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, console: &Console) -> Result<Status> {
        let trained = train_to(
            self.samples.paths()?,
            &self.output,
            self.force,
            &self.options,
            context,
        )?;
        console.show(&trained.map(|model| model.summary()))
    }
}
