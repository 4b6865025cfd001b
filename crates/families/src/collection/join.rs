//! The records of two models together.
//!
//! Each model chose features of its own. Only those that both have are kept, since a value that one
//! side lacks would tell a learner which side a sample came from, and no new sample lacks it.

use std::sync::Arc;

use super::{Collection, CollectionView, Record, held_by_none};
use crate::content::Runs;
use crate::file::stored::Row;
use crate::{Error, View};

impl Collection {
    /// Takes over another's views, and gives its records as these views describe them.
    pub(super) fn join(&mut self, mut other: Self) -> Result<Vec<Record>, Error> {
        let is_table = |it: &Self| it.view(View::Table).is_some();
        if is_table(self) != is_table(&other) || self.unwraps != other.unwraps {
            return Err(Error::Update(
                "the two models read samples differently; they must have the same preset, and be both of files or both of tables".into(),
            ));
        }
        for theirs in std::mem::take(&mut other.views) {
            let view = theirs.features.view;
            match self.views.iter_mut().find(|it| it.features.view == view) {
                Some(ours) => join_view(
                    [ours, &mut { theirs }],
                    [&mut self.records, &mut other.records],
                )?,
                None => self.views.push(theirs),
            }
        }
        self.views.sort_by_key(|it| it.features.view);
        other.records.iter_mut().for_each(|it| it.origin = None);
        Ok(other.records)
    }
}

/// Makes the first view describe the records of both.
fn join_view(
    [ours, theirs]: [&mut CollectionView; 2],
    mut records: [&mut Vec<Record>; 2],
) -> Result<(), Error> {
    let view = ours.features.view;
    let (features, columns) = ours.features.shared_with(&theirs.features);
    ours.sketch_size = ours.sketch_size.min(theirs.sketch_size);
    if ours.sketch_size.is_none() && columns[0].is_empty() {
        let cause = format!("the two models share no feature of {}", view.name());
        return Err(Error::Update(cause));
    }
    let widths = [&ours, &theirs].map(|it| it.features.columns().len());
    for ((records, columns), width) in records.iter_mut().zip(columns).zip(widths) {
        let views = records.iter_mut().flat_map(|record| &mut record.views);
        for own in views.filter(|own| own.view == view) {
            let values = own.row.values(width)?;
            own.row = Row::new(&Vec::from_iter(columns.iter().map(|&it| values[it])));
        }
    }
    ours.features = Arc::new(features);

    ours.content.retain_mut(|(sampling, runs)| {
        let same_kind = theirs
            .content
            .iter_mut()
            .find(|it| it.0.kind == sampling.kind);
        let Some((other, other_runs)) = same_kind else {
            return false;
        };
        sampling.limit = sampling.limit.min(other.limit);
        // A run is what all holders of its key share, so it needs the run of each side that has any.
        let confirmed = |runs: &Runs, others: &Runs, holders: &[Record]| {
            let free = held_by_none(runs.keys().collect(), holders.iter(), *sampling);
            let mut runs = runs.clone();
            runs.retain(|key| others.holds(key) || free.binary_search(&key).is_ok());
            runs
        };
        let mut joined = confirmed(runs, other_runs, records[1]);
        joined.merge(confirmed(other_runs, runs, records[0]));
        *runs = joined;
        true
    });
    Ok(())
}
