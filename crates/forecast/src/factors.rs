//! Explanatory series, and what they add to a forecast.
//!
//! A factor's effect is a sum over a few of its lags, chosen one at a time by how much of a
//! series' innovations each explains. Values after the origin are read only of a factor that is known
//! ahead. Any other is itself forecast, and its uncertainty widens the intervals.

use crate::models::filled;
use crate::prepare::{LogSeries, PanelAtOrigin};
use crate::stats::{autocorrelations, dot, mean};
use crate::{Calendar, Period};

/// The furthest back that a factor acts.
const MAX_LAG: usize = 8;
/// The most lags, of all factors together, that act on one series.
const MAX_TERMS: usize = 4;
/// The fewest periods that series and factor have to share.
const MIN_SHARED: usize = 16;

/// A series that may explain counts, such as exploited vulnerabilities or a campaign flag.
#[derive(Debug, Clone, PartialEq)]
pub struct Factor {
    /// Its name.
    pub name: String,
    /// Its values in order of time, each with the day by whose end it was known.
    pub values: Vec<(Period, f64)>,
    /// Whether its values are known in advance, as those of a planned campaign are.
    pub known_ahead: bool,
}

/// A factor on a panel's periods, about its mean, and forecast from its last known value on.
pub(crate) struct Aligned<'a> {
    name: &'a str,
    values: Vec<f64>,
    /// The periods from its first known value to its last.
    known: std::ops::Range<usize>,
    /// Its autocorrelation at lag 1.
    persistence: f64,
    variance: f64,
}

impl Factor {
    /// The mean of the values that became known in each period before `origin`; NaN if none did.
    fn by_period(&self, calendar: &Calendar, origin: usize) -> Vec<f64> {
        let mut sums = vec![(0.0, 0.0); origin];
        for &(day, value) in &self.values {
            if let Some(sum) = calendar.index(day).and_then(|period| sums.get_mut(period)) {
                *sum = (sum.0 + value, sum.1 + 1.0);
            }
        }
        sums.into_iter().map(|(sum, count)| sum / count).collect()
    }

    /// The factor as known at the origin, unless it is constant or absent until then.
    pub(crate) fn align(&self, known: &PanelAtOrigin, horizon: usize) -> Option<Aligned<'_>> {
        let calendar = &known.panel.calendar;
        let ahead = if self.known_ahead {
            calendar.frequency.longest_horizon()
        } else {
            0
        };
        let raw = self.by_period(calendar, known.origin + ahead);
        let span = raw.iter().position(|value| !value.is_nan())?
            ..raw.iter().rposition(|value| !value.is_nan())? + 1;
        let mut present = filled(&raw[span.clone()]);
        if present.iter().all(|&value| value >= 0.0) {
            present.iter_mut().for_each(|value| *value = value.ln_1p());
        }
        let centre = mean(present.iter().copied());
        let persistence = *autocorrelations(&present, 1).first()?;
        let mut values = vec![0.0; span.start];
        values.extend(present.iter().map(|value| value - centre));
        let variance = dot(&values, &values) / span.len() as f64;
        while values.len() < known.origin + horizon {
            values.push(persistence * values[values.len() - 1]);
        }
        variance.is_finite().then_some(Aligned {
            name: &self.name,
            values,
            known: span,
            persistence,
            variance,
        })
    }
}

/// A factor, some periods back.
struct Term<'a> {
    factor: &'a Aligned<'a>,
    lag: usize,
}

impl Term<'_> {
    fn value(&self, period: usize) -> f64 {
        period
            .checked_sub(self.lag)
            .map_or(0.0, |period| self.factor.values[period])
    }

    /// The variance of its value in a period: none if it was known, else that of an AR(1) forecast.
    fn variance(&self, period: usize) -> f64 {
        let ahead = (period + 1).saturating_sub(self.lag + self.factor.known.end);
        self.factor.variance * (1.0 - self.factor.persistence.powi(2 * ahead as i32))
    }
}

/// What the factors do to one series.
#[derive(Clone, Default)]
pub(crate) struct FactorEffect {
    /// Per step ahead, the variance that comes of not knowing their future; may be empty.
    pub variances: Vec<f64>,
    /// The terms in use, as `name (lag 2)`.
    pub terms: Vec<String>,
}

