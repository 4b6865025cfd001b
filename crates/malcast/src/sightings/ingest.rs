//! Feeds, logs and tables go into the store.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jiff::civil::Date;
use malcast_feeds::{Error as FeedError, ReadOptions, Reading, source_name, without_numbers};
use malcast_series::start_of;
use malcast_source::Stream;
use malcast_store::{Error as StoreError, Store, Writer};

use super::inputs::Input;
use super::options::store_path;
use super::{ColumnOptions, IngestedFile, Ingestion, warnings};
use crate::{Context, DateOrder, Error, Outcome, Result};

/// How [`ingest`] reads, and where it writes.
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct IngestOptions {
    /// The store of sightings [default: MALCAST_DB, or a file in your data folder]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub db: Option<PathBuf>,
    /// The source name to store the sightings under [default: the feed's name, or a table's file name without its date]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub source: Option<String>,
    /// Use this date for sightings that have none
    #[cfg_attr(feature = "cli", arg(long, value_name = "DATE"))]
    pub seen: Option<Date>,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub columns: ColumnOptions,
}

/// Adds sources to the store, in one transaction. Each is a file, a folder, a URL, or the name
/// `malwarebazaar`, `threatfox` or `urlhaus`. One that cannot be read is left out whole, and named.
pub fn ingest(
    sources: &[PathBuf],
    options: &IngestOptions,
    context: &Context,
) -> Result<Outcome<Ingestion>> {
    if options
        .source
        .as_ref()
        .is_some_and(|name| name.trim().is_empty() || name.contains(','))
    {
        return Err(Error::Usage("--source takes a name, without commas".into()));
    }
    let reading = ReadOptions {
        source: options.source.clone(),
        seen: options.seen.map(start_of),
        ..options.columns.reading()
    };
    let path = store_path(options.db.as_deref())?;
    let mut outcome = Outcome::new(Ingestion {
        files: Vec::new(),
        store: path.clone(),
    });
    let mut inputs = find_inputs(sources, &mut outcome, context)?;
    // The store may lie in a folder of feeds, and to close it as a source would drop its lock.
    if let Ok(own) = path.canonicalize() {
        let is_own = |file: &PathBuf| file.canonicalize().is_ok_and(|file| file == own);
        inputs.retain(|input| !matches!(input, Input::File(file) if is_own(file)));
    }
    let mut store = Store::create(&path)?;
    let mut writer = store.write(&context.progress)?;
    import_inputs(&mut writer, inputs, &reading, &mut outcome, context)?;
    writer.commit()?;
    Ok(outcome)
}

/// Fails if a file that was given as an input is a store.
pub(crate) fn refuse_store(file: &Path) -> Result<()> {
    match Store::is_at(file) {
        true => Err(Error::Usage(format!(
            "{} is a store, not a source; give --db before its name",
            file.display()
        ))),
        false => Ok(()),
    }
}

/// Fails if there is none.
pub(super) fn find_inputs(
    sources: &[PathBuf],
    outcome: &mut Outcome<Ingestion>,
    context: &Context,
) -> Result<Vec<Input>> {
    sources.iter().try_for_each(|source| refuse_store(source))?;
    let mut inputs = Vec::new();
    for (source, input) in sources.iter().flat_map(|source| {
        Input::find(source, context)
            .into_iter()
            .map(move |input| (source, input))
    }) {
        context.progress.check()?;
        match input {
            Ok(input) => inputs.push(input),
            Err(error) => outcome
                .unreadable
                .push(error.of_input(&public_name(source))),
        }
    }
    if inputs.is_empty() {
        Err(nothing_read(outcome))
    } else {
        Ok(inputs)
    }
}

