//! Pairs a new file's rows with the stored rows of the same times.

use std::ops::RangeInclusive;

use malcast_feeds::Seconds;

use super::fingerprints::{Fingerprint, Match};

/// From a file's first row to its last. At either end it may have been cut among rows of one time.
pub(super) type Extent = RangeInclusive<Seconds>;

/// A new row and a stored one that are the same event, if the file is a copy of the stored table.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pair {
    pub new: u32,
    pub stored: u32,
    pub level: Match,
    /// Whether a stored file that reaches further than the new one also has this time.
    pub is_outdated: bool,
}

/// How a file compares with a source, over the time that both cover.
#[derive(Debug, Default)]
pub(super) struct Comparison {
    pub pairs: Vec<Pair>,
    /// The times that both cover, but for one at which a file ends and the next begins.
    shared_times: usize,
    paired: usize,
    pub exact: usize,
    /// Rows that only the new file has, and only the stored ones, although the other covers them.
    unpaired: [usize; 2],
    /// The times at which each side has rows, and those at which both have the very same.
    times: [usize; 2],
    equal_times: usize,
    /// Rows that are equal to another of their own side, which tells how often that is chance.
    repeats: usize,
}

impl Comparison {
    /// Both lists of rows are in order of time, and `stored_extents` are those of the stored files.
    pub fn new(
        [new, stored]: [&[Fingerprint]; 2],
        extent: &Extent,
        stored_extents: &[Extent],
    ) -> Self {
        let mut comparison = Self::default();
        let mut sweep = Sweep::new(stored_extents);
        let mut starts = [0, 0];
        loop {
            let next = [new.get(starts[0]), stored.get(starts[1])];
            let Some(time) = next.into_iter().flatten().map(|row| row.event.seen).min() else {
                return comparison;
            };
            let mut at_time = |side: usize, rows: &[Fingerprint]| {
                let start = starts[side];
                let same = rows[start..]
                    .iter()
                    .take_while(|row| row.event.seen == time);
                starts[side] += same.count();
                (start as u32..starts[side] as u32).collect::<Vec<_>>()
            };
            let indices = [at_time(0, new), at_time(1, stored)];
            let covering = sweep.covering(time);
            if extent.contains(&time) && !covering.is_empty() {
                comparison.add_time([new, stored], indices, Overlap::new(time, extent, covering));
            }
        }
    }

    fn add_time(&mut self, rows: [&[Fingerprint]; 2], mut left: [Vec<u32>; 2], overlap: Overlap) {
        let (first_pair, had) = (self.pairs.len(), [left[0].len(), left[1].len()]);
        let mut pair = |level, left: &mut [Vec<u32>; 2]| {
            let repeats = pair_equal(rows, left, level, &mut |new, stored| {
                self.pairs.push(Pair {
                    new,
                    stored,
                    level,
                    is_outdated: overlap.is_outdated,
                });
            });
            (had[0] - left[0].len(), repeats)
        };
        let (exact, repeats) = pair(Match::Exact, &mut left);
        if overlap.is_seam {
            // Rows that nothing tells apart add up, unless one file has all of the other's.
            if left.iter().all(|rows| !rows.is_empty()) {
                let pairs = self.pairs.split_off(first_pair).into_iter();
                (self.pairs)
                    .extend(pairs.filter(|pair| rows[0][pair.new as usize].is_distinctive()));
            }
            return;
        }
        pair(Match::SameLabel, &mut left);
        let (paired, _) = pair(Match::SameEvent, &mut left);
        // A row counts against a side only if that side is known to be whole at this time.
        let unpaired =
            [0, 1].map(|side| left[side].len() * usize::from(overlap.is_whole[1 - side]));
        pair(Match::SameTime, &mut left);
        let is_equal = had == [exact; 2];
        let is_telling = is_equal || paired > exact || unpaired != [0; 2];
        self.shared_times += 1;
        self.exact += exact;
        self.paired += paired;
        self.repeats += repeats;
        self.equal_times += usize::from(is_equal);
        for side in 0..2 {
            self.unpaired[side] += unpaired[side];
            self.times[side] += usize::from(is_telling && had[side] > 0);
        }
    }

    /// Whether one side ends where the other begins, or earlier.
    pub fn is_apart(&self) -> bool {
        self.shared_times == 0
    }

    fn least_unpaired(&self) -> usize {
        self.unpaired[0].min(self.unpaired[1])
    }

