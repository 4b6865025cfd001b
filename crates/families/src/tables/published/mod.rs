//! The field's data sets, as their publishers ship them.
//!
//! - `files`: which paths are such a set
//! - `raw_features`: the JSON lines of EMBER and MOTIF, with `json`, `field` and `record` for each line
//! - `version`: EMBER's vectors, which `version_2`, `version_3` and `groups` build as a `vector`
//! - `bodmas`: vectors in arrays, which `npy` reads
//! - `rows`: the table that either fills

mod bodmas;
mod field;
mod files;
mod groups;
mod json;
mod npy;
pub(super) mod raw_features;
mod record;
mod rows;
mod vector;
mod version;
mod version_2;
mod version_3;

pub use bodmas::read_arrays;
pub use files::PublishedSet;
