//! A first-order Markov chain of tokens for each family, and how well each explains a sample.
//!
//! With `c` the counts of transitions, `P(b | a) = (c_family(a, b) + PRIOR * P_all(b | a)) /
//! (c_family(a) + PRIOR)`. A sample's content puts it in one of a few parts, and it is scored, in
//! training and later alike, by chains that were counted on the other parts. So neither its own
//! transitions nor those of a duplicate leak into its score.

use std::collections::BTreeMap;

use malcast_grams::BREAK;
use serde::{Deserialize, Serialize};

/// The commonest tokens are a state each; the rest share the last one.
const STATES: usize = 128;
const PARTS: u32 = 5;
/// How many transitions from a state the chain of all families is worth to one family's.
const PRIOR: f64 = 20.0;
/// Log-probabilities are kept in steps of a twelfth, which one byte holds down to 1e-9.
const STEPS: f64 = 12.0;

/// One sample's transitions, each as `from * STATES + to` and a weight.
struct Transitions(Vec<(usize, u64)>);

impl Transitions {
    fn of(tokens: &[u32]) -> Self {
        // A break is one state more, whose transitions are then passed over.
        const WIDTH: usize = STATES + 1;
        let mut counts = vec![0u32; WIDTH * WIDTH];
        let (mut seen, mut from) = (Vec::new(), STATES);
        for &token in tokens {
            let to = (token as usize).min(STATES - 1) + usize::from(token == BREAK);
            let count = &mut counts[from * WIDTH + to];
            if *count == 0 && from.max(to) < STATES {
                seen.push((from, to));
            }
            *count += 1;
            from = to;
        }
        // The root, so that one long loop does not dominate a whole sample or family.
        let weighted = |(from, to)| {
            (
                from * STATES + to,
                u64::from(u32::isqrt(counts[from * WIDTH + to])),
            )
        };
        Self(seen.into_iter().map(weighted).collect())
    }

    fn part(&self) -> u32 {
        let bytes: Vec<u8> = self
            .0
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
    pub(crate) fn add(&mut self, family: u32, tokens: &[u32]) {
        let transitions = Transitions::of(tokens);
        let counts = self.table((family, transitions.part()));
        transitions
            .0
            .into_iter()
            .for_each(|(cell, weight)| counts[cell] += weight);
    }

    pub(crate) fn merge(&mut self, other: Self) {
        for (key, counts) in other.0 {
            self.table(key)
                .iter_mut()
                .zip(counts)
                .for_each(|(sum, count)| *sum += count);
        }
    }

    fn table(&mut self, key: (u32, u32)) -> &mut Vec<u64> {
        self.0
            .entry(key)
            .or_insert_with(|| vec![0; STATES * STATES])
    }

    /// The counts outside a part, of one family or of all.
    fn outside(&self, part: u32, family: Option<u32>) -> Vec<f64> {
        let mut sums = vec![0.0; STATES * STATES];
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
    pub(crate) fn new(counts: &TransitionCounts, families: Vec<(u32, String)>) -> Self {
        let mut costs = Vec::new();
        for part in 0..PARTS {
            let all = smoothed(
                &counts.outside(part, None),
                &vec![1.0 / STATES as f64; STATES * STATES],
            );
            for &(family, _) in &families {
                let chain = smoothed(&counts.outside(part, Some(family)), &all);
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
    pub(crate) fn margins(&self, tokens: &[u32]) -> Vec<f32> {
        let transitions = Transitions::of(tokens);
        let chains = self
            .costs
            .chunks(STATES * STATES)
            .skip(transitions.part() as usize * self.families.len());
        let cost = |chain: &[u8]| {
            transitions
                .0
                .iter()
                .map(|&(cell, weight)| weight * u64::from(chain[cell]))
                .sum()
        };
        let costs: Vec<u64> = chains.take(self.families.len()).map(cost).collect();
        let total = transitions
            .0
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
            ((best as f64 - own as f64) / total as f64 / STEPS) as f32
        };
        costs.iter().enumerate().map(margin).collect()
    }

    pub(crate) fn is_sound(&self) -> bool {
        self.costs.len() == PARTS as usize * self.families.len() * STATES * STATES
    }
}

fn smoothed(counts: &[f64], prior: &[f64]) -> Vec<f64> {
    let rows = counts.chunks(STATES).zip(prior.chunks(STATES));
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

    fn cycle(tokens: &[u32], rounds: usize) -> Vec<u32> {
        tokens.repeat(rounds * rounds)
    }

    fn chains(extra: &[Vec<u32>]) -> MarkovChains {
        let mut counts = TransitionCounts::default();
        for rounds in 5..25 {
            counts.add(0, &cycle(&[0, 1, 2], rounds));
            counts.add(1, &cycle(&[2, 1, 0], rounds));
        }
        extra.iter().for_each(|tokens| counts.add(1, tokens));
        MarkovChains::new(&counts, vec![(0, "up".into()), (1, "down".into())])
    }

    #[test]
    fn the_order_of_the_same_tokens_tells_families_apart() {
        let margins = chains(&[]).margins(&cycle(&[2, 1, 0], 30));
        assert!(margins[1] > 1.0 && margins[0] == -margins[1], "{margins:?}");
    }

    #[test]
    fn a_sample_scores_the_same_whether_or_not_it_and_its_copies_were_counted() {
        let odd = cycle(&[0, 2, 2, 7, 1], 9);
        assert_eq!(
            chains(&vec![odd.clone(); 3]).margins(&odd),
            chains(&[]).margins(&odd)
        );
    }
}
