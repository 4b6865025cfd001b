//! Scores the keys of count tables, from any number of threads.

use std::sync::{Mutex, MutexGuard};

use super::by_family::{CommonRows, FamilyCounts};
use super::lists::List;
use super::top_k::Entry;
use super::{CountTable, Lists, MinCounts, Priority, RowCount, TopK};
use crate::{Rank, Scope};

/// The best keys so far of every list. The order in which tables come does not matter.
pub(crate) struct Ranking<'a> {
    lists: &'a Lists<'a>,
    states: Vec<Mutex<ListState>>,
}

/// A list so far, and the counts that a key needs to enter it.
struct ListState {
    list: List,
    top: TopK,
    needs: MinCounts,
    /// The score that `needs` was worked out for.
    score: u64,
}

impl ListState {
    /// Brings `needs` up to date.
    fn update(&mut self, lists: &Lists<'_>) {
        if self.score != self.top.least_score() {
            self.score = self.top.least_score();
            self.needs = lists.needs(self.list, self.score);
        }
    }

    /// The same list without its entries, for one thread to fill.
    fn empty_copy(&self, k: usize) -> Self {
        Self {
            top: TopK::new(k, self.top.floor()),
            ..*self
        }
    }
}

impl<'a> Ranking<'a> {
    /// `floors` has, for each list, a priority that keys counted earlier already reach `k` times.
    pub fn new(lists: &'a Lists<'a>, floors: impl Iterator<Item = Option<Priority>>) -> Self {
        let state = |(&list, floor)| {
            let top = TopK::new(lists.query.k, floor);
            let score = top.least_score();
            Mutex::new(ListState {
                list,
                top,
                needs: lists.needs(list, score),
                score,
            })
        };
        Self {
            lists,
            states: lists.lists.iter().zip(floors).map(state).collect(),
        }
    }

    /// Ranks keys whose counts are complete.
    pub fn offer(&self, table: &mut CountTable) {
        let k = self.lists.query.k;
        let mut locals: Vec<ListState> = self
            .states
            .iter()
            .map(|state| lock(state).empty_copy(k))
            .collect();
        let any = locals
            .iter()
            .fold(MinCounts::UNREACHABLE, |any, local| any.or(local.needs));
        table.drop_rare(any.inside.min(any.outside));
        if table.keys.is_empty() {
            return;
        }
        let counts = FamilyCounts::new(table, self.lists.labels.sizes.len());
        let mut common = CommonRows::new(&counts, locals.iter().map(|local| local.needs.outside));
        for local in &mut locals {
            let Some(family) = local.list.family else {
                self.offer_overall(&counts, local);
                continue;
            };
            self.offer_to_family(&counts, counts.column(family), local);
            local.update(self.lists);
            self.offer_to_family(
                &counts,
                &common.absent_from(&counts, family, local.needs.outside, k),
                local,
            );
        }
        for (state, local) in self
            .states
            .iter()
            .zip(locals)
            .filter(|(_, local)| !local.top.is_empty())
        {
            let mut state = lock(state);
            state.top.merge(local.top);
            state.update(self.lists);
        }
    }

    pub fn finish(self) -> Vec<TopK> {
        let trimmed = |state: Mutex<ListState>| {
            let mut top = state.into_inner().expect("no thread panicked").top;
            top.trim();
            top
        };
        self.states.into_iter().map(trimmed).collect()
    }

    fn offer_overall(&self, counts: &FamilyCounts<'_>, local: &mut ListState) {
        let ListState { top, needs, .. } = local;
        let Lists { labels, gain, .. } = self.lists;
        let mut within = vec![0; counts.keys.len()];
        for (family, &size) in labels.sizes.iter().enumerate() {
            for held in counts.column(family) {
                within[held.row as usize] += gain.split(held.samples, size);
            }
        }
        for ((&key, &samples), within) in counts.keys.iter().zip(&counts.totals).zip(within) {
            if samples >= needs.inside {
                top.offer(self.entry(key, samples, samples, gain.score(within, samples)));
            }
        }
    }

    fn offer_to_family(&self, counts: &FamilyCounts<'_>, rows: &[RowCount], local: &mut ListState) {
        let ListState {
            list, top, needs, ..
        } = local;
        let gain = &self.lists.gain;
        let size = self.lists.size(*list);
        let markers_only = self.lists.query.scope == Scope::Markers;
        for &RowCount {
            row,
            samples: inside,
        } in rows
        {
            let total = counts.totals[row as usize];
            let outside = total - inside;
            let is_marker =
                u64::from(inside) * u64::from(gain.samples()) > u64::from(total) * u64::from(size);
            if (inside >= needs.inside || outside >= needs.outside) && (is_marker || !markers_only)
            {
                let key = counts.keys[row as usize];
                top.offer(self.entry(key, total, inside, gain.against_rest(inside, outside, size)));
            }
        }
    }

    #[inline]
    fn entry(&self, key: u128, samples: u32, in_family: u32, gain: u64) -> Entry {
        let score = match self.lists.query.rank {
            Rank::Frequency => in_family.into(),
            Rank::Gain => gain,
        };
        Entry {
            priority: Priority { score, key },
            samples,
            in_family,
            gain,
        }
    }
}

fn lock(state: &Mutex<ListState>) -> MutexGuard<'_, ListState> {
    state.lock().expect("no thread panicked")
}
