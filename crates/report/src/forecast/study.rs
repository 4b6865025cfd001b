//! The published study's tables and figures.

use malcast_forecast::{Part, Point, SeriesStudy, Study};

use super::charts::{axis, gaps};
use super::wording::period_cell;
use crate::layout::{Block, Cell, Chart, Grid, Line, Row, Section, Shade, Stroke, Tone, whole};

/// So many series' figures are on the page; the others' unfold from the table of networks.
const IN_FULL: usize = 5;

pub(super) fn sections(study: &Study) -> Vec<Section> {
    let networks = format!(
        "Each network is the best of {} fits on the end of the first 70% of its series, and is tested on the last 30%. SMAPE of scaled differences is the study's measure and flatters; judge by the errors on counts, beside the naive forecast's.",
        whole(study.fits as f64)
    );
    let walk = "A random walk has a variance ratio of 1. Rejecting one does not make a series predictable: plain noise rejects too.";
    let tables = [
        Block::Grid(descriptions(study)),
        Block::Note(walk.into()),
        Block::Grid(variance_ratios(study)),
        Block::Note(networks),
        Block::Grid(errors(study)),
    ];
    let figures = study
        .series
        .iter()
        .take(IN_FULL)
        .map(|series| Block::Charts(figures(study, series).into()));
    vec![
        Section::new("The study's tables", tables),
        Section::new("The study's figures", figures),
    ]
}

fn descriptions(study: &Study) -> Grid {
    let mean = format!("Mean a {}", study.frequency.name());
    let row = |SeriesStudy { summary, .. }: &SeriesStudy| {
        vec![
            Cell::text(&summary.series),
            period_cell(summary.first),
            period_cell(summary.last),
            Cell::count(summary.periods),
            Cell::whole(summary.total),
            Cell::decimal(summary.mean, 1),
        ]
    };
    Grid::new(
        "descriptions",
        ["Series", "From", "To", "Periods", "Total", &mean],
        study.series.iter().map(row),
    )
}

fn variance_ratios(study: &Study) -> Grid {
    let rows = study.series.iter().flat_map(|SeriesStudy { summary, .. }| {
        summary.variance_ratio.iter().map(|test| {
            let verdict = if test.p < 0.05 {
                Cell::badge("rejected", Tone::Plain)
            } else {
                Cell::text("not rejected")
            };
            vec![
                Cell::text(&summary.series),
                Cell::count(test.q),
                Cell::decimal(test.ratio, 3),
                Cell::decimal(test.z, 2),
                Cell::decimal(test.p, 4),
                verdict,
            ]
        })
    });
    Grid::new(
        "variance ratios",
        [
            "Series",
            "q",
            "Variance ratio",
            "Z",
            "p",
            "Random walk, at 5%",
        ],
        rows,
    )
}

fn errors(study: &Study) -> Grid {
    let row = |series: &SeriesStudy, name: &str, part: &Part| {
        let cells = vec![
            Cell::text(&series.summary.series),
            Cell::text(series.network),
            Cell::text(name),
            Cell::decimal(part.scaled.rmse, 3),
            Cell::percent(part.scaled.smape, 1),
            Cell::decimal(part.counts.rmse, 1),
            Cell::percent(part.counts.smape, 1),
            Cell::decimal(part.naive.rmse, 1),
            Cell::percent(part.naive.smape, 1),
        ];
        let [_, transformed, fitted] = figures(study, series);
        Row {
            cells,
            chart: Some(Box::new(if name == "test" { fitted } else { transformed })),
            details: Vec::new(),
        }
    };
    let rows = study.series.iter().flat_map(|series| {
        [
            row(series, "training", &series.training),
            row(series, "test", &series.test),
        ]
    });
    let columns = [
        "Series",
        "Network",
        "Part",
        "RMSE, scaled",
        "SMAPE, scaled",
        "RMSE, counts",
        "SMAPE, counts",
        "Naive RMSE",
        "Naive SMAPE",
    ];
    Grid::new("networks", columns, rows)
}

/// The series, the transformed series, and fitted against actual.
fn figures(study: &Study, series: &SeriesStudy) -> [Chart; 3] {
    let points = &series.points;
    let line = |label, colour, pick: fn(&Point) -> Option<f64>| {
        Line::new(label, Stroke::Solid, colour, gaps(points.iter().map(pick)))
    };
    let test = Shade {
        label: "Test part".into(),
        first: points.partition_point(|point| point.period < series.test_from),
        last: points.len().saturating_sub(1),
    };
    let chart = |title: &str, y_label: &str, lines| {
        let x = axis(
            study.frequency,
            points.first().map(|point| &point.period),
            points.len(),
            0,
        );
        Chart {
            shades: vec![test.clone()],
            ..Chart::new(
                format!("{}: {title}", series.summary.series),
                x,
                y_label,
                lines,
            )
        }
    };
    let (count, per_period) = (
        line("Count", Line::INK, |point| point.count),
        format!("Count a {}", study.frequency.name()),
    );
    let transformed = vec![
        line("Transformed", Line::INK, |point| point.transformed),
        line("Fitted", 1, |point| point.fitted_transformed),
    ];
    [
        chart("the series", &per_period, vec![count.clone()]),
        chart(
            "transformed",
            "Scaled difference of logarithms",
            transformed,
        ),
        chart(
            "fitted against actual",
            &per_period,
            vec![count, line("Fitted", 1, |point| point.fitted)],
        ),
    ]
}
