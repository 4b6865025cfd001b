//! One series as the models see it.

use super::PanelAtOrigin;
use crate::stats::{mean, tail};

use crate::{Change, Series};

/// The most periods that a model looks back: four years of days.
const MAX_PERIODS: usize = 1461;
/// The periods on each side of a break that measure its step.
const BREAK_WINDOW: usize = 8;
/// The most provisional periods that are left out at the end; a longer run is the new normal.
const MAX_PROVISIONAL: usize = 4;

/// A period that closures leave less of is missing; any other is scaled up to a full one.
const LEAST_OPEN: f64 = 0.4;

/// `log(1 + count)` from a series' first count above zero to the origin. Zeros before that only
/// say that the series did not exist yet.
#[derive(Debug, Clone)]
pub(crate) struct LogSeries {
    /// NaN where the count is missing. The first is never missing.
    pub logs: Vec<f64>,
    /// The part of each value that season and factors explain, with the horizon's after them.
    pub effects: Vec<f64>,
    /// Per period ahead, the share of its count that closures leave.
    pub open: Vec<f64>,
}

impl LogSeries {
    /// The series of a series, to be forecast `horizon` periods on.
    pub fn new(known: &PanelAtOrigin, series: &Series, horizon: usize) -> Self {
        let depth = known.closures.depth(known.panel, series, known.origin);
        let open = |period: usize| (1.0 - depth * known.closures.share(period)).max(0.0);
        let log = |period: usize| {
            let count = known
                .count(series, period)
                .filter(|_| open(period) >= LEAST_OPEN);
            count.map_or(f64::NAN, |count| (count / open(period)).ln_1p())
        };
        let mut logs: Vec<f64> = (0..known.origin).map(log).collect();
        let waiting = known
            .provisional
            .iter()
            .rev()
            .take_while(|&&mark| mark)
            .count();
        if !series.is_total() && waiting <= MAX_PROVISIONAL {
            let settled = known.origin - waiting;
            if logs[..settled].iter().any(|&log| log > 0.0) {
                logs[settled..].fill(f64::NAN);
            }
        }
        let first_count = logs.iter().position(|&log| log > 0.0).unwrap_or(0);
        for (period, change) in known
            .breaks(series)
            .filter(|&(period, _)| period < known.origin)
        {
            if let Some(period) = period.checked_sub(first_count) {
                level_break(&mut logs[first_count..], period, change.change);
            }
        }
        let end = logs
            .iter()
            .rposition(|log| !log.is_nan())
            .map_or(0, |last| last + 1);
        let recent = tail(&logs[first_count..], MAX_PERIODS + logs.len() - end);
        let logs: Vec<f64> = recent
            .iter()
            .copied()
            .skip_while(|log| log.is_nan())
            .collect();
        let effects = vec![0.0; logs.len() + horizon];
        let open = (known.origin..known.origin + horizon).map(open).collect();
        Self {
            logs,
            effects,
            open,
        }
    }

    /// The values less their effects.
    pub fn adjusted(&self) -> Vec<f64> {
        self.logs
            .iter()
            .zip(&self.effects)
            .map(|(log, effect)| log - effect)
            .collect()
    }

    /// The number of values that are not missing.
    pub fn observed(&self) -> usize {
        self.logs.iter().filter(|log| !log.is_nan()).count()
    }

    /// The number of missing values at the end.
    pub fn gap(&self) -> usize {
        self.logs
            .iter()
            .rev()
            .take_while(|log| log.is_nan())
            .count()
    }
}

/// Moves the values up to a break to the level after it.
fn level_break(logs: &mut [f64], period: usize, change: Change) {
    let present =
        |logs: &[f64]| -> Vec<f64> { logs.iter().copied().filter(|log| !log.is_nan()).collect() };
    let before = present(&logs[..period]);
    // The break's own period is only partly changed: it is used only while there is no later one.
    let mut after = present(&logs[period + 1..]);
    if after.is_empty() {
        after = present(&logs[period..]);
    } else if period > 0 {
        logs[period] = f64::NAN;
    }
    if before.is_empty() || after.is_empty() {
        return;
    }
    let step = mean(after.into_iter().take(BREAK_WINDOW))
        - mean(tail(&before, BREAK_WINDOW).iter().copied());
    let step = match change {
        Change::Joined => step.max(0.0),
        Change::Left => step.min(0.0),
    };
    for log in logs[..period].iter_mut().filter(|log| !log.is_nan()) {
        *log = (*log + step).max(0.0);
    }
}
