//! The shapes that a file of counts comes in.

use jiff::ToSpan;
use malcast::Context;
use malcast::series::{Input, InputOptions, InputRow, InputTable, load};

use super::{around, long, number, rows, week, with_counts};

#[test]
fn long_wide_and_sideways_tables_give_the_same_forecast() {
    let (a, b) = (around(1200.0, 30), around(8.0, 30));
    let expected = rows(
        &long(&[("malware", a.clone()), ("Lumma", b.clone())]),
        "forecast",
    );
    let wide: String = (0..30)
        .rev()
        .map(|i| {
            format!(
                "{i};{};{};{}.0\r\n",
                week(i).strftime("%d.%m.%Y"),
                a[i],
                b[i]
            )
        })
        .collect();
    assert_eq!(
        rows(
            &format!("Weekly counts\r\n\r\n;Week;malware;Lumma\r\n{wide}"),
            "forecast"
        ),
        expected
    );
    let line = |cells: Vec<String>| cells.join(",");
    let counts = |counts: &[f64]| line(counts.iter().map(f64::to_string).collect());
    let header = line((0..30).map(|i| week(i).to_string()).collect());
    assert_eq!(
        rows(
            &format!(
                "family,{header}\nLumma,{}\nmalware,{}\n",
                counts(&b),
                counts(&a)
            ),
            "forecast"
        ),
        expected
    );
}

#[test]
fn the_frequency_is_inferred() {
    let next = |labels: [&str; 3]| {
        rows(
            &format!("when,seen\n{},1\n", labels.join(",1\n")),
            "forecast",
        )[0]["period"]
            .clone()
    };
    assert_eq!(
        next(["2024-02-27", "2024-02-28", "2024-03-01"]),
        "2024-03-02"
    );
    assert_eq!(
        next(["2024-01-31", "2024-02-29", "2024-03-31"]),
        "2024-04-01"
    );
    assert_eq!(next(["Nov 2023", "Dec 2023", "Feb 2024"]), "2024-03-01");
}

#[test]
fn quarters_and_years_go_through_every_command() {
    for (months, periods, next) in [
        (3, 4, "2001-01-01"),
        (3, 40, "2010-01-01"),
        (12, 4, "2004-01-01"),
        (12, 25, "2025-01-01"),
    ] {
        let row = |(index, count): (i32, f64)| {
            format!(
                "{},{count}\n",
                jiff::civil::date(2000, 1, 1) + (months * index).months()
            )
        };
        let counts = (0..).zip(around(3000.0, periods)).map(row);
        let text = format!("date,count\n{}", counts.collect::<String>());
        let first = &rows(&text, "forecast")[0];
        assert_eq!(first["period"], next);
        assert!(
            (2600.0..3400.0).contains(&number(first, "forecast")),
            "{first:?}"
        );
        with_counts(&text).succeed("report counts.csv -o page.html");
        if periods > 20 {
            assert_eq!(rows(&text, "alerts").len(), 0);
            assert_eq!(
                number(&rows(&text, "diagnose")[0], "periods"),
                periods as f64
            );
            assert!(!rows(&text, "backtest").is_empty());
        }
    }
}

#[test]
fn dates_that_would_invent_zeros_are_refused() {
    let text = long(&[("a", around(20.0, 12))]);
    with_counts(&text.replace("2023-01-16", "2023-01-17")).refuse(
        "forecast counts.csv",
        "line 4: `2023-01-17` in column `ds` is on another day of the week",
    );
    with_counts(&format!("{text}a,{},3\n", week(520)))
        .refuse("forecast counts.csv", "lies 509 weeks from any other date");
    with_counts("ds,y\n2023-01,1\n2023-03,1\n2023-05,1\n2023-07,1\n2023-09,1\n")
        .refuse("forecast counts.csv", "2 months apart");
}

#[test]
fn a_table_that_is_not_counts_says_what_it_lacks() {
    with_counts("series,period,count\n").refuse("forecast counts.csv", "no rows");
    with_counts("series,count\na,1\n").refuse("forecast counts.csv", "no column of periods");
    with_counts("a,2024-01-01,1\na,2024-01-02,1\n")
        .refuse("forecast counts.csv", "the header is missing");
    with_counts("ds,y\n2024-01-01,1\n2024-01-02,2\n2024-01-03,many\n")
        .refuse("forecast counts.csv", "line 4: `many`");
}

#[test]
fn a_name_typed_in_two_ways_is_one_series() {
    let text = long(&[("Emotet", around(20.0, 12))]);
    assert_eq!(
        rows(
            &text
                .replacen("Emotet", "emotet", 2)
                .replacen("Emotet", "Ｅmotet.", 1),
            "forecast"
        ),
        rows(&text, "forecast")
    );
}

#[test]
fn counts_under_a_family_column_are_not_taken_for_sightings() {
    let text = long(&[("Emotet", around(20.0, 12))]);
    let renamed = text.replace("unique_id,ds,y", "Family,Date,Number of samples");
    assert_eq!(rows(&renamed, "forecast"), rows(&text, "forecast"));
}

