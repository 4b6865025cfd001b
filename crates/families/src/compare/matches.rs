//! What two samples share of one kind of content.

use std::collections::BTreeSet;

use malcast_samples::Tokens;

use super::runs::{Sequence, SharedRun, Stretch};
use super::side::Side;
use super::{Common, Location, SharedContent, Total};
use crate::content::{GRAM, Sampling};
use crate::views::word_key;
use crate::{Content, View};

/// A run of bytes has at least this length, and so many different values, which padding lacks.
const SHORTEST_RUN: usize = 16;
const FEWEST_VALUES: usize = 8;
/// So many bytes or tokens of a run are kept as its content.
const LONGEST_CONTENT: usize = 256;
/// About so many keys are taken from a sample: all of a small one, and the lowest of a large one.
const KEYS: u64 = 1 << 22;

/// All that two samples share of one kind.
pub(super) struct Matches {
    kind: &'static str,
    /// It gives the keys of the matches.
    pub(super) sampling: Sampling,
    sizes: [usize; 2],
    pub(super) all: Vec<SharedItem>,
}

pub(super) struct SharedItem {
    pub(super) shared: SharedContent,
    pub(super) keys: Vec<u64>,
    /// What it adds to the totals.
    amount: usize,
}

impl SharedItem {
    /// Unless it is common already, it becomes so if most of its keys up to a limit are held.
    pub(super) fn mark_if_held(&mut self, limit: u64, is_held: impl Fn(u64) -> bool) {
        let known = || self.keys.iter().filter(|&&key| key <= limit);
        let is_common = || 2 * known().filter(|&&key| is_held(key)).count() > known().count();
        if self.shared.common.is_none() && is_common() {
            self.shared.common = Some(Common::Background);
        }
    }
}

impl Matches {
    fn new(kind: &'static str, sampling: Sampling, sizes: [usize; 2]) -> Self {
        Self {
            kind,
            sampling,
            sizes,
            all: Vec::new(),
        }
    }

    /// Whole strings or imports. The name of an import is not counted among the strings.
    pub(super) fn of_words(kind: &'static str, sampling: Sampling, sides: [&Side; 2]) -> Self {
        let view = sampling.view;
        let [ours, theirs] = sides.map(|side| {
            let mut words = side.words(view);
            if view == View::Bytes {
                side.words(View::Headers)
                    .keys()
                    .for_each(|name| _ = words.remove(name));
            } else if view == View::Headers {
                let strings = side.words(View::Bytes);
                for (name, word) in &mut words {
                    word.offset = strings.get(name).and_then(|it| it.offset);
                }
            }
            words
        });
        let mut matches = Self::new(kind, sampling, [ours.len(), theirs.len()]);
        for (&text, a) in &ours {
            let Some(b) = theirs.get(text) else { continue };
            let shared = SharedContent {
                kind,
                view,
                common: (a.is_runtime || b.is_runtime).then_some(Common::Runtime),
                length: text.chars().count(),
                a: sides[0].locate(a.offset),
                b: sides[1].locate(b.offset),
                content: view.extractor().word_content(text.to_owned()),
            };
            let keys = vec![word_key(text)];
            matches.all.push(SharedItem {
                shared,
                keys,
                amount: 1,
            });
        }
        matches
    }

    pub(super) fn of_bytes(kind: &'static str, sampling: Sampling, sides: [&Side; 2]) -> Self {
        let (mut matches, ours, theirs) =
            Self::of_runs(kind, sampling, sides, sides.map(Side::stretches));
        for run in ours.shared_runs(theirs, SHORTEST_RUN) {
            let mut is_held = [false; 256];
            run.items
                .iter()
                .for_each(|&byte| is_held[usize::from(byte)] = true);
            if is_held.iter().filter(|&&it| it).count() >= FEWEST_VALUES {
                let content = Content::Bytes(start(run.items).to_vec());
                let places = [0, 1].map(|side| sides[side].locate(Some(run.offsets[side])));
                matches.push_run(&ours, &run, GRAM, content, places);
            }
        }
        matches
    }

