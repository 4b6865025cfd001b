//! Chooses a network from a grid, and fits it.

use malcast_progress::{Cancelled, Progress};
use rayon::prelude::*;

use super::lanes::{LANES, Lanes};
use super::train::{Networks, Row, TrainingSet};
use super::{Architecture, Grid, MAX_LAGS};
use crate::stats::{mean, tail};

/// The share of the training values, at their end, on which networks are compared.
const VALIDATION_SHARE: f64 = 0.2;

/// Min-max scaling, fitted on training values alone.
#[derive(Clone, Copy)]
pub(crate) struct Scaler {
    least: f64,
    range: f64,
    /// The scaled mean, which stands in for values before the first.
    middle: f32,
}

impl Scaler {
    fn new(values: &[f64]) -> Self {
        let least = values.iter().copied().fold(f64::INFINITY, f64::min);
        let range = values.iter().map(|value| value - least).fold(0.0, f64::max);
        let middle = mean(values.iter().map(|value| value - least)) / range.max(1e-9);
        Self {
            least,
            range,
            middle: middle as f32,
        }
    }

    pub fn scale(&self, value: f64) -> f64 {
        (value - self.least) / if self.range > 1e-9 { self.range } else { 1.0 }
    }

    fn rows(&self, values: &[f64]) -> Vec<Row> {
        let scaled: Vec<f32> = values
            .iter()
            .map(|&value| self.scale(value) as f32)
            .collect();
        let row = |time: usize| Row::after(&scaled[..time], self.middle, scaled[time]);
        (1..values.len()).map(row).collect()
    }
}

/// A network that predicts each value of a series from those before it.
pub(crate) struct Fitted {
    pub architecture: Architecture,
    pub scaler: Scaler,
    networks: Networks,
    lane: usize,
}

/// A network of the grid, and the seed of its starting weights.
type Start = (Architecture, u64);

/// The architecture with the least error on the end of `values` when trained on the rest.
pub(crate) fn choose(
    values: &[f64],
    grid: &Grid,
    seed: u64,
    progress: &Progress,
) -> Result<Architecture, Cancelled> {
    let architectures = grid.architectures();
    if let [only] = architectures[..] {
        return Ok(only);
    }
    let rows = Scaler::new(values).rows(values);
    let held = ((rows.len() as f64 * VALIDATION_SHARE).ceil() as usize).min(rows.len());
    let (training, validation) = rows.split_at(rows.len() - held);
    let best = train_best(&architectures, grid, training, validation, seed, progress)?;
    Ok(best.0)
}

impl Fitted {
    /// Trains an architecture from each start, and keeps the closest fit.
    pub fn new(
        values: &[f64],
        architecture: Architecture,
        grid: &Grid,
        seed: u64,
        progress: &Progress,
    ) -> Result<Self, Cancelled> {
        let scaler = Scaler::new(values);
        let rows = scaler.rows(values);
        let (_, networks, lane) = train_best(&[architecture], grid, &rows, &rows, seed, progress)?;
        Ok(Self {
            architecture,
            scaler,
            networks,
            lane,
        })
    }

    /// The value that it expects after `past`.
    pub fn next(&self, past: &[f64]) -> f64 {
        let scaled: Vec<f32> = tail(past, MAX_LAGS)
            .iter()
            .map(|&value| self.scaler.scale(value) as f32)
            .collect();
        let output = self
            .networks
            .predict_one(&Row::after(&scaled, self.scaler.middle, 0.0), self.lane);
        // A network run on its own output can diverge: it stays within the values that it saw.
        let output = if output.is_finite() {
            output.clamp(0.0, 1.0)
        } else {
            self.scaler.middle
        };
        self.scaler.least + self.scaler.range * f64::from(output)
    }
}

/// Trains every start of every architecture, and gives the best on `validation` with its lane.
fn train_best(
    architectures: &[Architecture],
    grid: &Grid,
    training: &[Row],
    validation: &[Row],
    seed: u64,
    progress: &Progress,
) -> Result<(Architecture, Networks, usize), Cancelled> {
    let training_set = TrainingSet::new(training, grid.epochs, seed);
    let starts_of = |&architecture: &Architecture| {
        (0..grid.starts as u64).map(move |start| (architecture, seed.wrapping_add(1 + start)))
    };
    let starts: Vec<Start> = architectures.iter().flat_map(starts_of).collect();
    let shape = |(network, _): &Start| (network.lags, network.hidden, network.activation);
    let groups: Vec<&[Start]> = starts
        .chunk_by(|a, b| shape(a) == shape(b))
        .flat_map(|same| same.chunks(LANES))
        .collect();
    let trained = groups.par_iter().map(|group| {
        progress.check()?;
        let start = |lane: usize| group[lane % group.len()];
        let mut networks = Networks::new(&group[0].0, std::array::from_fn(|lane| start(lane).1));
        let optimisers = std::array::from_fn(|lane| (start(lane).0.optimiser, start(lane).0.rate));
        networks.train(&training_set, optimisers);
        let errors = squared_errors(&networks, validation);
        let lane = (0..group.len())
            .min_by(|&a, &b| errors[a].total_cmp(&errors[b]))
            .unwrap_or(0);
        Ok((errors[lane], (group[lane].0, networks, lane)))
    });
    let trained: Vec<_> = trained.collect::<Result<_, Cancelled>>()?;
    let best = trained.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
    Ok(best.expect("a checked grid has a network").1)
}

/// Each network's sum of squared errors; infinite for one that diverged.
fn squared_errors(networks: &Networks, rows: &[Row]) -> [f32; LANES] {
    let errors = networks
        .predict(rows)
        .into_iter()
        .zip(rows)
        .map(|(output, row)| output - Lanes::splat(row.target));
    let sums = errors.fold(Lanes::default(), |sum, error| sum + error * error);
    sums.0
        .map(|sum| if sum.is_nan() { f32::INFINITY } else { sum })
}
