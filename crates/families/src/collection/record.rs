//! One sample, as a model's features describe it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use malcast_progress::Progress;
use malcast_samples::{Handle, Wanted};
use serde::{Deserialize, Serialize};

use crate::content::{KeyKind, Sampling};
use crate::features::{ViewMeasure, ViewVectorizer};
use crate::file::stored::Row;
use crate::passes::{Job, SentModel};
use crate::tables::FeatureTable;
use crate::{Corpus, Error, Model, Pass, Sketch, Task, TrainingSample, Vectorizer, View};

#[derive(Debug, Clone)]
pub(crate) struct Record {
    /// Its number for the family is not used.
    pub(crate) sample: TrainingSample,
    pub(crate) family: String,
    pub(crate) is_packed: bool,
    pub(crate) views: Vec<ViewRecord>,
    /// Its index among the samples of the model that is updated, unless it is new.
    pub(crate) origin: Option<usize>,
    pub(crate) file: Option<Handle>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ViewRecord {
    pub(crate) view: View,
    pub(crate) row: Row,
    pub(crate) sketch: Sketch,
    /// Of each kind, ascending.
    pub(crate) keys: Vec<(KeyKind, Vec<u64>)>,
}

impl Record {
    pub(crate) fn view(&self, view: View) -> Option<&ViewRecord> {
        self.views.iter().find(|it| it.view == view)
    }

    /// The keys that a sampling takes, ascending.
    pub(crate) fn keys(&self, sampling: Sampling) -> &[u64] {
        let mut kinds = self.view(sampling.view).into_iter().flat_map(|it| &it.keys);
        let keys = kinds.find(|it| it.0 == sampling.kind);
        let keys = keys.map_or(&[][..], |it| &it.1);
        &keys[..keys.partition_point(|&key| key <= sampling.limit)]
    }
}

impl Model {
    /// The views of some members of a corpus. One that has none of the model's has none here.
    pub(super) fn describe(
        &self,
        corpus: &Corpus,
        members: &[usize],
        progress: &Progress,
    ) -> Result<Vec<Vec<ViewRecord>>, Error> {
        if let Some(table) = corpus.table() {
            return self.vectorizer().record_rows(table, members);
        }
        let pass = Pass(Job::Records(SentModel(Cow::Borrowed(self))));
        let (mut records, tasks) = (BTreeMap::new(), corpus.tasks(members));
        progress.stage("Computing features", tasks.len() as u64);
        if let Some(workers) = corpus.workers() {
            records = workers.run(&pass, &tasks, progress)?.records;
        }
        let of_task = |task: &Task| records.remove(&task.id).unwrap_or_default();
        Ok(tasks.iter().map(of_task).collect())
    }
}

impl Vectorizer {
    /// A column that only these rows lack would tell them from the others, so all are needed.
    fn record_rows(
        &self,
        table: &FeatureTable,
        rows: &[usize],
    ) -> Result<Vec<Vec<ViewRecord>>, Error> {
        let (measure, missing) = self.measure_table(table)?;
        if !missing.is_empty() {
            return Err(Error::TooFewColumns {
                name: table.name.clone(),
                missing,
                columns: self.headings().len(),
            });
        }
        let record = |measure: ViewMeasure| ViewRecord {
            view: View::Table,
            row: Row::new(&measure.row.values),
            sketch: Sketch::default(),
            keys: Vec::new(),
        };
        let views = |&row: &usize| {
            measure(row)
                .views
                .into_iter()
                .flatten()
                .map(record)
                .collect()
        };
        Ok(rows.iter().map(views).collect())
    }

    /// Reads a sample once, for all that a model keeps of it.
    pub(crate) fn record(&self, handle: &Handle) -> Result<Vec<ViewRecord>, Error> {
        let reading = self.read(handle, self.request(Wanted::empty())?)?;
        let of_view = |part: &ViewVectorizer| {
            let sketch = |size| reading.sketch(part.view(), size);
            let keys = part.content.iter().map(|index| index.sampling);
            Ok(ViewRecord {
                view: part.view(),
                row: Row::new(&part.features.row(&reading)?.values),
                sketch: part.sketch_size().map(sketch).unwrap_or_default(),
                keys: Vec::from_iter(keys.map(|it| (it.kind, it.distinct_keys(&reading)))),
            })
        };
        let having = self.parts.iter().filter(|part| reading.has(part.view()));
        having.map(of_view).collect()
    }
}
