//! One sample, as a model's features describe it.

use malcast_samples::{Handle, Wanted};
use serde::{Deserialize, Serialize};

use crate::content::{KeyKind, Sampling};
use crate::features::ViewVectorizer;
use crate::file::stored::Row;
use crate::{Error, Sketch, TrainingSample, Vectorizer, View};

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

impl Vectorizer {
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
