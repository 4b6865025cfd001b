//! Infers from a table's dates how long its periods are.
//!
//! A period with no row counts as zero, so a period that is too short invents zeros. The dates
//! therefore get the longest period that fits them, and are refused if they then lie at even
//! distances of several periods.

use jiff::ToSpan;
use jiff::civil::Date;
use malcast_forecast::{Calendar, Frequency};

/// So many dates show a pattern that is no accident.
const PATTERN: usize = 5;
/// A date from this day of the month on is the end of its quarter or year, and not the start.
const MONTH_END: i8 = 24;

/// Why dates give no calendar.
pub(super) enum CalendarError {
    /// One date is to blame; the text follows its value.
    Date(Date, String),
    /// All are.
    All(String),
}

/// The calendar of distinct dates in rising order. `named` is the period that their column is
/// called after, and `wanted` the one that they are to be added up to.
pub(super) fn calendar(
    days: &[Date],
    named: Option<Frequency>,
    wanted: Option<Frequency>,
) -> Result<Calendar, CalendarError> {
    if let [day] = days {
        let cause = "one date does not show how long a period is; give --every day, week, month, quarter or year";
        let frequency = named
            .or(wanted)
            .ok_or_else(|| CalendarError::All(cause.into()))?;
        return Ok(Calendar::new(frequency, *day));
    }
    // A few dates may lie at even distances by chance.
    if days.len() < PATTERN && wanted == Some(Frequency::Day) && month_step(days, named).is_none() {
        return Ok(Calendar::new(Frequency::Day, days[0]));
    }
    let calendar = infer(days, named, wanted)?;
    check_spacing(days, &calendar)?;
    Ok(calendar)
}

fn infer(
    days: &[Date],
    named: Option<Frequency>,
    wanted: Option<Frequency>,
) -> Result<Calendar, CalendarError> {
    let is_said = |frequency| [named, wanted].contains(&Some(frequency));
    let weekday = |day: Date| day.weekday().to_monday_zero_offset();
    let off_weekday = off_pattern(days, weekday);
    let is_weekly = off_weekday.is_empty();
    if let Some(step) = month_step(days, named)
        .filter(|_| !(is_weekly && is_said(Frequency::Week) && days.len() < PATTERN))
    {
        let (frequency, months) = match step {
            _ if step % 12 == 0 => (Frequency::Year, 12),
            _ if step % 3 == 0 => (Frequency::Quarter, 3),
            _ => (Frequency::Month, 1),
        };
        let back = if days[0].day() >= MONTH_END {
            months - 1
        } else {
            0
        };
        return Ok(Calendar::new(
            frequency,
            days[0].saturating_sub(back.months()),
        ));
    }
    if is_weekly {
        return Ok(Calendar::new(Frequency::Week, days[0]));
    }
    // Weekly figures that were noted on any day of their week.
    let weeks = Calendar::around(Frequency::Week, days[0]);
    let steps = gaps(days, &weeks);
    if is_said(Frequency::Week) && !steps.contains(&0) && mostly(&steps, |step| step == 1) {
        return Ok(weeks);
    }
    let off_day = [
        off_pattern(days, Date::day),
        off_pattern(days, days_to_month_end),
    ];
    let patterns = off_day
        .map(|off| ("month", off))
        .into_iter()
        .chain([("week", off_weekday)]);
    match patterns.min_by_key(|(_, off)| off.len()) {
        Some((unit, off))
            if days.len() >= PATTERN
                && 4 * off.len() <= days.len()
                && wanted != Some(Frequency::Day) =>
        {
            let cause = format!(
                "is on another day of the {unit} than the other {unit}s; correct it, or give --every day"
            );
            Err(CalendarError::Date(off[0], cause))
        }
        _ => Ok(Calendar::new(Frequency::Day, days[0])),
    }
}

