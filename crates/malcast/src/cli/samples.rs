//! The argument SAMPLES of the commands that learn.

use std::path::PathBuf;

use malcast_families::tables::PublishedSet;

use crate::{Error, Result};

#[derive(clap::Args)]
pub(super) struct Samples {
    /// A folder of family folders, any folder or archive with --labels, a table of features, or
    /// the files of a data set such as EMBER
    #[arg(required_unless_present = "files_from")]
    samples: Vec<PathBuf>,
}

impl Samples {
    /// Several folders are refused, since `samples/*` would hide the level that names the families.
    pub(super) fn paths(&self) -> Result<&[PathBuf]> {
        if self.samples.len() > 1 && PublishedSet::find(&self.samples).is_none() {
            return Err(Error::Usage(format!(
                "{} paths were given, which only files of EMBER's raw features may be; name one folder, archive or table, or list the samples with --files-from",
                self.samples.len()
            )));
        }
        Ok(&self.samples)
    }
}
