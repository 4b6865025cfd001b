//! The unknown samples that resemble one another.

use std::collections::BTreeMap;

use malcast_families::UNKNOWN;
use malcast_families::cluster::{Cluster, Clustering};

use super::verdicts::CLUSTER;
use super::{Entry, Triage};
use crate::layout::{Block, Cell, Detail, Grid, Link, Row, Section, decimal, plural};

/// The choice of the unknown samples that are like no other.
const ALONE: &str = "alone";

/// The clusters of more than one sample.
pub(super) fn candidates(unknowns: &Clustering) -> impl Iterator<Item = &Cluster> {
    unknowns.clusters.iter().filter(|it| it.samples > 1)
}

/// The rows of each cluster's members.
fn members(entries: &[Entry<'_>]) -> BTreeMap<usize, Vec<usize>> {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    for (row, entry) in entries.iter().enumerate() {
        if let Some(member) = entry.member {
            members.entry(member.cluster).or_default().push(row);
        }
    }
    members
}

fn alone(entries: &[Entry<'_>]) -> Vec<usize> {
    let is_alone = |it: &Entry<'_>| it.verdict.family == UNKNOWN && it.member.is_none();
    (0..entries.len())
        .filter(|&row| is_alone(&entries[row]))
        .collect()
}

/// The choices of the filter by cluster.
pub(super) fn choices(entries: &[Entry<'_>]) -> Vec<(String, Vec<usize>)> {
    let clusters = members(entries)
        .into_iter()
        .map(|(it, rows)| (it.to_string(), rows));
    clusters
        .chain([(ALONE.to_owned(), alone(entries))])
        .collect()
}

pub(super) fn section(triage: &Triage<'_>, entries: &[Entry<'_>]) -> Option<Section> {
    const TITLE: &str = "Candidate families";
    entries.iter().find(|it| it.verdict.family == UNKNOWN)?;
    let Some(unknowns) = triage.unknowns else {
        let note = "The unknown rows come from several tables, so they were not clustered. Classify one table at a time to have clusters.";
        return Some(Section::new(TITLE, [Block::Note(note.into())]));
    };
    let members = members(entries);
    let rows =
        candidates(unknowns).filter_map(|it| Some(row(it, members.get(&it.cluster)?, entries)));
    let columns = ["Cluster", "Samples", "Similarity", "Look first at"];
    let grid = Grid::new("clusters", columns, rows);
    if grid.rows.is_empty() {
        let note = "No unknown sample resembles another.";
        return Some(Section::new(TITLE, [Block::Note(note.into())]));
    }
    let mut note = "Unknown samples that resemble one another may be a new family. Choose a cluster for its members and what they share.".to_owned();
    if let count @ 1.. = alone(entries).len() {
        let samples = plural(count, "unknown sample is", "unknown samples are");
        note += &format!(" {samples} in no cluster.");
    }
    Some(Section::new(TITLE, [Block::Note(note), Block::Grid(grid)]))
}

fn row(cluster: &Cluster, members: &[usize], entries: &[Entry<'_>]) -> Row {
    let link = Link::new(CLUSTER, &cluster.cluster.to_string());
    let name = |row: usize| {
        Cell::text(&entries[row].verdict.sample).leading_to(link.clone().unfolding(row))
    };
    let member = |&row: &usize| {
        let similarity = entries[row].member.and_then(|it| it.similarity);
        name(row).noting(similarity.map(|it| format!("similarity {}", decimal(it.into(), 2))))
    };
    let exemplar = members
        .iter()
        .find(|&&row| entries[row].verdict.sample == cluster.exemplar);
    let details = [
        Detail::texts("Shared content", &cluster.shared),
        Detail::of("Members", members.iter().map(member)),
    ];
    Row {
        cells: vec![
            Cell::text(format!("Cluster {}", cluster.cluster)),
            Cell::count(cluster.samples).leading_to(link.clone()),
            Cell::decimal(cluster.similarity.map(f64::from), 2),
            exemplar.map(|&row| name(row)).unwrap_or_default(),
        ],
        chart: None,
        details: details.into_iter().flatten().collect(),
    }
}
