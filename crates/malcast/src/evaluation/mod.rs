//! Figures on samples that a model has not seen, and clusters of unlabelled samples.

mod cluster;
mod cluster_tables;
mod evaluate;
mod figure_tables;
mod outputs;
mod prediction_table;

pub(crate) use cluster::keep_rows;
pub use cluster::{ClusterOptions, cluster};
pub use evaluate::{EvaluateOptions, SplitBy, evaluate, evaluate_corpus, folds};
pub use malcast_families::cluster::{Cluster, ClusteredSample, Clustering, MemberContent};
pub use malcast_families::evaluate::{
    Confusion, Difference, Evaluation, FamilyAccuracy, FamilyScore, MonthScore, Predictions,
    SamplePrediction, Score, SplitMethod, SplitSummary, Suspect, Unseen, UnseenFamily,
};
pub use malcast_learn::{CalibrationBin, Roc};
pub(crate) use prediction_table::PREDICTION_COLUMNS;
