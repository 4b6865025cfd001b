//! A forecast as people read it.

use malcast_forecast::{Forecast, Frequency, SeriesForecast, Step};

use super::wording::{figure, listed, period_name, signed};
use crate::{Cell, Table, row};

/// The periods in a sparkline.
const SPARKLINE: usize = 26;
/// The most steps that get a column each; of more, some are picked evenly.
const STEP_COLUMNS: usize = 4;

/// A row for each series, and for a single series a row for each period too.
pub(super) fn tables(forecast: &Forecast) -> Vec<Table> {
    let Some(first) = forecast.series.first().map(|series| &series.steps) else {
        return Vec::new();
    };
    let what = if forecast.cumulative {
        "Total"
    } else {
        "Forecast"
    };
    let span = forecast.frequency.count(forecast.horizon);
    let title = format!(
        "{what} for the {span} from {} ({})",
        first[0].period,
        forecast.method.name()
    );
    let mut tables = vec![Table {
        notes: notes(forecast),
        ..overview(forecast, first).titled(title)
    }];
    if let [only] = &forecast.series[..] {
        let mut columns = vec![
            forecast.frequency.name().into(),
            what.to_lowercase(),
            "80% interval".into(),
            "95% interval".into(),
        ];
        columns.extend(asked_columns(forecast, &first[0]));
        let row = |step: &Step| {
            let cells = row![
                step.period,
                count(Some(step.forecast)),
                interval(step.lo_80, step.hi_80),
                interval(step.lo_95, step.hi_95)
            ];
            [cells, asked_cells(step)].concat()
        };
        let estimates = only.estimates.iter().filter(|_| !forecast.cumulative);
        tables.push(Table::new(columns, estimates.chain(&only.steps).map(row)));
    }
    tables
}

fn overview(forecast: &Forecast, steps: &[Step]) -> Table {
    let later: Vec<usize> = match forecast.horizon {
        _ if forecast.cumulative => Vec::new(),
        ..=STEP_COLUMNS => (1..forecast.horizon).collect(),
        horizon => (1..STEP_COLUMNS)
            .map(|column| column * (horizon - 1) / (STEP_COLUMNS - 1))
            .collect(),
    };
    let heading = |step: usize| {
        let format = match forecast.frequency {
            _ if forecast.cumulative => "total",
            Frequency::Day | Frequency::Week => "%b %-d",
            _ => "%b %Y",
        };
        steps[step].period.strftime(format).to_string()
    };
    let has = |test: &dyn Fn(&SeriesForecast) -> bool| forecast.series.iter().any(test);
    let has_models = has(&|series| model(series) != forecast.method.name());
    let has_last_year = has(&|series| series.comparison.change_on_year.is_some());
    let last_estimate = |series: &SeriesForecast| {
        let last = series
            .estimates
            .last()
            .filter(|step| Some(&step.period) == forecast.periods.last());
        last.map(|step| step.forecast)
    };
    let has_estimates = has(&|series| last_estimate(series).is_some());

    let history = forecast
        .frequency
        .count(forecast.periods.len().min(SPARKLINE));
    let mut columns = vec!["series".into(), format!("last {history}"), "last".into()];
    columns.extend(has_estimates.then(|| "with late rows".into()));
    columns.extend(forecast.partial.map(|_| "so far".into()));
    columns.extend([heading(forecast.headline()), "80% interval".into()]);
    columns.extend(asked_columns(forecast, &steps[0]));
    columns.push("change".into());
    columns.extend(has_last_year.then(|| "on last year".into()));
    columns.extend(later.iter().map(|&step| heading(step)));
    columns.extend(has_models.then(|| "model".into()));
    let row = |series: &SeriesForecast| {
        let headline = &series.steps[forecast.headline()];
        let mut cells = row![
            &series.series,
            sparkline(&series.history),
            count(series.last)
        ];
        cells.extend(has_estimates.then(|| count(last_estimate(series))));
        cells.extend(forecast.partial.map(|_| count(series.partial)));
        cells.extend([
            count(Some(headline.forecast)),
            interval(headline.lo_80, headline.hi_80),
        ]);
        cells.extend(asked_cells(headline));
        cells.push(change(series.comparison.change));
        cells.extend(has_last_year.then(|| change(series.comparison.change_on_year)));
        cells.extend(
            later
                .iter()
                .map(|&step| count(Some(series.steps[step].forecast))),
        );
        cells.extend(has_models.then(|| model(series).into()));
        cells
    };
    Table::new(columns, forecast.series.iter().map(row))
}

