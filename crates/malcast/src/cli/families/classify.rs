use std::path::PathBuf;

use super::{Console, Status};
use crate::families::{ClassifyOptions, classify, load_model, load_model_for_judging};
use crate::{Context, Result};

/// Name each sample's family, or say that it is of none
#[derive(clap::Args)]
#[command(after_help = "Example:\n  malcast classify families.model queue")]
pub(in crate::cli) struct Arguments {
    /// A model that `train` wrote
    model: PathBuf,
    /// Files, folders and archives, or tables for a model of a table
    #[arg(value_name = "PATH", required_unless_present = "files_from")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    options: ClassifyOptions,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, console: &Console) -> Result<Status> {
        self.options.page([&self.model])?;
        // A page's clusters take the content of the training samples as their background.
        let model = match self.options.html {
            Some(_) => load_model(&self.model)?,
            None => load_model_for_judging(&self.model)?,
        };
        console.show(&classify(&model, &self.paths, &self.options, context)?)
    }
}
