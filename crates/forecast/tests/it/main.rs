//! The crate from outside, on simulated series whose truth is known.

mod accuracy;
mod alerts;
mod causality;
mod closures;
mod delay;
mod factors;
mod odd_series;
mod running;
mod simulate;
mod study;
