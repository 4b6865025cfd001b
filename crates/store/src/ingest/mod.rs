//! Imports one file into the store.
//!
//! [`import`] writes its sightings and events as they are read. At its end, [`copies`] finds the
//! events that earlier files had, and [`link`] ties the sightings to those of the same subjects.

mod copies;
mod corrections;
mod fingerprints;
pub(crate) mod finish;
mod format_1;
pub(crate) mod import;
mod keys;
mod link;
mod pairing;
mod relation;
mod spans;
mod target;
