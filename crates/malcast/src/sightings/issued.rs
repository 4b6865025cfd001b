//! Issued forecasts are kept in the store, and read back for their track record.

use std::path::Path;

use malcast_store::{IssuedForecast, Store};

use super::options::store_path;
use crate::{Context, Result};

/// Keeps forecasts of what `counted` describes, such as a [`SeriesOptions::key`](super::SeriesOptions::key).
/// Of those that are issued for one series and period on one day, the first stays.
pub fn record_forecasts(
    db: Option<&Path>,
    counted: &str,
    forecasts: &[IssuedForecast],
    context: &Context,
) -> Result<()> {
    let mut store = Store::create(&store_path(db)?)?;
    let mut writer = store.write(&context.progress)?;
    writer.record_forecasts(counted, forecasts)?;
    Ok(writer.commit()?)
}

/// The forecasts that were kept under `counted`; none if there is no store.
pub fn issued_forecasts(
    db: Option<&Path>,
    counted: &str,
    context: &Context,
) -> Result<Vec<IssuedForecast>> {
    match store_path(db) {
        Ok(path) if Store::is_at(&path) => {
            Ok(Store::open(&path)?.issued_forecasts(counted, &context.progress)?)
        }
        _ => Ok(Vec::new()),
    }
}
