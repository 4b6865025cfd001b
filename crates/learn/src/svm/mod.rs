//! The linear support vector machine.

mod coded;
mod design;
mod rivals;
mod rows;
mod solver;

use malcast_progress::{Cancelled, Progress};
use rayon::prelude::*;

pub(crate) use self::coded::{CodeScaling, CodedRows};
pub(crate) use self::design::{Design, Scaling};
pub(crate) use self::rivals::Rivals;
use self::rows::TrainingRows;
use self::solver::{Example, Hyperplane};
use crate::constants::Constants;
use crate::lanes::{self, Lanes};
use crate::random::Random;
use crate::shape::Shape;
use crate::{random, scores, stored};

/// A hyperplane with `class` on its positive side, and `rival` or else all other classes opposite.
#[derive(Debug, Clone)]
struct BinarySvm {
    class: usize,
    rival: Option<usize>,
    hyperplane: Hyperplane,
}

/// A fitted SVM, one against one.
#[derive(Debug, Clone)]
pub(crate) struct Svm {
    is_trained: Vec<bool>,
    binaries: Vec<BinarySvm>,
}

impl Svm {
    /// Fits to the rows of each class, where a row's cost `C` is its weight.
    pub(crate) fn fit<R: TrainingRows>(
        design: &R,
        rows_by_class: &[Vec<usize>],
        weights: &[f32],
        seed: u64,
        progress: &Progress,
    ) -> Result<Self, Cancelled> {
        let rows = |class: usize| {
            rows_by_class[class]
                .iter()
                .filter(|&&row| weights[row] > 0.0)
        };
        let is_trained: Vec<_> = (0..rows_by_class.len())
            .map(|class| rows(class).next().is_some())
            .collect();
        let trained: Vec<_> = (0..is_trained.len())
            .filter(|&class| is_trained[class])
            .collect();
        let binary = |(task, (class, rival)): (usize, (usize, Option<usize>))| {
            progress.check()?;
            let examples = (trained.iter())
                .filter(|&&other| other == class || rival.is_none_or(|rival| rival == other))
                .flat_map(|&other| {
                    rows(other).map(move |&row| Example::new(row, other == class, weights[row]))
                });
            let hyperplane =
                solver::solve(design, examples.collect(), &mut random::stream(seed, task));
            Ok(BinarySvm {
                class,
                rival,
                hyperplane,
            })
        };
        let binaries = pairings(&trained, rows_by_class.len() <= R::MAX_PAIRED_CLASSES)
            .into_par_iter()
            .enumerate()
            .map(binary);
        let binaries = binaries.collect::<Result<_, _>>()?;
        Ok(Self {
            is_trained,
            binaries,
        })
    }

    /// Fits each class against the rows that `rivals` draws for it.
    pub(crate) fn fit_against(
        design: &impl TrainingRows,
        rows_by_class: &[Vec<usize>],
        weights: &[f32],
        rivals: impl Fn(usize, &mut Random) -> Vec<usize> + Sync,
        seed: u64,
        progress: &Progress,
    ) -> Result<Self, Cancelled> {
        let is_trained: Vec<_> = rows_by_class.iter().map(|rows| !rows.is_empty()).collect();
        let binary = |class: usize| {
            progress.check()?;
            let random = &mut random::stream(seed, class);
            let own = rows_by_class[class].iter().map(|&row| (row, true));
            let examples = own
                .chain(rivals(class, random).into_iter().map(|row| (row, false)))
                .map(|(row, is_own)| Example::new(row, is_own, weights[row]));
            Ok(BinarySvm {
                class,
                rival: None,
                hyperplane: solver::solve(design, examples.collect(), random),
            })
        };
        let classes = (0..is_trained.len()).into_par_iter();
        let binaries = classes.filter(|&class| is_trained[class]).map(binary);
        Ok(Self {
            binaries: binaries.collect::<Result<_, _>>()?,
            is_trained,
        })
    }

    /// The SVM whose every hyperplane is the mean of theirs.
    pub(crate) fn mean(svms: Vec<Self>) -> Option<Self> {
        let mut is_trained = vec![false; svms.first()?.is_trained.len()];
        let mut binaries = Vec::new();
        for svm in svms {
            is_trained
                .iter_mut()
                .zip(svm.is_trained)
                .for_each(|(any, is_trained)| *any |= is_trained);
            binaries.extend(svm.binaries);
        }
        let sides = |binary: &BinarySvm| (binary.class, binary.rival);
        binaries.sort_by_key(sides);
        let mean = |alike: &[BinarySvm]| {
            let mut hyperplane = Hyperplane {
                weights: vec![[0.0; 8]; alike[0].hyperplane.weights.len()],
                bias: 0.0,
            };
            for binary in alike {
                lanes::add(
                    &mut hyperplane.weights,
                    1.0 / alike.len() as f32,
                    &binary.hyperplane.weights,
                );
                hyperplane.bias += binary.hyperplane.bias / alike.len() as f32;
            }
            BinarySvm {
                hyperplane,
                ..alike[0]
            }
        };
        let binaries = binaries
            .chunk_by(|left, right| sides(left) == sides(right))
            .map(mean)
            .collect();
        Some(Self {
            is_trained,
            binaries,
        })
    }

