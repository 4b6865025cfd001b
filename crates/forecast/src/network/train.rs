//! Trains eight networks of one shape at once, a network in each vector lane.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::lanes::{Instructions, Kernel, LANES, Lanes, Portable, dispatch};
use super::optimiser::{Descent, LaneOptimisers};
use super::{Activation, Architecture, MAX_LAGS};

const BATCH: usize = 32;
/// Weights start uniformly within this of zero.
const START_RANGE: f32 = 0.05;
/// The epochs between two searches for dead units.
const RESTART_EPOCHS: usize = 10;

/// A target, and the values before it, latest first.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    pub inputs: [f32; MAX_LAGS],
    pub target: f32,
}

impl Row {
    /// The row that follows `past`; `fill` stands in for values before its start.
    pub fn after(past: &[f32], fill: f32, target: f32) -> Self {
        let back = |lag: usize| {
            past.len()
                .checked_sub(lag + 1)
                .map_or(fill, |time| past[time])
        };
        Self {
            inputs: std::array::from_fn(back),
            target,
        }
    }
}

/// Rows, with the order in which each epoch visits them.
pub(super) struct TrainingSet<'a> {
    pub rows: &'a [Row],
    orders: Vec<u32>,
    seed: u64,
}

impl<'a> TrainingSet<'a> {
    pub fn new(rows: &'a [Row], epochs: usize, seed: u64) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let mut order: Vec<u32> = (0..rows.len() as u32).collect();
        let mut orders = Vec::with_capacity(epochs * rows.len());
        for _ in 0..epochs {
            order.shuffle(&mut random);
            orders.extend(&order);
        }
        Self { rows, orders, seed }
    }
}

/// Eight networks: `y = a0 + sum_j a_j * f(b0_j + sum_i b_ij * x_i)`.
#[derive(Clone)]
pub(super) struct Networks<I = Portable> {
    lags: usize,
    activation: Activation,
    /// Per hidden unit its `b_ij`, `b0_j` and `a_j`; then `a0`.
    pub weights: Vec<Lanes<I>>,
}

/// A hidden unit's outputs and their derivatives, over a batch.
#[derive(Clone, Copy, Default)]
struct Activity<I: Instructions> {
    outputs: [Lanes<I>; BATCH],
    slopes: [Lanes<I>; BATCH],
}

impl Networks {
    /// Untrained networks, each drawn from its own seed.
    pub fn new(shape: &Architecture, seeds: [u64; LANES]) -> Self {
        let mut randoms = seeds.map(Pcg64Mcg::seed_from_u64);
        let mut draw =
            || Lanes::from_fn(|lane| randoms[lane].random_range(-START_RANGE..START_RANGE));
        let mut weights = Vec::new();
        for _ in 0..shape.hidden {
            weights.extend((0..shape.lags).map(|_| draw()));
            weights.extend([Lanes::default(), draw()]);
        }
        weights.push(Lanes::default());
        Self {
            lags: shape.lags,
            activation: shape.activation,
            weights,
        }
    }

    /// Trains on batches of 32, with the root mean squared error as the loss.
    pub fn train(&mut self, training_set: &TrainingSet, optimisers: LaneOptimisers) {
        *self = dispatch(Training {
            networks: self,
            training_set,
            optimisers,
        });
    }

    /// Every network's output for each row.
    pub fn predict(&self, rows: &[Row]) -> Vec<Lanes> {
        let mut activities = self.activities();
        let mut outputs = Vec::with_capacity(rows.len());
        for batch in rows.chunks(BATCH) {
            let mut sums = [Lanes::default(); BATCH];
            self.forward(batch, &mut activities, &mut sums);
            outputs.extend(&sums[..batch.len()]);
        }
        outputs
    }

    /// One network's output for one row.
    pub fn predict_one(&self, row: &Row, lane: usize) -> f32 {
        let (bias, units) = self.weights.split_last().expect("there is an output bias");
        let mut sum = *bias;
        for unit in units.chunks_exact(self.lags + 2) {
            let mut value = [Lanes::default()];
            with_lags!(
                self.lags,
                weigh_inputs::<Portable>(unit, std::slice::from_ref(row), &mut value)
            );
            self.activation.apply(&mut value, &mut [Lanes::default()]);
            sum = sum + value[0] * unit[self.lags + 1];
        }
        sum.0[lane]
    }
}

