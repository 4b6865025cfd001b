//! Exclusive content: what the training samples of one family hold, and those of no other.
//!
//! - `keys`: a sample's byte 8-grams, strings, imports and token n-grams, sampled by their hashes
//! - `index`: the keys that are exclusive, and which of them a new sample holds
//! - `score`: how much evidence those are for a family
//! - `training`: building that index, and what each training sample would find in it
//! - `runs`: a shared 8-gram, grown to the bytes that are shared around it
//! - `finding`: such content, ready to be shown

mod finding;
mod index;
mod keys;
mod runs;
mod score;
mod training;

pub(crate) use finding::without_overlaps;
pub(crate) use index::{ContentIndex, Shared};
pub(crate) use keys::{KeyKind, KeySample, Sampling};
pub(crate) use runs::{GRAM, HeldBytes, MOST_HELD, Runs};
pub(crate) use training::{LeftOut, grow_runs, index_content};
