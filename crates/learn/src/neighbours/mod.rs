//! Nearest neighbours by Manhattan distance between codes.
//!
//! A search first compares coarse rows, which are short enough for all to stay in the cache, and
//! then only each class's most promising rows in full.

mod candidates;
mod distance;
mod selection;

use rayon::prelude::*;

use self::candidates::Candidates;
pub use self::distance::manhattan;
use self::distance::{coarse_sums, coarsen, sums_with_missing};
use self::selection::{quota, widest_lanes};
use crate::codes::Codes;
use crate::constants::Constants;
use crate::shape::Shape;
use crate::stored::{self, COARSE_WIDTH, MISSING};

/// With more lanes than this, a distance could overflow.
const LANE_LIMIT: usize = 4096;

/// The nearest kept row of one class.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ClassNeighbour {
    pub(crate) row: u32,
    /// From 0 to 1, the mean difference over the columns that both rows have. It is 1 if there is
    /// no such row.
    pub(crate) distance: f32,
}

/// The training rows that are kept for comparison.
#[derive(Debug, Clone)]
pub(crate) struct NeighbourIndex {
    lanes: Vec<usize>,
    /// In class order.
    rows: Vec<u32>,
    class_sizes: Vec<usize>,
    codes: Vec<u8>,
    coarse: Vec<u8>,
    has_gaps: bool,
}

impl NeighbourIndex {
    /// `feature_sets` has the feature set of each lane's column.
    pub(crate) fn new(codes: &Codes, feature_sets: &[u8], rows_by_class: &[Vec<usize>]) -> Self {
        let lanes = widest_lanes(codes, feature_sets);
        let quota = quota(rows_by_class);
        let class_sizes: Vec<_> = rows_by_class
            .iter()
            .map(|rows| rows.len().min(quota))
            .collect();
        let thinned = |(rows, &size): (&Vec<usize>, &usize)| -> Vec<_> {
            (0..size)
                .map(|index| rows[index * rows.len() / size] as u32)
                .collect()
        };
        let rows: Vec<_> = rows_by_class
            .iter()
            .zip(&class_sizes)
            .flat_map(thinned)
            .collect();
        let kept = rows
            .par_iter()
            .flat_map_iter(|&row| pick(codes.row(row as usize), &lanes));
        let codes: Vec<_> = kept.collect();
        let coarse = codes.chunks(lanes.len()).flat_map(coarsen).collect();
        Self {
            has_gaps: codes.contains(&MISSING),
            coarse,
            lanes,
            rows,
            class_sizes,
            codes,
        }
    }

    pub(crate) fn to_stored(&self) -> stored::NeighbourIndex {
        let Self {
            lanes,
            rows,
            class_sizes,
            codes,
            coarse,
            has_gaps,
        } = self.clone();
        stored::NeighbourIndex {
            lanes,
            rows,
            class_sizes,
            codes,
            coarse,
            has_gaps,
        }
    }

    pub(crate) fn from_stored(index: stored::NeighbourIndex, shape: Shape) -> Option<Self> {
        let stored::NeighbourIndex {
            lanes,
            rows,
            class_sizes,
            codes,
            coarse,
            has_gaps,
        } = index;
        let total = class_sizes
            .iter()
            .fold(0, |sum: usize, &size| sum.saturating_add(size));
        let is_valid = (1..=LANE_LIMIT).contains(&lanes.len())
            && lanes.iter().all(|&lane| lane < shape.columns)
            && (class_sizes.len(), rows.len()) == (shape.classes, total)
            && (codes.len(), coarse.len()) == (total * lanes.len(), total * COARSE_WIDTH);
        is_valid.then_some(Self {
            lanes,
            rows,
            class_sizes,
            codes,
            coarse,
            has_gaps,
        })
    }

    /// Each class's nearest row, among those that `is_allowed`.
    pub(crate) fn search(
        &self,
        codes: &[u8],
        constants: &Constants,
        is_allowed: impl Fn(usize) -> bool,
    ) -> Vec<ClassNeighbour> {
        let query = pick(codes, &self.lanes);
        let has_gaps = self.has_gaps || query.contains(&MISSING);
        // Coarse rows made of different columns cannot be compared.
        let rough = if has_gaps {
            sums_with_missing(&query, &self.codes)
        } else {
            coarse_sums(&coarsen(&query), self.coarse.as_chunks().0)
        };
        let most = u32::from(constants.top_code) * query.len() as u32;
        let exact = |index: usize| {
            let row = &self.codes[index * query.len()..][..query.len()];
            (
                if has_gaps {
                    rough[index]
                } else {
                    manhattan(&query, row)
                },
                self.rows[index],
            )
        };
        let mut first = 0;
        let mut least = Candidates::new(usize::from(constants.neighbour_candidates));
        let nearest = |&size: &usize| {
            let candidates = least.choose(&rough, first..first + size, |index| {
                is_allowed(self.rows[index] as usize)
            });
            first += size;
            let (sum, row) = candidates
                .iter()
                .map(|it| exact(it.1))
                .min()
                .unwrap_or((most, 0));
            ClassNeighbour {
                row,
                distance: sum.min(most) as f32 / most as f32,
            }
        };
        self.class_sizes.iter().map(nearest).collect()
    }

    /// Credits each lane with how much nearer the row is to `near` than to `far`, times `scale`.
    pub(crate) fn explain(
        &self,
        codes: &[u8],
        near: ClassNeighbour,
        far: ClassNeighbour,
        scale: f32,
        constants: &Constants,
        by_lane: &mut [f32],
    ) {
        let far_distance = far.distance.max(constants.min_rival_distance);
        for (found, sign) in [(near, -1.0), (far, 1.0)] {
            let Some(index) = self.rows.iter().position(|&row| row == found.row) else {
                return;
            };
            for (&lane, &other) in self
                .lanes
                .iter()
                .zip(&self.codes[index * self.lanes.len()..])
            {
                if codes[lane] != MISSING && other != MISSING {
                    let gap =
                        f32::from(codes[lane].abs_diff(other)) / f32::from(constants.top_code);
                    by_lane[lane] += sign * scale * gap / (self.lanes.len() as f32 * far_distance);
                }
            }
        }
    }
}

fn pick(codes: &[u8], lanes: &[usize]) -> Vec<u8> {
    lanes.iter().map(|&lane| codes[lane]).collect()
}
