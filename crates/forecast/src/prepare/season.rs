//! Weekly and yearly seasonality, kept as far as they stand out from a series' own noise.
//!
//! Over a whole number of cycles a pattern puts power only at the cycle's harmonics, while noise
//! and drift put it at the frequencies between them too. Each band of harmonics is shrunk by the
//! ratio of the two, as a James-Stein estimator would.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::LogSeries;
use crate::Frequency;
use crate::stats::{mean, quantile, sorted, tail};

/// The frequencies on each side of a harmonic that measure the noise there.
const NEIGHBOURS: usize = 4;

/// The standard deviations above noise from which a seasonal pattern is reported as a finding.
const SIGNIFICANT_Z: f64 = 4.0;

/// A seasonal pattern that series of some frequency may have.
struct Cycle {
    /// What people call it.
    name: &'static str,
    /// Its length in periods.
    length: f64,
    /// The most cycles to look back; seasonal patterns change.
    memory: usize,
    /// The harmonics that are judged together.
    bands: &'static [RangeInclusive<usize>],
    /// How many standard deviations above noise a band has to stand before it counts at all.
    threshold: f64,
}

impl Cycle {
    const fn yearly(length: f64, bands: &'static [RangeInclusive<usize>]) -> Self {
        Self {
            name: "yearly",
            length,
            memory: 8,
            bands,
            threshold: 2.5,
        }
    }

    /// The cycles of a frequency, shortest first.
    fn all(frequency: Frequency) -> &'static [Self] {
        const DAILY: [Cycle; 2] = [
            Cycle {
                name: "weekly",
                length: 7.0,
                memory: 30,
                bands: &[1..=3],
                threshold: 0.5,
            },
            Cycle::yearly(365.25, &[1..=1, 2..=4, 5..=12]),
        ];
        const WEEKLY: [Cycle; 1] = [Cycle::yearly(365.25 / 7.0, &[1..=1, 2..=4, 5..=25])];
        const MONTHLY: [Cycle; 1] = [Cycle::yearly(12.0, &[1..=1, 2..=6])];
        const QUARTERLY: [Cycle; 1] = [Cycle::yearly(4.0, &[1..=2])];
        match frequency {
            Frequency::Day => &DAILY,
            Frequency::Week => &WEEKLY,
            Frequency::Month => &MONTHLY,
            Frequency::Quarter => &QUARTERLY,
            Frequency::Year => &[],
        }
    }
}

/// One harmonic of a series' changes.
#[derive(Clone, Copy)]
struct Harmonic {
    /// Radians per period.
    speed: f64,
    /// The weights of its cosine and sine, with time 0 at the origin.
    weights: (f64, f64),
    /// Its power over that of the frequencies beside it; 1 on average for noise.
    prominence: f64,
}

/// A series' harmonics of one cycle, from the first on.
struct Spectrum {
    harmonics: Vec<Harmonic>,
    cycles: usize,
}

/// Adds each series' seasonal patterns to its effects.
pub(crate) fn add_effects(all_series: &mut [LogSeries], frequency: Frequency) {
    for cycle in Cycle::all(frequency) {
        let spectra: Vec<Option<Spectrum>> = all_series
            .par_iter()
            .map(|log_series| Spectrum::new(&log_series.adjusted(), cycle))
            .collect();
        let measured = spectra.iter().flatten();
        // A seasonal pattern needs less evidence if the other series show it too.
        let shared: Vec<f64> = (cycle.bands.iter())
            .map(|band| {
                mean(
                    measured
                        .clone()
                        .map(|spectrum| spectrum.prominence(band).min(10.0)),
                )
            })
            .collect();
        let support = 1.0 - 1.0 / (measured.count().max(1) as f64).sqrt();
        all_series
            .par_iter_mut()
            .zip(spectra)
            .for_each(|(log_series, spectrum)| {
                let Some(spectrum) = spectrum else { return };
                for (band, shared) in cycle.bands.iter().zip(&shared) {
                    let relief = support * ((shared - 2.0) / 3.0).clamp(0.0, 1.0);
                    spectrum.add_band(band, cycle.threshold * (1.0 - relief), log_series);
                }
            });
    }
}

/// For each cycle that a series is long enough to show, its name and the ratio of peak to trough.
pub(crate) fn swings(
    log_series: &mut LogSeries,
    frequency: Frequency,
) -> impl Iterator<Item = (&'static str, f64)> {
    Cycle::all(frequency).iter().filter_map(|cycle| {
        let spectrum = Spectrum::new(&log_series.adjusted(), cycle)?;
        let before = log_series.effects.clone();
        for band in cycle.bands {
            spectrum.add_band(band, SIGNIFICANT_Z, log_series);
        }
        let wave = sorted(
            log_series
                .effects
                .iter()
                .zip(before)
                .map(|(after, before)| after - before),
        );
        Some((
            cycle.name,
            (quantile(&wave, 1.0) - quantile(&wave, 0.0)).exp(),
        ))
    })
}

