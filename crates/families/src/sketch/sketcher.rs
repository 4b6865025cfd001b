//! Making a sketch in one reading.

use foldhash::{HashSet, HashSetExt};

use super::Sketch;

/// Odd, so that multiplying by it loses nothing, and the golden ratio's, so that it spreads well.
const SPREAD: u64 = 0x9E37_79B9_7F4A_7C15;
/// Keeps padding, the gram of zeros, from having the lowest hash of all.
const SALT: u32 = 0x5BD1_E995;
/// So many low hashes of bytes are gathered before they are looked at.
const BATCH: usize = 256;
const RECENT_SLOTS: usize = 1 << 12;
const LANES: usize = 32;

/// Collects the lowest hashes of byte 4-grams, token 4-grams and single keys.
pub(crate) struct Sketcher {
    size: usize,
    sketch: Sketch,
    /// The hashes of the sketch, which are in no order until it is finished.
    seen: HashSet<u32>,
    /// Hashes of bytes that were taken lately, once there are any bytes.
    recent: Vec<u32>,
    /// The last bytes of the run so far, at most three.
    tail: Vec<u8>,
}

impl Sketcher {
    pub(crate) fn new(size: usize) -> Self {
        Self {
            size,
            sketch: Sketch {
                hashes: Vec::new(),
                limit: u32::MAX,
            },
            seen: HashSet::with_capacity(2 * size + 1),
            recent: Vec::new(),
            tail: Vec::new(),
        }
    }

    /// Takes bytes that directly follow the previous ones.
    pub(crate) fn push_bytes(&mut self, bytes: &[u8]) {
        // No slot starts with a hash that belongs in it.
        (self.recent).extend(self.recent.len() as u32 + 1..=RECENT_SLOTS as u32);
        let mut seam = std::mem::take(&mut self.tail);
        seam.extend(bytes.iter().take(3));
        self.take_byte_grams(&seam);
        self.take_byte_grams(bytes);
        let last = if bytes.len() > 3 { bytes } else { &seam };
        self.tail = last[last.len().saturating_sub(3)..].to_vec();
    }

    /// Ends a run of bytes.
    pub(crate) fn gap(&mut self) {
        self.tail.clear();
    }

    /// Takes a whole run of tokens, each as a hash of its name.
    pub(crate) fn push_tokens(&mut self, tokens: impl Iterator<Item = u16>) {
        let mut gram = 0u64;
        for token in tokens {
            gram = gram << 16 | u64::from(token);
            self.push_key(gram);
        }
    }

    /// Takes one member of a set.
    #[inline]
    pub(crate) fn push_key(&mut self, key: u64) {
        self.take(key_hash(key));
    }

    /// The same, unless it is left out. That is only asked of a key whose hash is low enough.
    #[inline]
    pub(crate) fn push_key_unless(&mut self, key: u64, is_left_out: impl FnOnce() -> bool) {
        if key_hash(key) <= self.sketch.limit && !is_left_out() {
            self.push_key(key);
        }
    }

    pub(crate) fn finish(mut self) -> Sketch {
        self.trim();
        self.sketch.hashes.sort_unstable();
        self.sketch.hashes.shrink_to_fit();
        self.sketch
    }

    fn take_byte_grams(&mut self, mut bytes: &[u8]) {
        let mut low = [0; BATCH];
        while bytes.len() >= LANES + 3 {
            let (count, mut fresh) = (low_hashes(&mut bytes, self.sketch.limit, &mut low), 0);
            // Code repeats itself, too irregularly for a branch.
            for index in 0..count {
                let hash = low[index];
                let slot = &mut self.recent[hash as usize % RECENT_SLOTS];
                low[fresh] = hash;
                fresh += usize::from(std::mem::replace(slot, hash) != hash);
            }
            low[..fresh].iter().for_each(|&hash| self.take(hash));
        }
        bytes.windows(4).for_each(|gram| self.take(byte_hash(gram)));
    }

    #[inline]
    fn take(&mut self, hash: u32) {
        if hash <= self.sketch.limit && self.seen.insert(hash) {
            self.sketch.hashes.push(hash);
            if self.sketch.hashes.len() > 2 * self.size {
                self.trim();
                self.seen.clear();
                self.seen.extend(&self.sketch.hashes);
            }
        }
    }

    #[cold]
    fn trim(&mut self) {
        let Sketch { hashes, limit } = &mut self.sketch;
        if hashes.len() > self.size {
            *limit = *hashes.select_nth_unstable(self.size).1 - 1;
            hashes.truncate(self.size);
        }
    }
}

/// The hash that stands for a key in a sketch.
#[inline]
pub(crate) fn key_hash(key: u64) -> u32 {
    (key.wrapping_mul(SPREAD) >> 32) as u32
}

/// Takes whole blocks off the bytes until `low` is nearly full of their hashes up to the limit,
/// and says how many it holds. Most blocks have none once the limit has fallen.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1"))]
fn low_hashes(bytes: &mut &[u8], limit: u32, low: &mut [u32; BATCH]) -> usize {
    let mut count = 0;
    while let Some(block) = bytes.first_chunk::<{ LANES + 3 }>()
        && count + LANES <= BATCH
    {
        // Every fourth gram is a word of the block, so four shifted copies hold them all.
        let mut masks = [0u32; LANES / 4];
        for shift in 0..4 {
            for (word, mask) in masks.iter_mut().enumerate() {
                let at = shift + 4 * word;
                *mask |= u32::from(byte_hash(&block[at..]) <= limit) << at;
            }
        }
        let mut mask = masks.iter().fold(0, |all, mask| all | mask);
        while mask != 0 {
            low[count] = byte_hash(&block[mask.trailing_zeros() as usize..]);
            count += 1;
            mask &= mask - 1;
        }
        *bytes = &bytes[LANES..];
    }
    count
}

#[inline(always)]
fn byte_hash(bytes: &[u8]) -> u32 {
    (u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]) ^ SALT)
        .wrapping_mul((SPREAD >> 32) as u32)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn a_sketch_holds_the_lowest_hashes_however_the_bytes_arrive() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        for length in [0, 3, 4, 40, 500, 20_000] {
            let bytes: Vec<u8> = (0..length).map(|_| random.random_range(0..7)).collect();
            let all: BTreeSet<u32> = bytes.windows(4).map(byte_hash).collect();
            let all: Vec<u32> = all.into_iter().collect();
            let expected = Sketch {
                hashes: all.iter().copied().take(64).collect(),
                limit: all.get(64).map_or(u32::MAX, |next| next - 1),
            };
            for piece in [1, 2, 3, 5, 100, 50_000] {
                let mut sketcher = Sketcher::new(64);
                bytes
                    .chunks(piece)
                    .for_each(|piece| sketcher.push_bytes(piece));
                assert_eq!(
                    sketcher.finish(),
                    expected,
                    "{length} bytes in pieces of {piece}"
                );
            }
        }
    }

    #[test]
    fn no_gram_spans_a_gap() {
        let mut sketcher = Sketcher::new(64);
        sketcher.push_bytes(b"abc");
        sketcher.gap();
        sketcher.push_bytes(b"def");
        assert!(sketcher.finish().is_empty());
    }
}
