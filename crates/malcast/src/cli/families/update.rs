use std::path::PathBuf;

use super::{Console, Status};
use crate::families::{UpdateOptions, update_to};
use crate::{Context, Result};

/// Add, relabel or remove a model's samples or families, without the original files
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  malcast update families.model --rename Alder=Aspen -o next.model"
)]
pub(in crate::cli) struct Arguments {
    /// A model that `train` or `update` wrote
    model: PathBuf,
    /// The model file to write. It must differ from the one that is read
    #[arg(long, short, value_name = "MODEL")]
    output: PathBuf,
    /// Overwrite the output file even if it is not a model
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    options: UpdateOptions,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, console: &Console) -> Result<Status> {
        console.show(&update_to(
            &self.model,
            &self.output,
            self.force,
            &self.options,
            context,
        )?)
    }
}
