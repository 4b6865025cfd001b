//! Periods, and their numbering.

use jiff::Span;
use serde::{Deserialize, Serialize};

/// A day, week, month, quarter or year, named by its first day. Civil dates know no daylight saving.
pub type Period = jiff::civil::Date;

/// The length of a period, ordered from short to long.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Frequency {
    Day,
    Week,
    Month,
    Quarter,
    Year,
}

impl Frequency {
    /// Every one, from short to long.
    pub const ALL: [Self; 5] = [
        Self::Day,
        Self::Week,
        Self::Month,
        Self::Quarter,
        Self::Year,
    ];

    /// The period's name in the singular.
    pub fn name(self) -> &'static str {
        match self {
            Self::Day => "day",
            Self::Week => "week",
            Self::Month => "month",
            Self::Quarter => "quarter",
            Self::Year => "year",
        }
    }

    /// So many periods in words, such as `3 weeks`.
    pub fn count(self, periods: usize) -> String {
        format!(
            "{periods} {}{}",
            self.name(),
            if periods == 1 { "" } else { "s" }
        )
    }

    /// Periods in the natural cycle: a week of days, or else a year.
    pub fn season(self) -> usize {
        match self {
            Self::Day => 7,
            Self::Week => 52,
            Self::Month => 12,
            Self::Quarter => 4,
            Self::Year => 1,
        }
    }

    /// The most periods that a year can touch.
    pub fn year(self) -> usize {
        match self {
            Self::Day => 366,
            Self::Week => 53,
            Self::Month => 12,
            Self::Quarter => 4,
            Self::Year => 1,
        }
    }

    /// The most periods that can be forecast: a year's, but eight quarters and five years.
    pub fn longest_horizon(self) -> usize {
        match self {
            Self::Quarter => 8,
            Self::Year => 5,
            _ => self.year(),
        }
    }

    /// The length in months; `None` for days and weeks.
    pub fn months(self) -> Option<i8> {
        match self {
            Self::Day | Self::Week => None,
            Self::Month => Some(1),
            Self::Quarter => Some(3),
            Self::Year => Some(12),
        }
    }
}

/// Consecutive periods, numbered from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Calendar {
    /// The length of each period.
    pub frequency: Frequency,
    /// Period 0. Weeks all begin on its weekday, and quarters and years count from its month.
    pub first: Period,
}

impl Calendar {
    /// Periods from `first` on; those of whole months begin on the first of its month.
    pub fn new(frequency: Frequency, first: Period) -> Self {
        let first = frequency.months().map_or(first, |_| first.first_of_month());
        Self { frequency, first }
    }

    /// Periods from the one that holds `day`, with weeks that begin on Monday, and years in January.
    pub fn around(frequency: Frequency, day: Period) -> Self {
        let back = match frequency {
            Frequency::Week => Span::new().days(day.weekday().to_monday_zero_offset()),
            _ => Span::new().months(
                frequency
                    .months()
                    .map_or(0, |months| (day.month() - 1) % months),
            ),
        };
        Self::new(frequency, day.saturating_sub(back))
    }

    /// The period of that number.
    pub fn period(&self, index: usize) -> Period {
        let index = index as i64;
        let span = match (self.frequency, self.frequency.months()) {
            (_, Some(months)) => Span::new().try_months(i64::from(months) * index),
            (Frequency::Week, _) => Span::new().try_days(7 * index),
            _ => Span::new().try_days(index),
        };
        span.map_or(Period::MAX, |span| self.first.saturating_add(span))
    }

    /// The number of the period that holds `day`; negative before the first.
    pub fn offset(&self, day: Period) -> i64 {
        let days = || day.duration_since(self.first).as_hours() / 24;
        let months = |date: Period| 12 * i64::from(date.year()) + i64::from(date.month());
        match (self.frequency, self.frequency.months()) {
            (_, Some(length)) => (months(day) - months(self.first)).div_euclid(length.into()),
            (Frequency::Week, _) => days().div_euclid(7),
            _ => days(),
        }
    }

    /// The number of the period that holds `day`, unless that is before the first.
    pub fn index(&self, day: Period) -> Option<usize> {
        usize::try_from(self.offset(day)).ok()
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn weeks_run_through_week_53_and_the_new_year() {
        let calendar = Calendar::new(Frequency::Week, date(2020, 12, 21));
        assert_eq!(calendar.period(2), date(2021, 1, 4));
        assert_eq!(calendar.index(date(2021, 1, 3)), Some(1));
        assert_eq!(calendar.index(date(2020, 12, 20)), None);
    }

    #[test]
    fn quarters_and_years_count_from_their_first_month() {
        let quarters = Calendar::around(Frequency::Quarter, date(2024, 5, 31));
        assert_eq!(quarters.period(3), date(2025, 1, 1));
        assert_eq!(quarters.offset(date(2024, 3, 31)), -1);
        let fiscal = Calendar::new(Frequency::Year, date(2021, 4, 1));
        assert_eq!(fiscal.index(date(2023, 3, 31)), Some(1));
    }

    #[test]
    fn a_month_is_named_by_its_first_day() {
        let calendar = Calendar::new(Frequency::Month, date(2024, 1, 31));
        assert_eq!(calendar.period(13), date(2025, 2, 1));
        assert_eq!(calendar.index(date(2025, 2, 28)), Some(13));
    }
}
