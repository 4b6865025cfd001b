//! A first-order Markov chain of tokens or bytes for each family, and how well each explains a sample.
//!
//! With `c` the counts of transitions, `P(b | a) = (c_family(a, b) + PRIOR * P_all(b | a)) /
//! (c_family(a) + PRIOR)`. A sample's content puts it in one of a few parts, and it is scored, in
//! training and later alike, by chains that were counted on the other parts. So neither its own
//! transitions nor those of a duplicate leak into its score.

use std::collections::BTreeMap;

use malcast_grams::BREAK;
use serde::{Deserialize, Serialize};

use crate::View;
use crate::reading::{Reading, Request};

/// The commonest tokens are a state each; the rest share the last one.
const TOKEN_STATES: usize = 128;
const BYTE_STATES: usize = 256;
const PARTS: u32 = 5;
/// How many transitions from a state the chain of all families is worth to one family's.
const PRIOR: f64 = 20.0;
/// Log-probabilities are kept in steps of a twelfth, which one byte holds down to 1e-9.
const STEPS: f64 = 12.0;

fn states(view: View) -> usize {
    match view.extractor().has_tokens() {
        true => TOKEN_STATES,
        false => BYTE_STATES,
    }
}

/// One sample's transitions.
pub(crate) struct Transitions {
    states: usize,
    /// Each as `from * states + to`, with its weight.
    cells: Vec<(usize, u64)>,
}

impl Transitions {
    /// What [`of`](Self::of) needs of a sample.
    pub(crate) fn request(view: View) -> Request<'static> {
        Request {
            holds_bytes: !view.extractor().has_tokens(),
            ..Request::of(&[view])
        }
    }

    /// Those between a view's tokens, or between the bytes of a view that has none.
    pub(crate) fn of(view: View, reading: &Reading, tokens: &[u32]) -> Self {
        if view.extractor().has_tokens() {
            return Self::of_tokens(tokens);
        }
        Self::count::<BYTE_STATES>(
            reading.held.stretches().flat_map(|(.., bytes)| {
                bytes.iter().copied().map(usize::from).chain([BYTE_STATES])
            }),
        )
    }

    fn of_tokens(tokens: &[u32]) -> Self {
        let state = |&it: &u32| (it as usize).min(TOKEN_STATES - 1) + usize::from(it == BREAK);
        Self::count::<TOKEN_STATES>(tokens.iter().map(state))
    }

    /// A break is the state `STATES`, whose transitions are passed over.
    fn count<const STATES: usize>(sequence: impl Iterator<Item = usize>) -> Self {
        let width = STATES + 1;
        let mut counts = vec![0u32; width * width];
        let mut seen = Vec::new();
        sequence.fold(STATES, |from, to| {
            let count = &mut counts[from * width + to];
            if *count == 0 && from.max(to) < STATES {
                seen.push((from, to));
            }
            *count += 1;
            to
        });
        // The root, so that one long loop does not dominate a whole sample or family.
        let weighted = |(from, to)| {
            (
                from * STATES + to,
                u64::from(u32::isqrt(counts[from * width + to])),
            )
        };
        Self {
            states: STATES,
            cells: seen.into_iter().map(weighted).collect(),
        }
    }

    fn part(&self) -> u32 {
        let bytes: Vec<u8> = self
            .cells
            .iter()
            .flat_map(|&(cell, weight)| ((cell as u64) << 32 | weight).to_le_bytes())
            .collect();
        (xxhash_rust::xxh3::xxh3_64(&bytes) % u64::from(PARTS)) as u32
    }
}

/// Transitions counted by family and part.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct TransitionCounts(BTreeMap<(u32, u32), Vec<u64>>);

impl TransitionCounts {
    pub(crate) fn add(&mut self, family: u32, transitions: Transitions) {
        let counts = self.table((family, transitions.part()), transitions.states.pow(2));
        for (cell, weight) in transitions.cells {
            counts[cell] += weight;
        }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        for (key, counts) in other.0 {
            self.table(key, counts.len())
                .iter_mut()
                .zip(counts)
                .for_each(|(sum, count)| *sum += count);
        }
    }

    fn table(&mut self, key: (u32, u32), cells: usize) -> &mut Vec<u64> {
        self.0.entry(key).or_insert_with(|| vec![0; cells])
    }

    /// The counts outside a part, of one family or of all.
    fn outside(&self, part: u32, family: Option<u32>, states: usize) -> Vec<f64> {
        let mut sums = vec![0.0; states * states];
        let wanted =
            |key: &(u32, u32)| key.1 != part && family.is_none_or(|family| family == key.0);
        for (_, counts) in self.0.iter().filter(|(key, _)| wanted(key)) {
            sums.iter_mut()
                .zip(counts)
                .for_each(|(sum, &count)| *sum += count as f64);
        }
        sums
    }
}

