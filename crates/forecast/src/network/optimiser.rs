//! Adamax and Adadelta, with the settings of Keras.

use serde::{Deserialize, Serialize};

use super::lanes::{Instructions, LANES, Lanes};

const EPSILON: f32 = 1e-8;
const BETA_1: f32 = 0.9;
const BETA_2: f32 = 0.999;
const RHO: f32 = 0.95;
/// Keeps the running means of a dead unit out of the slow subnormal numbers.
const TINY: f32 = 1e-24;

/// How gradients become steps.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Optimiser {
    /// Kingma and Ba's Adamax, at rate 0.002
    Adamax,
    /// Zeiler's Adadelta, at rate 1
    Adadelta,
}

impl Optimiser {
    /// Both.
    pub const ALL: [Self; 2] = [Self::Adamax, Self::Adadelta];

    /// Its name in running text.
    pub fn name(self) -> &'static str {
        match self {
            Self::Adamax => "Adamax",
            Self::Adadelta => "Adadelta",
        }
    }

    /// The learning rate that the study's framework had by default.
    pub fn default_rate(self) -> f64 {
        match self {
            Self::Adamax => 0.002,
            Self::Adadelta => 1.0,
        }
    }
}

/// The optimisers' memory for all weights. Each lane has its own optimiser and rate.
pub(super) struct Descent<I: Instructions> {
    is_adamax: Lanes<I>,
    rates: Lanes<I>,
    /// Per weight: Adamax's mean and largest gradient, or Adadelta's mean squared gradient and step.
    memory: Vec<[Lanes<I>; 2]>,
    /// `BETA_1` to the power of the steps taken.
    decay: f32,
}

impl<I: Instructions> Descent<I> {
    pub fn new(lanes: LaneOptimisers, weights: usize) -> Self {
        Self {
            is_adamax: Lanes::from_fn(|lane| f32::from(lanes[lane].0 == Optimiser::Adamax)),
            rates: Lanes::from_fn(|lane| lanes[lane].1 as f32),
            memory: vec![Default::default(); weights],
            decay: 1.0,
        }
    }

    /// Clears the memory of one weight in one lane.
    pub fn reset(&mut self, weight: usize, lane: usize) {
        self.memory[weight]
            .iter_mut()
            .for_each(|memory| memory.0[lane] = 0.0);
    }

    /// Takes one step. Both rules are worked out in every lane, but share the slow division; of
    /// each `where_positive`, the first value is Adamax's and the second Adadelta's.
    #[inline(always)]
    pub fn step(&mut self, weights: &mut [Lanes<I>], gradients: &[Lanes<I>]) {
        self.decay = (self.decay * BETA_1).max(TINY);
        let adamax = self.is_adamax;
        let (one, epsilon, tiny) = (Lanes::splat(1.0), Lanes::splat(EPSILON), Lanes::splat(TINY));
        let rates = self.rates
            * Lanes::splat(-1.0 / (1.0 - self.decay)).where_positive(adamax, Lanes::splat(-1.0));
        let keep = Lanes::splat(BETA_1).where_positive(adamax, Lanes::splat(RHO));
        let gain = one - keep;
        for ((weight, &gradient), [first, second]) in
            weights.iter_mut().zip(gradients).zip(&mut self.memory)
        {
            let sample = gradient.where_positive(adamax, gradient * gradient);
            *first = first.mul_add(keep, sample.mul_add(gain, tiny));
            let largest = (*second * Lanes::splat(BETA_2))
                .max(gradient.abs())
                .max(tiny);
            let ratio = first.where_positive(adamax, *second + epsilon)
                / (largest.where_positive(adamax, *first) + epsilon);
            let step = ratio.where_positive(adamax, gradient * ratio.abs().sqrt());
            *second = largest.where_positive(
                adamax,
                second.mul_add(keep, (step * step).mul_add(gain, tiny)),
            );
            *weight = step.mul_add(rates, *weight);
        }
    }
}

/// Each lane's optimiser and learning rate.
pub(super) type LaneOptimisers = [(Optimiser, f64); LANES];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::network::lanes::Portable;

    /// The expected weights are those of Keras 3, given the same gradients and settings.
    #[test]
    fn both_optimisers_take_the_steps_of_keras() {
        let gradients = [0.5, -0.2, 0.03, 0.0, -1.5, 0.4];
        let adamax = [
            -2e-3,
            -2.526842e-3,
            -2.90398e-3,
            -3.17172e-3,
            -2.750582e-3,
            -2.532931e-3,
        ];
        let adadelta = [
            -4.472134e-4,
            -2.070935e-4,
            -2.4612e-4,
            -2.4612e-4,
            3.737133e-4,
            1.48826e-4,
        ];
        let optimisers = std::array::from_fn(|lane| Optimiser::ALL[lane % 2]);
        let mut descent = Descent::<Portable>::new(
            optimisers.map(|optimiser| (optimiser, optimiser.default_rate())),
            1,
        );
        let mut weights = [Lanes::default()];
        for (step, gradient) in gradients.into_iter().enumerate() {
            descent.step(&mut weights, &[Lanes::splat(gradient)]);
            for (lane, weight) in weights[0].0.into_iter().enumerate() {
                let expected = [adamax, adadelta][lane % 2][step];
                assert!(
                    (weight / expected - 1.0).abs() < 1e-5,
                    "step {step}, lane {lane}: {weight}"
                );
            }
        }
    }
}
