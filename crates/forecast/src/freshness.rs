//! How recent the counts are.

use serde::{Deserialize, Serialize};

use crate::{Calendar, Frequency, Panel, Period};

/// The days by which counts may be overdue before they are stale: a long weekend.
const GRACE_DAYS: i64 = 4;

/// Where the counts end, seen from the day on which they are read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Freshness {
    /// The last day that the counts cover.
    pub last_day: Period,
    /// Whether later counts are overdue.
    pub stale: bool,
    /// Whether the first period after the complete ones holds today.
    pub current: bool,
}

impl Freshness {
    pub(crate) fn of(panel: &Panel) -> Self {
        let calendar = panel.calendar;
        // The first day that is not counted, and the day on which the next count was due.
        let (end, due) = match panel.days {
            Some(days) => {
                // Days after a gap are not used until they make a whole period.
                let end = (days.calendar().period(days.count)).min(calendar.period(panel.periods));
                (end, end.tomorrow().unwrap_or(end))
            }
            None => (
                calendar.period(panel.periods),
                calendar.period(panel.complete() + 1),
            ),
        };
        let last_day = end.yesterday().unwrap_or(end);
        let overdue = |today| Calendar::new(Frequency::Day, due).offset(today);
        Self {
            last_day: panel.today.map_or(last_day, |today| last_day.min(today)),
            stale: panel
                .today
                .is_some_and(|today| overdue(today) >= GRACE_DAYS),
            current: panel.today.and_then(|today| calendar.index(today)) == Some(panel.complete()),
        }
    }
}
