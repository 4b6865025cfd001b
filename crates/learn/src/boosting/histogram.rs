//! The best cut in one block of columns, from histograms of gradients.

use crate::codes::{CodeBlock, MISSING, TOP, WIDTH};

/// Codes to a bin.
pub(super) const BIN_SPAN: u8 = 8;
/// The bins of values. One more holds what is missing.
const VALUE_BINS: usize = (TOP / BIN_SPAN) as usize + 1;

/// The penalty on the square of a leaf's value.
pub(super) const RIDGE: f32 = 2.0;
/// The least curvature on each side of a cut.
const MIN_CURVATURE: f32 = 0.01;

/// A sampled row, with its gradient and curvature scaled up for the rows that it stands for.
#[derive(Debug, Clone, Copy)]
pub(super) struct RowGradient {
    pub(super) row: u32,
    pub(super) slope: [f32; 2],
}

/// Codes up to `code` go left.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cut {
    pub(super) lane: usize,
    pub(super) code: u8,
    pub(super) gain: f32,
    pub(super) left_share: f32,
}

type Sums = [f32; WIDTH];

/// The best cut so far in each lane.
struct Scan {
    gradient: Sums,
    curvature: Sums,
    scores: Sums,
    bins: [u32; WIDTH],
    left_curvature: Sums,
}

impl Scan {
    /// Starts from the sums over the rows that have each lane's value.
    #[inline(always)]
    fn new(gradient: Sums, curvature: Sums) -> Self {
        Self {
            gradient,
            curvature,
            scores: [0.0; WIDTH],
            bins: [0; WIDTH],
            left_curvature: [0.0; WIDTH],
        }
    }

    /// Tries the cut after `bin`, whose score is `G²/(H + RIDGE)` summed over both sides.
    #[inline(always)]
    fn try_cut(&mut self, bin: usize, gradient: &Sums, curvature: &Sums) {
        for lane in 0..WIDTH {
            let (left, right) = (gradient[lane], self.gradient[lane] - gradient[lane]);
            let (near, far) = (curvature[lane], self.curvature[lane] - curvature[lane]);
            let score = (left * left * (far + RIDGE) + right * right * (near + RIDGE))
                / ((near + RIDGE) * (far + RIDGE));
            let is_better =
                (score > self.scores[lane]) & (near >= MIN_CURVATURE) & (far >= MIN_CURVATURE);
            self.scores[lane] = if is_better { score } else { self.scores[lane] };
            self.bins[lane] = if is_better {
                bin as u32
            } else {
                self.bins[lane]
            };
            self.left_curvature[lane] = if is_better {
                near
            } else {
                self.left_curvature[lane]
            };
        }
    }

    /// The best lane, with its bin in place of a code.
    #[inline(always)]
    fn best(&self) -> Cut {
        let gains: Sums = std::array::from_fn(|lane| {
            self.scores[lane] - self.gradient[lane].powi(2) / (self.curvature[lane] + RIDGE)
        });
        let lane = crate::scores::best(&gains);
        let left_share = self.left_curvature[lane] / self.curvature[lane];
        Cut {
            lane,
            code: self.bins[lane] as u8,
            gain: gains[lane],
            left_share,
        }
    }
}

/// The best cut among columns of any codes. The bins' edges are moved down by `shift` codes, which
/// lets many trees together resolve single codes.
#[multiversion::multiversion(targets("x86_64+avx2"))]
pub(super) fn cut_levels(block: &[CodeBlock], items: &[RowGradient], shift: u8) -> Cut {
    let mut histogram = [[[0.0_f32; 2]; WIDTH]; MISSING as usize / BIN_SPAN as usize + 1];
    for (mut bins, item) in block.iter().copied().zip(items) {
        for bin in &mut bins {
            *bin = bin.saturating_add(shift) / BIN_SPAN;
        }
        for (lane, &bin) in std::hint::black_box(&bins).iter().enumerate() {
            let cell = &mut histogram[usize::from(bin) % 32][lane];
            *cell = [cell[0] + item.slope[0], cell[1] + item.slope[1]];
        }
    }
    for bin in 1..VALUE_BINS {
        let before = histogram[bin - 1];
        for (sum, before) in histogram[bin]
            .as_flattened_mut()
            .iter_mut()
            .zip(before.as_flattened())
        {
            *sum += before;
        }
    }
    let part = |bin: usize, part: usize| -> Sums {
        std::array::from_fn(|lane| histogram[bin][lane][part])
    };
    let mut scan = Scan::new(part(VALUE_BINS - 1, 0), part(VALUE_BINS - 1, 1));
    for bin in 0..VALUE_BINS - 1 {
        scan.try_cut(bin, &part(bin, 0), &part(bin, 1));
    }
    let cut = scan.best();
    // Of the cuts that split these rows alike, the one in the middle of the gap is the safest.
    let sums = |bin: usize| histogram[bin][cut.lane];
    let first = usize::from(cut.code);
    let last = (first..VALUE_BINS - 1)
        .take_while(|&bin| sums(bin) == sums(first))
        .last()
        .unwrap_or(first);
    let code = (first + last + 2) * usize::from(BIN_SPAN) / 2 - 1;
    Cut {
        code: code as u8 - shift,
        ..cut
    }
}

/// The best cut among columns whose codes are all 0 or `TOP`.
#[multiversion::multiversion(targets("x86_64+avx2"))]
pub(super) fn cut_booleans(block: &[CodeBlock], items: &[RowGradient], totals: [f32; 2]) -> Cut {
    let [mut gradient, mut curvature] = [[0.0; WIDTH]; 2];
    for (codes, item) in block.iter().zip(items) {
        let [slope, bend] = item.slope;
        for lane in 0..WIDTH {
            gradient[lane] += if codes[lane] == 0 { slope } else { 0.0 };
            curvature[lane] += if codes[lane] == 0 { bend } else { 0.0 };
        }
    }
    let mut scan = Scan::new([totals[0]; WIDTH], [totals[1]; WIDTH]);
    scan.try_cut(0, &gradient, &curvature);
    Cut {
        code: TOP / 2,
        ..scan.best()
    }
}
