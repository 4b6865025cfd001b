//! Choosing the features of one view from labelled samples.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use malcast_grams::{Query, Rank, Ranked, Scope};
use malcast_progress::Progress;

use super::byte_patterns::BytePatterns;
use super::group::FeatureGroup;
use super::markov::MarkovChains;
use super::thinning::without_overlaps;
use super::token_counts::{COUNTED_TOKENS, Pairs};
use super::{GramAlphabet, ViewFeatures, Vocabulary};
use crate::passes::{Items, Job, PatternTokens, Ranking};
use crate::views::word_key;
use crate::{Error, Feature, Partial, Pass, Recipe, Selection, Task, View, Workers};

const OVERALL_K: usize = 500;
/// About how many grams all families have together, and the bounds of one family's share.
const GRAMS: usize = 1400;
const GRAMS_PER_FAMILY: (usize, usize) = (8, 150);
/// A family's list is asked for this many times too long, since overlapping n-grams are dropped from it.
const SURPLUS: usize = 4;
/// Only the largest families get features of their own, and with sketches to fall back on, only
/// those large enough for gain to mean something.
const MOST_FAMILIES: usize = 256;
const FEWEST_SAMPLES: usize = 4;
const MOST_CHAINS: usize = 32;
const MOST_TOKENS: usize = 1 << 16;
const MOST_PAIRS: usize = 1000;
const MOST_NUMBERS: usize = 400;
/// Patterns are mined on an even spread of at most about so many samples.
const MINED_SAMPLES: usize = 1000;
/// So many patterns of each length are grown, up to the longest.
const BEAM: usize = 96;
const LONGEST_PATTERN: usize = 3;

type Gram = Vec<u64>;

/// The samples that have one view, and the means to read them.
pub(crate) struct Selector<'a> {
    view: View,
    recipe: &'a Recipe,
    /// A task's class is its family's index in `featured`; the other families share the next one.
    tasks: Vec<Task>,
    /// The names of the families that get features of their own, the largest first.
    featured: Vec<String>,
    workers: &'a dyn Workers,
    progress: &'a Progress,
}

impl<'a> Selector<'a> {
    /// A task's class is an index in `families`.
    pub(crate) fn new(
        view: View,
        recipe: &'a Recipe,
        mut tasks: Vec<Task>,
        families: &[String],
        workers: &'a dyn Workers,
        progress: &'a Progress,
    ) -> Self {
        let mut sizes: Vec<(usize, usize)> =
            (0..families.len()).map(|family| (family, 0)).collect();
        tasks
            .iter()
            .for_each(|task| sizes[task.class as usize].1 += 1);
        sizes.sort_by_key(|&(_, size)| std::cmp::Reverse(size));
        let (most, fewest) = match recipe.selection {
            Selection::Overall => (usize::MAX, 1),
            Selection::PerFamily if recipe.features.contains(&Feature::Sketches) => {
                (MOST_FAMILIES, FEWEST_SAMPLES)
            }
            Selection::PerFamily => (MOST_FAMILIES, 1),
        };
        let featured: Vec<usize> = sizes
            .iter()
            .take(most)
            .take_while(|&&(_, size)| size >= fewest)
            .map(|&(family, _)| family)
            .collect();
        let mut classes = vec![featured.len() as u32; families.len()];
        featured
            .iter()
            .zip(0..)
            .for_each(|(&family, class)| classes[family] = class);
        tasks
            .iter_mut()
            .for_each(|task| task.class = classes[task.class as usize]);
        let featured = featured
            .into_iter()
            .map(|family| families[family].clone())
            .collect();
        Self {
            view,
            recipe,
            tasks,
            featured,
            workers,
            progress,
        }
    }

    /// Chooses these features, as far as the view gives them.
    pub(crate) fn select(&self, features: &[Feature]) -> Result<ViewFeatures, Error> {
        let mut chosen = ViewFeatures::new(self.view, Vec::new());
        if self.featured.is_empty() {
            return Ok(chosen);
        }
        if self.view.extractor().has_tokens() {
            chosen.vocabulary = Arc::new(self.names(MOST_TOKENS)?);
        }
        for &feature in features.iter().filter(|feature| feature.is_from(self.view)) {
            let groups = self.groups(feature, &chosen.vocabulary)?.into_iter();
            chosen.groups.extend(
                groups.filter(|group| !group.columns(self.view, &chosen.vocabulary).is_empty()),
            );
        }
        Ok(chosen)
    }

