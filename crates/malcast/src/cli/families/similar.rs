use std::path::PathBuf;

use super::{Console, Status};
use crate::families::{SimilarOptions, load_model_for_inference, similar};
use crate::{Context, Result};

/// List the most similar training samples for each sample
#[derive(clap::Args)]
#[command(after_help = "Example:\n  malcast similar families.model queue --top 3")]
pub(in crate::cli) struct Arguments {
    /// A model that `train` wrote
    model: PathBuf,
    /// Files, folders and archives
    #[arg(value_name = "PATH", required_unless_present = "files_from")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    options: SimilarOptions,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, console: &Console) -> Result<Status> {
        let model = load_model_for_inference(&self.model)?;
        console.show(&similar(&model, &self.paths, &self.options, context)?)
    }
}
