//! Tables as people save them, read into named, typed columns.
//!
//! [`Reader`] streams the rows under a table's header, whatever its encoding, delimiter, line
//! ends and title rows, and from workbooks too. [`Table`] holds them all, which lets it decide
//! from whole columns how dates and numbers are written.

mod cell;
mod dates;
mod delimited;
mod error;
mod header;
mod numbers;
mod reader;
mod row;
mod table;
mod text;
mod workbook;

pub use cell::{guard_formula, is_missing, is_total};
pub use dates::{DateOrder, Moment, WrittenDate};
pub use error::{Error, quoted};
pub use header::{name_letters, same_name};
pub use numbers::{Quantity, is_number, read_count};
pub use reader::{Reader, open_one};
pub use row::Row;
pub use table::Table;
pub use text::{decode, decode_unicode};
