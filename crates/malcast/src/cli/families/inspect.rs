use std::path::PathBuf;

use super::{Console, Status};
use crate::families::{ReadingOptions, inspect_paths};
use crate::{Context, Result};

/// Show a model's families, or each sample's file type, size, hashes and packers
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  malcast inspect families.model\n  malcast inspect queue --format csv"
)]
pub(in crate::cli) struct Arguments {
    /// A model that `train` wrote, or files, folders and archives
    #[arg(value_name = "PATH", required_unless_present = "files_from")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    options: ReadingOptions,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, console: &Console) -> Result<Status> {
        console.show(&inspect_paths(&self.paths, &self.options, context)?)
    }
}
