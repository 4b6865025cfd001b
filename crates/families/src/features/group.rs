//! The chosen features of one kind.

use std::sync::{Arc, OnceLock};

use malcast_grams::{ByteMatcher, Hit, TokenMatcher};
use malcast_learn::Kind;
use serde::{Deserialize, Serialize};

use super::byte_patterns::BytePatterns;
use super::columns::Columns;
use super::markov::MarkovChains;
use super::token_counts::{self, COUNTED_TOKENS, Pairs};
use super::{ByteCounts, GramAlphabet, Occurrences, Transitions, Vocabulary};
use crate::file::stored;
use crate::reading::Reading;
use crate::{Content, Error, Feature, View};

/// Columns that are computed together. It is serialised only to reach a cluster's workers.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum FeatureGroup {
    ByteGrams(Vec<Vec<u8>>, #[serde(skip)] OnceLock<ByteMatcher>),
    ByteCounts,
    /// Strings, or imports.
    Words(Vocabulary),
    Structure(Vocabulary),
    TokenGrams(Vec<Vec<u32>>, #[serde(skip)] OnceLock<TokenMatcher>),
    TokenCounts,
    PairCounts(Pairs),
    Markov(MarkovChains),
    Patterns(Vec<Vec<u32>>),
    BytePatterns(BytePatterns),
    Columns(Columns),
}

/// A sample's values in one view.
#[derive(Debug, Clone, Default)]
pub(crate) struct FeatureVector {
    pub(crate) values: Vec<f32>,
    /// For the columns that stand somewhere, where: a byte's offset or a token's index.
    pub(crate) offsets: Vec<(usize, u64)>,
}

impl FeatureVector {
    /// Adds `width` booleans, true for those found.
    fn mark(&mut self, width: usize, found: impl Iterator<Item = (usize, Option<u64>)>) {
        let start = self.values.len();
        self.values.resize(start + width, 0.0);
        for (index, offset) in found {
            if std::mem::replace(&mut self.values[start + index], 1.0) == 0.0 {
                self.offsets
                    .extend(offset.map(|offset| (start + index, offset)));
            }
        }
    }

    fn mark_hits(&mut self, width: usize, hits: &[Hit]) {
        self.mark(width, hits.iter().map(|hit| (hit.gram, Some(hit.offset))));
    }
}

/// A sample as the groups of one view see it.
pub(super) struct Input<'a> {
    pub(super) view: View,
    pub(super) reading: &'a Reading,
    pub(super) tokens: &'a [u32],
    pub(super) vocabulary: &'a Vocabulary,
}

impl FeatureGroup {
    /// Adds its values to a row.
    pub(super) fn extend(&self, row: &mut FeatureVector, input: &Input<'_>) -> Result<(), Error> {
        let Input {
            view,
            reading,
            tokens,
            vocabulary,
        } = *input;
        match self {
            Self::ByteGrams(grams, _) => row.mark_hits(grams.len(), &reading.hits),
            Self::ByteCounts => row.values.extend(&reading.byte_counts),
            Self::Words(words) => {
                let found = reading
                    .words(view)
                    .filter_map(|(word, offset)| Some((words.number(word)? as usize, offset)));
                row.mark(words.len(), found);
            }
            Self::Structure(names) => {
                let mut values = vec![0.0; names.len()];
                let known = reading
                    .numbers(view)
                    .filter_map(|(name, value)| Some((names.number(name)?, value)));
                known.for_each(|(index, value)| values[index as usize] = value as f32);
                row.values.extend(values);
            }
            Self::TokenGrams(grams, matcher) => row.mark_hits(
                grams.len(),
                &built(matcher, || TokenMatcher::new(grams))?.find(tokens),
            ),
            Self::TokenCounts => row.values.extend(token_counts::singles(
                tokens,
                vocabulary.len().min(COUNTED_TOKENS),
            )),
            Self::PairCounts(pairs) => row.values.extend(pairs.counts(tokens)),
            Self::Markov(chains) => row
                .values
                .extend(chains.margins(&Transitions::of(view, reading, tokens))),
            Self::Patterns(patterns) => {
                let occurrences = Occurrences::new(tokens, vocabulary.len().min(COUNTED_TOKENS));
                let found = patterns.iter().enumerate().filter_map(|(index, pattern)| {
                    Some((index, Some(occurrences.find(pattern)? as u64)))
                });
                row.mark(patterns.len(), found);
            }
            Self::BytePatterns(it) => row.mark(it.patterns.len(), it.find(&reading.held)),
            Self::Columns(_) => {}
        }
        Ok(())
    }

