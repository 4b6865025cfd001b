//! Manhattan distances between rows of codes.

use crate::stored::{COARSE_WIDTH, MISSING, WIDTH};

/// A short form of a row, in which each code is the mean of a few lanes.
pub(super) fn coarsen(codes: &[u8]) -> [u8; COARSE_WIDTH] {
    let mut sums = [0; COARSE_WIDTH];
    for part in codes.chunks(COARSE_WIDTH) {
        sums.iter_mut()
            .zip(part)
            .for_each(|(sum, &code)| *sum += u16::from(code));
    }
    sums.map(|sum| (sum / codes.len().div_ceil(COARSE_WIDTH) as u16) as u8)
}

/// Written in the form that compilers turn into one instruction for each vector.
#[inline(always)]
fn sum_of_differences<const N: usize>(left: &[u8; N], right: &[u8; N]) -> u32 {
    let mut sum = 0;
    for lane in 0..N {
        sum += (i32::from(left[lane]) - i32::from(right[lane])).abs();
    }
    sum as u32
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
pub(super) fn coarse_sums(query: &[u8; COARSE_WIDTH], rows: &[[u8; COARSE_WIDTH]]) -> Vec<u32> {
    let mut sums = vec![0; rows.len()];
    for (sum, row) in sums.iter_mut().zip(rows) {
        // Opaque, or the compiler vectorises across rows, which is far slower.
        *sum = std::hint::black_box(sum_of_differences(query, row));
    }
    sums
}

/// The Manhattan distance between two rows, whose length is a multiple of [`WIDTH`].
#[multiversion::multiversion(targets("x86_64+avx2"))]
pub fn manhattan(query: &[u8], row: &[u8]) -> u32 {
    let mut sum = 0;
    for (left, right) in query.as_chunks::<WIDTH>().0.iter().zip(row.as_chunks().0) {
        sum += std::hint::black_box(sum_of_differences(left, right));
    }
    sum
}

/// The sums over the lanes that both have, scaled up to all lanes.
#[multiversion::multiversion(targets("x86_64+avx2"))]
pub(super) fn sums_with_missing(query: &[u8], rows: &[u8]) -> Vec<u32> {
    let mut sums = Vec::with_capacity(rows.len() / query.len());
    for row in rows.chunks_exact(query.len()) {
        let (mut sum, mut shared) = (0, 0);
        for (&left, &right) in row.iter().zip(query) {
            let is_shared = u8::from(left.max(right) != MISSING);
            sum += u32::from(left.abs_diff(right) * is_shared);
            shared += u32::from(is_shared);
        }
        sums.push(
            (sum * query.len() as u32)
                .checked_div(shared)
                .unwrap_or(u32::MAX),
        );
    }
    sums
}
