//! Ingesting, counting and listing sightings and events.

mod counts;
mod forget;
mod ingest;
mod inputs;
mod issued;
mod labels;
mod listing;
mod options;
mod panel;
mod record;
mod select;
mod summary;
mod warnings;

pub use counts::{CountRow, Counts, CountsOptions, counts};
pub use forget::{ForgetOptions, Forgotten, forget};
pub(crate) use ingest::refuse_store;
pub use ingest::{IngestOptions, ingest};
pub use issued::{issued_forecasts, record_forecasts};
pub use labels::{FeedLabel, feed_labels};
pub use listing::{SightingRow, Sightings, SightingsOptions, sightings};
pub use malcast_feeds::Zone;
pub use malcast_store::{By, Condition, Count, IssuedForecast, OwnCells, SourceSummary};
pub use options::{ColumnOptions, NamingOptions, SeriesOptions};
pub use panel::{is_feed, panel};
pub use record::{RecordOptions, RecordedVerdict, record};
pub use summary::{ColumnUse, IngestedFile, Ingestion};
