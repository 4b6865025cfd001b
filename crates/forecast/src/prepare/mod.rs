//! From a panel to what the models see: logarithms, without what collection did to them.

mod closures;
mod collection;
mod log_series;
pub(crate) mod season;
mod spikes;

pub(crate) use collection::PanelAtOrigin;
pub use collection::is_unusual_share;
pub(crate) use log_series::LogSeries;
pub(crate) use spikes::without_spikes;
