//! Sightings and events kept once each, and counted.
//!
//! A [`Store`] is one SQLite file that holds what each source said: the sightings of samples and
//! indicators, and the rows of users' tables. A [`Writer`] adds or forgets sources in one
//! transaction. [`Store::tally`] counts events, or settles each subject's first sighting and label
//! and counts those; [`Coverage`] says which days were fully collected. Nothing that is settled is
//! stored, so neither the order of imports nor a new alias can leave stale results behind.
//! docs/store-format.md describes the file.

mod blocks;
mod count;
mod coverage;
mod error;
mod forecasts;
mod forget;
mod identity;
mod ingest;
mod migration;
mod row;
mod sources;
mod store;
mod writer;

pub use count::listing::{Listed, OwnCells};
pub use count::query::{By, Condition, Count, Query};
pub use count::tally::{Arrival, DayCount, Tally, Unmatched, Volume};
pub use coverage::{Coverage, Covered, SourceChange, SourceSpan};
pub use error::Error;
pub use forecasts::IssuedForecast;
pub use ingest::finish::{Changes, Imported};
pub use sources::{Source, SourceSummary};
pub use store::Store;
pub use writer::Writer;
