//! Scores counted keys and keeps the best. Nothing here knows what a key stands for.

mod by_family;
mod counts;
mod gain;
mod lists;
mod ranking;
mod top_k;

pub(crate) use counts::{CountTable, RowCount};
pub(crate) use gain::SCORE_PER_BIT;
pub(crate) use lists::{List, Lists, MinCounts};
pub(crate) use ranking::Ranking;
pub(crate) use top_k::{Priority, TopK};
