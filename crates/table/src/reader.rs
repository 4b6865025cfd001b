use std::collections::VecDeque;
use std::io::{BufRead, Cursor, Read};
use std::path::Path;

use malcast_source::peek;

use crate::columnar::{Batches, Frame, PARQUET_MAGIC, TextRows};
use crate::delimited::Delimited;
use crate::header::{Expected, HEAD_ROWS, Head, find_delimiter, find_header, same_name};
use crate::text::Input;
use crate::workbook::{self, ZIP_MAGIC};
use crate::{Error, Row, decode, open_one};

/// The first bytes of files that are given in place of a table, and what to say of each.
const OTHER_FILES: [(&[u8], &str); 3] = [
    (
        b"\xd0\xcf\x11\xe0",
        "this is an old or password-protected Excel file; save it as CSV or .xlsx",
    ),
    (b"SQLite format 3\0", "this is a database, not a table"),
    (
        b"MALCAST\x1a",
        "this is a model of families, not a table; `malcast classify` and `malcast inspect` take it",
    ),
];
const MAGIC_BYTES: u64 = 16;
/// The most text from which the delimiter is told.
const HEAD_BYTES: usize = 256 << 10;
/// Comments past this many are passed over but not kept.
const MAX_NOTES: usize = 256;

/// Streams the rows under a table's header. Empty rows, comments and repeats of the header, which
/// joining exports leaves, are passed over.
pub struct Reader {
    name: String,
    header: Row,
    notes: Vec<String>,
    /// None unless it is text.
    pub(crate) delimiter: Option<u8>,
    ahead: VecDeque<Row>,
    rest: Option<Delimited<Box<dyn BufRead + Send>>>,
    /// For a Parquet file or a frame: the rest of the batch in hand, and the further batches.
    columnar: Option<(TextRows, Batches)>,
}

impl Reader {
    /// Opens a file, which may be compressed; `-` is standard input. See [`Reader::new`].
    pub fn open(path: &Path, expected: &[&str]) -> Result<Self, Error> {
        let stream = open_one(path)?;
        Self::new(&stream.name, stream.reader, expected)
    }

    /// Reads as far as the header. `expected` lists column names that the caller would know: they
    /// tell the header from the titles above it, and none of them is required.
    pub fn new(name: &str, mut input: Input, expected: &[&str]) -> Result<Self, Error> {
        let magic = peek(&mut input, MAGIC_BYTES).map_err(|cause| Error::io(name, cause))?;
        if let Some((_, cause)) = OTHER_FILES
            .iter()
            .find(|(start, _)| magic.starts_with(start))
        {
            return Err(Error::of(name, *cause));
        }
        let mut reader = Self {
            name: name.to_owned(),
            header: Row::default(),
            notes: Vec::new(),
            delimiter: None,
            ahead: VecDeque::new(),
            rest: None,
            columnar: None,
        };
        let batches = match Frame::at(name.as_ref()) {
            Some(frame) => frame.batches(),
            None if magic.starts_with(PARQUET_MAGIC) => Batches::of_parquet(name, input)?,
            None => return reader.start(&magic, input, &Expected::new(expected)),
        };
        reader.header = batches.header();
        reader.columnar = Some((TextRows::default(), batches));
        Ok(reader)
    }

    fn start(mut self, magic: &[u8], input: Input, expected: &Expected) -> Result<Self, Error> {
        if magic.starts_with(ZIP_MAGIC) {
            self.ahead = workbook::read(&self.name, input, expected)?.into();
        } else {
            self.start_text(input, expected)?;
        }
        self.take_header(expected)?;
        Ok(self)
    }

    fn start_text(&mut self, input: Input, expected: &Expected) -> Result<(), Error> {
        let failed = |cause| Error::io(&self.name, cause);
        let mut text = decode(input).map_err(failed)?;
        let head = read_head(&mut text).map_err(failed)?;
        check_text(&head).map_err(|cause| Error::of(&self.name, cause))?;
        let delimiter = find_delimiter(&head, expected);
        let text: Box<dyn BufRead + Send> = Box::new(Cursor::new(head).chain(text));
        let mut rest = Delimited::new(&self.name, text, delimiter);
        let (mut row, mut first_rows) = (Row::default(), Head::default());
        while !first_rows.is_whole() && rest.read(&mut row)? {
            if !row.is_blank() {
                first_rows.add(&row);
                self.ahead.push_back(row.clone());
            }
        }
        (self.delimiter, self.rest) = (Some(delimiter), Some(rest));
        Ok(())
    }

