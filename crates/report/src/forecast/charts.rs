//! A series with its prediction intervals.

use malcast_forecast::{AlertKind, Forecast, Frequency, Period, SeriesForecast, Step};

use super::Report;
use super::wording::{capitalised, intervals, threshold};
use crate::layout::{Axis, Band, Chart, Line, Shade, Stroke};

/// An axis of `known` periods from `first`, and then `ahead` that are forecast.
pub(super) fn axis(
    frequency: Frequency,
    first: Option<&Period>,
    known: usize,
    ahead: usize,
) -> Axis {
    Axis::Periods {
        first: first.map(Period::to_string).unwrap_or_default(),
        step: frequency.name().to_owned(),
        length: known + ahead,
        ahead,
    }
}

pub(super) fn gaps(values: impl IntoIterator<Item = Option<f64>>) -> impl Iterator<Item = f64> {
    values.into_iter().map(|value| value.unwrap_or(f64::NAN))
}

fn place(forecast: &Forecast, period: Period) -> usize {
    forecast
        .periods
        .partition_point(|&earlier| earlier < period)
}

fn title<'a>(report: &Report, series: &'a SeriesForecast) -> &'a str {
    match report.is_overall(&series.series) {
        true => "All series together",
        false => &series.series,
    }
}

pub(super) fn history_and_forecast(report: &Report, series: &SeriesForecast) -> Chart {
    let forecast = &report.forecast;
    let known = forecast.periods.len();
    let history = gaps(series.history.iter().copied());
    let mut lines = vec![
        Line::new("Count", Stroke::Solid, Line::INK, history),
        medians("Forecast", &series.steps).starting_at(known),
    ];
    let so_far = |count| Line::new("So far", Stroke::Rings, Line::INK, [count]).starting_at(known);
    lines.extend(series.partial.map(so_far));
    let estimates = series
        .estimates
        .iter()
        .map(|step| (step.period, step.forecast));
    lines.extend(points(
        forecast,
        "With late rows",
        Stroke::Rings,
        0,
        estimates,
    ));
    let alerts = Vec::from_iter(report.all_alerts().filter(|it| it.series == series.series));
    for kind in AlertKind::ALL {
        let colour = match kind {
            AlertKind::Surge => 1,
            AlertKind::New | AlertKind::Returned => 2,
            AlertKind::Stopped | AlertKind::Drop => 3,
        };
        let marks = alerts.iter().filter(|alert| alert.kind == kind);
        let marks = marks.map(|alert| (alert.period, alert.count));
        lines.extend(points(
            forecast,
            &capitalised(kind.name()),
            Stroke::Marks,
            colour,
            marks,
        ));
    }
    // An interval opens from the last count, which gives even one period ahead some width.
    let estimate = series
        .estimates
        .last()
        .filter(|it| Some(&it.period) == forecast.periods.last());
    let origin = estimate.map(|step| step.forecast).or(series.last);
    let x = axis(
        forecast.frequency,
        forecast.periods.first(),
        known,
        series.steps.len(),
    );
    Chart {
        bands: bands(
            &series.steps,
            known.saturating_sub(1),
            origin.unwrap_or(f64::NAN),
        ),
        shades: shades(forecast, series),
        ..Chart::new(title(report, series), x, &report.unit_per_period(), lines)
    }
}

/// A series' totals from the end of the last complete period on.
pub(super) fn cumulative(report: &Report, totals: &Forecast, series: &SeriesForecast) -> Chart {
    let lines = vec![medians("Cumulative total", &series.steps).starting_at(1)];
    let x = axis(
        totals.frequency,
        totals.periods.last(),
        1,
        series.steps.len(),
    );
    let title = format!("{}: cumulative total", title(report, series));
    let y_label = capitalised(&report.unit().unwrap_or_else(|| "count".into()));
    let chart = Chart {
        bands: bands(&series.steps, 0, 0.0),
        ..Chart::new(title, x, &y_label, lines)
    };
    with_threshold(chart, totals.above)
}

/// Adds a level line at the count that the chance is of exceeding.
pub(super) fn with_threshold(mut chart: Chart, above: Option<f64>) -> Chart {
    if let (Some(count), &Axis::Periods { length, .. }) = (above, &chart.x) {
        let label = format!("Threshold of {}", threshold(count));
        chart
            .lines
            .push(Line::new(&label, Stroke::Dashed, 4, vec![count; length]));
    }
    chart
}

fn medians(label: &str, steps: &[Step]) -> Line {
    Line::new(
        label,
        Stroke::Dashed,
        0,
        steps.iter().map(|step| step.forecast),
    )
}

/// Values in some periods up to the running one; `None` if there are none.
fn points(
    forecast: &Forecast,
    label: &str,
    stroke: Stroke,
    colour: usize,
    values: impl Iterator<Item = (Period, f64)>,
) -> Option<Line> {
    let placed = Vec::from_iter(values.map(|(period, value)| (place(forecast, period), value)));
    let start = placed.iter().map(|&(place, _)| place).min()?;
    let mut values = vec![f64::NAN; forecast.periods.len() + 1 - start];
    for (place, value) in placed {
        values[place - start] = value;
    }
    Some(Line::new(label, stroke, colour, values).starting_at(start))
}

/// Every prediction interval, the narrowest first. They open from `origin`, at the place `start`.
fn bands(steps: &[Step], start: usize, origin: f64) -> Vec<Band> {
    let mut bands = Vec::new();
    for step in steps {
        for (index, (level, low, high)) in intervals(step).into_iter().enumerate() {
            if index == bands.len() {
                bands.push(Band {
                    label: format!("{level}% interval"),
                    start,
                    low: vec![origin],
                    high: vec![origin],
                });
            }
            bands[index].low.push(low);
            bands[index].high.push(high);
        }
    }
    bands
}

fn shades(forecast: &Forecast, series: &SeriesForecast) -> Vec<Shade> {
    let shade = |label: &str, first, last| Shade {
        label: label.to_owned(),
        first,
        last,
    };
    let at = |period| place(forecast, period);
    let outages = forecast
        .outages
        .iter()
        .map(|it| shade("Outage", at(it.first), at(it.last)));
    let provisional = forecast
        .provisional
        .iter()
        .map(|&it| shade("Provisional", at(it), at(it)));
    let ahead = (forecast.periods.len()..).zip(&series.steps);
    let closed = ahead.filter(|(_, step)| forecast.closures.contains(&step.period));
    let closed = closed.map(|(place, _)| shade("Closed day", place, place));
    outages.chain(provisional).chain(closed).collect()
}
