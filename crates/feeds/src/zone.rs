//! Time zones as flags, headers and columns name them.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};
use malcast_table::{WrittenDate, quoted};

use crate::Seconds;

/// A time zone, with the name that it was given by.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Zone {
    name: String,
    rules: TimeZone,
}

impl Zone {
    /// What a clock in this zone shows at a time, as seconds since its own start of 1970.
    pub fn to_local(&self, utc: Seconds) -> Seconds {
        let offset = |time| self.rules.to_offset(time).seconds();
        utc + Seconds::from(Timestamp::from_second(utc).map_or(0, offset))
    }

    /// The reverse of [`Zone::to_local`]. Of an hour that the clock shows twice, the first is taken.
    pub fn to_utc(&self, local: Seconds) -> Seconds {
        let shown = Timestamp::from_second(local).map(|time| Offset::UTC.to_datetime(time));
        let time = shown.and_then(|shown| self.rules.to_timestamp(shown));
        time.map_or(local, Timestamp::as_second)
    }

    /// The instant at which a clock in this zone shows a time, if the zone then goes by this
    /// abbreviation.
    pub(crate) fn to_utc_as(&self, local: Seconds, abbreviation: &str) -> Option<Seconds> {
        let shown = Offset::UTC.to_datetime(Timestamp::from_second(local).ok()?);
        let times = self.rules.to_ambiguous_timestamp(shown);
        let mut times = [times.earlier(), times.later()].into_iter().flatten();
        let is_so_called =
            |time: &Timestamp| self.rules.to_offset_info(*time).abbreviation() == abbreviation;
        times.find(is_so_called).map(Timestamp::as_second)
    }

    /// Parts a column's name from the zone at its end: `Time [UTC]`, `time_cet`, `Date (UTC+2)`.
    pub(crate) fn split_off(name: &str) -> Option<(&str, Self)> {
        let name = name.trim_end_matches([')', ']']);
        name.match_indices(['(', '[', ' ', '_'])
            .find_map(|(at, _)| {
                let zone = name[at + 1..].parse().ok()?;
                Some((name[..at].trim_end(), zone))
            })
    }
}

impl FromStr for Zone {
    type Err = String;

    /// Reads `Europe/Berlin`, `UTC`, `+02:00`, `UTC+2`, and the abbreviations that a date may have.
    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.trim();
        let fixed = || {
            Some(TimeZone::fixed(
                offset(name).or_else(|| abbreviation(name))?,
            ))
        };
        let rules = TimeZone::get(name).ok().or_else(fixed).ok_or_else(|| {
            format!(
                "{} is not a time zone; write it like Europe/Berlin, UTC or +02:00",
                quoted(name)
            )
        })?;
        Ok(Self {
            name: name.to_owned(),
            rules,
        })
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name)
    }
}

fn offset(name: &str) -> Option<Offset> {
    let (prefix, digits) = name.split_once(['+', '-'])?;
    let digits = digits.replace(':', "");
    let number = i32::from(digits.parse::<u16>().ok()?);
    let (hours, minutes) = match digits.len() {
        1 | 2 => (number, 0),
        _ => (number / 100, number % 100),
    };
    let is_offset = ["", "UTC", "GMT"].contains(&prefix.trim().to_uppercase().as_str());
    let sign = if name.contains('-') { -1 } else { 1 };
    let seconds = (is_offset && hours <= 14 && minutes < 60).then_some(hours * 3600 + minutes * 60);
    Offset::from_seconds(sign * seconds?).ok()
}

fn abbreviation(name: &str) -> Option<Offset> {
    // 2024-01-01 00:00 UTC.
    const NEW_YEAR: Seconds = 1_704_067_200;
    let date = WrittenDate::parse(&format!("2024-01-01 00:00:00 {}", name.to_uppercase()))?;
    let moment = date.certain().filter(|moment| moment.has_zone())?;
    Offset::from_seconds(
        (NEW_YEAR - moment.timestamp().as_second())
            .try_into()
            .ok()?,
    )
    .ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 2024-07-01 00:00 UTC.
    const JULY: Seconds = 1_719_792_000;

    #[test]
    fn a_zone_is_read_from_the_end_of_a_columns_name() {
        for (written, name, hours) in [
            ("TimeGenerated [UTC]", "TimeGenerated", 0.0),
            ("first_seen_utc", "first_seen", 0.0),
            ("Time (CET)", "Time", 2.0),
            ("Time (PST)", "Time", -8.0),
            ("Date (UTC-3)", "Date", -3.0),
            ("time +05:30", "time", 5.5),
            ("Seen America/New_York", "Seen", -4.0),
        ] {
            let (rest, zone) = Zone::split_off(written).unwrap();
            let local = JULY + (hours * 3600.0) as Seconds;
            assert_eq!((rest, zone.to_local(JULY)), (name, local), "{written}");
            assert_eq!(zone.to_utc(local), JULY);
        }
        assert_eq!(Zone::split_off("TimeGenerated [Local Time]"), None);
        assert_eq!(Zone::split_off("first_seen"), None);
    }
}
