//! What the page opens with: the samples that need a person.

use malcast_families::{BENIGN, UNKNOWN};
use malcast_source::Unreadable;

use super::verdicts::{ANY_FAMILY, REASON, TO_CHECK, VERDICT, rows_with_verdict};
use super::{Concern, Entry, Triage, clusters};
use crate::layout::{Block, Card, Cell, Grid, Link, Section, Tone, plural, whole};

pub(super) fn section(triage: &Triage<'_>, entries: &[Entry<'_>]) -> Section {
    let concerned = entries.iter().filter(|it| it.concern.is_some()).count();
    let samples = plural(entries.len(), "sample", "samples");
    let mut lead = match concerned {
        0 => "No verdict needs a person.".to_owned(),
        1 => format!("1 of {samples} needs a person."),
        _ => format!("{} of {samples} need a person.", whole(concerned as f64)),
    };
    if !triage.unreadable.is_empty() {
        let files = plural(triage.unreadable.len(), "file", "files");
        lead += &format!(" {files} could not be read.");
    }
    let row = |concern: Concern| {
        let count = entries
            .iter()
            .filter(|it| it.concern == Some(concern))
            .count();
        let name = Cell::text(concern.name()).leading_to(Link::new(REASON, concern.name()));
        (count > 0).then(|| vec![name, Cell::count(count), Cell::text(concern.meaning())])
    };
    let rows = Concern::ALL.into_iter().filter_map(row);
    let reasons = Grid::new("reasons", ["Reason", "Samples", "Meaning"], rows);
    let blocks = [Block::Lead(lead), Block::Cards(cards(triage, entries))];
    let reasons = (concerned > 0).then_some(Block::Grid(reasons));
    Section::new("Needs a person", blocks.into_iter().chain(reasons))
}

fn cards(triage: &Triage<'_>, entries: &[Entry<'_>]) -> Vec<Card> {
    let card =
        |label: &str, choice: &str, detail: &str, tone| match rows_with_verdict(entries, choice)
            .len()
        {
            0 => Card::new(label, "0", ""),
            count => Card {
                tone,
                link: Some(Link::new(VERDICT, choice)),
                ..Card::new(label, whole(count as f64), detail)
            },
        };
    let candidates = match triage.unknowns {
        Some(unknowns) => plural(
            clusters::candidates(unknowns).count(),
            "candidate family",
            "candidate families",
        ),
        None => "Not clustered".to_owned(),
    };
    let mut cards = vec![
        card("Unknown", UNKNOWN, &candidates, Tone::Alarm),
        card(
            "Names to check",
            TO_CHECK,
            "Low probability, or packed",
            Tone::Notice,
        ),
    ];
    cards.extend((!triage.unreadable.is_empty()).then(|| Card {
        tone: Tone::Alarm,
        ..Card::new(
            "Unreadable",
            whole(triage.unreadable.len() as f64),
            "Without a verdict",
        )
    }));
    cards.push(card("Named", ANY_FAMILY, "Of a known family", Tone::Plain));
    let has_benign = entries.iter().any(|it| it.verdict.family == BENIGN);
    cards.extend(has_benign.then(|| card("Benign", BENIGN, "Like the clean files", Tone::Plain)));
    cards
}

pub(super) fn unreadable(inputs: &[Unreadable]) -> Option<Section> {
    let row = |input: &Unreadable| {
        let cause = input.message.strip_prefix(&format!("{}: ", input.name));
        vec![
            Cell::text(&input.name),
            Cell::badge(input.fault.name(), Tone::Alarm),
            Cell::text(cause.unwrap_or(&input.message)),
        ]
    };
    let grid = Grid::new(
        "unreadable",
        ["File", "Fault", "Message"],
        inputs.iter().map(row),
    );
    (!inputs.is_empty()).then(|| Section::new("Unreadable files", [Block::Grid(grid)]))
}
