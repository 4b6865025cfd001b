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

/// The headings of the further prediction intervals and of the chance, where those were asked for.
pub(super) fn asked_columns(forecast: &Forecast) -> Vec<String> {
    let step = forecast.series.iter().flat_map(|it| &it.steps).take(1);
    let intervals = step.flat_map(|step| &step.intervals);
    let intervals = intervals.map(|it| format!("{}% interval", it.level));
    let chance = forecast
        .above
        .map(|count| format!("Chance above {}", threshold(count)));
    intervals.chain(chance).collect()
}

/// A step's cells under [`asked_columns`].
pub(super) fn asked_cells(step: &Step) -> impl Iterator<Item = Cell> {
    let intervals = step.intervals.iter().map(|it| interval_cell(it.lo, it.hi));
    intervals.chain(step.chance.map(|share| Cell::number(share, chance)))
}

/// The count that a chance is of exceeding, which is never rounded.
pub(super) fn threshold(count: f64) -> String {
    match count.fract() {
        0.0 => whole(count),
        _ => count.to_string(),
    }
}
