//! Fitted models as plain data, for storage.
//!
//! Convert a live value with `From`, and get it back with `TryFrom`, which checks it. The order and
//! types of the fields here are a file format. To change one, first move a copy of the old type into
//! the module of each version that uses it, such as [`v1`], and extend that version's migration.

mod blend;
mod constants;
mod learners;
mod model;
pub mod v1;

pub use blend::{Blend, CodeScaling, FoldModel, NeighbourIndex, Scale, Stacker};
pub use constants::{COARSE_WIDTH, Constants, MAX_DEPTH, MISSING, TERMS, WIDTH};
pub use learners::{
    BaseModel, BinarySvm, ClassDistribution, ColumnRange, Ensemble, NaiveBayes, Node, Normal,
    Scaling, Svm, Tree,
};
pub use model::{Kind, Learner, Model, Predictor, Report};
