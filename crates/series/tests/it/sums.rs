//! Rows that add up to one period.

use malcast_forecast::Frequency;

use crate::{assert_refused, counts, read, try_read};

#[test]
fn hours_add_up_to_the_days_that_are_written() {
    let text = include_str!("files/hours.csv");
    let on = |day: u8| -> f64 {
        let rows = text
            .lines()
            .filter(|line| line.starts_with(&format!("2024-10-{day}")));
        rows.map(|line| line.rsplit(',').next().unwrap().parse::<f64>().unwrap())
            .sum()
    };
    let days = try_read(text, Some(Frequency::Day)).unwrap();
    assert_eq!(
        days.series[0].counts,
        Vec::from_iter((20..30).map(|day| Some(on(day))))
    );
    assert!(!days.partial);
}

#[test]
fn a_first_or_last_day_with_only_some_of_its_hours_is_not_whole() {
    let rows = (10..106).map(|hour| format!("2024-01-0{} {:02}:00,1\n", 1 + hour / 24, hour % 24));
    let panel = read(&format!("time,count\n{}", rows.collect::<String>()));
    assert_eq!(
        (counts(&panel), panel.partial),
        ("NaN 24 24 24 10".to_owned(), true)
    );
}

#[test]
fn rows_that_a_further_column_splits_add_up() {
    for text in [
        "family,date,country,count\nA,2024-01-01,DE,1\nA,2024-01-01,FR,2\nA,2024-01-02,DE,4\n",
        "family,date,country,count\nA,2024-01-01,DE,1\nA,2024-01-01,FR,2\nA,2024-01-01,All,3\nA,2024-01-02,DE,4\n",
        "date,country,A,B\n2024-01-01,DE,1,9\n2024-01-01,FR,2,9\n2024-01-02,DE,4,9\n",
        "date,port,count\n2024-01-01,80,1\n2024-01-01,443,2\n2024-01-02,80,3\n2024-01-02,443,1\n",
        "date,hour,count\n2024-01-01,8,1\n2024-01-01,9,2\n2024-01-02,8,4\n",
    ] {
        assert_eq!(counts(&read(text)), "3 4", "{text}");
    }
}

#[test]
fn a_sum_with_an_empty_part_is_missing() {
    let text =
        "family,date,country,count\nA,2024-01-01,DE,1\nA,2024-01-02,DE,4\nA,2024-01-02,FR,\n";
    assert_eq!(counts(&read(text)), "1 NaN");
}

#[test]
fn rows_that_nothing_tells_apart_are_refused() {
    let text = ",family,date,country,count\n0,A,2024-01-01,DE,1\n1,A,2024-01-02,DE,2\n2,A,2024-01-01,DE,4\n";
    assert_refused(
        text,
        None,
        "line 4: `2024-01-01` in column `date` repeats a period that `A` already has in line 2",
    );
}
