//! One thread's part of a counting pass: samples become runs in a store.

use malcast_progress::Progress;

use super::block::Partitioning;
use super::runs::{HEADER, Run, append_keys};
use super::{PartitionedRuns, Store, compactor};
use crate::key::{Key, with_key};
use crate::partial::Content;
use crate::pass::Worker;
use crate::plan::Count;
use crate::scan::{HashTest, Prefilter, RecentKeys, RepeatFilter, TILE, byte_gram, read_tiles};
use crate::{BREAK, Corpus, Error, Grams, Limits, Plan, Source};

/// The bytes of runs that are sorted into a block at once, and the most spent on recent keys.
const CACHE_BYTES: usize = 1 << 19;
/// A repeat filter is reset for each sample, which is worthwhile if it is at most this many times
/// the sample's size.
const REPEAT_FILTER_BYTES_PER_BYTE: u64 = 32;
/// A repeat filter misses repeats within a tile, and grams that alternate in one of its words.
const KEYS_AFTER_REPEAT_FILTER: usize = 1 << 13;
/// More than this is never held by one thread, which keeps every run's length within its header.
const MAX_BYTES: usize = 1 << 30;

pub(crate) fn collector<'a>(
    plan: &'a Plan,
    count: &'a Count,
    limits: &'a Limits,
) -> Box<dyn Worker + 'a> {
    fn new<'a, K: Key>(count: &'a Count, writer: RunWriter<'a>) -> Box<dyn Worker + 'a> {
        Box::new(Collector::<K> {
            count,
            recent: RecentKeys::new(),
            repeats: None,
            writer,
        })
    }
    let budget = limits.share(2).min(MAX_BYTES);
    let writer = RunWriter {
        plan,
        limits,
        budget,
        batch: (budget / 16).min(CACHE_BYTES),
        pending: Vec::new(),
        header: 0,
        sample: 0,
        store: Store::default(),
        sample_is_on_disk: false,
    };
    with_key!(plan.grams, new(count, writer))
}

struct Collector<'a, K> {
    count: &'a Count,
    recent: RecentKeys<K>,
    /// Made for the first sample that is worth it.
    repeats: Option<RepeatFilter>,
    writer: RunWriter<'a>,
}

impl<K: Key> Collector<'_, K> {
    #[inline]
    fn keep(&mut self, keys: impl Iterator<Item = K>) -> Result<(), Error> {
        self.writer.append(self.recent.drop_repeats(keys))
    }

    fn add_bytes(
        &mut self,
        corpus: &dyn Corpus<u8>,
        sample: usize,
        progress: &Progress,
    ) -> Result<(), Error> {
        let (
            Count {
                filter, first_byte, ..
            },
            n,
        ) = (self.count, self.writer.plan.grams.n());
        let repeat_bytes = RepeatFilter::bytes(filter);
        let large = corpus
            .size_hint(sample)
            .is_none_or(|size| size >= repeat_bytes as u64 / REPEAT_FILTER_BYTES_PER_BYTE);
        let drops_repeats = n <= 4 && large && repeat_bytes <= self.writer.budget / 4;
        let mut repeats = drops_repeats.then(|| {
            self.repeats
                .get_or_insert_with(|| RepeatFilter::new(filter))
        });
        if let Some(repeats) = &mut repeats {
            repeats.reset();
            self.recent.reset(KEYS_AFTER_REPEAT_FILTER);
        } else {
            self.recent
                .reset(self.writer.recent_keys::<K>(corpus.size_hint(sample)));
        }
        let mut positions = [0; TILE + 8];
        read_tiles(corpus, sample, n, progress, |tile| {
            let test = repeats
                .as_deref()
                .map_or(HashTest::Filter(filter), HashTest::RepeatFilter);
            let positions = Prefilter {
                n,
                test,
                first_byte: *first_byte,
            }
            .run(tile, &mut positions);
            let key =
                move |&position: &u32| K::narrow(byte_gram(tile, position as usize, n).into());
            let fresh = self.recent.drop_repeats(positions.iter().map(key));
            if let Some(repeats) = &mut repeats {
                repeats.remember(fresh.iter().map(|&key| key.into() as u64));
            }
            self.writer.append(fresh)
        })
    }

    fn keep_tokens(&mut self, tile: &[u32], vocabulary: u32) -> Result<(), Error> {
        let grams = self.writer.plan.grams;
        let (n, bits) = (grams.n(), grams.item_bits());
        let mask = K::narrow(if n == 1 {
            0
        } else {
            u128::MAX >> (128 - grams.key_bits())
        });
        let mut keep_run = |run: &[u32]| {
            let Some((first, rest)) = run.split_at_checked(n - 1) else {
                return Ok(());
            };
            let mut key = first
                .iter()
                .fold(K::default(), |key, &token| key.roll(bits, token, mask));
            self.keep(rest.iter().map(move |&token| {
                key = key.roll(bits, token, mask);
                key
            }))
        };
        // Without an early exit this check is vectorised, and most tiles need nothing more.
        if tile
            .iter()
            .fold(true, |plain, &token| plain & (token < vocabulary))
        {
            return keep_run(tile);
        }
        if let Some(&token) = tile
            .iter()
            .find(|&&token| token >= vocabulary && token != BREAK)
        {
            return Err(Error::Token { token, vocabulary });
        }
        tile.split(|&token| token == BREAK).try_for_each(keep_run)
    }
}

