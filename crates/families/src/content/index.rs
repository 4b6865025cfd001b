//! The exclusive keys of one kind, and which of them a sample holds.

use std::cmp::Reverse;
use std::sync::OnceLock;

use foldhash::{HashSet, HashSetExt};
use serde::{Deserialize, Serialize};

use super::finding::{Finding, without_overlaps};
use super::keys::{KeyKind, Sampling};
use super::runs::{Run, Runs};
use super::score::{Overlap, Scoring};
use crate::file::stored::{self, Packed};
use crate::reading::Reading;
use crate::{Content, FamilyId, Holders, View};

/// Evidence is gathered for so many families, those that a sample shares the most with.
const DESCRIBED_FAMILIES: usize = 3;

/// The keys that one family holds and no other, and all those that benign files hold.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ContentIndex {
    pub(crate) sampling: Sampling,
    /// Four numbers for each key, in ascending order of the keys: its upper and lower half, its
    /// family, and how many of that family's samples hold it. They lie together so that one read
    /// from memory gives all. An *entry* is the index of a key.
    entries: Vec<u32>,
    /// A bit for each key that only packed samples hold, so that it may be of a stub.
    packed_only: Vec<u32>,
    /// By family: how many of its samples have the view, and the sum of the holders of its keys.
    pub(super) sizes: Vec<u32>,
    pub(super) totals: Vec<u64>,
    /// By family: how many of its keys all those samples hold.
    pub(crate) cores: Vec<u32>,
    pub(super) scoring: Scoring,
    runs: Runs,
    /// The first entry of each equal range of keys, once a search has needed that.
    #[serde(skip)]
    buckets: OnceLock<Vec<u32>>,
    /// The entries that have a run, once evidence has needed that.
    #[serde(skip)]
    with_run: OnceLock<HashSet<u32>>,
}

/// What a sample shares with the training samples, by one kind of key.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Shared {
    /// One for each family whose exclusive content it holds.
    pub(crate) overlaps: Vec<Overlap>,
    /// The share of its keys that benign files hold, if it has any keys.
    pub(crate) benign_share: Option<f32>,
    /// For the first few of those families, the clearest first.
    pub(crate) findings: Vec<Finding>,
}

impl Shared {
    pub(crate) fn with(&self, family: FamilyId) -> Option<&Overlap> {
        self.overlaps.iter().find(|it| it.family == family)
    }
}

/// A key of the index in a sample.
#[derive(Clone, Copy)]
struct Hit {
    family: u32,
    holders: u32,
    entry: u32,
    position: u32,
}

impl ContentIndex {
    pub(super) fn new(sampling: Sampling, families: usize) -> Self {
        Self {
            sampling,
            entries: Vec::new(),
            packed_only: Vec::new(),
            sizes: vec![0; families],
            totals: vec![0; families],
            cores: vec![0; families],
            scoring: Scoring::of(sampling),
            runs: Runs::default(),
            buckets: OnceLock::new(),
            with_run: OnceLock::new(),
        }
    }

    /// Adds a key that is higher than all before it.
    pub(super) fn push(&mut self, key: u64, family: FamilyId, holders: u32, is_packed_only: bool) {
        let entry = self.entries().len();
        if is_packed_only {
            self.packed_only.resize(entry / 32 + 1, 0);
            self.packed_only[entry / 32] |= 1 << (entry % 32);
        }
        (self.entries).extend([(key >> 32) as u32, key as u32, family.0, holders]);
        self.totals[family.index()] += u64::from(holders);
        self.cores[family.index()] += u32::from(holders == self.sizes[family.index()]);
    }

    pub(crate) fn runs(&self) -> &Runs {
        &self.runs
    }

    pub(crate) fn set_runs(&mut self, runs: Runs) {
        (self.runs, self.with_run) = (runs, OnceLock::new());
    }

    fn is_packed_only(&self, entry: u32) -> bool {
        self.packed_only
            .get(entry as usize / 32)
            .is_some_and(|bits| bits >> (entry % 32) & 1 == 1)
    }

    /// What a sample shares, with up to `described` pieces of evidence for each of a few families.
    pub(crate) fn shared(
        &self,
        reading: &Reading,
        benign: Option<FamilyId>,
        described: usize,
    ) -> Shared {
        let read = reading.held.share() * (1.0 - reading.sample.parts.unread_share());
        let content_at = self.sampling.contents(reading);
        let content = |hit: &Hit| match self.sampling.kind {
            KeyKind::Bytes => Some(self.grown(hit, reading)),
            _ => content_at(hit.position as usize),
        };
        let describe = |hits: &[Hit]| self.describe(hits, described, content);
        let families = DESCRIBED_FAMILIES * described.min(1);
        self.compare(
            &self.sampling.keys(reading),
            benign,
            read,
            families,
            describe,
        )
    }

