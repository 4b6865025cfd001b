//! Numbers keys in the order of their first appearance.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use crate::key::Key;

/// A hash table with linear probing. Whether a key is new is as good as random, so unlike a
/// general table it does not branch on that. The hash is seeded, since samples choose the keys.
#[derive(Default)]
pub(super) struct Interner<K> {
    /// A key and one more than its number, or 0 in a free slot.
    slots: Vec<(K, u32)>,
    pub keys: Vec<K>,
    hasher: RandomState,
}

impl<K: Key> Interner<K> {
    /// Slots for each key, which keeps most probes to one step.
    const SLOTS_PER_KEY: usize = 3;

    /// The table grows between batches of so many keys.
    const BATCH: usize = 512;

    /// Numbers `keys` afresh, and replaces `rows` with the number of each.
    pub fn number(&mut self, keys: &[K], rows: &mut Vec<u32>) {
        let expected = self.keys.len().min(keys.len());
        self.keys.clear();
        self.rebuild(expected);
        rows.resize(keys.len(), 0);
        for (keys, rows) in keys.chunks(Self::BATCH).zip(rows.chunks_mut(Self::BATCH)) {
            self.number_batch(keys, rows);
        }
    }

    fn number_batch(&mut self, keys: &[K], rows: &mut [u32]) {
        let mut count = self.keys.len();
        let most = count + keys.len();
        if most * 2 > self.slots.len() {
            self.rebuild(most);
        }
        self.keys.resize(most, K::default());
        let (slots, known) = (&mut self.slots[..], &mut self.keys[..]);
        for (index, &key) in keys.iter().enumerate() {
            let slot = find(slots, &self.hasher, key);
            let is_new = slot.1 == 0;
            known[count] = key;
            count += usize::from(is_new);
            *slot = (
                key,
                std::hint::select_unpredictable(is_new, count as u32, slot.1),
            );
            rows[index] = slot.1 - 1;
        }
        self.keys.truncate(count);
    }

    fn rebuild(&mut self, keys: usize) {
        self.slots.clear();
        self.slots.resize(
            (keys * Self::SLOTS_PER_KEY).next_power_of_two(),
            (K::default(), 0),
        );
        for (row, &key) in (1..).zip(&self.keys) {
            *find(&mut self.slots, &self.hasher, key) = (key, row);
        }
    }
}

#[inline]
fn find<'s, K: Key>(slots: &'s mut [(K, u32)], hasher: &RandomState, key: K) -> &'s mut (K, u32) {
    let mask = slots.len() - 1;
    let mut probe = hasher.hash_one(key) as usize & mask;
    // One comparison, so that the compiler cannot branch on its two reasons to stop.
    while slots[probe].1.min(u32::from(slots[probe].0 != key)) != 0 {
        probe = (probe + 1) & mask;
    }
    &mut slots[probe]
}
