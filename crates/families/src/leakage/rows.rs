//! What stands for a table's row, whatever the order of its columns.

use foldhash::HashMap;
use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Subject;
use crate::Sketch;
use crate::sketch::Sketcher;
use crate::tables::FeatureColumn;

/// So many of a row's values stand for it.
const ROW_SKETCH: usize = 128;

pub(super) struct RowSketch {
    pub(super) content: u64,
    /// Of the values that differ from their column's median, so that constants count for nothing.
    pub(super) sketch: Sketch,
}

/// One for each subject, or none if they are files. The first table's rows give the medians.
pub(super) fn row_sketches(subjects: &[Subject<'_>]) -> Vec<RowSketch> {
    let name = |column: &FeatureColumn| xxh3_64(column.name.to_lowercase().as_bytes());
    let (mut medians, mut row_sketches) = (HashMap::default(), Vec::new());
    for part in subjects.chunk_by(|one, next| std::ptr::eq(one.corpus, next.corpus)) {
        let Some(table) = part[0].corpus.table() else {
            break;
        };
        if row_sketches.is_empty() {
            let columns = table.columns.par_iter();
            medians = columns
                .map(|column| {
                    (
                        name(column),
                        median(part.iter().map(|row| column.values[row.index])).unwrap_or(0.0),
                    )
                })
                .collect();
        }
        let known = |column| Some((name(column), *medians.get(&name(column))?, &column.values));
        let columns: Vec<_> = table.columns.iter().filter_map(known).collect();
        row_sketches.par_extend(part.par_iter().map(|subject| {
            let (mut content, mut sketcher) = (0u64, Sketcher::new(ROW_SKETCH));
            for &(name, median, values) in &columns {
                let value = values[subject.index];
                if value != median {
                    let key = xxh3_64_with_seed(&value.to_le_bytes(), name);
                    content = content.wrapping_add(key);
                    if !value.is_nan() {
                        sketcher.push_key(key);
                    }
                }
            }
            RowSketch {
                content,
                sketch: sketcher.finish(),
            }
        }));
    }
    row_sketches
}

/// Of the values that are not missing.
pub(crate) fn median(values: impl Iterator<Item = f32>) -> Option<f32> {
    let mut known: Vec<f32> = values.filter(|value| !value.is_nan()).collect();
    let middle = known.len() / 2;
    (!known.is_empty()).then(|| *known.select_nth_unstable_by(middle, f32::total_cmp).1)
}
