//! The meaning of every label in the store, worked out once for a count.

use foldhash::HashMap;
use malcast_feeds::{Authority, Family, Label, Meaning, Namer};
use malcast_progress::Progress;
use rayon::prelude::*;
use rusqlite::Connection;

use crate::error::Fault;
use crate::row::get;

/// Labels read from the file, and then named side by side.
const CHUNK: usize = 4096;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Entry {
    pub authority: Authority,
    pub meaning: Meaning,
    pub is_benign: bool,
}

pub(crate) struct ResolvedLabels {
    indices: HashMap<i64, u32>,
    entries: Vec<Entry>,
    /// Whether any report has a name from the chosen engine, if one is chosen and there are reports.
    pub has_engine: Option<bool>,
}

impl ResolvedLabels {
    pub fn read(
        connection: &Connection,
        namer: &Namer,
        progress: &Progress,
    ) -> Result<Self, Fault> {
        let mut resolved_labels = Self {
            indices: HashMap::default(),
            entries: Vec::new(),
            has_engine: None,
        };
        let mut distinct: HashMap<Entry, u32> = HashMap::default();
        let mut select = connection.prepare("SELECT id, body FROM label")?;
        let mut labels = select
            .query_and_then([], |row| {
                Ok::<(i64, String), Fault>((get(row, 0)?, get(row, 1)?))
            })?
            .peekable();
        while labels.peek().is_some() {
            progress.check()?;
            let chunk = labels.by_ref().take(CHUNK).collect::<Result<Vec<_>, _>>()?;
            let name = |(id, body): &(i64, String)| {
                let label: Label = serde_json::from_str(body).map_err(Fault::damaged)?;
                Ok((
                    *id,
                    Entry {
                        authority: label.authority,
                        meaning: namer.meaning(&label),
                        is_benign: label.is_benign(),
                    },
                    namer.has_engine(&label),
                ))
            };
            for (id, entry, has_engine) in chunk
                .par_iter()
                .map(name)
                .collect::<Result<Vec<_>, Fault>>()?
            {
                resolved_labels.has_engine = resolved_labels.has_engine.max(has_engine);
                let index = distinct.entry(entry).or_insert_with_key(|entry| {
                    resolved_labels.entries.push(entry.clone());
                    resolved_labels.entries.len() as u32 - 1
                });
                resolved_labels.indices.insert(id, *index);
            }
        }
        Family::spell_alike(
            resolved_labels
                .entries
                .iter_mut()
                .filter_map(|entry| entry.meaning.family.as_mut())
                .collect(),
        );
        Ok(resolved_labels)
    }

    /// A label's index among the distinct meanings, and its entry.
    #[inline]
    pub fn get(&self, label: i64) -> Result<(u32, &Entry), Fault> {
        let index = *self
            .indices
            .get(&label)
            .ok_or_else(|| Fault::damaged("a sighting's label is missing"))?;
        Ok((index, &self.entries[index as usize]))
    }
}
