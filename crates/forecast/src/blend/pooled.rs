//! One small network for all series, which learns under pinball loss how to correct their own
//! quantiles. Its weights are drawn toward zero, so with little data it corrects nothing.

use std::array::from_fn;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::base::FEATURES;
use crate::quantiles::{LEVELS, SHAPE, interval_score};

/// Hidden units, and also the width of the output, of which 14 places are used.
const UNITS: usize = 16;
/// The horizons at which each example is scored.
pub(super) const TRAINED_HORIZONS: usize = 4;
const QUANTILES: usize = LEVELS.len();
const BATCH: usize = 64;
const EPOCHS: usize = 6;
const MIN_STEPS: usize = 120;
const MAX_STEPS: usize = 700;
const RATE: f32 = 0.007;
/// The hidden units start as random features within this of zero, and the outputs at zero.
const START_RANGE: f32 = 0.6;
/// For each of the three groups of rows, the pull of its weights back to their start, in examples.
const WEIGHT_DECAYS: [f32; 3] = [300.0, 1.0, 20.0];

type Row = [f32; UNITS];
/// The rows of weights: features to outputs, features to hidden units, hidden units to outputs.
const ROWS: usize = 2 * FEATURES + UNITS;
type Weights = [Row; ROWS];

/// What followed one base forecast, in units of its expected error and from its median.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcome {
    /// The value that came.
    pub actual: f32,
    /// Where a count of zero lies: no quantile goes below.
    pub floor: f32,
    /// The horizon's place in its band, from 0 to 1.
    pub share: f32,
    /// 0 if the value is not known.
    pub weight: f32,
}

/// One series at one period, with what followed.
pub(super) struct Example {
    pub features: [f32; FEATURES],
    pub outcomes: [Outcome; TRAINED_HORIZONS],
    /// The periods from it to the origin.
    pub age: usize,
}

/// A trained network.
pub(super) struct PooledNetwork {
    weights: Box<Weights>,
    centre: [f32; FEATURES],
}

impl PooledNetwork {
    /// Trains by Adam, and keeps the mean of the weights over the second half of the steps.
    /// `penalty` scales the pull toward no correction.
    pub fn train(examples: &[&Example], penalty: f32, seed: u64) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let count = examples.len().max(1) as f32;
        let mut centre: [f32; FEATURES] = from_fn(|i| {
            examples
                .iter()
                .map(|example| example.features[i])
                .sum::<f32>()
                / count
        });
        // The last feature is constant, and carries the biases.
        centre[FEATURES - 1] = -0.5;
        let mut network = Self {
            weights: Box::new([[0.0; UNITS]; ROWS]),
            centre,
        };
        let evidence: f32 = examples
            .iter()
            .flat_map(|example| example.outcomes)
            .map(|outcome| outcome.weight)
            .sum();
        if evidence == 0.0 {
            return network;
        }
        for weight in network.weights[FEATURES..2 * FEATURES].as_flattened_mut() {
            *weight = random.random_range(-START_RANGE..START_RANGE);
        }
        let steps = (examples.len() * EPOCHS / BATCH).clamp(MIN_STEPS, MAX_STEPS);
        network.descend(examples, steps, count / evidence, penalty, &mut random);
        network
    }

    fn descend(
        &mut self,
        examples: &[&Example],
        steps: usize,
        scale: f32,
        penalty: f32,
        random: &mut Pcg64Mcg,
    ) {
        let mut first = [[0.0f32; UNITS]; ROWS];
        let mut second = [[0.0f32; UNITS]; ROWS];
        let mut sum = [[0.0f32; UNITS]; ROWS];
        let prior = *self.weights;
        let decays = WEIGHT_DECAYS.map(|decay| decay * penalty);
        for step in 1..=steps {
            let batch: [&Example; BATCH] =
                from_fn(|_| examples[random.random_range(0..examples.len())]);
            let gradient = gradient(self, &batch);
            let rate =
                RATE * (1.0 - 0.99f32.powi(step as i32)).sqrt() / (1.0 - 0.9f32.powi(step as i32));
            for row in 0..ROWS {
                let decay = decays[(row / FEATURES).min(2)];
                for unit in 0..UNITS {
                    let weight = &mut self.weights[row][unit];
                    let slope = gradient[row][unit] * scale / BATCH as f32
                        + decay * (*weight - prior[row][unit]);
                    first[row][unit] = 0.9 * first[row][unit] + 0.1 * slope + 1e-20;
                    second[row][unit] = 0.99 * second[row][unit] + 0.01 * slope * slope + 1e-12;
                    *weight -= rate * first[row][unit] / second[row][unit].sqrt();
                    sum[row][unit] += if step > steps / 2 { *weight } else { 0.0 };
                }
            }
        }
        *self.weights = sum.map(|row| row.map(|sum| sum / (steps - steps / 2) as f32));
    }

    /// The quantiles that it expects after these features.
    pub fn quantiles(&self, features: &[f32; FEATURES]) -> ErrorQuantiles {
        ErrorQuantiles::read(&self.forward(features).2)
    }

    /// The centred features, the hidden units and the outputs.
    #[inline(always)]
    fn forward(&self, features: &[f32; FEATURES]) -> ([f32; FEATURES], Row, Row) {
        let inputs: [f32; FEATURES] = from_fn(|i| features[i] - self.centre[i]);
        let (mut outputs, mut hidden) = ([0.0; UNITS], [0.0; UNITS]);
        for (i, &input) in inputs.iter().enumerate() {
            add_scaled(&mut outputs, &self.weights[i], input);
            add_scaled(&mut hidden, &self.weights[FEATURES + i], input);
        }
        hidden = hidden.map(|unit| if unit > 0.0 { unit } else { 0.0 });
        for (unit, &activity) in hidden.iter().enumerate() {
            add_scaled(&mut outputs, &self.weights[2 * FEATURES + unit], activity);
        }
        (inputs, hidden, outputs)
    }
}

