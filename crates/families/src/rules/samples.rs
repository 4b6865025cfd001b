//! The part that each sample plays.

use foldhash::{HashMap, HashSet};
use malcast_samples::Handle;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;

use crate::corpus::Extraction;
use crate::leakage::LeakageGroups;
use crate::{BENIGN, Corpus, Feature};

pub(super) const FOLDS: usize = 3;
/// Draft `f` is made without fold `f`, so the last is made from all samples.
pub(super) const DRAFTS: usize = FOLDS + 1;

/// A set of one family's exemplars, a bit for each.
pub(super) type Holders = u64;

/// The positions of the exemplars in a set.
pub(super) fn positions(holders: Holders) -> impl Iterator<Item = usize> {
    let rest = |&left: &Holders| Some(left & left.checked_sub(1)?);
    let sets = std::iter::successors(Some(holders), rest).take_while(|&left| left != 0);
    sets.map(|left| left.trailing_zeros() as usize)
}

pub(super) struct Sample<'a> {
    pub(super) handle: &'a Handle,
    /// Its file as it lies, which is what YARA scans, where that is not the same.
    pub(super) file: Option<Handle>,
    /// An index in [`RuleSamples::families`]; `None` if it is benign.
    pub(super) family: Option<usize>,
    pub(super) fold: usize,
    /// Its index among its family's exemplars, if it is one.
    pub(super) exemplar: Option<usize>,
}

pub(super) struct Family<'a> {
    pub(super) name: &'a str,
    pub(super) size: usize,
    /// How many of its samples were unpacked.
    pub(super) unpacked: usize,
    /// The samples that its strings come from; none if it has too few to test a rule.
    pub(super) exemplars: Vec<usize>,
    /// The exemplars that each draft may use.
    pub(super) sources: [Holders; DRAFTS],
}

impl Family<'_> {
    /// Whether a window that these exemplars hold is more to a draft than one sample's quirk.
    pub(super) fn is_shared(&self, holders: Holders, draft: usize) -> bool {
        let sources = self.sources[draft];
        (holders & sources).count_ones() >= sources.count_ones().clamp(1, 2)
    }
}

/// The labelled samples that have bytes, each file once in its family.
#[derive(Default)]
pub(super) struct RuleSamples<'a> {
    pub(super) samples: Vec<Sample<'a>>,
    pub(super) families: Vec<Family<'a>>,
    pub(super) benign: usize,
}

impl<'a> RuleSamples<'a> {
    pub(super) fn new(corpus: &'a Corpus, seed: u64) -> Self {
        let mut by_family = vec![Vec::new(); corpus.families().len()];
        let mut seen = HashSet::default();
        let mut members = corpus.labelled();
        members.retain(|&index| {
            let member = &corpus.members()[index];
            member.views().any(|view| Feature::Bytes.is_from(view))
                && seen.insert((member.family, member.original))
        });
        for (&index, group) in members.iter().zip(LeakageGroups::sets_of(corpus, &members)) {
            if let (Some(family), Some(handle)) =
                (corpus.members()[index].family, corpus.handle(index))
            {
                by_family[family.index()].push((handle, group, corpus.members()[index].extraction));
            }
        }
        let mut input = Self::default();
        for (name, mut members) in corpus.families().iter().zip(by_family) {
            members.shuffle(&mut Pcg64::seed_from_u64(seed));
            input.add(name, &members);
        }
        input
    }

    /// Deals the members into the folds in turn, but near-duplicates, or a named group, all into one.
    fn add(&mut self, name: &'a str, members: &[(&'a Handle, u32, Extraction)]) {
        let family = (name != BENIGN).then_some(self.families.len());
        let first = self.samples.len();
        let mut turns = 0..;
        let mut deal = || turns.next().unwrap_or_default() % FOLDS;
        let mut folds_of_groups = HashMap::default();
        for &(handle, group, extraction) in members {
            let fold = *folds_of_groups.entry(group).or_insert_with(&mut deal);
            self.samples.push(Sample {
                handle,
                file: (extraction != Extraction::Whole).then(|| handle.as_it_lies()),
                family,
                fold,
                exemplar: None,
            });
        }
        if family.is_none() {
            self.benign = members.len();
            return;
        }

        let own = &mut self.samples[first..];
        let is_testable = own.iter().any(|sample| sample.fold != 0);
        let count = if is_testable {
            own.len().min(Holders::BITS as usize)
        } else {
            0
        };
        let mut sources = [0; DRAFTS];
        for (index, sample) in own[..count].iter_mut().enumerate() {
            sample.exemplar = Some(index);
            for draft in (0..DRAFTS).filter(|&draft| draft != sample.fold) {
                sources[draft] |= 1 << index;
            }
        }
        let (size, exemplars) = (members.len(), (first..first + count).collect());
        self.families.push(Family {
            name,
            size,
            unpacked: members
                .iter()
                .filter(|it| it.2 == Extraction::Unpacked)
                .count(),
            exemplars,
            sources,
        });
    }
}
