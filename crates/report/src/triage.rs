//! The triage page: a queue's verdicts, their evidence, and the unknowns in their clusters.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use malcast_families::cluster::{Cluster, Clustering};
use malcast_families::{BENIGN, Reason, UNKNOWN, Verdict};
use malcast_source::Unreadable;

use crate::Error;
use crate::layout::{
    Block, Card, Cell, Grid, Page, Row, Section, Tone, decimal, percent, plural, whole,
};

/// A named verdict less sure than this deserves a second look.
const SURE: f32 = 0.8;

/// The verdicts as one HTML file. `unknowns` is a clustering of the unknown samples, in order.
pub fn triage_page(
    verdicts: &[Verdict],
    unknowns: &Clustering,
    unreadable: &[Unreadable],
) -> Result<String, Error> {
    let mut sections = vec![summary(verdicts, unknowns, unreadable.len())];
    sections.extend((!unreadable.is_empty()).then(|| not_read(unreadable)));
    sections.extend((!unknowns.clusters.is_empty()).then(|| clusters(unknowns)));
    sections.push(every_verdict(verdicts, unknowns));
    let subtitle = format!(
        "{}, read as data and never run.",
        plural(verdicts.len(), "sample", "samples")
    );
    Page {
        title: "Triage".into(),
        subtitle,
        sections,
    }
    .html()
}

fn is_unsure(verdict: &Verdict) -> bool {
    verdict.family != UNKNOWN && verdict.probability < SURE
}

fn summary(verdicts: &[Verdict], unknowns: &Clustering, unreadable: usize) -> Section {
    let mut families: BTreeMap<&str, usize> = BTreeMap::new();
    for verdict in verdicts {
        *families.entry(&verdict.family).or_default() += 1;
    }
    let [unknown, benign] = [UNKNOWN, BENIGN].map(|family| families.remove(family).unwrap_or(0));
    let candidates = unknowns
        .clusters
        .iter()
        .filter(|cluster| cluster.samples > 1)
        .count();
    let card = |label: &str, count: usize, detail: String, tone| Card {
        tone: if count > 0 { tone } else { Tone::Plain },
        ..Card::new(label, whole(count as f64), detail)
    };
    let count =
        |test: fn(&Verdict) -> bool| verdicts.iter().filter(|verdict| test(verdict)).count();
    let mut cards = vec![
        card(
            "Named",
            families.values().sum(),
            format!("in {}", plural(families.len(), "family", "families")),
            Tone::Plain,
        ),
        card(
            "Unknown",
            unknown,
            plural(candidates, "candidate family", "candidate families"),
            Tone::Alarm,
        ),
        card(
            "Unsure",
            count(is_unsure),
            format!("named at under {}", percent(SURE.into(), 0)),
            Tone::Notice,
        ),
        card(
            "Packed",
            count(|verdict| verdict.packed == Some(true)),
            "evidence may be the packer's".into(),
            Tone::Notice,
        ),
    ];
    cards.extend((benign > 0).then(|| {
        card(
            "Benign",
            benign,
            "like the known-good files".into(),
            Tone::Plain,
        )
    }));
    cards.extend((unreadable > 0).then(|| {
        card(
            "Unreadable",
            unreadable,
            "without a verdict".into(),
            Tone::Alarm,
        )
    }));
    let mut families: Vec<_> = families.into_iter().collect();
    families.sort_by_key(|&(_, count)| Reverse(count));
    let row = |&(family, count): &(&str, usize)| {
        vec![
            Cell::text(family),
            Cell::count(count),
            Cell::percent(count as f64 / verdicts.len() as f64, 0),
        ]
    };
    let grid = (!families.is_empty()).then(|| {
        Block::Grid(Grid::new(
            "families",
            ["Family", "Samples", "Share of the queue"],
            families.iter().map(row),
        ))
    });
    Section::new("Summary", [Block::Cards(cards)].into_iter().chain(grid))
}

fn not_read(unreadable: &[Unreadable]) -> Section {
    let row = |input: &Unreadable| {
        vec![
            Cell::text(&input.name),
            Cell::badge(input.fault.name(), Tone::Alarm),
            Cell::text(&input.message),
        ]
    };
    let grid = Grid::new(
        "unreadable",
        ["File", "Fault", "Message"],
        unreadable.iter().map(row),
    );
    Section::new("Unreadable files", [Block::Grid(grid)])
}

