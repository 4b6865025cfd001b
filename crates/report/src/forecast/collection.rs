//! What about the collection, and not the threat, shapes the counts.

use std::cmp::Reverse;

use malcast_forecast::{Break, Change, Forecast, Outage, Period};

use super::wording::name_period;
use crate::layout::{isolated, listed, percent};

/// An outage or a change of source is news for so many complete periods.
const RECENT_PERIODS: usize = 8;
/// The most periods with closed days that a note names.
const NAMED_CLOSURES: usize = 4;

/// Sentences about the collection. Outages and changes of source are in order, the latest first.
pub(super) struct Notes {
    /// Those that bear on the latest counts or on the forecast.
    pub current: Vec<String>,
    pub earlier: Vec<String>,
}

impl Notes {
    pub(super) fn of(forecast: &Forecast) -> Self {
        let outages = forecast
            .outages
            .iter()
            .map(|it| (it.last, outage(forecast, it)));
        let breaks = forecast
            .breaks
            .iter()
            .map(|it| (it.period, source_change(forecast, it)));
        let mut dated: Vec<(Period, String)> = outages.chain(breaks).collect();
        dated.sort_by_key(|&(period, _)| Reverse(period));
        let since = forecast.periods.iter().rev().nth(RECENT_PERIODS - 1);
        let recent = dated.partition_point(|(period, _)| Some(period) >= since);
        let mut dated = dated.into_iter().map(|(_, note)| note);
        let current = [
            late_rows(forecast),
            waiting_for_names(forecast),
            closures(forecast),
        ];
        Self {
            current: (current.into_iter().flatten())
                .chain(dated.by_ref().take(recent))
                .collect(),
            earlier: dated.collect(),
        }
    }
}

fn late_rows(forecast: &Forecast) -> Option<String> {
    let (first, last) = (forecast.late.first()?, forecast.late.last()?);
    Some(format!(
        "Rows arrive late, so the counts from {} on are provisional. About {} of the rows for {} have arrived, and the forecast allows for the rest.",
        name_period(forecast.frequency, first.period),
        percent(last.reported, 0),
        name_period(forecast.frequency, last.period),
    ))
}

/// Only a run of such periods that lasts to the end is still waiting.
fn waiting_for_names(forecast: &Forecast) -> Option<String> {
    let is_waiting = |period: &&Period| forecast.waiting_for_names().any(|it| it == **period);
    let first = forecast
        .periods
        .iter()
        .rev()
        .take_while(is_waiting)
        .last()?;
    Some(format!(
        "From {}, many samples still wait for a name, so the families' counts may rise.",
        name_period(forecast.frequency, *first)
    ))
}

fn closures(forecast: &Forecast) -> Option<String> {
    let periods = forecast
        .closures
        .iter()
        .map(|&it| name_period(forecast.frequency, it));
    (!forecast.closures.is_empty()).then(|| {
        format!(
            "The forecast for {} allows for holidays or other days on which little is collected.",
            listed(periods, NAMED_CLOSURES)
        )
    })
}

fn outage(forecast: &Forecast, outage: &Outage) -> String {
    let what = match outage.detected {
        true => "Collection seems to have stopped",
        false => "Nothing was collected",
    };
    let [first, last] = [outage.first, outage.last].map(|it| name_period(forecast.frequency, it));
    let when = match first == last {
        true => format!("for {first}"),
        false => format!("from {first} to {last}"),
    };
    format!("{what} {when}. Those counts are treated as missing.")
}

fn source_change(forecast: &Forecast, event: &Break) -> String {
    let what = match event.change {
        Change::Joined => "joined",
        Change::Left => "left",
    };
    format!(
        "The source {} {what} as of {}. This is not read as a change in the threat.",
        isolated(&event.source),
        name_period(forecast.frequency, event.period)
    )
}
