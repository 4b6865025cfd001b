//! What defines a view.

use malcast_samples::{Sample, Tokens, Wanted};
use xxhash_rust::xxh3::xxh3_64;

use crate::reading::Reading;
use crate::sketch::Sketcher;
use crate::{Content, Feature, Sketch};

/// Strings or names, each with its offset if it has one.
pub(super) type Words<'a> = Box<dyn Iterator<Item = (&'a str, Option<u64>)> + 'a>;
/// Named numbers.
pub(super) type Numbers<'a> = Box<dyn Iterator<Item = (&'a str, f64)> + 'a>;

/// Takes one view from a sample, as any of tokens, words and numbers. It has none unless it says so.
pub(crate) trait Extractor: Sync {
    /// Rises whenever the same sample would give other features. A model records it.
    fn version(&self) -> u32;

    /// The kinds of feature that are computed from it.
    fn features(&self) -> &'static [Feature];

    /// A sample's files must be able to give one of these.
    fn source(&self) -> Wanted;

    /// What to load for its tokens and its sketch.
    fn wanted(&self) -> Wanted {
        self.source()
    }

    fn wanted_for_words(&self) -> Wanted {
        self.wanted()
    }

    fn wanted_for_numbers(&self) -> Wanted {
        self.wanted()
    }

    fn tokens<'a>(&self, _: &'a Sample) -> Option<&'a Tokens> {
        None
    }

    fn words<'a>(&self, _: &'a Sample) -> Words<'a> {
        Box::new(std::iter::empty())
    }

    fn numbers<'a>(&self, _: &'a Sample) -> Numbers<'a> {
        Box::new(std::iter::empty())
    }

    /// Whether the sample has this view, and anything in it.
    fn is_in(&self, reading: &Reading) -> bool {
        let tokens = self.tokens(&reading.sample);
        tokens.is_some_and(|tokens| !tokens.is_empty())
            || names(self, &reading.sample).next().is_some()
    }

    /// The MinHash sketch of its token 4-grams, its words and the names of its numbers.
    fn sketch(&self, reading: &Reading, size: usize) -> Sketch {
        let mut sketcher = Sketcher::new(size);
        if let Some(tokens) = self.tokens(&reading.sample) {
            let hash = |name: &String| word_key(name) as u16;
            let hashes: Vec<u16> = tokens.vocabulary().iter().map(hash).collect();
            for run in tokens.ids().split(|&id| id == Tokens::BREAK) {
                sketcher.push_tokens(run.iter().map(|&id| hashes[usize::from(id)]));
            }
        }
        names(self, &reading.sample).for_each(|name| sketcher.push_key(word_key(name)));
        sketcher.finish()
    }

    /// So many of its tokens in a row are rarely shared by chance.
    fn run_length(&self) -> usize {
        8
    }

    /// Whether it only summarises a sample, so that unrelated samples often agree in it.
    fn is_summary(&self) -> bool {
        false
    }

    /// What one of its words is, as evidence.
    fn word_content(&self, word: String) -> Content {
        Content::String(word)
    }

    /// One of its offsets, for people.
    fn location(&self, offset: u64) -> String {
        if self.has_tokens() {
            format!("token {offset}")
        } else {
            format!("{offset:#x}")
        }
    }

    fn has_tokens(&self) -> bool {
        self.features().contains(&Feature::TokenCounts)
    }
}

/// The names of a view's numbers that are not zero, and its words.
fn names<'a>(
    extractor: &(impl Extractor + ?Sized),
    sample: &'a Sample,
) -> impl Iterator<Item = &'a str> {
    let numbers = extractor.numbers(sample).filter(|&(_, value)| value != 0.0);
    let words = extractor.words(sample).map(|(word, _)| word);
    numbers.map(|(name, _)| name).chain(words)
}

/// The number that a string or a name is counted under.
pub(crate) fn word_key(word: &str) -> u64 {
    xxh3_64(word.as_bytes())
}
