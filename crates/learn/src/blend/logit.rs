//! Conditional logistic regression, by penalised maximum likelihood.
//!
//! A choice's probability is proportional to `exp(weights · terms)`. Fitting this to out-of-fold
//! scores both weighs the components and calibrates the result.

use super::class_scores::Terms;
use crate::constants::DEFAULTS;
use crate::scores;
use crate::stored::TERMS;

const NEWTON_STEPS: usize = 25;

/// One decision: some choices, of which the first is the right one.
#[derive(Debug, Clone)]
pub(super) struct Observation {
    /// Each choice's terms, and the log of the number of choices that it stands for.
    pub(super) choices: Vec<(Terms, f32)>,
    pub(super) weight: f32,
}

/// What the weights are taken to be before any data is seen.
#[derive(Debug, Clone, Copy)]
pub(super) struct Prior {
    pub(super) means: Terms,
    /// A weight whose deviation is zero stays at its mean.
    pub(super) deviations: Terms,
}

pub(super) fn score(weights: &Terms, terms: &Terms) -> f32 {
    weights
        .iter()
        .zip(terms)
        .map(|(weight, term)| weight * term)
        .sum()
}

/// The likeliest weights. All but the last are kept from going negative.
pub(super) fn fit(observations: &[Observation], prior: &Prior) -> Terms {
    let mut weights = prior.means;
    let mut here = Loss::at(&weights, observations, prior);
    let mut target = here.minimum(&weights, prior);
    for _ in 0..NEWTON_STEPS {
        let there = Loss::at(&target, observations, prior);
        if there.value > here.value {
            target = std::array::from_fn(|term| weights[term].midpoint(target[term]));
            continue;
        }
        let progress = here.value - there.value;
        (weights, here) = (target, there);
        if progress < 1e-2 {
            break;
        }
        target = here.minimum(&weights, prior);
    }
    weights
}

/// The negative log posterior and its first two derivatives.
struct Loss {
    value: f64,
    slope: [f64; TERMS],
    curvature: [[f64; TERMS]; TERMS],
}

impl Loss {
    fn at(weights: &Terms, observations: &[Observation], prior: &Prior) -> Self {
        let mut loss = Self {
            value: 0.0,
            slope: [0.0; TERMS],
            curvature: [[0.0; TERMS]; TERMS],
        };
        for term in (0..TERMS).filter(|&term| prior.deviations[term] > 0.0) {
            let precision = f64::from(prior.deviations[term]).powi(-2);
            let gap = f64::from(weights[term] - prior.means[term]);
            loss.value += precision * gap * gap / 2.0;
            loss.slope[term] = precision * gap;
            loss.curvature[term][term] = precision;
        }
        observations
            .iter()
            .for_each(|observation| loss.add(weights, observation));
        loss
    }

    fn add(&mut self, weights: &Terms, observation: &Observation) {
        let mut shares: Vec<_> = observation
            .choices
            .iter()
            .map(|(terms, many)| score(weights, terms) + many)
            .collect();
        scores::softmax(&mut shares, DEFAULTS.softmax_range);
        let weight = f64::from(observation.weight);
        self.value -= weight * f64::from(shares[0]).ln();
        let mut mean = [0.0; TERMS];
        for ((terms, _), &share) in observation.choices.iter().zip(&shares) {
            scores::add(&mut mean, share, terms);
        }
        for (term, slope) in self.slope.iter_mut().enumerate() {
            *slope += weight * f64::from(mean[term] - observation.choices[0].0[term]);
        }
        for ((terms, _), &share) in observation
            .choices
            .iter()
            .zip(&shares)
            .filter(|&(_, &share)| share > 1e-6)
        {
            let gaps: [f64; TERMS] =
                std::array::from_fn(|term| f64::from(terms[term] - mean[term]));
            for (line, gap) in self.curvature.iter_mut().zip(gaps) {
                let scale = weight * f64::from(share) * gap;
                line.iter_mut()
                    .zip(gaps)
                    .for_each(|(cell, other)| *cell += scale * other);
            }
        }
    }

    /// The lowest point of the quadratic model within the bounds, by coordinate descent.
    fn minimum(&self, weights: &Terms, prior: &Prior) -> Terms {
        let mut step = [0.0; TERMS];
        for _ in 0..200 {
            for term in (0..TERMS).filter(|&term| prior.deviations[term] > 0.0) {
                let bend: f64 = self.curvature[term]
                    .iter()
                    .zip(step)
                    .map(|(cell, step)| cell * step)
                    .sum();
                step[term] -= (self.slope[term] + bend) / self.curvature[term][term];
                if term < TERMS - 1 {
                    step[term] = step[term].max(-f64::from(weights[term]));
                }
            }
        }
        std::array::from_fn(|term| weights[term] + step[term] as f32)
    }
}
