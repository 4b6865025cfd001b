//! Sightings and events, counted by day.

use foldhash::HashMap;
use malcast_feeds::{DAY, Kind, Namer, Seconds, Zone};
use malcast_progress::Progress;

use super::columns::Columns;
use super::counter::Counter;
pub use super::counter::Unmatched;
use super::items::Item;
use super::scan::Scan;
use super::variants;
use crate::error::Fault;
use crate::row::{get, numbered};
use crate::{By, Count, Error, Query, Source, SourceSpan, Store};

/// What was counted on one day, and is alike in all of this.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DayCount {
    /// Days since 1970.
    pub day: i32,
    /// An index in [`Tally::series`].
    pub series: u32,
    /// An index in [`Tally::sources`].
    pub source: u32,
    /// Events are all of [`Kind::Sample`], unless the query chooses kinds.
    pub kind: Kind,
    pub count: u64,
}

/// What one source had on one day.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Volume {
    pub day: i32,
    pub source: u32,
    pub kind: Kind,
    pub all: u64,
    /// Those that have no family.
    pub unlabelled: u64,
}

/// How much of one day's count became known on another, or on the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Arrival {
    pub day: i32,
    pub known: i32,
    pub kind: Kind,
    pub count: u64,
}

/// The answer to a [`Query`].
#[derive(Debug, Clone, Default)]
pub struct Tally {
    /// What was counted; never [`Count::Auto`].
    pub counted: Count,
    /// The zone in which days begin, if not UTC.
    pub zone: Option<Zone>,
    /// The series' names; `None` holds what has no such name, or everything.
    pub series: Vec<Option<String>>,
    pub sources: Vec<Source>,
    /// In no order; entries that are alike add up. A host counts on its first day in each period.
    pub counts: Vec<DayCount>,
    /// The distinct hosts of all series together, which are fewer than their sum; else empty.
    pub totals: Vec<DayCount>,
    /// All that the sources have, whatever the filters; entries that are alike add up.
    pub volumes: Vec<Volume>,
    /// In order, for the days on which late rows could be seen. It is empty unless a source has a
    /// column of reported dates, or a later file has added to an earlier one's time.
    pub arrivals: Vec<Arrival>,
    /// The spans of the counted sources.
    pub spans: Vec<SourceSpan>,
    /// The chosen sources that have dated sightings but no events, where events are counted.
    pub left_out: Vec<String>,
    /// What no source has dated, and is therefore left out.
    pub undated: u64,
    /// Subjects of a family that have neither a variant nor a TLSH, where variants are counted,
    /// or events without a host, where hosts are.
    pub undecided: u64,
    /// Whether an engine was chosen that none of the stored reports has a name from.
    pub lacks_engine: bool,
    pub unmatched: Vec<Unmatched>,
}

impl Store {
    /// Counts each event, or each sample or indicator once, at its earliest sighting and under its
    /// best label.
    pub fn tally(
        &self,
        query: &Query<'_>,
        namer: &Namer,
        progress: &Progress,
    ) -> Result<Tally, Error> {
        self.read(progress, |connection| {
            tally(&Scan::new(connection, query, namer, progress)?, query)
        })
    }
}

pub(crate) fn day_of(time: Seconds) -> i32 {
    time.div_euclid(DAY) as i32
}

/// Gives each item that the query counts, with the number of its series and its host. The tally
/// that is returned has all but the counts.
pub(super) fn each_counted<'a>(
    scan: &'a Scan<'a>,
    query: &'a Query<'a>,
    take: &mut dyn FnMut(&Item<'a>, u32, u32),
) -> Result<Tally, Fault> {
    let mut columns = scan.columns(query)?;
    let mut counter = Counter::new(query, scan, &columns);
    let (mut tally, mut candidates) = (Tally::default(), Vec::new());
    let mut volumes: HashMap<(i32, u32, Kind), [u64; 2]> = HashMap::default();
    scan.each(&mut columns, &mut |item, columns: &Columns| {
        let Some(seen) = item.seen else {
            return tally.undated += 1;
        };
        let key = (
            day_of(seen),
            item.source as u32,
            counted_kind(scan, query, item.kind),
        );
        let volume = volumes.entry(key).or_default();
        volume[usize::from(item.family.is_none())] += u64::from(item.weight);
        let host = columns.hosts.map(|index| item.values[index]);
        let is_undecided = match scan.count {
            Count::Variants if item.family.is_none() => return,
            Count::Variants if item.variant.is_some() || item.tlsh.is_some() => {
                return candidates.push(item);
            }
            Count::Variants => true,
            _ => host == Some(0),
        };
        match counter.passes(&item, columns) {
            true if is_undecided => tally.undecided += u64::from(item.weight),
            true => take(&item, counter.series(&item, columns), host.unwrap_or(0)),
            false => {}
        }
    })?;
    if scan.count == Count::Variants {
        for item in variants::first_of_each(candidates, scan.progress)? {
            if counter.passes(&item, &columns) {
                take(
                    &Item { weight: 1, ..item },
                    counter.series(&item, &columns),
                    0,
                );
            }
        }
    }
    let volume = |((day, source, kind), [labelled, unlabelled]): (_, [u64; 2])| Volume {
        day,
        source,
        kind,
        all: labelled + unlabelled,
        unlabelled,
    };
    let mut spans = spans(scan, query)?;
    let is_dated = |index: &&usize| spans.iter().any(|span| span.source == **index);
    let left_out = scan.left_out.iter().filter(is_dated);
    let left_out = left_out
        .map(|&index| scan.sources[index].name.clone())
        .collect();
    spans.retain(|span| scan.is_counted[span.source]);
    Ok(Tally {
        counted: scan.count,
        zone: scan.zone.clone(),
        series: counter.names(),
        sources: scan.sources.clone(),
        volumes: volumes.into_iter().map(volume).collect(),
        spans,
        left_out,
        lacks_engine: scan.resolved_labels.has_engine == Some(false),
        unmatched: counter.unmatched(),
        ..tally
    })
}

