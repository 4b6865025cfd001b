//! Quantised features: one byte for each value, in blocks of columns that fill a vector register.
//!
//! The blend's components all learn from these codes, so a column's unit and skew matter to none of
//! them. A *lane* is a position in a row of codes.

mod matrix;
mod quantizer;
mod scale;

pub(crate) use self::matrix::{CodeBlock, Codes, TOP, as_row, gather};
pub(crate) use self::quantizer::Quantizer;
pub(crate) use crate::stored::{MISSING, WIDTH};
