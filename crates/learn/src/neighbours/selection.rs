//! Which rows and lanes an index keeps.

use crate::codes::Codes;

/// The most columns that are compared: those whose codes vary most.
const MAX_LANES: usize = 512;
/// About the most rows that are kept. Large classes are thinned to fit, and no class is dropped.
const MAX_ROWS: usize = 16_384;

/// The largest number of rows a class may keep.
pub(super) fn quota(rows_by_class: &[Vec<usize>]) -> usize {
    let kept = |quota: usize| {
        rows_by_class
            .iter()
            .map(|rows| rows.len().min(quota))
            .sum::<usize>()
    };
    let quotas: Vec<_> = (1..=MAX_ROWS).collect();
    quotas
        .partition_point(|&quota| kept(quota) <= MAX_ROWS)
        .max(3)
}

/// Takes each feature set's lane of highest variance in turn, so that no set crowds out the rest.
pub(super) fn widest_lanes(codes: &Codes, feature_sets: &[u8]) -> Vec<usize> {
    let moments = codes.moments();
    let mut lanes: Vec<_> = (0..moments.len()).collect();
    lanes.sort_by(|&left, &right| moments[right].variance.total_cmp(&moments[left].variance));
    let mut taken = [0; 256];
    let turn = |lane: usize| {
        let Some(&set) = feature_sets[..codes.varying()].get(lane) else {
            return (usize::MAX, lane);
        };
        taken[usize::from(set)] += 1;
        (taken[usize::from(set)], lane)
    };
    let mut turns: Vec<_> = lanes.into_iter().map(turn).collect();
    turns.sort_by_key(|&(turn, _)| turn);
    turns
        .into_iter()
        .take(MAX_LANES)
        .map(|(_, lane)| lane)
        .collect()
}
