//! The table of verdicts, with its filters and what it copies and saves.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;

use malcast_families::{BENIGN, UNKNOWN};
use malcast_table::guard_formula;

use super::{Concern, Entry, Triage, clusters, details};
use crate::Error;
use crate::layout::{Block, Cell, Filter, Grid, Link, Record, Row, Section, Selection, Tone};
use crate::text::{Table, printable, write_csv, write_csv_rows};

/// The names of the filters.
pub(super) const VERDICT: &str = "Verdict";
pub(super) const REASON: &str = "Reason";
pub(super) const CLUSTER: &str = "Cluster";
/// The choices by verdict that are no verdict themselves.
pub(super) const ANY_FAMILY: &str = "any family";
pub(super) const TO_CHECK: &str = "names to check";

fn rows_where(entries: &[Entry<'_>], test: impl Fn(&Entry<'_>) -> bool) -> Vec<usize> {
    (0..entries.len())
        .filter(|&row| test(&entries[row]))
        .collect()
}

fn is_family(verdict: &str) -> bool {
    ![UNKNOWN, BENIGN].contains(&verdict)
}

/// The rows that a choice by verdict keeps.
pub(super) fn rows_with_verdict(entries: &[Entry<'_>], choice: &str) -> Vec<usize> {
    rows_where(entries, |entry| match choice {
        ANY_FAMILY => is_family(&entry.verdict.family),
        TO_CHECK => entry.concern.is_some() && entry.verdict.family != UNKNOWN,
        _ => entry.verdict.family == choice,
    })
}

fn rows_by_family<'a>(entries: &[Entry<'a>]) -> BTreeMap<&'a str, Vec<usize>> {
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for row in rows_with_verdict(entries, ANY_FAMILY) {
        families
            .entry(entries[row].verdict.family.as_str())
            .or_default()
            .push(row);
    }
    families
}

pub(super) fn section(triage: &Triage<'_>, entries: &[Entry<'_>]) -> Result<Section, Error> {
    let note = "The samples that need a person come first. Choose one for its hash, evidence and nearest samples, which the search looks through too. Copying and saving take every row that passes the filters and the search.";
    let columns = [
        "Sample",
        "Verdict",
        "Reason",
        "Cluster",
        "Probability",
        "Nearest family",
        "Similarity",
        "Kind",
    ];
    let grid = Grid {
        selection: Some(selection(triage, entries).map_err(askama::Error::custom)?),
        ..Grid::new("verdicts", columns, entries.iter().map(row))
    };
    Ok(Section::new(
        "Verdicts",
        [Block::Note(note.into()), Block::Grid(grid)],
    ))
}

fn row(entry: &Entry<'_>) -> Row {
    let verdict = entry.verdict;
    let nearest = verdict.nearest.as_ref();
    let kind = verdict.kind.map_or("row", |kind| kind.name());
    let layers = verdict.layers.iter().map(String::as_str);
    let wrapping = Vec::from_iter(layers.chain((verdict.packed == Some(true)).then_some("packed")));
    let cells = vec![
        Cell::text(&verdict.sample),
        match verdict.family.as_str() {
            UNKNOWN => Cell::badge(UNKNOWN, Tone::Alarm),
            family => Cell::text(family),
        },
        Cell::text(entry.concern.map_or("", Concern::name)),
        Cell::whole(entry.member.map(|it| it.cluster as f64)),
        Cell::percent(
            verdict
                .reason
                .is_none()
                .then_some(f64::from(verdict.probability)),
            1,
        ),
        Cell::text(nearest.map_or("", |it| &it.family)),
        Cell::decimal(nearest.map(|it| f64::from(it.similarity)), 2),
        Cell::text(kind).noting(
            (!wrapping.is_empty()).then(|| format!("({})", printable(&wrapping.join(", ")))),
        ),
    ];
    Row {
        cells,
        chart: None,
        details: details::of(entry),
    }
}

fn selection(triage: &Triage<'_>, entries: &[Entry<'_>]) -> io::Result<Selection> {
    let groups =
        [UNKNOWN, TO_CHECK, ANY_FAMILY, BENIGN].map(|it| (it, rows_with_verdict(entries, it)));
    let reasons = Concern::ALL.map(|it| {
        (
            it.name(),
            rows_where(entries, |entry| entry.concern == Some(it)),
        )
    });
    let filters = [
        Filter::new(VERDICT, groups.into_iter().chain(rows_by_family(entries))),
        Filter::new(REASON, reasons),
        triage
            .unknowns
            .and_then(|_| Filter::new(CLUSTER, clusters::choices(entries))),
    ];
    let csv = |write: fn(&mut dyn io::Write, &Table) -> io::Result<()>, table: Table| {
        let mut bytes = Vec::new();
        write(&mut bytes, &table)?;
        String::from_utf8(bytes).map_err(io::Error::other)
    };
    let record = |entry: &Entry<'_>| {
        let mut cells = triage.table.rows[entry.index].clone();
        cells.push(entry.member.map(|it| it.cluster).into());
        let id = || guard_formula(&printable(&entry.verdict.sample)).into_owned();
        Ok(Record {
            copied: entry.verdict.sha256.clone().unwrap_or_else(id),
            line: csv(write_csv_rows, Table::new([""; 0], [cells]))?,
        })
    };
    let columns = triage
        .table
        .columns
        .iter()
        .map(String::as_str)
        .chain(["cluster"]);
    let has_hashes = entries.iter().all(|it| it.verdict.sha256.is_some());
    Ok(Selection {
        filters: filters.into_iter().flatten().collect(),
        copies: if has_hashes { "hashes" } else { "ids" },
        file: "verdicts.csv",
        header: csv(write_csv, Table::new(columns, []))?,
        records: entries.iter().map(record).collect::<io::Result<_>>()?,
    })
}

/// The named samples by family, the largest first.
pub(super) fn families(entries: &[Entry<'_>]) -> Option<Section> {
    let mut families = Vec::from_iter(rows_by_family(entries));
    families.sort_by_key(|(_, rows)| Reverse(rows.len()));
    let row = |(family, rows): &(&str, Vec<usize>)| {
        vec![
            Cell::text(family).leading_to(Link::new(VERDICT, family)),
            Cell::count(rows.len()),
            Cell::percent(rows.len() as f64 / entries.len() as f64, 0),
        ]
    };
    let columns = ["Family", "Samples", "Share of the queue"];
    let grid = Grid::new("families", columns, families.iter().map(row));
    (!families.is_empty()).then(|| Section::new("Named families", [Block::Grid(grid)]))
}
