//! The corpus of the samples that a model keeps.

use std::sync::Arc;

use malcast_learn::Values;

use super::{Corpus, CorpusBuilder, Source};
use crate::collection::Collection;
use crate::tables::{FeatureColumn, FeatureTable};
use crate::{Content, Error, Sketch, View, Workers};

impl Corpus {
    /// Its members are the records, in order. `workers` read those that still have a file.
    pub(crate) fn of_collection(
        collection: Collection,
        workers: Arc<dyn Workers>,
    ) -> Result<Self, Error> {
        let weights = Vec::from_iter(collection.records.iter().map(|it| it.sample.weight));
        if let Some(table) = table_of(&collection)? {
            return Ok(Self::of_table(table, None).0.weighted(|id| weights[id]));
        }
        let sizes = collection.views.iter().filter_map(|it| it.sketch_size);
        let sketch_size = sizes.fold(Sketch::size_for(collection.records.len()), usize::min);
        let mut builder = CorpusBuilder::new(None);
        for (id, record) in collection.records.iter().enumerate() {
            builder.add_record(id, record, sketch_size);
        }
        let (members, families, _) = builder.finish();
        let corpus = Self {
            members,
            families,
            sketch_size,
            source: Source::Kept(collection, workers),
        };
        Ok(corpus.weighted(|id| weights[id]))
    }
}

/// The rows of a table are kept whole, so they make that table again.
fn table_of(collection: &Collection) -> Result<Option<FeatureTable>, Error> {
    let Some(view) = collection.view(View::Table) else {
        return Ok(None);
    };
    let column = |(content, _): (Content, _)| FeatureColumn {
        name: content.heading(View::Table),
        values: Values::default(),
    };
    let mut table = FeatureTable {
        columns: view.features.contents().into_iter().map(column).collect(),
        ..FeatureTable::default()
    };
    for record in &collection.records {
        let row = record.view(View::Table).ok_or(Error::UNSOUND_MODEL)?;
        let values = row.row.values(table.columns.len())?;
        (table.columns.iter_mut().zip(values)).for_each(|(it, value)| it.values.push(value));
        table.ids.push(record.sample.name.clone());
        table.families.push(Some(record.family.clone()));
        table.first_seen.push(record.sample.first_seen);
        table.groups.push(record.sample.group.clone());
    }
    Ok(Some(table))
}