/// The headings of the further intervals and of the chance.
fn asked_columns(forecast: &Forecast, step: &Step) -> Vec<String> {
    let intervals = step
        .intervals
        .iter()
        .map(|interval| format!("{}% interval", interval.level));
    intervals
        .chain(
            forecast
                .above
                .map(|count| format!("chance above {}", figure(count))),
        )
        .collect()
}

fn asked_cells(step: &Step) -> Vec<Cell> {
    let intervals = step
        .intervals
        .iter()
        .map(|asked| interval(asked.lo, asked.hi));
    intervals
        .chain(step.chance.map(|chance| Cell::percent(chance, 0)))
        .collect()
}

fn notes(forecast: &Forecast) -> Vec<String> {
    let (unit, name) = (forecast.frequency.name(), |period| {
        period_name(forecast.frequency, period)
    });
    let mut notes = vec![match forecast.cumulative {
        true => format!(
            "Totals are medians. The change compares them with the previous {}.",
            forecast.frequency.count(forecast.horizon)
        ),
        false => format!(
            "Forecasts are medians. The change compares the first {unit} with the median of recent {unit}s."
        ),
    }];
    if !forecast.drivers.is_empty() {
        let drivers = forecast
            .drivers
            .iter()
            .map(|driver| format!("{} {}", driver.series, signed(driver.difference)));
        notes.push(format!("The largest changes: {}.", listed(drivers)));
    }
    if let Some(main) = forecast.main_series()
        && let Some(record) = &main.track_record
    {
        notes.push(format!(
            "Track record of {}: the count was inside the 80% interval in {:.0}% of its recorded forecasts ({} checked), and the mean error was {}.",
            main.series, 100.0 * record.cover_80, record.cases, figure(record.mae)
        ));
    }
    if forecast.freshness.stale {
        notes.push(format!(
            "The counts are stale: they end on {}.",
            forecast.freshness.last_day
        ));
    }
    notes.extend(forecast.partial.map(|period| {
        format!(
            "The count of {} is partial, and its forecast includes the count so far.",
            name(period)
        )
    }));
    if !forecast.late.is_empty() {
        let late = forecast
            .late
            .iter()
            .rev()
            .map(|late| format!("{} ({:.0}% received)", late.period, 100.0 * late.reported));
        notes.push(format!(
            "These periods are provisional, because rows arrive late: {}.",
            listed(late)
        ));
    }
    let unnamed: Vec<_> = forecast
        .waiting_for_names()
        .rev()
        .map(|period| period.to_string())
        .collect();
    if !unnamed.is_empty() {
        notes.push(format!(
            "These periods are provisional, because unusually many samples have no label yet: {}.",
            listed(unnamed)
        ));
    }
    if !forecast.closures.is_empty() {
        notes.push(format!(
            "The forecast allows for holidays in {}.",
            listed(forecast.closures.iter().map(ToString::to_string))
        ));
    }
    notes
}

fn model(series: &SeriesForecast) -> String {
    [std::slice::from_ref(&series.model), &series.factors]
        .concat()
        .join(" + ")
}

fn count(count: Option<f64>) -> Cell {
    count.map_or(Cell::Empty, |count| Cell::Figure(figure(count)))
}

fn change(change: Option<f64>) -> Cell {
    change.map_or(Cell::Empty, |change| {
        Cell::Figure(format!("{:+.0}%", (100.0 * change).round() + 0.0))
    })
}

fn interval(low: f64, high: f64) -> Cell {
    Cell::Figure(format!("{}–{}", figure(low), figure(high)))
}

/// The latest counts as bars from zero up, and a missing one as a dot. Heights follow the square
/// root, so that one spike does not flatten the rest.
fn sparkline(history: &[Option<f64>]) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let shown = &history[history.len().saturating_sub(SPARKLINE)..];
    let highest = shown
        .iter()
        .flatten()
        .copied()
        .fold(f64::MIN_POSITIVE, f64::max);
    let bar = |count: f64| BARS[(7.0 * (count / highest).sqrt()).round() as usize];
    shown.iter().map(|count| count.map_or('·', bar)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sparkline_runs_from_zero_to_the_highest_count() {
        assert_eq!(sparkline(&[Some(0.0), Some(4.0), None, Some(49.0)]), "▁▃·█");
        assert_eq!(sparkline(&[Some(0.0); 3]), "▁▁▁");
    }
}
