//! The study's network: one hidden layer on a few lags, many of them trained side by side.

mod activation;
mod grid;
#[allow(unsafe_code)]
mod lanes;
mod optimiser;
mod search;
mod train;

pub use activation::Activation;
pub use grid::{Architecture, Grid};
pub use optimiser::Optimiser;
pub(crate) use search::{Fitted, choose};

/// The most past values that a network reads.
pub(crate) const MAX_LAGS: usize = 8;