    pub(crate) fn to_stored(&self) -> stored::Svm {
        let binary = |binary: &BinarySvm| stored::BinarySvm {
            class: binary.class,
            rival: binary.rival,
            weights: binary.hyperplane.weights.clone(),
            bias: binary.hyperplane.bias,
        };
        stored::Svm {
            is_trained: self.is_trained.clone(),
            binaries: self.binaries.iter().map(binary).collect(),
        }
    }

    pub(crate) fn from_stored(svm: stored::Svm, shape: Shape) -> Option<Self> {
        let binary = |binary: stored::BinarySvm| {
            (binary.class.max(binary.rival.unwrap_or(0)) < shape.classes).then_some(BinarySvm {
                class: binary.class,
                rival: binary.rival,
                hyperplane: Hyperplane {
                    weights: binary.weights,
                    bias: binary.bias,
                },
            })
        };
        let binaries = svm
            .binaries
            .into_iter()
            .map(binary)
            .collect::<Option<_>>()?;
        (svm.is_trained.len() == shape.classes).then_some(Self {
            is_trained: svm.is_trained,
            binaries,
        })
    }

    /// Each class's probability for each of some scaled rows.
    pub(crate) fn probabilities(
        &self,
        rows: &[Vec<Lanes>],
        constants: &Constants,
    ) -> Vec<Vec<f32>> {
        margins(&self.binaries, rows)
            .iter()
            .map(|margins| self.couple(margins, constants))
            .collect()
    }

    /// Each class's probability for a row of the design that the SVM was fitted on.
    pub(crate) fn probabilities_in(
        &self,
        design: &Design<'_>,
        row: usize,
        constants: &Constants,
    ) -> Vec<f32> {
        self.couple(&margins_in(&self.binaries, design, row), constants)
    }

    /// Pairwise coupling: `p_i ∝ 1 / (1 + sum_j odds of j against i)` (Price and others, 1995).
    fn couple(&self, margins: &[f32], constants: &Constants) -> Vec<f32> {
        let limit = constants.max_svm_log_odds;
        let start = |&is_trained: &bool| if is_trained { 1.0 } else { f32::INFINITY };
        let mut against: Vec<_> = self.is_trained.iter().map(start).collect();
        for (binary, margin) in self.binaries.iter().zip(margins) {
            let odds = lanes::exp((constants.margin_log_odds * margin).clamp(-limit, limit));
            against[binary.class] += odds.recip();
            if let Some(rival) = binary.rival {
                against[rival] += odds;
            }
        }
        against.iter_mut().for_each(|odds| *odds = odds.recip());
        scores::normalise(&mut against);
        against
    }

    /// The log-odds that a unit of each scaled value contributes to `class` against `rival`. It is
    /// empty if no hyperplane separates the two.
    pub(crate) fn direction(&self, [class, rival]: [usize; 2], constants: &Constants) -> Vec<f32> {
        let direction = |binary: &BinarySvm| {
            let side = match (binary.class, binary.rival) {
                pair if pair == (class, Some(rival)) || pair == (class, None) => {
                    constants.margin_log_odds
                }
                pair if pair == (rival, Some(class)) => -constants.margin_log_odds,
                _ => return None,
            };
            Some(
                binary
                    .hyperplane
                    .weights
                    .as_flattened()
                    .iter()
                    .map(|weight| side * weight)
                    .collect(),
            )
        };
        self.binaries.iter().find_map(direction).unwrap_or_default()
    }
}

fn pairings(classes: &[usize], in_pairs: bool) -> Vec<(usize, Option<usize>)> {
    if !in_pairs {
        return classes.iter().map(|&class| (class, None)).collect();
    }
    (classes.iter().enumerate())
        .flat_map(|(index, &class)| {
            classes[index + 1..]
                .iter()
                .map(move |&rival| (class, Some(rival)))
        })
        .collect()
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn margins(binaries: &[BinarySvm], rows: &[Vec<Lanes>]) -> Vec<Vec<f32>> {
    let mut margins = vec![vec![0.0; binaries.len()]; rows.len()];
    for (binary, BinarySvm { hyperplane, .. }) in binaries.iter().enumerate() {
        for (margins, row) in margins.iter_mut().zip(rows) {
            margins[binary] = lanes::dot(&hyperplane.weights, row) + hyperplane.bias;
        }
    }
    margins
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn margins_in(binaries: &[BinarySvm], design: &Design, row: usize) -> Vec<f32> {
    let mut margins = Vec::with_capacity(binaries.len());
    for BinarySvm { hyperplane, .. } in binaries {
        margins.push(design.dot(&hyperplane.weights, row) + hyperplane.bias);
    }
    margins
}
