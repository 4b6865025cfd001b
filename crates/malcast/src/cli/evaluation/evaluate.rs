use super::{Console, Status};
use crate::cli::samples::Samples;
use crate::evaluation::{EvaluateOptions, evaluate};
use crate::{Context, Result};

/// Measure how well families are named, on samples that training has not seen
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  malcast evaluate samples --unseen\n  malcast evaluate samples --preset paper"
)]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    samples: Samples,
    #[command(flatten)]
    options: EvaluateOptions,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, console: &Console) -> Result<Status> {
        console.show(&evaluate(self.samples.paths()?, &self.options, context)?)
    }
}