/// Adds to a series' effects those factors that explain more of it than chance would.
pub(crate) fn add_effects(
    log_series: &mut LogSeries,
    factors: &[Aligned],
    origin: usize,
) -> FactorEffect {
    let (length, first) = (log_series.logs.len(), origin - log_series.logs.len());
    let shared = |factor: &&Aligned| {
        factor
            .known
            .end
            .min(origin)
            .saturating_sub(factor.known.start.max(first))
            >= MIN_SHARED
    };
    let terms: Vec<Term> = (factors.iter().filter(shared))
        .flat_map(|factor| (0..=MAX_LAG).map(move |lag| Term { factor, lag }))
        .collect();
    if terms.is_empty() {
        return FactorEffect::default();
    }
    let values = log_series.adjusted();
    let column = |term: &Term| -> Vec<f64> {
        let value = |time: usize| {
            if values[time].is_nan() {
                f64::NAN
            } else {
                term.value(first + time)
            }
        };
        (0..length).map(value).collect()
    };
    let columns: Vec<Vec<f64>> = terms.iter().map(column).collect();
    let fits = [0.03, 0.1, 0.3, 0.6, 1.0].map(|gain| regress(&values, &columns, gain));
    let (_, weights) = fits
        .into_iter()
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .unwrap_or_default();

    let mut factor_effect = FactorEffect {
        variances: vec![0.0; log_series.effects.len() - length],
        terms: Vec::new(),
    };
    for (term, weight) in terms
        .iter()
        .zip(weights)
        .filter(|(_, weight)| *weight != 0.0)
    {
        for (time, effect) in log_series.effects.iter_mut().enumerate() {
            *effect += weight * term.value(first + time);
        }
        for (step, variance) in factor_effect.variances.iter_mut().enumerate() {
            *variance += weight * weight * term.variance(origin + step);
        }
        factor_effect
            .terms
            .push(format!("{} (lag {})", term.factor.name, term.lag));
    }
    factor_effect
}

/// Each value less its smoothed level before it; 0 where it is missing. Regressing these, and
/// not the values, keeps two unrelated drifting series from seeming related.
fn innovations(values: &[f64], gain: f64) -> Vec<f64> {
    let (mut level, mut seen) = (values[0], 0.0);
    let innovation = |value: &f64| {
        if value.is_nan() {
            return 0.0;
        }
        let innovation = value - level;
        seen += 1.0;
        level += gain.max(1.0 / seen) * innovation;
        innovation
    };
    values.iter().map(innovation).collect()
}

/// Forward selection under a level of that gain: the penalised deviance, and each column's weight.
fn regress(values: &[f64], columns: &[Vec<f64>], gain: f64) -> (f64, Vec<f64>) {
    let count = values.iter().filter(|value| !value.is_nan()).count() as f64;
    // The squared t statistic that the best of so many useless columns rarely reaches.
    let threshold = 6.0 + 2.0 * (columns.len() as f64).ln();
    let columns: Vec<Vec<f64>> = columns
        .iter()
        .map(|column| innovations(column, gain))
        .collect();
    let sizes: Vec<f64> = columns
        .iter()
        .map(|column| dot(column, column).max(1e-12))
        .collect();
    let mut rest = innovations(values, gain);
    let mut weights = vec![0.0; columns.len()];
    let mut chosen = Vec::new();
    while chosen.len() < MAX_TERMS {
        let explained = |index: usize| dot(&columns[index], &rest).powi(2) / sizes[index];
        let best = (0..columns.len())
            .max_by(|&a, &b| explained(a).total_cmp(&explained(b)))
            .unwrap_or(0);
        // One coincidence with a spike is no evidence, so the largest single product is left out.
        let products = columns[best].iter().zip(&rest).map(|(a, b)| a * b);
        let total: f64 = products.clone().sum();
        let largest = products
            .map(|product| product * total.signum())
            .fold(0.0, f64::max);
        let evidence = (total.abs() - largest).max(0.0).powi(2) / sizes[best];
        if count * evidence <= threshold * (dot(&rest, &rest) - explained(best)).max(1e-9) {
            break;
        }
        chosen.push(best);
        // Least squares on the chosen columns, by coordinate descent.
        for &index in chosen.iter().cycle().take(10 * chosen.len()) {
            let change = dot(&columns[index], &rest) / sizes[index];
            weights[index] += change;
            rest.iter_mut()
                .zip(&columns[index])
                .for_each(|(rest, value)| *rest -= change * value);
        }
    }
    (
        count * (dot(&rest, &rest) + 1e-12).ln() + threshold * chosen.len() as f64,
        weights,
    )
}
