//! Dates as people and programs write them.

mod clock;
mod day;

use std::ops::RangeInclusive;
use std::str::FromStr;

use jiff::civil::{Date, DateTime};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// A year outside these is a slip of the hand, or a number that is no date.
const YEARS: RangeInclusive<i16> = 1970..=2199;

/// How to read a date such as `01/02/2024`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    /// 1 February.
    #[serde(alias = "dmy")]
    DayFirst,
    /// January 2.
    #[serde(alias = "mdy")]
    MonthFirst,
}

impl FromStr for DateOrder {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "day-first" | "dmy" => Ok(Self::DayFirst),
            "month-first" | "mdy" => Ok(Self::MonthFirst),
            _ => Err("give day-first or month-first"),
        }
    }
}

/// A date, with its time and zone where it had them. A longer period is its first day.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Moment {
    local: DateTime,
    zone: Option<Offset>,
}

impl Moment {
    fn new(local: DateTime, zone: Option<Offset>) -> Option<Self> {
        YEARS
            .contains(&local.year())
            .then_some(Self { local, zone })
    }

    /// The instant; a time without a zone is UTC.
    pub fn timestamp(self) -> Timestamp {
        self.zone
            .unwrap_or(Offset::UTC)
            .to_timestamp(self.local)
            .expect("the year is in range")
    }

    /// The date and time as written.
    pub fn local(self) -> DateTime {
        self.local
    }

    /// Whether the text fixes the instant: it has a zone or an offset, or counts from the epoch.
    pub fn has_zone(self) -> bool {
        self.zone.is_some()
    }

    /// The day as written, whatever the zone: the right reading of a period's label.
    pub fn written_day(self) -> Date {
        self.local.date()
    }

    /// The day in UTC: the right reading of a sighting's time.
    pub fn utc_day(self) -> Date {
        Offset::UTC.to_datetime(self.timestamp()).date()
    }
}

/// A cell that is a date in at least one [`DateOrder`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct WrittenDate {
    day_first: Option<Moment>,
    month_first: Option<Moment>,
}

impl WrittenDate {
    /// Reads ISO dates and times, epoch numbers, spreadsheet serial numbers, `20240131`, weeks,
    /// months and quarters, dates with a month's name, and day-first or month-first.
    pub fn parse(cell: &str) -> Option<Self> {
        if let Some(moment) = read_iso(cell).or_else(|| read_number(cell)) {
            return Some(Self {
                day_first: Some(moment),
                month_first: Some(moment),
            });
        }
        let parts = clock::split(cell)?;
        let mut words = day::words(parts.day)?;
        words.extend(parts.year);
        let read = |order| {
            Moment::new(
                day::read(&words, order)?.to_datetime(parts.time),
                parts.zone,
            )
        };
        let (day_first, month_first) = (read(DateOrder::DayFirst), read(DateOrder::MonthFirst));
        day_first.or(month_first).map(|_| Self {
            day_first,
            month_first,
        })
    }

    /// Why [`WrittenDate::parse`] refused a cell, in words that follow its value.
    pub fn fault(cell: &str) -> String {
        // A leap year of 53 weeks, in which every day and week exists.
        let with_good_year = |year: &str| Self::parse(&cell.replacen(year, "2020", 1));
        let is_far = |year: &&str| year.parse().is_ok_and(|year| !YEARS.contains(&year));
        let numbers = cell.split(|c: char| !c.is_ascii_digit());
        let mut years = numbers.filter(|digits| digits.len() == 4);
        let is_unknown_zone = |word: &&str| {
            clock::is_zone_name(word) && Self::parse(&cell.replacen(*word, "UTC", 1)).is_some()
        };
        match years.find(is_far).and_then(with_good_year) {
            Some(_) => format!(
                "is outside the years {} to {}; correct it",
                YEARS.start(),
                YEARS.end()
            ),
            None => match cell.split_whitespace().rev().take(2).find(is_unknown_zone) {
                Some(zone) => format!(
                    "has the zone {zone}, which is not known or stands for several; write its offset, like +08:00"
                ),
                None => "is not a date; write it like 2024-01-31".to_owned(),
            },
        }
    }

