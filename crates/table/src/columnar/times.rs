//! Arrow's dates and times as ISO text.

use std::fmt::Write;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef};
use arrow_schema::{DataType, TimeUnit};
use jiff::Timestamp;
use jiff::civil::{DateTime, Time};
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::{Offset, TimeZone};

use super::column::Speller;

const SECOND: i128 = 1_000_000_000;
const DAY: i128 = 86_400 * SECOND;

/// A column whose times are all midnight names days, in whatever zone: in UTC they could be the
/// days before. A time beyond the calendar stays a number.
pub(super) fn speller(array: &ArrayRef) -> Option<Speller> {
    let (counts, unit) = counts(array)?;
    let zone = match array.data_type() {
        // The instant is right in any zone, so one that is not known can be UTC.
        DataType::Timestamp(_, Some(name)) => Some(
            DateTimeParser::new()
                .parse_time_zone(&**name)
                .unwrap_or(TimeZone::UTC),
        ),
        _ => None,
    };
    let local = move |count: i64| -> Option<(DateTime, Option<Offset>)> {
        let instant = Timestamp::from_nanosecond(i128::from(count) * unit).ok()?;
        let offset = zone.as_ref().map(|zone| zone.to_offset(instant));
        Some((offset.unwrap_or(Offset::UTC).to_datetime(instant), offset))
    };
    let are_days = (0..array.len())
        .filter(|&row| array.is_valid(row))
        .all(|row| local(counts[row]).is_some_and(|(time, _)| time.time() == Time::midnight()));
    Some(Box::new(move |row, text| {
        _ = match local(counts[row]) {
            None => write!(text, "{}", counts[row]),
            Some((time, _)) if are_days => write!(text, "{}", time.date()),
            Some((time, None)) => write!(text, "{time}"),
            Some((time, Some(offset))) => write!(text, "{time}{offset}"),
        }
    }))
}

/// Each row's time since the epoch, and the nanoseconds in its unit.
fn counts(array: &ArrayRef) -> Option<(Vec<i64>, i128)> {
    fn of<T: ArrowPrimitiveType<Native: Into<i64>>>(array: &ArrayRef) -> Vec<i64> {
        let values = array.as_primitive::<T>().values().iter();
        values.map(|&count| count.into()).collect()
    }
    Some(match array.data_type() {
        DataType::Date32 => (of::<Date32Type>(array), DAY),
        DataType::Date64 => (of::<Date64Type>(array), SECOND / 1000),
        DataType::Timestamp(unit, _) => match unit {
            TimeUnit::Second => (of::<TimestampSecondType>(array), SECOND),
            TimeUnit::Millisecond => (of::<TimestampMillisecondType>(array), SECOND / 1000),
            TimeUnit::Microsecond => (of::<TimestampMicrosecondType>(array), 1000),
            TimeUnit::Nanosecond => (of::<TimestampNanosecondType>(array), 1),
        },
        _ => return None,
    })
}
