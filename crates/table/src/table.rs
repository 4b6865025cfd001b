use std::path::Path;

use crate::error::shorten;
use crate::numbers::Decimal;
use crate::reader::find_column;
use crate::{
    DateOrder, Error, Moment, Quantity, Reader, Row, WrittenDate, is_missing, is_number, is_total,
};

/// A whole table in memory, without the row of totals that a spreadsheet may end in.
#[derive(Debug, Clone)]
pub struct Table {
    /// The file's name, for messages.
    pub name: String,
    /// The columns' names, as written.
    pub header: Row,
    /// The rows under the header.
    pub rows: Vec<Row>,
    delimiter: Option<u8>,
}

impl Table {
    /// Reads a file as [`Reader::open`] does.
    pub fn open(path: &Path, expected: &[&str]) -> Result<Self, Error> {
        Self::read(Reader::open(path, expected)?)
    }

    /// Reads the rest of a table.
    pub fn read(mut reader: Reader) -> Result<Self, Error> {
        let (mut rows, mut row) = (Vec::new(), Row::default());
        while reader.read_row(&mut row)? {
            reader.check_width(&row)?;
            rows.push(row.clone());
        }
        if ends_in_totals(&rows) {
            rows.pop();
        }
        let table = Self::new(reader.name(), reader.header().clone(), rows);
        Ok(Self {
            delimiter: reader.delimiter,
            ..table
        })
    }

    /// A table made in memory, its numbers written with a decimal point.
    pub fn new(name: &str, header: Row, rows: Vec<Row>) -> Self {
        Self {
            name: name.to_owned(),
            header,
            rows,
            delimiter: None,
        }
    }

    /// The same table with other rows.
    pub fn with_rows(&self, rows: Vec<Row>) -> Self {
        Self {
            delimiter: self.delimiter,
            ..Self::new(&self.name, self.header.clone(), rows)
        }
    }

    /// The column that has the first of these names that any has, by [`same_name`](crate::same_name).
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        find_column(&self.header, names)
    }

    /// The error for a column that is needed and absent; it lists the columns that there are.
    pub fn lacks(&self, what: &str, names: &[&str]) -> Error {
        let mut found: Vec<_> = self.header.cells().take(12).map(shorten).collect();
        if self.header.cells().len() > found.len() {
            found.push("…".to_owned());
        }
        let (names, found) = (names.join(", "), found.join(", "));
        Error::at(
            &self.name,
            self.header.line(),
            format!("no column of {what} among: {found}. Name one of them: {names}"),
        )
    }

    /// The cells of these columns as numbers, a column after another; a missing value is NaN.
    /// The columns are taken to share one way of writing numbers.
    pub fn numbers(&self, columns: &[usize], quantity: Quantity) -> Result<Vec<Vec<f64>>, Error> {
        let mut numbers = vec![Vec::new(); columns.len()];
        self.for_each_number(columns, quantity, |index, number| {
            numbers[index].push(number)
        })?;
        Ok(numbers)
    }

    /// Hands over the same [`numbers`](Self::numbers) row by row, each with its index in `columns`.
    pub fn for_each_number(
        &self,
        columns: &[usize],
        quantity: Quantity,
        mut take: impl FnMut(usize, f64),
    ) -> Result<(), Error> {
        let cells = self.rows.iter().flat_map(|row| {
            columns
                .iter()
                .map(move |&column| ((row, column), row.get(column)))
        });
        let decimal = Decimal::decide(cells, quantity, self.delimiter).map_err(|((row, column), _)| {
            self.fault(row, column, "could have a decimal mark or a thousands mark; save the numbers without thousands marks")
        })?;
        for row in &self.rows {
            for (index, &column) in columns.iter().enumerate() {
                let cell = row.get(column);
                take(
                    index,
                    match decimal.read(cell) {
                        Some(number) => number,
                        None if is_missing(cell) => f64::NAN,
                        None if is_number(cell) => {
                            return Err(self.fault(
                                row,
                                column,
                                "has another decimal mark than the numbers before it",
                            ));
                        }
                        None => {
                            return Err(self.fault(
                                row,
                                column,
                                "is not a number; correct it, or leave the cell empty",
                            ));
                        }
                    },
                );
            }
        }
        Ok(())
    }

    /// A column's dates, `None` where a cell has no value. Without an `order`, the whole column
    /// decides it.
    pub fn dates(
        &self,
        column: usize,
        order: Option<DateOrder>,
    ) -> Result<Vec<Option<Moment>>, Error> {
        let cells: Vec<_> = self.rows.iter().map(|row| (row, column)).collect();
        self.read_dates(&cells, order)
    }

    /// The names of these columns as dates, for a table that has a column for each period.
    pub fn header_dates(
        &self,
        columns: &[usize],
        order: Option<DateOrder>,
    ) -> Result<Vec<Option<Moment>>, Error> {
        let cells: Vec<_> = columns
            .iter()
            .map(|&column| (&self.header, column))
            .collect();
        self.read_dates(&cells, order)
    }

    fn read_dates(
        &self,
        cells: &[(&Row, usize)],
        order: Option<DateOrder>,
    ) -> Result<Vec<Option<Moment>>, Error> {
        let parse = |&(row, column): &(&Row, usize)| match WrittenDate::parse(row.get(column)) {
            None if !is_missing(row.get(column)) => {
                Err(self.fault(row, column, &WrittenDate::fault(row.get(column))))
            }
            date => Ok(date),
        };
        let written: Vec<_> = cells.iter().map(parse).collect::<Result<_, _>>()?;
        let order = order.or_else(|| written.iter().flatten().find_map(|date| date.only_order()));
        let settle = |(&(row, column), date): (&(&Row, usize), Option<WrittenDate>)| {
            let Some(date) = date else { return Ok(None) };
            let (moment, cause) = match order {
                Some(order) => (
                    date.in_order(order),
                    "has day and month in the other order than the rest",
                ),
                None => (
                    date.certain(),
                    "fits both day first and month first, as every date here does; give --date-order day-first or --date-order month-first",
                ),
            };
            moment
                .map(Some)
                .ok_or_else(|| self.fault(row, column, cause))
        };
        cells.iter().zip(written).map(settle).collect()
    }

    /// The error for one cell: `cause` follows its value, as in "is negative".
    pub fn fault(&self, row: &Row, column: usize, cause: &str) -> Error {
        let name = shorten(self.header.get(column));
        let value = match row.get(column) {
            "" => "the empty cell".to_owned(),
            value => format!("`{}`", shorten(value)),
        };
        Error::at(
            &self.name,
            row.line(),
            format!("{value} in column `{name}` {cause}"),
        )
    }
}

/// A last row that says "total", as no other does, and has only numbers besides.
fn ends_in_totals(rows: &[Row]) -> bool {
    let [above @ .., last] = rows else {
        return false;
    };
    last.cells().position(is_total).is_some_and(|label| {
        let is_figure =
            |(column, cell): (usize, &str)| column == label || cell.is_empty() || is_number(cell);
        !above.is_empty()
            && last.cells().enumerate().all(is_figure)
            && !above.iter().any(|row| is_total(row.get(label)))
    })
}
