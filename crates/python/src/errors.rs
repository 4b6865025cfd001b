//! Errors as the exceptions of `malcast.errors`.

use malcast::Error;
use malcast::render::printable;
use malcast_families::Error as FamiliesError;
use pyo3::PyErr;
use pyo3::exceptions::PyOSError;

pub(crate) use classes::{ModelError, TableError, UsageError};

mod classes {
    use pyo3::import_exception;

    import_exception!(malcast.errors, ClusterError);
    import_exception!(malcast.errors, FeedError);
    import_exception!(malcast.errors, ForecastError);
    import_exception!(malcast.errors, InputError);
    import_exception!(malcast.errors, ModelError);
    import_exception!(malcast.errors, StoreError);
    import_exception!(malcast.errors, TableError);
    import_exception!(malcast.errors, UsageError);
}

/// The exception for an error.
pub(crate) fn exception(error: Error) -> PyErr {
    let message = printable(&error.to_string()).into_owned();
    match error {
        Error::File { cause, .. }
        | Error::Grams(malcast_grams::Error::Spill { cause, .. })
        | Error::Source(malcast_source::Error::Io { cause, .. }) => match cause.raw_os_error() {
            Some(_) => std::io::Error::new(cause.kind(), message).into(),
            None => PyOSError::new_err(message),
        },
        Error::Usage(_) | Error::Grams(malcast_grams::Error::Length(_)) => {
            UsageError::new_err(message)
        }
        Error::Families(FamiliesError::Workers(_)) => classes::ClusterError::new_err(message),
        Error::Table(_) => classes::TableError::new_err(message),
        Error::Feeds(_) => classes::FeedError::new_err(message),
        Error::Store(_) => classes::StoreError::new_err(message),
        Error::Forecast(_) => classes::ForecastError::new_err(message),
        _ => classes::InputError::new_err(message),
    }
}
