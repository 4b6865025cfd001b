//! Forecasts as they were issued, for a track record of what was really said.

use jiff::civil::Date;
use malcast_progress::Progress;
use rusqlite::Connection;

use crate::error::Fault;
use crate::row::get;
use crate::{Error, Store, Writer};

/// What was said of one period of one series: the median, and its 80% and 95% intervals.
#[derive(Debug, Clone, PartialEq)]
pub struct IssuedForecast {
    pub series: String,
    pub issued: Date,
    /// The period's first day.
    pub period: Date,
    pub forecast: f64,
    pub lo_80: f64,
    pub hi_80: f64,
    pub lo_95: f64,
    pub hi_95: f64,
}

impl Writer<'_> {
    /// Keeps forecasts of what `counted` describes. The first that is issued on a day stays.
    pub fn record_forecasts(
        &mut self,
        counted: &str,
        forecasts: &[IssuedForecast],
    ) -> Result<(), Error> {
        insert(self.connection, counted, forecasts).map_err(|fault| fault.of(self.name))
    }
}

impl Store {
    /// The forecasts that were kept under `counted`, by series, day of issue and period.
    pub fn issued_forecasts(
        &self,
        counted: &str,
        progress: &Progress,
    ) -> Result<Vec<IssuedForecast>, Error> {
        self.read(progress, |connection| select(connection, counted))
    }
}

fn insert(
    connection: &Connection,
    counted: &str,
    forecasts: &[IssuedForecast],
) -> Result<(), Fault> {
    let mut insert = connection
        .prepare("INSERT INTO forecast VALUES (?,?,?,?,?,?,?,?,?) ON CONFLICT DO NOTHING")?;
    for one in forecasts {
        let (issued, period) = (one.issued.to_string(), one.period.to_string());
        insert.execute((
            counted,
            &one.series,
            issued,
            period,
            one.forecast,
            one.lo_80,
            one.hi_80,
            one.lo_95,
            one.hi_95,
        ))?;
    }
    Ok(())
}

fn select(connection: &Connection, counted: &str) -> Result<Vec<IssuedForecast>, Fault> {
    let mut select = connection
        .prepare("SELECT * FROM forecast WHERE counted = ? ORDER BY series, issued, period")?;
    let read = |row: &rusqlite::Row<'_>| {
        let day = |column| get::<String>(row, column)?.parse().map_err(Fault::damaged);
        Ok(IssuedForecast {
            series: get(row, 1)?,
            issued: day(2)?,
            period: day(3)?,
            forecast: get(row, 4)?,
            lo_80: get(row, 5)?,
            hi_80: get(row, 6)?,
            lo_95: get(row, 7)?,
            hi_95: get(row, 8)?,
        })
    };
    select.query_and_then([counted], read)?.collect()
}
