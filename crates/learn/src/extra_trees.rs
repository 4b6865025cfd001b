//! Extremely randomised trees (Geurts and others, 2006).
//!
//! A node draws one random cut for each of some columns and keeps the one that lowers Gini impurity
//! most. It scores a whole block of columns at once, on a stratified subsample of its rows.

use rand::Rng;

use crate::codes::{self, CodeBlock, Codes, MISSING, WIDTH};
use crate::random::Random;
use crate::stored::MAX_DEPTH;
use crate::tree::{Test, Tree};

/// A node's subsample has at most so many rows of each class.
const ROWS_PER_CLASS: usize = 32;
/// In a node with more classes than this, only about so many are sampled.
const MAX_STRATA: usize = 100;
/// A node tries this many cuts, times the square root of the number of columns.
const CUTS_PER_ROOT: f32 = 2.0;

/// A node with no more than one in so many of the rows is not split, which bounds the size of a tree.
const FINEST_PART: usize = 4096;

/// Grows one tree on rows that come in class order.
///
/// Leaves are nearly pure, so weights within them would change little. A row whose weight is below
/// 1 therefore takes part with that chance.
pub(crate) fn grow(
    codes: &Codes,
    labels: &[u32],
    weights: Option<&[f32]>,
    rows: &[u32],
    random: &mut Random,
) -> Tree {
    let takes_part = |&(place, &row): &(usize, &u32)| {
        let weight = weights.map_or(1.0, |weights| weights[row as usize]);
        weight >= 1.0 || place == 0 || random.random::<f32>() < weight
    };
    let mut rows: Vec<_> = (rows.iter().enumerate().filter(takes_part))
        .map(|(_, &row)| LabelledRow {
            row,
            class: labels[row as usize],
        })
        .collect();
    let mut grower = Grower {
        codes,
        weights,
        cuts: ((codes.varying() as f32).sqrt() * CUTS_PER_ROOT).ceil() as u32,
        blocks: (0..codes.blocks().len()).collect(),
        subsample: Vec::new(),
        gathered: Vec::new(),
        strata: Vec::new(),
        spare: rows.clone(),
        tested: Vec::new(),
        random,
    };
    let least_split = rows.len() / FINEST_PART;
    let mut tree = Tree::new();
    let mut open = vec![(Tree::ROOT, &mut rows[..], 0)];
    while let Some((node, rows, depth)) = open.pop() {
        let is_mixed = rows.first().map(|item| item.class) != rows.last().map(|item| item.class);
        if let Some(cut) = (is_mixed && rows.len() > least_split && depth < MAX_DEPTH)
            .then(|| grower.choose(rows))
            .flatten()
        {
            let size = rows.len() as f32;
            let (left, right) = grower.divide(rows, cut);
            let test = Test {
                column: cut.lane as u32,
                threshold: f32::from(cut.code),
                left_share: left.len() as f32 / size,
            };
            let [left_node, right_node] = tree.split(node, test);
            open.extend([(left_node, left, depth + 1), (right_node, right, depth + 1)]);
        } else {
            let total = grower.weight(rows);
            let share = |class: &[LabelledRow]| (class[0].class, grower.weight(class) / total);
            tree.set_votes(node, by_class(rows).map(share));
        }
    }
    tree.shrink_to_fit();
    tree
}

#[derive(Debug, Clone, Copy)]
struct LabelledRow {
    row: u32,
    class: u32,
}

fn by_class(mut rows: &[LabelledRow]) -> impl Iterator<Item = &[LabelledRow]> {
    std::iter::from_fn(move || {
        let class = rows.first()?.class;
        rows.split_off(..rows.partition_point(|item| item.class == class))
    })
}

/// Codes up to `code` go left.
#[derive(Debug, Clone, Copy)]
struct Cut {
    lane: usize,
    code: u8,
    left_share: f32,
}

