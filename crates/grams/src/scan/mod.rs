//! The loops over every byte or token of a sample.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod filter;
mod item;
mod prefilter;
mod recent_keys;
mod repeat_filter;
mod stride;
mod tiles;

pub(crate) use filter::Filter;
pub(crate) use item::Item;
pub(crate) use prefilter::{FirstByte, HashTest, Prefilter, byte_gram, hash_bytes, hash_tile};
pub(crate) use recent_keys::RecentKeys;
pub(crate) use repeat_filter::RepeatFilter;
pub(crate) use stride::StrideFilter;
pub(crate) use tiles::{Tiler, read_tiles};

/// The most grams that are handled at once, so that every stage works in the first-level cache.
pub(crate) const TILE: usize = 2048;

/// Room for the positions of a tile's grams, and for a vector store past the last of them.
pub(crate) type Positions = [u32; TILE + 8];
