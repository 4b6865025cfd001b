//! A table's label within a cell of JSON, as `ThreatName` is in Defender's `AdditionalFields`.

use malcast_table::{Row, same_name};

use super::column_names::LABELS;
use super::nested::cell;
use super::tree::embedded_object;

/// Where the label is. It becomes one more column, named by its path.
pub(super) struct EmbeddedLabel {
    column: usize,
    key: String,
    /// The number of the table's own columns.
    width: usize,
}

impl EmbeddedLabel {
    /// The first that the first rows have.
    pub fn find(header: &Row, first_rows: &[Row]) -> Option<Self> {
        let width = header.cells().len();
        let cells = first_rows
            .iter()
            .flat_map(|row| row.cells().enumerate().take(width));
        let mut objects = cells.filter_map(|(column, text)| Some((column, embedded_object(text)?)));
        objects.find_map(|(column, fields)| {
            let named = |name: &&str| fields.keys().find(|key| same_name(key, name)).cloned();
            let key = LABELS.iter().find_map(named)?;
            Some(Self { column, key, width })
        })
    }

    pub fn add_to_header(&self, header: &Row) -> Row {
        self.with_cell(header, &format!("{}.{}", header.get(self.column), self.key))
    }

    pub fn add_to(&self, row: &Row) -> Row {
        let fields = embedded_object(row.get(self.column)).unwrap_or_default();
        self.with_cell(row, &fields.get(&self.key).map(cell).unwrap_or_default())
    }

    fn with_cell(&self, row: &Row, last: &str) -> Row {
        let own = (0..self.width).map(|column| row.get(column));
        Row::new(row.line(), own.chain([last]))
    }
}
