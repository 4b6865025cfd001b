//! Finding a chosen set of grams in a sample.

use foldhash::HashMap;

use crate::scan::{Filter, Item, StrideFilter, TILE, Tiler};
use crate::{Error, MAX_N};

/// Buckets for each gram, so that few other grams pass the filter.
const BUCKETS_PER_GRAM: usize = 256;
const MAX_BUCKETS: usize = 1 << 24;

/// A gram that a sample holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Hit {
    /// Its index in the list that the matcher was built from.
    pub gram: usize,
    /// Where its first occurrence starts, in bytes or tokens.
    pub offset: u64,
}

/// Finds byte grams.
pub type ByteMatcher = Matcher<u8>;

/// Finds token grams.
pub type TokenMatcher = Matcher<u32>;

/// Finds grams of any mix of lengths.
#[derive(Debug, Clone)]
pub struct Matcher<T> {
    groups: Vec<LengthGroup<T>>,
    grams: usize,
}

/// The grams of one length.
#[derive(Debug, Clone)]
struct LengthGroup<T> {
    n: usize,
    stride: Option<StrideFilter>,
    filter: Filter,
    /// For each bucket of the filter, the range of `indices` that fall in it.
    buckets: HashMap<u32, (u32, u32)>,
    /// Each gram's index in the caller's list; its items are at `n` times its own index here.
    indices: Vec<usize>,
    items: Vec<T>,
}

impl<T: Item> Matcher<T> {
    /// A matcher of `grams`, each 1 to 8 long. A gram may be listed twice.
    pub fn new<G: AsRef<[T]>>(grams: &[G]) -> Result<Self, Error> {
        let mut by_length = vec![Vec::new(); MAX_N];
        for (index, gram) in grams.iter().map(G::as_ref).enumerate() {
            let group = by_length.get_mut(gram.len().wrapping_sub(1));
            group.ok_or(Error::Length(gram.len()))?.push((index, gram));
        }
        let groups = by_length
            .into_iter()
            .filter(|group| !group.is_empty())
            .map(LengthGroup::new);
        Ok(Self {
            groups: groups.collect(),
            grams: grams.len(),
        })
    }

    /// Begins a sample.
    pub fn scan(&self) -> Scan<'_, T> {
        let state = |group: &LengthGroup<T>| (Tiler::new(group.n), group.filter.clone());
        Scan {
            matcher: self,
            states: self.groups.iter().map(state).collect(),
            offset: 0,
            first: vec![NOT_FOUND; self.grams],
        }
    }

    /// The hits in a sample that is in memory.
    pub fn find(&self, items: &[T]) -> Vec<Hit> {
        let mut scan = self.scan();
        scan.push(items);
        scan.finish()
    }
}

const NOT_FOUND: u64 = u64::MAX;

impl<T: Item> LengthGroup<T> {
    fn new(mut grams: Vec<(usize, &[T])>) -> Self {
        let buckets = (grams.len() * BUCKETS_PER_GRAM)
            .min(MAX_BUCKETS)
            .next_power_of_two();
        let mut group = Self {
            n: grams[0].1.len(),
            stride: T::stride_filter(&Vec::from_iter(grams.iter().map(|it| it.1))),
            filter: Filter::empty(buckets.ilog2()),
            buckets: HashMap::default(),
            indices: Vec::new(),
            items: Vec::new(),
        };
        grams.sort_by_cached_key(|(_, gram)| T::hash(gram, 0, group.n));
        for (slot, (index, gram)) in (0..).zip(grams) {
            let bucket = group.filter.bucket(T::hash(gram, 0, group.n));
            group.filter.insert(bucket);
            group.buckets.entry(bucket as u32).or_insert((slot, slot)).1 += 1;
            group.indices.push(index);
            group.items.extend_from_slice(gram);
        }
        group
    }

    /// Notes the first occurrences in a tile that starts at `offset`. A bucket whose grams are all
    /// found leaves `wanted`, so that common grams cost nothing after their first time.
    fn search(
        &self,
        tile: &[T],
        offset: u64,
        positions: &[u32],
        wanted: &mut Filter,
        first: &mut [u64],
    ) {
        for position in positions.iter().map(|&position| position as usize) {
            let bucket = wanted.bucket(T::hash(tile, position, self.n));
            if !wanted.has(bucket) {
                continue;
            }
            let (start, end) = self.buckets[&(bucket as u32)];
            let mut all_found = true;
            for slot in start as usize..end as usize {
                let first = &mut first[self.indices[slot]];
                let gram = &self.items[slot * self.n..][..self.n];
                if *first == NOT_FOUND && gram.iter().zip(&tile[position..]).all(|(a, b)| a == b) {
                    *first = offset.wrapping_add(position as u64);
                }
                all_found &= *first != NOT_FOUND;
            }
            if all_found {
                wanted.remove(bucket);
            }
        }
    }
}

/// The state of a search in one sample.
#[derive(Debug)]
pub struct Scan<'a, T> {
    matcher: &'a Matcher<T>,
    /// For each group, its position in the stream and the buckets that are still wanted.
    states: Vec<(Tiler<T>, Filter)>,
    offset: u64,
    first: Vec<u64>,
}

impl<T: Item> Scan<'_, T> {
    /// The sample's next items.
    pub fn push(&mut self, items: &[T]) {
        let mut positions = [0; TILE + 8];
        for (group, (tiler, wanted)) in self.matcher.groups.iter().zip(&mut self.states) {
            tiler.push(items, |tile, start| {
                let found = T::prefilter(
                    tile,
                    group.n,
                    (group.stride.as_ref(), wanted),
                    &mut positions,
                );
                let offset = self.offset.wrapping_add_signed(start as i64);
                group.search(tile, offset, &positions[..found], wanted, &mut self.first);
            });
        }
        self.offset = self.offset.wrapping_add(items.len() as u64);
    }

    /// A break that no gram spans. Offsets go on from where they were.
    pub fn gap(&mut self) {
        self.states.iter_mut().for_each(|(tiler, _)| tiler.cut());
    }

    /// A break, after which the next item is at `offset`.
    pub fn seek(&mut self, offset: u64) {
        self.gap();
        self.offset = offset;
    }

    /// The grams that the sample holds, in the order of the matcher's list.
    pub fn finish(self) -> Vec<Hit> {
        let found = self
            .first
            .into_iter()
            .enumerate()
            .filter(|&(_, offset)| offset != NOT_FOUND);
        found.map(|(gram, offset)| Hit { gram, offset }).collect()
    }
}
