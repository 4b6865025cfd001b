//! One sample of a corpus.

use jiff::Timestamp;
use malcast_samples::{Handle, Kind, Platform, Sample};
use serde::{Deserialize, Serialize};

use crate::tables::Label;
use crate::{FamilyId, Sketch, View};

/// A sample on its way into a corpus.
#[derive(Debug, Clone)]
pub struct Labelled {
    pub handle: Handle,
    /// What is known of it already. Its keys are not used.
    pub label: Option<Label>,
}

impl Labelled {
    /// A sample of this family, or of none. A name such as `unknown` or `n/a` is none.
    pub fn new(handle: Handle, family: Option<&str>) -> Self {
        Self {
            handle,
            label: family.map(|family| Label {
                family: Some(family.to_owned()),
                ..Label::default()
            }),
        }
    }
}

/// How a sample's content relates to the bytes of its file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Extraction {
    #[default]
    Whole,
    /// A runtime or an overlay was left out.
    Excerpt,
    /// Some of it was decompressed or decoded.
    Unpacked,
}

impl Extraction {
    pub(crate) fn of(sample: &Sample) -> Self {
        if sample.parts.are_unpacked {
            Self::Unpacked
        } else if sample.is_excerpt {
            Self::Excerpt
        } else {
            Self::Whole
        }
    }
}

/// One sample of a corpus.
#[derive(Debug, Clone)]
pub struct CorpusSample {
    /// Its path or row id.
    pub name: String,
    /// An index in the corpus's families.
    pub family: Option<FamilyId>,
    pub first_seen: Option<Timestamp>,
    /// The group that its label names.
    pub group: Option<String>,
    /// How much it counts in learning, if it was given a weight.
    pub weight: Option<f32>,
    /// The index of the first member with the same content, which may be its own.
    pub original: usize,
    /// A table's row has neither.
    pub sha256: Option<[u8; 32]>,
    pub kind: Option<Kind>,
    pub(crate) platform: Platform,
    /// Whether it is an executable that may be a mere stub.
    pub(crate) is_packed: bool,
    pub(crate) extraction: Extraction,
    /// Its number among the samples given, the unreadable ones included.
    pub(crate) id: usize,
    pub(super) sketches: Vec<(View, Sketch)>,
}

impl CorpusSample {
    /// The views that were read of it and hold something.
    pub fn views(&self) -> impl Iterator<Item = View> {
        self.sketches.iter().map(|&(view, _)| view)
    }

    /// Whether it has no view.
    pub fn is_empty(&self) -> bool {
        self.sketches.is_empty()
    }

    /// Whether it can be learned from: it has a family, and is not empty.
    pub(crate) fn is_trainable(&self) -> bool {
        self.family.is_some() && !self.is_empty()
    }

    /// Whether this is one of its [`views`](Self::views).
    pub fn has(&self, view: View) -> bool {
        self.views().any(|own| own == view)
    }

    /// The sketch of one of its views. That of a table's row is empty.
    pub fn sketch(&self, view: View) -> Option<&Sketch> {
        self.sketches
            .iter()
            .find(|&&(own, _)| own == view)
            .map(|(_, sketch)| sketch)
    }
}
