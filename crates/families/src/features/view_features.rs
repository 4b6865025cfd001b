//! The chosen features of one view.

use std::sync::Arc;

use foldhash::HashMap;
use malcast_learn::{Column, Kind};
use serde::{Deserialize, Serialize};

use super::columns::Columns;
use super::group::{FeatureGroup, Input};
use super::{FeatureVector, Transitions, Vocabulary};
use crate::reading::{Reading, Request};
use crate::{Content, Error, View};

/// Turns one view of a sample into a row.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ViewFeatures {
    pub(crate) view: View,
    /// That of the view's extractor when the features were chosen.
    pub(super) extractor_version: u32,
    /// The tokens of the training samples; empty for a view that has none.
    pub(crate) vocabulary: Arc<Vocabulary>,
    pub(super) groups: Vec<FeatureGroup>,
}

impl ViewFeatures {
    pub(super) fn new(view: View, groups: Vec<FeatureGroup>) -> Self {
        Self {
            view,
            extractor_version: view.extractor().version(),
            vocabulary: Arc::default(),
            groups,
        }
    }

    /// What [`row`](Self::row) needs of a sample.
    pub(crate) fn request(&self) -> Result<Request<'_>, Error> {
        let (mut request, extractor) = (Request::of(&[self.view]), self.view.extractor());
        for group in &self.groups {
            request.matcher = request.matcher.or(group.byte_matcher()?);
            match group {
                FeatureGroup::ByteCounts => request.byte_counts = true,
                FeatureGroup::Words(_) => request.wanted |= extractor.wanted_for_words(),
                FeatureGroup::Structure(_) => request.wanted |= extractor.wanted_for_numbers(),
                FeatureGroup::Markov(_) => request = request.and(Transitions::request(self.view)),
                FeatureGroup::BytePatterns(_) => request.holds_bytes = true,
                _ => {}
            }
        }
        Ok(request)
    }

    /// Whether the sample has the view. An executable's opcodes count only if any of them is known,
    /// which they are not for another processor.
    pub(crate) fn apply_to(&self, reading: &Reading) -> bool {
        let code = reading.tokens(self.view).filter(|_| {
            !reading.sample.parts.all.is_empty() || reading.sample.kind.is_executable()
        });
        let is_known = |name: &String| self.vocabulary.number(name).is_some();
        reading.has(self.view) && code.is_none_or(|it| it.vocabulary().iter().any(is_known))
    }

    pub(crate) fn row(&self, reading: &Reading) -> Result<FeatureVector, Error> {
        let tokens = self.vocabulary.translate(reading, self.view);
        let input = Input {
            view: self.view,
            reading,
            tokens: &tokens,
            vocabulary: &self.vocabulary,
        };
        let mut row = FeatureVector::default();
        self.groups
            .iter()
            .try_for_each(|group| group.extend(&mut row, &input))?;
        Ok(row)
    }

    /// What each column stands for, and its kind.
    pub(crate) fn contents(&self) -> Vec<(Content, Kind)> {
        self.groups
            .iter()
            .flat_map(|group| group.columns(self.view, &self.vocabulary))
            .collect()
    }

    /// The columns as learners see them, numbered by group.
    pub(crate) fn columns(&self) -> Vec<Column> {
        let of_group = |(group, feature_set): (&FeatureGroup, u8)| {
            group
                .columns(self.view, &self.vocabulary)
                .into_iter()
                .map(move |(_, kind)| Column { kind, feature_set })
        };
        self.groups
            .iter()
            .zip(0..=u8::MAX)
            .flat_map(of_group)
            .collect()
    }

    /// The features that another has too, and the indices of their columns on each side.
    pub(crate) fn shared_with(&self, other: &Self) -> (Self, [Vec<usize>; 2]) {
        let name = |(content, _): (Content, Kind)| content.heading(self.view);
        let theirs: HashMap<_, _> = other.contents().into_iter().map(name).zip(0..).collect();
        let (mut groups, mut columns, mut start) = (Vec::new(), [Vec::new(), Vec::new()], 0);
        for group in &self.groups {
            let own = group.columns(self.view, &self.vocabulary).into_iter();
            let found = Vec::from_iter(own.map(|it| theirs.get(&name(it)).copied()));
            if let Some(group) = group.only(&Vec::from_iter(found.iter().map(Option::is_some))) {
                groups.push(group);
                let pairs = (start..).zip(&found);
                for (own, other) in pairs.filter_map(|(own, &other)| Some((own, other?))) {
                    columns[0].push(own);
                    columns[1].push(other);
                }
            }
            start += found.len();
        }
        (
            Self {
                groups,
                ..self.clone()
            },
            columns,
        )
    }

    /// Follows the families that were renamed. Each of the `old` names has a `new` one.
    pub(crate) fn rename(&mut self, old: &[String], new: &[String]) {
        for group in &mut self.groups {
            let FeatureGroup::Markov(chains) = group else {
                continue;
            };
            for family in &mut chains.families {
                if let Some(index) = old.iter().position(|it| it == family) {
                    family.clone_from(&new[index]);
                }
            }
        }
    }

    /// Its columns, if it is the view of a table.
    pub(crate) fn table_columns(&self) -> Option<&Columns> {
        match &self.groups[..] {
            [FeatureGroup::Columns(columns)] => Some(columns),
            _ => None,
        }
    }

    /// Whether features from a file can be computed.
    pub(crate) fn is_sound(&self) -> bool {
        let matchers = self
            .groups
            .iter()
            .filter(|group| matches!(group, FeatureGroup::ByteGrams(..)));
        self.groups.len() <= usize::from(u8::MAX)
            && matchers.count() <= 1
            && self.groups.iter().all(|group| group.is_sound(self.view))
            && self.view.extractor().features().is_empty() == self.table_columns().is_some()
    }
}
