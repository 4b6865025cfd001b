//! The part that each sample plays.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use malcast_samples::Handle;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;

use super::peers::{Peers, build_of, is_hidden};
use crate::corpus::Extraction;
use crate::leakage::LeakageGroups;
use crate::{BENIGN, Corpus, CorpusSample, Feature};

pub(super) const FOLDS: usize = 3;
/// Draft `f` is made without fold `f`, so the last is made from all samples.
pub(super) const DRAFTS: usize = FOLDS + 1;

/// A set of one family's exemplars, a bit for each.
pub(super) type ExemplarSet = u64;

/// The positions of the exemplars in a set.
pub(super) fn positions(holders: ExemplarSet) -> impl Iterator<Item = usize> {
    let rest = |&left: &ExemplarSet| Some(left & left.checked_sub(1)?);
    let sets = std::iter::successors(Some(holders), rest).take_while(|&left| left != 0);
    sets.map(|left| left.trailing_zeros() as usize)
}

pub(super) struct Sample<'a> {
    pub(super) handle: &'a Handle,
    pub(super) member: &'a CorpusSample,
    /// An index in [`RuleSamples::families`]; `None` if it is benign.
    pub(super) family: Option<usize>,
    pub(super) fold: usize,
    /// Its index among its family's exemplars, if it is one.
    pub(super) exemplar: Option<usize>,
}

#[derive(Default)]
pub(super) struct Family<'a> {
    pub(super) name: &'a str,
    /// Whether it is to get a rule. If not, it only rules strings out.
    pub(super) is_wanted: bool,
    pub(super) size: usize,
    /// How many of its samples were unpacked.
    pub(super) unpacked: usize,
    /// Whether it has samples in several folds, so that some can be set aside.
    pub(super) has_folds: bool,
    /// Whether other files of their kind test at least half of its samples.
    pub(super) is_tested: bool,
    /// How many other samples are of the kinds of its own.
    pub(super) peers: usize,
    /// The names of its kinds that too few others have.
    pub(super) untested: BTreeSet<String>,
    /// The samples that its strings come from.
    pub(super) exemplars: Vec<usize>,
    /// The exemplars that each draft may use.
    pub(super) sources: [ExemplarSet; DRAFTS],
    /// The exemplars that other files of their kind test.
    tested: ExemplarSet,
}

impl Family<'_> {
    /// Whether a draft may use a window that these exemplars hold. In a tested family it has to
    /// be more than one sample's quirk, and to lie in a kind of file whose libraries are known.
    pub(super) fn is_shared(&self, holders: ExemplarSet, draft: usize) -> bool {
        let (sources, holders) = (self.sources[draft], holders & self.sources[draft]);
        match self.is_tested {
            true => {
                holders.count_ones() >= sources.count_ones().clamp(1, 2)
                    && holders & self.tested != 0
            }
            false => holders != 0,
        }
    }

    /// Whether a draft may be made from one of its samples.
    pub(super) fn may_use(&self, sample: &Sample, draft: usize) -> bool {
        sample.fold != draft || !self.has_folds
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
    pub(super) fn new(corpus: &'a Corpus, is_wanted: &dyn Fn(&str) -> bool, seed: u64) -> Self {
        let mut by_family = vec![Vec::new(); corpus.families().len()];
        let mut seen = HashSet::default();
        let mut members = corpus.labelled();
        members.retain(|&index| {
            let member = &corpus.members()[index];
            member.views().any(|view| Feature::Bytes.is_from(view))
                && seen.insert((member.family, member.original))
        });
        for (&index, group) in members.iter().zip(LeakageGroups::sets_of(corpus, &members)) {
            let member = &corpus.members()[index];
            if let (Some(family), Some(handle)) = (member.family, corpus.handle(index)) {
                by_family[family.index()].push((handle, member, group));
            }
        }
        let mut input = Self::default();
        for (name, mut members) in corpus.families().iter().zip(by_family) {
            members.shuffle(&mut Pcg64::seed_from_u64(seed));
            input.add(name, is_wanted(name), &members);
        }
        let (peers, mut first) = (Peers::of(&input.samples), 0);
        for own in input
            .samples
            .chunk_by_mut(|one, next| one.family == next.family)
        {
            if let Some(index) = own[0].family.filter(|&it| input.families[it].is_wanted) {
                let family = &mut input.families[index];
                family.note_peers(index, own, &peers);
                family.choose_exemplars(first, own, &peers);
            }
            first += own.len();
        }
        input
    }

    /// Deals the members into the folds in turn, but near-duplicates, or a named group, all into one.
    fn add(
        &mut self,
        name: &'a str,
        is_wanted: bool,
        members: &[(&'a Handle, &'a CorpusSample, u32)],
    ) {
        let family = (name != BENIGN).then_some(self.families.len());
        let mut turns = 0..;
        let mut deal = || turns.next().unwrap_or_default() % FOLDS;
        let mut folds_of_groups = HashMap::default();
        for &(handle, member, group) in members {
            let fold = *folds_of_groups.entry(group).or_insert_with(&mut deal);
            self.samples.push(Sample {
                handle,
                member,
                family,
                fold,
                exemplar: None,
            });
        }
        if family.is_none() {
            self.benign = members.len();
            return;
        }
        let unpacked = members
            .iter()
            .filter(|it| it.1.extraction == Extraction::Unpacked);
        self.families.push(Family {
            name,
            is_wanted,
            size: members.len(),
            unpacked: unpacked.count(),
            has_folds: folds_of_groups.len() > 1,
            ..Family::default()
        });
    }
}

impl<'a> Family<'a> {
    fn note_peers(&mut self, index: usize, own: &[Sample<'a>], peers: &Peers<'a>) {
        for build in HashSet::from_iter(own.iter().map(|it| build_of(it.member))) {
            self.peers += peers.count(index, build);
            if !peers.test(build) && !is_hidden(build) {
                let name = format!("{} {}", build.0.runtime, build.0.processor);
                self.untested.insert(name.trim_end().to_owned());
            }
        }
    }

    /// A packed sample is none unless other packed files can rule out its stub. `own` starts at
    /// the index `first`.
    fn choose_exemplars(&mut self, first: usize, own: &mut [Sample<'a>], peers: &Peers<'a>) {
        for (index, sample) in (first..).zip(own) {
            let (build, exemplar) = (build_of(sample.member), self.exemplars.len());
            if exemplar < ExemplarSet::BITS as usize && (peers.test(build) || !is_hidden(build)) {
                sample.exemplar = Some(exemplar);
                self.exemplars.push(index);
                self.tested |= u64::from(peers.test(build)) << exemplar;
                for draft in 0..DRAFTS {
                    self.sources[draft] |= u64::from(self.may_use(sample, draft)) << exemplar;
                }
            }
        }
        self.is_tested = 2 * self.tested.count_ones() as usize >= self.exemplars.len();
    }
}
