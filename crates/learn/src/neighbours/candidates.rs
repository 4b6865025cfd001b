//! The rows of one class that are nearest by their coarse distance.

use std::ops::Range;

/// A class of up to so many rows is ranked whole, which takes no branch that could be mispredicted.
const MOST_RANKED: usize = 128;
/// Sums are compared so many at a time.
const STRETCH: usize = 16;

/// Chooses the rows with the least sums, and among equal sums the first.
pub(super) struct Candidates {
    count: usize,
    /// Each with its sum, in any order.
    least: Vec<(u32, usize)>,
}

impl Candidates {
    pub(super) fn new(count: usize) -> Self {
        Self {
            count,
            least: Vec::new(),
        }
    }

    /// The sums and indices of the best allowed rows within `range`. A sum is below 2<sup>24</sup>, or
    /// else `u32::MAX` for a row that cannot be compared.
    pub(super) fn choose(
        &mut self,
        sums: &[u32],
        range: Range<usize>,
        is_allowed: impl Fn(usize) -> bool,
    ) -> &[(u32, usize)] {
        self.least.clear();
        if range.len() <= self.count {
            let allowed = range.filter(|&index| is_allowed(index));
            self.least.extend(allowed.map(|index| (sums[index], index)));
        } else if range.len() <= MOST_RANKED {
            self.rank(sums, range, is_allowed);
        } else {
            self.insert(sums, range, is_allowed);
        }
        self.least.retain(|it| it.0 < u32::MAX);
        &self.least
    }

    fn rank(&mut self, sums: &[u32], range: Range<usize>, is_allowed: impl Fn(usize) -> bool) {
        let mut keys = [i32::MAX; MOST_RANKED];
        for (place, index) in range.clone().enumerate() {
            if sums[index] < u32::MAX && is_allowed(index) {
                keys[place] = (sums[index] as usize * MOST_RANKED + place) as i32;
            }
        }
        let bound = bound_of_least(&keys[..range.len().next_multiple_of(STRETCH)], self.count);
        let chosen = (0..range.len()).fold(0, |bits, it| bits | u128::from(keys[it] < bound) << it);
        let bits = std::iter::successors(Some(chosen), |bits| Some(bits & bits.wrapping_sub(1)));
        let places = bits.take_while(|&bits| bits != 0).map(u128::trailing_zeros);
        let indices = places.map(|place| range.start + place as usize);
        self.least.extend(indices.map(|index| (sums[index], index)));
    }

    fn insert(&mut self, sums: &[u32], range: Range<usize>, is_allowed: impl Fn(usize) -> bool) {
        self.least.resize(self.count, (u32::MAX, 0));
        let (least, last) = (&mut self.least[..], self.count - 1);
        let stretches = sums[range.clone()].chunks(STRETCH);
        for (stretch, first) in stretches.zip(range.step_by(STRETCH)) {
            // Most stretches hold none, which vector code sees.
            let worst = least[last].0;
            if !stretch.iter().fold(false, |any, &sum| any | (sum < worst)) {
                continue;
            }
            for (&sum, index) in stretch.iter().zip(first..) {
                if sum < least[last].0 && is_allowed(index) {
                    let mut slot = last;
                    while slot > 0 && least[slot - 1].0 > sum {
                        least[slot] = least[slot - 1];
                        slot -= 1;
                    }
                    least[slot] = (sum, index);
                }
            }
        }
    }
}

/// The least key that `count` others are below, or `i32::MAX` if there is none.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn bound_of_least(keys: &[i32], count: usize) -> i32 {
    let mut bound = i32::MAX;
    for stretch in keys.as_chunks::<STRETCH>().0 {
        let mut ranks = [0_i32; STRETCH];
        for &other in keys {
            // Opaque, or the compiler vectorises across the other keys.
            let other = std::hint::black_box(other);
            for lane in 0..STRETCH {
                ranks[lane] += i32::from(other < stretch[lane]);
            }
        }
        for (&key, rank) in stretch.iter().zip(ranks) {
            bound = bound.min(if rank as usize >= count {
                key
            } else {
                i32::MAX
            });
        }
    }
    bound
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn the_candidates_are_the_first_of_the_sorted_rows() {
        let mut random = crate::random::stream(0, 0);
        let mut candidates = Candidates::new(16);
        for size in 0..300 {
            let mut sum = |_| [random.random_range(0..40), u32::MAX][random.random_range(0..9) / 8];
            let sums = Vec::from_iter((0..size + 5).map(&mut sum));
            let is_allowed = |index: usize| !index.is_multiple_of(2 + size % 5);
            let mut sorted = Vec::from_iter((5..size + 5).map(|index| (sums[index], index)));
            sorted.retain(|&(sum, index)| sum < u32::MAX && is_allowed(index));
            sorted.sort_unstable();
            sorted.truncate(16);
            let mut chosen = candidates.choose(&sums, 5..size + 5, is_allowed).to_vec();
            chosen.sort_unstable();
            assert_eq!(chosen, sorted, "{size}");
        }
    }
}
