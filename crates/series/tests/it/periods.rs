//! How long a file's periods are, and where they begin.

use jiff::ToSpan;
use jiff::civil::{Weekday, date};
use malcast_forecast::Frequency::{self, Day, Month, Quarter, Week, Year};

use crate::{assert_refused, counts, read, try_read};

fn file(heading: &str, labels: impl IntoIterator<Item: ToString>) -> String {
    let rows = labels.into_iter().map(|label| label.to_string() + ",5\n");
    format!("{heading},count\n{}", rows.collect::<String>())
}

/// Checks the frequency and the period after the last, and that no zero was made up.
#[track_caller]
fn assert_periods(text: &str, frequency: Frequency, next: &str) {
    let panel = read(text);
    let found = (
        panel.calendar.frequency,
        panel.calendar.period(panel.periods).to_string(),
    );
    assert_eq!(found, (frequency, next.to_owned()), "{text}");
    assert_eq!(panel.series.len(), 1, "{text}");
    assert!(
        panel.series[0]
            .counts
            .iter()
            .all(|count| *count > Some(0.0)),
        "{text}"
    );
}

#[test]
fn files_as_people_keep_them_get_their_own_periods() {
    for (text, frequency, next) in [
        (include_str!("files/years.csv"), Year, "2025-01-01"),
        (include_str!("files/quarters.csv"), Quarter, "2025-01-01"),
        (
            include_str!("files/first-working-days.csv"),
            Month,
            "2025-07-01",
        ),
        (include_str!("files/week-column.csv"), Week, "2024-03-25"),
        (include_str!("files/yyyyww.csv"), Week, "2024-05-20"),
        (include_str!("files/year-and-week.csv"), Week, "2024-05-20"),
        (include_str!("files/pandas-period.csv"), Week, "2024-05-20"),
        (include_str!("files/hours.csv"), Day, "2024-10-30"),
    ] {
        assert_periods(text, frequency, next);
    }
}

#[test]
fn weeks_are_read_in_their_usual_spellings() {
    for (heading, labels) in [
        ("ds", ["2020-W52", "2020-W53", "2021-W01"]),
        ("ds", ["W52 2020", "Week 53 2020", "KW 1/2021"]),
        ("ds", ["2020-W52-1", "2020 week 53", "2021w1"]),
        ("ds", ["202052", "202053", "202101"]),
        ("Week no.", ["52/2020", "53/2020", "1/2021"]),
        ("year_week", ["2020_52", "2020_53", "2021_01"]),
        ("ISO year,ISO week", ["2020,52", "2020,53", "2021,1"]),
        ("year,week", ["2020.0,52.0", "2020,5.3E+01", "2021,01"]),
        ("week,year", ["W52,2020", "W53,2020", "W01,2021"]),
        (
            "year,week,date",
            [
                "2020,52,2020-12-21",
                "2020,53,2020-12-28",
                "2021,1,2021-01-04",
            ],
        ),
        ("week", ["2020-12-22", "2020-12-28", "2021-01-06"]),
    ] {
        assert_periods(&file(heading, labels), Week, "2021-01-11");
    }
    assert_refused(&file("week", ["2023-52", "2023-53"]), None, "line 3");
}

#[test]
fn quarters_and_years_are_read_by_their_start_their_end_or_their_name() {
    for (heading, labels, frequency, next) in [
        (
            "ds",
            ["2023Q4", "2024-Q1", "Q2 2024"],
            Quarter,
            "2024-07-01",
        ),
        (
            "ds",
            ["2023-12-31", "2024-03-31", "2024-06-30"],
            Quarter,
            "2024-07-01",
        ),
        (
            "year,quarter",
            ["2023,4", "2024,Q1", "2024,2"],
            Quarter,
            "2024-07-01",
        ),
        (
            "ds",
            ["2023-11-01", "2024-02-01", "2024-05-01"],
            Quarter,
            "2024-08-01",
        ),
        ("year", ["2021", "2022", "2023"], Year, "2024-01-01"),
        (
            "ds",
            ["2021-12-31", "2022-12-31", "2023-12-31"],
            Year,
            "2024-01-01",
        ),
        (
            "ds",
            ["2021-04-01", "2022-04-01", "2023-04-03"],
            Year,
            "2024-04-01",
        ),
        (
            "year,month",
            ["2023,Dec", "2024,1", "2024,February"],
            Month,
            "2024-03-01",
        ),
        (
            "year,month,day",
            ["2024,2,28", "2024,2,29", "2024,3,1"],
            Day,
            "2024-03-02",
        ),
    ] {
        assert_periods(&file(heading, labels), frequency, next);
    }
    assert_periods("family,2021,2022,2023\nEmotet,4,5,6\n", Year, "2024-01-01");
}

#[test]
fn months_are_months_on_whichever_day_they_were_noted() {
    let months = || (0..12).map(|month: i32| date(2023, 1, 1) + month.months());
    let second_tuesdays =
        months().map(|month| month.nth_weekday_of_month(2, Weekday::Tuesday).unwrap());
    assert_periods(&file("date", second_tuesdays), Month, "2024-01-01");
    let any_days = months().map(|month| month + (i32::from(month.month()) * 11 % 27).days());
    assert_periods(&file("date", any_days), Month, "2024-01-01");
}

#[test]
fn dates_at_even_distances_of_several_periods_are_refused() {
    let start = date(2023, 1, 2);
    let every = |days: i32| file("date", (0..20).map(|step| start + (step * days).days()));
    assert_refused(&every(14), None, "2 weeks apart");
    assert_refused(&every(10), None, "10 days apart");
    assert_refused(&every(28), None, "4 weeks apart");
    let twice_a_month =
        (0..12).map(|step: i32| date(2023, 1, 1) + (step / 2).months() + (step % 2 * 14).days());
    assert_refused(&file("date", twice_a_month), None, "about 14 days apart");
    let thrice_a_week = (0..18).map(|step: i32| start + (step / 3 * 7 + step % 3 * 2).days());
    assert_refused(&file("date", thrice_a_week), None, "about 2 days apart");
    assert_refused(
        &file("date", ["2023-01", "2023-07", "2024-01"]),
        None,
        "2 quarters apart",
    );
}

#[test]
fn a_rare_series_keeps_its_zeros() {
    let days = ["2024-01-01", "2024-01-02", "2024-01-09", "2024-01-12"];
    assert_eq!(
        counts(&read(&file("date", days))),
        "5 5 0 0 0 0 0 0 5 0 0 5"
    );
    let months = ["2024-01", "2024-02", "2024-06", "2024-09"];
    assert_eq!(counts(&read(&file("date", months))), "5 5 0 0 0 5 0 0 5");
}

#[test]
fn months_add_up_to_quarters_but_nothing_is_split() {
    let months = file("month", (2..=10).map(|month| format!("2023-{month:02}")));
    let quarters = try_read(&months, Some(Quarter)).unwrap();
    assert_eq!(
        (counts(&quarters), quarters.partial),
        ("NaN 15 15 5".to_owned(), true)
    );
    assert_refused(&months, Some(Week), "months cannot be made into weeks");
    assert_refused(
        include_str!("files/quarters.csv"),
        Some(Month),
        "quarters cannot be made into months",
    );
    assert_refused(
        include_str!("files/yyyyww.csv"),
        Some(Month),
        "weeks cannot be made into months",
    );
}
