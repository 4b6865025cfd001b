//! A bank of exponential smoothers, run side by side.

use std::array::from_fn;

use super::shifts::{SHIFT_RUN, ShiftDetector};

const SMOOTHERS: usize = 16;
/// A number for each smoother.
pub(super) type PerSmoother = [f32; SMOOTHERS];

/// One smoother. With `e` its error one period ahead, it moves on by
/// `level += damping * slope + level_gain * e`, `slope = damping * slope + slope_gain * e` and
/// `burst = fading * burst + burst_gain * e`; a forecast is the sum of the three, carried on.
struct Smoother {
    level_gain: f32,
    slope_gain: f32,
    damping: f32,
    burst_gain: f32,
    fading: f32,
}

const fn level(level_gain: f32) -> Smoother {
    Smoother {
        level_gain,
        slope_gain: 0.0,
        damping: 0.0,
        burst_gain: 0.0,
        fading: 0.0,
    }
}

const fn bursts(level_gain: f32, burst_gain: f32, fading: f32) -> Smoother {
    Smoother {
        burst_gain,
        fading,
        ..level(level_gain)
    }
}

const fn trend(level_gain: f32, slope_gain: f32, damping: f32) -> Smoother {
    Smoother {
        slope_gain,
        damping,
        ..level(level_gain)
    }
}

/// Levels from slow to instant; levels with bursts that fade; and trends.
const BANK: [Smoother; SMOOTHERS] = [
    level(0.015),
    level(0.05),
    level(0.12),
    level(0.25),
    level(0.5),
    level(0.9),
    bursts(0.02, 0.15, 0.9),
    bursts(0.03, 0.35, 0.85),
    bursts(0.05, 0.7, 0.8),
    bursts(0.08, 0.25, 0.6),
    bursts(0.15, 0.35, 0.6),
    bursts(0.35, 0.45, 0.6),
    trend(0.06, 0.001, 1.0),
    trend(0.2, 0.01, 0.99),
    trend(0.4, 0.05, 0.95),
    trend(0.8, 0.2, 0.9),
];

/// The smoothers whose forecasts the pooled network sees.
pub(super) const SHOWN: [usize; 6] = [0, 1, 2, 3, 4, 13];
/// The smoother whose level stands for the series' own.
const TYPICAL: usize = 3;

/// Every smoother's state after some period.
#[derive(Clone, Copy, Default)]
pub(super) struct State {
    level: PerSmoother,
    slope: PerSmoother,
    burst: PerSmoother,
}

/// What carries a state so many periods on.
pub(super) struct Projection {
    slope: PerSmoother,
    burst: PerSmoother,
}

impl Projection {
    pub fn new(steps: usize) -> Self {
        let powers = |base: f32| (1..=steps as i32).map(move |step| base.powi(step));
        Self {
            slope: from_fn(|smoother| powers(BANK[smoother].damping).sum()),
            burst: from_fn(|smoother| BANK[smoother].fading.powi(steps as i32)),
        }
    }
}

/// Whether a smoother follows a trend.
pub(super) fn is_trend(smoother: usize) -> bool {
    BANK[smoother].slope_gain > 0.0
}

impl State {
    /// The series' level.
    pub fn level(&self) -> f32 {
        self.level[TYPICAL]
    }

    /// Each smoother's forecast.
    #[inline(always)]
    pub fn forecasts(&self, projection: &Projection) -> PerSmoother {
        from_fn(|i| {
            self.level[i]
                + projection.slope[i] * self.slope[i]
                + projection.burst[i] * self.burst[i]
        })
    }
}

/// The state after each value. Early on, and after a shift, every level is the plain mean so far.
pub(super) fn smooth(values: &[f64]) -> Vec<State> {
    let next = Projection::new(1);
    let mut state = State::default();
    let (mut seen, mut since_shift) = (0.0, 0.0);
    let mut shifts = ShiftDetector::default();
    let step = |&value: &f64| {
        let is_present = !value.is_nan();
        seen += f32::from(is_present);
        since_shift += f32::from(is_present);
        let forecasts = state.forecasts(&next);
        let settled = f32::from(seen > 1.0);
        // The gains of a straight line fitted to all values so far, behind a prior of no slope.
        let line = (3.0 / (seen + 2.0), 6.0 / ((seen + 8.0) * (seen + 9.0)));
        for (i, smoother) in BANK.iter().enumerate() {
            let error = if is_present {
                value as f32 - forecasts[i]
            } else {
                0.0
            };
            let early = if smoother.slope_gain > 0.0 {
                line
            } else {
                (1.0 / since_shift, 0.0)
            };
            let level_gain = smoother.level_gain.max(early.0);
            let burst_gain = smoother.burst_gain.min(1.0 - level_gain);
            state.slope[i] *= smoother.damping;
            state.level[i] += state.slope[i] + level_gain * error;
            state.slope[i] += settled * smoother.slope_gain.max(early.1) * error;
            // The tiny term keeps a long silence out of the slow subnormal numbers.
            state.burst[i] = smoother.fading * state.burst[i] + burst_gain * error + 1e-20;
        }
        if let Some(level) = shifts.add(value) {
            (state.level, state.burst) = ([level as f32; SMOOTHERS], [0.0; SMOOTHERS]);
            since_shift = SHIFT_RUN as f32;
        }
        state
    };
    values.iter().map(step).collect()
}