impl Spectrum {
    /// The spectrum of the latest whole cycles, if there are two or more.
    fn new(values: &[f64], cycle: &Cycle) -> Option<Self> {
        let cycles = (((values.len() + 1) as f64 / cycle.length) as usize).min(cycle.memory);
        if cycles < 2 {
            return None;
        }
        let span = cycles as f64 * cycle.length;
        let changes = changes(tail(values, span.round() as usize + 1), cycle.length);
        let harmonics = *cycle.bands.last()?.end();
        let bins = (harmonics * cycles + 2 * NEIGHBOURS).min(span as usize / 2);
        let sums = fourier(&changes, TAU / span, bins);
        let power = |bin: usize| sums[bin].0.powi(2) + sums[bin].1.powi(2);
        let harmonic = |order: usize| {
            let bin = order * cycles;
            let is_between = |other: &usize| !other.is_multiple_of(cycles);
            let below = (1..bin).rev().filter(is_between).take(NEIGHBOURS);
            let above = (bin..=bins).filter(is_between).take(NEIGHBOURS);
            // Differencing tilts the spectrum of noise, and flattens that of drift: meet halfway.
            let tilt = |bin: usize| (0.5 * TAU * bin as f64 / span).sin();
            let noise = mean(below.chain(above).map(|other| power(other) / tilt(other)));
            let share = if 2 * bin == span as usize { 1.0 } else { 2.0 } / changes.len() as f64;
            Harmonic {
                speed: TAU * bin as f64 / span,
                weights: (share * sums[bin].0, share * sums[bin].1),
                prominence: power(bin) / tilt(bin) / noise.max(1e-12),
            }
        };
        Some(Self {
            harmonics: (1..=harmonics).map(harmonic).collect(),
            cycles,
        })
    }

    fn band(&self, band: &RangeInclusive<usize>) -> &[Harmonic] {
        &self.harmonics[band.start() - 1..*band.end()]
    }

    fn prominence(&self, band: &RangeInclusive<usize>) -> f64 {
        mean(self.band(band).iter().map(|harmonic| harmonic.prominence))
    }

    /// Adds a band's waves, shrunk, to a series' effects.
    fn add_band(&self, band: &RangeInclusive<usize>, threshold: f64, log_series: &mut LogSeries) {
        let harmonics = self.band(band);
        // With few cycles the noise is itself known poorly.
        let deviation = ((1.0 + 2.0 / (self.cycles - 1) as f64) / harmonics.len() as f64).sqrt();
        let prominence = self.prominence(band);
        let kept =
            (1.0 - 1.0 / prominence) * (1.0 - ((1.0 + threshold * deviation) / prominence).powi(2));
        if prominence <= 1.0 + threshold * deviation {
            return;
        }
        let origin = log_series.logs.len() as f64;
        for harmonic in harmonics {
            // The wave whose changes have these weights is half a period later and rescaled.
            let size = kept / (2.0 * (0.5 * harmonic.speed).sin());
            let (cosine, sine) = harmonic.weights;
            let (mut sin, mut cos) = (harmonic.speed * (0.5 - origin)).sin_cos();
            let turn = harmonic.speed.sin_cos();
            for effect in &mut log_series.effects {
                *effect += size * (cosine * sin - sine * cos);
                (sin, cos) = (sin * turn.1 + cos * turn.0, cos * turn.1 - sin * turn.0);
            }
        }
    }
}

/// Each value less the one before, about their mean. Missing values are taken from a cycle
/// earlier, and the most extreme are drawn in, so that a spike does not recur every cycle.
fn changes(values: &[f64], length: f64) -> Vec<f64> {
    let present = sorted(values.iter().copied().filter(|value| !value.is_nan()));
    let (low, high) = (quantile(&present, 0.05), quantile(&present, 0.95));
    let margin = 0.5 * (high - low);
    let mut filled: Vec<f64> = Vec::with_capacity(values.len());
    for (time, &value) in values.iter().enumerate() {
        let earlier = time
            .checked_sub(length.round() as usize)
            .map(|time| filled[time]);
        filled.push(match earlier.or(filled.last().copied()) {
            _ if !value.is_nan() => value.clamp(low - margin, high + margin),
            Some(stand_in) => stand_in,
            None => quantile(&present, 0.5),
        });
    }
    let steps = filled.windows(2).map(|pair| pair[1] - pair[0]);
    let drift = mean(steps.clone());
    steps.map(|step| step - drift).collect()
}

/// For each bin up to `bins`, the sums of the values times the cosine and the sine of
/// `bin * speed * time`, where the last value has time -1. By Goertzel's recurrence.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn fourier(values: &[f64], speed: f64, bins: usize) -> Vec<(f64, f64)> {
    let turns: Vec<(f64, f64)> = (0..=bins)
        .map(|bin| (speed * bin as f64).sin_cos())
        .collect();
    let gains: Vec<f64> = turns.iter().map(|(_, cos)| 2.0 * cos).collect();
    let (mut last, mut before) = (vec![0.0; bins + 1], vec![0.0; bins + 1]);
    for value in values {
        for ((before, last), gain) in before.iter_mut().zip(&last).zip(&gains) {
            *before = value + gain * last - *before;
        }
        std::mem::swap(&mut last, &mut before);
    }
    let sums = |bin: usize| {
        (
            turns[bin].1 * last[bin] - before[bin],
            -turns[bin].0 * last[bin],
        )
    };
    (0..=bins).map(sums).collect()
}
