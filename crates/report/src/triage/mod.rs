//! The triage page: what needs a person, then every verdict with its evidence.

mod attention;
mod clusters;
mod concern;
mod details;
mod model;
mod verdicts;

use malcast_families::cluster::{ClusteredSample, Clustering};
use malcast_families::{SimilarSample, Summary, UNKNOWN, Verdict};
use malcast_source::Unreadable;

use crate::Error;
use crate::layout::{Page, plural};
use crate::text::Table;
use concern::Concern;

/// All that the triage page shows.
#[derive(Debug, Clone, Copy)]
pub struct Triage<'a> {
    pub verdicts: &'a [Verdict],
    /// The same as rows, which the page saves as CSV.
    pub table: &'a Table,
    /// The training samples most like each sample, in the verdicts' order. It may be empty.
    pub similar: &'a [SimilarSample],
    /// The clusters of the unknown samples, in the verdicts' order; `None` if none were sought.
    pub unknowns: Option<&'a Clustering>,
    pub unreadable: &'a [Unreadable],
    pub model: &'a Summary,
}

/// A verdict, with what the page knows of its sample besides.
struct Entry<'a> {
    verdict: &'a Verdict,
    /// Its place among the verdicts as they were given.
    index: usize,
    concern: Option<Concern>,
    similar: &'a [SimilarSample],
    /// Its membership of a cluster that has other members too.
    member: Option<&'a ClusteredSample>,
}

impl<'a> Triage<'a> {
    /// Those that need a person come first. Two samples can have one name, so clusters and similar
    /// samples are matched in order.
    fn entries(&self) -> Vec<Entry<'a>> {
        let mut members = self.unknowns.iter().flat_map(|it| &it.samples).peekable();
        let mut similar = self
            .similar
            .chunk_by(|one, next| one.rank < next.rank)
            .peekable();
        let has_others = |member: &&ClusteredSample| {
            self.unknowns
                .is_some_and(|it| it.clusters[member.cluster - 1].samples > 1)
        };
        let entry = |(index, verdict): (usize, &'a Verdict)| Entry {
            verdict,
            index,
            concern: Concern::of(verdict),
            similar: similar
                .next_if(|it| it[0].sample == verdict.sample)
                .unwrap_or_default(),
            member: members
                .next_if(|it| verdict.family == UNKNOWN && it.sample == verdict.sample)
                .filter(has_others),
        };
        let mut entries = Vec::from_iter(self.verdicts.iter().enumerate().map(entry));
        entries.sort_by_key(|entry| entry.concern.map_or(usize::MAX, Concern::rank));
        entries
    }
}

/// The verdicts as one HTML file.
pub fn triage_page(triage: &Triage<'_>) -> Result<String, Error> {
    let entries = triage.entries();
    let sections = [
        Some(attention::section(triage, &entries)),
        clusters::section(triage, &entries),
        attention::unreadable(triage.unreadable),
        Some(verdicts::section(triage, &entries)?),
        verdicts::families(&entries),
        Some(model::section(triage.model)),
    ];
    let subtitle = format!(
        "{}, classified by the model {}. Samples are read as data and never run.",
        plural(entries.len(), "sample", "samples"),
        triage.model.model
    );
    Page {
        title: "Triage".into(),
        subtitle,
        sections: sections.into_iter().flatten().collect(),
    }
    .html()
}
