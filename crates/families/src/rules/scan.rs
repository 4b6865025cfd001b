//! Looking for every string of every draft in every sample, as a scanner would.

use std::collections::BTreeMap;

use aho_corasick::AhoCorasick;
use malcast_progress::Progress;
use malcast_samples::{Handle, Piece, Sample, Wanted};
use rayon::prelude::*;

use super::grow::Draft;
use super::guard::{HEAD, Shape};
use super::pattern::{LONGEST, Pattern};
use super::samples::{DRAFTS, FOLDS, RuleSamples};
use super::threshold::LOWEST;
use super::variants::MOST_VARIANTS;
use crate::Error;
use crate::corpus::Extraction;

const BLOCK: usize = 64 << 10;

/// For each variant, a bit for each of its strings.
pub(super) type Held = [u64; MOST_VARIANTS];

/// A file that holds several strings of a draft.
pub(super) struct FileMatch {
    pub(super) sample: usize,
    /// The rule, or the trial that the sample was set aside from.
    pub(super) draft: usize,
    /// Whether it is the sample's unpacked content, and not its file.
    pub(super) is_unpacked: bool,
    pub(super) shape: Shape,
    pub(super) held: Held,
}

/// The findings of each family's drafts, in the order of the samples.
pub(super) fn scan(
    input: &RuleSamples,
    drafts: &[[Draft; DRAFTS]],
    progress: &Progress,
) -> Result<Vec<Vec<FileMatch>>, Error> {
    let scanner = Scanner::new(drafts);
    progress.stage("Testing rules", input.samples.len() as u64);
    let found = input.samples.par_iter().enumerate().map(|(index, sample)| {
        let (file, mut findings) = (sample.handle.without_unwrapping(), Vec::new());
        let content = (sample.member.extraction == Extraction::Unpacked).then_some(sample.handle);
        for handle in [&file].into_iter().chain(content) {
            let (held, shape) = scanner.scan(handle, sample.fold)?;
            let several = held
                .into_iter()
                .filter(|(_, held)| held.iter().any(|it| it.count_ones() as usize >= LOWEST));
            findings.extend(several.map(|((family, draft), held)| {
                let (is_unpacked, shape) = (handle.unwraps(), shape.clone());
                (
                    family,
                    FileMatch {
                        sample: index,
                        draft,
                        is_unpacked,
                        shape,
                        held,
                    },
                )
            }));
        }
        progress.advance(1)?;
        Ok(findings)
    });
    let mut by_family = Vec::from_iter(drafts.iter().map(|_| Vec::new()));
    for (family, finding) in found
        .collect::<Result<Vec<_>, Error>>()?
        .into_iter()
        .flatten()
    {
        by_family[family].push(finding);
    }
    Ok(by_family)
}

/// A string, and which it is.
struct Target<'a> {
    pattern: &'a Pattern,
    /// Where its anchor starts in it.
    lead: usize,
    family: usize,
    draft: usize,
    variant: usize,
    index: usize,
}

/// What a file holds, by family and draft.
type Holdings = BTreeMap<(usize, usize), Held>;

struct Scanner<'a> {
    anchors: AhoCorasick,
    /// By anchor.
    targets: Vec<Vec<Target<'a>>>,
}

impl<'a> Scanner<'a> {
    fn new(drafts: &'a [[Draft; DRAFTS]]) -> Self {
        let mut by_anchor = BTreeMap::<Vec<u8>, Vec<Target>>::new();
        for (family, drafts) in drafts.iter().enumerate() {
            for (draft, variants) in drafts.iter().enumerate() {
                for (variant, patterns) in variants.iter().enumerate() {
                    for (index, pattern) in patterns.iter().enumerate() {
                        let anchor = pattern.anchor();
                        let lead = anchor.start;
                        let bytes = pattern.0[anchor].iter().flatten().copied().collect();
                        let target = Target {
                            pattern,
                            lead,
                            family,
                            draft,
                            variant,
                            index,
                        };
                        by_anchor.entry(bytes).or_default().push(target);
                    }
                }
            }
        }
        Self {
            anchors: AhoCorasick::new(by_anchor.keys())
                .expect("the strings have fewer than 2^31 bytes, or memory had run out before"),
            targets: by_anchor.into_values().collect(),
        }
    }

    /// What a sample holds of the rules, and of the trials made without its fold.
    fn scan(&self, handle: &Handle, fold: usize) -> Result<(Holdings, Shape), Error> {
        let (mut held, mut block) = (Holdings::new(), Vec::new());
        let (mut head, mut size) = (Vec::new(), 0);
        let sample = handle.load_streaming(Wanted::empty(), &mut |piece| match piece {
            Piece::Bytes(bytes) => {
                head.extend(bytes.iter().take(HEAD - head.len()));
                size += bytes.len() as u64;
                block.extend_from_slice(bytes);
                if block.len() >= BLOCK {
                    self.search(&block, fold, &mut held);
                    block.drain(..block.len() - LONGEST);
                }
            }
            Piece::Gap { .. } => {
                self.search(&block, fold, &mut held);
                block.clear();
            }
        })?;
        self.search(&block, fold, &mut held);
        let Sample { kind, parts, .. } = sample;
        let shape = match parts.content().max_by_key(|it| it.size) {
            Some(largest) => Shape::of_part(largest.kind, largest.size),
            None => Shape { kind, head, size },
        };
        Ok((held, shape))
    }

    fn search(&self, block: &[u8], fold: usize, held: &mut Holdings) {
        for found in self.anchors.find_overlapping_iter(block) {
            for target in &self.targets[found.pattern().as_usize()] {
                if [fold, FOLDS].contains(&target.draft)
                    && let Some(start) = found.start().checked_sub(target.lead)
                    && target.pattern.starts(&block[start..])
                {
                    let variants = held.entry((target.family, target.draft)).or_default();
                    variants[target.variant] |= 1 << target.index;
                }
            }
        }
    }
}