    /// Whether one side has every event of the other.
    pub fn is_nested(&self) -> bool {
        self.least_unpaired() == 0
    }

    /// Whether one side has most events of the other.
    pub fn is_mostly_nested(&self) -> bool {
        self.paired > self.least_unpaired()
    }

    /// Whether a shorter side could be a copy with corrections, and not a smaller table: both have
    /// as many rows, or most of the paired ones are equal.
    pub fn is_mostly_unchanged(&self) -> bool {
        self.unpaired == [0; 2] || 2 * self.exact >= self.paired
    }

    /// Whether both have the very same rows at most times.
    pub fn is_alike(&self) -> bool {
        2 * self.equal_times > self.times[0].min(self.times[1])
    }

    /// Whether more rows are equal than two different tables would have by chance.
    pub fn is_beyond_chance(&self) -> bool {
        self.exact > 2 * self.repeats && 10 * self.exact > self.paired + self.least_unpaired()
    }
}

/// How the new file and the stored ones cover one time.
#[derive(Clone, Copy)]
struct Overlap {
    /// Whether each side has rows both before and after it, and so has all of its rows.
    is_whole: [bool; 2],
    /// Whether one file ends here and the other begins, so that each may have a part of its rows.
    is_seam: bool,
    is_outdated: bool,
}

impl Overlap {
    fn new(time: Seconds, new: &Extent, stored: &[&Extent]) -> Self {
        let is_within = |extent: &Extent| *extent.start() < time && time < *extent.end();
        let is_whole = [
            is_within(new),
            stored.iter().any(|extent| is_within(extent)),
        ];
        let adjoins = |other: &&Extent| {
            *new.start() == time && *other.start() < time
                || *new.end() == time && time < *other.end()
        };
        Self {
            is_whole,
            // Undated rows have the time 0, and are in no order.
            is_seam: is_whole == [false; 2]
                && time != 0
                && stored.iter().any(adjoins)
                && !(new.start() == new.end() && stored.contains(&new)),
            is_outdated: stored.iter().any(|other| other.end() > new.end()),
        }
    }
}

/// The extents that hold a time, for times that only grow.
struct Sweep<'a> {
    /// The earliest start is last.
    waiting: Vec<&'a Extent>,
    open: Vec<&'a Extent>,
}

impl<'a> Sweep<'a> {
    fn new(extents: &'a [Extent]) -> Self {
        let mut waiting: Vec<_> = extents.iter().collect();
        waiting.sort_by_key(|extent| std::cmp::Reverse((*extent.start(), *extent.end())));
        waiting.dedup();
        Self {
            waiting,
            open: Vec::new(),
        }
    }

    fn covering(&mut self, time: Seconds) -> &[&'a Extent] {
        while let Some(extent) = self.waiting.pop_if(|extent| *extent.start() <= time) {
            // Of the copies of a growing table, the longest says all.
            self.open.retain(|open| open.start() != extent.start());
            self.open.push(extent);
        }
        self.open.retain(|extent| time <= *extent.end());
        &self.open
    }
}

/// Takes the rows with equal keys out of both lists, one for one. Gives the number of rows that
/// repeat a key of their own list.
fn pair_equal(
    rows: [&[Fingerprint]; 2],
    left: &mut [Vec<u32>; 2],
    level: Match,
    take: &mut dyn FnMut(u32, u32),
) -> usize {
    if level != Match::Exact && left.iter().any(Vec::is_empty) {
        return 0;
    }
    let key = |side: usize, index: u32| rows[side][index as usize].key(level);
    let mut repeats = 0;
    for (side, indices) in left.iter_mut().enumerate() {
        indices.sort_by_key(|&index| key(side, index));
        let is_repeat = |two: &&[u32]| key(side, two[0]) == key(side, two[1]);
        repeats += indices.windows(2).filter(is_repeat).count();
    }
    let [new, stored] = left;
    let (mut next, mut kept) = (0, 0);
    new.retain(|&index| {
        let wanted = key(0, index);
        while next < stored.len() && key(1, stored[next]) < wanted {
            stored.swap(kept, next);
            (kept, next) = (kept + 1, next + 1);
        }
        let other = stored
            .get(next)
            .filter(|&&other| wanted.is_some() && key(1, other) == wanted);
        other.inspect(|&&other| take(index, other));
        next += usize::from(other.is_some());
        other.is_none()
    });
    stored.drain(kept..next);
    repeats
}