fn clusters(unknowns: &Clustering) -> Section {
    let mut members: HashMap<usize, Vec<(String, String)>> = HashMap::new();
    for member in &unknowns.samples {
        let likeness = member.similarity.map_or("Alone".to_owned(), |similarity| {
            format!("Similarity {}", decimal(similarity.into(), 2))
        });
        members
            .entry(member.cluster)
            .or_default()
            .push((likeness, member.sample.clone()));
    }
    let row = |cluster: &Cluster| Row {
        cells: vec![
            Cell::text(format!("Cluster {}", cluster.cluster)),
            Cell::count(cluster.samples),
            Cell::decimal(cluster.similarity.map(f64::from), 2),
            Cell::text(&cluster.exemplar),
        ],
        chart: None,
        details: (cluster.shared.iter())
            .map(|it| ("Shared".to_owned(), it.to_string()))
            .chain(members.remove(&cluster.cluster).unwrap_or_default())
            .collect(),
    };
    let note = "Unknown samples that resemble one another may be a new family. Choose a cluster for its members and what they share.";
    let grid = Grid::new(
        "clusters",
        ["Cluster", "Samples", "Similarity", "Look first at"],
        unknowns.clusters.iter().map(row),
    );
    Section::new(
        "Unknown samples",
        [Block::Note(note.into()), Block::Grid(grid)],
    )
}

fn every_verdict(verdicts: &[Verdict], unknowns: &Clustering) -> Section {
    // Two samples can have one name, so they are matched in order.
    let mut members = unknowns.samples.iter().peekable();
    let row = |verdict: &Verdict| {
        let member =
            members.next_if(|member| verdict.family == UNKNOWN && member.sample == verdict.sample);
        let family = match verdict.family.as_str() {
            UNKNOWN => Cell::badge(UNKNOWN, Tone::Alarm),
            family => Cell::text(family),
        };
        let probability = Cell::percent(
            verdict
                .reason
                .is_none()
                .then_some(f64::from(verdict.probability)),
            1,
        );
        let kind = verdict.kind.map_or("row", |kind| kind.name());
        let nearest = verdict.nearest.as_ref();
        let cells = vec![
            Cell::text(&verdict.sample),
            family,
            Cell {
                badge: is_unsure(verdict).then_some(Tone::Notice),
                ..probability
            },
            Cell::decimal(f64::from(verdict.novelty), 2),
            Cell::text(if verdict.packed == Some(true) {
                format!("{kind}, packed")
            } else {
                kind.to_owned()
            }),
            Cell::text(nearest.map_or("", |nearest| &nearest.family)),
            Cell::decimal(nearest.map(|nearest| f64::from(nearest.similarity)), 2),
            Cell::whole(member.map(|member| member.cluster as f64)),
        ];
        Row {
            cells,
            chart: None,
            details: details(verdict),
        }
    };
    let note = "Choose a sample for its hash, its nearest known sample and the evidence. Search looks through those too.";
    let columns = [
        "Sample",
        "Verdict",
        "Probability",
        "Novelty",
        "Kind",
        "Nearest family",
        "Similarity",
        "Cluster",
    ];
    Section::new(
        "Verdicts",
        [
            Block::Note(note.into()),
            Block::Grid(Grid::new("verdicts", columns, verdicts.iter().map(row))),
        ],
    )
}

fn details(verdict: &Verdict) -> Vec<(String, String)> {
    let odds =
        |family: &str, probability: f32| format!("{family}, {}", percent(probability.into(), 1));
    let reason = verdict.reason.map(|reason| {
        String::from(match reason {
            Reason::Empty => "There is nothing in it to judge",
            Reason::UnlikeEveryFamily => "It is unlike every family",
            Reason::Unsure => "It is like several families, or too weakly like one",
            Reason::Conflict => "It holds content that is exclusive to another family too",
            Reason::Packed => "It is packed, and may share no more than the stub with its guess",
        })
    });
    let facts = [
        ("SHA-256", verdict.sha256.clone()),
        ("Why unknown", reason),
        ("Guess", Some(odds(&verdict.guess, verdict.probability))),
        (
            "Runner-up",
            verdict
                .runner_up
                .as_ref()
                .map(|second| odds(&second.family, second.probability)),
        ),
        (
            "Nearest sample",
            verdict
                .nearest
                .as_ref()
                .map(|nearest| nearest.sample.clone()),
        ),
    ];
    let facts = facts
        .into_iter()
        .filter_map(|(term, text)| Some((term.to_owned(), text?)));
    let evidence = verdict.evidence.iter().map(|evidence| {
        let weight = percent(evidence.weight.into(), 0);
        (format!("Evidence, {weight}"), evidence.to_string())
    });
    let parts = verdict
        .parts
        .iter()
        .map(|part| ("Part".to_owned(), part.to_string()));
    facts.chain(parts).chain(evidence).collect()
}
