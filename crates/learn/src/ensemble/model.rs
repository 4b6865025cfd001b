//! Combining the predictions of an ensemble's members.

use super::base::BaseModel;
use crate::constants::Constants;
use crate::shape::Shape;
use crate::{scores, stored};

#[derive(Debug, Clone)]
pub(crate) enum Ensemble {
    /// The members' probabilities are averaged.
    Averaged(Vec<BaseModel>),
    /// Each member adds its weight to the log-odds of its guess.
    Voting(Vec<(BaseModel, f32)>),
}

impl Ensemble {
    pub(crate) fn probabilities(
        &self,
        row: &[f32],
        classes: usize,
        constants: &Constants,
    ) -> Vec<f32> {
        let mut sums = vec![0.0; classes];
        match self {
            Self::Averaged(members) => {
                for member in members {
                    scores::add(
                        &mut sums,
                        1.0,
                        &member.probabilities(row, classes, constants),
                    );
                }
                scores::normalise(&mut sums);
            }
            Self::Voting(voters) => {
                for (member, weight) in voters {
                    sums[scores::best(&member.probabilities(row, classes, constants))] += weight;
                }
                scores::softmax(&mut sums, constants.softmax_range);
            }
        }
        sums
    }

    /// Adds each column's contribution to the first class against the second.
    pub(crate) fn explain(
        &self,
        row: &[f32],
        classes: [usize; 2],
        constants: &Constants,
        by_column: &mut [f32],
    ) {
        let mut credit =
            |member: &BaseModel, weight| member.explain(row, classes, weight, constants, by_column);
        match self {
            Self::Averaged(members) => members.iter().for_each(|member| credit(member, 1.0)),
            Self::Voting(voters) => voters
                .iter()
                .for_each(|(member, weight)| credit(member, *weight)),
        }
    }

    pub(crate) fn to_stored(&self) -> stored::Ensemble {
        let voter = |(member, weight): &(BaseModel, f32)| (member.to_stored(), *weight);
        match self {
            Self::Averaged(members) => {
                stored::Ensemble::Averaged(members.iter().map(BaseModel::to_stored).collect())
            }
            Self::Voting(voters) => stored::Ensemble::Voting(voters.iter().map(voter).collect()),
        }
    }

    pub(crate) fn from_stored(ensemble: stored::Ensemble, shape: Shape) -> Option<Self> {
        let member = |member| BaseModel::from_stored(member, shape);
        let voter = |(model, weight)| Some((member(model)?, weight));
        Some(match ensemble {
            stored::Ensemble::Averaged(members) => {
                Self::Averaged(members.into_iter().map(member).collect::<Option<_>>()?)
            }
            stored::Ensemble::Voting(voters) => {
                Self::Voting(voters.into_iter().map(voter).collect::<Option<_>>()?)
            }
        })
    }
}
