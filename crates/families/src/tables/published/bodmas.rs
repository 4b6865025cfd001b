//! BODMAS: EMBER's vectors in `NAME.npz`, and a row for each in `NAME_metadata.csv`.

use std::path::{Path, PathBuf};

use malcast_names::BENIGN;
use malcast_progress::Progress;
use malcast_source::{Stream, name_of};
use malcast_table::Error;

use super::npy::Array;
use super::rows::{Rows, SparseRow, Wanted, advance};
use super::version::Version;
use crate::tables::{FeatureTable, Label, LabelsError, TableOptions, read_labels};

pub(super) fn metadata_of(npz: &Path) -> PathBuf {
    let mut name = npz.file_stem().unwrap_or_default().to_owned();
    name.push("_metadata.csv");
    npz.with_file_name(name)
}

pub(super) fn read(
    npz: &Path,
    options: &TableOptions,
    is_wanted: &Wanted<'_>,
    progress: &Progress,
) -> Result<FeatureTable, Error> {
    let (name, metadata) = (name_of(npz), metadata_of(npz));
    let mut streams = malcast_source::open(npz)?;
    let mut take = |member| {
        let is_member = |stream: &mut Stream| stream.name.ends_with(member);
        streams.extract_if(.., is_member).next()
    };
    let (Some(vectors), Some(verdicts)) = (take("!X.npy"), take("!y.npy")) else {
        let cause = "it lacks the arrays `X` and `y`, which BODMAS has. SOREL's arrays have no \
            hashes or dates; docs/datasets.md shows how to convert its database";
        return Err(Error::of(&name, cause));
    };
    if !metadata.exists() {
        let metadata = name_of(&metadata);
        let cause = format!("its hashes, dates and families are needed; put them in {metadata}");
        return Err(Error::of(&name, cause));
    }
    let (labels, _) = read_labels(&metadata, options).map_err(|error| match error {
        LabelsError::NoColumn(cause) | LabelsError::Table(cause) => cause,
    })?;
    read_arrays(&name, [vectors, verdicts], labels, is_wanted, progress)
}

/// Joins `X`, `y` and the labels by their order. `y` is 0 for a benign sample.
pub fn read_arrays(
    name: &str,
    [vectors, verdicts]: [Stream; 2],
    labels: Vec<Label>,
    is_wanted: &Wanted<'_>,
    progress: &Progress,
) -> Result<FeatureTable, Error> {
    let (mut vectors, mut verdicts) = (Array::open(vectors)?, Array::open(verdicts)?);
    let names = Version::Two.names();
    let (count, width) = (labels.len(), names.len());
    for (array, shape) in [(&vectors, &[count, width][..]), (&verdicts, &[count])] {
        if array.shape != shape {
            let found = &array.shape;
            let cause = format!(
                "its shape is {found:?}, and not {shape:?}; it needs a row for each of the metadata's, and `X` needs EMBER's {width} columns"
            );
            return Err(Error::of(&array.name, cause));
        }
    }
    let mut rows = Rows::new(name);
    rows.set_columns(names);
    for (number, (mut label, verdict)) in (1..).zip(labels.into_iter().zip(verdicts.read(count)?)) {
        let fault = |cause: &str| Error::of(name, format!("in row {number}, {cause}"));
        if verdict == 0.0 && label.family.get_or_insert_with(|| BENIGN.into()) != BENIGN {
            return Err(fault(
                "`y` is benign, but the metadata has a family; put both in one order",
            ));
        }
        let values = SparseRow::new(&vectors.read(width)?);
        let values = values.map_err(|cause| fault(&cause))?;
        let values = is_wanted(&label).then_some(values);
        rows.push(label, values);
        advance(progress, name, 1)?;
    }
    vectors.finish()?;
    verdicts.finish()?;
    rows.finish()
}
