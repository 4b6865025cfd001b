//! Periods, intervals and changes, as the report writes them.

use malcast_forecast::{Forecast, Frequency, Period, Step};

use crate::layout::{Cell, percent, whole};

/// "the week of 5 May 2025", for use inside a sentence.
pub(super) fn name_period(frequency: Frequency, period: Period) -> String {
    let format = match frequency {
        Frequency::Day => "%-d %b %Y",
        Frequency::Week => "the week of %-d %b %Y",
        Frequency::Month => "%B %Y",
        Frequency::Quarter => "the quarter from %B %Y",
        Frequency::Year if period.month() == 1 => "%Y",
        Frequency::Year => "the year from %B %Y",
    };
    period.strftime(format).to_string()
}

pub(super) fn name_day(day: Period) -> String {
    name_period(Frequency::Day, day)
}

/// The time that a forecast's headline figure is for: its first period, or all of them.
pub(super) fn name_headline(forecast: &Forecast, first: Period) -> String {
    match forecast.headline() {
        0 => name_period(forecast.frequency, first),
        last => format!(
            "the {} from {}",
            forecast.frequency.count(last + 1),
            name_day(first)
        ),
    }
}

pub(super) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}

pub(super) fn period_cell(period: Period) -> Cell {
    let order = f64::from(period.year()) * 1000.0 + f64::from(period.day_of_year());
    Cell::number(order, |_| period.to_string())
}

pub(super) fn interval(low: f64, high: f64) -> String {
    format!("{} to {}", whole(low), whole(high))
}

pub(super) fn interval_cell(low: f64, high: f64) -> Cell {
    Cell::number(high, |_| interval(low, high))
}

pub(super) fn signed(count: f64) -> String {
    let sign = if count.round() > 0.0 { "+" } else { "" };
    format!("{sign}{}", whole(count))
}

/// A difference from a recent level. A level that ends in a half is shown rounded up, so this is
/// rounded down, and the figures add up as they are shown.
pub(super) fn rounded_change(difference: f64) -> f64 {
    (difference - 0.5).ceil()
}

pub(super) fn signed_percent(change: f64) -> String {
    signed(100.0 * change) + "%"
}

/// The far tails are extrapolated, so no chance reads as a certainty.
pub(super) fn chance(share: f64) -> String {
    match share {
        ..0.01 => "under 1%".to_owned(),
        0.01..=0.99 => percent(share, 0),
        _ => "over 99%".to_owned(),
    }
}

/// A step's prediction intervals as level and bounds, the narrowest first.
pub(super) fn intervals(step: &Step) -> Vec<(f64, f64, f64)> {
    let mut all = vec![
        (80.0, step.lo_80, step.hi_80),
        (95.0, step.lo_95, step.hi_95),
    ];
    all.extend(step.intervals.iter().map(|it| (it.level, it.lo, it.hi)));
    all.sort_by(|one, other| one.0.total_cmp(&other.0));
    all
}

/// The headings of the prediction intervals at levels not `omitted`, and of any chance.
pub(super) fn spread_columns(forecast: &Forecast, omitted: &[f64]) -> Vec<String> {
    let step = forecast.series.iter().flat_map(|it| &it.steps).take(1);
    let shown = step
        .flat_map(intervals)
        .filter(|it| !omitted.contains(&it.0));
    let intervals = shown.map(|(level, ..)| format!("{level}% interval"));
    let chance = forecast
        .above
        .map(|count| format!("Chance above {}", threshold(count)));
    intervals.chain(chance).collect()
}

/// A step's cells under [`spread_columns`].
pub(super) fn spread_cells(step: &Step, omitted: &[f64]) -> Vec<Cell> {
    let shown = intervals(step)
        .into_iter()
        .filter(|it| !omitted.contains(&it.0));
    let cells = shown.map(|(_, low, high)| interval_cell(low, high));
    cells
        .chain(step.chance.map(|share| Cell::number(share, chance)))
        .collect()
}

/// The count that a chance is of exceeding, which is never rounded.
pub(super) fn threshold(count: f64) -> String {
    match count.fract() {
        0.0 => whole(count),
        _ => count.to_string(),
    }
}
