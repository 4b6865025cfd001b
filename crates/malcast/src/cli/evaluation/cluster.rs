use std::io::{self, IsTerminal};
use std::path::PathBuf;

use super::{Console, Status};
use crate::evaluation::{ClusterOptions, cluster};
use crate::{Context, Error, Result};

/// Group unlabelled samples into candidate families
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  malcast cluster queue\n  malcast cluster queue --model families.model\n  malcast classify families.model queue --only unknown | malcast cluster -"
)]
pub(in crate::cli) struct Arguments {
    /// Files, folders and archives, a table of features, or what `classify` has printed
    /// [default: standard input]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    options: ClusterOptions,
}

impl Arguments {
    pub(super) fn run(mut self, context: &Context, console: &Console) -> Result<Status> {
        if self.paths.is_empty() && self.options.reading.files_from.is_none() {
            if io::stdin().is_terminal() {
                return Err(Error::Usage(
                    "name the samples to cluster, or pipe in the verdicts of `classify`".to_owned(),
                ));
            }
            self.paths.push("-".into());
        }
        console.show(&cluster(&self.paths, &self.options, context)?)
    }
}
