//! Drops most repeats of a gram within a sample.

use super::TILE;
use crate::key::Key;

/// The last key seen in each slot. A repeat that gets through is dropped when it is counted.
pub(crate) struct RecentKeys<K> {
    slots: Vec<K>,
    keys: Box<[K; TILE]>,
    buckets: Box<[u32; TILE]>,
    is_fresh: Vec<u8>,
}

impl<K: Key> RecentKeys<K> {
    pub fn new() -> Self {
        Self {
            slots: Vec::new(),
            keys: Box::new([K::default(); TILE]),
            buckets: Box::new([0; TILE]),
            is_fresh: vec![0; TILE],
        }
    }

    /// Begins a sample, remembering about `keys` keys.
    pub fn reset(&mut self, keys: usize) {
        self.slots.clear();
        self.slots
            .resize(keys.max(2).next_power_of_two(), K::default());
        // An unused slot holds a key that belongs elsewhere: 0 belongs in slot 0, and 1 does not.
        self.slots[0] = K::narrow(1);
    }

    /// Those of a tile's keys that were not seen lately.
    ///
    /// It takes three loops because, in one, each load would wait for the address of the store
    /// before it, which is three times slower.
    #[inline]
    pub fn drop_repeats(&mut self, keys: impl Iterator<Item = K>) -> &[K] {
        let shift = 64 - self.slots.len().ilog2();
        let (kept, buckets) = (&mut *self.keys, &mut *self.buckets);
        let mut count = 0;
        for key in keys {
            (kept[count % TILE], buckets[count % TILE]) = (key, (key.mix() >> shift) as u32);
            count += 1;
        }
        self.exchange(count);
        self.gather(count)
    }

    #[inline(never)]
    fn exchange(&mut self, count: usize) {
        let (keys, buckets) = (&self.keys[..count], &self.buckets[..count]);
        let (slots, is_fresh) = (&mut self.slots[..], &mut self.is_fresh[..count]);
        for position in 0..count {
            let last = std::mem::replace(&mut slots[buckets[position] as usize], keys[position]);
            is_fresh[position] = u8::from(last != keys[position]);
        }
    }

    fn gather(&mut self, count: usize) -> &[K] {
        /// Multiplying by it brings the low bits of eight bytes together in the highest.
        const PACK: u64 = 0x0102_0408_1020_4080;
        let end = count.next_multiple_of(64);
        self.is_fresh[count..end].fill(0);
        let keys = &mut self.keys[..];
        let mut kept = 0;
        for (start, flags) in (0..).step_by(64).zip(self.is_fresh[..end].chunks_exact(64)) {
            let octets = flags
                .chunks_exact(8)
                .map(|octet| u64::read(octet).wrapping_mul(PACK) >> 56);
            let mut mask = octets.rfold(0, |mask, octet| mask << 8 | octet);
            while mask != 0 {
                keys[kept] = keys[start + mask.trailing_zeros() as usize];
                kept += 1;
                mask &= mask - 1;
            }
        }
        &keys[..kept]
    }
}
