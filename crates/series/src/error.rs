//! What can go wrong.

/// The result of making series.
pub type Result<T> = std::result::Result<T, Error>;

/// Why an input gave no series.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The options do not fit the input.
    #[error("{0}")]
    Usage(String),
    /// The input was read, but cannot be used.
    #[error("{0}")]
    Input(String),
    #[error(transparent)]
    Table(#[from] malcast_table::Error),
    #[error(transparent)]
    Forecast(#[from] malcast_forecast::Error),
}
