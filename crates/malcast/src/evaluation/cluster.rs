//! `cluster`: candidate families among unlabelled samples.

use std::collections::HashSet;
use std::io::Cursor;
use std::path::PathBuf;

use malcast_families::cluster::{Background, Clustering, RESOLUTION, cluster_files, cluster_rows};
use malcast_families::tables::{FeatureFormat, FeatureTable, PublishedSet, read_features};
use malcast_samples::{Handle, SampleList};

use crate::families::{
    ReadingOptions, find_samples, leave_out, load_model, nothing_read, read_list, warned,
    warned_table,
};
use crate::{Context, Error, Outcome, Result};

/// The options of [`cluster()`].
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct ClusterOptions {
    /// A higher value gives more and smaller clusters. It goes from 0.1 to 100 [default: 1]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NUMBER"))]
    pub resolution: Option<f64>,
    /// Clean files. Content that also occurs in them is ignored; may be repeated
    #[cfg_attr(feature = "cli", arg(long, value_name = "DIR"))]
    pub benign: Vec<PathBuf>,
    /// Ignore content that occurs in this model's clean files or in several of its families
    #[cfg_attr(feature = "cli", arg(long, value_name = "MODEL"))]
    pub model: Option<PathBuf>,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub reading: ReadingOptions,
}

/// What the paths turned out to be.
#[derive(Default)]
struct Inputs {
    samples: Vec<PathBuf>,
    /// The samples that verdicts name, if any path held verdicts.
    named: Option<Vec<String>>,
    /// What came through a pipe, and was no verdicts.
    piped: Option<(String, Vec<u8>)>,
}

/// Groups the samples in files, folders and archives, or the rows of one table of features.
///
/// A path may also hold what `classify` has printed. It stands for the samples that it names or,
/// beside a table, for those of the table's rows.
pub fn cluster(
    paths: &[PathBuf],
    options: &ClusterOptions,
    context: &Context,
) -> Result<Outcome<Clustering>> {
    let resolution = options.resolution.unwrap_or(RESOLUTION);
    if !(0.1..=100.0).contains(&resolution) {
        return Err(Error::Usage(format!(
            "--resolution is {resolution}, but it goes from 0.1 to 100"
        )));
    }
    let mut inputs = Inputs::sort(paths, &options.reading)?;
    let mut outcome = Outcome::new(());
    let (clustering, warnings) = match inputs.table(&options.reading, context)? {
        Some(_) if !options.benign.is_empty() || options.model.is_some() => {
            return Err(Error::Usage(
                "--benign and --model are for files; the rows of a table have no file content to ignore".to_owned(),
            ));
        }
        Some(table) => {
            let table = outcome.absorb(warned_table(FeatureTable {
                choice: None,
                ..table
            }));
            let table = only_rows(table, inputs.named.as_deref())?;
            cluster_rows(table, resolution, &context.progress)?
        }
        None => {
            let mut files = outcome.absorb(inputs.files(&options.reading, context)?);
            leave_out(&mut files, options.benign.iter().chain(&options.model));
            let background = outcome.absorb(background(options, context)?);
            cluster_files(&files, &background, resolution, &context.progress)?
        }
    };
    outcome.absorb(warned(warnings));
    if clustering.samples.is_empty() && !outcome.unreadable.is_empty() {
        return Err(nothing_read(&outcome.unreadable, ""));
    }
    Ok(outcome.map(|()| clustering))
}

fn background(options: &ClusterOptions, context: &Context) -> Result<Outcome<Background>> {
    let (mut background, mut outcome) = (Background::default(), Outcome::new(()));
    if let Some(path) = &options.model {
        background.add_model(&load_model(path)?);
        if background.is_empty() {
            outcome.warnings.push(format!(
                "{}: the model has no content from clean files or shared by several families, so --model changes nothing",
                path.display()
            ));
        }
    }
    if !options.benign.is_empty() {
        let found = (options.reading).discover(&options.benign, &|_| false, context)?;
        let files = outcome.absorb(found);
        outcome.absorb(warned(background.add_files(&files, &context.progress)?));
    }
    Ok(outcome.map(|()| background))
}

