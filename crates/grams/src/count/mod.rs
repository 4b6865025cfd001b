//! Exact counts: collected as runs of keys, partitioned by hash, spilled, and added up.

mod block;
mod collect;
mod interner;
mod reduce;
mod runs;
mod store;
mod tabulate;

pub(crate) use block::PartitionedRuns;
pub(crate) use collect::collector;
pub(crate) use reduce::{compactor, rank_partitions};
pub(crate) use store::Store;