    /// Runs of opcodes or calls.
    pub(super) fn of_tokens(kind: &'static str, sampling: Sampling, sides: [&Side; 2]) -> Self {
        let tokens = sides.map(|side| side.whole.tokens(sampling.view));
        let names = tokens.iter().flatten().flat_map(|it| it.vocabulary());
        let names = Vec::from_iter(BTreeSet::from_iter(names.map(String::as_str)));
        let number = |name: &str| Some(names.binary_search(&name).ok()? as u32);
        let numbers = tokens.map(|it| it.map(|it| it.translate(number)).unwrap_or_default());
        let stretches = [0, 1].map(|side| between_breaks(tokens[side], &numbers[side]));

        let (mut matches, ours, theirs) = Self::of_runs(kind, sampling, sides, stretches);
        let gram = sampling.view.extractor().run_length();
        for run in ours.shared_runs(theirs, gram) {
            let spelled = start(run.items)
                .iter()
                .map(|&it| names[it as usize].to_owned());
            let places = run.offsets.map(|it| Location {
                offset: Some(it),
                part: None,
            });
            matches.push_run(
                &ours,
                &run,
                gram,
                Content::Tokens(spelled.collect()),
                places,
            );
        }
        matches
    }

    /// No matches yet, and both samples with their keys.
    fn of_runs<'a, T>(
        kind: &'static str,
        sampling: Sampling,
        sides: [&Side; 2],
        stretches: [Vec<Stretch<'a, T>>; 2],
    ) -> (Self, Sequence<'a, T>, Sequence<'a, T>) {
        let sizes: [usize; 2] = stretches
            .each_ref()
            .map(|all| all.iter().map(|it| it.items.len()).sum());
        let limit = u64::MAX / (sizes[0].max(sizes[1]) as u64).div_ceil(KEYS).max(1);
        let sampling = Sampling { limit, ..sampling };
        let sequence = |stretches, side: &Side| Sequence {
            stretches,
            keys: sampling.keys(&side.whole),
        };
        let [ours, theirs] = stretches;
        (
            Self::new(kind, sampling, sizes),
            sequence(ours, sides[0]),
            sequence(theirs, sides[1]),
        )
    }

    /// A key stands for `gram` items.
    fn push_run<T: PartialEq>(
        &mut self,
        ours: &Sequence<'_, T>,
        run: &SharedRun<'_, T>,
        gram: usize,
        content: Content,
        [a, b]: [Location; 2],
    ) {
        let shared = SharedContent {
            kind: self.kind,
            view: self.sampling.view,
            common: run.is_runtime.then_some(Common::Runtime),
            length: run.items.len(),
            a,
            b,
            content,
        };
        let keys = ours
            .keys_at(run.positions.start..run.positions.end + 1 - gram)
            .collect();
        self.all.push(SharedItem {
            shared,
            keys,
            amount: run.items.len(),
        });
    }

    /// The total, and each match in the order of a [`Comparison`](super::Comparison).
    pub(super) fn finish(self) -> (Total, Vec<SharedContent>) {
        let amount = |common| {
            let matches = self.all.iter().filter(|it| it.shared.common == common);
            matches.map(|it| it.amount).sum::<usize>()
        };
        let (runtime, background) = (
            amount(Some(Common::Runtime)),
            amount(Some(Common::Background)),
        );
        let total = Total {
            kind: self.kind,
            a: self.sizes[0],
            b: self.sizes[1],
            shared: amount(None) + runtime + background,
            runtime,
            background,
        };
        let mut shared = Vec::from_iter(self.all.into_iter().map(|it| it.shared));
        shared.sort_by_key(|it| (it.common, usize::MAX - it.length));
        (total, shared)
    }
}

fn start<T>(items: &[T]) -> &[T] {
    &items[..items.len().min(LONGEST_CONTENT)]
}

/// `numbers` has one for each of the tokens' ids.
fn between_breaks<'a>(tokens: Option<&Tokens>, numbers: &'a [u32]) -> Vec<Stretch<'a, u32>> {
    let ids = tokens.map(Tokens::ids).unwrap_or_default();
    let mut next = 0;
    let stretch = |ids: &[u16]| {
        let position = next;
        next += ids.len() + 1;
        Stretch {
            position,
            offset: position as u64,
            items: &numbers[position..][..ids.len()],
            is_runtime: false,
        }
    };
    ids.split(|&id| id == Tokens::BREAK).map(stretch).collect()
}
