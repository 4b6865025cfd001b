//! What can go wrong.

/// Why a job on a panel could not be done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The panel would not fit in memory, most often because one date is far from the rest.
    #[error(
        "{series} series of {periods} periods are more than the limit of {limit} values; look for a stray date, or use fewer series or longer periods"
    )]
    TooLarge {
        series: usize,
        periods: usize,
        limit: usize,
    },
    /// A count is negative or not finite.
    #[error(
        "series '{series}' has the count {count:?} in {period}; a count has to be from 0 to 1e15"
    )]
    BadCount {
        series: String,
        period: crate::Period,
        count: f64,
    },
    /// There is nothing to work on.
    #[error("there is no complete period with a count; give more history, or shorter periods")]
    Empty,
    /// There are too few periods for the job.
    #[error("{job} needs {needed} of history, and there are {found}")]
    TooShort {
        job: &'static str,
        needed: String,
        found: usize,
    },
    /// A backtest found no forecast to score.
    #[error("no series has counts both before and after an origin, so there is nothing to score")]
    NothingToScore,
    /// A setting is out of range.
    #[error("{name} is {value}, but has to be {allowed}")]
    Setting {
        name: &'static str,
        value: String,
        allowed: String,
    },
    /// The job was interrupted.
    #[error(transparent)]
    Cancelled(#[from] malcast_progress::Cancelled),
}

impl Error {
    pub(crate) fn setting(name: &'static str, value: impl std::fmt::Debug, allowed: &str) -> Self {
        Self::Setting {
            name,
            // Unlike `Display`, this writes a huge or tiny number with an exponent.
            value: format!("{value:?}"),
            allowed: allowed.into(),
        }
    }

    /// Fails unless a setting is from 1 to `most`.
    pub(crate) fn check_range(name: &'static str, value: usize, most: usize) -> Result<(), Self> {
        if (1..=most).contains(&value) {
            return Ok(());
        }
        Err(Self::setting(name, value, &format!("from 1 to {most}")))
    }
}
