//! One thing that may be counted: a sample or indicator at its first sighting, or an event.

use malcast_feeds::{Family, Kind, Meaning, Namer, Seconds, Tlsh};

use super::columns::Values;

/// Where an item is stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Record {
    /// The id of its first sighting; 0 unless the scan is for a listing.
    Sighting(i64),
    /// The id of its block, and its index there.
    Event(i64, u32),
}

/// Its times are those of the query's zone.
#[derive(Debug, Clone, Copy)]
pub(super) struct Item<'a> {
    pub kind: Kind,
    pub seen: Option<Seconds>,
    /// When it became known, if a source shows that.
    pub reported: Option<Seconds>,
    /// The index, among the sources, of the one that saw it first.
    pub source: usize,
    pub family: Option<&'a Family>,
    pub variant: Option<&'a str>,
    /// As a label gave it; see [`Item::malware_type`].
    pub given_type: Option<&'a str>,
    pub given_severity: Option<&'a str>,
    pub tlsh: Option<Tlsh>,
    /// The index of its only label among the resolved ones. Items with the same index have the same names.
    pub meaning: Option<u32>,
    /// How many it counts as.
    pub weight: u32,
    pub values: Values,
    pub record: Record,
}

impl<'a> Item<'a> {
    #[inline]
    pub fn new(kind: Kind, seen: Option<Seconds>, source: usize, meaning: &'a Meaning) -> Self {
        Self {
            kind,
            seen,
            reported: None,
            source,
            family: meaning.family.as_ref(),
            variant: meaning.variant.as_deref(),
            given_type: meaning.malware_type.as_deref(),
            given_severity: meaning.severity.as_deref(),
            tlsh: None,
            meaning: None,
            weight: 1,
            values: Values::default(),
            record: Record::Sighting(0),
        }
    }

    pub fn malware_type(&self, namer: &Namer) -> Option<&'a str> {
        self.given_type.or_else(|| namer.usual_type(self.family?))
    }

    pub fn severity(&self, namer: &'a Namer) -> Option<&'a str> {
        self.given_severity
            .or_else(|| namer.severity(self.malware_type(namer)?))
    }
}
