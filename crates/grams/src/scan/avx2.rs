//! Hashing and filtering for x86-64 CPUs with AVX2: eight grams a step.

use std::arch::x86_64::*;

use super::prefilter::FACTORS;
use super::{FirstByte, HashTest, Positions, Prefilter, RepeatFilter, TILE};

/// For each set of lanes, their numbers, packed to the front.
static LANES: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut mask = 0;
    while mask < 256 {
        let (mut lane, mut used) = (0, 0);
        while lane < 8 {
            table[mask][used] = lane as u8;
            used += mask >> lane & 1;
            lane += 1;
        }
        mask += 1;
    }
    table
};

/// For each `n`, the shuffles that take the low and the high four bytes of eight grams.
static SHUFFLES: [[[i8; 32]; 2]; 9] = {
    let mut table = [[[-1; 32]; 2]; 9];
    let mut n = 1;
    while n <= 8 {
        let mut index = 0;
        while index < 8 * n {
            let (lane, byte) = (index / n, index % n);
            table[n][byte / 4][lane * 4 + byte % 4] = (lane + n - 1 - byte) as i8;
            index += 1;
        }
        n += 1;
    }
    table
};

/// Calls `step` for each eight grams but the last few of a tile, with their start, their bytes and
/// their hashes. Steps that only repeat the one before, as in padding, are left out. Gives how many
/// grams it covered.
#[inline]
#[target_feature(enable = "avx2")]
fn each_step(tile: &[u8], n: usize, mut step: impl FnMut(usize, __m128i, __m256i)) -> usize {
    let [low, high] = SHUFFLES[n].each_ref().map(|shuffle| {
        // SAFETY: a shuffle is 32 bytes long.
        unsafe { _mm256_loadu_si256(shuffle.as_ptr().cast()) }
    });
    let factors = FACTORS.map(|factor| _mm256_set1_epi32(factor as i32));
    let mut start = 0;
    let mut previous = _mm_set1_epi8(!tile[0] as i8);
    while let Some(window) = tile.get(start..start + 16) {
        // SAFETY: the window is 16 bytes long.
        let window = unsafe { _mm_loadu_si128(window.as_ptr().cast()) };
        if _mm_movemask_epi8(_mm_cmpeq_epi8(window, previous)) != 0xffff {
            let bytes = _mm256_broadcastsi128_si256(window);
            let mut hashes = _mm256_mullo_epi32(_mm256_shuffle_epi8(bytes, low), factors[0]);
            if n > 4 {
                let upper = _mm256_mullo_epi32(_mm256_shuffle_epi8(bytes, high), factors[1]);
                hashes = _mm256_add_epi32(hashes, upper);
            }
            step(start, window, hashes);
        }
        previous = window;
        start += 8;
    }
    start
}

#[inline]
#[target_feature(enable = "avx2")]
fn store(numbers: &mut Positions, position: usize, vector: __m256i) {
    // SAFETY: the slice is eight numbers long.
    unsafe { _mm256_storeu_si256(numbers[position..position + 8].as_mut_ptr().cast(), vector) }
}

#[target_feature(enable = "avx2")]
pub(super) fn hash_tile(tile: &[u8], n: usize, hashes: &mut Positions) -> (usize, usize) {
    let mut count = 0;
    let covered = each_step(tile, n, |_, _, eight| {
        store(hashes, count, eight);
        count += 8;
    });
    (covered, count)
}

#[target_feature(enable = "avx2,popcnt")]
pub(super) fn prefilter(
    prefilter: &Prefilter<'_>,
    tile: &[u8],
    positions: &mut Positions,
) -> (usize, usize) {
    let splat = |value: u32| _mm256_set1_epi32(value as i32);
    match prefilter.test {
        HashTest::Filter(filter) => {
            assert!((5..=32).contains(&filter.bits()));
            let (words, shift) = (filter.bytes.as_ptr().cast(), splat(32 - filter.bits()));
            prefilter_by(prefilter, tile, positions, |hashes| {
                let buckets = _mm256_srlv_epi32(hashes, shift);
                // SAFETY: a bucket is below 2^bits, and the filter has at least 2^bits / 32 words.
                let words =
                    unsafe { _mm256_i32gather_epi32::<4>(words, _mm256_srli_epi32::<5>(buckets)) };
                _mm256_sllv_epi32(words, _mm256_andnot_si256(buckets, splat(31)))
            })
        }
        HashTest::RepeatFilter(repeats) => {
            let (words, shift) = (repeats.words.as_ptr().cast(), repeats.rest_bits());
            prefilter_by(prefilter, tile, positions, |hashes| {
                // SAFETY: what the shift leaves of a hash is below the number of words.
                let words = unsafe {
                    _mm256_i32gather_epi32::<4>(words, _mm256_srlv_epi32(hashes, splat(shift)))
                };
                let rest = _mm256_and_si256(hashes, splat((1 << shift) - 1));
                let is_repeat =
                    _mm256_cmpeq_epi32(_mm256_and_si256(words, splat(RepeatFilter::UNUSED)), rest);
                let wanted = _mm256_sllv_epi32(words, _mm256_srlv_epi32(rest, splat(shift - 4)));
                _mm256_andnot_si256(is_repeat, wanted)
            })
        }
    }
}

/// `test` sets the sign of the lanes whose hashes pass. All are tested before any is packed, since
/// a store whose address depends on one test would hold up the next.
#[inline]
#[target_feature(enable = "avx2,popcnt")]
fn prefilter_by(
    prefilter: &Prefilter<'_>,
    tile: &[u8],
    positions: &mut Positions,
    test: impl Fn(__m256i) -> __m256i,
) -> (usize, usize) {
    let first_byte = prefilter.first_byte;
    let mut masks = [0u8; TILE / 8];
    let covered = each_step(tile, prefilter.n, |start, window, hashes| {
        let passed = _mm256_movemask_ps(_mm256_castsi256_ps(test(hashes))) as u8;
        let zeros = || _mm_movemask_epi8(_mm_cmpeq_epi8(window, _mm_setzero_si128())) as u8;
        masks[start / 8] = match first_byte {
            FirstByte::Any => passed,
            FirstByte::Zero => passed & zeros(),
            FirstByte::NotZero => passed & !zeros(),
        };
    });
    let mut found = 0;
    for (first, masks) in (0..covered as i32)
        .step_by(64)
        .zip(masks.as_chunks::<8>().0)
    {
        if *masks == [0; 8] {
            continue;
        }
        for (start, &mask) in (first..).step_by(8).zip(masks) {
            let lanes = _mm_cvtsi64_si128(i64::from_le_bytes(LANES[usize::from(mask)]));
            store(
                positions,
                found,
                _mm256_add_epi32(_mm256_cvtepu8_epi32(lanes), _mm256_set1_epi32(start)),
            );
            found += mask.count_ones() as usize;
        }
    }
    (covered, found)
}