/// Events are one kind of thing, whatever their subjects are.
#[inline]
fn counted_kind(scan: &Scan<'_>, query: &Query<'_>, kind: Kind) -> Kind {
    match scan.count.is_of_events() && query.kinds.is_empty() {
        true => Kind::Sample,
        false => kind,
    }
}

fn tally<'a>(scan: &'a Scan<'a>, query: &'a Query<'a>) -> Result<Tally, Fault> {
    let delays_from = scan
        .counted()
        .filter_map(|(_, source)| source.delays_from)
        .max();
    let mut counts = DayCounts::default();
    let mut arrivals: HashMap<(i32, i32, Kind), u64> = HashMap::default();
    let mut hosts: HashMap<(Option<u32>, i64, u32), DayCount> = HashMap::default();
    let mut tally = each_counted(scan, query, &mut |item, series, host| {
        let count = DayCount {
            day: day_of(item.seen.unwrap_or_default()),
            series,
            source: item.source as u32,
            kind: counted_kind(scan, query, item.kind),
            count: item.weight.into(),
        };
        if scan.count == Count::Hosts {
            let (period, one) = ((query.period_of)(count.day), DayCount { count: 1, ..count });
            let total = (query.by != By::All).then_some(None);
            for series in [Some(series)]
                .into_iter()
                .chain(total)
                .filter(|_| item.weight > 0)
            {
                let first = hosts.entry((series, period, host)).or_insert(one);
                *first = one.min(*first);
            }
            return;
        }
        counts.add(count);
        if delays_from.is_some_and(|from| day_of(from) <= count.day) {
            let known = item.reported.map_or(count.day, day_of).max(count.day);
            *arrivals.entry((count.day, known, count.kind)).or_default() += count.count;
        }
    })?;
    for ((series, ..), first) in hosts {
        match series {
            Some(_) => counts.add(first),
            None => tally.totals.push(DayCount { series: 0, ..first }),
        }
    }
    tally.counts = counts.all;
    let arrival = |((day, known, kind), count)| Arrival {
        day,
        known,
        kind,
        count,
    };
    tally.arrivals = arrivals.into_iter().map(arrival).collect();
    tally.arrivals.sort_unstable();
    Ok(tally)
}

#[derive(Default)]
struct DayCounts {
    all: Vec<DayCount>,
    /// For each series, the index of its latest count. Rows come in order of time, so that is
    /// mostly the one to add to.
    latest: Vec<usize>,
}

impl DayCounts {
    #[inline]
    fn add(&mut self, count: DayCount) {
        let series = count.series as usize;
        if series >= self.latest.len() {
            self.latest.resize(series + 1, usize::MAX);
        }
        match self.all.get_mut(self.latest[series]) {
            Some(last)
                if (last.day, last.source, last.kind) == (count.day, count.source, count.kind) =>
            {
                last.count += count.count;
            }
            _ => {
                self.latest[series] = self.all.len();
                self.all.push(count);
            }
        }
    }
}

/// Every source's spans, on the clock of the query's zone.
fn spans(scan: &Scan<'_>, query: &Query<'_>) -> Result<Vec<SourceSpan>, Fault> {
    let select = "SELECT source, kind, first, last, gathering, local FROM span";
    let mut select = scan.connection.prepare(select)?;
    let read = |row: &rusqlite::Row<'_>| {
        let (source, is_local) = (scan.source(get(row, 0)?)?, get(row, 5)?);
        Ok(SourceSpan {
            source,
            kind: counted_kind(scan, query, numbered(&Kind::ALL, get(row, 1)?)?),
            span: malcast_feeds::Span {
                start: scan.clock(source, get(row, 2)?, is_local),
                end: scan.clock(source, get(row, 3)?, is_local),
                gathering: numbered(&malcast_feeds::CollectionMode::ALL, get(row, 4)?)?,
            },
        })
    };
    select.query_and_then([], read)?.collect()
}