impl Inputs {
    fn sort(paths: &[PathBuf], reading: &ReadingOptions) -> Result<Self> {
        let mut inputs = Self::default();
        for path in paths {
            let is_pipe = path == "-" || path.exists() && !path.is_file() && !path.is_dir();
            let is_table = FeatureFormat::of(path) == Some(FeatureFormat::Csv);
            let list = match is_pipe {
                true => Some(read_list(path)?),
                false => SampleList::verdicts_in(path, is_table)?.map(SampleList::Verdicts),
            };
            match list {
                Some(SampleList::Verdicts(names)) => {
                    inputs.named.get_or_insert_default().extend(names)
                }
                Some(SampleList::Other(name, bytes)) => inputs.piped = Some((name, bytes)),
                None => inputs.samples.push(path.clone()),
            }
        }
        match reading.files_from.as_deref().map(read_list).transpose()? {
            Some(SampleList::Verdicts(names)) => inputs.named.get_or_insert_default().extend(names),
            list => inputs
                .samples
                .extend(list.iter().flat_map(SampleList::paths)),
        }
        Ok(inputs)
    }

    /// The table of features, if that is all that there is besides verdicts.
    fn table(
        &mut self,
        reading: &ReadingOptions,
        context: &Context,
    ) -> Result<Option<FeatureTable>> {
        let options = reading.columns.options(None);
        let table = match (&self.samples[..], self.piped.take()) {
            ([], Some((name, bytes))) => {
                FeatureFormat::Csv.read(&name, Box::new(Cursor::new(bytes)), &options)?
            }
            (_, Some((name, _))) => {
                return Err(Error::Input(format!(
                    "{name}: this is not what `classify` prints; for a list of paths, use --files-from"
                )));
            }
            (paths, None)
                if reading.read_as.is_none()
                    && let Some(set) = PublishedSet::find(paths) =>
            {
                set.read(&options, &|_| true, &context.progress)?
            }
            ([path], None)
                if !path.is_dir()
                    && FeatureFormat::of(path).is_some()
                    && reading.read_as.is_none() =>
            {
                read_features(path, &options)?
            }
            _ => return Ok(None),
        };
        if table.columns.is_empty() {
            return Err(Error::Input(format!(
                "{}: it has no column of numbers, and is not what `classify` prints; for a list of paths, use --files-from",
                table.name
            )));
        }
        Ok(Some(table))
    }

    fn files(self, reading: &ReadingOptions, context: &Context) -> Result<Outcome<Vec<Handle>>> {
        let has_verdicts = self.named.is_some();
        let mut seen = HashSet::new();
        let mut paths = self.samples;
        paths.extend(SampleList::Verdicts(self.named.unwrap_or_default()).paths());
        paths.retain(|path| seen.insert(path.clone()));
        let reading = ReadingOptions {
            files_from: None,
            ..reading.clone()
        };
        find_samples(&paths, &reading, context).map_err(|error| match error {
            Error::Input(cause) if has_verdicts => Error::Input(format!("{cause}; run this where `classify` ran or, for verdicts on a table's rows, name the table too")),
            other => other,
        })
    }
}

/// The rows that verdicts name, or all if there are no verdicts.
fn only_rows(table: FeatureTable, named: Option<&[String]>) -> Result<FeatureTable> {
    let Some(named) = named else { return Ok(table) };
    let ids: HashSet<&String> = table.ids.iter().collect();
    if let Some(stray) = named.iter().find(|id| !ids.contains(id)) {
        return Err(Error::Input(format!(
            "{}: it has no row `{stray}`; name the table that was classified",
            table.name
        )));
    }
    let named: HashSet<&String> = named.iter().collect();
    let is_named: Vec<bool> = table.ids.iter().map(|id| named.contains(id)).collect();
    Ok(keep_rows(table, &is_named))
}

/// The table with only the rows that are marked.
pub(crate) fn keep_rows(mut table: FeatureTable, is_kept: &[bool]) -> FeatureTable {
    keep(&mut table.ids, is_kept);
    keep(&mut table.families, is_kept);
    keep(&mut table.first_seen, is_kept);
    keep(&mut table.groups, is_kept);
    for column in &mut table.columns {
        let mut values = column.values.to_vec();
        keep(&mut values, is_kept);
        column.values = values.into_iter().collect();
    }
    table
}

fn keep<T>(items: &mut Vec<T>, is_kept: &[bool]) {
    let mut is_kept = is_kept.iter();
    items.retain(|_| is_kept.next() == Some(&true));
}
