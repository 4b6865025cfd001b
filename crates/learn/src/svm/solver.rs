//! One separating hyperplane, by dual coordinate descent with shrinking (Hsieh and others, 2008).
//!
//! It minimises `|w|²/2 + sum_i cost_i * max(0, 1 - side_i * (w·x_i + b))`. The bias is the weight
//! of a constant feature. The rows are centred first, so that its penalty hardly matters.

use rand::seq::SliceRandom;

use super::rows::TrainingRows;
use crate::lanes::{self, Lanes};
use crate::random::Random;

/// A row on one side of the hyperplane.
#[derive(Debug, Clone, Copy)]
pub(super) struct Example {
    row: u32,
    side: f32,
    cost: f32,
    alpha: f32,
    dot_centre: f32,
}

impl Example {
    pub(super) fn new(row: usize, is_positive: bool, cost: f32) -> Self {
        let side = if is_positive { 1.0 } else { -1.0 };
        Self {
            row: row as u32,
            side,
            cost,
            alpha: 0.0,
            dot_centre: 0.0,
        }
    }
}

/// `weights·x + bias`, positive on the side of the positive examples.
#[derive(Debug, Clone)]
pub(super) struct Hyperplane {
    pub(super) weights: Vec<Lanes>,
    pub(super) bias: f32,
}

/// The hyperplane while it is solved. Its weights are `sum - balance * centre`, which lets a step add
/// a packed row without centring it.
struct State<'a, R> {
    rows: &'a R,
    sum: Vec<Lanes>,
    balance: f32,
    sum_dot_centre: f32,
    /// The squared norm of the centre, with the constant feature's.
    offset: f32,
}

impl<R: TrainingRows> State<'_, R> {
    #[inline(always)]
    fn gradient(&self, example: &Example) -> f32 {
        let value = self.rows.dot(&self.sum, example.row as usize) - self.sum_dot_centre
            + self.balance * (self.offset - example.dot_centre);
        example.side * value - 1.0
    }

    #[inline(always)]
    fn step(&mut self, example: &mut Example, gradient: f32) {
        let row = example.row as usize;
        let curvature = self.rows.squared_norm(row) - 2.0 * example.dot_centre + self.offset;
        let alpha = (example.alpha - gradient / curvature.max(1.0)).clamp(0.0, example.cost);
        let change = (alpha - example.alpha) * example.side;
        example.alpha = alpha;
        self.rows.add(&mut self.sum, change, row);
        self.balance += change;
        self.sum_dot_centre += change * example.dot_centre;
    }
}

/// Fits a hyperplane to examples of both sides.
#[multiversion::multiversion(targets("x86_64+avx2"))]
pub(super) fn solve<R: TrainingRows>(
    rows: &R,
    mut examples: Vec<Example>,
    random: &mut Random,
) -> Hyperplane {
    examples.shuffle(random);
    let centre = centre(rows, &examples);
    let mut state = State {
        rows,
        sum: vec![[0.0; 8]; rows.len()],
        balance: 0.0,
        sum_dot_centre: 0.0,
        offset: lanes::dot(&centre, &centre) + 1.0,
    };
    let mut active = examples.len();
    let mut bounds = (f32::NEG_INFINITY, f32::INFINITY);
    for round in 0..R::MAX_PASSES {
        let was_whole = active == examples.len();
        let first = (round == 0).then_some(&centre[..]);
        let (low, high) = pass(&mut state, &mut examples, &mut active, bounds, first);
        if high - low > R::TOLERANCE {
            bounds = (low.min(-R::TOLERANCE), high.clamp(R::TOLERANCE, 0.5));
            examples[..active].shuffle(random);
        } else if was_whole {
            break;
        } else {
            active = examples.len();
        }
    }
    let bias = state.balance * state.offset - state.sum_dot_centre;
    lanes::add(&mut state.sum, -state.balance, &centre);
    Hyperplane {
        weights: state.sum,
        bias,
    }
}

/// The midpoint of the two sides' means, from a few examples of each.
#[inline(always)]
fn centre(rows: &impl TrainingRows, examples: &[Example]) -> Vec<Lanes> {
    let mut centre = vec![[0.0; 8]; rows.len()];
    for side in [1.0, -1.0] {
        let few = || {
            examples
                .iter()
                .filter(|example| example.side == side)
                .take(64)
        };
        let share = 0.5 / few().count() as f32;
        for example in few() {
            rows.add(&mut centre, share, example.row as usize);
        }
    }
    centre
}

/// Steps once along each active example, and sets aside those whose gradient holds them at a
/// limit by more than `bounds`. Returns the range of the projected gradients.
///
/// The first pass is given the `centre`, and multiplies each row by it while that is in the cache.
#[inline(always)]
fn pass(
    state: &mut State<'_, impl TrainingRows>,
    examples: &mut [Example],
    active: &mut usize,
    bounds: (f32, f32),
    centre: Option<&[Lanes]>,
) -> (f32, f32) {
    let (mut low, mut high) = (0.0_f32, 0.0_f32);
    let mut kept = 0;
    for index in 0..*active {
        let example = &mut examples[index];
        if let Some(centre) = centre {
            example.dot_centre = state.rows.dot(centre, example.row as usize);
        }
        let gradient = state.gradient(example);
        let is_held = (example.alpha == 0.0 && gradient >= 0.0)
            || (example.alpha == example.cost && gradient <= 0.0);
        if !is_held {
            (low, high) = (low.min(gradient), high.max(gradient));
            state.step(example, gradient);
        } else if gradient < bounds.0 || gradient > bounds.1 {
            continue;
        }
        examples.swap(kept, index);
        kept += 1;
    }
    *active = kept;
    (low, high)
}
