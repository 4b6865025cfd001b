//! Issued forecasts, kept in the store.

use std::path::PathBuf;

use malcast_forecast::{Forecast, Issued, Panel, Period, SeriesForecast, Step};
use malcast_store::IssuedForecast;

use super::{ForecastOptions, Input, load};
use crate::sightings::{issued_forecasts, record_forecasts};
use crate::{Context, Error, Outcome, Result};

/// Where the forecasts of one input are kept.
pub(crate) struct Recording {
    db: Option<PathBuf>,
    /// What is counted, and by which period. `None` if the store has no part in the job.
    key: Option<String>,
    /// The day of issue, if the forecast is to be kept.
    issued: Option<Period>,
}

impl Recording {
    /// Loads the input. Under `--record`, `--db` may stand beside a file, and names the store.
    pub fn load(
        input: Input,
        options: &ForecastOptions,
        context: &Context,
    ) -> Result<Outcome<(Panel, Self)>> {
        let mut reading = options.input.clone();
        let source =
            match &input {
                Input::Store => Some(String::new()),
                _ if !options.record => None,
                Input::File(path) if path != "-" => path
                    .file_name()
                    .map(|name| format!(" in {}", name.display())),
                _ => return Err(Error::Usage(
                    "--record needs the store or a named file as input, so that later runs can find the record"
                        .into(),
                )),
            };
        if options.record && options.cumulative {
            return Err(Error::Usage(
                "--record cannot be used with --cumulative, because it saves forecasts of single periods".into(),
            ));
        }
        if options.record && !matches!(input, Input::Store) {
            reading.series.db = None;
        }
        Ok(load(input, &reading, context)?.map(|panel| {
            let (counted, period) = (reading.series.key(), panel.calendar.frequency.name());
            let recording = Self {
                db: options.input.series.db.clone(),
                key: source.map(|source| format!("{counted} every {period}{source}")),
                issued: panel.today.filter(|_| options.record),
            };
            (panel, recording)
        }))
    }

    /// Adds the track records of the earlier forecasts to this one, and keeps it if that was asked.
    pub fn update(&self, forecast: &mut Forecast, context: &Context) -> Result<()> {
        let Some(key) = &self.key else { return Ok(()) };
        let earlier = issued_forecasts(self.db.as_deref(), key, context)?;
        forecast.add_track_records(earlier.into_iter().map(from_store).collect());
        let Some(issued) = self.issued else {
            return Ok(());
        };
        let row = |series: &SeriesForecast, step: &Step| IssuedForecast {
            series: series.series.clone(),
            issued,
            period: step.period,
            forecast: step.forecast,
            lo_80: step.lo_80,
            hi_80: step.hi_80,
            lo_95: step.lo_95,
            hi_95: step.hi_95,
        };
        let rows = forecast
            .series
            .iter()
            .flat_map(|series| series.steps.iter().map(|step| row(series, step)));
        record_forecasts(self.db.as_deref(), key, &rows.collect::<Vec<_>>(), context)
    }
}

fn from_store(row: IssuedForecast) -> Issued {
    let IssuedForecast {
        series,
        issued,
        period,
        forecast,
        lo_80,
        hi_80,
        lo_95,
        hi_95,
    } = row;
    let step = Step {
        period,
        forecast,
        lo_80,
        hi_80,
        lo_95,
        hi_95,
        intervals: Vec::new(),
        chance: None,
    };
    Issued {
        series,
        issued,
        step,
    }
}