/// Fails if none can be read.
pub(super) fn import_inputs(
    writer: &mut Writer<'_>,
    inputs: Vec<Input>,
    options: &ReadOptions,
    outcome: &mut Outcome<Ingestion>,
    context: &Context,
) -> Result<()> {
    context.progress.stage("reading sightings", 0);
    let mut importer = Importer {
        writer,
        outcome,
        context,
        ids: Vec::new(),
        date_orders: HashMap::new(),
    };
    let mut undecided = Vec::new();
    for mut input in inputs {
        if !importer.add_input(&mut input, options, true)? {
            undecided.push(input);
        }
    }
    for mut input in undecided {
        importer.add_input(&mut input, options, false)?;
    }
    for (file, id) in importer.outcome.value.files.iter_mut().zip(importer.ids) {
        if let Some(id) = id {
            file.source = importer.writer.source_of(id)?;
        }
    }
    if outcome.value.files.is_empty() {
        Err(nothing_read(outcome))
    } else {
        Ok(())
    }
}

struct Importer<'a, 'w> {
    writer: &'a mut Writer<'w>,
    outcome: &'a mut Outcome<Ingestion>,
    context: &'a Context,
    /// The store's number for each file of the outcome.
    ids: Vec<Option<i64>>,
    /// The order of day and month that each table's files have shown; `None` if they differ.
    date_orders: HashMap<String, Option<DateOrder>>,
}

impl Importer<'_, '_> {
    /// A file of the first days of a month does not show its order of day and month. If it
    /// `may_wait` for the table's other files to show it, the result is false.
    fn add_input(
        &mut self,
        input: &mut Input,
        options: &ReadOptions,
        may_wait: bool,
    ) -> Result<bool> {
        let before = self.outcome.unreadable.len();
        let streams = input.open().unwrap_or_else(|error| {
            self.outcome.unreadable.push(error.of_input(""));
            Vec::new()
        });
        let may_wait =
            may_wait && streams.len() == 1 && matches!(input, Input::File(path) if path.is_file());
        for stream in streams {
            let file = stream.name.clone();
            let table = options
                .source
                .clone()
                .unwrap_or_else(|| without_numbers(&source_name(&file)));
            let options = ReadOptions {
                window: input.window(),
                usual_date_order: self.date_orders.get(&table).copied().flatten(),
                ..options.clone()
            };
            match self.add_stream(stream, &options, table) {
                Ok(()) => {}
                Err(StoreError::Feed(FeedError::AmbiguousDates(_))) if may_wait => {
                    return Ok(false);
                }
                Err(StoreError::Feed(error)) => self
                    .outcome
                    .unreadable
                    .push(Error::from(error).of_input(&file)),
                Err(error @ StoreError::Clash { .. }) => {
                    let error = Error::Input(format!("{file}: {error}"));
                    self.outcome.unreadable.push(error.of_input(&file));
                }
                Err(error) => return Err(error.into()),
            }
        }
        for crate::Unreadable { message, .. } in &mut self.outcome.unreadable[before..] {
            *message = input.redact(std::mem::take(message));
        }
        Ok(true)
    }

    fn add_stream(
        &mut self,
        stream: Stream,
        options: &ReadOptions,
        table: String,
    ) -> std::result::Result<(), StoreError> {
        let (file, progress) = (stream.name.clone(), &self.context.progress);
        let imported = self.writer.import(|sink| {
            Ok(Reading {
                file: public_name(file.as_ref()),
                ..malcast_feeds::read(stream, options, progress, sink)?
            })
        })?;
        if let Some(order) = imported.reading.date_order {
            let usual = self.date_orders.entry(table).or_insert(Some(order));
            *usual = usual.filter(|usual| *usual == order);
        }
        self.ids.push(imported.id);
        self.outcome.absorb(warnings::on_import(&file, &imported));
        self.outcome
            .value
            .files
            .push(IngestedFile::new(file, imported));
        Ok(())
    }
}

fn nothing_read(outcome: &Outcome<Ingestion>) -> Error {
    match &outcome.unreadable[..] {
        [] => Error::Usage("name a file, a URL or a feed".into()),
        [only] => Error::Input(only.to_string()),
        [first, rest @ ..] => Error::Input(format!(
            "{first} (and the other {} could not be read either)",
            rest.len()
        )),
    }
}

/// A source without the password or the query that a URL may have.
fn public_name(source: &Path) -> String {
    let name = malcast_source::name_of(source);
    match name.split_once("://") {
        Some((_, rest)) => rest
            .split('?')
            .take(1)
            .flat_map(|rest| rest.rsplit('@').take(1))
            .collect(),
        None => name,
    }
}
