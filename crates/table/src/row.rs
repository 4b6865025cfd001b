use crate::cell::{has_clean_ends, push_clean};

/// One row's cells, trimmed. Reusing a row while streaming saves its allocations.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Row {
    line: u64,
    text: String,
    /// Where each cell ends, modulo 2^16. In a table of numbers these take more room than the text.
    ends: Vec<u16>,
    /// For each multiple of 2^16, the first cell that ends there or later.
    carries: Vec<usize>,
}

impl Row {
    /// A row made in memory, cleaned as one from a file is.
    pub fn new<S: AsRef<str>>(line: u64, cells: impl IntoIterator<Item = S>) -> Self {
        let mut row = Self::default();
        row.restart(line);
        for cell in cells {
            row.push(cell.as_ref());
        }
        row
    }

    /// The line of the file, or the row of the sheet, where it starts; the first is 1.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// The cell of a column; empty where the row is too short to have one.
    #[inline]
    pub fn get(&self, column: usize) -> &str {
        if column >= self.ends.len() {
            return "";
        }
        let start = column.checked_sub(1).map_or(0, |before| self.end(before));
        &self.text[start..self.end(column)]
    }

    #[inline]
    fn end(&self, column: usize) -> usize {
        let carries = self.carries.partition_point(|&first| first <= column);
        carries << u16::BITS | usize::from(self.ends[column])
    }

    #[inline]
    fn end_cell(&mut self) {
        while self.carries.len() < self.text.len() >> u16::BITS {
            self.carries.push(self.ends.len());
        }
        self.ends.push(self.text.len() as u16);
    }

    /// Every cell, from the left.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.ends.len()).map(|column| self.get(column))
    }

    pub(crate) fn restart(&mut self, line: u64) {
        self.line = line;
        self.text.clear();
        self.ends.clear();
        self.carries.clear();
    }

    pub(crate) fn push(&mut self, cell: &str) {
        push_clean(&mut self.text, cell);
        self.end_cell();
    }

    /// The same as [`Row::push`], and quicker, for a cell that is known to be ASCII.
    #[inline]
    pub(crate) fn push_ascii(&mut self, cell: &str) {
        if !has_clean_ends(cell) {
            return self.push(cell);
        }
        self.text.push_str(cell);
        self.end_cell();
    }

    /// The length of all cells together, in bytes.
    pub fn text_len(&self) -> usize {
        self.text.len()
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    /// How many cells hold something.
    pub(crate) fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    /// The cells that hold something, as one line of text.
    pub(crate) fn joined(&self) -> String {
        let filled: Vec<_> = self.cells().filter(|cell| !cell.is_empty()).collect();
        filled.join(", ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_row_gives_back_its_cells() {
        let cells = [3, 65_533, 0, 1, 200_000, 0, 65_536, 7].map(|length| "x".repeat(length));
        assert!(Row::new(1, &cells).cells().eq(&cells));
    }
}