/// The months by whose multiples the dates advance, if each date stands for a month or more:
/// it has a month to itself, and the dates keep one place in it or follow at even distances.
fn month_step(days: &[Date], named: Option<Frequency>) -> Option<i64> {
    let steps = gaps(days, &Calendar::new(Frequency::Month, days[0]));
    if steps.contains(&0) {
        return None;
    }
    let step = steps.iter().copied().reduce(common_divisor)?;
    let spread = |place: fn(Date) -> i8| {
        let places = days.iter().copied().map(place);
        places.clone().max().unwrap_or(0) - places.min().unwrap_or(0)
    };
    // First working days and second Tuesdays vary by less than a week.
    let keeps_place = spread(Date::day).min(spread(days_to_month_end)) < 7;
    let is_even = days.len() > 2 && mostly(&steps, |gap| gap == step);
    (keeps_place || is_even || named >= Some(Frequency::Month)).then_some(step)
}

fn days_to_month_end(day: Date) -> i8 {
    day.days_in_month() - day.day()
}

/// The periods from each date to the next.
fn gaps(days: &[Date], calendar: &Calendar) -> Vec<i64> {
    let gap = |pair: &[Date]| calendar.offset(pair[1]) - calendar.offset(pair[0]);
    days.windows(2).map(gap).collect()
}

/// Whether three gaps in four pass a test.
fn mostly(gaps: &[i64], test: impl Fn(i64) -> bool) -> bool {
    4 * gaps.iter().filter(|&&gap| test(gap)).count() >= 3 * gaps.len()
}

fn common_divisor(one: i64, other: i64) -> i64 {
    if other == 0 {
        one
    } else {
        common_divisor(other, one % other)
    }
}

/// The days that lack the commonest key.
fn off_pattern(days: &[Date], key: impl Fn(Date) -> i8) -> Vec<Date> {
    let mut counts = [0; 32];
    days.iter().for_each(|&day| counts[key(day) as usize] += 1);
    let commonest = (0..32).max_by_key(|&key| counts[key as usize]).unwrap_or(0);
    days.iter()
        .copied()
        .filter(|&day| key(day) != commonest)
        .collect()
}

/// Refuses dates that would have most periods filled with zeros that nobody counted.
fn check_spacing(days: &[Date], calendar: &Calendar) -> Result<(), CalendarError> {
    let (frequency, gaps) = (calendar.frequency, gaps(days, calendar));
    let mut sorted = gaps.clone();
    sorted.sort_unstable();
    let (usual, divisor) = (
        sorted[sorted.len() / 2],
        gaps.iter().copied().fold(0, common_divisor),
    );
    // A long run of Mondays, Wednesdays and Fridays is even too.
    let slack = (usual / 3).max(i64::from(sorted[0] > 1 && days.len() >= 2 * PATTERN));
    let is_even = gaps.len() > 1 && usual > 1 && mostly(&gaps, |gap| (gap - usual).abs() <= slack);
    if is_even || (divisor > 1 && days.len() >= PATTERN) {
        let about = if sorted[0] == sorted[sorted.len() - 1] {
            ""
        } else {
            "about "
        };
        return Err(CalendarError::All(format!(
            "its dates are {about}{} apart, but periods have to be days, weeks, months, quarters or years; if the {}s between them are zero, give them rows",
            frequency.count(usual as usize),
            frequency.name()
        )));
    }
    let span: i64 = gaps.iter().sum();
    let ends = [
        (days[0], gaps[0]),
        (days[days.len() - 1], gaps[gaps.len() - 1]),
    ];
    let is_stray = |&(_, gap): &(Date, i64)| gap + 2 > frequency.year() as i64 && 2 * gap > span;
    match ends
        .into_iter()
        .find(is_stray)
        .filter(|_| days.len() >= PATTERN)
    {
        Some((day, gap)) => Err(CalendarError::Date(
            day,
            format!(
                "lies {} from any other date; correct it, or remove it",
                frequency.count(gap as usize)
            ),
        )),
        None => Ok(()),
    }
}