impl<K: Key> Worker for Collector<'_, K> {
    fn add(&mut self, source: Source<'_>, sample: usize, progress: &Progress) -> Result<(), Error> {
        self.writer.open(sample as u32);
        match (source, self.writer.plan.grams) {
            (Source::Bytes(corpus), Grams::Bytes { .. }) => {
                self.add_bytes(corpus, sample, progress)
            }
            (Source::Tokens(corpus), Grams::Tokens { n, vocabulary }) => {
                self.recent
                    .reset(self.writer.recent_keys::<K>(corpus.size_hint(sample)));
                read_tiles(corpus, sample, n, progress, |tile| {
                    self.keep_tokens(tile, vocabulary)
                })
            }
            (Source::Keys(corpus), Grams::Keys) => {
                self.recent
                    .reset(self.writer.recent_keys::<K>(corpus.size_hint(sample)));
                read_tiles(corpus, sample, 1, progress, |tile| {
                    self.keep(tile.iter().map(|&key| K::narrow(key.into())))
                })
            }
            _ => Err(Error::Protocol(
                "the corpus is not of the kind that the plan counts",
            )),
        }?;
        self.writer.finish_sample::<K>()
    }

    fn finish(mut self: Box<Self>) -> Content {
        self.writer.scatter::<K>();
        Content::Counts(self.writer.store)
    }
}

/// Stores one thread's runs, within its memory budget.
struct RunWriter<'a> {
    plan: &'a Plan,
    limits: &'a Limits,
    budget: usize,
    batch: usize,
    /// Runs that are not yet in a block. The last is open, and its header is at `header`.
    pending: Vec<u8>,
    header: usize,
    sample: u32,
    store: Store,
    sample_is_on_disk: bool,
}

impl RunWriter<'_> {
    /// How many keys to remember of a sample of this size.
    fn recent_keys<K: Key>(&self, size: Option<u64>) -> usize {
        let most = (self.batch / K::BYTES) as u64;
        size.map_or(most / 4, |size| size.min(most)) as usize
    }

    fn open(&mut self, sample: u32) {
        (self.sample, self.header) = (sample, self.pending.len());
        self.pending.extend([0; HEADER]);
    }

    fn close(&mut self) {
        let length = self.pending.len() - self.header - HEADER;
        Run::write_header(self.sample, false, length, &mut self.pending[self.header..]);
    }

    fn append<K: Key>(&mut self, keys: &[K]) -> Result<(), Error> {
        append_keys(&mut self.pending, keys);
        if self.pending.len() > self.batch {
            self.close();
            self.scatter::<K>();
            self.open(self.sample);
            if self.store.memory() > self.budget {
                self.sample_is_on_disk = true;
                self.store.spill(self.limits)?;
            }
        }
        Ok(())
    }

    fn scatter<K: Key>(&mut self) {
        let partitioning = Partitioning {
            used: 0,
            bits: self.plan.partition_bits,
        };
        self.store
            .push(PartitionedRuns::scatter::<K>(&self.pending, partitioning));
        self.pending.clear();
    }

    /// Only whole samples can be compacted, so one that is partly on disk goes there entirely.
    /// What stays in memory is compacted again the next time, so only little may stay.
    fn finish_sample<K: Key>(&mut self) -> Result<(), Error> {
        self.close();
        let on_disk = std::mem::take(&mut self.sample_is_on_disk);
        if !on_disk && self.store.memory() <= self.budget / 2 {
            return Ok(());
        }
        self.scatter::<K>();
        if on_disk || !self.try_compacting()? || self.store.memory() > self.budget / 16 {
            self.store.spill(self.limits)?;
        }
        Ok(())
    }

    /// Compacts what is in memory, if that halves its first partition. Random bytes never do.
    fn try_compacting(&mut self) -> Result<bool, Error> {
        let mut held = self.store.take_memory();
        let mut compactor = compactor(self.plan.grams);
        let mut compact = |partition| compactor.compact(&self.plan.labels, &held, partition);
        let first = compact(0)?;
        let pays = first.len() * 2 <= held.length(0);
        if pays {
            let mut block = PartitionedRuns::default();
            block
                .bytes
                .reserve(first.len() * self.plan.partitions() * 9 / 8);
            block.push(&first);
            for partition in 1..self.plan.partitions() {
                block.push(&compact(partition)?);
            }
            block.bytes.shrink_to_fit();
            held = Store::default();
            held.push(block);
        }
        self.store.absorb(held);
        Ok(pays)
    }
}