    /// What finds its grams among streamed bytes.
    pub(super) fn byte_matcher(&self) -> Result<Option<&ByteMatcher>, Error> {
        match self {
            Self::ByteGrams(grams, matcher) => built(matcher, || ByteMatcher::new(grams)).map(Some),
            _ => Ok(None),
        }
    }

    /// What each column stands for, and its kind.
    pub(super) fn columns(&self, view: View, vocabulary: &Vocabulary) -> Vec<(Content, Kind)> {
        fn each<T>(
            items: impl IntoIterator<Item = T>,
            kind: Kind,
            content: impl Fn(T) -> Content,
        ) -> Vec<(Content, Kind)> {
            Vec::from_iter(items.into_iter().map(|item| (content(item), kind)))
        }
        let statistics = |names: Vec<String>| each(names, Kind::Numeric, Content::Statistic);
        match self {
            Self::ByteGrams(grams, _) => each(grams.clone(), Kind::Boolean, Content::Bytes),
            Self::ByteCounts => statistics(ByteCounts::names()),
            Self::Words(words) => each(words.names(), Kind::Boolean, |word| {
                view.extractor().word_content(word.clone())
            }),
            Self::Structure(names) => {
                each(names.names().to_vec(), Kind::Numeric, Content::Structure)
            }
            Self::TokenGrams(grams, _) => each(grams, Kind::Boolean, |gram| {
                Content::Tokens(vocabulary.spell(gram))
            }),
            Self::TokenCounts => statistics(token_counts::single_names(vocabulary)),
            Self::PairCounts(pairs) => each(&pairs.pairs, Kind::Numeric, |pair| {
                Content::Statistic(format!(
                    "count of {}",
                    vocabulary.spell(pair).join(" then ")
                ))
            }),
            Self::Markov(chains) => each(&chains.families, Kind::Numeric, |family| {
                Content::Statistic(format!("chain of {family}"))
            }),
            Self::Patterns(patterns) => each(patterns, Kind::Boolean, |pattern| {
                Content::Pattern(vocabulary.spell(pattern))
            }),
            Self::BytePatterns(it) => each(&it.patterns, Kind::Boolean, |pattern| {
                Content::Pattern(it.spell(pattern))
            }),
            Self::Columns(Columns(columns)) => {
                let column = |(name, kind): &(String, Kind)| (Content::Column(name.clone()), *kind);
                columns.iter().map(column).collect()
            }
        }
    }

    /// The same with only some of its columns, if it has any and they can be computed alone. The
    /// values of a Markov chain or a byte pattern differ from model to model, whatever its name.
    pub(super) fn only(&self, is_kept: &[bool]) -> Option<Self> {
        fn kept<T: Clone>(items: &[T], is_kept: &[bool]) -> Vec<T> {
            let kept = items.iter().zip(is_kept).filter(|it| *it.1);
            kept.map(|it| it.0.clone()).collect()
        }
        let group = match self {
            Self::ByteGrams(grams, _) => Self::ByteGrams(kept(grams, is_kept), OnceLock::new()),
            Self::Words(words) => Self::Words(kept(words.names(), is_kept).into()),
            Self::Structure(names) => Self::Structure(kept(names.names(), is_kept).into()),
            Self::TokenGrams(grams, _) => Self::TokenGrams(kept(grams, is_kept), OnceLock::new()),
            Self::PairCounts(pairs) => Self::PairCounts(Pairs::new(kept(&pairs.pairs, is_kept))),
            Self::Patterns(patterns) => Self::Patterns(kept(patterns, is_kept)),
            Self::Columns(columns) => Self::Columns(Columns(kept(&columns.0, is_kept))),
            Self::ByteCounts | Self::TokenCounts if !is_kept.contains(&false) => self.clone(),
            Self::ByteCounts | Self::TokenCounts | Self::Markov(_) | Self::BytePatterns(_) => {
                return None;
            }
        };
        is_kept.contains(&true).then_some(group)
    }

