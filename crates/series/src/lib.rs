//! Files of counts, and counted sightings, become a [`Panel`](malcast_forecast::Panel).
//!
//! `read` takes a table of counts or of factors, long or wide, and finds its periods. `sightings`
//! lays a store's daily counts on a calendar, as a [`Grid`]. `coverage` keeps, for both, the
//! periods in which collection was complete.

mod coverage;
mod error;
mod read;
mod sightings;
mod wording;

pub use error::{Error, Result};
pub use read::{
    Choice, ReadOptions, column_names, icalendar_days, is_plainly_counts, listed_days, read_counts,
    read_factors,
};
pub use sightings::{Grid, GridSeries, Selection, day_of, series_name, start_of, today};
pub use wording::listed;