impl<I: Instructions> Networks<I> {
    /// The same networks, to be worked on with other instructions.
    fn recast<Other: Instructions>(&self) -> Networks<Other> {
        let weights = self
            .weights
            .iter()
            .map(|weight| Lanes::from_fn(|lane| weight.0[lane]))
            .collect();
        Networks {
            lags: self.lags,
            activation: self.activation,
            weights,
        }
    }

    /// Draws new input weights for each unit whose `activity` is zero, with a bias that makes it
    /// active on any input. Its output weight starts at zero, so a dead relu changes no forecast.
    fn restart_dead_units(
        &mut self,
        activity: &[Lanes<I>],
        descent: &mut Descent<I>,
        random: &mut Pcg64Mcg,
    ) {
        for (unit, activity) in activity.iter().enumerate() {
            // Drawn for every unit, so that a network's weights do not depend on those beside it.
            let inputs: [f32; MAX_LAGS] =
                std::array::from_fn(|_| random.random_range(-START_RANGE..START_RANGE));
            let inputs = &inputs[..self.lags];
            let bias = START_RANGE - inputs.iter().map(|weight| weight.min(0.0)).sum::<f32>();
            for lane in (0..LANES).filter(|&lane| activity.0[lane] == 0.0) {
                for (index, &weight) in
                    (unit * (self.lags + 2)..).zip(inputs.iter().chain(&[bias, 0.0]))
                {
                    self.weights[index].0[lane] = weight;
                    descent.reset(index, lane);
                }
            }
        }
    }

    fn activities(&self) -> Vec<Activity<I>> {
        vec![Activity::default(); self.weights.len() / (self.lags + 2)]
    }

    #[inline(always)]
    fn forward(&self, batch: &[Row], activities: &mut [Activity<I>], sums: &mut [Lanes<I>; BATCH]) {
        let size = batch.len().min(BATCH);
        sums[..size].fill(self.weights[self.weights.len() - 1]);
        for (unit, activity) in self.weights.chunks_exact(self.lags + 2).zip(activities) {
            let outputs = &mut activity.outputs[..size];
            with_lags!(self.lags, weigh_inputs::<I>(unit, batch, outputs));
            self.activation.apply(outputs, &mut activity.slopes);
            let weight = unit[self.lags + 1];
            for (sum, output) in sums.iter_mut().zip(outputs) {
                *sum = output.mul_add(weight, *sum);
            }
        }
    }

    /// Writes the gradient of the batch's root mean squared error.
    #[inline(always)]
    fn gradient(
        &self,
        batch: &[Row],
        activities: &mut [Activity<I>],
        errors: &mut [Lanes<I>; BATCH],
        gradient: &mut [Lanes<I>],
    ) {
        self.forward(batch, activities, errors);
        let (mut total, mut squares) = (Lanes::default(), Lanes::splat(1e-24));
        for (error, row) in errors.iter_mut().zip(batch) {
            *error = *error - Lanes::splat(row.target);
            total = total + *error;
            squares = error.mul_add(*error, squares);
        }
        let scale = Lanes::splat(1.0) / (squares * Lanes::splat(batch.len() as f32)).sqrt();
        gradient[self.weights.len() - 1] = total * scale;
        let units = self
            .weights
            .chunks_exact(self.lags + 2)
            .zip(gradient.chunks_exact_mut(self.lags + 2));
        for ((unit, gradient), activity) in units.zip(activities) {
            with_lags!(
                self.lags,
                backpropagate_unit::<I>(unit, batch, activity, errors, scale, gradient)
            );
        }
    }
}