    /// Which of a view's features it holds; a table's columns are none.
    pub(super) fn feature(&self, view: View) -> Option<Feature> {
        let candidates: &[Feature] = match self {
            Self::ByteGrams(..) => &[Feature::Bytes],
            Self::ByteCounts => &[Feature::ByteCounts],
            Self::Words(_) => &[Feature::Strings, Feature::Imports],
            Self::Structure(_) => &[Feature::Structure],
            Self::TokenGrams(..) => &[Feature::Opcodes, Feature::Calls],
            Self::TokenCounts | Self::PairCounts(_) => &[Feature::TokenCounts],
            Self::Markov(_) => &[Feature::Markov, Feature::ByteMarkov],
            Self::BytePatterns(_) => &[Feature::BytePatterns],
            Self::Patterns(_) => &[Feature::Patterns],
            Self::Columns(_) => &[],
        };
        candidates.iter().copied().find(|it| it.is_from(view))
    }

    pub(super) fn to_stored(&self) -> stored::FeatureGroup {
        use stored::FeatureGroup::*;
        let column = |(name, kind): &(String, Kind)| (name.clone(), (*kind).into());
        match self {
            Self::ByteGrams(grams, _) => ByteGrams(grams.clone()),
            Self::ByteCounts => ByteCounts,
            Self::Words(words) => Words(words.names().to_vec()),
            Self::Structure(names) => Structure(names.names().to_vec()),
            Self::TokenGrams(grams, _) => TokenGrams(grams.clone()),
            Self::TokenCounts => TokenCounts,
            Self::PairCounts(pairs) => PairCounts(pairs.pairs.clone()),
            Self::Markov(chains) => Markov(chains.families.clone(), chains.costs.clone()),
            Self::Patterns(patterns) => Patterns(patterns.clone()),
            Self::BytePatterns(it) => BytePatterns(it.alphabet.grams.clone(), it.patterns.clone()),
            Self::Columns(columns) => Columns(columns.0.iter().map(column).collect()),
        }
    }

    pub(super) fn from_stored(group: stored::FeatureGroup) -> Self {
        use stored::FeatureGroup as Stored;
        let column = |(name, kind)| (name, Kind::from(kind));
        match group {
            Stored::ByteGrams(grams) => Self::ByteGrams(grams, OnceLock::new()),
            Stored::ByteCounts => Self::ByteCounts,
            Stored::Words(words) => Self::Words(words.into()),
            Stored::Structure(names) => Self::Structure(names.into()),
            Stored::TokenGrams(grams) => Self::TokenGrams(grams, OnceLock::new()),
            Stored::TokenCounts => Self::TokenCounts,
            Stored::PairCounts(pairs) => Self::PairCounts(Pairs::new(pairs)),
            Stored::Markov(families, costs) => Self::Markov(MarkovChains { families, costs }),
            Stored::Patterns(patterns) => Self::Patterns(patterns),
            Stored::BytePatterns(grams, patterns) => Self::BytePatterns(BytePatterns {
                alphabet: Arc::new(GramAlphabet::new(grams)),
                patterns,
            }),
            Stored::Columns(all) => Self::Columns(Columns(all.into_iter().map(column).collect())),
        }
    }

    /// Whether a group from a file belongs in this view, and can be computed.
    pub(super) fn is_sound(&self, view: View) -> bool {
        match self {
            Self::Columns(_) => view.extractor().features().is_empty(),
            Self::Markov(chains) if !chains.is_sound(view) => false,
            Self::BytePatterns(patterns) if !patterns.is_sound() => false,
            _ => self.feature(view).is_some(),
        }
    }
}

fn built<M>(
    matcher: &OnceLock<M>,
    build: impl FnOnce() -> Result<M, malcast_grams::Error>,
) -> Result<&M, Error> {
    if let Some(matcher) = matcher.get() {
        return Ok(matcher);
    }
    let new = build()?;
    Ok(matcher.get_or_init(|| new))
}
