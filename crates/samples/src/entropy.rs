//! How random some bytes look.

/// Bits per byte from which data is taken to be compressed or encrypted; x86 code has 5.5 to 6.8.
pub(crate) const PACKED_ENTROPY: f64 = 7.2;
/// Bits per byte below which data is taken to be padding: one or two values, over and over.
const PADDING_ENTROPY: f64 = 1.1;
/// An estimate counts so many evenly spaced stretches of so many bytes.
const STRETCHES: usize = 64;
const STRETCH_BYTES: usize = 64;

/// The sum of `p * log2(1 / p)` over the byte values.
pub(crate) fn entropy(counts: &[u64; 256]) -> f64 {
    let total = counts.iter().sum::<u64>() as f64;
    let present = counts.iter().filter(|&&count| count > 0);
    let shares = present.map(|&count| count as f64 / total);
    shares.fold(0.0, |sum, share| sum - share * share.log2())
}

fn estimate(bytes: &[u8]) -> f64 {
    let mut counts = [0; 256];
    for stretch in bytes.chunks((bytes.len() / STRETCHES).max(STRETCH_BYTES)) {
        for &byte in stretch.iter().take(STRETCH_BYTES) {
            counts[usize::from(byte)] += 1;
        }
    }
    entropy(&counts)
}

/// Whether they look compressed or encrypted.
pub(crate) fn is_opaque(bytes: &[u8]) -> bool {
    estimate(bytes) >= PACKED_ENTROPY
}

pub(crate) fn is_padding(bytes: &[u8]) -> bool {
    estimate(bytes) < PADDING_ENTROPY
}
