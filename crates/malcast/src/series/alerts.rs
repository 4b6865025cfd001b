//! The `alerts` command.

use std::path::PathBuf;

use malcast_forecast::{Alert, AlertKind, AlertOptions, Alerts, Calendar};

use super::alert_formats::{message, metrics, summary};
use super::alert_state::StateFile;
use super::counted;
use super::wording::{figure, listed, outage_warning, signed, stale_warning};
use super::{Input, InputOptions, load};
use crate::{Cell, Context, Outcome, Result, Table, Tabular, row};

/// The options of [`alerts`].
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct AlertsOptions {
    /// Check the last N complete periods, as well as the running one [default: 1]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub last: Option<usize>,
    /// The number of false positives to accept per period, over all steady series. A lower value gives fewer alerts [default: 0.3]
    #[cfg_attr(feature = "cli", arg(long, value_name = "RATE"))]
    pub false_alerts: Option<f64>,
    /// Hide alerts that differ from the forecast by less than N [default: 10, or 3 for new and returned]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub min_excess: Option<f64>,
    /// Report only these kinds of alert
    #[cfg_attr(
        feature = "cli",
        arg(long, value_enum, value_name = "KIND,..", value_delimiter = ',')
    )]
    pub only: Vec<AlertKind>,
    /// Remember reported alerts in this file, and report them again only if they get much worse
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub state: Option<PathBuf>,
    /// How the input becomes series.
    #[cfg_attr(feature = "cli", command(flatten))]
    pub input: InputOptions,
}

/// Names the series that surge, drop, are new, have returned or have stopped.
pub fn alerts(input: Input, options: &AlertsOptions, context: &Context) -> Result<Outcome<Alerts>> {
    deliver_alerts(input, options, context, Ok)
}

/// Finds the alerts and passes them to `deliver`. The state records them only if that succeeds.
pub fn deliver_alerts<T>(
    input: Input,
    options: &AlertsOptions,
    context: &Context,
    deliver: impl FnOnce(Outcome<Alerts>) -> Result<T>,
) -> Result<T> {
    let file = match &input {
        Input::File(path) => Some(path.clone()),
        _ => None,
    };
    let inputs = file.iter().chain(&options.input.holidays);
    let mut outcome = load(input, &options.input, context)?;
    let panel = &outcome.value;
    let open = |path: &PathBuf| StateFile::open(path, panel.calendar.frequency, inputs);
    let mut file = options.state.as_ref().map(open).transpose()?;
    let usual = AlertOptions::default();
    let due = file
        .as_ref()
        .map_or(0, |file| file.state.periods_due(panel));
    let settings = AlertOptions {
        last: options.last.unwrap_or(usual.last.max(due)),
        false_alerts: options.false_alerts.unwrap_or(usual.false_alerts),
        min_excess: options.min_excess,
        kinds: if options.only.is_empty() {
            usual.kinds
        } else {
            options.only.clone()
        },
        seed: context.seed,
    };
    let mut alerts = malcast_forecast::alerts(panel, &settings, &context.progress)?;
    if let Some(since) = options.input.series.since {
        let first = Calendar::around(alerts.frequency, since)
            .first
            .max(alerts.first);
        alerts.alerts.retain(|alert| alert.period >= first);
        alerts.first = first.min(alerts.last);
    }
    if let Some(file) = &mut file {
        file.state.keep_unreported(&mut alerts);
    }
    outcome.warnings.extend(stale_warning(&alerts.freshness));
    if alerts.all_too_short {
        outcome
            .warnings
            .push("the history is too short to detect a surge, drop or stop".into());
    }
    // A job that runs every day should not keep warning about an old outage.
    let outages: Vec<_> = alerts
        .outages
        .iter()
        .copied()
        .filter(|outage| outage.last >= alerts.first)
        .collect();
    outcome.warnings.extend(outage_warning(&outages));
    let delivered = deliver(outcome.map(|_| alerts))?;
    file.map_or(Ok(()), |file| file.save())?;
    Ok(delivered)
}

impl Tabular for Alerts {
    fn table(&self) -> Table {
        let row = |alert: &Alert| {
            row![
                &alert.series,
                alert.period,
                alert.count,
                alert.expected,
                alert.kind.name(),
                alert.since,
                alert.p,
                alert.partial,
                alert.excess,
                &alert.id,
                alert.provisional
            ]
        };
        let table = Table::new(
            [
                "series",
                "period",
                "count",
                "expected",
                "kind",
                "since",
                "p",
                "partial",
                "excess",
                "id",
                "provisional",
            ],
            self.alerts.iter().map(row),
        );
        counted::with_column(table, self.counted.as_ref())
    }

    fn message(&self) -> Option<String> {
        Some(message(self))
    }

    fn metrics(&self) -> Option<String> {
        Some(metrics(self))
    }

    fn display(&self) -> Vec<Table> {
        let row = |alert: &Alert| {
            let since = (alert.since != alert.period).then_some(alert.since);
            row![
                &alert.series,
                alert.kind.name(),
                alert.period,
                Cell::Figure(count_in_words(alert)),
                Cell::Figure(figure(alert.expected)),
                Cell::Figure(signed(alert.excess)),
                since
            ]
        };
        let columns = [
            "series",
            "alert",
            self.frequency.name(),
            "count",
            "expected",
            "excess",
            "since",
        ];
        let mut table = match self.alerts.is_empty() {
            true => Table::default(),
            false => Table::new(columns, self.alerts.iter().map(row)),
        };
        if self.too_small > 0 {
            table.notes.push(format!(
                "Alerts hidden because they are small: {}. Use --min-excess 0 to show them.",
                self.too_small
            ));
        }
        if !self.too_short.is_empty() && !self.all_too_short {
            table.notes.push(format!(
                "These series are too short to detect a surge, drop or stop: {}.",
                listed(&self.too_short)
            ));
        }
        counted::with_note(vec![table.titled(summary(self))], self.counted.as_ref())
    }
}

/// An alert's count, with what is uncertain about it.
pub(super) fn count_in_words(alert: &Alert) -> String {
    match figure(alert.count) {
        count if alert.partial => format!("{count} so far"),
        count if alert.provisional => format!("about {count}"),
        count => count,
    }
}
