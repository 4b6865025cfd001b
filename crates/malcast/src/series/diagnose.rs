//! The `diagnose` command.

use malcast_forecast::{Diagnosis, Frequency, SPANS, Summary};
use serde::Serialize;

use super::counted;
use super::wording::{outage_warning, skipped_warning};
use super::{Input, InputOptions, load};
use crate::{Cell, Context, Outcome, Result, Table, Tabular, row};

/// The options of [`diagnose`].
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct DiagnoseOptions {
    /// Show only the N largest series
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub top: Option<std::num::NonZeroUsize>,
    /// How the input becomes series.
    #[cfg_attr(feature = "cli", command(flatten))]
    pub input: InputOptions,
}

/// A diagnosis of each series, largest first.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Diagnoses(pub Vec<Diagnosis>);

/// Describes each series, and says whether it can be forecast better than by its recent level.
pub fn diagnose(
    input: Input,
    options: &DiagnoseOptions,
    context: &Context,
) -> Result<Outcome<Diagnoses>> {
    let mut outcome = Outcome::new(());
    let panel = outcome.absorb(load(input, &options.input, context)?);
    let mut diagnoses = malcast_forecast::diagnose(&panel, &context.progress)?;
    let described: std::collections::HashSet<&String> = diagnoses
        .iter()
        .map(|diagnosis| &diagnosis.summary.series)
        .collect();
    let skipped: Vec<String> = panel
        .series
        .iter()
        .filter(|series| !panel.hides(series))
        .map(|series| &series.name)
        .filter(|name| !described.contains(name))
        .cloned()
        .collect();
    outcome.warnings.extend(skipped_warning(
        &skipped,
        "have no count in a complete period",
    ));
    outcome
        .warnings
        .extend(outage_warning(&panel.all_outages()));
    diagnoses.truncate(options.top.map_or(usize::MAX, usize::from));
    Ok(outcome.map(|()| Diagnoses(diagnoses)))
}

fn swing(diagnosis: &Diagnosis, cycle: &str) -> Option<f64> {
    diagnosis
        .seasonality
        .iter()
        .find(|season| season.cycle == cycle)
        .map(|season| season.swing)
}

impl Diagnoses {
    fn counted(&self) -> Option<&String> {
        self.0.first()?.counted.as_ref()
    }
}

impl Tabular for Diagnoses {
    fn table(&self) -> Table {
        let statistics = [
            "series",
            "frequency",
            "first",
            "last",
            "periods",
            "missing",
            "total",
            "mean",
            "median",
            "deviation",
            "max",
            "zeros",
        ];
        let mut columns = statistics.map(String::from).to_vec();
        columns.extend(
            SPANS
                .iter()
                .flat_map(|q| ["ratio", "z", "p"].map(|name| format!("{name}_{q}"))),
        );
        columns.extend(
            [
                "autocorrelation_1",
                "weekly_swing",
                "yearly_swing",
                "gain",
                "predictable",
                "verdict",
            ]
            .map(String::from),
        );
        let row = |diagnosis: &Diagnosis| {
            let Summary {
                series,
                frequency,
                first,
                last,
                periods,
                missing,
                total,
                mean,
                median,
                deviation,
                max,
                zeros,
                variance_ratio,
            } = &diagnosis.summary;
            let mut cells = row![
                series,
                frequency.name(),
                *first,
                *last,
                *periods,
                *missing,
                *total,
                *mean,
                *median,
                *deviation,
                *max,
                *zeros
            ];
            for q in SPANS {
                let test = variance_ratio.iter().find(|test| test.q == q);
                cells.extend(row![
                    test.map(|test| test.ratio),
                    test.map(|test| test.z),
                    test.map(|test| test.p)
                ]);
            }
            cells.extend(row![
                diagnosis.autocorrelation.first().copied(),
                swing(diagnosis, "weekly"),
                swing(diagnosis, "yearly")
            ]);
            cells.extend(row![
                diagnosis.gain,
                diagnosis.predictable,
                &diagnosis.verdict
            ]);
            cells
        };
        counted::with_column(Table::new(columns, self.0.iter().map(row)), self.counted())
    }

    fn display(&self) -> Vec<Table> {
        let summaries = || self.0.iter().map(|diagnosis| &diagnosis.summary);
        let frequency = summaries()
            .next()
            .map_or(Frequency::Week, |summary| summary.frequency);
        let row = |diagnosis: &Diagnosis| {
            let seasons = diagnosis
                .seasonality
                .iter()
                .filter(|season| season.swing > 1.0);
            let seasons: Vec<String> = seasons
                .map(|season| format!("{} ×{:.1}", season.cycle, season.swing))
                .collect();
            let seasons = if seasons.is_empty() {
                "none".into()
            } else {
                seasons.join(", ")
            };
            let correlation = |lag: usize| {
                diagnosis
                    .autocorrelation
                    .get(lag - 1)
                    .map(|value| Cell::Figure(format!("{value:.2}")))
            };
            row![
                &diagnosis.summary.series,
                correlation(1),
                correlation(frequency.season()),
                seasons,
                &diagnosis.verdict
            ]
        };
        let columns = [
            "series",
            "lag 1",
            &format!("lag {}", frequency.season()),
            "seasonality",
            "Can it be forecast better than by its recent level?",
        ]
        .map(String::from);
        let verdicts =
            Table::new(columns, self.0.iter().map(row)).titled("Autocorrelation and seasonality");
        let tables = vec![
            descriptive_table(frequency, summaries()),
            ratio_table(summaries()),
            verdicts,
        ];
        counted::with_note(tables, self.counted())
    }
}

/// Each series' span, total and mean.
pub(super) fn descriptive_table<'a>(
    frequency: Frequency,
    summaries: impl Iterator<Item = &'a Summary>,
) -> Table {
    let unit = frequency.name();
    let columns = [
        "series",
        "first",
        "last",
        &format!("{unit}s"),
        "total",
        &format!("mean per {unit}"),
        "median",
        "max",
        "zeros",
    ]
    .map(String::from);
    let row = |summary: &Summary| {
        let Summary {
            first,
            last,
            periods,
            total,
            mean,
            median,
            max,
            ..
        } = *summary;
        row![
            &summary.series,
            first,
            last,
            periods,
            total,
            mean,
            median,
            max,
            Cell::percent(summary.zeros, 0)
        ]
    };
    Table::new(columns, summaries.map(row)).titled("The series")
}

/// Each series' variance ratios.
pub(super) fn ratio_table<'a>(summaries: impl Iterator<Item = &'a Summary>) -> Table {
    let columns = std::iter::once("series".into()).chain(SPANS.map(|q| format!("q = {q}")));
    let row = |summary: &Summary| {
        let cell = |q: usize| {
            let test = summary.variance_ratio.iter().find(|test| test.q == q);
            Cell::from(test.map(|test| {
                Cell::Figure(format!(
                    "{:.3} ({:.2}){}",
                    test.ratio,
                    test.z,
                    if test.p < 0.05 { '*' } else { ' ' }
                ))
            }))
        };
        [row![&summary.series], SPANS.map(cell).to_vec()].concat()
    };
    Table::new(columns, summaries.map(row))
        .titled("Variance ratios (z-scores in brackets)")
        .noting("* A random walk is rejected at the 5% level. That also happens for pure noise, so it does not show that a series is predictable.")
}
