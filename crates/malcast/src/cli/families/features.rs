use std::path::PathBuf;

use super::{Console, Status};
use crate::cli::samples::Samples;
use crate::families::{ExportOptions, features};
use crate::{Context, Result};

/// Write the samples' features for other tools
#[derive(clap::Args)]
#[command(after_help = "Example:\n  malcast features samples --preset paper -o samples.arff")]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    samples: Samples,
    /// The file to write: .arff, .libsvm or .csv
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    options: ExportOptions,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, console: &Console) -> Result<Status> {
        console.show(&features(
            self.samples.paths()?,
            &self.output,
            &self.options,
            context,
        )?)
    }
}