#[test]
fn days_add_up_to_whole_weeks() {
    // From a Wednesday to a Tuesday: the first week is cut short, and the last is running.
    let days: String = (3..=30)
        .map(|day| format!("2024-01-{day:02},2\n"))
        .collect();
    let described = &rows(&format!("day,count\n{days}"), "diagnose --every week")[0];
    assert_eq!(
        (
            &*described["first"],
            number(described, "periods"),
            number(described, "mean")
        ),
        ("2024-01-08", 3.0, 14.0)
    );
}

#[test]
fn rows_in_memory_are_checked_as_a_file_is() {
    let read = |count: &str| {
        let rows = vec![
            InputRow::new(1, ["a", "2024-01-01", "4"]),
            InputRow::new(2, ["a", "2024-01-03", count]),
        ];
        let table = InputTable::new("frame", InputRow::new(0, ["unique_id", "ds", "y"]), rows);
        load(
            Input::Table(table),
            &InputOptions::default(),
            &Context::default(),
        )
    };
    assert_eq!(
        read("5").unwrap().value.series[0].counts,
        [Some(4.0), Some(0.0), Some(5.0)]
    );
    assert!(read("-5").unwrap_err().to_string().contains("is negative"));
}

#[test]
fn a_feed_and_the_store_give_the_same_forecast_with_its_total() {
    let sighting = |index: usize| {
        format!(
            "{},{index:064x},{}\n",
            week(index / 10),
            ["Emotet", "Mirai"][index % 2]
        )
    };
    let sandbox = with_counts(&long(&[("a", around(20.0, 12))]));
    sandbox.write(
        "feed.csv",
        format!(
            "first_seen,sha256,family\n{}",
            (10..210).map(sighting).collect::<String>()
        ),
    );
    let direct = sandbox
        .succeed("forecast feed.csv --by family --horizon 1 --format csv")
        .rows();
    let medians: Vec<_> = direct
        .iter()
        .map(|row| (&*row["series"], number(row, "forecast")))
        .collect();
    assert_eq!(medians, [("all", 10.0), ("Emotet", 5.0), ("Mirai", 5.0)]);
    sandbox.succeed("ingest feed.csv --db store.db");
    assert_eq!(
        sandbox
            .succeed("forecast --db store.db --by family --horizon 1 --format csv")
            .rows(),
        direct
    );
    sandbox.refuse("forecast counts.csv --by site", "no column is called");
    sandbox.refuse(
        "forecast counts.csv --aliases names.txt",
        "is a table of counts",
    );
}

#[test]
fn a_week_that_is_labelled_by_its_coming_last_day_is_partial() {
    let end = jiff::Timestamp::now()
        .to_zoned(jiff::tz::TimeZone::UTC)
        .date()
        + 3.days();
    let full: String = (1..12)
        .map(|back| format!("{},70\n", end - back.weeks()))
        .collect();
    let sandbox = with_counts(&format!("week ending,count\n{full}{end},9\n"));
    let forecast = sandbox.succeed("forecast counts.csv --format json").json();
    assert_eq!(forecast["partial"], end.to_string());
    assert_eq!(forecast["series"][0]["steps"][0]["forecast"], 70.0);
}

#[test]
fn a_measured_factor_is_missing_where_it_has_no_row_and_refused_with_a_unit() {
    let prices = around(50.0, 60)
        .into_iter()
        .map(|price| price.powi(6) / 1e8 + 0.25);
    let prices: Vec<f64> = prices.collect();
    let counts = (0..60).map(|i| prices[i.max(1) - 1].round()).collect();
    let sandbox = with_counts(&long(&[("a", counts)]));
    let forecast = |gap: fn(String) -> String| {
        let row = |i| match i % 20 {
            7 => gap(format!("{},\n", week(i))),
            _ => format!("{},{}\n", week(i), prices[i]),
        };
        sandbox.write(
            "price.csv",
            "week,price\n".to_owned() + &(0..60).map(row).collect::<String>(),
        );
        sandbox
            .succeed("forecast counts.csv --factors price.csv --format json")
            .json()
    };
    let with_empty_cells = forecast(|row| row);
    assert_eq!(with_empty_cells["series"][0]["factors"][0], "price (lag 1)");
    assert_eq!(forecast(|_| String::new()), with_empty_cells);
    sandbox.write(
        "price.csv",
        "week,price,flag\n2023-01-02,$4,1\n2023-01-09,$5,0\n",
    );
    sandbox.refuse(
        "forecast counts.csv --factors price.csv",
        "`$4` in column `price`",
    );
}

#[test]
fn an_empty_date_is_called_empty() {
    let sandbox = with_counts("date,count\n2024-01-01,3\n,4\n2024-01-03,4\n2024-01-04,4\n");
    sandbox.refuse(
        "forecast counts.csv",
        "line 3: the empty cell in column `date` is not a date",
    );
}
