//! A day, week, month or quarter in words and numbers.

use jiff::civil::{Date, ISOWeekDate, Weekday};
use jiff::fmt::strtime;

use super::DateOrder;

/// The runs of letters and of digits, without a weekday's name before them and without the `st`
/// of `1st`. `None` if the text has anything that no date has.
pub(super) fn words(mut text: &str) -> Option<Vec<&str>> {
    /// No date has more, and so long text is soon passed over.
    const MOST: usize = 6;
    let mut words: Vec<&str> = Vec::new();
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || "-/.,_@".contains(c));
        let Some(first) = text.bytes().next() else {
            return Some(words);
        };
        let is_alike = |byte: &u8| match first.is_ascii_digit() {
            true => byte.is_ascii_digit(),
            false => byte.is_ascii_alphabetic(),
        };
        let (word, rest) = text.split_at(text.bytes().take_while(is_alike).count());
        if word.is_empty() || words.len() == MOST {
            return None;
        }
        let is_filler = match words.is_empty() {
            true => is_name(word) && is_weekday(word),
            false => ["st", "nd", "rd", "th"].contains(&word),
        };
        words.extend((!is_filler).then_some(word));
        text = rest;
    }
}

/// The day, or the first day of the week, month or quarter.
pub(super) fn read(words: &[&str], order: DateOrder) -> Option<Date> {
    let is_week = |word: &str| {
        ["w", "wk", "week", "cw", "kw"]
            .iter()
            .any(|mark| word.eq_ignore_ascii_case(mark))
    };
    let is_quarter = |word: &str| word.eq_ignore_ascii_case("q");
    let (year, month, day) = match *words {
        [year, mark, week, day] if is_year(year) && is_week(mark) => {
            return week_day(year, week, day);
        }
        [year, mark, week] | [mark, week, year] if is_year(year) && is_week(mark) => {
            return week_day(year, week, "1");
        }
        [year, mark, quarter] | [mark, quarter, year] | [quarter, mark, year]
            if is_year(year) && is_quarter(mark) =>
        {
            let quarter = quarter.parse::<i8>().ok().filter(|quarter| *quarter <= 4)?;
            return Date::new(year.parse().ok()?, 3 * quarter - 2, 1).ok();
        }
        [year, month] if is_year(year) => (year, month, "1"),
        [month, year] if is_year(year) || is_name(month) => (year, month, "1"),
        [year, month, day] if is_year(year) => (year, month, day),
        [month, day, year] if is_name(month) => (year, month, day),
        [day, month, year] if is_name(month) || order == DateOrder::DayFirst => (year, month, day),
        [month, day, year] => (year, month, day),
        _ => return None,
    };
    let year = match (year.len(), year.parse::<i16>().ok()?) {
        (2, year @ 70..) => 1900 + year,
        (2, year) => 2000 + year,
        (_, year) => year,
    };
    Date::new(year, read_month(month)?, day.parse().ok()?).ok()
}

pub(super) fn is_year(word: &str) -> bool {
    word.len() == 4 && word.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_name(word: &str) -> bool {
    word.starts_with(char::is_alphabetic)
}

fn is_weekday(word: &str) -> bool {
    ["%a", "%A"]
        .iter()
        .any(|format| strtime::parse(format, word).is_ok())
}

fn read_month(word: &str) -> Option<i8> {
    if word.eq_ignore_ascii_case("sept") {
        return Some(9);
    }
    ["%m", "%b", "%B"]
        .iter()
        .find_map(|format| strtime::parse(format, word).ok()?.month())
}

/// A day of an ISO week, in which Monday is 1.
fn week_day(year: &str, week: &str, day: &str) -> Option<Date> {
    let weekday = Weekday::from_monday_one_offset(day.parse().ok()?).ok()?;
    let week = ISOWeekDate::new(year.parse().ok()?, week.parse().ok()?, weekday);
    week.ok().map(ISOWeekDate::date)
}
