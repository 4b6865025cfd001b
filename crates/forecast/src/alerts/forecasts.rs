//! The forecasts that were, or would have been, issued before each period.

use std::collections::BTreeMap;

use malcast_progress::{Cancelled, Progress};

use super::RUN;
use crate::distribution::Distribution;
use crate::predict::Prediction;
use crate::prepare::PanelAtOrigin;
use crate::{Panel, Settings};

/// The fewest values behind a forecast that can raise an alert.
pub(super) const MIN_HISTORY: usize = 4;

/// The default forecasts from the origins that have been asked for.
pub(super) struct Forecasts<'a> {
    panel: &'a Panel,
    settings: Settings,
    progress: Progress,
    by_origin: BTreeMap<usize, Vec<Option<Prediction>>>,
}

impl<'a> Forecasts<'a> {
    pub fn new(panel: &'a Panel, seed: u64, progress: &Progress) -> Self {
        Self {
            panel,
            settings: Settings {
                horizon: RUN,
                cumulative: true,
                seed,
                ..Settings::default()
            },
            progress: progress.muted(),
            by_origin: BTreeMap::new(),
        }
    }

    /// A series' forecast from the periods before `origin`, unless those are too few.
    pub fn from(&mut self, origin: usize, place: usize) -> Result<Option<&Prediction>, Cancelled> {
        if !self.by_origin.contains_key(&origin) {
            let predictions = self
                .settings
                .predict(&PanelAtOrigin::new(self.panel, origin), &self.progress)?;
            self.by_origin.insert(origin, predictions);
        }
        Ok(self.by_origin[&origin][place]
            .as_ref()
            .filter(|prediction| prediction.observed >= MIN_HISTORY))
    }

    /// The distribution of a period from the periods before it.
    pub fn of(&mut self, period: usize, place: usize) -> Result<Option<Distribution>, Cancelled> {
        Ok(self
            .from(period, place)?
            .map(|prediction| prediction.periods[0]))
    }

    /// Frees the forecasts from before an origin.
    pub fn forget_before(&mut self, origin: usize) {
        self.by_origin = self.by_origin.split_off(&origin);
    }
}
