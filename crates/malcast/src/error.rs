use std::path::{Path, PathBuf};

use crate::{Fault, Unreadable};

/// The result of a command.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a command did nothing. The message is whole: it needs no chain of causes after it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The options do not fit together, or do not fit the input.
    #[error("{0}")]
    Usage(String),
    /// The input was read, but cannot be used.
    #[error("{0}")]
    Input(String),
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    File {
        path: PathBuf,
        cause: std::io::Error,
    },
    #[error(transparent)]
    Cancelled(#[from] malcast_progress::Cancelled),
    #[error(transparent)]
    Source(#[from] malcast_source::Error),
    #[error(transparent)]
    Table(#[from] malcast_table::Error),
    #[error("{0}{flag}", flag = flag_for(.0.subject().1))]
    Samples(#[from] malcast_samples::Error),
    #[error(transparent)]
    Grams(#[from] malcast_grams::Error),
    #[error(transparent)]
    Learn(#[from] malcast_learn::Error),
    #[error("{0}{flags}", flags = flags_of_grams(.0))]
    Families(#[from] malcast_families::Error),
    #[error(transparent)]
    Feeds(#[from] malcast_feeds::Error),
    #[error(transparent)]
    Store(#[from] malcast_store::Error),
    #[error(transparent)]
    Forecast(#[from] malcast_forecast::Error),
    #[error(transparent)]
    Report(#[from] malcast_report::Error),
}

impl Error {
    /// The input of this name, left out for this reason.
    pub fn of_input(self, name: &str) -> Unreadable {
        match self {
            Self::Source(error)
            | Self::Table(malcast_table::Error::Source(error))
            | Self::Feeds(malcast_feeds::Error::Source(error)) => error.into(),
            Self::Samples(error) => error.into(),
            Self::Families(error) => error.of_sample(name),
            error => Unreadable::new(name, Fault::Malformed, error),
        }
    }

    /// For `map_err`: names the file that an I/O error is about.
    pub fn file(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |cause| Self::File {
            path: path.to_owned(),
            cause,
        }
    }
}

impl From<malcast_series::Error> for Error {
    fn from(error: malcast_series::Error) -> Self {
        use malcast_series::Error as Series;
        match error {
            Series::Usage(message) => Self::Usage(message),
            Series::Input(message) => Self::Input(message),
            Series::Table(error) => Self::Table(error),
            Series::Forecast(error) => Self::Forecast(error),
        }
    }
}

/// The flag that gets past a sample's fault. Libraries leave it out, since not all their callers
/// have it.
pub(crate) fn flag_for(fault: Fault) -> &'static str {
    match fault {
        Fault::Locked => ", or give its password with --password",
        Fault::Malformed => "; --as raw reads any file as plain bytes",
        _ => "",
    }
}

fn flags_of_grams(error: &malcast_families::Error) -> &'static str {
    match error {
        malcast_families::Error::NoSampleWith(_) => "; --of chooses bytes, opcodes or calls",
        malcast_families::Error::SingleFamily(..) => ", and --rank frequency does not",
        _ => "",
    }
}
