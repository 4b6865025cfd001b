mod copies;
mod counting;
mod downloads;
mod durability;
mod exports;
mod format_1;
mod format_2;
mod formats;
mod ingesting;
mod library;
mod logs;
mod models;
mod since;

use std::fmt::Write;

use jiff::Span;
use jiff::civil::date;

use crate::sandbox::Sandbox;

/// The day so many after Monday, 1 January 2024.
fn day(number: i64) -> String {
    (date(2024, 1, 1) + Span::new().days(number)).to_string()
}

fn sha256(sample: u64) -> String {
    format!("a{sample:063x}")
}

fn md5(sample: u64) -> String {
    format!("b{sample:031x}")
}

/// A MalwareBazaar export of (day, sample, signature), made at the start of the day `exported`.
fn export<'a>(exported: i64, rows: impl IntoIterator<Item = (i64, u64, &'a str)>) -> String {
    let mut text = format!("# Last updated: {} 00:00:00 UTC #\n", day(exported));
    text += "# \"first_seen_utc\",\"sha256_hash\",\"md5_hash\",\"signature\"\n";
    for (seen, sample, name) in rows {
        writeln!(
            text,
            r#""{} 00:30:00", "{}", "{}", "{name}""#,
            day(seen),
            sha256(sample),
            md5(sample)
        )
        .unwrap();
    }
    text
}

/// An export with one Mirai sample on each of these days.
fn daily(days: std::ops::Range<i64>) -> String {
    export(days.end, days.map(|seen| (seen, seen as u64, "Mirai")))
}

/// Each series as `name: counts`, with `*` on a partial period and `-` for a missing count.
fn series(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let rows = sandbox
        .succeed(&format!("counts --format csv {arguments}"))
        .rows();
    let show = |rows: &[std::collections::BTreeMap<String, String>]| {
        let counts =
            rows.iter().map(
                |row| match (row["count"].as_str(), row["partial"].as_str()) {
                    ("", _) => "-".to_owned(),
                    (count, "true") => format!("{count}*"),
                    (count, _) => count.to_owned(),
                },
            );
        format!(
            "{}: {}",
            rows[0]["series"],
            counts.collect::<Vec<_>>().join(" ")
        )
    };
    rows.chunk_by(|one, other| one["series"] == other["series"])
        .map(show)
        .collect()
}

/// The rows of an SQL query on the store, each with `|` between its cells.
fn query(sandbox: &Sandbox, select: &str) -> Vec<String> {
    use rusqlite::types::ValueRef;
    let store = rusqlite::Connection::open(sandbox.path("default.db")).unwrap();
    let mut select = store.prepare(select).unwrap();
    let width = select.column_count();
    let text = |cell: ValueRef<'_>| match cell {
        ValueRef::Integer(number) => number.to_string(),
        ValueRef::Text(text) => String::from_utf8_lossy(text).into_owned(),
        other => format!("{other:?}"),
    };
    let rows = select.query_map([], |row| {
        let cells = (0..width).map(|column| text(row.get_ref_unwrap(column)));
        Ok(cells.collect::<Vec<_>>().join("|"))
    });
    rows.unwrap().map(Result::unwrap).collect()
}
