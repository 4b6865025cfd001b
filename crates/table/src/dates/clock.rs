//! The time of day and the zone that may come with a date.

use jiff::civil::Time;
use jiff::tz::Offset;

use super::day::is_year;

/// Abbreviations of zones, with their minutes east of UTC. Those that stand for several zones in
/// wide use, such as `CST` and `IST`, are left out.
const ZONES: [(i32, &[&str]); 21] = [
    (-600, &["HST"]),
    (-540, &["AKST"]),
    (-480, &["PST", "AKDT"]),
    (-420, &["MST", "PDT"]),
    (-360, &["MDT"]),
    (-300, &["EST", "CDT"]),
    (-240, &["EDT"]),
    (-180, &["BRT"]),
    (0, &["UTC", "GMT", "UT", "Z", "WET"]),
    (60, &["CET", "MEZ", "BST", "WEST", "WAT"]),
    (120, &["CEST", "MESZ", "EET", "SAST"]),
    (180, &["EEST", "MSK", "EAT"]),
    (300, &["PKT"]),
    (420, &["ICT", "WIB"]),
    (480, &["SGT", "HKT", "AWST"]),
    (540, &["JST", "KST"]),
    (570, &["ACST"]),
    (600, &["AEST"]),
    (660, &["AEDT"]),
    (720, &["NZST"]),
    (780, &["NZDT"]),
];

/// A date's text, taken apart at its time of day.
#[derive(Default)]
pub(super) struct Parts<'a> {
    pub day: &'a str,
    pub time: Time,
    pub zone: Option<Offset>,
    /// The year, where it follows the time, as in `Wed Jan 31 18:30:00 2024`.
    pub year: Option<&'a str>,
}

pub(super) fn split(cell: &str) -> Option<Parts<'_>> {
    let Some(colon) = cell.find(':') else {
        let day = cell.strip_suffix("UTC").or(cell.strip_suffix("GMT"));
        return Some(Parts {
            day: day.unwrap_or(cell),
            zone: day.map(|_| Offset::UTC),
            ..Parts::default()
        });
    };
    let start = match cell[..colon]
        .trim_end_matches(|c: char| c.is_ascii_digit())
        .len()
    {
        // Web servers put a colon after the year: `31/Jan/2024:18:30:00`.
        start if is_year(&cell[start..colon]) => colon + 1,
        start => start,
    };
    let (day, rest) = cell.split_at(start);
    let (clock, rest) = rest.split_at(
        rest.find(|c| !matches!(c, '0'..='9' | ':' | '.' | ','))
            .unwrap_or(rest.len()),
    );
    let mut parts = Parts {
        day: day.trim_end_matches(['T', ':']),
        time: read_time(clock.trim_end_matches(','))?,
        ..Parts::default()
    };
    // JavaScript spells the zone out after its offset, in brackets.
    let (rest, remark) = rest.split_once('(').unwrap_or((rest, ""));
    let mut has_unknown_zone = false;
    for word in rest.split_whitespace() {
        let is_afternoon = word.eq_ignore_ascii_case("pm");
        if is_afternoon || word.eq_ignore_ascii_case("am") {
            let hour = Some(parts.time.hour()).filter(|hour| *hour <= 12)? % 12;
            parts.time = parts
                .time
                .with()
                .hour(hour + 12 * i8::from(is_afternoon))
                .build()
                .ok()?;
        } else if is_year(word) {
            parts.year = Some(word);
        } else if let Some(zone) = read_zone(word) {
            // An offset beats a name, wherever it stands.
            let is_offset = word.contains(['+', '-']);
            parts.zone = parts.zone.filter(|_| !is_offset).or(Some(zone));
        } else if is_zone_name(word) && parts.zone.is_some() {
            continue;
        } else {
            has_unknown_zone = true;
        }
    }
    if parts.zone.is_none() && !remark.is_empty() {
        parts.zone = Some(read_zone(remark.strip_suffix(')')?)?);
    }
    (!has_unknown_zone).then_some(parts)
}

/// Whether a word looks like the abbreviation of a zone.
pub(super) fn is_zone_name(word: &str) -> bool {
    (3..=5).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_uppercase())
}

fn read_time(clock: &str) -> Option<Time> {
    match clock.find(':')? {
        1 => format!("0{clock}").parse().ok(),
        _ => clock.parse().ok(),
    }
}

/// `CET`, `+0100`, `+01:00` or `UTC+1`.
fn read_zone(word: &str) -> Option<Offset> {
    let (name, offset) = word.split_at(word.find(['+', '-']).unwrap_or(word.len()));
    let named = ZONES
        .iter()
        .find(|(_, names)| names.iter().any(|known| name.eq_ignore_ascii_case(known)));
    let minutes = match (
        named.map(|(minutes, _)| *minutes),
        offset.split_at_checked(1),
    ) {
        (minutes, None) => minutes?,
        (minutes, Some((sign, digits))) if minutes == Some(0) || name.is_empty() => {
            let (hours, minutes) = match digits.split_once(':') {
                Some(both) => both,
                None if digits.len() > 2 => digits.split_at_checked(digits.len() - 2)?,
                None => (digits, "0"),
            };
            let (hours, minutes) = (hours.parse::<u8>().ok()?, minutes.parse::<u8>().ok()?);
            let east = 60 * i32::from(hours) + i32::from((minutes < 60).then_some(minutes)?);
            if sign == "-" { -east } else { east }
        }
        _ => return None,
    };
    Offset::from_seconds(60 * minutes).ok()
}
