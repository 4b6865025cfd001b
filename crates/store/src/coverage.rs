//! When the sources were being collected, so that a gap is not read as zero, nor a new source as
//! a surge.

use std::collections::BTreeMap;
use std::ops::Range;

use malcast_feeds::{CollectionMode, DAY, Kind, Seconds, Span, join_spans};

use crate::Tally;
use crate::count::tally::day_of;

/// A source that has less than this share of what is seen in its time, such as a table that only
/// labels others' samples, makes no gap and no break.
const MINOR_SHARE: f64 = 0.05;
/// That share is of at least so many days, or one event would outweigh a feed on its day.
const LEAST_DAYS: i32 = 28;
/// Exports of one morning end at different times; a source this close to the end still runs.
const STILL_RUNNING: Seconds = 2 * DAY;

/// A time in which one source reported every subject of one kind that it saw.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SourceSpan {
    /// An index in [`Tally::sources`].
    pub source: usize,
    pub kind: Kind,
    pub span: Span,
}

/// How much of a period was covered.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Covered {
    /// By every source that had joined and not left.
    Wholly,
    Partly,
    Not,
}

/// A source's first or last moment.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SourceChange {
    pub time: Seconds,
    /// An index in [`Tally::sources`].
    pub source: usize,
    pub joins: bool,
}

/// One kind of a feed, or a user's table together with those that continue it.
#[derive(Debug)]
struct Collection {
    /// In order of time.
    sources: Vec<usize>,
    /// `None` for a table, whose every row shows that all kinds were being collected.
    kind: Option<Kind>,
    /// In order, apart, and never empty.
    spans: Vec<Span>,
}

impl Collection {
    fn start(&self) -> Seconds {
        self.spans[0].start
    }

    fn end(&self) -> Seconds {
        self.spans
            .iter()
            .map(|span| span.end)
            .max()
            .unwrap_or(self.start())
    }

    /// `None` if the period is before its start or after its end.
    fn covers(&self, period: &Range<Seconds>) -> Option<Covered> {
        let next = self
            .spans
            .get(self.spans.partition_point(|span| span.end < period.start))?;
        match next.start {
            start if start <= period.start && period.end - 1 <= next.end => Some(Covered::Wholly),
            start if start < period.end => Some(Covered::Partly),
            _ => (self.start() < period.start).then_some(Covered::Not),
        }
    }

    /// Whether it has a share of all that was seen in its time that matters.
    fn is_major(&self, volumes: &BTreeMap<i32, Vec<(usize, Kind, u64)>>) -> bool {
        let last = day_of(self.end().max(self.start()));
        let first = day_of(self.start()).min(last - LEAST_DAYS + 1);
        let (mut own, mut all) = (0, 0);
        for (source, kind, count) in volumes.range(first..=last).flat_map(|(_, day)| day) {
            let is_own = self.sources.contains(source) && self.kind.is_none_or(|own| own == *kind);
            own += count * u64::from(is_own);
            all += count;
        }
        own > 0 && own as f64 >= MINOR_SHARE * all as f64
    }
}

/// When the subjects of some kinds were being collected.
#[derive(Debug)]
pub struct Coverage {
    collections: Vec<Collection>,
}

impl Coverage {
    /// For these kinds together. `runs_to` declares that collection went on until then.
    pub fn new(tally: &Tally, kinds: &[Kind], runs_to: Option<Seconds>) -> Self {
        let mut volumes: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for volume in tally
            .volumes
            .iter()
            .filter(|volume| kinds.contains(&volume.kind))
        {
            let day = volumes.entry(volume.day).or_default();
            day.push((volume.source as usize, volume.kind, volume.all));
        }
        let (major, minor): (Vec<_>, Vec<_>) = collections(tally, kinds)
            .into_iter()
            .partition(|collection| collection.is_major(&volumes));
        let mut collections = if major.is_empty() { minor } else { major };
        if let (Some(runs_to), Some(end)) = (runs_to, collections.iter().map(Collection::end).max())
        {
            let running = (collections.iter_mut())
                .filter(|collection| end - collection.end() <= STILL_RUNNING);
            running
                .filter_map(|collection| collection.spans.last_mut())
                .for_each(|last| last.end = last.end.max(runs_to));
        }
        Self { collections }
    }

    /// The first and the last moment of collection.
    pub fn extent(&self) -> Option<(Seconds, Seconds)> {
        let all = || self.collections.iter();
        (all().map(Collection::start).min()).zip(all().map(Collection::end).max())
    }

    /// How much of the period was covered.
    pub fn of(&self, period: &Range<Seconds>) -> Covered {
        let states = self.collections.iter().filter_map(|one| one.covers(period));
        states
            .reduce(|one, other| if one == other { one } else { Covered::Partly })
            .unwrap_or(Covered::Not)
    }

    /// Each source's joining and leaving.
    pub fn source_changes(&self) -> impl Iterator<Item = [SourceChange; 2]> {
        self.collections.iter().map(|collection| {
            [
                SourceChange {
                    time: collection.start(),
                    source: collection.sources[0],
                    joins: true,
                },
                SourceChange {
                    time: collection.end(),
                    source: collection.sources[collection.sources.len() - 1],
                    joins: false,
                },
            ]
        })
    }
}

fn collections(tally: &Tally, kinds: &[Kind]) -> Vec<Collection> {
    let mut by_source: BTreeMap<_, (bool, Vec<_>)> = BTreeMap::new();
    for SourceSpan { source, kind, span } in &tally.spans {
        let own_kind = (span.gathering != CollectionMode::Table).then_some(*kind);
        let (is_wanted, spans) = by_source.entry((*source, own_kind)).or_default();
        *is_wanted |= kinds.contains(kind);
        spans.push(*span);
    }
    let wanted = by_source
        .into_iter()
        .filter(|(_, (is_wanted, _))| *is_wanted);
    let mut all: Vec<_> = wanted
        .map(|((source, kind), (_, mut spans))| {
            // A few old answers to a search say nothing of the time between the source's exports.
            if spans
                .iter()
                .any(|span| span.gathering != CollectionMode::Loose)
            {
                spans.retain(|span| span.gathering != CollectionMode::Loose);
            }
            spans.sort();
            Collection {
                sources: vec![source],
                kind,
                spans,
            }
        })
        .collect();
    all.sort_by_key(Collection::start);
    let mut joined: Vec<Collection> = Vec::new();
    for mut next in all {
        let continues = |earlier: &&mut Collection| {
            earlier.kind.or(next.kind).is_none() && day_of(earlier.end()) <= day_of(next.start())
        };
        match joined.iter_mut().find(continues) {
            Some(earlier) => {
                earlier.sources.append(&mut next.sources);
                earlier.spans.append(&mut next.spans);
            }
            None => joined.push(next),
        }
    }
    for collection in &mut joined {
        collection.spans = join_spans(&collection.spans);
    }
    joined
}