/// One class in the subsample: how many rows were drawn, and how many rows each represents.
#[derive(Debug, Clone, Copy)]
struct Stratum {
    size: usize,
    weight: f32,
}

struct Grower<'a> {
    codes: &'a Codes,
    weights: Option<&'a [f32]>,
    /// How many cuts a node tries.
    cuts: u32,
    blocks: Vec<usize>,
    subsample: Vec<u32>,
    gathered: Vec<CodeBlock>,
    strata: Vec<Stratum>,
    spare: Vec<LabelledRow>,
    /// The codes that a cut is applied to.
    tested: Vec<u8>,
    random: &'a mut Random,
}

impl Grower<'_> {
    fn weight(&self, rows: &[LabelledRow]) -> f32 {
        let sum = |weights: &[f32]| {
            rows.iter()
                .map(|item| weights[item.row as usize].max(1.0))
                .sum()
        };
        self.weights.map_or(rows.len() as f32, sum)
    }

    fn choose(&mut self, rows: &[LabelledRow]) -> Option<Cut> {
        self.draw_subsample(rows);
        let (mut best, mut best_gain, mut tried) = (None, f32::NEG_INFINITY, 0);
        for drawn in 0..self.blocks.len() {
            let pick = self.random.random_range(drawn..self.blocks.len());
            self.blocks.swap(drawn, pick);
            let block = self.blocks[drawn];
            let mut draws = [0; WIDTH];
            self.random.fill(&mut draws);
            codes::gather(
                &self.codes.blocks()[block],
                self.subsample.iter().copied(),
                &mut self.gathered,
            );
            let scored = try_block(&self.gathered, &self.strata, draws);
            let first = self.random.random_range(0..WIDTH);
            for lane in (first..first + WIDTH).map(|lane| lane % WIDTH) {
                tried += u32::from(scored.gains[lane] > f32::NEG_INFINITY);
                if scored.gains[lane] > best_gain {
                    best_gain = scored.gains[lane];
                    let (code, left_share) = (scored.codes[lane], scored.left_shares[lane]);
                    best = Some(Cut {
                        lane: block * WIDTH + lane,
                        code,
                        left_share,
                    });
                }
                if tried == self.cuts {
                    return best;
                }
            }
        }
        best
    }

    fn draw_subsample(&mut self, rows: &[LabelledRow]) {
        self.subsample.clear();
        self.strata.clear();
        if by_class(rows).nth(MAX_STRATA).is_none() {
            return by_class(rows).for_each(|class| self.draw_stratum(class, class.len()));
        }
        // The classes that even steps land in. A small one also represents those that were
        // stepped over.
        let step = rows.len() / MAX_STRATA;
        let mut passed = 0;
        for landing in (self.random.random_range(0..step)..rows.len()).step_by(step) {
            if landing >= passed {
                let class = rows[landing].class;
                let start = rows.partition_point(|item| item.class < class);
                passed = rows.partition_point(|item| item.class <= class);
                self.draw_stratum(&rows[start..passed], step.max(passed - start));
            }
        }
    }

    /// Draws rows of one class, which together represent so many rows.
    fn draw_stratum(&mut self, class: &[LabelledRow], represented: usize) {
        let size = class.len().min(ROWS_PER_CLASS);
        if size == class.len() {
            self.subsample.extend(class.iter().map(|item| item.row));
        } else {
            let offset = self.random.random_range(0..class.len());
            self.subsample.extend(
                (0..ROWS_PER_CLASS)
                    .map(|draw| class[(draw * class.len() + offset) / ROWS_PER_CLASS].row),
            );
        }
        self.strata.push(Stratum {
            size,
            weight: represented as f32 / size as f32 * (self.weight(class) / class.len() as f32),
        });
    }

    /// Keeps each side in class order. A row that lacks the value takes a random side, so that the
    /// tree cannot learn from which values are missing.
    fn divide<'r>(
        &mut self,
        rows: &'r mut [LabelledRow],
        cut: Cut,
    ) -> (&'r mut [LabelledRow], &'r mut [LabelledRow]) {
        let block = &self.codes.blocks()[cut.lane / WIDTH];
        let (mut left, mut right) = (0, 0);
        // Fetched in a loop of their own, for the reason that `codes::gather` gives.
        let code = |item: &LabelledRow| block[item.row as usize][cut.lane % WIDTH];
        self.tested.clear();
        self.tested.extend(rows.iter().map(code));
        for (index, &code) in self.tested.iter().enumerate() {
            let item = rows[index];
            let is_left = match code {
                MISSING => self.random.random::<f32>() < cut.left_share,
                code => code <= cut.code,
            };
            (rows[left], self.spare[right]) = (item, item);
            left += usize::from(is_left);
            right += usize::from(!is_left);
        }
        rows[left..].copy_from_slice(&self.spare[..right]);
        rows.split_at_mut(left)
    }
}