    fn groups(
        &self,
        feature: Feature,
        vocabulary: &Arc<Vocabulary>,
    ) -> Result<Vec<FeatureGroup>, Error> {
        let tokens = || Items::Tokens(self.view, vocabulary.clone());
        Ok(match feature {
            Feature::Bytes => vec![FeatureGroup::ByteGrams(
                narrowed(self.grams(Items::Bytes)?, |item| item as u8),
                OnceLock::new(),
            )],
            Feature::ByteCounts => vec![FeatureGroup::ByteCounts],
            Feature::Strings | Feature::Imports => vec![FeatureGroup::Words(self.words()?)],
            Feature::Structure => vec![FeatureGroup::Structure(self.names(MOST_NUMBERS)?)],
            Feature::Opcodes | Feature::Calls => vec![FeatureGroup::TokenGrams(
                narrowed(self.grams(tokens())?, |item| item as u32),
                OnceLock::new(),
            )],
            Feature::TokenCounts => {
                vec![
                    FeatureGroup::TokenCounts,
                    FeatureGroup::PairCounts(self.pairs(tokens())?),
                ]
            }
            Feature::Markov | Feature::ByteMarkov => {
                vec![FeatureGroup::Markov(self.chains(vocabulary)?)]
            }
            Feature::Patterns => {
                let tokens = PatternTokens::OfView(self.view, vocabulary.clone());
                let alphabet = vocabulary.len().min(COUNTED_TOKENS);
                vec![FeatureGroup::Patterns(self.patterns(&tokens, alphabet)?)]
            }
            Feature::BytePatterns => vec![FeatureGroup::BytePatterns(self.byte_patterns()?)],
            Feature::Sketches => Vec::new(),
        })
    }

    /// The length of each list: the recipe's, or this share of the usual one.
    fn k(&self, divisor: usize) -> usize {
        self.recipe.k.unwrap_or(match self.recipe.selection {
            Selection::Overall => OVERALL_K,
            Selection::PerFamily => {
                (GRAMS / self.featured.len()).clamp(GRAMS_PER_FAMILY.0, GRAMS_PER_FAMILY.1)
                    / divisor
            }
        })
    }

    /// One list by gain, or one for each family with features of its own.
    fn lists(
        &self,
        items: Items,
        n: usize,
        k: usize,
        tasks: &[Task],
    ) -> Result<Vec<Vec<Ranked<Gram>>>, Error> {
        let scope = if self.recipe.selection == Selection::Overall {
            Scope::Overall
        } else {
            Scope::Markers
        };
        let mut ranked = self.workers.rank(
            &Ranking {
                items,
                n,
                query: Query {
                    k,
                    rank: Rank::Gain,
                    scope,
                },
            },
            tasks,
            self.progress,
        )?;
        ranked.retain(|entry| entry.family != Some(self.featured.len() as u32));
        Ok(ranked
            .chunk_by(|one, other| one.family == other.family)
            .map(<[_]>::to_vec)
            .collect())
    }

    fn grams(&self, items: Items) -> Result<Vec<Gram>, Error> {
        Ok(distinct(self.gram_lists(items)?.iter().flatten()))
    }

    fn gram_lists(&self, items: Items) -> Result<Vec<Vec<Ranked<Gram>>>, Error> {
        let k = self.k(1);
        if self.recipe.selection == Selection::Overall {
            return self.lists(items, self.recipe.n, k, &self.tasks);
        }
        let lists = self.lists(items, self.recipe.n, k.saturating_mul(SURPLUS), &self.tasks)?;
        let thinned = |list: &Vec<_>| without_overlaps(list).take(k).cloned().collect();
        Ok(lists.iter().map(thinned).collect())
    }

    /// Patterns of the best grams, which the families' lists supply in turn.
    fn byte_patterns(&self) -> Result<BytePatterns, Error> {
        let lists = self.gram_lists(Items::Bytes)?;
        let of_rank = |rank: usize| lists.iter().filter_map(move |list| list.get(rank));
        let mut grams = distinct((0..COUNTED_TOKENS).flat_map(of_rank));
        grams.truncate(COUNTED_TOKENS);
        let alphabet = Arc::new(GramAlphabet::new(narrowed(grams, |item| item as u8)));
        let tokens = PatternTokens::ByteGrams(alphabet.clone());
        Ok(BytePatterns {
            patterns: self.patterns(&tokens, alphabet.grams.len())?,
            alphabet,
        })
    }

    fn words(&self) -> Result<Vocabulary, Error> {
        let keys = distinct(
            self.lists(Items::Words(self.view), 1, self.k(2), &self.tasks)?
                .iter()
                .flatten(),
        )
        .concat();
        let spelled = self
            .run(
                "Naming features",
                Job::Spell(self.view, keys.iter().copied().collect()),
            )?
            .names;
        let mut words: HashMap<u64, String> = spelled
            .into_keys()
            .map(|word| (word_key(&word), word))
            .collect();
        Ok(keys
            .iter()
            .filter_map(|key| words.remove(key))
            .collect::<Vec<_>>()
            .into())
    }

    fn names(&self, limit: usize) -> Result<Vocabulary, Error> {
        Ok(Vocabulary::by_frequency(
            self.run("Listing names", Job::Names(self.view))?.names,
            limit,
        ))
    }

