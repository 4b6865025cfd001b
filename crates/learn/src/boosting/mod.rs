//! Gradient-boosted trees under the softmax loss (Friedman, 2001), one tree a class each round.
//!
//! After a few rounds most rows are learned and have hardly any gradient, so each tree sees a
//! sample drawn in proportion to the gradient's size (Ibragimov and Gusev, 2019).

mod data;
mod grower;
mod histogram;

use malcast_progress::{Cancelled, Progress};
use rand::Rng;

pub(crate) use self::data::BoostingData;
use self::grower::Grower;
use self::histogram::RowGradient;
use crate::lanes;
use crate::random::Random;
use crate::tree::Tree;

/// A tree sees at most this many rows, times the square root of their number.
const ROWS_PER_ROOT: f32 = 5.0;
/// However few that is, it may see this many.
const MIN_BUDGET: f32 = 300.0;

/// Fits trees to rows that come in class order. Their votes add up to each class's log-odds.
pub(crate) fn fit(
    data: &BoostingData<'_>,
    (labels, row_weights): (&[u32], &[f32]),
    rows: &[u32],
    rounds: usize,
    rate: f32,
    random: Random,
    progress: &Progress,
) -> Result<Vec<Tree>, Cancelled> {
    let classes: Vec<_> = rows
        .chunk_by(|&left, &right| labels[left as usize] == labels[right as usize])
        .collect();
    let mut weights = vec![0.0; labels.len()];
    rows.iter()
        .for_each(|&row| weights[row as usize] = row_weights[row as usize]);
    let budget = MIN_BUDGET.max(ROWS_PER_ROOT * (rows.len() as f32).sqrt());
    let mut grower = Grower::new(data, rate, random);
    let mut scores = vec![vec![0.0; labels.len()]; classes.len()];
    let mut probabilities = scores.clone();
    let (mut trees, mut items, mut sizes) = (Vec::new(), Vec::new(), vec![0.0; labels.len()]);
    for _ in 0..rounds {
        progress.check()?;
        softmax(&scores, &mut probabilities);
        for ((class, scores), probabilities) in classes.iter().zip(&mut scores).zip(&probabilities)
        {
            let class = labels[class[0] as usize];
            let target = Target {
                class,
                labels,
                weights: &weights,
                probabilities,
            };
            sample(
                &target,
                budget,
                grower.random.random(),
                &mut sizes,
                &mut items,
            );
            trees.push(grower.grow(class, &mut items, scores));
        }
    }
    Ok(trees)
}

/// Both are by class, then by row.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn softmax(scores: &[Vec<f32>], probabilities: &mut [Vec<f32>]) {
    let mut totals = vec![0.0; scores.first().map_or(0, Vec::len)];
    for (scores, odds) in scores.iter().zip(&mut *probabilities) {
        for ((odds, score), total) in odds.iter_mut().zip(scores).zip(&mut totals) {
            *odds = lanes::exp(score.clamp(-30.0, 30.0));
            *total += *odds;
        }
    }
    for odds in probabilities {
        odds.iter_mut()
            .zip(&totals)
            .for_each(|(odds, total)| *odds /= total);
    }
}

/// One class to be learned. A row that is held out has no weight.
struct Target<'a> {
    class: u32,
    labels: &'a [u32],
    weights: &'a [f32],
    probabilities: &'a [f32],
}

/// Draws at most about `budget` rows, at even steps along the running total of gradient sizes.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn sample(
    target: &Target,
    budget: f32,
    start: f32,
    gradients: &mut [f32],
    items: &mut Vec<RowGradient>,
) {
    const WHOLE: f32 = 65_536.0;
    let rows = target
        .labels
        .iter()
        .zip(target.weights)
        .zip(target.probabilities);
    for (gradient, ((&label, weight), probability)) in gradients.iter_mut().zip(rows) {
        *gradient = weight * (probability - f32::from(u8::from(label == target.class)));
    }
    let total = lanes::sum_of_sizes(gradients);
    let scale = WHOLE * budget / total.max(1e-3);
    let mut running = (start * WHOLE) as u32;
    items.clear();
    for (row, &gradient) in gradients.iter().enumerate() {
        let chance = (gradient.abs() * scale).min(WHOLE);
        let before = running;
        running = running.wrapping_add(chance as u32);
        if (running ^ before) >= WHOLE as u32 {
            let probability = target.probabilities[row];
            let curvature = target.weights[row] * probability * (1.0 - probability);
            items.push(RowGradient {
                row: row as u32,
                slope: [gradient, curvature].map(|part| part * WHOLE / chance),
            });
        }
    }
}
