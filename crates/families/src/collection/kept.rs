//! The records in a model's file: each view's rows, and the holders of each key.
//!
//! The sketches are in the model's index of them already.

use super::{Collection, CollectionView, Record, ViewRecord};
use crate::file::stored::{self, Row};
use crate::{Dataset, Error, Model};

impl Row {
    pub(crate) fn new(values: &[f32]) -> Self {
        let mut next = 0;
        let cells = (0..).zip(values).filter(|it| it.1.to_bits() != 0);
        let cells = cells.map(|(column, &value): (u32, _)| {
            let zeros = column - std::mem::replace(&mut next, column + 1);
            (zeros, (value != 1.0).then_some(value))
        });
        let bytes = postcard::to_stdvec(&Vec::from_iter(cells));
        Self(bytes.expect("a list of known length").into_boxed_slice())
    }

    pub(crate) fn values(&self, width: usize) -> Result<Vec<f32>, Error> {
        let cells = postcard::from_bytes::<Vec<(u32, Option<f32>)>>(&self.0);
        let mut values = vec![0.0; width];
        let mut rest = values.iter_mut();
        for (zeros, value) in cells.map_err(|_| Error::UNSOUND_MODEL)? {
            *rest.nth(zeros as usize).ok_or(Error::UNSOUND_MODEL)? = value.unwrap_or(1.0);
        }
        Ok(values)
    }
}

/// `entries` are keys with one of their holders each, in the order of the keys.
pub(crate) fn postings(entries: &[(u64, u32)]) -> stored::Postings {
    let mut last = 0;
    let lists = entries.chunk_by(|one, next| one.0 == next.0);
    let (steps, counts) = lists
        .map(|it| {
            (
                it[0].0 - std::mem::replace(&mut last, it[0].0),
                it.len() as u32,
            )
        })
        .unzip();
    stored::Postings {
        steps,
        counts,
        holders: entries.iter().map(|it| it.1).collect(),
    }
}

/// The keys of each of so many samples, ascending.
fn keys_by_sample(postings: &stored::Postings, samples: usize) -> Option<Vec<Vec<u64>>> {
    let (mut keys, mut key) = (vec![Vec::new(); samples], 0u64);
    let mut holders = postings.holders.iter();
    for (&step, &count) in postings.steps.iter().zip(&postings.counts) {
        key = key.checked_add(step)?;
        for _ in 0..count {
            keys.get_mut(*holders.next()? as usize)?.push(key);
        }
    }
    Some(keys)
}

impl Model {
    /// The keys of all training samples, for one view and kind of key by their indexes, if it keeps them.
    pub(crate) fn training_keys(&self, view: usize, kind: usize) -> impl Iterator<Item = u64> {
        let postings = self
            .kept()
            .and_then(|it| it.views.get(view)?.postings.get(kind));
        let steps = postings.into_iter().flat_map(|it| &it.steps);
        steps.scan(0u64, |key, &step| {
            *key = key.checked_add(step)?;
            Some(*key)
        })
    }
}

impl Dataset {
    /// What a model of it has to keep in order to be updated.
    pub(crate) fn into_kept(self) -> stored::Collection {
        let view = |rows: crate::dataset::ViewRows| {
            // On this thread, which can reuse the memory that learning has freed.
            let indices = 0..rows.matrix.len();
            stored::CollectionView {
                rows: indices.map(|it| Row::new(&rows.matrix.row(it))).collect(),
                postings: rows.postings,
            }
        };
        stored::Collection {
            packed: self.packed,
            unlearned: 0,
            views: self.views.into_iter().map(view).collect(),
        }
    }
}

impl Collection {
    pub(crate) fn of(model: &Model) -> Result<Self, Error> {
        let kept = model.kept().ok_or(Error::NoCollection)?;
        Self::from_stored(model, kept).ok_or(Error::UNSOUND_MODEL)
    }

    fn from_stored(model: &Model, kept: &stored::Collection) -> Option<Self> {
        let vectorizer = model.vectorizer();
        let record = |(index, sample): (usize, &crate::TrainingSample)| {
            Some(Record {
                sample: sample.clone(),
                family: model.families()[sample.family.index()].clone(),
                is_packed: *kept.packed.get(index)?,
                views: Vec::new(),
                origin: Some(index),
                file: None,
            })
        };
        let records = vectorizer.samples.iter().enumerate().map(record);
        let mut records: Vec<Record> = records.collect::<Option<_>>()?;
        let mut views = Vec::new();
        for (index, part) in vectorizer.parts.iter().enumerate() {
            let kept = kept.views.get(index)?;
            let keys = (0..part.content.len())
                .map(|index| keys_by_sample(kept.postings.get(index)?, part.samples.len()));
            let mut keys: Vec<_> = keys.collect::<Option<_>>()?;
            for (row, &sample) in part.samples.iter().enumerate() {
                let keys = part.content.iter().zip(&mut keys);
                let keys = keys.map(|it| (it.0.sampling.kind, std::mem::take(&mut it.1[row])));
                records[sample as usize].views.push(ViewRecord {
                    view: part.view(),
                    row: kept.rows.get(row)?.clone(),
                    sketch: part.sketch_of(row),
                    keys: keys.collect(),
                });
            }
            let content = part.content.iter();
            views.push(CollectionView {
                features: part.features.clone(),
                sketch_size: part.sketch_size(),
                content: Vec::from_iter(content.map(|it| (it.sampling, it.runs().clone()))),
            });
        }
        Some(Self {
            unwraps: vectorizer.unwraps,
            views,
            records,
        })
    }
}
