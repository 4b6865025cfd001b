//! The forecast of the series that the page opens with, period by period.

use malcast_forecast::{Forecast, SeriesForecast, Step};

use super::wording::{capitalised, period_cell, spread_cells, spread_columns};
use super::{Report, charts};
use crate::layout::{Block, Cell, Grid, Section, percent, whole};

pub(super) fn section(report: &Report) -> Option<Section> {
    let (forecast, main) = (&report.forecast, report.main_series()?);
    let (unit, subject) = (forecast.frequency.name(), report.subject(main));
    let mut blocks = vec![
        Block::Note(format!(
            "Each forecast for {subject} is a median. An 80% prediction interval should hold the count four times in five."
        )),
        Block::Grid(grid("forecasts", "Forecast", forecast, main)),
    ];
    if let Some(totals) = &report.cumulative {
        let main = totals.main_series()?;
        blocks.extend([
            Block::Note(format!(
                "The cumulative totals run up to the end of each {unit}. They have prediction intervals of their own, since medians and bounds do not add up."
            )),
            Block::Charts(vec![charts::cumulative(report, totals, main)]),
            Block::Grid(grid("cumulative totals", "Cumulative total", totals, main)),
        ]);
    }
    Some(Section::new(
        format!("{} by {unit}", capitalised(unit)),
        blocks,
    ))
}

fn grid(name: &str, figure: &str, forecast: &Forecast, series: &SeriesForecast) -> Grid {
    let estimates = series.estimates.iter().filter(|_| !forecast.cumulative);
    let steps = Vec::from_iter(estimates.chain(&series.steps));
    let remarks = Vec::from_iter(steps.iter().map(|step| remark(forecast, series, step)));
    let has_remarks = !forecast.cumulative && remarks.iter().any(|it| !it.is_empty());
    let row = |(step, remark): (&Step, String)| {
        let cells = [period_cell(step.period), Cell::whole(step.forecast)];
        let cells = cells.into_iter().chain(spread_cells(step, &[]));
        Vec::from_iter(cells.chain(has_remarks.then(|| Cell::text(remark))))
    };
    let period = capitalised(forecast.frequency.name());
    let columns = [&period, figure].map(String::from);
    let columns = columns.into_iter().chain(spread_columns(forecast, &[]));
    let columns = columns.chain(has_remarks.then(|| "Note".into()));
    Grid::new(name, columns, steps.into_iter().zip(remarks).map(row))
}

fn remark(forecast: &Forecast, series: &SeriesForecast, step: &Step) -> String {
    let running = series
        .partial
        .filter(|_| forecast.partial == Some(step.period));
    let late = forecast.late.iter().find(|late| late.period == step.period);
    let remarks = [
        running.map(|count| format!("running, {} so far", whole(count))),
        late.map(|late| format!("provisional, {} arrived", percent(late.reported, 0))),
        forecast
            .closures
            .contains(&step.period)
            .then(|| "has a closed day".into()),
    ];
    capitalised(&Vec::from_iter(remarks.into_iter().flatten()).join("; "))
}
