//! Turns stored runs into fewer runs, or into ranked lists.

use malcast_progress::Progress;
use rayon::prelude::*;

use super::block::Partitioning;
use super::tabulate::Tabulator;
use super::{PartitionedRuns, Store};
use crate::Labels;
use crate::key::{Key, with_key};
use crate::rank::Ranking;
use crate::{Error, Grams, Limits, Plan};

/// The memory that counting and ranking may need for each entry of a run.
const BYTES_PER_ENTRY: usize = 128;
/// A partition with more different keys is divided, as its table would leave the cache.
const MAX_KEYS: usize = 1 << 16;
/// How many different keys the parts of a divided partition should have.
const KEYS_PER_PART: usize = 1 << 14;
/// After so many bits of the hash, what is still large is one key in very many samples.
const MAX_HASH_BITS: u32 = 32;

/// Rewrites partitions with each key once for each family.
pub(crate) trait Compactor {
    /// The store has to hold whole samples only.
    fn compact(
        &mut self,
        labels: &Labels,
        store: &Store,
        partition: usize,
    ) -> Result<Vec<u8>, Error>;
}

impl<K: Key> Compactor for Tabulator<K> {
    fn compact(
        &mut self,
        labels: &Labels,
        store: &Store,
        partition: usize,
    ) -> Result<Vec<u8>, Error> {
        store.read(partition, usize::MAX, |runs| self.tabulate(runs, labels))?;
        Ok(self.to_runs())
    }
}

pub(crate) fn compactor(grams: Grams) -> Box<dyn Compactor> {
    fn new<K: Key>() -> Box<dyn Compactor> {
        Box::new(Tabulator::<K>::default())
    }
    with_key!(grams, new())
}

/// Offers every key of `partitions` to `ranking`.
pub(crate) fn rank_partitions(
    plan: &Plan,
    store: &Store,
    partitions: &[usize],
    ranking: &Ranking<'_>,
    limits: &Limits,
    progress: &Progress,
) -> Result<(), Error> {
    fn run<K: Key>(
        reducer: &Reducer<'_>,
        store: &Store,
        partitions: &[usize],
        used: u32,
    ) -> Result<(), Error> {
        partitions
            .par_iter()
            .try_for_each_init(Tabulator::<K>::default, |tabulator, &partition| {
                reducer.rank(tabulator, store, partition, used)?;
                Ok(reducer.progress.advance(1)?)
            })
    }
    let reducer = Reducer {
        labels: &plan.labels,
        ranking,
        limits,
        progress,
    };
    with_key!(
        plan.grams,
        run(&reducer, store, partitions, plan.partition_bits)
    )
}

struct Reducer<'a> {
    labels: &'a Labels,
    ranking: &'a Ranking<'a>,
    limits: &'a Limits,
    progress: &'a Progress,
}

impl Reducer<'_> {
    /// Ranks a partition whose keys share the first `used` bits of their hash.
    fn rank<K: Key>(
        &self,
        tabulator: &mut Tabulator<K>,
        store: &Store,
        partition: usize,
        used: u32,
    ) -> Result<(), Error> {
        let entries = store.length(partition) / K::BYTES;
        let budget = self.limits.share(8);
        let fitting = (budget / BYTES_PER_ENTRY).max(1 << 8);
        let most = fitting.min(MAX_KEYS * tabulator.entries_per_key());
        if entries == 0 {
            return Ok(());
        }
        if entries <= most || used >= MAX_HASH_BITS {
            store.read(partition, usize::MAX, |runs| {
                tabulator.tabulate(runs, self.labels)
            })?;
            self.ranking.offer(&mut tabulator.table);
            return Ok(self.progress.check()?);
        }
        let wanted =
            (entries / (KEYS_PER_PART * tabulator.entries_per_key()).min(most / 2)).ilog2();
        let partitioning = Partitioning {
            used,
            bits: wanted.min(Partitioning::MAX_BITS),
        };
        let mut parts = Store::default();
        store.read(partition, most * K::BYTES, |runs| {
            parts.push(PartitionedRuns::scatter::<K>(runs, partitioning));
            if parts.memory() > budget {
                parts.spill(self.limits)?;
            }
            Ok(())
        })?;
        // Parts that are divided in turn need the memory.
        if entries / partitioning.partitions() > most {
            parts.spill(self.limits)?;
        }
        (0..partitioning.partitions())
            .try_for_each(|part| self.rank(tabulator, &parts, part, used + partitioning.bits))
    }
}
