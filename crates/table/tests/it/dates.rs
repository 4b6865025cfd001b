use malcast_table::{DateOrder, Moment, WrittenDate};

use crate::read;

fn moment(text: &str) -> Option<Moment> {
    let date = WrittenDate::parse(text)?;
    date.certain().or_else(|| date.in_order(date.only_order()?))
}

fn instant(text: &str) -> Option<String> {
    Some(moment(text)?.timestamp().to_string())
}

#[test]
fn every_spelling_of_a_day_is_that_day() {
    for text in [
        "2024-04-01",
        "2024/4/1",
        "20240401",
        "202404",
        "2024-04",
        "04/2024",
        "Apr 2024",
        "Apr-24",
        "april 2024",
        "2024-W14",
        "2024W14",
        "Week 14, 2024",
        "2024-W14-1",
        "2024Q2",
        "Q2 2024",
        "2024-04-01/2024-04-07",
        "1 Apr 2024",
        "01-Apr-24",
        "April 1st, 2024",
        "Mon, 1 Apr 2024",
        "45383",
        "1711929600",
        "1711929600000",
    ] {
        assert_eq!(
            instant(text).as_deref(),
            Some("2024-04-01T00:00:00Z"),
            "{text}"
        );
    }
}

#[test]
fn times_become_utc() {
    for text in [
        "2024-01-31T18:30:00Z",
        "2024-01-31 18:30:00 UTC",
        "2024-02-01T00:00:00+05:30",
        "2024-01-31 13:30:00 -0500",
        "2024/01/31 18:30",
        "Jan 31, 2024 6:30 PM",
        "Wed, 31 Jan 2024 19:30:00 +0100",
        "20240131183000",
        "Wed Jan 31 18:30:00 2024",
        "Wed Jan 31 10:30:00 PST 2024",
        "Jan 31, 2024 @ 18:30:00.000",
        "1706725800000000",
        "1706725800000000000",
        "1/31/2024, 6:30:00\u{202f}PM",
        "1/31/2024, 6:30:00.000 PM",
        "2024-01-31 19:30:00 CET",
        "Wed, 31 Jan 2024 19:30:00 CET",
        "2024-02-01 02:30:00 +0800 CST",
        "2024-01-31 20:30 UTC+2",
        "31/Jan/2024:13:30:00 -0500",
        "Wed Jan 31 2024 19:30:00 GMT+0100 (Central European Standard Time)",
    ] {
        assert_eq!(
            instant(text).as_deref(),
            Some("2024-01-31T18:30:00Z"),
            "{text}"
        );
    }
}

#[test]
fn a_time_knows_whether_it_was_written_with_a_zone() {
    let has_zone = |text| moment(text).unwrap().has_zone();
    for text in [
        "2024-01-31T18:30Z",
        "2024-01-31 18:30:00 UTC",
        "31.1.2024 18:30 CET",
        "1706725800",
    ] {
        assert!(has_zone(text), "{text}");
    }
    for text in [
        "2024-01-31",
        "2024-01-31T18:30",
        "1/31/2024 6:30 PM",
        "45383.5",
    ] {
        assert!(!has_zone(text), "{text}");
    }
}

#[test]
fn what_is_no_date_is_not_read_as_one() {
    for text in [
        "",
        "12",
        "2024",
        "2024-02-30",
        "13/13/2024",
        "1/5/202",
        "2023-W53",
        "Emotet",
        "1.5",
        "9:30",
        "2024Q5",
        "2024-01-31 13:30 PM",
        "2024-01-31 18:30 and later",
    ] {
        assert_eq!(WrittenDate::parse(text), None, "{text}");
    }
}

#[test]
fn the_whole_column_decides_the_order() {
    let first = |rest: &str, order| {
        let dates = read(format!("day,count\n01/02/2024,1\n{rest}"))
            .unwrap()
            .dates(0, order);
        dates
            .map(|dates| dates[0].unwrap().written_day().to_string())
            .map_err(|error| error.to_string())
    };
    assert_eq!(first("13/02/2024,1", None).unwrap(), "2024-02-01");
    assert_eq!(first("1/13/24,1", None).unwrap(), "2024-01-02");
    assert_eq!(first("", Some(DateOrder::DayFirst)).unwrap(), "2024-02-01");
    assert!(
        first("03/02/2024,1", None)
            .unwrap_err()
            .contains("--date-order")
    );
    assert!(
        first("13/02/2024,1\n02/14/2024,1", None)
            .unwrap_err()
            .contains("line 4")
    );
}

#[test]
fn a_date_is_refused_for_its_year_only_where_that_is_the_fault() {
    for (text, cause) in [
        ("1969-01-06", "outside the years 1970 to 2199"),
        ("31/01/2200", "outside the years"),
        ("1969-13-06", "not a date"),
        ("2023-02-29", "not a date"),
        ("2024-01-31 18:30 IST", "has the zone IST"),
    ] {
        let table = read(format!("day,count\n{text},1\n")).unwrap();
        let error = table.dates(0, None).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