/// How each output moves the five quantiles: all together, apart, and each on its own. The same
/// seven again, from place 8, move them with the horizon.
const BASIS: [[f32; QUANTILES]; 7] = [
    [1.0; 5],
    [-0.85, -0.5, 0.0, 0.5, 0.85],
    [1.0, 0.0, 0.0, 0.0, 0.0],
    [0.9, 0.7, 0.0, 0.0, 0.0],
    [0.0, 0.0, 0.7, 0.0, 0.0],
    [0.0, 0.0, 0.0, 0.7, 0.9],
    [0.0, 0.0, 0.0, 0.0, 1.0],
];

/// The quantiles of an error, in units of its expected size, at the two ends of a band.
#[derive(Clone, Copy)]
pub(super) struct ErrorQuantiles([[f32; QUANTILES]; 2]);

impl ErrorQuantiles {
    /// Those that a series assumes on its own.
    pub fn usual() -> Self {
        Self([SHAPE.map(|quantile| quantile as f32); 2])
    }

    #[inline(always)]
    fn read(outputs: &Row) -> Self {
        let Self([mut near, mut far]) = Self::usual();
        for (output, moves) in BASIS.iter().enumerate() {
            let (flat, tilt) = (outputs[output], 0.5 * outputs[UNITS / 2 + output]);
            for level in 0..QUANTILES {
                near[level] += (flat - tilt) * moves[level];
                far[level] += (flat + tilt) * moves[level];
            }
        }
        Self([near, far])
    }

    /// Those at a place in the band, from 0 to 1.
    #[inline(always)]
    pub fn at(&self, share: f32) -> [f32; QUANTILES] {
        let [near, far] = &self.0;
        from_fn(|level| near[level] + share * (far[level] - near[level]))
    }

    /// Those that lie `share` of the way to others.
    pub fn toward(&self, others: &Self, share: f32) -> Self {
        Self(from_fn(|end| Self([self.0[end], others.0[end]]).at(share)))
    }

    /// Their weighted pinball loss on what followed an example.
    pub fn loss(&self, example: &Example) -> f32 {
        let loss = |outcome: &Outcome| {
            let quantiles = self
                .at(outcome.share)
                .map(|quantile| f64::from(quantile.max(outcome.floor)));
            outcome.weight * interval_score(&quantiles, f64::from(outcome.actual)) as f32
        };
        example.outcomes.iter().map(loss).sum()
    }
}

#[inline(always)]
fn add_scaled(sum: &mut Row, row: &Row, factor: f32) {
    *sum = from_fn(|i| sum[i] + factor * row[i]);
}

/// The gradient of the batch's weighted pinball loss.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn gradient(network: &PooledNetwork, batch: &[&Example]) -> Weights {
    let mut gradient = [[0.0; UNITS]; ROWS];
    let backward: [Row; UNITS] =
        from_fn(|output| from_fn(|unit| network.weights[2 * FEATURES + unit][output]));
    for example in batch {
        let (inputs, hidden, outputs) = network.forward(&example.features);
        let quantiles = ErrorQuantiles::read(&outputs);
        let (mut flat, mut tilt) = ([0.0; QUANTILES], [0.0; QUANTILES]);
        for outcome in &example.outcomes {
            for (level, quantile) in quantiles.at(outcome.share).into_iter().enumerate() {
                let slope = f32::from(outcome.actual < quantile) - LEVELS[level] as f32;
                // Below the floor the loss is flat.
                let slope = if quantile < outcome.floor { 0.0 } else { slope };
                flat[level] += outcome.weight * slope;
                tilt[level] += outcome.weight * slope * (outcome.share - 0.5);
            }
        }
        let mut delta = [0.0; UNITS];
        for (output, moves) in BASIS.iter().enumerate() {
            delta[output] = (0..QUANTILES).map(|level| moves[level] * flat[level]).sum();
            delta[UNITS / 2 + output] =
                (0..QUANTILES).map(|level| moves[level] * tilt[level]).sum();
        }
        let mut hidden_delta = [0.0; UNITS];
        for unit in 0..UNITS {
            add_scaled(&mut gradient[2 * FEATURES + unit], &delta, hidden[unit]);
            add_scaled(&mut hidden_delta, &backward[unit], delta[unit]);
        }
        hidden_delta = from_fn(|unit| {
            if hidden[unit] > 0.0 {
                hidden_delta[unit]
            } else {
                0.0
            }
        });
        for (i, &input) in inputs.iter().enumerate() {
            add_scaled(&mut gradient[i], &delta, input);
            add_scaled(&mut gradient[FEATURES + i], &hidden_delta, input);
        }
    }
    gradient
}
