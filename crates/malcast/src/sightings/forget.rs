//! A mistaken import is undone.

use std::path::PathBuf;

use malcast_store::Store;
use serde::Serialize;

use super::options::store_path;
use crate::{Context, Outcome, Result, Table, Tabular, row};

/// Where [`forget`] works.
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct ForgetOptions {
    /// The store of sightings [default: MALCAST_DB, or a file in your data folder]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub db: Option<PathBuf>,
}

/// A source that has left the store.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Forgotten {
    pub source: String,
    /// How many sightings it had.
    pub sightings: u64,
}

impl Tabular for Forgotten {
    fn table(&self) -> Table {
        Table::new(
            ["source", "sightings"],
            [row![&self.source, self.sightings]],
        )
        .titled("Removed from the store")
    }
}

/// Removes all that a source said. Every count is then as if it had never been ingested.
pub fn forget(
    source: &str,
    options: &ForgetOptions,
    context: &Context,
) -> Result<Outcome<Forgotten>> {
    let mut store = Store::open(&store_path(options.db.as_deref())?)?;
    let mut writer = store.write(&context.progress)?;
    let sightings = writer.forget(source)?;
    writer.commit()?;
    Ok(Outcome::new(Forgotten {
        source: source.to_owned(),
        sightings,
    }))
}
