//! Finds columns by their names, and by the first rows under them.

use foldhash::HashMap;
use malcast_table::{DateOrder, Row, WrittenDate, is_missing, name_letters, quoted};

use super::collector::plausible_dates;
use super::column_names::{DATES, EVENT_TIMES, REPORTED};
use crate::Zone;

/// A name that has one of these is of another date or hash than the one that is wanted.
const OTHER_MEANINGS: [&str; 4] = ["last", "update", "imp", "compil"];

pub(super) struct Header<'a> {
    pub names: &'a Row,
    first_rows: &'a [Row],
    /// Each name without case, spacing and punctuation.
    keys: Vec<String>,
    by_key: HashMap<String, Vec<usize>>,
    /// By the key of what follows the last dot, as in `alert.signature`.
    by_last_part: HashMap<String, Vec<usize>>,
}

fn key(name: &str) -> String {
    name_letters(name).collect()
}

impl<'a> Header<'a> {
    pub fn new(names: &'a Row, first_rows: &'a [Row]) -> Self {
        let mut header = Self {
            names,
            first_rows,
            keys: names.cells().map(key).collect(),
            by_key: HashMap::default(),
            by_last_part: HashMap::default(),
        };
        for (column, name) in names.cells().enumerate() {
            header.by_key.entry(key(name)).or_default().push(column);
            if let Some((_, last)) = name.rsplit_once('.') {
                let columns = header.by_last_part.entry(key(last)).or_default();
                columns.push(column);
            }
        }
        header
    }

    pub fn columns(&self) -> std::ops::Range<usize> {
        0..self.keys.len()
    }

    pub fn key(&self, column: usize) -> &str {
        &self.keys[column]
    }

    pub fn all(&self, name: &str) -> &[usize] {
        self.by_key.get(&key(name)).map_or(&[], Vec::as_slice)
    }

    /// The columns with these names, in the names' order.
    pub fn each<'n>(&'n self, names: &'n [&str]) -> impl Iterator<Item = usize> + 'n {
        names.iter().flat_map(|name| self.all(name)).copied()
    }

    pub fn find(&self, names: &[&str]) -> Option<usize> {
        self.each(names).next()
    }

    /// The nested fields whose paths end in these names.
    pub fn each_nested<'n>(&'n self, names: &'n [&str]) -> impl Iterator<Item = usize> + 'n {
        let found = names
            .iter()
            .filter_map(|name| self.by_last_part.get(&key(name)));
        found.flatten().copied()
    }

    /// The column that a flag names, if it was given.
    pub fn given(&self, flag: &str, name: Option<&str>) -> Result<Option<usize>, String> {
        let Some(name) = name else { return Ok(None) };
        let found = (self.names.cells().position(|cell| cell == name))
            .or(self.find(&[name]))
            .or(self.find(&[super::unwrapped_path(name)]));
        let absent = || {
            let (name, columns) = (quoted(name), self.listing());
            format!("{flag} names {name}, but the columns are: {columns}")
        };
        found.map(Some).ok_or_else(absent)
    }

    /// The column with a usual name; else the only one whose name holds one of the `parts`, as
    /// `Reported family` does.
    pub fn choose(
        &self,
        flag: &str,
        names: &[&str],
        parts: &[&str],
    ) -> Result<Option<usize>, String> {
        let is_apt = |column: &usize| !self.describes_system(*column);
        match (self.find(names), self.each_nested(names).find(is_apt)) {
            (Some(column), _) => self.only(flag, self.all(self.names.get(column))),
            (None, Some(column)) => Ok(Some(column)),
            (None, None) => {
                let holding = self.holding(parts).into_iter().filter(is_apt);
                self.only(flag, &Vec::from_iter(holding))
            }
        }
    }

    /// Whether a family or signature is that of an operating system, a signed program or a scanner's
    /// definitions, as in `host.os.family`.
    fn describes_system(&self, column: usize) -> bool {
        let mut words = self.names.get(column).split(['.', '_', ' ']);
        let key = self.key(column);
        words.any(|word| word.eq_ignore_ascii_case("os"))
            || key.starts_with("osfamily")
            || key.contains("codesignature")
            || key.contains("signatureversion")
    }

    fn holding(&self, parts: &[&str]) -> Vec<usize> {
        let holds = |column: usize, parts: &[&str]| {
            parts.iter().any(|part| self.keys[column].contains(part))
        };
        self.columns()
            .filter(|&column| holds(column, parts) && !holds(column, &OTHER_MEANINGS))
            .collect()
    }

