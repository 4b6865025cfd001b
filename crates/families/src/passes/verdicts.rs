//! Classifying many samples: files as a pass, and the rows of a table on this machine.

use std::borrow::Cow;
use std::collections::BTreeMap;

use malcast_progress::Progress;
use malcast_samples::Handle;
use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::{Job, Pass, Task, Workers};
use crate::tables::FeatureTable;
use crate::{Error, Measured, Model, Verdict, VerdictOptions, Warnings};

impl Model {
    /// The verdict on each sample that can be read, by its index.
    pub fn classify_files(
        &self,
        samples: &[Handle],
        options: &VerdictOptions,
        workers: &dyn Workers,
        progress: &Progress,
    ) -> Result<(BTreeMap<usize, Verdict>, Warnings), Error> {
        let tasks = Vec::from_iter(samples.iter().enumerate().map(Task::new));
        progress.stage("Classifying", tasks.len() as u64);
        let pass = Pass(Job::Verdicts(SentModel(Cow::Borrowed(self)), *options));
        let mut partial = workers.run(&pass, &tasks, progress)?;
        let warnings = Warnings {
            unreadable: partial.take_failures(partial.verdicts.done.len(), &tasks)?,
            ..Warnings::default()
        };
        Ok((partial.verdicts.done, warnings))
    }

    /// The verdict on each row of a table, which has to have half of the model's columns.
    pub fn classify_rows(
        &self,
        table: &FeatureTable,
        options: &VerdictOptions,
        progress: &Progress,
    ) -> Result<(Vec<Verdict>, Warnings), Error> {
        let (measure, missing) = self.vectorizer().measure_table(table)?;
        let (name, columns) = (table.name.clone(), self.vectorizer().headings().len());
        if 2 * missing.len() > columns {
            return Err(Error::TooFewColumns {
                name,
                missing,
                columns,
            });
        }
        let rows = table.ids.len();
        progress.stage("Classifying", rows as u64);
        let classify = |batch: Vec<Measured>| {
            progress.advance(batch.len() as u64)?;
            Ok(self.classify_measured(&batch, options))
        };
        let batches = (0..rows)
            .into_par_iter()
            .map(&measure)
            .chunks(self.batch_size(rows));
        let batches: Vec<_> = batches.map(classify).collect::<Result<_, Error>>()?;
        let mut warnings = Warnings::default();
        let what = format!("{name}: columns of the model that it lacks, taken as missing");
        warnings.count(&what, missing);
        Ok((batches.into_iter().flatten().collect(), warnings))
    }
}

/// A model, which goes to other processes as its file, without the samples that it keeps.
#[derive(Debug, Clone)]
pub(crate) struct SentModel<'a>(pub(crate) Cow<'a, Model>);

impl Serialize for SentModel<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0.to_bytes_for_inference())
    }
}

impl<'de> Deserialize<'de> for SentModel<'_> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let model = Model::from_bytes(&serde_bytes::ByteBuf::deserialize(deserializer)?);
        Ok(Self(Cow::Owned(model.map_err(de::Error::custom)?)))
    }
}

/// Verdicts by the ids of their tasks, and the samples that wait for a batch to fill.
#[derive(Default)]
pub(crate) struct Verdicts {
    pub(super) done: BTreeMap<usize, Verdict>,
    pub(super) waiting: (Vec<usize>, Vec<Measured>),
}

impl Verdicts {
    pub(super) fn classify_waiting(&mut self, model: &Model, options: &VerdictOptions) {
        let (ids, measured) = std::mem::take(&mut self.waiting);
        self.done.extend(
            ids.into_iter()
                .zip(model.classify_measured(&measured, options)),
        );
    }
}

/// As JSON, since a verdict leaves out its empty fields, which postcard cannot follow.
impl Serialize for Verdicts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&serde_json::to_string(&self.done).map_err(ser::Error::custom)?)
    }
}

impl<'de> Deserialize<'de> for Verdicts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let done = serde_json::from_str(&String::deserialize(deserializer)?);
        Ok(Self {
            done: done.map_err(de::Error::custom)?,
            ..Self::default()
        })
    }
}
