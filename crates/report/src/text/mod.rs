//! Tables as text, for programs and for people.

mod data;
mod table;
mod terminal;

pub use data::{write_csv, write_csv_rows, write_json_lines};
pub use table::{Cell, Table};
pub use terminal::{printable, steers, write_tables};