    /// What a sample shares of which only the keys are known.
    pub(crate) fn shared_keys(&self, keys: &[u64], benign: Option<FamilyId>) -> Shared {
        let keys = Vec::from_iter(keys.iter().copied().zip(0..));
        self.compare(&keys, benign, 1.0, 0, |_| Vec::new())
    }

    pub(crate) fn holds(&self, key: u64) -> bool {
        self.entry_among(self.bucket_finder()(key), key).is_some()
    }

    /// The keys are from a share of the sample that was `read`. So many families are `described`.
    fn compare(
        &self,
        keys: &[(u64, usize)],
        benign: Option<FamilyId>,
        read: f32,
        described: usize,
        describe: impl Fn(&[Hit]) -> Vec<Finding>,
    ) -> Shared {
        let hit = |(&(_, position), entry): (&(u64, usize), Option<usize>)| {
            let [.., family, holders] = self.entries()[entry?];
            Some(Hit {
                family,
                holders,
                entry: entry? as u32,
                position: position as u32,
            })
        };
        let entries = self.find(keys.iter().map(|it| it.0));
        let mut hits = Vec::from_iter(keys.iter().zip(entries).filter_map(hit));
        let is_benign = |hit: &&Hit| Some(FamilyId(hit.family)) == benign;
        let benign_keys = read * hits.iter().filter(is_benign).count() as f32;
        let mut seen = HashSet::with_capacity(hits.len());
        hits.retain(|hit| seen.insert(hit.entry));
        hits.sort_unstable_by_key(|hit| hit.family);

        let held = |hits: &[Hit]| hits.iter().map(|hit| u64::from(hit.holders)).sum::<u64>();
        let by_family = hits.chunk_by(|one, next| one.family == next.family);
        let mut by_family =
            Vec::from_iter(by_family.map(|hits| (hits[0].family as usize, held(hits), hits)));
        by_family
            .sort_by_key(|&(family, held, _)| Reverse(held / u64::from(self.sizes[family].max(1))));
        let overlap = |&(family, held, hits): &(usize, u64, &[Hit])| {
            let (id, size) = (FamilyId::new(family), self.sizes[family]);
            let in_core = hits.iter().filter(|it| it.holders == size).count();
            Overlap {
                core_coverage: in_core as f32 / self.cores[family].max(1) as f32,
                may_be_stub: 2 * hits
                    .iter()
                    .filter(|it| self.is_packed_only(it.entry))
                    .count()
                    > hits.len(),
                ..self.scoring.overlap(id, held, self.totals[family], size)
            }
        };
        let overlaps = by_family.iter().map(overlap).collect();
        let first = by_family.iter().take(described);
        Shared {
            overlaps,
            benign_share: (!keys.is_empty()).then(|| benign_keys / keys.len() as f32),
            findings: first.flat_map(|it| describe(it.2)).collect(),
        }
    }

    /// The entry of each key. Each step is a loop of its own, in which the reads from memory overlap.
    fn find(&self, keys: impl Iterator<Item = u64>) -> impl Iterator<Item = Option<usize>> {
        let bucket = self.bucket_finder();
        let buckets = Vec::from_iter(keys.map(|key| (key, bucket(key))));
        let may_hold = |&(key, [start, _]): &(u64, [u32; 2])| {
            (self.entries().get(start as usize)).is_some_and(|first| key_of(first) <= key)
        };
        let may_hold = Vec::from_iter(buckets.iter().map(may_hold));
        let entry = |((key, bucket), may_hold): (_, bool)| {
            may_hold.then(|| self.entry_among(bucket, key))?
        };
        buckets.into_iter().zip(may_hold).map(entry)
    }

    fn entry_among(&self, [start, end]: [u32; 2], key: u64) -> Option<usize> {
        (start as usize..end as usize).find(|&entry| self.key(entry) == key)
    }

    /// Gives the range of entries in which a key would be.
    fn bucket_finder(&self) -> impl Fn(u64) -> [u32; 2] {
        // Keys are spread evenly up to the limit, so their top bits tell about where they are.
        let bits = u64::BITS - self.sampling.limit.leading_zeros();
        let shift = bits
            .saturating_sub(self.entries().len().max(2).ilog2())
            .max(32);
        let bucket = move |upper: u32| (u64::from(upper) >> (shift - 32)) as usize;
        let starts = self.buckets.get_or_init(|| {
            let mut starts = vec![0; self.entries().last().map_or(0, |last| bucket(last[0])) + 2];
            (self.entries().iter()).for_each(|entry| starts[bucket(entry[0]) + 1] += 1);
            (1..starts.len()).for_each(|next| starts[next] += starts[next - 1]);
            starts
        });
        move |key| {
            let ends = starts.get(bucket((key >> 32) as u32)..);
            ends.and_then(<[_]>::first_chunk)
                .copied()
                .unwrap_or_default()
        }
    }

    pub(super) fn key(&self, entry: usize) -> u64 {
        key_of(&self.entries()[entry])
    }

