//! From stored rows to counts.
//!
//! A [`scan`] turns sightings and events into [`items`]. The [`counter`] finds each item's series,
//! and [`tally`] adds them up by day, or [`listing`] shows them.

mod columns;
mod counter;
mod events;
mod items;
pub(crate) mod listing;
pub(crate) mod query;
mod resolved_labels;
mod scan;
mod sightings;
pub(crate) mod tally;
mod variants;
