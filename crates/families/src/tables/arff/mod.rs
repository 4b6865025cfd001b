//! Weka's ARFF, dense and sparse.
//!
//! Weka's learners refuse a string attribute, so a row's id is written as a comment above it.

mod read;
mod tokens;
mod write;

pub(super) use read::read;
pub(super) use write::write;