    pub(super) fn entries(&self) -> &[[u32; 4]] {
        self.entries.as_chunks().0
    }

    /// The keys of one family, ascending.
    pub(crate) fn keys_of(&self, family: FamilyId) -> Vec<u64> {
        let entries = self
            .entries()
            .iter()
            .filter(|&&[.., own, _]| own == family.0);
        entries.map(key_of).collect()
    }

    /// The hits that the most samples hold, and among those the longest, without overlaps.
    fn describe(
        &self,
        hits: &[Hit],
        limit: usize,
        content: impl Fn(&Hit) -> Option<(Content, Option<u64>)>,
    ) -> Vec<Finding> {
        const CANDIDATES: usize = 8;
        let with_run = self.with_run.get_or_init(|| {
            let entries = self.find(self.runs.keys()).flatten();
            entries.map(|entry| entry as u32).collect()
        });
        let rank = |(index, hit): (u32, &Hit)| {
            let lacks_run = !with_run.contains(&hit.entry);
            (Reverse(hit.holders), lacks_run, hit.entry, index)
        };
        let mut best = Vec::from_iter((0..).zip(hits).map(rank));
        if best.len() > CANDIDATES * limit {
            best.select_nth_unstable(CANDIDATES * limit);
            best.truncate(CANDIDATES * limit);
        }
        best.sort_unstable();
        let view = self.sampling.view;
        let finding = |hit: &Hit| {
            let (content, offset) = content(hit)?;
            let holders = Holders {
                samples: hit.holders as usize,
                of: self.sizes[hit.family as usize] as usize,
            };
            Some(Finding {
                family: FamilyId(hit.family),
                view,
                content,
                offset,
                holders,
            })
        };
        let mut found = Vec::from_iter(best.iter().filter_map(|it| finding(&hits[it.3 as usize])));
        found.sort_by_key(|it| Reverse((it.is_long(), it.holders.samples, it.length())));
        Vec::from_iter(without_overlaps(found.iter(), limit).into_iter().cloned())
    }

    fn grown(&self, hit: &Hit, reading: &Reading) -> (Content, Option<u64>) {
        let shared = self.runs.0.get(&self.key(hit.entry as usize));
        let (mut run, offset) = reading
            .held
            .around(hit.position as usize, shared.map_or(0, |_| usize::MAX));
        shared.into_iter().for_each(|shared| run.intersect(shared));
        (
            Content::Bytes(run.bytes),
            Some(offset.wrapping_sub(run.before as u64)),
        )
    }

    pub(crate) fn to_stored(&self) -> stored::ContentIndex {
        let run = |(&key, run): (&u64, &Run)| (key, run.before, run.bytes.clone().into());
        stored::ContentIndex {
            kind: self.sampling.kind as u8,
            limit: self.sampling.limit,
            entries: Packed(self.entries.clone()),
            packed_only: Packed(self.packed_only.clone()),
            sizes: self.sizes.clone(),
            totals: self.totals.clone(),
            cores: self.cores.clone(),
            scoring: [
                self.scoring.amount_weight,
                self.scoring.unit,
                self.scoring.coverage_weight,
            ],
            runs: self.runs.0.iter().map(run).collect(),
        }
    }

    /// `None` unless it is of so many families, and can be searched.
    pub(crate) fn from_stored(it: stored::ContentIndex, view: View, count: usize) -> Option<Self> {
        let kinds = [KeyKind::Bytes, KeyKind::Words, KeyKind::Tokens];
        let (kind, limit) = (*kinds.get(usize::from(it.kind))?, it.limit);
        let (entries, rest) = it.entries.0.as_chunks();
        let [amount_weight, unit, coverage_weight] = it.scoring;
        let is_sound = rest.is_empty()
            && entries.is_sorted_by_key(key_of)
            && entries.last().is_none_or(|last| key_of(last) <= limit)
            && entries
                .iter()
                .all(|&[.., family, _]| (family as usize) < count)
            && [it.sizes.len(), it.totals.len(), it.cores.len()] == [count; 3]
            && it
                .runs
                .iter()
                .all(|(_, before, bytes)| *before <= bytes.len());
        let run = |(key, before, bytes): (_, _, serde_bytes::ByteBuf)| {
            let bytes = bytes.into_vec();
            (key, Run { before, bytes })
        };
        is_sound.then(|| Self {
            sampling: Sampling { view, kind, limit },
            entries: it.entries.0,
            packed_only: it.packed_only.0,
            sizes: it.sizes,
            totals: it.totals,
            cores: it.cores,
            scoring: Scoring {
                amount_weight,
                unit,
                coverage_weight,
            },
            runs: Runs(it.runs.into_iter().map(run).collect()),
            buckets: OnceLock::new(),
            with_run: OnceLock::new(),
        })
    }
}

fn key_of(&[upper, lower, ..]: &[u32; 4]) -> u64 {
    u64::from(upper) << 32 | u64::from(lower)
}
