use malcast_progress::Cancelled;
use rusqlite::ErrorCode;

/// Why the store could not be used. It is then as it was before.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The file is missing, foreign, damaged or cannot be written.
    #[error("{store}: {cause}")]
    Store { store: String, cause: String },
    /// The query asks for what the store does not hold.
    #[error("{0}")]
    Usage(String),
    /// One input could not be read; a [`Writer`](crate::Writer) can go on with the next.
    #[error(transparent)]
    Feed(malcast_feeds::Error),
    /// One input was left out, since its rows would merge with another table's; a writer can go on.
    #[error(
        "the source `{name}` already has a different table, and identical rows of the two would be merged; rename this file or give --source, or if it replaces that table, run `malcast forget {name}` first"
    )]
    Clash { name: String },
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// An error that does not yet know the store's name.
#[derive(Debug)]
pub(crate) enum Fault {
    Sqlite(rusqlite::Error),
    Other(String),
    Usage(String),
    Cancelled,
}

pub(crate) const TEMPORARY: &str = "the temporary store";
pub(crate) const NOT_A_STORE: &str = "this is not a malcast store; name another file with --db";

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}

impl From<Cancelled> for Fault {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

impl From<rusqlite::types::FromSqlError> for Fault {
    fn from(error: rusqlite::types::FromSqlError) -> Self {
        Self::damaged(error)
    }
}

impl Fault {
    pub fn damaged(cause: impl std::fmt::Display) -> Self {
        Self::Other(format!(
            "the store is damaged ({cause}); restore a copy, or ingest the sources into a new one"
        ))
    }

    pub fn of(self, store: &str) -> Error {
        let cause = match self {
            Self::Cancelled => return Cancelled.into(),
            Self::Usage(cause) => return Error::Usage(cause),
            Self::Other(cause) => cause,
            Self::Sqlite(error) => match error.sqlite_error_code() {
                Some(ErrorCode::NotADatabase) => NOT_A_STORE.to_owned(),
                Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure | ErrorCode::CannotOpen)
                    if store == TEMPORARY =>
                {
                    format!(
                        "{error}; make room in the temporary folder, or choose another with TMPDIR"
                    )
                }
                Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
                    format!(
                        "{error}; the store is unchanged, so make room on the disk and run this again"
                    )
                }
                Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::PermissionDenied) => {
                    format!(
                        "{error}; check the permissions of the file and its folder, or name another with --db"
                    )
                }
                Some(ErrorCode::DatabaseCorrupt) | None => return Self::damaged(error).of(store),
                Some(_) => error.to_string(),
            },
        };
        Error::Store {
            store: store.to_owned(),
            cause,
        }
    }
}
