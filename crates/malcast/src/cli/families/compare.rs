use std::path::PathBuf;

use super::{Console, Status};
use crate::families::{CompareOptions, compare};
use crate::{Context, Result};

/// List the strings, imports and runs of bytes that two samples share
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  malcast compare samples/Alder/alder-01.bin samples/Alder/alder-02.bin --benign benign"
)]
pub(in crate::cli) struct Arguments {
    /// A sample: a file, or `archive!member`
    a: PathBuf,
    /// The sample to compare it with
    b: PathBuf,
    #[command(flatten)]
    options: CompareOptions,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, console: &Console) -> Result<Status> {
        console.show(&compare(&self.a, &self.b, &self.options, context)?)
    }
}
