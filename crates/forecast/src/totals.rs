//! The distributions of sums over several periods.
//!
//! Bounds do not add up, so paths are simulated. Each period keeps its own distribution, and a
//! Gaussian copula ties them together as the errors of a local level model are: with gain `a` and
//! independent innovations `e`, the error `h` periods ahead is `e[h] + a * (e[1] + .. + e[h-1])`.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use crate::distribution::Distribution;
use crate::quantiles::LEVELS;
use crate::stats::{normal_quantile, quantile, sorted};

const PATHS: usize = 2000;

/// The innovations of the simulated paths, which all series share.
pub(crate) struct Innovations(Vec<Vec<f64>>);

impl Innovations {
    /// A Latin hypercube sample for so many periods.
    pub fn new(periods: usize, seed: u64) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let mut scores: Vec<f64> = (0..PATHS)
            .map(|path| normal_quantile((path as f64 + 0.5) / PATHS as f64))
            .collect();
        let shuffled = |_| {
            scores.shuffle(&mut random);
            scores.clone()
        };
        Self((0..periods).map(shuffled).collect())
    }

    /// For each period, the distribution of the sum up to it.
    pub fn totals(&self, periods: &[Distribution], gain: f64) -> Vec<Distribution> {
        let (mut sums, mut levels) = (vec![0.0; PATHS], vec![0.0; PATHS]);
        let total = |(step, (period, innovations)): (usize, (&Distribution, &Vec<f64>))| {
            let deviation = (1.0 + step as f64 * gain * gain).sqrt();
            for ((sum, level), innovation) in sums.iter_mut().zip(&mut levels).zip(innovations) {
                *sum += period.at((*level + innovation) / deviation);
                *level += gain * innovation;
            }
            if step == 0 {
                return *period;
            }
            let rising = sorted(sums.iter().copied());
            period.of_sum(
                step + 1,
                periods[0].counted(),
                LEVELS.map(|level| quantile(&rising, level)),
            )
        };
        periods.iter().zip(&self.0).enumerate().map(total).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::quantiles::NORMAL;

    #[test]
    fn a_sum_of_nearly_normal_counts_has_the_variance_of_the_model() {
        for (gain, variance) in [(0.0, 3.0), (1.0, 14.0f64)] {
            let period = |step: usize| {
                let deviation = 100.0 * (1.0 + step as f64 * gain * gain).sqrt();
                Distribution::new(
                    NORMAL.map(|score| (1e5 + deviation * score).ln_1p()),
                    30.0,
                    false,
                )
            };
            let total = Innovations::new(3, 0).totals(&[0, 1, 2].map(period), gain)[2];
            for (found, score) in total.quantiles().into_iter().zip(NORMAL) {
                let found = (found - 3e5) / (100.0 * variance.sqrt());
                assert!((found - score).abs() < 0.15, "{gain}: {found} for {score}");
            }
        }
    }
}