    fn pairs(&self, items: Items) -> Result<Pairs, Error> {
        let query = Query {
            k: MOST_PAIRS,
            rank: Rank::Frequency,
            scope: Scope::Overall,
        };
        let ranked =
            self.workers
                .rank(&Ranking { items, n: 2, query }, &self.tasks, self.progress)?;
        Ok(Pairs::new(
            ranked
                .iter()
                .map(|entry| [entry.gram[0] as u32, entry.gram[1] as u32])
                .collect(),
        ))
    }

    fn chains(&self, vocabulary: &Arc<Vocabulary>) -> Result<MarkovChains, Error> {
        let families: Vec<(u32, String)> = (0..)
            .zip(self.featured.iter().take(MOST_CHAINS).cloned())
            .collect();
        let tasks: Vec<Task> = self
            .tasks
            .iter()
            .map(|task| Task {
                class: task.class.min(families.len() as u32),
                ..task.clone()
            })
            .collect();
        self.progress
            .stage("Counting transitions", tasks.len() as u64);
        let counted = self.workers.run(
            &Pass(Job::Transitions(self.view, vocabulary.clone())),
            &tasks,
            self.progress,
        )?;
        Ok(MarkovChains::new(self.view, &counted.transitions, families))
    }

    /// Grows the best patterns a token at a time, and keeps those that gain more than their prefix.
    fn patterns(&self, tokens: &PatternTokens, alphabet: usize) -> Result<Vec<Vec<u32>>, Error> {
        let tasks = self.spread();
        let mut best = BTreeMap::<Option<u32>, Vec<Ranked<Vec<u32>>>>::new();
        let mut prefixes: Vec<Vec<u32>> = (0..alphabet.min(BEAM) as u32)
            .map(|token| vec![token])
            .collect();
        for _ in 1..LONGEST_PATTERN {
            let items = Items::Extensions {
                tokens: tokens.clone(),
                alphabet,
                prefixes: prefixes.clone(),
            };
            let lists = self.lists(items, 1, self.k(4).saturating_mul(SURPLUS), &tasks)?;
            let pattern = |key: Gram| {
                let (prefix, token) = tokens.extension(key[0], alphabet);
                [&prefixes[prefix][..], &[token]].concat()
            };
            for entry in lists.into_iter().flatten() {
                best.entry(entry.family)
                    .or_default()
                    .push(entry.map(pattern));
            }
            best.values_mut().for_each(keep_informative);
            let length = prefixes.first().map_or(0, Vec::len) + 1;
            let newest = |list| {
                <[Ranked<Vec<u32>>]>::iter(list)
                    .filter(|entry| entry.gram.len() == length)
                    .take(BEAM.div_ceil(best.len()))
            };
            prefixes = distinct(best.values().map(Vec::as_slice).flat_map(newest));
        }
        Ok(distinct(
            best.values().flat_map(|list| list.iter().take(self.k(4))),
        ))
    }

    /// An even share of each class's samples.
    fn spread(&self) -> Vec<Task> {
        let share = (MINED_SAMPLES / self.featured.len()).max(FEWEST_SAMPLES * 4);
        let mut sizes = vec![0; self.featured.len() + 1];
        self.tasks
            .iter()
            .for_each(|task| sizes[task.class as usize] += 1);
        let mut remainder = vec![0; sizes.len()];
        let is_due = |task: &&Task| {
            let class = task.class as usize;
            remainder[class] += share.min(sizes[class]);
            let is_due = remainder[class] >= sizes[class];
            remainder[class] %= sizes[class];
            is_due
        };
        self.tasks.iter().filter(is_due).cloned().collect()
    }

    fn run(&self, stage: &str, job: Job) -> Result<Partial, Error> {
        self.progress.stage(stage, self.tasks.len() as u64);
        self.workers.run(&Pass(job), &self.tasks, self.progress)
    }
}

/// Sorts patterns by gain, and drops each that ends as a better one does or only lengthens it.
fn keep_informative(list: &mut Vec<Ranked<Vec<u32>>>) {
    list.sort_by(|one, other| {
        other
            .gain
            .total_cmp(&one.gain)
            .then(one.gram.len().cmp(&other.gram.len()))
    });
    let (mut better, mut endings) = (BTreeSet::new(), BTreeSet::new());
    list.retain(|entry| {
        let (prefix, last) = entry.gram.split_at(entry.gram.len() - 1);
        let is_new =
            !better.contains(prefix) && endings.insert((last[0], entry.samples, entry.in_family));
        better.insert(entry.gram.clone());
        is_new
    });
}

/// The grams in their order, each once.
fn distinct<'a, G: Ord + Clone + 'a>(entries: impl Iterator<Item = &'a Ranked<G>>) -> Vec<G> {
    let mut seen = BTreeSet::new();
    entries
        .map(|entry| &entry.gram)
        .filter(|&gram| seen.insert(gram))
        .cloned()
        .collect()
}

fn narrowed<T>(grams: Vec<Gram>, narrow: fn(u64) -> T) -> Vec<Vec<T>> {
    grams
        .into_iter()
        .map(|gram| gram.into_iter().map(narrow).collect())
        .collect()
}
