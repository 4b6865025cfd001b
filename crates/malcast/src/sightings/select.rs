//! What a command's options select, from the store or from files.

use std::ops::Range;

use jiff::civil::Date;
use malcast_feeds::{DAY, Kind, Namer, Seconds, plausible_dates};
use malcast_forecast::{Calendar, Frequency};
use malcast_series::{Selection, day_of, start_of};
use malcast_store::{Count, Error as StoreError, Query, Store, Tally};

use super::SeriesOptions;
use super::ingest::import_inputs;
use super::inputs::Input;
use super::options::store_path;
use super::summary::Ingestion;
use super::warnings;
use crate::{Context, Error, Outcome, Result};

/// A store, and the options in the form that it takes them.
pub(super) struct Request<'a> {
    pub store: Store,
    pub namer: Namer,
    pub time: Range<Seconds>,
    options: &'a SeriesOptions,
    kinds: Vec<Kind>,
    as_of: Option<Date>,
}

impl<'a> Request<'a> {
    /// Opens the store if there are no inputs. Inputs go the same way, through a temporary store.
    pub fn new(
        inputs: Vec<Input>,
        options: &'a SeriesOptions,
        as_of: Option<Date>,
        context: &Context,
    ) -> Result<Outcome<Self>> {
        let namer = options.naming.namer(options.severities.as_deref())?;
        let kinds = options.kinds()?;
        if let Some(day) = as_of.filter(|&day| start_of(day) > *plausible_dates().end()) {
            return Err(Error::Usage(format!(
                "--as-of {day} is years in the future; correct it"
            )));
        }
        let last_day = options.until.into_iter().chain(as_of).min();
        let time = options.since.map_or(Seconds::MIN, start_of)..end_of(last_day);
        options.check_since(as_of)?;
        let mut opened = open(inputs, options, context)?;
        opened.warnings.extend_from_slice(&namer.warnings);
        Ok(opened.map(|store| Self {
            store,
            namer,
            time,
            options,
            kinds,
            as_of,
        }))
    }

    /// Runs a job on the query.
    pub fn ask<T>(
        &self,
        job: impl FnOnce(&Query<'_>) -> std::result::Result<T, StoreError>,
    ) -> Result<T> {
        let options = self.options;
        let calendar = Calendar::around(options.every.unwrap_or(Frequency::Week), day_of(0));
        let answer = job(&Query {
            by: options.by.clone(),
            count: options.count,
            time: self.time.clone(),
            known_before: end_of(self.as_of),
            zone: options.columns.timezone.as_ref(),
            period_of: &|day| calendar.offset(day_of(Seconds::from(day) * DAY)),
            sources: &options.source,
            names: &options.name,
            kinds: &self.kinds,
            conditions: &options.conditions,
        });
        answer.map_err(|error| match error {
            StoreError::Usage(cause) => Error::Usage(cause),
            error => error.into(),
        })
    }

    /// The selection that a tally of this request makes, with what the user should know of it.
    pub fn selection(&self, tally: Tally) -> Result<Outcome<Selection>> {
        if tally.lacks_engine {
            return Err(self.options.naming.unknown_engine());
        }
        let warnings = warnings::on_tally(&tally, self.options.count);
        let selection = Selection {
            tally,
            time: self.time.clone(),
            kinds: self.kinds.clone(),
            by: self.options.by.clone(),
            filters_names: self.options.filters_names(),
            as_of: self.as_of,
        };
        Ok(Outcome {
            warnings,
            ..Outcome::new(selection)
        })
    }
}

/// The first second after a day; without one, the end of time.
fn end_of(day: Option<Date>) -> Seconds {
    day.map_or(Seconds::MAX, |day| start_of(day) + DAY)
}

fn open(inputs: Vec<Input>, options: &SeriesOptions, context: &Context) -> Result<Outcome<Store>> {
    if inputs.is_empty() {
        if let Some(flag) = options.columns.first_flag_for_files() {
            return Err(Error::Usage(format!(
                "{flag} applies only when a file is read, and not to the store; give it to `malcast ingest`"
            )));
        }
        return Ok(Outcome::new(Store::open(&store_path(
            options.db.as_deref(),
        )?)?));
    }
    if options.db.is_some() {
        return Err(Error::Usage(
            "give a file or --db, not both; `malcast ingest` adds a file to a store".into(),
        ));
    }
    let (mut store, mut outcome) = (Store::temporary()?, Outcome::new(Ingestion::default()));
    let mut writer = store.write(&context.progress)?;
    import_inputs(
        &mut writer,
        inputs,
        &options.columns.reading(),
        &mut outcome,
        context,
    )?;
    writer.commit()?;
    let skipped = outcome
        .value
        .files
        .iter()
        .filter_map(|file| file.skipped_note());
    outcome.warnings.extend(skipped);
    Ok(outcome.map(|_| store))
}

/// Counts the inputs, or the store if there are none.
pub(super) fn select(
    inputs: Vec<Input>,
    options: &SeriesOptions,
    as_of: Option<Date>,
    context: &Context,
) -> Result<Outcome<Selection>> {
    let mut outcome = Request::new(inputs, options, as_of, context)?;
    let request = &outcome.value;
    let tally = request.ask(|query| {
        request
            .store
            .tally(query, &request.namer, &context.progress)
    })?;
    let selection = request.selection(tally)?;
    let selection = outcome.absorb(selection);
    if !selection.tally.counts.is_empty() {
        outcome
            .warnings
            .extend(warnings::unmatched(&selection.tally));
    }
    Ok(outcome.map(|_| selection))
}

/// What to say where nothing is counted.
pub(super) fn why_empty(selection: &Selection, options: &SeriesOptions) -> String {
    let filters = [
        ("--since", options.since.is_some()),
        ("--until", options.until.is_some()),
        ("--as-of", selection.as_of.is_some()),
        ("--source", !options.source.is_empty()),
        ("--name", !options.name.is_empty()),
        ("--where", !options.conditions.is_empty()),
        ("--kind", !options.kind.is_empty()),
        ("--count", options.count != Count::default()),
    ];
    let given = filters.iter().filter(|(_, is_given)| *is_given);
    let given: Vec<_> = given.map(|(flag, _)| *flag).collect();
    let unmatched = warnings::unmatched(&selection.tally).next();
    unmatched.unwrap_or_else(|| match given[..] {
        [] => "there is no dated sighting".to_owned(),
        _ => format!("no dated sighting matches {}", given.join(" and ")),
    })
}