/// Calls a function with the number of lags as a constant, so that its weights stay in registers.
macro_rules! with_lags {
    ($lags:expr, $function:ident::<$instructions:tt> $arguments:tt) => {
        match $lags {
            1 => $function::<1, $instructions> $arguments,
            2 => $function::<2, $instructions> $arguments,
            3 => $function::<3, $instructions> $arguments,
            4 => $function::<4, $instructions> $arguments,
            5 => $function::<5, $instructions> $arguments,
            6 => $function::<6, $instructions> $arguments,
            7 => $function::<7, $instructions> $arguments,
            _ => $function::<MAX_LAGS, $instructions> $arguments,
        }
    };
}
use with_lags;

#[inline(always)]
fn weigh_inputs<const LAGS: usize, I: Instructions>(
    unit: &[Lanes<I>],
    batch: &[Row],
    sums: &mut [Lanes<I>],
) {
    let weights: [Lanes<I>; LAGS] = unit[..LAGS].try_into().expect("a weight per lag");
    let bias = unit[LAGS];
    for (sum, row) in sums.iter_mut().zip(batch) {
        let mut total = bias;
        for (weight, input) in weights.iter().zip(&row.inputs) {
            total = Lanes::splat(*input).mul_add(*weight, total);
        }
        *sum = total;
    }
}

#[inline(always)]
fn backpropagate_unit<const LAGS: usize, I: Instructions>(
    unit: &[Lanes<I>],
    batch: &[Row],
    activity: &Activity<I>,
    errors: &[Lanes<I>; BATCH],
    scale: Lanes<I>,
    gradient: &mut [Lanes<I>],
) {
    let mut inputs = [Lanes::default(); LAGS];
    let (mut bias, mut output) = (Lanes::default(), Lanes::default());
    for (index, row) in batch.iter().enumerate().take(BATCH) {
        let delta = errors[index] * activity.slopes[index];
        for (sum, input) in inputs.iter_mut().zip(&row.inputs) {
            *sum = Lanes::splat(*input).mul_add(delta, *sum);
        }
        bias = bias + delta;
        output = errors[index].mul_add(activity.outputs[index], output);
    }
    let through = scale * unit[LAGS + 1];
    for (slot, sum) in gradient.iter_mut().zip(inputs) {
        *slot = sum * through;
    }
    gradient[LAGS] = bias * through;
    gradient[LAGS + 1] = output * scale;
}

struct Training<'a> {
    networks: &'a Networks,
    training_set: &'a TrainingSet<'a>,
    optimisers: LaneOptimisers,
}

