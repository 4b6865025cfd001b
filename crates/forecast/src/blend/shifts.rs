//! Notices when a series has plainly moved to another level, which slow smoothers would take
//! many periods to follow.

use crate::quantiles::{UNKNOWN_ERROR, least_error};

/// So many values in a row, all far to one side of the old level, are a shift.
pub(super) const SHIFT_RUN: usize = 3;
/// What is far, in mean deviations.
const FAR: f64 = 3.5;

#[derive(Clone, Copy)]
struct Level {
    mean: f64,
    /// The mean absolute distance of values from it.
    deviation: f64,
}

#[derive(Default)]
pub(super) struct ShiftDetector {
    seen: f64,
    level: Option<Level>,
    /// The latest values, each with the level from before it.
    recent: Vec<(f64, Level)>,
}

impl ShiftDetector {
    /// Takes in a value, and gives the new level if it completes a shift. NaN is missing.
    pub fn add(&mut self, value: f64) -> Option<f64> {
        if value.is_nan() {
            return None;
        }
        let level = self.level.get_or_insert(Level {
            mean: value,
            deviation: UNKNOWN_ERROR,
        });
        if self.recent.len() == SHIFT_RUN {
            self.recent.remove(0);
        }
        self.recent.push((value, *level));
        self.seen += 1.0;
        let gain = |least: f64| least.max(1.0 / (self.seen + 1.0));
        level.deviation += gain(0.05) * ((value - level.mean).abs() - level.deviation);
        level.mean += gain(0.3) * (value - level.mean);

        let old = self.recent[0].1;
        let far = FAR * old.deviation.max(least_error(old.mean));
        let is_beyond = |side: f64| {
            self.recent
                .iter()
                .all(|(value, _)| side * (value - old.mean) > far)
        };
        if self.recent.len() < SHIFT_RUN || !(is_beyond(1.0) || is_beyond(-1.0)) {
            return None;
        }
        level.mean = self.recent.drain(..).map(|(value, _)| value).sum::<f64>() / SHIFT_RUN as f64;
        Some(level.mean)
    }
}
