//! Whether two classifiers differ in accuracy on the same test samples.
//!
//! A sample's *gain* is 1 if only the first is right, -1 if only the second is, and else 0. The
//! difference is the mean gain `d` of the `n` samples. Grouped samples gain together, and so do
//! those that one fold's models classify. For `c` clusters of either kind, the variance of `d` is
//!
//! `V = c / (c - 1) * sum over clusters of (gain - d * size)^2 / n^2`.
//!
//! - The variance by sets gets `2 / c^2` more, as if one more set of the mean size had favoured
//!   each side. A handful of disagreements then count about as in McNemar's exact test.
//! - Whatever the variance by folds exceeds that by is added to it. Satterthwaite's rule gives the
//!   degrees of freedom of the sum, unless the folds are too few.
//! - The training parts of `k` folds overlap, so the sum is multiplied by `1 + k / (k - 1)`, which
//!   is the correction of Nadeau and Bengio.

use std::collections::BTreeMap;

use super::student;

/// Differences are tested at this level, and their intervals cover the rest.
pub(super) const LEVEL: f64 = 0.05;
/// Fewer folds too often hide an excess by chance, so their own degrees of freedom count.
const FEWEST_FOLDS: f64 = 5.0;

/// A sample that both classifiers tested.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pair {
    /// Its set of grouped samples.
    pub(super) set: u32,
    pub(super) fold: u32,
    pub(super) is_right: [bool; 2],
}

/// The first classifier's accuracy less the second's.
#[derive(Debug, Clone, Copy)]
pub(super) struct PairedTest {
    pub(super) difference: f64,
    pub(super) interval: (f64, f64),
    pub(super) p_value: f64,
}

impl Pair {
    fn gain(&self) -> f64 {
        f64::from(i8::from(self.is_right[0]) - i8::from(self.is_right[1]))
    }
}

impl PairedTest {
    /// None unless the samples are of two sets or more.
    pub(super) fn new(pairs: &[Pair]) -> Option<Self> {
        let difference = pairs.iter().map(Pair::gain).sum::<f64>() / pairs.len() as f64;
        let (by_sets, sets) = clustered_variance(pairs, difference, |pair| pair.set)?;
        let by_sets = by_sets + 2.0 / (sets * sets);
        let (variance, freedom) = match clustered_variance(pairs, difference, |pair| pair.fold) {
            None => (by_sets, sets - 1.0),
            Some((by_folds, folds)) => {
                let excess = (by_folds - by_sets).max(0.0);
                let sum = by_sets + excess;
                let doubt = by_sets * by_sets / (sets - 1.0) + excess * excess / (folds - 1.0);
                let freedom = if folds < FEWEST_FOLDS {
                    folds - 1.0
                } else {
                    sum * sum / doubt
                };
                (sum * (1.0 + folds / (folds - 1.0)), freedom)
            }
        };
        let error = variance.sqrt();
        let reach = student::critical_value(LEVEL, freedom) * error;
        Some(Self {
            difference,
            interval: (
                (difference - reach).max(-1.0),
                (difference + reach).min(1.0),
            ),
            p_value: student::two_sided_p(difference / error, freedom),
        })
    }
}

/// The variance of the mean gain, and the number of clusters; none unless they are two or more.
fn clustered_variance(pairs: &[Pair], mean: f64, cluster: fn(&Pair) -> u32) -> Option<(f64, f64)> {
    let mut residuals = BTreeMap::<u32, f64>::new();
    for pair in pairs {
        *residuals.entry(cluster(pair)).or_default() += pair.gain() - mean;
    }
    let (clusters, samples) = (residuals.len() as f64, pairs.len() as f64);
    let squares: f64 = residuals.values().map(|sum| sum * sum).sum();
    let variance = clusters / (clusters - 1.0) * squares / (samples * samples);
    (residuals.len() > 1).then_some((variance, clusters))
}

