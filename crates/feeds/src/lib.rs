//! Threat feeds and detection names read as sightings.
//!
//! - [`read`] recognises a feed by its content and streams its [`Sighting`]s, each with the
//!   [`Label`] that the source gave it. The rows of a user's table are [`Event`]s too.
//! - A [`Namer`] turns a label into a [`Meaning`]: type, family, variant and severity.
//! - [`NamedSamples`] are verdicts, written as a MISP event or a STIX bundle.
//! - [`download`] is the only code in malcast that uses the network.

mod details;
pub mod download;
mod error;
mod event;
mod formats;
mod label;
mod names;
mod origin;
mod sighting;
mod table_name;
mod zone;

pub use details::{Columns, Details, MAX_COLUMNS, MAX_VALUE_BYTES};
pub use error::Error;
pub use event::{ColumnRole, Event, EventColumn, Events};
pub use formats::{
    Batch, Content, NamedSample, NamedSamples, ReadOptions, Reading, Sink, StixObjects,
    plausible_dates, read, recognise, unwrapped_path,
};
pub use label::{Authority, Label, Naming};
pub use names::{Aliases, Family, Meaning, Namer, NamerOptions};
pub use origin::{CollectionMode, DAY, EXPORT_SLACK, Span, VERDICTS, join_spans};
pub use sighting::{Hashes, Kind, Seconds, Sighting, Subject, Tlsh};
pub use table_name::{beside_feed, file_stem, source_name, without_numbers};
pub use zone::Zone;
