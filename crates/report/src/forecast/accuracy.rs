//! How far to trust the forecast: its record on periods that it had not seen.

use malcast_forecast::{Checked, SeriesScore};

use super::Report;
use super::wording::{capitalised, interval_cell, name_period, period_cell, signed_percent};
use crate::layout::{Block, Card, Cell, Grid, Section, Tone, isolated, percent, plural};

/// If 80% intervals held a smaller share of the outcomes, their card stands out.
const POOR_COVERAGE: f64 = 0.65;

/// The backtest of the series that the page opens with.
fn record(report: &Report) -> Option<&SeriesScore> {
    let (main, backtest) = (report.main_series()?, report.backtest.as_ref()?);
    backtest
        .series
        .iter()
        .find(|score| score.series == main.series)
}

pub(super) fn card(report: &Report) -> Card {
    const LABEL: &str = "80% intervals held";
    let issued = report
        .main_series()
        .and_then(|main| main.track_record.as_ref());
    let issued = issued.map(|record| {
        (
            record.cover_80,
            plural(record.cases, "issued forecast", "issued forecasts"),
        )
    });
    let tested = record(report).map(|record| {
        (
            record.score.cover_80,
            plural(record.score.cases, "past outcome", "past outcomes"),
        )
    });
    match issued.or(tested) {
        Some((held, cases)) => Card {
            tone: if held < POOR_COVERAGE {
                Tone::Notice
            } else {
                Tone::Plain
            },
            ..Card::new(LABEL, percent(held, 0), format!("of {cases}"))
        },
        None => Card {
            tone: Tone::Notice,
            ..Card::new(LABEL, "Untested", "Too little history")
        },
    }
}

pub(super) fn section(report: &Report) -> Section {
    let mut blocks = issued_forecasts(report).unwrap_or_default();
    blocks.extend(backtest(report));
    Section::new("How far to trust it", blocks)
}

/// The record of what was really said of the series that the page opens with.
fn issued_forecasts(report: &Report) -> Option<Vec<Block>> {
    let main = report.main_series()?;
    let record = main.track_record.as_ref()?;
    let lead = format!(
        "The track record for {} has {}. The 80% prediction intervals held {} of the outcomes, and the 95% intervals held {}.",
        report.subject(main),
        plural(record.cases, "issued forecast", "issued forecasts"),
        percent(record.cover_80, 0),
        percent(record.cover_95, 0),
    );
    Some(vec![
        Block::Lead(lead),
        outcomes("issued", report, &record.latest),
    ])
}

fn backtest(report: &Report) -> Vec<Block> {
    let Some((backtest, main)) = report.backtest.as_ref().zip(record(report)) else {
        let lead = "The history is too short to test the forecast on. Take its prediction intervals as rough.";
        return vec![Block::Lead(lead.into())];
    };
    let score = main.score;
    let subject = report
        .main_series()
        .map(|main| report.subject(main))
        .unwrap_or_default();
    let lead = format!(
        "In a backtest, the same method forecast from {} and saw only the counts before each. For {}, its error was {} {} than that of repeating the last count. Its 80% prediction intervals held {} of the outcomes, and its 95% intervals held {}.",
        plural(backtest.origins.len(), "earlier date", "earlier dates"),
        subject,
        percent(score.skill.abs(), 0),
        if score.skill >= 0.0 {
            "lower"
        } else {
            "higher"
        },
        percent(score.cover_80, 0),
        percent(score.cover_95, 0),
    );
    let mut blocks = vec![Block::Lead(lead)];
    blocks.extend(
        backtest
            .factors
            .as_ref()
            .map(|factors| Block::Note(isolated(&factors.verdict))),
    );
    if let Some(first) = main.last.first() {
        let made = name_period(backtest.frequency, first.step.period);
        blocks.push(Block::Note(format!(
            "This is the backtest's last forecast, as it stood before {made}."
        )));
        blocks.push(outcomes("periods", report, &main.last));
    }
    blocks
}

fn outcomes(name: &str, report: &Report, checked: &[Checked]) -> Block {
    let period = capitalised(report.forecast.frequency.name());
    let columns = [
        &period,
        "Forecast",
        "80% interval",
        "What happened",
        "Against forecast",
        "Outcome",
    ];
    Block::Grid(Grid::new(name, columns, checked.iter().map(checked_row)))
}

fn checked_row(Checked { step, actual }: &Checked) -> Vec<Cell> {
    let outcome = match *actual {
        None => Cell::text("not collected"),
        Some(count) if (step.lo_80..=step.hi_80).contains(&count) => {
            Cell::badge("in the 80% interval", Tone::Plain)
        }
        Some(count) if (step.lo_95..=step.hi_95).contains(&count) => {
            Cell::badge("in the 95% interval", Tone::Notice)
        }
        Some(_) => Cell::badge("outside both", Tone::Alarm),
    };
    vec![
        period_cell(step.period),
        Cell::whole(step.forecast),
        interval_cell(step.lo_80, step.hi_80),
        Cell::whole(*actual),
        Cell::number(
            actual.map(|count| count / step.forecast - 1.0),
            signed_percent,
        ),
        outcome,
    ]
}