/// Holm's adjustment of the p-values of several tests, in their order. Where no two classifiers
/// differ, any of these lies below a level at most that often.
pub(super) fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order = Vec::from_iter(0..p_values.len());
    order.sort_by(|&one, &other| p_values[one].total_cmp(&p_values[other]));
    let (mut adjusted, mut highest) = (vec![0.0; p_values.len()], 0.0f64);
    for (rank, &test) in order.iter().enumerate() {
        highest = highest.max((order.len() - rank) as f64 * p_values[test]);
        adjusted[test] = highest.min(1.0);
    }
    adjusted
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    /// The expected values are from statsmodels' errors of a constant under `cov_type="cluster"`,
    /// by sets and by folds, and from SciPy's t distribution.
    #[test]
    fn intervals_and_p_values_are_those_of_statsmodels_and_scipy() {
        let cases = [
            (
                (|_| 0) as fn(u32) -> u32,
                [0.1879085508, 0.4854247825, 0.0000178867],
            ),
            (|set| set % 4, [-0.0282733090, 0.7016066423, 0.0607111856]),
            (|set| set % 5, [0.1135294929, 0.5598038405, 0.0034389082]),
            (|set| set / 24, [-0.4209006175, 1.0, 0.3110509581]),
        ];
        for (fold, expected) in cases {
            let pair = |sample: u32| {
                let set = (sample * sample + 7 * sample) / 817;
                let is_right = [
                    !sample.is_multiple_of(11),
                    !set.is_multiple_of(7) && set > 12,
                ];
                let fold = fold(set);
                Pair {
                    set,
                    fold,
                    is_right,
                }
            };
            let test = PairedTest::new(&Vec::from_iter((0..300).map(pair))).unwrap();
            let own = [test.interval.0, test.interval.1, test.p_value];
            let is_close = |index: usize| f64::abs(own[index] - expected[index]) < 1e-8;
            assert!((0..3).all(is_close), "{own:?}");
        }
    }

    /// McNemar's exact test gives 0.0625 for five disagreements of one kind, and 0.031 for six.
    #[test]
    fn it_takes_six_disagreements_however_often_they_are_copied() {
        for copies in [1, 9u32] {
            let [none, five, six] = [0, 5, 6].map(|disagreements| {
                let pair = |sample: u32| Pair {
                    set: sample % 200,
                    fold: 0,
                    is_right: [true, sample % 200 >= disagreements],
                };
                PairedTest::new(&Vec::from_iter((0..200 * copies).map(pair))).unwrap()
            });
            assert!(none.p_value == 1.0 && none.interval.1 > 0.01, "{none:?}");
            assert!(
                five.p_value > LEVEL && six.p_value < LEVEL,
                "{five:?} {six:?}"
            );
        }
    }

    /// The expected values are those of statsmodels' `multipletests(method="holm")`.
    #[test]
    fn holm_adjusts_as_statsmodels_does() {
        assert_eq!(
            holm(&[0.25, 0.015625, 0.875, 0.0625, 0.0703125, 0.625]),
            [0.75, 0.09375, 1.0, 0.3125, 0.3125, 1.0]
        );
    }

    /// The share of 2,000 simulated evaluations that show a difference.
    fn share_found(simulate: impl Fn(&mut Pcg64) -> Vec<Pair>) -> f64 {
        let mut random = Pcg64::seed_from_u64(1);
        let tests = (0..2000).filter_map(|_| PairedTest::new(&simulate(&mut random)));
        tests.filter(|test| test.p_value < LEVEL).count() as f64 / 2000.0
    }

    /// Sets of up to `largest` copies. Each fold's models stray by up to `spread` from `accuracies`.
    fn grouped(
        (sets, largest, folds): (u32, usize, u32),
        accuracies: [f64; 2],
        spread: f64,
    ) -> impl Fn(&mut Pcg64) -> Vec<Pair> {
        move |random| {
            let mut stray = |accuracy| accuracy + random.random_range(-spread..=spread);
            let models = Vec::from_iter((0..folds).map(|_| accuracies.map(&mut stray)));
            let copies = |set| {
                let fold = set % folds;
                let is_right = models[fold as usize].map(|accuracy| random.random_bool(accuracy));
                let size = largest / random.random_range(1..=largest);
                std::iter::repeat_n(
                    Pair {
                        set,
                        fold,
                        is_right,
                    },
                    size,
                )
            };
            (0..sets).flat_map(copies).collect()
        }
    }

    /// Five folds of the nearest neighbour, on each of two columns of noise.
    fn cross_validated(random: &mut Pcg64) -> Vec<Pair> {
        let rows: Vec<(bool, [f64; 2])> = (0..60).map(|_| random.random()).collect();
        let pair = |row: usize| {
            let is_right = [0, 1].map(|column| {
                let distance = |&other: &usize| (rows[other].1[column] - rows[row].1[column]).abs();
                let training = (0..rows.len()).filter(|other| other % 5 != row % 5);
                let nearest = training.min_by(|a, b| distance(a).total_cmp(&distance(b)));
                rows[nearest.unwrap()].0 == rows[row].0
            });
            let (set, fold) = (row as u32, row as u32 % 5);
            Pair {
                set,
                fold,
                is_right,
            }
        };
        (0..rows.len()).map(pair).collect()
    }

    #[test]
    fn equal_classifiers_are_told_apart_no_more_often_than_the_level() {
        let shares = [
            share_found(grouped((30, 1, 1), [0.9; 2], 0.0)),
            share_found(grouped((400, 1, 1), [0.8; 2], 0.0)),
            share_found(grouped((200, 50, 1), [0.8; 2], 0.0)),
            share_found(grouped((200, 50, 5), [0.8; 2], 0.0)),
            share_found(grouped((500, 1, 5), [0.7; 2], 0.25)),
            share_found(grouped((500, 1, 2), [0.7; 2], 0.25)),
            share_found(cross_validated),
        ];
        // Two standard errors of the simulation.
        assert!(shares.iter().all(|&it| it < LEVEL + 0.01), "{shares:?}");
    }

    #[test]
    fn ten_points_on_five_hundred_samples_are_mostly_found() {
        let share = share_found(grouped((500, 1, 5), [0.95, 0.85], 0.0));
        assert!(share > 0.9, "{share}");
    }
}
