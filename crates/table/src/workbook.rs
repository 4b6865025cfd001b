//! An `.xlsx` workbook becomes rows.

use std::io::{Cursor, Read};

use calamine::{DataRef, Reader, Xlsx, XlsxError};
use malcast_source::limits::MAX_WORKBOOK_BYTES;

use crate::header::{Expected, HEAD_ROWS};
use crate::{Error, Row};

pub(crate) const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
/// Empty cells to the left of a filled one count too.
const MAX_CELLS: usize = 200_000_000;

/// The rows of the sheet that has the most expected column names.
pub(crate) fn read(table: &str, input: impl Read, expected: &Expected) -> Result<Vec<Row>, Error> {
    let mut bytes = Vec::new();
    let read = input.take(MAX_WORKBOOK_BYTES + 1).read_to_end(&mut bytes);
    if read.map_err(|cause| Error::io(table, cause))? as u64 > MAX_WORKBOOK_BYTES {
        let name = table.to_owned();
        return Err(malcast_source::Error::Workbook { name }.into());
    }
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(|cause| unreadable(table, cause))?;
    let mut sheets = Vec::new();
    for name in book.sheet_names() {
        let rows = read_sheet(table, &mut book, &name)?;
        let head = rows.iter().take(HEAD_ROWS);
        if let Some(names) = head.map(|row| expected.found_in(row)).max() {
            sheets.push((names, name, rows));
        }
    }
    let most = sheets.iter().map(|sheet| sheet.0).max();
    sheets.retain(|sheet| Some(sheet.0) == most);
    if let [(_, one, _), (_, other, _), ..] = &sheets[..] {
        let cause = format!(
            "both sheets `{one}` and `{other}` could be the table; save the right one as a file of its own"
        );
        return Err(Error::of(table, cause));
    }
    Ok(sheets.pop().map(|sheet| sheet.2).unwrap_or_default())
}

fn read_sheet(
    table: &str,
    book: &mut Xlsx<Cursor<Vec<u8>>>,
    name: &str,
) -> Result<Vec<Row>, Error> {
    let mut cells = match book.worksheet_cells_reader(name) {
        Err(XlsxError::NotAWorksheet(_)) => return Ok(Vec::new()),
        other => other.map_err(|cause| unreadable(table, cause))?,
    };
    let (mut rows, mut size) = (Vec::<Row>::new(), 0);
    while let Some(cell) = cells
        .next_cell()
        .map_err(|cause| unreadable(table, cause))?
    {
        let text = cell_text(cell.get_value());
        if text.trim().is_empty() {
            continue;
        }
        let (line, column) = cell.get_position();
        let line = u64::from(line) + 1;
        if rows.last().is_none_or(|row| row.line() != line) {
            rows.push(Row::new(line, [""; 0]));
        }
        let last = rows.len() - 1;
        let gap = (column as usize).saturating_sub(rows[last].cells().len());
        size += gap + 1 + text.len() / 4;
        if size > MAX_CELLS {
            let cause =
                format!("sheet `{name}` is over the limit of {MAX_CELLS} cells; save it as CSV");
            return Err(Error::of(table, cause));
        }
        (0..gap).for_each(|_| rows[last].push(""));
        rows[last].push(&text);
    }
    Ok(rows)
}

fn cell_text(value: &DataRef<'_>) -> String {
    match value {
        DataRef::DateTime(moment) => match moment.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
        other => calamine::Data::from(other.clone()).to_string(),
    }
}

fn unreadable(table: &str, cause: XlsxError) -> Error {
    Error::of(
        table,
        format!("not a readable .xlsx workbook ({cause}); save the table as CSV or .xlsx"),
    )
}
