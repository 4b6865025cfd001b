//! The published study.

use malcast_forecast::{Activation, Grid, Optimiser, SeriesStudy, study};
use malcast_progress::Progress;

use crate::simulate::{Simulator, weekly};

fn studied(counts: &[f64]) -> SeriesStudy {
    let grid = Grid {
        lags: vec![1, 2],
        hidden: vec![4],
        activations: vec![Activation::Relu, Activation::Softsign],
        ..Grid::paper()
    };
    study(&weekly(&[counts.to_vec()]), &grid, 0, &Progress::default())
        .unwrap()
        .series
        .remove(0)
}

#[test]
fn the_network_learns_a_cycle_that_needs_two_lags() {
    let counts: Vec<f64> = [20.0, 60.0, 180.0, 60.0]
        .into_iter()
        .cycle()
        .take(200)
        .collect();
    let result = studied(&counts);
    assert_eq!((result.network.lags, result.test.periods), (2, 60));
    assert_eq!(
        result.test.naive.rmse,
        ((40.0 * 40.0 + 120.0 * 120.0) / 2.0f64).sqrt()
    );
    assert!(
        result.test.counts.rmse < 0.1 * result.test.naive.rmse,
        "{:?}",
        result.test
    );
}

#[test]
fn the_test_part_has_no_say_in_the_network_or_the_scaler() {
    let mut counts = Simulator::new(11).counts(100, |_| 40.0);
    let before = studied(&counts);
    counts[70..]
        .iter_mut()
        .step_by(2)
        .for_each(|count| *count *= 1000.0);
    let after = studied(&counts);
    assert_eq!(
        (before.network, before.training, &before.points[..70]),
        (after.network, after.training, &after.points[..70])
    );
    assert_eq!(before.points[70].fitted, after.points[70].fitted);
    assert_ne!(before.test, after.test);
}

#[test]
fn a_relu_network_does_not_end_as_a_constant() {
    let grid = Grid {
        lags: vec![3],
        hidden: vec![4],
        activations: vec![Activation::Relu],
        optimisers: vec![Optimiser::Adamax],
        starts: 1,
        ..Grid::paper()
    };
    // The differences of noise around a level are negatively correlated, so there is much to learn.
    let count = |week: u32| f64::from(2000 + 20 * (week * week * 7919 % 101));
    let panel = weekly(&[(0..100).map(count).collect()]);
    for seed in 0..24 {
        let result = study(&panel, &grid, seed, &Progress::default()).unwrap();
        let fitted = result.series[0]
            .points
            .iter()
            .filter_map(|point| point.fitted_transformed);
        let spread = fitted.clone().fold(0.0, f64::max) - fitted.fold(1.0, f64::min);
        assert!(spread > 0.05, "seed {seed}: {spread}");
    }
}