    fn take_header(&mut self, expected: &Expected) -> Result<(), Error> {
        let rows = self.ahead.make_contiguous();
        let at = find_header(&rows[..rows.len().min(HEAD_ROWS)], expected)
            .ok_or_else(|| Error::of(&self.name, "the file is empty"))?;
        self.notes = rows[..at].iter().map(Row::joined).collect();
        let first = rows[at].get(0);
        let first = first
            .strip_prefix('#')
            .map_or(first, |name| name.trim().trim_matches('"'));
        let names = std::iter::once(first).chain(rows[at].cells().skip(1));
        self.header = Row::new(rows[at].line(), names);
        self.ahead.drain(..=at);
        Ok(())
    }

    /// The file's name, for messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The columns' names, as written.
    pub fn header(&self) -> &Row {
        &self.header
    }

    /// The column that has the first of these names that any has, by [`same_name`].
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        find_column(&self.header, names)
    }

    /// The lines above the header, then the `#` comments that have been passed so far.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The typed columns of a Parquet file or a frame, in place of its rows.
    pub fn take_batches(&mut self) -> Option<Batches> {
        self.columnar.take().map(|(_, batches)| batches)
    }

    /// Fills `row` with the next one; false at the end. A row may have more or fewer cells than
    /// the header: see [`Reader::check_width`].
    pub fn read_row(&mut self, row: &mut Row) -> Result<bool, Error> {
        while let Some((rows, batches)) = &mut self.columnar {
            if !rows.read(row) {
                let Some(batch) = batches.next().transpose()? else {
                    return Ok(false);
                };
                *rows = batch.rows(0..batch.columns.len());
            } else if !row.is_blank() {
                return Ok(true);
            }
        }
        loop {
            if let Some(next) = self.ahead.pop_front() {
                *row = next;
            } else if !self
                .rest
                .as_mut()
                .map_or(Ok(false), |rest| rest.read(row))?
            {
                return Ok(false);
            }
            if self.is_note(row) {
                if self.notes.len() < MAX_NOTES {
                    self.notes.push(row.joined());
                }
            } else if !row.is_blank() && !self.repeats_header(row) {
                return Ok(true);
            }
        }
    }

    /// Refuses a row with values beyond the last column, since its cells may all be misplaced.
    pub fn check_width(&self, row: &Row) -> Result<(), Error> {
        let columns = self.header.cells().len();
        let mut beyond = columns..row.cells().len();
        if self.delimiter.is_some() && beyond.any(|column| !row.get(column).is_empty()) {
            let cells = row.cells().len();
            let cause = match columns {
                1 => format!(
                    "{cells} cells, but line {}, taken for the header, has one; the header has to be among the first {HEAD_ROWS} rows, and a value that holds the delimiter needs quotes",
                    self.header.line()
                ),
                _ => format!(
                    "{cells} cells under {columns} column names; put quotes around a value that holds the delimiter"
                ),
            };
            return Err(Error::at(&self.name, row.line(), cause));
        }
        Ok(())
    }

    /// A full row that starts with `#` is data: hashtags name series.
    fn is_note(&self, row: &Row) -> bool {
        let first = row.get(0);
        (first.starts_with('#') || first.starts_with("```")) && row.filled() == 1
            || first.starts_with("# ") && row.cells().len() < self.header.cells().len()
    }

    fn repeats_header(&self, row: &Row) -> bool {
        row.get(0).ends_with(self.header.get(0)) && row.cells().eq(self.header.cells())
            || row.get(0).starts_with('#')
                && row.cells().len() > 2
                && row.cells().skip(1).eq(self.header.cells().skip(1))
    }
}

pub(crate) fn find_column(header: &Row, names: &[&str]) -> Option<usize> {
    let place = |name: &&str| header.cells().position(|cell| same_name(cell, name));
    names.iter().find_map(place)
}

/// Text has few NULs and few other control characters; a tenth of random bytes are such.
fn check_text(head: &[u8]) -> Result<(), &'static str> {
    let is_control = |byte: &&u8| matches!(byte, 1..=8 | 14..=25);
    if memchr::memchr_iter(0, head).count() > head.len() / 4 {
        Err("this is not text, or is UTF-16 without a byte-order mark; save it as UTF-8")
    } else if head.iter().filter(is_control).count() > head.len().max(256) / 32 {
        Err("this is not text; a table is CSV, .xlsx or Parquet")
    } else {
        Ok(())
    }
}

/// Enough text to show the delimiter.
fn read_head(text: &mut impl BufRead) -> std::io::Result<Vec<u8>> {
    let (mut head, mut ends) = (Vec::new(), 0);
    while ends < 2 * HEAD_ROWS && head.len() < HEAD_BYTES {
        let ahead = text.fill_buf()?;
        let length = ahead.len();
        if length == 0 {
            break;
        }
        ends += memchr::memchr2_iter(b'\n', b'\r', ahead).count();
        head.extend_from_slice(ahead);
        text.consume(length);
    }
    Ok(head)
}
