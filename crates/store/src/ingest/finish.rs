//! Once a file is read, it is compared with the earlier ones and accounted for.

use std::ops::Range;

use malcast_feeds::{Reading, Seconds};

use super::copies::{Merged, NewTable};
use super::import::Import;
use super::target::Target;
use super::{corrections, keys, spans};
use crate::error::Fault;

/// What became of the records of one import.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Changes {
    /// Samples, indicators and rows of a log that the store did not have.
    pub new: u64,
    /// Known ones that got an earlier date, another label, or a link between their hashes.
    pub updated: u64,
    /// Records that told nothing new, repeats within a feed among them.
    pub known: u64,
    /// Subjects to which a table gave two names, neither later than the other.
    pub conflicts: u64,
}

/// The account of one import.
#[derive(Debug, Clone)]
pub struct Imported {
    /// Its number in the store, if it had any record; see [`Writer::source_of`](crate::Writer::source_of).
    pub id: Option<i64>,
    pub reading: Reading,
    pub changes: Changes,
    /// The time between the source's last export and this one, where that is a gap in collection.
    pub gap: Option<(Seconds, Seconds)>,
    /// Other sources that have the same rows, which are now counted in both.
    pub similar: Vec<String>,
}

impl Import<'_> {
    /// `None` if the file is another table than the one that its source's name stands for.
    pub fn finish(mut self, reading: Reading) -> Result<Option<Imported>, Fault> {
        let mut imported = Imported {
            id: self.target.map(|target| target.import),
            reading,
            changes: Changes::default(),
            gap: None,
            similar: Vec::new(),
        };
        if let Some(target) = self.target {
            let mut held = std::mem::take(&mut self.held);
            self.add_rows(target, &mut held)?;
            let Some(merged) = self.merge(target, &imported.reading)? else {
                return Ok(None);
            };
            if let Some(span) = imported.reading.span {
                imported.gap = spans::gap_before(self.connection, merged.source, span)?;
            }
            self.link()?;
            corrections::apply(self.connection, merged.source, &merged.replaced)?;
            spans::add(self.connection, merged.source, &imported.reading)?;
            imported.changes = self.count_changes(&merged, imported.reading.is_log);
            imported.similar = merged.similar;
        }
        self.connection.execute_batch("RELEASE import")?;
        Ok(Some(imported))
    }

    /// Describes the import and its source, and compares the file with the earlier ones.
    fn merge(&self, target: Target, reading: &Reading) -> Result<Option<Merged>, Fault> {
        let (connection, span) = (&*self.connection, reading.span);
        let (first, last): (Option<Seconds>, Option<Seconds>) = connection.query_row(
            "SELECT min(first), max(last) FROM event_block WHERE import = ?",
            [target.import],
            |row| Ok((row.get(0)?, row.get(1)?)),
        )?;
        let reach = span.map(|span| span.end).or(last);
        connection.execute(
            "UPDATE import SET file = ?, first = ?, last = ? WHERE id = ?",
            (
                &reading.file,
                first.or(span.map(|span| span.start)),
                last.or(reach),
                target.import,
            ),
        )?;
        connection.execute(
            "UPDATE source SET log = nullif(max(ifnull(log, 0), ?), 0), timezone = ifnull(?, timezone) WHERE id = ?",
            (reading.is_log, reading.timezone.as_ref().map(ToString::to_string), target.source),
        )?;
        let mut merged = Merged {
            source: target.source,
            ..Merged::default()
        };
        if let Some((first, last)) = first.zip(last) {
            let table = NewTable {
                connection,
                progress: self.progress,
                file: &reading.file,
                import: target.import,
                source: target.source,
                first_sighting: if target.is_known { 0 } else { self.first_id },
                extent: first..=last,
                is_counted: &|event| {
                    if reading.is_log {
                        event.seen != 0
                    } else {
                        event.subject == 0
                    }
                },
                benign_labels: &self.benign_labels,
            };
            let Some(found) = table.merge()? else {
                return Ok(None);
            };
            merged = found;
        } else if let Some(span) = span {
            merged.late = spans::late_time(connection, target.source, span)?;
        }
        if self.has_keys {
            keys::keep_one_row_each(connection, target.import, &mut merged)?;
        }
        let late = merged.late.clone().zip(reach);
        self.mark_late(merged.source, late, first.is_some(), reading)?;
        Ok(Some(merged))
    }

    /// Dates the new sightings of a time that an earlier file covered by when this one ends, and
    /// notes from when on the source's delays can be seen.
    fn mark_late(
        &self,
        source: i64,
        late: Option<(Range<Seconds>, Seconds)>,
        mut has_late_rows: bool,
        reading: &Reading,
    ) -> Result<(), Fault> {
        let connection = &*self.connection;
        if reading.has_reported {
            connection.execute("UPDATE source SET delays_from = 0 WHERE id = ?", [source])?;
        }
        let Some((late, now)) = late else {
            return Ok(());
        };
        has_late_rows |= 0 < connection.execute(
            "UPDATE sighting SET reported = ? WHERE id >= ? AND seen >= ? AND seen < ? AND reported IS NULL",
            (now, self.first_id, late.start, late.end),
        )?;
        if has_late_rows {
            connection.execute(
                "UPDATE source SET delays_from = (SELECT min(last) FROM import WHERE source = ?1 AND last > 0)
                 WHERE id = ?1 AND delays_from IS NULL",
                [source],
            )?;
        }
        Ok(())
    }

    /// A log is counted by its rows. Another table is counted by its subjects, and by its rows
    /// that have none.
    fn count_changes(&self, merged: &Merged, is_log: bool) -> Changes {
        let (rows, subjects) = match is_log {
            true => (self.dated_events, Changes::default()),
            false => (self.events_without_subject, self.changes),
        };
        Changes {
            new: subjects.new + rows.saturating_sub(merged.known + merged.updated),
            updated: subjects.updated + merged.updated + merged.withdrawn,
            known: subjects.known + merged.known,
            conflicts: subjects
                .conflicts
                .saturating_sub(merged.replaced.len() as u64),
        }
    }
}
