//! Fitting one base learner: once, by bagging, or by boosting.

use malcast_progress::{Cancelled, Progress};
use rand::Rng;
use rayon::prelude::*;

use super::base::{Base, BaseModel, leaf_shares};
use super::model::Ensemble;
use crate::constants::Constants;
use crate::naive_bayes::{self, NaiveBayes};
use crate::svm::{Design, Svm};
use crate::{Training, c45, random, scores};

const ROUNDS: usize = 10;

/// What a base learner computes once for all its rounds.
enum Precomputed<'a> {
    C45,
    NaiveBayes { precisions: Vec<f64> },
    Svm(Design<'a>),
}

/// Fits ensembles of one base learner.
pub(crate) struct EnsembleFitter<'a> {
    training: &'a Training<'a>,
    rows_by_class: Vec<Vec<usize>>,
    /// For each row, the first that is the same, which takes the weight of all.
    originals: Vec<usize>,
    precomputed: Precomputed<'a>,
    constants: &'a Constants,
    seed: u64,
    progress: &'a Progress,
}

impl<'a> EnsembleFitter<'a> {
    pub(crate) fn new(
        base: Base,
        training: &'a Training<'a>,
        constants: &'a Constants,
        seed: u64,
        progress: &'a Progress,
    ) -> Self {
        let precomputed = match base {
            Base::C45 => Precomputed::C45,
            Base::NaiveBayes => Precomputed::NaiveBayes {
                precisions: naive_bayes::precisions(training.matrix),
            },
            Base::Svm => Precomputed::Svm(Design::new(training.matrix, constants)),
        };
        // Naive Bayes learns in about the time that it takes to look for copies.
        let originals = match base {
            Base::NaiveBayes => (0..training.labels.len()).collect(),
            Base::C45 | Base::Svm => training.originals(),
        };
        Self {
            training,
            originals,
            rows_by_class: training.rows_by_class(),
            precomputed,
            constants,
            seed,
            progress,
        }
    }

    pub(crate) fn plain(&self) -> Result<Ensemble, Cancelled> {
        self.progress.stage("Learning", 1);
        Ok(Ensemble::Averaged(vec![
            self.fit(&self.training.scaled_weights())?,
        ]))
    }

    /// Bagging (Breiman, 1996): a row's weight is multiplied by the number of times that it was drawn.
    pub(crate) fn bagged(&self) -> Result<Ensemble, Cancelled> {
        self.progress.stage("Bagging", ROUNDS as u64);
        let (rows, given) = (self.training.labels.len(), self.training.scaled_weights());
        let round = |round| {
            let mut random = random::stream(self.seed, round);
            let mut weights = vec![0.0; rows];
            let drawn = (0..rows).map(|_| random.random_range(0..rows));
            drawn.for_each(|row| weights[row] += given[row]);
            self.fit(&weights)
        };
        Ok(Ensemble::Averaged(
            (0..ROUNDS)
                .into_par_iter()
                .map(round)
                .collect::<Result<_, _>>()?,
        ))
    }

    /// AdaBoost.M1 (Freund and Schapire, 1996), by reweighting. It stops at a member that is
    /// perfect, or wrong on half the weight; if that is the first, it stands alone.
    pub(crate) fn boosted(&self) -> Result<Ensemble, Cancelled> {
        self.progress.stage("Boosting", ROUNDS as u64);
        let mut weights = self.training.scaled_weights();
        let mut voters = Vec::new();
        for _ in 0..ROUNDS {
            let member = self.fit(&weights)?;
            let mistakes = self.mistakes(&member);
            let wrong = weights
                .iter()
                .zip(&mistakes)
                .filter(|&(_, &is_wrong)| is_wrong);
            let error =
                wrong.map(|(&weight, _)| f64::from(weight)).sum::<f64>() / weights.len() as f64;
            // Repeating the last member's mistakes gives one half exactly, but for rounding.
            if !(1e-9..0.5 - 1e-6).contains(&error) {
                if voters.is_empty() {
                    return Ok(Ensemble::Averaged(vec![member]));
                }
                break;
            }
            for (weight, is_wrong) in weights.iter_mut().zip(mistakes) {
                *weight *= (0.5 / if is_wrong { error } else { 1.0 - error }) as f32;
            }
            voters.push((member, ((1.0 - error) / error).ln() as f32));
        }
        Ok(Ensemble::Voting(voters))
    }

    fn fit(&self, row_weights: &[f32]) -> Result<BaseModel, Cancelled> {
        let weights = &mut vec![0.0; row_weights.len()];
        for (&original, weight) in self.originals.iter().zip(row_weights) {
            weights[original] += weight;
        }
        let (matrix, rows, progress) = (self.training.matrix, &self.rows_by_class, self.progress);
        let member = match &self.precomputed {
            Precomputed::C45 => BaseModel::C45(c45::fit(matrix, rows, weights, progress)?),
            Precomputed::NaiveBayes { precisions } => {
                BaseModel::NaiveBayes(NaiveBayes::fit(matrix, rows, weights, precisions))
            }
            Precomputed::Svm(design) => BaseModel::Svm(
                design.scaling.clone(),
                Svm::fit(design, rows, weights, self.seed, progress)?,
            ),
        };
        progress.advance(1)?;
        Ok(member)
    }

    /// Whether the member gets each training row wrong.
    fn mistakes(&self, member: &BaseModel) -> Vec<bool> {
        let Training {
            matrix,
            labels,
            classes,
            ..
        } = *self.training;
        let guess = |row: usize| match (member, &self.precomputed) {
            (BaseModel::C45(tree), _) => scores::best(&leaf_shares(
                tree,
                |column| matrix.value(row, column),
                classes,
            )),
            (BaseModel::NaiveBayes(bayes), _) => bayes.guess(matrix, row, self.constants),
            (BaseModel::Svm(_, svm), Precomputed::Svm(design)) => {
                scores::best(&svm.probabilities_in(design, row, self.constants))
            }
            (BaseModel::Svm(..), _) => unreachable!("only the SVM's design fits an SVM"),
        };
        let is_wrong = |(row, &original): (usize, &usize)| {
            row == original && guess(row) != labels[row] as usize
        };
        let mistakes: Vec<_> = self
            .originals
            .par_iter()
            .enumerate()
            .map(is_wrong)
            .collect();
        self.originals
            .iter()
            .map(|&original| mistakes[original])
            .collect()
    }
}
