//! Selection and matching, checked against naive implementations.

mod cases;
mod cluster;
mod faults;
mod matching;
mod selection;
mod twin;
