//! The base learners, and their fitted models.

use crate::constants::Constants;
use crate::naive_bayes::NaiveBayes;
use crate::shape::Shape;
use crate::stored;
use crate::svm::{Scaling, Svm};
use crate::tree::Tree;

/// One of the three learners of the published study.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Base {
    /// A C4.5 tree with the defaults of Weka's J48.
    C45,
    /// Naive Bayes.
    NaiveBayes,
    /// A linear SVM, one against one, with C = 1.
    Svm,
}

/// One fitted base learner.
#[derive(Debug, Clone)]
pub(crate) enum BaseModel {
    C45(Tree),
    NaiveBayes(NaiveBayes),
    Svm(Scaling, Svm),
}

impl BaseModel {
    pub(super) fn probabilities(
        &self,
        row: &[f32],
        classes: usize,
        constants: &Constants,
    ) -> Vec<f32> {
        match self {
            Self::C45(tree) => leaf_shares(tree, |column| row[column], classes),
            Self::NaiveBayes(bayes) => bayes.probabilities(row, constants),
            Self::Svm(scaling, svm) => svm
                .probabilities(&[scaling.apply(row, constants)], constants)
                .remove(0),
        }
    }

    /// Adds each column's contribution to the first class against the second, times `weight`.
    pub(super) fn explain(
        &self,
        row: &[f32],
        classes: [usize; 2],
        weight: f32,
        constants: &Constants,
        by_column: &mut [f32],
    ) {
        match self {
            Self::C45(tree) => tree.explain(row, classes[0], weight, by_column),
            Self::NaiveBayes(bayes) => bayes.explain(row, classes, weight, constants, by_column),
            Self::Svm(scaling, svm) => {
                let direction = svm.direction(classes, constants);
                scaling.explain(&direction, row, weight, constants, by_column);
            }
        }
    }

    pub(super) fn to_stored(&self) -> stored::BaseModel {
        match self {
            Self::C45(tree) => stored::BaseModel::C45(tree.to_stored()),
            Self::NaiveBayes(bayes) => stored::BaseModel::NaiveBayes(bayes.to_stored()),
            Self::Svm(scaling, svm) => stored::BaseModel::Svm(scaling.to_stored(), svm.to_stored()),
        }
    }

    pub(super) fn from_stored(model: stored::BaseModel, shape: Shape) -> Option<Self> {
        Some(match model {
            stored::BaseModel::C45(tree) => Self::C45(Tree::from_stored(tree, shape)?),
            stored::BaseModel::NaiveBayes(bayes) => {
                Self::NaiveBayes(NaiveBayes::from_stored(bayes, shape)?)
            }
            stored::BaseModel::Svm(scaling, svm) => Self::Svm(
                Scaling::from_stored(scaling, shape)?,
                Svm::from_stored(svm, shape)?,
            ),
        })
    }
}

pub(super) fn leaf_shares(tree: &Tree, value: impl Fn(usize) -> f32, classes: usize) -> Vec<f32> {
    let mut shares = vec![0.0; classes];
    tree.vote(&value, &mut shares);
    shares
}
