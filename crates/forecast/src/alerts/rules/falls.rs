//! Counts below the forecast: drops and silences.

use malcast_progress::Cancelled;

use super::{Detector, Finding, MAX_SILENCE};
use crate::alerts::RUN;
use crate::distribution::Distribution;
use crate::{AlertKind, Frequency};

/// A drop leaves at most this share of the forecast.
const DROP_SHARE: f64 = 1.0 / 3.0;

impl Detector<'_> {
    pub(super) fn drop(
        &mut self,
        place: usize,
        period: usize,
    ) -> Result<Option<Finding>, Cancelled> {
        let first = period.saturating_sub(RUN - 1);
        let count = |period: usize| {
            self.count(place, period)
                .filter(|_| self.can_be_low(period))
        };
        let counts: Vec<Option<f64>> = (first..=period).map(count).collect();
        let level = self.level;
        let tail_chance = |_, forecast: &Distribution, count: f64| {
            Some(forecast.chance_at_most(count))
                .filter(|&p| p < level && count <= DROP_SHARE * forecast.median())
        };
        self.run(
            place,
            period,
            AlertKind::Drop,
            &|period| counts[period - first],
            &tail_chance,
        )
    }

    /// A silence, in the period in which it first becomes both too unlikely and large enough. Its
    /// chance is the product of each period's chance of zero, given the periods before.
    pub(super) fn stop(
        &mut self,
        place: usize,
        period: usize,
    ) -> Result<Option<Finding>, Cancelled> {
        let last_count = (0..period).rfind(|&period| self.count(place, period) > Some(0.0));
        let Some(last_count) = last_count.filter(|_| self.can_be_low(period)) else {
            return Ok(None);
        };
        let is_zero =
            |&period: &usize| self.count(place, period).is_some() && self.can_be_low(period);
        let zeros: Vec<usize> = (last_count + 1..=period)
            .filter(is_zero)
            .take(MAX_SILENCE + 1)
            .collect();
        let longest = if self.seen.calendar.frequency == Frequency::Day {
            MAX_SILENCE
        } else {
            RUN
        };
        if zeros.len() > longest || !self.is_comparable(place, zeros[0], period) {
            return Ok(None);
        }
        let min_size = self.min_size(place, AlertKind::Stopped);
        let (mut chance, mut missed, mut expected) = (1.0, 0.0, 0.0);
        for &zero in &zeros {
            if chance < self.level && missed >= min_size {
                return Ok(None);
            }
            let Some(forecast) = self.forecasts.of(zero, place)? else {
                return Ok(None);
            };
            expected = forecast.median();
            chance *= forecast.chance_at_most(0.0);
            missed += expected;
        }
        Ok((chance < self.level).then_some(Finding {
            kind: AlertKind::Stopped,
            since: zeros[0],
            expected,
            excess: -missed,
            p: Some(chance),
        }))
    }
}
