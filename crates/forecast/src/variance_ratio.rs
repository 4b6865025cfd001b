//! Lo and MacKinlay's test for a random walk, robust to changing variance.

use serde::{Deserialize, Serialize};

use crate::stats::{differences, dot, mean, normal_tail};

/// The spans, in periods, at which the study tests a variance ratio.
pub const SPANS: [usize; 4] = [2, 4, 8, 16];

/// The test at one span.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct VarianceRatio {
    /// The span, in periods.
    pub q: usize,
    /// The variance of changes over `q` periods, over `q` times that of single changes. A random
    /// walk gives 1, and noise around a level `1 / q`.
    pub ratio: f64,
    /// Its distance from 1, in standard errors.
    pub z: f64,
    /// The two-sided normal p-value.
    pub p: f64,
}

/// The tests at 2, 4, 8 and 16 periods, but for those that the counts leave undefined.
///
/// With `d` the `T` differences of the counts `p`, `mu` their mean and `z = (d - mu)^2`:
///
/// ```text
/// ratio = sum((p[t] - p[t-q] - q*mu)^2) / (q * (T - q + 1) * (1 - q/T)) / (sum(z) / (T - 1))
/// theta = sum over k = 1..q-1 of 4 * (1 - k/q)^2 * T * sum(z[j] * z[j-k]) / sum(z)^2
/// Z     = sqrt(T) * (ratio - 1) / sqrt(theta)
/// ```
pub(crate) fn variance_ratios(counts: &[f64]) -> Vec<VarianceRatio> {
    let changes = differences(counts);
    let length = changes.len() as f64;
    let drift = mean(changes.iter().copied());
    let squares: Vec<f64> = changes
        .iter()
        .map(|change| (change - drift).powi(2))
        .collect();
    let total: f64 = squares.iter().sum();
    let test = |q: usize| {
        let span = q as f64;
        let long: f64 = counts
            .windows(q + 1)
            .map(|run| (run[q] - run[0] - span * drift).powi(2))
            .sum();
        let ratio = long
            / (span * (length - span + 1.0) * (1.0 - span / length))
            / (total / (length - 1.0));
        let term = |lag: usize| {
            4.0 * (1.0 - lag as f64 / span).powi(2) * length * dot(&squares, &squares[lag..])
                / total.powi(2)
        };
        let z = length.sqrt() * (ratio - 1.0) / (1..q).map(term).sum::<f64>().sqrt();
        VarianceRatio {
            q,
            ratio,
            z,
            p: 2.0 * normal_tail(z.abs()),
        }
    };
    SPANS
        .into_iter()
        .filter(|&q| q < changes.len())
        .map(test)
        .filter(|test| test.z.is_finite())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ratios_agree_with_the_arch_package() {
        let counts = [
            3, 7, 4, 12, 9, 15, 6, 8, 21, 13, 10, 5, 17, 25, 11, 14, 9, 30, 22, 16,
        ]
        .map(f64::from);
        let expected = [
            [0.6681890279, -1.6136129799, 0.1066113996],
            [0.1442725277, -2.2071151219, 0.0273060176],
        ];
        let tests = variance_ratios(&counts);
        assert_eq!(tests.iter().map(|test| test.q).collect::<Vec<_>>(), SPANS);
        for (test, expected) in tests.iter().zip(expected) {
            for (found, expected) in [test.ratio, test.z, test.p].into_iter().zip(expected) {
                assert!((found - expected).abs() < 1e-9, "{test:?}");
            }
        }
    }

    #[test]
    fn a_constant_or_short_series_has_no_test() {
        assert_eq!(variance_ratios(&[5.0; 30]), []);
        assert_eq!(variance_ratios(&[1.0, 4.0, 2.0]), []);
    }
}