    /// The date, if it is one in this order.
    pub fn in_order(self, order: DateOrder) -> Option<Moment> {
        match order {
            DateOrder::DayFirst => self.day_first,
            DateOrder::MonthFirst => self.month_first,
        }
    }

    /// The date, if the order makes no difference to it.
    pub fn certain(self) -> Option<Moment> {
        self.day_first
            .filter(|_| self.day_first == self.month_first)
    }

    /// The order of its column, if this date fits just one.
    pub fn only_order(self) -> Option<DateOrder> {
        match (self.day_first, self.month_first) {
            (Some(_), None) => Some(DateOrder::DayFirst),
            (None, Some(_)) => Some(DateOrder::MonthFirst),
            _ => None,
        }
    }
}

fn read_iso(cell: &str) -> Option<Moment> {
    if cell.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    if let Some(local) = read_plain_time(cell) {
        return Moment::new(local, None);
    }
    let in_utc = cell.strip_suffix(" UTC");
    let pieces = match Pieces::parse(in_utc.unwrap_or(cell)) {
        Ok(pieces) => pieces,
        // An interval, as pandas writes a week: `2024-01-29/2024-02-04`.
        Err(_) => {
            let (start, end) = cell.split_once('/')?;
            Pieces::parse(end).and(Pieces::parse(start)).ok()?
        }
    };
    let local = pieces.date().to_datetime(pieces.time().unwrap_or_default());
    Moment::new(
        local,
        pieces.to_numeric_offset().or(in_utc.map(|_| Offset::UTC)),
    )
}

/// Feeds and logs write millions of times as `2024-01-31 18:30:00`, which the general way reads
/// more slowly.
fn read_plain_time(cell: &str) -> Option<DateTime> {
    let bytes: &[u8; 19] = cell.as_bytes().try_into().ok()?;
    let [b'-', b'-', b' ' | b'T', b':', b':'] = [4, 7, 10, 13, 16].map(|at| bytes[at]) else {
        return None;
    };
    let pair = |at: usize| {
        let [tens, ones] = [at, at + 1].map(|at| bytes[at].wrapping_sub(b'0'));
        (tens < 10 && ones < 10).then(|| (10 * tens + ones) as i8)
    };
    let year = 100 * i16::from(pair(0)?) + i16::from(pair(2)?);
    DateTime::new(year, pair(5)?, pair(8)?, pair(11)?, pair(14)?, pair(17)?, 0).ok()
}

/// The number of digits tells the kind, since only one kind of that length falls in [`YEARS`].
fn read_number(cell: &str) -> Option<Moment> {
    let (whole, fraction) = cell.split_once('.').unwrap_or((cell, ""));
    if !whole
        .bytes()
        .chain(fraction.bytes())
        .all(|byte| byte.is_ascii_digit())
    {
        return None;
    }
    let number: f64 = cell.parse().ok()?;
    let after = |start: Date, seconds: f64| {
        DateTime::from(start)
            .checked_add(SignedDuration::from_secs(seconds as i64))
            .ok()
    };
    let since_epoch = |per_second: f64| {
        Some((
            after(Date::constant(1970, 1, 1), number / per_second)?,
            Some(Offset::UTC),
        ))
    };
    let (local, zone) = match whole.len() {
        5 => (
            after(Date::constant(1899, 12, 30), (number * 86_400.0).round())?,
            None,
        ),
        6 => (
            day::read(&[&whole[..4], &whole[4..]], DateOrder::DayFirst)?.into(),
            None,
        ),
        8 | 14 => (
            format!("{}T{:0<6}", &whole[..8], &whole[8..])
                .parse()
                .ok()?,
            None,
        ),
        9 | 10 => since_epoch(1.0)?,
        12 | 13 => since_epoch(1e3)?,
        16 => since_epoch(1e6)?,
        19 => since_epoch(1e9)?,
        _ => return None,
    };
    Moment::new(local, zone)
}
