//! Tables that are kept by column: Parquet files, and frames in memory.
//!
//! - `frame`, `parquet`: where batches of Arrow arrays come from
//! - `column`: one array, as text or as numbers
//! - `times`: dates and times as text

mod column;
mod frame;
mod parquet;
mod times;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, SchemaRef};

pub use self::column::Column;
use self::column::Speller;
pub use self::frame::Frame;
pub(crate) use self::parquet::{MAGIC as PARQUET_MAGIC, plain_file};
use crate::{Error, Row, same_name};

/// What pandas calls an index without a name.
const INDEX: &str = "__index_level_0__";

type Source = Box<dyn Iterator<Item = Result<RecordBatch, Error>> + Send>;

/// A table's columns, some rows at a time. Each field of a struct is a column `outer.inner`.
pub struct Batches {
    names: Vec<String>,
    /// The place of pandas' index, if it only labels the rows and so is no column.
    index: Option<usize>,
    source: Source,
    rows_read: u64,
}

/// Some rows of every column.
pub struct Batch {
    pub columns: Vec<Column>,
    index: Option<Column>,
    rows: usize,
    first_line: u64,
}

impl Batches {
    fn new(schema: &SchemaRef, source: Source) -> Self {
        let mut fields = Vec::new();
        for field in schema.fields() {
            flatten_field(field.name().clone(), field, &mut fields);
        }
        let (mut names, types): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
        let mut index = names.iter().position(|name| name == INDEX);
        if let Some(at) = index {
            let name = if types[at].is_temporal() {
                "date"
            } else {
                "id"
            };
            if types[at].is_integer() || names.iter().any(|other| same_name(other, name)) {
                names.remove(at);
            } else {
                (names[at], index) = (name.to_owned(), None);
            }
        }
        Self {
            names,
            index,
            source,
            rows_read: 0,
        }
    }

    pub(crate) fn header(&self) -> Row {
        Row::new(1, &self.names)
    }
}

impl Iterator for Batches {
    type Item = Result<Batch, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.source.next()?.map(|batch| {
            let mut columns = Vec::new();
            for array in batch.columns() {
                flatten_array(array, &mut columns);
            }
            // As in a file, the header is line 1.
            let first_line = self.rows_read + 2;
            self.rows_read += batch.num_rows() as u64;
            Batch {
                index: self.index.map(|at| columns.remove(at)),
                columns,
                rows: batch.num_rows(),
                first_line,
            }
        }))
    }
}

impl Batch {
    /// The line that errors give for one of its rows.
    pub fn line(&self, row: usize) -> u64 {
        self.first_line + row as u64
    }

    /// Its rows as text, with only these columns.
    pub fn rows(&self, columns: impl IntoIterator<Item = usize>) -> TextRows {
        self.text_of(columns.into_iter().map(|column| &self.columns[column]))
    }

    /// The labels that pandas' index gives the rows, each as a row of one cell.
    pub fn index(&self) -> Option<TextRows> {
        Some(self.text_of([self.index.as_ref()?].into_iter()))
    }

    fn text_of<'a>(&self, columns: impl Iterator<Item = &'a Column>) -> TextRows {
        TextRows {
            spellers: columns.map(Column::speller).collect(),
            left: 0..self.rows,
            first_line: self.first_line,
            cell: String::new(),
        }
    }
}

/// The rows of a [`Batch`], as a file would have them.
#[derive(Default)]
pub struct TextRows {
    spellers: Vec<Speller>,
    left: std::ops::Range<usize>,
    first_line: u64,
    cell: String,
}

impl TextRows {
    /// Fills `row` with the next one; false at the end.
    pub(crate) fn read(&mut self, row: &mut Row) -> bool {
        let Some(at) = self.left.next() else {
            return false;
        };
        row.restart(self.first_line + at as u64);
        for spell in &self.spellers {
            self.cell.clear();
            spell(at, &mut self.cell);
            match self.cell.is_ascii() {
                true => row.push_ascii(&self.cell),
                false => row.push(&self.cell),
            }
        }
        true
    }
}

impl Iterator for TextRows {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        let mut row = Row::default();
        self.read(&mut row).then_some(row)
    }
}

fn flatten_field<'a>(name: String, field: &'a Field, all: &mut Vec<(String, &'a DataType)>) {
    match field.data_type() {
        DataType::Struct(fields) => fields
            .iter()
            .for_each(|inner| flatten_field(format!("{name}.{}", inner.name()), inner, all)),
        other => all.push((name, other)),
    }
}

fn flatten_array(array: &ArrayRef, all: &mut Vec<Column>) {
    match array.as_struct_opt() {
        // `flatten` makes a field null wherever its struct is.
        Some(fields) => (fields.flatten().1.iter()).for_each(|inner| flatten_array(inner, all)),
        None => all.push(Column(array.clone())),
    }
}
