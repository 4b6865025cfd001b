//! The blend's SVM, which learns from codes.

use std::borrow::Cow;

use super::rows::TrainingRows;
use crate::codes::{Codes, MISSING};
use crate::lanes::{self, Lanes};
use crate::stored;

/// Codes are scaled to this total variance, which makes `C = 1` suit any number of columns.
const TOTAL_VARIANCE: f32 = 25.0;

/// Fills in missing codes with the mean, and scales all alike.
#[derive(Debug, Clone)]
pub(crate) struct CodeScaling {
    means: Vec<u8>,
    scale: f32,
}

impl CodeScaling {
    fn fill(&self, codes: &[u8]) -> impl Iterator<Item = u8> {
        codes
            .iter()
            .zip(&self.means)
            .map(|(&code, &mean)| if code == MISSING { mean } else { code })
    }

    /// A row in the layout of a weight vector.
    pub(crate) fn apply(&self, codes: &[u8]) -> Vec<Lanes> {
        lanes::pad(self.fill(codes).map(|code| f32::from(code) * self.scale))
    }

    /// Adds the log-odds that each lane contributes along an SVM's `direction`, times `scale`.
    pub(crate) fn explain(&self, direction: &[f32], codes: &[u8], scale: f32, by_lane: &mut [f32]) {
        let gaps = self
            .fill(codes)
            .zip(&self.means)
            .map(|(code, &mean)| f32::from(code) - f32::from(mean));
        for ((credit, gap), weight) in by_lane.iter_mut().zip(gaps).zip(direction) {
            *credit += scale * weight * gap * self.scale;
        }
    }

    pub(crate) fn to_stored(&self) -> stored::CodeScaling {
        stored::CodeScaling {
            means: self.means.clone(),
            scale: self.scale,
        }
    }

    pub(crate) fn from_stored(stored::CodeScaling { means, scale }: stored::CodeScaling) -> Self {
        Self { means, scale }
    }
}

/// The training rows as codes.
pub(crate) struct CodedRows<'a> {
    pub(crate) scaling: CodeScaling,
    codes: Cow<'a, [u8]>,
    squared_norms: Vec<f32>,
}

impl<'a> CodedRows<'a> {
    pub(crate) fn new(codes: &'a Codes) -> Self {
        let variance: f32 = codes.moments().iter().map(|lane| lane.variance).sum();
        let scaling = CodeScaling {
            means: codes
                .moments()
                .iter()
                .map(|lane| lane.mean.round() as u8)
                .collect(),
            scale: (TOTAL_VARIANCE / variance.max(1.0)).sqrt(),
        };
        let width = scaling.means.len();
        let mut filled = Cow::Borrowed(codes.by_row());
        if codes.has_gaps() {
            filled = codes
                .by_row()
                .chunks(width)
                .flat_map(|row| scaling.fill(row))
                .collect();
        }
        let squared_norm = |row: &[u8]| {
            let part = |codes: &[u8]| {
                codes
                    .iter()
                    .map(|&code| u32::from(code).pow(2))
                    .sum::<u32>() as f32
            };
            row.chunks(1 << 15).map(part).sum::<f32>() * scaling.scale.powi(2)
        };
        Self {
            squared_norms: filled.chunks(width).map(squared_norm).collect(),
            codes: filled,
            scaling,
        }
    }

    /// The mean codes of one or more rows.
    pub(super) fn mean(&self, rows: &[usize]) -> Vec<u8> {
        let mut sums = vec![0; self.scaling.means.len()];
        for &row in rows {
            for (sum, &code) in sums.iter_mut().zip(self.row(row).as_flattened()) {
                *sum += usize::from(code);
            }
        }
        sums.iter().map(|sum| (sum / rows.len()) as u8).collect()
    }

    #[inline(always)]
    fn row(&self, row: usize) -> &[[u8; 8]] {
        &self.codes.as_chunks().0[row * self.len()..][..self.len()]
    }
}

impl TrainingRows for CodedRows<'_> {
    // Loose, since the folds' hyperplanes are averaged.
    const TOLERANCE: f32 = 0.4;
    const MAX_PASSES: usize = 12;
    const MAX_PAIRED_CLASSES: usize = 24;

    fn len(&self) -> usize {
        self.scaling.means.len() / 8
    }

    fn squared_norm(&self, row: usize) -> f32 {
        self.squared_norms[row]
    }

    #[inline(always)]
    fn dot(&self, weights: &[Lanes], row: usize) -> f32 {
        lanes::dot_bytes(weights, self.row(row)) * self.scaling.scale
    }

    #[inline(always)]
    fn add(&self, weights: &mut [Lanes], scale: f32, row: usize) {
        let scale = scale * self.scaling.scale;
        for (weight, &code) in weights
            .as_flattened_mut()
            .iter_mut()
            .zip(self.row(row).as_flattened())
        {
            *weight += scale * f32::from(code);
        }
    }
}
