//! Tables as people save them, read into named, typed columns.
//!
//! [`Reader`] streams the rows under a table's header, whatever its encoding, delimiter, line
//! ends and title rows, and from workbooks, Parquet files and
//! [`Frame`]s too. [`Table`] holds them all, which lets it decide
//! from whole columns how dates and numbers are written.

mod cell;
mod columnar;
mod dates;
mod delimited;
mod error;
mod header;
mod numbers;
mod open;
mod reader;
mod row;
mod table;
mod text;
mod workbook;

pub use cell::{guard_formula, is_missing, is_total};
pub use columnar::{Batch, Batches, Column, Frame, TextRows};
pub use dates::{DateOrder, Moment, WrittenDate};
pub use error::{Error, quoted};
pub use header::{name_letters, same_name};
pub use numbers::{Quantity, is_number, read_count};
pub use open::{Preview, can_reopen, open, open_one};
pub use reader::Reader;
pub use row::Row;
pub use table::Table;
pub use text::{decode, decode_unicode};
