//! The samples named in what `classify` has printed, in any of its formats.

use std::io::{BufRead, Cursor};

use malcast_source::{name_of, path_of};
use malcast_table::{Error, Reader, Table, decode, decode_unicode, guard_formula};
use serde::Deserialize;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

type Result<T> = std::result::Result<T, Error>;

/// Every format has these columns or keys, and early on.
pub(super) const MARKS: [&str; 3] = ["sample", "probability", "novelty"];
/// So many first bytes tell the format.
pub(super) const HEAD_BYTES: u64 = 16 << 10;

#[derive(Deserialize)]
struct Named {
    sample: String,
    /// An input that `classify` could not read has one.
    fault: Option<String>,
}

/// The samples that some output lists, or none if it is something else.
pub(super) fn read(name: &str, bytes: &[u8]) -> Result<Option<Vec<String>>> {
    let Some(layout) = Layout::of(bytes.iter().copied().take(HEAD_BYTES as usize).collect()) else {
        return Ok(None);
    };
    let input = Box::new(Cursor::new(bytes.to_vec()));
    let names = |verdicts: serde_json::Result<Vec<Named>>| {
        let verdicts = verdicts
            .map_err(|cause| Error::of(name, format!("these verdicts cannot be read: {cause}")))?;
        Ok(Some(
            verdicts
                .into_iter()
                .filter(|verdict| verdict.fault.is_none())
                .map(|verdict| verdict.sample)
                .collect(),
        ))
    };
    match layout {
        Layout::Json => names(serde_json::from_reader(decode_unicode(input))),
        Layout::JsonLines => names(
            serde_json::Deserializer::from_reader(decode_unicode(input))
                .into_iter()
                .collect(),
        ),
        Layout::Csv => {
            let mut reader = csv::ReaderBuilder::new()
                .flexible(true)
                .from_reader(decode(input).map_err(|cause| Error::io(name, cause))?);
            let rows = reader.records().collect::<csv::Result<Vec<_>>>();
            let rows = rows.map_err(|cause| Error::of(name, cause.to_string()))?;
            let cells = rows
                .iter()
                .filter(|row| !row.as_slice().trim().is_empty())
                .filter_map(|row| row.get(0))
                .filter(|cell| !cell.is_empty());
            let unguarded = |cell: &str| {
                let bare = cell
                    .strip_prefix('\'')
                    .filter(|bare| guard_formula(bare) == cell);
                bare.unwrap_or(cell).to_owned()
            };
            Ok(Some(cells.map(unguarded).collect()))
        }
        Layout::Delimited => of_table(Reader::new(name, input, &MARKS)?),
        Layout::Aligned => {
            let lines = decode(input)
                .and_then(|text| text.lines().collect::<std::io::Result<Vec<_>>>())
                .map_err(|cause| Error::io(name, cause))?;
            // The verdicts on a piped list are a table for each batch.
            let (mut names, mut width) = (Vec::new(), None);
            for line in &lines {
                match width.and_then(|width| first_cell(line, width)) {
                    Some(name) => names.push(name),
                    None => width = second_column(&line.trim().to_lowercase()),
                }
            }
            Ok(Some(names))
        }
    }
}

pub(super) enum Layout {
    Json,
    JsonLines,
    /// As `classify` wrote it, so that a name keeps its spaces and the form of its accents.
    Csv,
    Delimited,
    /// For people.
    Aligned,
}

impl Layout {
    pub(super) fn of(head: Vec<u8>) -> Option<Self> {
        let text: Vec<String> = decode(Box::new(Cursor::new(head)))
            .ok()?
            .lines()
            .map_while(std::io::Result::ok)
            .collect();
        let text = text.join("\n").trim().to_lowercase();
        let first = text.lines().next()?;
        let opening: String = text
            .chars()
            .filter(|letter| !letter.is_whitespace())
            .take(12)
            .collect();
        if text == "[]" || opening.starts_with("[{\"sample\"") && is_marked(&text) {
            Some(Self::Json)
        } else if opening.starts_with("{\"sample\"") && is_marked(&text) {
            Some(Self::JsonLines)
        } else if first.starts_with("sample  ") && is_marked(first) {
            second_column(first).map(|_| Self::Aligned)
        } else if first.replace('"', "").starts_with("sample,sha256,") && is_marked(first) {
            Some(Self::Csv)
        } else {
            (first.trim_start_matches('"').starts_with("sample") && is_marked(first))
                .then_some(Self::Delimited)
        }
    }
}

fn is_marked(text: &str) -> bool {
    MARKS.iter().all(|mark| text.contains(mark))
}

/// The width at which an aligned table's second column starts, if this line is its header.
fn second_column(line: &str) -> Option<usize> {
    let is_header = line.starts_with("sample  ") && is_marked(line);
    let start = line.find("family").filter(|_| is_header)?;
    Some(line[..start].width())
}

pub(super) fn of_table(reader: Reader) -> Result<Option<Vec<String>>> {
    let [Some(sample), Some(_), Some(_)] = MARKS.map(|mark| reader.column(&[mark])) else {
        return Ok(None);
    };
    let rows = Table::read(reader)?.rows;
    let names = rows.iter().map(|row| row.get(sample).to_owned());
    Ok(Some(names.filter(|name| !name.is_empty()).collect()))
}

/// None for a line that is no row: a row has two spaces before its second column.
fn first_cell(line: &str, width: usize) -> Option<String> {
    let mut used = 0;
    let (end, _) = line.char_indices().find(|&(_, letter)| {
        used += letter.width().unwrap_or_default();
        used > width
    })?;
    Some(name_of(&path_of(
        line[..end].strip_suffix("  ")?.trim_end(),
    )))
}
