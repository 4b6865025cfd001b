//! YARA rules.

use std::path::PathBuf;

use super::{Console, Status};
use crate::rules::{RulesOptions, rules};
use crate::{Context, Result};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Write a YARA rule for each family
    #[command(after_help = "Example:\n  malcast rules samples --benign benign -o families.yar")]
    Rules {
        /// A folder of family folders, any folder or archive with --labels, or one sample
        #[arg(required_unless_present = "files_from")]
        samples: Option<PathBuf>,
        /// The file of rules to write
        #[arg(long, short, value_name = "FILE")]
        output: PathBuf,
        #[command(flatten)]
        options: RulesOptions,
    },
}

impl Command {
    pub(super) fn run(self, context: &Context, console: &Console) -> Result<Status> {
        let Self::Rules {
            samples,
            output,
            options,
        } = self;
        console.show(&rules(samples.as_slice(), &output, &options, context)?)
    }
}
