//! Between the calendar's days and the store's seconds.

use jiff::civil::Date;
use malcast_feeds::{DAY, Seconds};

const EPOCH: Date = Date::constant(1970, 1, 1);

/// The day's first second, in UTC.
pub fn start_of(day: Date) -> Seconds {
    day.duration_since(EPOCH).as_secs()
}

/// The day, in UTC, that holds a time.
pub fn day_of(time: Seconds) -> Date {
    EPOCH.saturating_add(jiff::SignedDuration::from_secs(time - time.rem_euclid(DAY)))
}

/// The current day, in UTC.
pub fn today() -> Date {
    day_of(jiff::Timestamp::now().as_second())
}
