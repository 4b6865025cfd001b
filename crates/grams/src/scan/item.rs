//! What a matcher needs of bytes and of tokens.

use super::{
    Filter, FirstByte, HashTest, Positions, Prefilter, StrideFilter, byte_gram, hash_bytes,
};

type Filters<'a> = (Option<&'a StrideFilter>, &'a Filter);

/// A byte or a token.
pub trait Item: Copy + Eq {
    /// The hash of the `n`-gram at `position`.
    fn hash(tile: &[Self], position: usize, n: usize) -> u32;

    /// A faster first test for these grams, if there is one.
    fn stride_filter(_: &[&[Self]]) -> Option<StrideFilter> {
        None
    }

    /// Writes where the tile's grams pass the filters, and counts the positions.
    fn prefilter(tile: &[Self], n: usize, filters: Filters<'_>, positions: &mut Positions)
    -> usize;
}

impl Item for u8 {
    #[inline]
    fn hash(tile: &[u8], position: usize, n: usize) -> u32 {
        hash_bytes(byte_gram(tile, position, n))
    }

    fn stride_filter(grams: &[&[u8]]) -> Option<StrideFilter> {
        StrideFilter::new(grams)
    }

    fn prefilter(
        tile: &[u8],
        n: usize,
        (stride, filter): Filters<'_>,
        positions: &mut Positions,
    ) -> usize {
        if let Some(stride) = stride {
            return stride.run(tile, n, filter, positions);
        }
        Prefilter {
            n,
            test: HashTest::Filter(filter),
            first_byte: FirstByte::Any,
        }
        .run(tile, positions)
        .len()
    }
}

impl Item for u32 {
    #[inline]
    fn hash(tile: &[u32], position: usize, n: usize) -> u32 {
        finish(
            tile[position..position + n]
                .iter()
                .fold(0, |state, &token| roll(state, token, factor(n))),
        )
    }

    fn prefilter(
        tile: &[u32],
        n: usize,
        (_, filter): Filters<'_>,
        positions: &mut Positions,
    ) -> usize {
        let factor = factor(n);
        let mut state = tile[..n - 1]
            .iter()
            .fold(0, |state, &token| roll(state, token, factor));
        let mut found = 0;
        for (position, &token) in (0..).zip(&tile[n - 1..]) {
            state = roll(state, token, factor);
            positions[found] = position;
            found += usize::from(filter.has(filter.bucket(finish(state))));
        }
        found
    }
}

/// A power of two that pushes a token out of the state in `n` steps.
#[inline]
fn factor(n: usize) -> u64 {
    1u64.unbounded_shl(64u32.div_ceil(n as u32))
}

#[inline]
fn roll(state: u64, token: u32, factor: u64) -> u64 {
    state.wrapping_mul(factor).wrapping_add(token.into())
}

#[inline]
fn finish(state: u64) -> u32 {
    (state.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}
