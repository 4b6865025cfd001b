//! One regression tree on sampled gradients.

use rand::Rng;

use super::data::BoostingData;
use super::histogram::{self, BIN_SPAN, Cut, RIDGE, RowGradient};
use crate::codes::{self, CodeBlock, MISSING, WIDTH};
use crate::random::Random;
use crate::tree::{Test, Tree};

const DEPTH: usize = 6;
/// A node tries this many blocks of columns, times the square root of their number.
const BLOCKS_PER_ROOT: f32 = 0.7;
const MIN_GAIN: f32 = 1e-3;
/// The largest Newton step that a leaf takes.
const MAX_STEP: f32 = 2.0;

pub(super) struct Grower<'a> {
    data: &'a BoostingData<'a>,
    class: u32,
    rate: f32,
    blocks: Vec<usize>,
    gathered: Vec<CodeBlock>,
    /// The node that each row of the matrix has reached.
    reached: Vec<u8>,
    /// Each leaf's value, by node.
    values: [f32; 256],
    tree: Tree,
    tries: usize,
    pub(super) random: Random,
}

impl<'a> Grower<'a> {
    pub(super) fn new(data: &'a BoostingData<'a>, rate: f32, random: Random) -> Self {
        let blocks = data.codes.blocks().len();
        Self {
            data,
            class: 0,
            gathered: Vec::new(),
            rate,
            blocks: (0..blocks).collect(),
            reached: vec![0; data.codes.rows()],
            values: [0.0; 256],
            tree: Tree::new(),
            tries: (((blocks as f32).sqrt() * BLOCKS_PER_ROOT).ceil() as usize).min(blocks),
            random,
        }
    }

    /// Grows a tree that votes for `class`, and adds its votes to every row's score.
    pub(super) fn grow(
        &mut self,
        class: u32,
        items: &mut [RowGradient],
        scores: &mut [f32],
    ) -> Tree {
        self.class = class;
        self.reached.fill(Tree::ROOT as u8);
        self.branch(Tree::ROOT, items, 0);
        for (score, &node) in scores.iter_mut().zip(&self.reached) {
            *score += self.values[usize::from(node)];
        }
        std::mem::replace(&mut self.tree, Tree::new())
    }

    fn branch(&mut self, node: usize, items: &mut [RowGradient], depth: usize) {
        let add =
            |sum: [f32; 2], item: &RowGradient| [sum[0] + item.slope[0], sum[1] + item.slope[1]];
        let totals = items.iter().fold([0.0; 2], add);
        let may_split = depth < DEPTH && self.could_gain(items, totals);
        let Some(cut) = may_split.then(|| self.choose(items, totals)).flatten() else {
            let step = -totals[0] / (totals[1] + RIDGE);
            self.values[node] = self.rate * step.clamp(-MAX_STEP, MAX_STEP);
            self.tree.set_votes(node, [(self.class, self.values[node])]);
            return;
        };
        let test = Test {
            column: cut.lane as u32,
            threshold: f32::from(cut.code),
            left_share: cut.left_share,
        };
        let [left, right] = self.tree.split(node, test);
        partition(
            &mut self.reached,
            &self.data.lanes[cut.lane],
            [node as u8, left as u8],
            cut,
            self.random.random(),
            self.data.codes.has_gaps(),
        );
        let mut on_left = 0;
        for index in 0..items.len() {
            let is_left = usize::from(self.reached[items[index].row as usize]) == left;
            items.swap(on_left, index);
            on_left += usize::from(is_left);
        }
        let (left_items, right_items) = items.split_at_mut(on_left);
        self.branch(left, left_items, depth + 1);
        self.branch(right, right_items, depth + 1);
    }

    /// Whether separating the rising gradients from the falling ones would be worth a split. No
    /// column is likely to do better than that.
    fn could_gain(&self, items: &[RowGradient], totals: [f32; 2]) -> bool {
        let mut rising = [0.0; 2];
        for item in items {
            let share = f32::from(u8::from(item.slope[0] > 0.0));
            rising = [
                rising[0] + share * item.slope[0],
                rising[1] + share * item.slope[1],
            ];
        }
        let score = |gradient: f32, curvature: f32| gradient * gradient / (curvature + RIDGE);
        let parted =
            score(rising[0], rising[1]) + score(totals[0] - rising[0], totals[1] - rising[1]);
        parted - score(totals[0], totals[1]) > MIN_GAIN
    }

    fn choose(&mut self, items: &[RowGradient], totals: [f32; 2]) -> Option<Cut> {
        let mut best: Option<Cut> = None;
        for drawn in 0..self.tries {
            let pick = self.random.random_range(drawn..self.blocks.len());
            self.blocks.swap(drawn, pick);
            let index = self.blocks[drawn];
            codes::gather(
                &self.data.codes.blocks()[index],
                items.iter().map(|item| item.row),
                &mut self.gathered,
            );
            let block = &self.gathered;
            let cut = if self.data.is_boolean[index] {
                histogram::cut_booleans(block, items, totals)
            } else {
                histogram::cut_levels(block, items, self.random.random_range(0..BIN_SPAN))
            };
            if cut.gain > best.map_or(MIN_GAIN, |best| best.gain) {
                best = Some(Cut {
                    lane: index * WIDTH + cut.lane,
                    ..cut
                });
            }
        }
        best
    }
}

/// Moves the rows at `node` to its children, `left` and the next. A row that lacks the value takes
/// a random side, so that the tree cannot learn from which values are missing.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn partition(
    reached: &mut [u8],
    lane: &[u8],
    nodes: [u8; 2],
    cut: Cut,
    draws: [u8; 2],
    has_gaps: bool,
) {
    let ([node, left], [mut draw, stride]) = (nodes, draws);
    let code = cut.code;
    for (reached, &found) in reached.iter_mut().zip(lane) {
        let step = left - node + u8::from(found > code);
        *reached += step & u8::from(*reached == node).wrapping_neg();
    }
    if has_gaps {
        let left_draws = (cut.left_share * 255.0) as u8;
        for (reached, &found) in reached.iter_mut().zip(lane) {
            draw = draw.wrapping_add(stride | 1);
            *reached -=
                u8::from((*reached == left + 1) & (found == MISSING) & (draw <= left_draws));
        }
    }
}