    fn only(&self, flag: &str, found: &[usize]) -> Result<Option<usize>, String> {
        match *found {
            [one, other, ..] => {
                let (one, other) = (quoted(self.names.get(one)), quoted(self.names.get(other)));
                Err(format!(
                    "both {one} and {other} could be the column for {flag}; give it, with a name that only one column has"
                ))
            }
            _ => Ok(found.first().copied()),
        }
    }

    /// The share of a column's first values that pass a test; 0 if it has none.
    pub fn share(&self, column: usize, test: impl Fn(&str) -> bool) -> f64 {
        let values = self.first_rows.iter().map(|row| row.get(column));
        let values: Vec<_> = values.filter(|value| !is_missing(value)).collect();
        values.iter().filter(|value| test(value)).count() as f64 / values.len().max(1) as f64
    }

    pub fn has_dates(&self, column: usize) -> bool {
        let is_date = |value: &str| WrittenDate::parse(value.trim_matches('"')).is_some();
        self.share(column, is_date) > 0.0
    }

    /// The column of dates: by its name where that holds dates, else by its content alone.
    pub fn date(&self) -> Result<Option<usize>, String> {
        const FLAG: &str = "--date-column";
        let hinted = self.holding(&["date", "time", "seen"]);
        let has_name = |column: usize, name: &str| {
            let written = self.names.get(column);
            // The Azure portal adds the zone in words: `TimeGenerated [Local Time]`.
            let bare = written.split_once(" [").map(|(rest, _)| rest);
            bare.or_else(|| Some(Zone::split_off(written)?.0))
                .unwrap_or(written)
                == name
        };
        let mut exact = EVENT_TIMES.iter().flat_map(|name| {
            let columns = hinted.iter().copied();
            columns.filter(move |&column| has_name(column, name))
        });
        if let Some(column) = exact.next() {
            return Ok(Some(column));
        }
        // `report_date` dates the rows only if no other column does.
        let is_reported = |column: &usize| self.each(REPORTED).any(|other| other == *column);
        let mut named = self.each(DATES).filter(|&column| self.has_dates(column));
        if let Some(column) = named.find(|column| !is_reported(column)) {
            return self.only(FLAG, self.all(self.names.get(column)));
        }
        let mut nested = self.each_nested(DATES);
        let nested = nested.find(|&column| self.has_dates(column));
        let with_dates = |columns: &[usize]| -> Vec<usize> {
            let columns = columns.iter().copied();
            columns.filter(|&column| self.has_dates(column)).collect()
        };
        let by_content = || {
            let unhinted = self.holding(&[""]).into_iter();
            unhinted.filter(|&column| self.share(column, is_plainly_date) > 0.5)
        };
        let others = |columns: Vec<usize>| -> Vec<usize> {
            columns
                .into_iter()
                .filter(|column| !is_reported(column))
                .collect()
        };
        let hinted_dates = others(with_dates(&hinted));
        let reported = self.each(REPORTED).find(|&column| self.has_dates(column));
        let candidates = match (nested, hinted_dates.is_empty()) {
            (Some(column), _) => vec![column],
            (None, false) => hinted_dates,
            (None, true) => others(by_content().collect()),
        };
        match (candidates.len(), reported) {
            (1, _) | (2.., None) => self.only(FLAG, &candidates),
            (_, Some(_)) => Ok(reported),
            // Its rows will then say what is wrong with them.
            (0, None) => Ok(self.find(DATES).or(hinted.first().copied())),
        }
    }

    pub fn listing(&self) -> String {
        let names: Vec<_> = self.names.cells().take(16).map(quoted).collect();
        names.join(", ")
    }
}

/// Whether a value is a date even with no name to say so. A short number may be a size or an id,
/// and `1.2.10` a version.
fn is_plainly_date(value: &str) -> bool {
    let is_short_number = value.len() < 10
        && value
            .bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'.');
    let readings =
        WrittenDate::parse(value).filter(|_| !is_short_number || is_dotted_or_compact(value));
    let moment = readings.and_then(|date| {
        (date.in_order(DateOrder::DayFirst)).or(date.in_order(DateOrder::MonthFirst))
    });
    moment.is_some_and(|moment| plausible_dates().contains(&moment.timestamp().as_second()))
}

/// `20240131`, or `1.2.2024`.
fn is_dotted_or_compact(value: &str) -> bool {
    value.len() == 8 || value.rsplit('.').next().is_some_and(|year| year.len() == 4)
}
