//! The time of each row: its order of day and month, and its zone.

use foldhash::HashMap;
use malcast_table::{DateOrder, Moment, Row, WrittenDate, quoted};

use super::ReadOptions;
use super::cells::cell;
use super::layout::Layout;
use crate::{Seconds, Zone};

/// A column of zones has few values; past this many the cache starts afresh.
const MAX_ZONES: usize = 1024;

/// Why a row has no time yet.
pub(super) enum Undecided {
    /// Its date fits both orders, and so has every date so far.
    Ambiguous,
    Unreadable(String),
    /// Its date contradicts an earlier one, which spoils the whole file.
    Contradiction(String),
}

#[derive(Default)]
pub(super) struct Times {
    /// The order of day and month, and the line that showed it, if no flag gave it.
    order: Option<(DateOrder, Option<u64>)>,
    zones: HashMap<String, Zone>,
    /// The zone that the user gave.
    given_zone: Option<Zone>,
}

impl Times {
    pub fn new(order: Option<DateOrder>, options: &ReadOptions) -> Self {
        Self {
            order: order.map(|order| (order, None)),
            zones: HashMap::default(),
            given_zone: options.timezone.clone(),
        }
    }

    pub fn order(&self) -> Option<DateOrder> {
        self.order.map(|(order, _)| order)
    }

    /// The time in a column, and whether it has no zone. Such a time is given as if it were UTC.
    pub fn read(
        &mut self,
        layout: &Layout,
        row: &Row,
        column: Option<usize>,
    ) -> Result<Option<(Seconds, bool)>, Undecided> {
        let Some(text) = cell(row, column) else {
            return Ok(None);
        };
        let moment = match self.moment(text, row.line()) {
            Err(Undecided::Unreadable(cause)) => {
                let time = self.in_given_zone(text, row.line(), cause)?;
                return Ok(Some((time, false)));
            }
            moment => moment?,
        };
        let time = moment.timestamp().as_second();
        if moment.has_zone() || layout.is_published() {
            return Ok(Some((time, false)));
        }
        // A date without a time of day is that day in every zone.
        let zone = match cell(row, layout.zone_column) {
            _ if !text.contains(':') => None,
            Some(name) => Some(self.zone(name)?),
            None => layout.zone.as_ref(),
        };
        Ok(Some(
            zone.map_or((time, true), |zone| (zone.to_utc(time), false)),
        ))
    }

    /// A time that ends in an abbreviation such as `CST`, which stands for several zones, and which
    /// Splunk writes. `cause` is why the text could not be read by itself.
    fn in_given_zone(
        &mut self,
        text: &str,
        line: u64,
        cause: String,
    ) -> Result<Seconds, Undecided> {
        let is_abbreviation = |word: &str| word.bytes().all(|byte| byte.is_ascii_uppercase());
        let Some((rest, abbreviation)) = text.rsplit_once(' ').filter(|(rest, word)| {
            is_abbreviation(word) && rest.contains(':') && WrittenDate::parse(rest).is_some()
        }) else {
            return Err(Undecided::Unreadable(cause));
        };
        let local = self.moment(rest, line)?.timestamp().as_second();
        let zone = self.given_zone.as_ref();
        zone.and_then(|zone| zone.to_utc_as(local, abbreviation))
            .ok_or_else(|| {
                Undecided::Unreadable(format!(
                    "{cause}, or give that zone as --timezone, like America/Chicago"
                ))
            })
    }

    fn zone(&mut self, name: &str) -> Result<&Zone, Undecided> {
        if !self.zones.contains_key(name) {
            if self.zones.len() == MAX_ZONES {
                self.zones.clear();
            }
            let zone = name.parse().map_err(Undecided::Unreadable)?;
            self.zones.insert(name.to_owned(), zone);
        }
        Ok(&self.zones[name])
    }

    fn moment(&mut self, text: &str, line: u64) -> Result<Moment, Undecided> {
        let unreadable = |cause: &str| Undecided::Unreadable(format!("{} {cause}", quoted(text)));
        let date = WrittenDate::parse(text).ok_or_else(|| unreadable(&WrittenDate::fault(text)))?;
        if let Some(moment) = date.certain() {
            return Ok(moment);
        }
        let shown = || Some((date.only_order()?, Some(line)));
        self.order = self.order.or_else(shown);
        let (order, shown) = self.order.ok_or(Undecided::Ambiguous)?;
        date.in_order(order).ok_or_else(|| match shown {
            None => unreadable("is not a date in the order that --date-order gives"),
            Some(shown) => Undecided::Contradiction(format!(
                "{} has day and month in the other order than line {shown}; correct it, or give --date-order",
                quoted(text)
            )),
        })
    }
}

/// The later of a date's two readings, which errs towards a shorter window; 0 for no date.
pub(super) fn latest_reading(text: &str) -> Seconds {
    let readings = WrittenDate::parse(text)
        .map(|date| [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| date.in_order(order)));
    let moments = readings.into_iter().flatten().flatten();
    let times = moments.map(|moment| moment.timestamp().as_second());
    times.max().unwrap_or(0)
}
