//! The result of a pass over some samples, and how it is merged, split and reduced.

use malcast_progress::Progress;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::count::{PartitionedRuns, Store, compactor, rank_partitions};
use crate::plan::Step;
use crate::rank::{Lists, Ranking, TopK};
use crate::sketch::Sketch;
use crate::{Error, Limits, Plan};

const INCOMPLETE: Error = Error::Protocol("a sample is missing, doubled, or of another pass");

/// The outcome of a pass over some samples, for all of the gram space or for a share of it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Partial {
    /// For each partition, the sum of the checksums of the samples that it covers.
    pub(crate) checksums: Vec<u64>,
    pub(crate) content: Content,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Content {
    Sketch(Sketch),
    Counts(Store),
    Best(Vec<TopK>),
}

impl Content {
    pub fn merge(&mut self, other: Self) -> Result<(), Error> {
        match (self, other) {
            (Self::Sketch(sketch), Self::Sketch(other)) => {
                sketch.merge(other);
                sketch.normalise();
            }
            (Self::Counts(store), Self::Counts(other)) => store.absorb(other),
            (Self::Best(lists), Self::Best(others)) => {
                for (list, other) in lists.iter_mut().zip(others) {
                    list.merge(other);
                    list.trim();
                }
            }
            _ => {
                return Err(Error::Protocol(
                    "partials of different stages cannot be merged",
                ));
            }
        }
        Ok(())
    }
}

impl Partial {
    /// Adds a partial of the same plan and stage. Counts past the memory limit go to disk.
    pub fn merge(&mut self, other: Self, limits: &Limits) -> Result<(), Error> {
        if self.checksums.len() != other.checksums.len() {
            return Err(Error::Protocol(
                "partials of different jobs cannot be merged",
            ));
        }
        self.content.merge(other.content)?;
        for (checksum, other) in self.checksums.iter_mut().zip(other.checksums) {
            *checksum = checksum.wrapping_add(other);
        }
        match &mut self.content {
            Content::Counts(store) if store.memory() > limits.memory / 2 => store.spill(limits),
            _ => Ok(()),
        }
    }
}

impl Plan {
    /// Divides a partial of [`Plan::map`] into `ways` shares of the gram space, each as small as
    /// it can be made. The shares with the same index in the list belong together. A sketch is
    /// small, and stays whole in the first share.
    pub fn split(&self, partial: Partial, ways: usize) -> Result<Vec<Partial>, Error> {
        let ways = ways.max(1);
        let Content::Counts(store) = &partial.content else {
            let empty = || Partial {
                checksums: vec![0; self.partitions()],
                content: Content::Sketch(Sketch::default()),
            };
            return Ok(std::iter::once(partial)
                .chain(std::iter::repeat_with(empty))
                .take(ways)
                .collect());
        };
        if partial.checksums.len() != self.partitions() {
            return Err(INCOMPLETE);
        }
        let share = |way: usize| {
            let mine = |partition: usize| partition % ways == way;
            let runs = (0..self.partitions()).into_par_iter().map_init(
                || compactor(self.grams),
                |compactor, partition| {
                    if mine(partition) {
                        compactor.compact(&self.labels, store, partition)
                    } else {
                        Ok(Vec::new())
                    }
                },
            );
            let mut block = PartitionedRuns::default();
            runs.collect::<Result<Vec<_>, _>>()?
                .into_iter()
                .for_each(|runs| block.push(&runs));
            let mut store = Store::default();
            store.push(block);
            let checksums = partial
                .checksums
                .iter()
                .enumerate()
                .map(|(partition, &checksum)| if mine(partition) { checksum } else { 0 });
            Ok(Partial {
                checksums: checksums.collect(),
                content: Content::Counts(store),
            })
        };
        (0..ways).map(share).collect()
    }

    /// Ranks a share into which every sample of the pass has been merged, leaving only its best
    /// grams. Reduced shares merge again. Any other stage is returned as it is.
    pub fn reduce(
        &self,
        partial: Partial,
        limits: &Limits,
        progress: &Progress,
    ) -> Result<Partial, Error> {
        let (Step::Count(count), Content::Counts(store)) = (&self.step, &partial.content) else {
            return Ok(partial);
        };
        let checksums = &partial.checksums;
        let covered: Vec<usize> = (0..checksums.len())
            .filter(|&partition| checksums[partition] != 0)
            .collect();
        let full = self.full_checksum();
        if checksums.len() != self.partitions()
            || covered
                .iter()
                .any(|&partition| checksums[partition] != full)
        {
            return Err(INCOMPLETE);
        }
        progress.stage("Ranking grams", covered.len() as u64);
        let lists = Lists::new(&self.labels, self.query);
        let ranking = Ranking::new(&lists, count.floors.iter().copied());
        rank_partitions(self, store, &covered, &ranking, limits, progress)?;
        Ok(Partial {
            content: Content::Best(ranking.finish()),
            ..partial
        })
    }

    /// The content of a partial that covers every sample and the whole gram space.
    pub(crate) fn complete(&self, partial: Partial) -> Result<Content, Error> {
        if partial.checksums != vec![self.full_checksum(); self.partitions()] {
            return Err(INCOMPLETE);
        }
        Ok(partial.content)
    }
}
