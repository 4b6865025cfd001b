//! Verdicts as tables, and as samples to share.

use std::collections::HashSet;

use jiff::civil::Date;
use malcast_families::{BENIGN, Evidence, Model, Reason, UNKNOWN, Verdict};
use malcast_feeds::{Hashes, NamedSample, NamedSamples};
use malcast_names::family_name;
use malcast_report::text::steers;
use malcast_series::today;
use malcast_source::spell_out;
use serde::ser::{Serialize, SerializeSeq, Serializer};
use serde_json::json;

use super::ClassifyOptions;
use crate::{Cell, Table, Tabular, Unreadable, row};

const COLUMNS: [&str; 14] = [
    "sample",
    "sha256",
    "family",
    "guess",
    "probability",
    "novelty",
    "reason",
    "kind",
    "packed",
    "runner_up",
    "runner_up_probability",
    "nearest",
    "nearest_family",
    "similarity",
];

/// The result of `classify`. It is serialised as one list: the verdicts, then the unreadable inputs.
#[derive(Debug, Clone, PartialEq)]
pub struct Verdicts {
    pub verdicts: Vec<Verdict>,
    /// The inputs that have no verdict, unless the options show only some verdicts.
    pub unreadable: Vec<Unreadable>,
    /// The families whose probabilities each verdict lists.
    families: Vec<String>,
    explained: bool,
    /// The count of the run's verdicts. Of a run's batches, only the last has it.
    pub(super) tally: Option<VerdictCounts>,
    /// The model's identity, unless it classifies rows, which have no hash to share.
    model_of_files: Option<String>,
    classified: Date,
    seen: Option<Date>,
}

/// How many verdicts there are of each sort.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct VerdictCounts {
    named: usize,
    benign: usize,
    unknown: usize,
}

impl VerdictCounts {
    pub(super) fn add(&mut self, verdicts: &[Verdict]) {
        for verdict in verdicts {
            match verdict.family.as_str() {
                UNKNOWN => self.unknown += 1,
                BENIGN => self.benign += 1,
                _ => self.named += 1,
            }
        }
    }

    fn sentence(self) -> String {
        let benign = match self.benign {
            0 => String::new(),
            count => format!(", {count} benign"),
        };
        format!("{} named{benign}, {} unknown.", self.named, self.unknown)
    }
}

impl Serialize for Verdicts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        for verdict in &self.verdicts {
            list.serialize_element(verdict)?;
        }
        // It has a verdict's keys too, so that a program which looks one up does not fail.
        for input in &self.unreadable {
            list.serialize_element(&json!({
                "sample": input.name, "sha256": null, "family": null, "guess": null,
                "probability": null, "novelty": null, "threshold": null, "margin": null,
                "least_margin": null, "reason": null,
                "kind": null, "packed": null, "layers": [], "parts": [],
                "views": [], "runner_up": null, "nearest": null,
                "evidence": [], "duplicate_of": null, "model": null,
                "fault": input.fault, "message": input.message,
            }))?;
        }
        list.end()
    }
}

impl Verdicts {
    /// Verdicts that this model gave under these options.
    pub fn new(verdicts: Vec<Verdict>, model: &Model, options: &ClassifyOptions) -> Self {
        let families = if options.probabilities {
            model.families().to_vec()
        } else {
            Vec::new()
        };
        let mut tally = VerdictCounts::default();
        tally.add(&verdicts);
        Self {
            verdicts,
            unreadable: Vec::new(),
            families,
            explained: options.explain,
            tally: Some(tally),
            model_of_files: (!model.vectorizer().reads_tables()).then(|| model.identity()),
            classified: today(),
            seen: options.store.seen,
        }
    }

    fn probability_columns(&self) -> impl Iterator<Item = String> {
        self.families
            .iter()
            .map(|family| format!("probability:{family}"))
    }
}

impl Tabular for Verdicts {
    fn table(&self) -> Table {
        let cells = |verdict: &Verdict| {
            let (runner_up, nearest) = (verdict.runner_up.as_ref(), verdict.nearest.as_ref());
            let mut cells = row![
                &verdict.sample,
                verdict.sha256.as_ref(),
                &verdict.family,
                &verdict.guess,
                verdict.probability,
                verdict.novelty,
                verdict.reason.map(|reason| reason.name()),
                verdict.kind.map(|kind| kind.name()),
                verdict.packed,
                runner_up.map(|second| &second.family),
                runner_up.map(|second| second.probability),
                nearest.map(|nearest| &nearest.sample),
                nearest.map(|nearest| &nearest.family),
                nearest.map(|nearest| nearest.similarity),
            ];
            let evidence = verdict.evidence.iter().map(Evidence::to_string);
            cells.extend(
                self.explained
                    .then(|| Vec::from_iter(evidence).join("; ").into()),
            );
            cells.extend(
                verdict
                    .probabilities
                    .iter()
                    .map(|&probability| Cell::from(probability)),
            );
            cells.extend(row![
                verdict.margin,
                verdict.layers.join(" "),
                verdict.duplicate_of.as_ref(),
                &verdict.model
            ]);
            cells
        };
        let columns = COLUMNS
            .into_iter()
            .chain(self.explained.then_some("evidence"))
            .map(String::from);
        Table::new(
            columns
                .chain(self.probability_columns())
                .chain(["margin", "layers", "duplicate_of", "model"].map(String::from)),
            self.verdicts.iter().map(cells),
        )
    }

