//! Tables of labels, and tables of features as CSV, ARFF and LIBSVM.
//!
//! - `columns`: which columns describe a sample, by their names and their content
//! - `labels`: tables that give samples their families
//! - `features`: a table of features in memory, and `leaks`: the columns that it must not keep
//! - `format`: reading and writing one, through `sheet`, `columnar`, `arff` and `libsvm`, which share `text`
//! - `published`: EMBER, MOTIF and BODMAS as tables of features

mod arff;
mod columnar;
mod columns;
mod features;
mod format;
mod labels;
mod leaks;
mod libsvm;
mod published;
mod sheet;
#[cfg(test)]
mod tests;
mod text;

pub(crate) use columns::is_hash;
pub use columns::{Dates, TableOptions};
pub use features::{FeatureColumn, FeatureRow, FeatureTable, Heading, Layout, are_chosen_columns};
pub use format::{FeatureFormat, read_features};
pub(crate) use labels::is_cluster_name;
pub use labels::{Label, LabelsError, holds_label_records, read_labels};
pub use malcast_learn::Values;
pub use published::PublishedSet;
#[doc(hidden)]
pub use published::read_arrays;
