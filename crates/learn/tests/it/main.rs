//! The crate's behaviour, through its public interface.

mod blend;
mod clouds;
mod every_learner;
mod external_neighbours;
mod folds;
mod matrix;
mod metrics;
mod stored;
mod weka;
