/// Why a feed, or a file of names, could not be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The file could not be opened or unpacked.
    #[error(transparent)]
    Source(#[from] malcast_source::Error),
    /// The content is at fault; the message names the file and, where it can, the line.
    #[error(transparent)]
    Content(#[from] malcast_table::Error),
    /// Every date of a table fits both orders of day and month.
    #[error(transparent)]
    AmbiguousDates(malcast_table::Error),
    /// A download failed. Neither field ever holds a key.
    #[error("{name}: {cause}")]
    Download { name: String, cause: String },
    #[error(transparent)]
    Cancelled(#[from] malcast_progress::Cancelled),
}

impl Error {
    pub(crate) fn of(name: &str, cause: impl Into<String>) -> Self {
        malcast_table::Error::of(name, cause).into()
    }

    pub(crate) fn at(name: &str, line: u64, cause: impl Into<String>) -> Self {
        malcast_table::Error::at(name, line, cause).into()
    }

    pub(crate) fn io(name: &str, cause: std::io::Error) -> Self {
        malcast_table::Error::io(name, cause).into()
    }
}
