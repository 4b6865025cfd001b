//! Periods that are given by their numbers: `202405` under `week`, or a year in one column and
//! its week, month or quarter in another. Only a column's name or its other cells tell what such
//! a number is, so they are spelled out before they are read as dates.

use std::borrow::Cow;

use malcast_forecast::Frequency;
use malcast_table::{Row, Table, WrittenDate, is_missing, name_letters};

use super::layout::is_period_name;

/// The period that a column is called after, as `Week no.`, `ISO_year` and `year-month` are.
pub(super) fn named_period(heading: &str) -> Option<Frequency> {
    const NAMES: [(Frequency, &[&str]); 5] = [
        (Frequency::Day, &["day"]),
        (Frequency::Week, &["week", "wk", "kw", "cw", "ww"]),
        (Frequency::Month, &["month", "mm"]),
        (Frequency::Quarter, &["quarter", "qtr"]),
        (Frequency::Year, &["year", "yr", "yyyy"]),
    ];
    let letters: String = name_letters(heading).collect();
    let before = ["iso", "calendar", "epi", "report", "fiscal", "year", "yyyy"];
    let after = [
        "number", "num", "no", "nr", "ofyear", "start", "starting", "ending", "of",
    ];
    let is_called = |name: &&str| {
        letters.split_once(name).is_some_and(|(start, end)| {
            (start.is_empty() || before.contains(&start))
                && (end.is_empty() || after.contains(&end))
        })
    };
    let found = NAMES.iter().find(|(_, names)| names.iter().any(is_called));
    found.map(|(frequency, _)| *frequency)
}

/// The table with its numbered periods written as dates.
pub(super) fn spelled_out(table: &Table) -> Cow<'_, Table> {
    let columns = 0..table.header.cells().len();
    let named = |column: usize| named_period(table.header.get(column));
    let all = |column: usize, test: &dyn Fn(&str) -> bool| {
        let mut cells = table
            .rows
            .iter()
            .map(|row| row.get(column))
            .filter(|cell| !is_missing(cell))
            .peekable();
        cells.peek().is_some() && cells.all(test)
    };
    let is_date = |cell: &str| WrittenDate::parse(cell).is_some();
    let periods: Vec<usize> = columns
        .filter(|&column| named(column).is_some() || is_period_name(table.header.get(column)))
        .collect();
    // `2024-01` to `2024-12` are months unless the column says otherwise; `2024-13` can only be a week.
    let is_weeks = |&&column: &&usize| {
        all(column, &|cell| year_and_week(cell).is_some())
            && match named(column) {
                Some(frequency) => frequency == Frequency::Week,
                None => table
                    .rows
                    .iter()
                    .filter(|row| !is_date(row.get(column)))
                    .nth(1)
                    .is_some(),
            }
    };
    if let Some(&column) = periods.iter().find(is_weeks) {
        return Cow::Owned(rewritten(table, column, |row| {
            year_and_week(row.get(column)).map(|(year, week)| format!("{year}-W{week:0>2}"))
        }));
    }
    let is_dated = |&column: &usize| {
        table
            .rows
            .first()
            .is_some_and(|row| is_date(row.get(column)))
    };
    if periods.iter().any(is_dated) {
        return Cow::Borrowed(table);
    }
    let Some(year) = periods
        .iter()
        .copied()
        .find(|&column| all(column, &|cell| is_year(whole(cell))))
    else {
        return years_in_header(table);
    };
    let part = |frequency| {
        periods
            .iter()
            .copied()
            .find(|&column| named(column) == Some(frequency) && column != year)
    };
    let [day, week, month, quarter] = [
        Frequency::Day,
        Frequency::Week,
        Frequency::Month,
        Frequency::Quarter,
    ]
    .map(part);
    let day = day.filter(|_| month.is_some());
    let finest = day.or(week).or(month).or(quarter).unwrap_or(year);
    Cow::Owned(rewritten(table, finest, |row| {
        let cell = |column: usize| whole(row.get(column));
        let year = cell(year);
        Some(match (day, week, month, quarter) {
            (Some(day), _, Some(month), _) => {
                format!("{year}-{}-{}", cell(month), number(cell(day))?)
            }
            (_, Some(week), ..) => format!("{year}-W{:02}", number(cell(week))?),
            (_, _, Some(month), _) => format!("{year}-{}", cell(month)),
            (.., Some(quarter)) => format!("{year}-Q{}", number(cell(quarter))?),
            _ => format!("{year}-01-01"),
        })
        .filter(|_| !is_missing(cell(finest)))
    }))
}

/// The whole number in `5`, `5.0`, `W05` or `Week 5`.
fn number(cell: &str) -> Option<f64> {
    let digits = cell.trim_start_matches(|c: char| c.is_alphabetic() || c == ' ');
    digits
        .parse()
        .ok()
        .filter(|number: &f64| number.fract() == 0.0)
}

/// A table with a column for each year.
fn years_in_header(table: &Table) -> Cow<'_, Table> {
    if table.header.cells().filter(|name| is_year(name)).count() < 2 {
        return Cow::Borrowed(table);
    }
    let spelled = |name: &str| {
        if is_year(name) {
            format!("{name}-01-01")
        } else {
            name.to_owned()
        }
    };
    let mut table = table.clone();
    table.header = Row::new(table.header.line(), table.header.cells().map(spelled));
    Cow::Owned(table)
}

/// The table with other cells in one column, where `spell` gives one.
fn rewritten(table: &Table, column: usize, spell: impl Fn(&Row) -> Option<String>) -> Table {
    let rewrite = |row: &Row| {
        let spelled = spell(row);
        let cells = row.cells().enumerate();
        Row::new(
            row.line(),
            cells.map(|(at, cell)| spelled.as_deref().filter(|_| at == column).unwrap_or(cell)),
        )
    };
    table.with_rows(table.rows.iter().map(rewrite).collect())
}

/// Data frames write a whole number as `2024.0` where its column has a gap.
fn whole(cell: &str) -> &str {
    cell.strip_suffix(".0").unwrap_or(cell)
}

fn is_year(text: &str) -> bool {
    text.len() == 4
        && (text.starts_with("19") || text.starts_with("20"))
        && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `202405`, `2024-05`, `2024/5` or `05/2024`, with a week of at most 53.
fn year_and_week(cell: &str) -> Option<(&str, &str)> {
    let cell = whole(cell);
    let (year, week) = match cell.split_once(['-', '/', '_', ' ', '.']) {
        Some((week, year)) if is_year(year) => (year, week),
        Some(both) => both,
        None => cell.split_at_checked(4).filter(|_| cell.len() == 6)?,
    };
    (is_year(year) && week.parse::<u8>().is_ok_and(|week| week <= 53)).then_some((year, week))
}