/// The chains of some families.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct MarkovChains {
    /// The families' names.
    pub(crate) families: Vec<String>,
    /// `-ln P * STEPS`, by part, family and transition.
    #[serde(with = "serde_bytes")]
    pub(super) costs: Vec<u8>,
}

impl MarkovChains {
    /// The chains of these families, each given by its number in `counts` and its name.
    pub(crate) fn new(view: View, counts: &TransitionCounts, families: Vec<(u32, String)>) -> Self {
        let (states, mut costs) = (states(view), Vec::new());
        for part in 0..PARTS {
            let all = smoothed(
                &counts.outside(part, None, states),
                &vec![1.0 / states as f64; states * states],
                states,
            );
            for &(family, _) in &families {
                let chain = smoothed(&counts.outside(part, Some(family), states), &all, states);
                costs.extend(
                    chain
                        .iter()
                        .map(|probability| (-probability.ln() * STEPS).round() as u8),
                );
            }
        }
        Self {
            families: families.into_iter().map(|(_, name)| name).collect(),
            costs,
        }
    }

    /// For each family, by how much its chain's mean log-probability of the sample's transitions
    /// lies above the best other chain's.
    ///
    /// For bytes it is the cube root of that. A packed sample's margins are a hundredth of a plain
    /// one's, and a linear learner would see them all as zero.
    pub(crate) fn margins(&self, transitions: &Transitions) -> Vec<f32> {
        let chains = self
            .costs
            .chunks(transitions.states.pow(2))
            .skip(transitions.part() as usize * self.families.len());
        let cost = |chain: &[u8]| {
            transitions
                .cells
                .iter()
                .map(|&(cell, weight)| weight * u64::from(chain[cell]))
                .sum()
        };
        let costs: Vec<u64> = chains.take(self.families.len()).map(cost).collect();
        let total = transitions
            .cells
            .iter()
            .map(|&(_, weight)| weight)
            .sum::<u64>()
            .max(1);
        let margin = |(family, &own): (usize, &u64)| {
            let others = costs
                .iter()
                .enumerate()
                .filter(|&(other, _)| other != family);
            let best = others.map(|(_, &cost)| cost).min().unwrap_or(own);
            let margin = (best as f64 - own as f64) / total as f64 / STEPS;
            match transitions.states {
                BYTE_STATES => libm::cbrt(margin) as f32,
                _ => margin as f32,
            }
        };
        costs.iter().enumerate().map(margin).collect()
    }

    pub(crate) fn is_sound(&self, view: View) -> bool {
        self.costs.len() == PARTS as usize * self.families.len() * states(view).pow(2)
    }
}

fn smoothed(counts: &[f64], prior: &[f64], states: usize) -> Vec<f64> {
    let rows = counts.chunks(states).zip(prior.chunks(states));
    rows.flat_map(|(counts, prior)| {
        let total = counts.iter().sum::<f64>() + PRIOR;
        counts
            .iter()
            .zip(prior)
            .map(move |(count, prior)| (count + PRIOR * prior) / total)
    })
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cycle(tokens: &[u32], rounds: usize) -> Transitions {
        Transitions::of_tokens(&tokens.repeat(rounds * rounds))
    }

    fn chains(extra: impl IntoIterator<Item = Transitions>) -> MarkovChains {
        let mut counts = TransitionCounts::default();
        for rounds in 5..25 {
            counts.add(0, cycle(&[0, 1, 2], rounds));
            counts.add(1, cycle(&[2, 1, 0], rounds));
        }
        extra.into_iter().for_each(|it| counts.add(1, it));
        MarkovChains::new(
            View::Calls,
            &counts,
            vec![(0, "up".into()), (1, "down".into())],
        )
    }

    #[test]
    fn the_order_of_the_same_tokens_tells_families_apart() {
        let margins = chains([]).margins(&cycle(&[2, 1, 0], 30));
        assert!(margins[1] > 1.0 && margins[0] == -margins[1], "{margins:?}");
    }

    #[test]
    fn a_sample_scores_the_same_whether_or_not_it_and_its_copies_were_counted() {
        let odd = || cycle(&[0, 2, 2, 7, 1], 9);
        assert_eq!(
            chains([odd(), odd(), odd()]).margins(&odd()),
            chains([]).margins(&odd())
        );
    }
}
