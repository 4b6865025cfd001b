//! Rows of features, with the booleans packed into bits and the zeros among the numbers left out.

use serde::{Deserialize, Serialize};

use crate::{Values, stored};

/// What a column holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// Zero or one, stored as a bit.
    Boolean,
    /// Any finite number.
    Numeric,
}

impl From<Kind> for stored::Kind {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Boolean => Self::Boolean,
            Kind::Numeric => Self::Numeric,
        }
    }
}

impl From<stored::Kind> for Kind {
    fn from(kind: stored::Kind) -> Self {
        match kind {
            stored::Kind::Boolean => Self::Boolean,
            stored::Kind::Numeric => Self::Numeric,
        }
    }
}

/// One feature.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Column {
    /// What the column holds.
    pub kind: Kind,
    /// The number of the feature set that it belongs to. Distances draw on all sets alike.
    pub feature_set: u8,
}

/// A feature matrix. Outside it a row is a `&[f32]`, where a value that is not finite is missing.
#[derive(Debug, Clone)]
pub struct Matrix {
    columns: Vec<Column>,
    /// Each column's position among those of its kind.
    slots: Vec<usize>,
    boolean_columns: Vec<usize>,
    numeric_columns: Vec<usize>,
    rows: usize,
    bits: Vec<u8>,
    /// The missing booleans, laid out as `bits`, where they are zero.
    gaps: Vec<u8>,
    has_gaps: Vec<bool>,
    /// By row.
    numbers: Vec<Values>,
}

impl Matrix {
    /// A matrix with no rows yet.
    pub fn new(columns: Vec<Column>) -> Self {
        let (mut boolean_columns, mut numeric_columns) = (Vec::new(), Vec::new());
        let mut slots = Vec::with_capacity(columns.len());
        for (index, column) in columns.iter().enumerate() {
            let peers = match column.kind {
                Kind::Boolean => &mut boolean_columns,
                Kind::Numeric => &mut numeric_columns,
            };
            slots.push(peers.len());
            peers.push(index);
        }
        Self {
            columns,
            slots,
            boolean_columns,
            numeric_columns,
            rows: 0,
            bits: Vec::new(),
            gaps: Vec::new(),
            has_gaps: Vec::new(),
            numbers: Vec::new(),
        }
    }

    /// Adds a row.
    ///
    /// # Panics
    /// If it has not one value for each column.
    pub fn push(&mut self, row: &[f32]) {
        assert_eq!(row.len(), self.columns.len(), "one value for each column");
        let mut has_gaps = false;
        for (bits, gaps) in pack(row, &self.boolean_columns) {
            self.bits.push(bits);
            self.gaps.push(gaps);
            has_gaps |= gaps != 0;
        }
        self.has_gaps.push(has_gaps);
        let numbers = self.numeric_columns.iter().map(|&column| row[column]);
        self.numbers.push(numbers.map(finite_or_missing).collect());
        self.rows += 1;
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    /// The columns, in the order of a row's values.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// One row, with NaN for what is missing.
    pub fn row(&self, row: usize) -> Vec<f32> {
        let mut values = vec![0.0; self.columns.len()];
        for (&column, value) in self.numeric_columns.iter().zip(self.numbers(row)) {
            values[column] = value;
        }
        for (slot, &column) in self.boolean_columns.iter().enumerate() {
            values[column] = self.boolean(row, slot);
        }
        values
    }

    /// One cell, or NaN if it is missing.
    #[inline]
    pub fn value(&self, row: usize, column: usize) -> f32 {
        let slot = self.slots[column];
        match self.columns[column].kind {
            Kind::Boolean => self.boolean(row, slot),
            Kind::Numeric => self.number(row, slot),
        }
    }

    #[inline]
    fn boolean(&self, row: usize, slot: usize) -> f32 {
        let bit = |bytes: &[u8]| bytes[slot / 8] >> (slot % 8) & 1;
        match self.gaps(row) {
            Some(gaps) if bit(gaps) == 1 => f32::NAN,
            _ => f32::from(bit(self.bits(row))),
        }
    }

    /// The columns of a row's bits, in order.
    pub(crate) fn boolean_columns(&self) -> &[usize] {
        &self.boolean_columns
    }

    /// The columns of a row's numbers, in order.
    pub(crate) fn numeric_columns(&self) -> &[usize] {
        &self.numeric_columns
    }

    /// Bytes in a row's bits.
    #[inline]
    pub(crate) fn packed_len(&self) -> usize {
        self.boolean_columns.len().div_ceil(8)
    }

    #[inline]
    pub(crate) fn bits(&self, row: usize) -> &[u8] {
        self.packed(&self.bits, row)
    }

    /// The row's missing booleans, if it has any.
    #[inline]
    pub(crate) fn gaps(&self, row: usize) -> Option<&[u8]> {
        self.has_gaps[row].then(|| self.packed(&self.gaps, row))
    }

    pub(crate) fn numbers(&self, row: usize) -> Vec<f32> {
        self.numbers[row].to_vec()
    }

    #[inline]
    pub(crate) fn number(&self, row: usize, slot: usize) -> f32 {
        self.numbers[row][slot]
    }

    #[inline]
    fn packed<'a>(&self, plane: &'a [u8], row: usize) -> &'a [u8] {
        &plane[row * self.packed_len()..][..self.packed_len()]
    }
}

/// The row's ones and its missing values among these columns, eight to a byte.
pub(crate) fn pack(row: &[f32], columns: &[usize]) -> impl Iterator<Item = (u8, u8)> {
    columns.chunks(8).map(|columns| {
        let (mut bits, mut gaps) = (0, 0);
        for (bit, &column) in columns.iter().enumerate() {
            let value = row[column];
            bits |= u8::from(value.is_finite() && value != 0.0) << bit;
            gaps |= u8::from(!value.is_finite()) << bit;
        }
        (bits, gaps)
    })
}

/// The value, or NaN in place of an infinity.
pub(crate) fn finite_or_missing(value: f32) -> f32 {
    if value.is_finite() { value } else { f32::NAN }
}