/// One cut for each lane of a block. The gain is minus infinity where the rows do not differ.
struct ScoredCuts {
    codes: CodeBlock,
    gains: [f32; WIDTH],
    left_shares: [f32; WIDTH],
}

/// Puts each lane's cut `draws / 256` of the way from its lowest code to its highest.
#[inline(always)]
fn draw_cuts(subsample: &[CodeBlock], draws: CodeBlock) -> CodeBlock {
    // One is added for the maximum, which wraps `MISSING` round to zero.
    let (mut lows, mut highs) = ([MISSING; WIDTH], [0_u8; WIDTH]);
    for codes in subsample {
        let codes = std::hint::black_box(codes);
        for lane in 0..WIDTH {
            lows[lane] = lows[lane].min(codes[lane]);
            highs[lane] = highs[lane].max(codes[lane].wrapping_add(1));
        }
    }
    for lane in 0..WIDTH {
        let span = highs[lane].saturating_sub(lows[lane]).saturating_sub(1);
        lows[lane] += ((u16::from(span) * u16::from(draws[lane])) >> 8) as u8;
    }
    lows
}

/// The gain is `sum l²/L + sum r²/R - sum (l + r)²/(L + R)`, over classes' weights on each side.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn try_block(mut subsample: &[CodeBlock], strata: &[Stratum], draws: CodeBlock) -> ScoredCuts {
    let cuts = draw_cuts(subsample, draws);
    let [
        mut left,
        mut right,
        mut left_squares,
        mut right_squares,
        mut products,
    ] = [[0.0_f32; WIDTH]; 5];
    for stratum in strata {
        let (mut below, mut known) = ([0_u8; WIDTH], [0_u8; WIDTH]);
        for codes in subsample.split_off(..stratum.size).unwrap_or_default() {
            for lane in 0..WIDTH {
                below[lane] += u8::from(codes[lane] <= cuts[lane]);
                known[lane] += u8::from(codes[lane] != MISSING);
            }
        }
        for lane in 0..WIDTH {
            let on_left = f32::from(below[lane]) * stratum.weight;
            let on_right = f32::from(known[lane].saturating_sub(below[lane])) * stratum.weight;
            left[lane] += on_left;
            right[lane] += on_right;
            left_squares[lane] += on_left * on_left;
            right_squares[lane] += on_right * on_right;
            products[lane] += on_left * on_right;
        }
    }
    let mut scored = ScoredCuts {
        codes: cuts,
        gains: [0.0; WIDTH],
        left_shares: [0.0; WIDTH],
    };
    for lane in 0..WIDTH {
        let total = left[lane] + right[lane];
        let before = (left_squares[lane] + right_squares[lane] + 2.0 * products[lane]) / total;
        let gain = left_squares[lane] / left[lane] + right_squares[lane] / right[lane] - before;
        scored.gains[lane] = if right[lane] > 0.0 {
            gain
        } else {
            f32::NEG_INFINITY
        };
        scored.left_shares[lane] = left[lane] / total;
    }
    scored
}