impl Kernel for Training<'_> {
    type Output = Networks;

    #[inline(always)]
    fn run<I: Instructions>(self) -> Networks {
        let TrainingSet { rows, orders, seed } = self.training_set;
        let mut networks = self.networks.recast::<I>();
        let mut descent = Descent::new(self.optimisers, networks.weights.len());
        let mut activities = networks.activities();
        let mut gradient = networks.weights.clone();
        let mut errors = [Lanes::default(); BATCH];
        let mut batch = [Row::default(); BATCH];
        let mut random = Pcg64Mcg::seed_from_u64(!seed);
        let epochs = orders.chunks(rows.len().max(1));
        // A unit that restarts later has no time to learn.
        let last_restart = epochs.len() * 4 / 5;
        for (epoch, order) in epochs.enumerate() {
            // A unit is dead if its activation is flat on every row: no gradient can revive it.
            let is_checked = epoch.is_multiple_of(RESTART_EPOCHS) && epoch < last_restart;
            let mut slopes = vec![Lanes::default(); if is_checked { activities.len() } else { 0 }];
            for picks in order.chunks(BATCH) {
                for (row, &pick) in batch.iter_mut().zip(picks) {
                    *row = rows[pick as usize];
                }
                networks.gradient(
                    &batch[..picks.len()],
                    &mut activities,
                    &mut errors,
                    &mut gradient,
                );
                descent.step(&mut networks.weights, &gradient);
                for (sum, activity) in slopes.iter_mut().zip(&activities) {
                    for &slope in &activity.slopes[..picks.len()] {
                        *sum = *sum + slope;
                    }
                }
            }
            networks.restart_dead_units(&slopes, &mut descent, &mut random);
        }
        networks.recast()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Optimiser;

    /// The loss of one network by the textbook formulas, in double precision.
    fn plain_loss(shape: &Architecture, weights: &[f64], rows: &[Row]) -> f64 {
        let activate = |x: f64| match shape.activation {
            Activation::Relu => x.max(0.0),
            Activation::Sigmoid => 1.0 / (1.0 + (-x).exp()),
            Activation::HardSigmoid => (0.2 * x + 0.5).clamp(0.0, 1.0),
            Activation::Softplus => x.exp().ln_1p(),
            Activation::Softsign => x / (1.0 + x.abs()),
        };
        let squared_error = |row: &Row| {
            let unit = |unit: &[f64]| {
                let sum: f64 = (0..shape.lags)
                    .map(|lag| unit[lag] * f64::from(row.inputs[lag]))
                    .sum();
                unit[shape.lags + 1] * activate(unit[shape.lags] + sum)
            };
            let hidden: f64 = weights.chunks_exact(shape.lags + 2).map(unit).sum();
            (weights[weights.len() - 1] + hidden - f64::from(row.target)).powi(2)
        };
        crate::stats::mean(rows.iter().map(squared_error)).sqrt()
    }

    #[test]
    fn gradients_equal_finite_differences() {
        let mut random = Pcg64Mcg::seed_from_u64(1);
        let rows: Vec<Row> = (0..23)
            .map(|_| Row {
                inputs: random.random(),
                target: random.random(),
            })
            .collect();
        for activation in Activation::ALL {
            for lags in 1..=MAX_LAGS {
                let shape = Architecture {
                    lags,
                    hidden: 3,
                    activation,
                    optimiser: Optimiser::Adamax,
                    rate: 1.0,
                };
                let mut networks = Networks::new(&shape, [0; LANES]);
                networks
                    .weights
                    .fill_with(|| Lanes::from_fn(|_| random.random_range(-2.0..2.0)));
                let mut gradient = networks.weights.clone();
                networks.gradient(
                    &rows,
                    &mut networks.activities(),
                    &mut Default::default(),
                    &mut gradient,
                );
                for (lane, index) in
                    (0..LANES).flat_map(|lane| (0..gradient.len()).map(move |index| (lane, index)))
                {
                    let loss = |nudge: f64| {
                        let mut weights: Vec<f64> = networks
                            .weights
                            .iter()
                            .map(|weight| weight.0[lane].into())
                            .collect();
                        weights[index] += nudge;
                        plain_loss(&shape, &weights, &rows)
                    };
                    let (found, expected) = (
                        f64::from(gradient[index].0[lane]),
                        (loss(1e-7) - loss(-1e-7)) / 2e-7,
                    );
                    assert!(
                        (found - expected).abs() < 2e-4,
                        "{shape}, weight {index}: {found} for {expected}"
                    );
                }
            }
        }
    }

    #[test]
    fn this_processor_trains_as_the_portable_code_does() {
        let mut random = Pcg64Mcg::seed_from_u64(2);
        let rows: Vec<Row> = (0..BATCH)
            .map(|_| Row {
                inputs: random.random(),
                target: random.random(),
            })
            .collect();
        let optimisers = std::array::from_fn(|lane| (Optimiser::ALL[lane % 2], 0.1));
        for activation in Activation::ALL {
            let shape = Architecture {
                lags: 3,
                hidden: 4,
                activation,
                optimiser: Optimiser::Adamax,
                rate: 0.1,
            };
            let networks = Networks::new(&shape, [1, 2, 3, 4, 5, 6, 7, 8]);
            let training_set = TrainingSet::new(&rows, 5, 0);
            let training = || Training {
                networks: &networks,
                training_set: &training_set,
                optimisers,
            };
            let (trained, portable) = (dispatch(training()), training().run::<Portable>());
            for (found, expected) in trained.weights.iter().zip(&portable.weights) {
                assert!(
                    (*found - *expected)
                        .0
                        .iter()
                        .all(|error| error.abs() < 1e-4),
                    "{shape}: {found:?} for {expected:?}"
                );
            }
        }
    }
}