    fn records(&self) -> Table {
        let mut table = self.table();
        for input in &self.unreadable {
            let mut cells = row![&input.name];
            cells.resize(table.columns.len(), Cell::Empty);
            cells.extend(row![input.fault.name(), &input.message]);
            table.rows.push(cells);
        }
        table.columns.extend(["fault", "message"].map(String::from));
        table
    }

    fn display(&self) -> Vec<Table> {
        let columns = [
            "sample",
            "family",
            "probability",
            "novelty",
            "kind",
            "nearest",
            "similarity",
            "note",
        ]
        .map(String::from);
        let rows = self.verdicts.iter().map(at_a_glance);
        let mut overview = Table::new(columns.into_iter().chain(self.probability_columns()), rows);
        if self.verdicts.is_empty() && self.tally != Some(VerdictCounts::default()) {
            // An empty batch of a longer run has no header.
            overview.columns.clear();
        }
        overview
            .notes
            .extend(self.tally.map(VerdictCounts::sentence));
        let explained = self
            .verdicts
            .iter()
            .filter(|verdict| self.explained && verdict.evidence.len() + verdict.parts.len() > 0);
        [overview]
            .into_iter()
            .chain(explained.map(explanation))
            .collect()
    }

    fn named_samples(&self) -> Option<NamedSamples> {
        let mut listed = HashSet::new();
        let named = |verdict: &Verdict| {
            family_name(&verdict.family).filter(|family| family != BENIGN)?;
            let hashes = [&verdict.sha256, &verdict.sha1, &verdict.md5].into_iter();
            let hashes = Hashes::of(hashes.flatten().map(String::as_str));
            listed.insert(hashes.sha256?).then(|| NamedSample {
                hashes,
                family: verdict.family.clone(),
                probability: verdict.probability,
            })
        };
        Some(NamedSamples {
            model: self.model_of_files.clone()?,
            classified: self.classified,
            seen: self.seen.unwrap_or(self.classified),
            samples: self.verdicts.iter().filter_map(named).collect(),
        })
    }
}

/// A runner-up is worth a mention from this probability on.
const CLOSE: f32 = 0.1;

fn at_a_glance(verdict: &Verdict) -> Vec<Cell> {
    let refused = verdict.reason.map(|reason| match reason {
        Reason::Empty => "empty".to_owned(),
        _ => format!(
            "{}; guess {}",
            reason.name().replace('-', " "),
            verdict.guess
        ),
    });
    let nearest = verdict.nearest.as_ref();
    let other = nearest.filter(|nearest| nearest.family != verdict.guess);
    let evidence = verdict
        .evidence
        .iter()
        .find(|it| refused.is_none() && it.holders.is_some());
    let close = verdict
        .runner_up
        .as_ref()
        .filter(|second| refused.is_none() && second.probability >= CLOSE);
    let notes = [
        refused,
        verdict
            .duplicate_of
            .as_ref()
            .map(|_| "duplicate".to_owned()),
        close.map(|second| format!("or {}", second.family)),
        (!verdict.layers.is_empty()).then(|| format!("through {}", verdict.layers.join(", "))),
        (verdict.packed == Some(true) && verdict.reason != Some(Reason::Packed))
            .then(|| "packed".to_owned()),
        other.map(|nearest| format!("nearest is {}", nearest.family)),
        evidence.map(|evidence| shortened(&evidence.text)),
    ];
    // `cluster` reads this table too, so a name keeps what padding or a terminal would lose.
    let name = &verdict.sample;
    let inner = name.len() - name.trim_start().len()..name.trim_end().len();
    let mut cells = row![
        spell_out(name, |at, letter| steers(letter) || !inner.contains(&at)),
        &verdict.family,
        verdict
            .reason
            .is_none()
            .then(|| Cell::percent(verdict.probability.into(), 1)),
        Cell::Figure(format!("{:.2}", verdict.novelty)),
        verdict.kind.map(|kind| kind.name()),
        nearest.and_then(|nearest| nearest.sample.rsplit(std::path::is_separator).next()),
        nearest.map(|nearest| Cell::Figure(format!("{:.2}", nearest.similarity))),
        notes.into_iter().flatten().collect::<Vec<_>>().join("; "),
    ];
    cells.extend(
        verdict
            .probabilities
            .iter()
            .map(|&probability| Cell::percent(probability.into(), 1)),
    );
    cells
}

fn explanation(verdict: &Verdict) -> Table {
    let cells = |evidence: &Evidence| {
        row![
            &evidence.text,
            evidence.location().map(Cell::Figure),
            evidence.support(),
            Cell::percent(evidence.weight.into(), 1)
        ]
    };
    let table = Table::new(
        ["evidence", "at", "in training", "weight"],
        verdict.evidence.iter().map(cells),
    )
    .titled(format!("{}: for {}", verdict.sample, verdict.guess));
    let parts = verdict.parts.iter().map(|part| format!("Part: {part}"));
    parts.fold(table, Table::noting)
}

fn shortened(text: &str) -> String {
    const LETTERS: usize = 44;
    let end = text.char_indices().nth(LETTERS);
    end.map_or_else(
        || text.to_owned(),
        |(end, _)| format!("{}...", &text[..end]),
    )
}
