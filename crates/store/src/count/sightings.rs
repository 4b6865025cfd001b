//! Each sample or indicator once: its first sighting, and its most authoritative label.

use std::cmp::Reverse;

use foldhash::HashMap;
use malcast_feeds::{Kind, Meaning, Seconds, Tlsh};

use super::columns::{Columns, Values};
use super::events::FirstRows;
use super::items::{Item, Record};
use super::scan::{Scan, Take};
use crate::error::Fault;
use crate::row::{self, COLUMNS, Row, WIDTH, get, numbered};
use crate::{Count, identity};

/// Rows between two reports of progress.
const STRIDE: u64 = 1 << 16;

impl Scan<'_> {
    pub(super) fn each_subject<'s>(
        &'s self,
        first_rows: &FirstRows,
        columns: &mut Columns,
        take: &mut Take<'_, 's>,
    ) -> Result<(), Fault> {
        let is_plain = columns.is_empty();
        if is_plain {
            self.each_alone(&mut |item| take(item, columns))?;
        }
        let mut give = |rows: &[&Row]| {
            if let Some(mut item) = self.settle(rows, true)? {
                if !is_plain {
                    item.values = self.values(rows, first_rows, columns)?;
                }
                take(item, columns);
            }
            Ok(())
        };
        if !is_plain {
            let select = format!("SELECT {COLUMNS} FROM sighting WHERE kin IS NULL");
            let (mut select, mut done) = (self.connection.prepare(&select)?, 0);
            for row in select.query_and_then([], Row::read)? {
                self.step(&mut done)?;
                give(&[&row?])?;
            }
        }
        self.each_of_kins(&mut give)
    }

    /// The labels that feeds and tables give the subjects of logs, by the logs' keys for them.
    pub(super) fn labels_from_feeds(&self) -> Result<HashMap<i64, Item<'_>>, Fault> {
        let mut feed_labels = HashMap::default();
        if self.sources.iter().all(|source| source.is_log) {
            return Ok(feed_labels);
        }
        let is_of_log = |row: &Row| {
            self.source(row.source)
                .is_ok_and(|at| self.sources[at].is_log)
        };
        self.each_of_kins(&mut |rows| {
            let feed_rows: Vec<_> = rows.iter().copied().filter(|row| !is_of_log(row)).collect();
            if let Some(item) = self.settle(&feed_rows, false)? {
                feed_labels.extend(rows.iter().map(|row| (row::key(&row.subject), item)));
            }
            Ok(())
        })?;
        Ok(feed_labels)
    }

    /// Most rows have no kin, and need few of their columns.
    fn each_alone<'s>(&'s self, take: &mut dyn FnMut(Item<'s>)) -> Result<(), Fault> {
        let wants_more = self.count == Count::Variants
            || self.is_for_listing
            || self.zone.is_some()
            || self
                .counted()
                .any(|(_, source)| source.delays_from.is_some());
        let more = if wants_more {
            ", tlsh, local, reported, id"
        } else {
            ""
        };
        let mut select = self.connection.prepare(&format!(
            "SELECT source << 2 | kind, seen, label{more} FROM sighting WHERE kin IS NULL"
        ))?;
        let (mut rows, mut done) = (select.query([])?, 0);
        let mut run: Option<(i64, usize, Kind)> = None;
        while let Some(row) = rows.next()? {
            self.step(&mut done)?;
            // Rows come in long runs of one source and kind.
            let origin: i64 = get(row, 0)?;
            let (_, source, kind) = match run {
                Some(same @ (last, ..)) if last == origin => same,
                _ => *run.insert((
                    origin,
                    self.source(origin >> 2)?,
                    numbered(&Kind::ALL, origin & 3)?,
                )),
            };
            if !self.is_counted[source] {
                continue;
            }
            let (index, entry) = self.resolved_labels.get(get(row, 2)?)?;
            let mut item = Item::new(kind, get(row, 1)?, source, &entry.meaning);
            item.meaning = Some(index);
            if wants_more {
                let is_local = get(row, 4)?;
                let clock = |time| self.clock(source, time, is_local);
                item.tlsh = get::<Option<_>>(row, 3)?.map(Tlsh);
                item.seen = item.seen.map(clock);
                item.reported = get::<Option<_>>(row, 5)?.map(clock);
                item.record = Record::Sighting(get(row, 6)?);
            }
            take(item);
        }
        Ok(())
    }

    /// Gives the rows of each subject that has several.
    fn each_of_kins(
        &self,
        take: &mut dyn FnMut(&[&Row]) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut select = self.connection.prepare(&format!(
            "SELECT {COLUMNS}, kin FROM sighting WHERE kin IS NOT NULL ORDER BY kin"
        ))?;
        let mut rows = select.query([])?;
        let (mut kin, mut members, mut done) = (None, Vec::new(), 0);
        loop {
            self.step(&mut done)?;
            let row = rows.next()?;
            let next: Option<i64> = row.map(|row| get(row, WIDTH)).transpose()?;
            if std::mem::replace(&mut kin, next) != next && !members.is_empty() {
                (identity::subjects(&members).iter()).try_for_each(|subject| take(subject))?;
                members.clear();
            }
            match row {
                Some(row) => members.push(Row::read(row)?),
                None => return Ok(()),
            }
        }
    }

    /// A row's rank as the first sighting: the least is first.
    fn rank(&self, row: &Row) -> Result<(bool, bool, Option<Seconds>, usize), Fault> {
        let source = self.source(row.source)?;
        let seen = row.seen.map(|seen| self.clock(source, seen, row.is_local));
        Ok((!self.is_counted[source], seen.is_none(), seen, source))
    }

    /// The counted sources date a subject, unless they give no date; every source may label it.
    fn settle(&self, rows: &[&Row], must_count: bool) -> Result<Option<Item<'_>>, Fault> {
        let (mut dates, mut words) = (Vec::new(), Vec::new());
        for row in rows {
            let (rank, entry) = (self.rank(row)?, self.resolved_labels.get(row.label)?.1);
            dates.push((rank, row));
            let (source, meaning) = (rank.3, &entry.meaning);
            let rank = (
                entry.authority,
                source,
                Reverse(row.stated),
                &meaning.family,
                row.label,
            );
            words.push((rank, meaning));
        }
        let first = dates.iter().min_by_key(|(rank, _)| *rank);
        let Some(&((_, _, seen, source), first)) =
            first.filter(|(rank, _)| !(rank.0 && must_count))
        else {
            return Ok(None);
        };
        let seen = seen.or_else(|| dates.iter().filter_map(|(rank, _)| rank.2).min());
        words.sort_by_key(|(rank, _)| *rank);
        let meanings = || words.iter().map(|(_, meaning)| *meaning);
        let best = meanings()
            .find(|meaning| meaning.family.is_some())
            .unwrap_or(words[0].1);
        let mut item = Item::new(first.subject.kind(), seen, source, best);
        let outranking = meanings().take_while(|meaning| !std::ptr::eq(*meaning, best));
        item.given_type = (outranking.filter_map(given_type).next())
            .or(item.malware_type(self.namer))
            .or_else(|| meanings().find_map(given_type));
        item.given_severity = meanings().find_map(|meaning| meaning.severity.as_deref());
        item.variant = meanings()
            .filter(|meaning| meaning.family == best.family)
            .find_map(|meaning| meaning.variant.as_deref());
        item.tlsh = rows.iter().filter_map(|row| row.tlsh).max();
        let counted = dates.iter().filter(|(rank, _)| !rank.0 && rank.2.is_some());
        let known = counted.map(|(rank, row)| {
            let reported = row
                .reported
                .map(|time| self.clock(rank.3, time, row.is_local));
            reported.or(rank.2)
        });
        let is_late = first.reported.is_some();
        item.reported = known.min().flatten().filter(|_| is_late);
        item.record = Record::Sighting(first.id);
        Ok(Some(item))
    }

    /// Each column has its value from the earliest sighting that gives one.
    fn values(
        &self,
        rows: &[&Row],
        first_rows: &FirstRows,
        columns: &mut Columns,
    ) -> Result<Values, Fault> {
        let mut ranked = Vec::with_capacity(rows.len());
        for row in rows {
            ranked.push(((self.rank(row)?, Reverse(row.stated), &row.columns), row));
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        let mut all = Values::default();
        for (((.., source), ..), row) in ranked {
            let values = match &row.columns {
                Some(stored) => columns.of_sighting(self.connection, stored)?,
                None => (first_rows.get(&(source, row::key(&row.subject))))
                    .map_or_else(Values::default, |(_, values)| *values),
            };
            let lacking = all.iter_mut().zip(values).filter(|(slot, _)| **slot == 0);
            lacking.for_each(|(slot, value)| *slot = value);
        }
        Ok(all)
    }

    fn step(&self, done: &mut u64) -> Result<(), Fault> {
        *done += 1;
        if done.is_multiple_of(STRIDE) {
            self.progress.advance(STRIDE)?;
        }
        Ok(())
    }
}

fn given_type(meaning: &Meaning) -> Option<&str> {
    meaning.malware_type.as_deref()
}
