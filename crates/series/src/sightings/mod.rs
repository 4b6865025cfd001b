//! A store's daily counts become series.

mod days;
mod grid;
mod panel;
mod selection;

pub use days::{day_of, start_of, today};
pub use grid::{Grid, GridSeries};
pub use selection::{Selection, series_name};
