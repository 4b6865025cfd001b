//! A table that gives samples their families.

use std::collections::BTreeMap;
use std::io::{BufRead, Cursor, Read};
use std::path::Path;

use jiff::Timestamp;
use malcast_names::family_name;
use malcast_table::{Error, Reader, Row, Table, decode_unicode, open_one};
use serde::{Deserialize, Serialize};
use serde_json::{Deserializer, Value};

use super::columns::{ColumnContent, FAMILY, KEY, Roles, TableOptions, is_among, text};
use super::published::{PublishedSet, raw_features};
use super::text::peek;

const CLUSTER: &str = "cluster";

type Record = BTreeMap<String, Value>;

/// What a table says of one sample.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label {
    /// Every name that the row has for the sample: path, file name, stem or hashes.
    pub keys: Vec<String>,
    /// `None` where the table says that it is not known.
    pub family: Option<String>,
    pub first_seen: Option<Timestamp>,
    /// Samples of one group stay on one side of every split.
    pub group: Option<String>,
}

/// Why labels could not be read.
#[derive(Debug, thiserror::Error)]
pub enum LabelsError {
    /// No column looks like the families, or none like the ids.
    #[error(transparent)]
    NoColumn(Error),
    #[error(transparent)]
    Table(#[from] Error),
}

/// Reads a table, JSON records or a set of raw features. Two columns without a header are a key and a family.
/// With the labels comes a sentence on the columns chosen, if there was a choice.
pub fn read_labels(
    path: &Path,
    options: &TableOptions,
) -> Result<(Vec<Label>, Option<String>), LabelsError> {
    if let Some(streams) = PublishedSet::at(path)
        .as_ref()
        .and_then(PublishedSet::lines)
    {
        return Ok((raw_features::read_labels(streams, options)?, None));
    }
    let mut stream = open_one(path)?;
    let head = peek(&mut stream.reader).map_err(|cause| Error::io(&stream.name, cause))?;
    if raw_features::is_raw_features(&head) {
        return Ok((raw_features::read_labels([Ok(stream)], options)?, None));
    }
    let (name, input) = (&stream.name, stream.reader);
    let table = match first_record(&head) {
        Some(_) => read_records(name, decode_unicode(input), options)?,
        None => Table::read(Reader::new(name, input, &options.expected())?)?,
    };
    labels_of(table, options)
}

/// Whether a file is JSON records with a field of labels, and neither a feed's nor verdicts.
pub fn holds_label_records(path: &Path, options: &TableOptions) -> bool {
    if PublishedSet::at(path).is_some_and(|set| set.lines().is_some()) {
        return true;
    }
    let head = || peek(&mut open_one(path).ok()?.reader).ok();
    let record = path.is_file().then(|| first_record(&head()?)).flatten();
    let is_label = |name: &String| {
        is_among(name, FAMILY) && !is_among(name, "signature,malware,target")
            || options.label_column.is_some()
    };
    let is_verdict = |name: &String| is_among(name, "guess,verdicts");
    record.is_some_and(|record| record.keys().any(is_label) && !record.keys().any(is_verdict))
}

/// Whether a family is named as the labels of a clustering name them, such as `cluster-3`.
pub(crate) fn is_cluster_name(family: &str) -> bool {
    let number = family
        .strip_prefix(CLUSTER)
        .and_then(|it| it.strip_prefix('-'));
    number.is_some_and(|it| it.parse::<usize>().is_ok())
}

fn first_record(head: &[u8]) -> Option<Record> {
    let mut text = decode_unicode(Box::new(Cursor::new(head.to_vec())));
    let start = text.fill_buf().ok()?.iter();
    let opening = start.take_while(|byte| b"[ \t\r\n".contains(byte)).count();
    text.consume(opening);
    let first = Deserializer::from_reader(text).into_iter().next()?.ok();
    // A file whose first line is damaged is JSON lines all the same.
    let mut lines = head.split(|&byte| byte == b'\n').skip(1).take(2);
    first.or_else(|| lines.find_map(|line| serde_json::from_slice(line).ok()))
}

/// JSON lines, or one list of records, with a column for each field that may describe a sample.
fn read_records(name: &str, text: impl Read, options: &TableOptions) -> Result<Table, Error> {
    let (expected, mut header, mut rows) = (options.expected().join(","), Vec::new(), Vec::new());
    for value in Deserializer::from_reader(text).into_iter() {
        let records = match value.map_err(|cause| Error::of(name, cause.to_string()))? {
            Value::Array(records) => records,
            record => vec![record],
        };
        for record in records.iter().filter_map(Value::as_object) {
            let is_new = |field: &&String| !header.contains(*field) && is_among(field, &expected);
            header.extend(Vec::from_iter(record.keys().filter(is_new).cloned()));
            let cells = header.iter().map(|field| match record.get(field) {
                Some(Value::String(text)) => text.clone(),
                Some(value @ (Value::Number(_) | Value::Bool(_))) => value.to_string(),
                _ => String::new(),
            });
            rows.push(Row::new(rows.len() as u64 + 1, cells));
        }
    }
    Ok(Table::new(name, Row::new(1, header), rows))
}

pub(super) fn labels_of(
    mut table: Table,
    options: &TableOptions,
) -> Result<(Vec<Label>, Option<String>), LabelsError> {
    let is_pair = table.header.cells().len() == 2;
    if is_pair && table.column(&options.expected()).is_none() {
        let first = std::mem::replace(&mut table.header, Row::new(0, ["id", "family"]));
        table.rows.insert(0, first);
    }
    if table.rows.is_empty() {
        return Err(Error::of(&table.name, "there are no rows under the header").into());
    }
    let lacks = |what, names: &str| {
        LabelsError::NoColumn(table.lacks(what, &Vec::from_iter(names.split(','))))
    };
    let mut roles = Roles::of(&table, options)?;
    // What `cluster` writes has no families, and `size` tells a sample that is like no other.
    let cluster = table.column(&[CLUSTER]).filter(|_| roles.family.is_none());
    let family = roles
        .family
        .or(cluster)
        .ok_or_else(|| lacks("families", FAMILY))?;
    let size = table.column(&["size"]);
    let family_of = |row: &Row| match row.get(family).parse::<usize>() {
        Ok(number) if cluster.is_some() => {
            (size.is_none_or(|size| row.get(size) != "1")).then(|| format!("{CLUSTER}-{number}"))
        }
        _ => family_name(row.get(family)),
    };
    let content = |column| ColumnContent::of(table.rows.iter().map(|row| row.get(column)));
    if roles.keys.is_empty() {
        let others = (0..table.header.cells().len()).filter(|&column| column != family);
        let keys = others.filter(|&column| is_pair || content(column) == ColumnContent::Hashes);
        roles.keys = keys.collect();
    }
    if roles.keys.is_empty() {
        return Err(lacks("samples' names or hashes", KEY));
    }
    // A table of labels has no features, so here epoch seconds called `timestamp` are dates.
    let epochs = table.column(&["timestamp"]).filter(
        |&column| matches!(content(column), ColumnContent::Numbers { are_dates, .. } if are_dates),
    );
    roles.first_seen = roles.first_seen.or(epochs);

    let label = |(row, first_seen): (&Row, _)| Label {
        keys: Vec::from_iter(roles.keys.iter().filter_map(|&key| text(row, Some(key)))),
        family: family_of(row),
        first_seen,
        group: text(row, roles.group),
    };
    let labels = table.rows.iter().zip(roles.dates(&table, options.dates)?);
    let choice = roles.describe(&Vec::from_iter(table.header.cells()), options);
    Ok((labels.map(label).collect(), choice))
}
