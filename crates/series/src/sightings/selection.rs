//! The sightings that a command counts.

use std::ops::Range;

use jiff::civil::Date;
use malcast_feeds::{Kind, Seconds};
use malcast_forecast::{Role, TOTAL, UNLABELLED};
use malcast_store::{By, DayCount, Tally};

/// The sightings that a command's options choose, by day.
pub struct Selection {
    pub tally: Tally,
    pub time: Range<Seconds>,
    /// The kinds that the user asked to add up; empty if none.
    pub kinds: Vec<Kind>,
    pub by: By,
    /// Whether only some names were asked for, so that no series shows the unlabelled sightings.
    pub filters_names: bool,
    pub as_of: Option<Date>,
}

impl Selection {
    /// The kinds that have sightings, each with how many.
    pub fn kinds_present(&self) -> Vec<(Kind, u64)> {
        let mut totals = Kind::ALL.map(|kind| (kind, 0));
        self.tally
            .counts
            .iter()
            .for_each(|count| totals[count.kind as usize].1 += count.count);
        totals.into_iter().filter(|(_, total)| *total > 0).collect()
    }

    pub(super) fn counts<'a>(
        &'a self,
        kinds: &'a [Kind],
    ) -> impl Iterator<Item = &'a DayCount> + Clone {
        self.tally
            .counts
            .iter()
            .filter(|count| kinds.contains(&count.kind))
    }

    pub(super) fn name_and_role(&self, series: u32) -> (String, Role) {
        series_name(&self.by, self.tally.series[series as usize].as_deref())
    }
}

/// The name, which no other series has, and the role of the series of a value.
pub fn series_name(by: &By, value: Option<&str>) -> (String, Role) {
    match value {
        None if *by == By::All => (TOTAL.to_owned(), Role::Total),
        None => (UNLABELLED.to_owned(), Role::Unlabelled),
        Some(name @ (TOTAL | UNLABELLED)) => (format!("{name}, so named"), Role::Ordinary),
        Some(name) => (name.to_owned(), Role::Ordinary),
    }
}
