//! Totals, chances, comparisons, holidays and the running period, from the command line.

use jiff::ToSpan;

use super::{around, long, number, rows, week, with_counts};

/// So many days of about 100 on working days, and none on weekends.
fn office(days: usize) -> String {
    let counts = around(100.0, days).into_iter().enumerate();
    let row = |(day, count): (usize, f64)| {
        format!(
            "{},{}\n",
            week(0) + (day as i64).days(),
            if day % 7 < 5 { count } else { 0.0 }
        )
    };
    format!("ds,y\n{}", counts.map(row).collect::<String>())
}

#[test]
fn a_week_of_days_or_of_sightings_is_forecast_by_the_days_that_are_left() {
    let counts = office(7 * 20 + 5);
    let sighting = |line: &str| {
        let (day, count) = line.split_once(',').unwrap();
        (0..count.parse().unwrap())
            .map(|row: usize| format!("{day},http://h{row}.example/{day},Emotet\n"))
            .collect::<String>()
    };
    let sightings = format!(
        "date,ioc,family\n{}",
        counts.lines().skip(1).map(sighting).collect::<String>()
    );
    for text in [counts, sightings] {
        let flags = format!("--every week --as-of {} --format json", week(20) + 5.days());
        let series = with_counts(&text)
            .succeed(&format!("forecast counts.csv {flags}"))
            .json()["series"][0]
            .clone();
        assert_eq!(series["steps"][0]["forecast"], series["partial"]);
    }
}

#[test]
fn totals_chances_and_other_intervals_come_in_the_last_columns() {
    let sandbox = with_counts(&long(&[("a", around(100.0, 60))]));
    let run = sandbox.succeed(
        "forecast counts.csv --horizon 13 --cumulative --level 50,80 --above 650 --format csv",
    );
    assert!(
        run.stdout
            .starts_with("series,period,forecast,lo_80,hi_80,lo_95,hi_95,lo_50,hi_50,chance\n")
    );
    let steps = run.rows();
    let bounds = [
        "lo_95", "lo_80", "lo_50", "forecast", "hi_50", "hi_80", "hi_95",
    ]
    .map(|column| number(&steps[12], column));
    assert!(
        bounds.is_sorted() && bounds[0] > 1150.0 && bounds[6] < 1450.0,
        "{bounds:?}"
    );
    assert!(number(&steps[4], "chance") < 0.01 && number(&steps[7], "chance") > 0.99);
    sandbox.refuse("forecast counts.csv --level 0.9", "a percentage");
}

#[test]
fn the_change_is_against_the_recent_level_and_last_year_and_has_its_drivers() {
    let mut noisy = [vec![50.0; 30], vec![100.0; 40]].concat();
    noisy[69] = 20.0;
    let risen = [vec![10.0; 67], vec![300.0; 3]].concat();
    let text = long(&[("noisy", noisy), ("risen", risen)]);
    let forecast = with_counts(&text)
        .succeed("forecast counts.csv --format json")
        .json();
    let noisy = &forecast["series"][0];
    assert_eq!(
        [noisy["recent"].as_f64(), noisy["last_year"].as_f64()],
        [Some(100.0), Some(50.0)]
    );
    assert_eq!(forecast["drivers"][0]["series"], "risen");
}

#[test]
fn old_counts_are_called_stale_and_their_week_is_not_this_week() {
    let sandbox = with_counts(&long(&[("a", around(100.0, 20))]));
    let page = |flags: &str| {
        let run = sandbox.succeed(&format!("report counts.csv -o page.html {flags}"));
        let page = std::fs::read_to_string(sandbox.path("page.html")).unwrap();
        [
            run.stderr.contains("stale: they end on 2023-05-21"),
            page.contains("are stale"),
            !page.contains("this week"),
        ]
    };
    assert_eq!(page(""), [true; 3]);
    assert_eq!(
        page(&format!("--as-of {}", week(20) + 2.days())),
        [false; 3]
    );
}

#[test]
fn a_calendar_is_a_list_a_table_or_icalendar() {
    let sandbox = with_counts(&office(7 * 20));
    let calendars = [
        "2023-05-23\n2023-05-24\n",
        "name;start;end\r\nSpring;23.05.2023;24.05.2023\r\n",
        "BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nDTSTART;VALUE=DATE:20230523\r\nDTEND;VALUE=DATE:20230525\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n",
    ];
    for calendar in calendars {
        sandbox.write("closed", calendar);
        let steps = sandbox
            .succeed("forecast counts.csv --holidays closed --format csv")
            .rows();
        let is_open: Vec<bool> = steps
            .iter()
            .map(|step| number(step, "forecast") > 50.0)
            .collect();
        assert_eq!(is_open, [true, false, false, true], "{calendar}");
    }
    sandbox.write("closed", "name\nEaster\n");
    sandbox.refuse(
        "forecast counts.csv --holidays closed",
        "no column of dates",
    );
}

#[test]
fn a_partial_week_without_days_uses_the_share_that_has_passed() {
    let text = long(&[("a", [around(700.0, 40), vec![300.0]].concat())]);
    let median = |days: i64| {
        number(
            &rows(
                &text,
                &format!("forecast --as-of {}", week(40) + days.days()),
            )[0],
            "forecast",
        )
    };
    assert!((650.0..750.0).contains(&median(3)) && (340.0..400.0).contains(&median(6)));
}

#[test]
fn the_track_record_is_of_what_was_said_and_of_each_series_alone() {
    let counts = |last: &[f64]| {
        long(&[
            ("a", [&[100.0; 30], last].concat()),
            ("b", vec![10.0; 30 + last.len()]),
        ])
    };
    let sandbox = with_counts(&counts(&[]));
    let flags = |index: usize| {
        format!(
            "counts.csv --record --db kept.db --as-of {} --horizon 2",
            week(index)
        )
    };
    sandbox.succeed(&format!("forecast {}", flags(30)));
    // The past is revised, so that a backtest would now forecast 300.
    sandbox.write(
        "counts.csv",
        counts(&[300.0, 300.0]).replace(",100\n", ",300\n"),
    );
    let forecast = sandbox
        .succeed(&format!("forecast {} --format json", flags(32)))
        .json();
    let record = |place: usize| {
        ["cases", "mae", "cover_95"].map(|key| {
            forecast["series"][place]["track_record"][key]
                .as_f64()
                .unwrap()
        })
    };
    assert_eq!([record(0), record(1)], [[2.0, 200.0, 0.0], [2.0, 0.0, 1.0]]);
}

#[test]
fn a_log_with_reported_dates_gets_an_estimate_of_its_last_week() {
    let row = |(day, index): (i64, i64)| {
        let (seen, reported) = (week(0) + day.days(), week(0) + (day + index % 9).days());
        format!("{seen},{reported},pc{index},Emotet\n")
    };
    let log = (0..140)
        .flat_map(|day| (0..18).map(move |index| (day, index)))
        .map(row);
    let text = format!("date,reported,host,family\n{}", log.collect::<String>());
    let steps = rows(
        &text,
        &format!("forecast --provisional --as-of {}", week(19)),
    );
    let last = steps
        .iter()
        .find(|row| row["period"] == week(18).to_string())
        .unwrap();
    assert_eq!(last["provisional"], "true");
    assert!(
        (120.0..132.0).contains(&number(last, "forecast")),
        "{last:?}"
    );
}
