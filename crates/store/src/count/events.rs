//! The rows of users' tables, as items.

use foldhash::HashMap;
use malcast_feeds::Seconds;

use super::columns::{Columns, Values};
use super::items::{Item, Record};
use super::scan::{Scan, Take};
use crate::blocks::{StoredEvent, blocks_of};
use crate::error::Fault;

/// For a source's index and a subject's key, the time and the values of its earliest row.
pub(super) type FirstRows = HashMap<(usize, i64), (Seconds, Values)>;

impl Scan<'_> {
    /// An event keeps its own family. If it has none, it takes that of its subject from a feed or
    /// a table of labels.
    pub(super) fn each_event<'s>(
        &'s self,
        columns: &mut Columns,
        take: &mut Take<'_, 's>,
    ) -> Result<(), Fault> {
        let feed_labels = self.labels_from_feeds()?;
        for (source, _) in self.counted() {
            self.each_row(
                source,
                !feed_labels.is_empty(),
                columns,
                &mut |event, mut item, columns| {
                    if let Some(named) = item
                        .family
                        .map_or_else(|| feed_labels.get(&event.subject), |_| None)
                    {
                        (item.family, item.variant, item.meaning) =
                            (named.family, named.variant, None);
                        item.given_type = item.given_type.or(named.given_type);
                        item.given_severity = item.given_severity.or(named.given_severity);
                    }
                    take(item, columns);
                },
            )?;
        }
        Ok(())
    }

    /// Where first sightings are counted, each such row is a sample of its own. The other rows
    /// give their subjects' values, if any are wanted.
    pub(super) fn each_row_without_subject<'s>(
        &'s self,
        columns: &mut Columns,
        take: &mut Take<'_, 's>,
    ) -> Result<FirstRows, Fault> {
        let (mut first_rows, wants_values) = (FirstRows::default(), !columns.is_empty());
        for source in
            (0..self.sources.len()).filter(|&index| wants_values || self.is_counted[index])
        {
            self.each_row(source, true, columns, &mut |event, item, columns| {
                if event.subject == 0 && self.is_counted[source] {
                    take(item, columns);
                } else if event.subject != 0 && wants_values {
                    let row = (item.seen.unwrap_or(Seconds::MAX), item.values);
                    let first = first_rows.entry((source, event.subject)).or_insert(row);
                    // Rows of one time are ordered by their texts, not by the order of files.
                    let rank = |(seen, values): &(Seconds, Values)| {
                        (*seen, values.map(|value| columns.text(value)))
                    };
                    if row.0 <= first.0 && rank(&row) < rank(first) {
                        *first = row;
                    }
                }
            })?;
        }
        Ok(first_rows)
    }

    /// Every row of a source that is not benign.
    fn each_row<'s>(
        &'s self,
        source: usize,
        wants_subjects: bool,
        columns: &mut Columns,
        take: &mut dyn FnMut(&StoredEvent, Item<'s>, &Columns),
    ) -> Result<(), Fault> {
        for block in blocks_of(self.connection, self.sources[source].id)? {
            self.progress.advance(block.size as u64)?;
            let values = columns.of_block(self.connection, &block)?;
            for (index, event) in block
                .read_events(self.connection, wants_subjects)?
                .iter()
                .enumerate()
            {
                let (meaning, entry) = self.resolved_labels.get(event.label)?;
                if entry.is_benign {
                    continue;
                }
                let clock =
                    |time| (time != 0).then(|| self.clock(source, time, Some(event.is_local)));
                let item = Item {
                    reported: clock(event.reported),
                    meaning: Some(meaning),
                    weight: event.count,
                    values: values.get(index).copied().unwrap_or_default(),
                    record: Record::Event(block.id, index as u32),
                    ..Item::new(event.kind, clock(event.seen), source, &entry.meaning)
                };
                take(event, item, columns);
            }
        }
        Ok(())
    }
}
