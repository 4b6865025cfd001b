//! Exclusive content that a sample holds, ready to be shown.

use std::cell::LazyCell;

use serde::{Deserialize, Serialize};

use super::{KeyKind, Sampling};
use crate::reading::Reading;
use crate::{Content, Evidence, FamilyId, Holders, View};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Finding {
    pub(crate) family: FamilyId,
    pub(super) view: View,
    pub(super) content: Content,
    pub(super) offset: Option<u64>,
    pub(super) holders: Holders,
}

impl Finding {
    /// In bytes, characters or tokens.
    pub(super) fn length(&self) -> usize {
        match &self.content {
            Content::Bytes(bytes) => bytes.len(),
            Content::String(text) | Content::Import(text) => text.len(),
            Content::Tokens(tokens) => tokens.len(),
            _ => 0,
        }
    }

    /// Whether it is long enough to mean something to a reader.
    pub(crate) fn is_long(&self) -> bool {
        self.length() >= super::runs::GRAM
    }

    fn starts_in(&self, other: &Self) -> bool {
        let into = self
            .offset
            .zip(other.offset)
            .map(|(a, b)| a.wrapping_sub(b));
        self.view == other.view && into.is_some_and(|into| into < other.length() as u64)
    }
}

impl Sampling {
    /// Gives what the key at a position of a sample stands for, and its offset.
    pub(crate) fn contents(
        self,
        reading: &Reading,
    ) -> impl Fn(usize) -> Option<(Content, Option<u64>)> {
        let extractor = self.view.extractor();
        let words = LazyCell::new(move || Vec::from_iter(reading.words(self.view)));
        move |position| match self.kind {
            KeyKind::Bytes => {
                let (run, offset) = reading.held.around(position, 0);
                Some((Content::Bytes(run.bytes), Some(offset)))
            }
            KeyKind::Words => {
                let &(word, offset) = words.get(position)?;
                Some((extractor.word_content(word.to_owned()), offset))
            }
            KeyKind::Tokens => {
                let tokens = reading.tokens(self.view)?;
                let ids = tokens
                    .ids()
                    .get(position..)?
                    .get(..extractor.run_length())?;
                let name = |&id: &u16| tokens.vocabulary()[usize::from(id)].clone();
                Some((
                    Content::Tokens(ids.iter().map(name).collect()),
                    Some(position as u64),
                ))
            }
        }
    }
}

/// The first `limit` findings that overlap no earlier one of those.
pub(crate) fn without_overlaps<'a>(
    all: impl Iterator<Item = &'a Finding>,
    limit: usize,
) -> Vec<&'a Finding> {
    let mut kept: Vec<&Finding> = Vec::new();
    for next in all {
        if kept.len() < limit
            && !kept
                .iter()
                .any(|it| it.starts_in(next) || next.starts_in(it))
        {
            kept.push(next);
        }
    }
    kept
}

/// It weighs the share of the family's samples that hold it.
impl From<&Finding> for Evidence {
    fn from(it: &Finding) -> Self {
        let weight = it.holders.samples as f32 / it.holders.of.max(1) as f32;
        Self {
            holders: Some(it.holders),
            ..Self::new(it.view, it.content.clone(), None, it.offset, weight)
        }
    }
}
