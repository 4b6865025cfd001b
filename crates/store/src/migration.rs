//! Format 2 is format 1 with more columns, tables and views, so no row has to be rewritten.

use rusqlite::Connection;

use crate::error::Fault;

/// The columns that format 2 adds to each table of format 1. They start as null.
const ADDED_COLUMNS: [(&str, &[&str]); 3] = [
    (
        "source",
        &[
            "log INTEGER",
            "given INTEGER",
            "timezone TEXT",
            "delays_from INTEGER",
        ],
    ),
    (
        "sighting",
        &[
            "local INTEGER",
            "reported INTEGER",
            "column_names INTEGER",
            "column_values TEXT",
        ],
    ),
    ("span", &["local INTEGER"]),
];
const ADDED_TABLES: &str = include_str!("schema-2.sql");
const VIEWS: &str = include_str!("views.sql");

/// Makes the tables of format 1 in an empty file.
pub(crate) fn create(connection: &Connection) -> Result<(), Fault> {
    Ok(connection.execute_batch(include_str!("schema.sql"))?)
}

/// Turns format 1 into format 2, within the caller's transaction.
pub(crate) fn migrate(connection: &Connection) -> Result<(), Fault> {
    for (table, columns) in ADDED_COLUMNS {
        for column in columns {
            connection.execute_batch(&format!("ALTER TABLE {table} ADD COLUMN {column}"))?;
        }
    }
    connection.execute_batch(ADDED_TABLES)?;
    Ok(connection.execute_batch(VIEWS)?)
}

/// Makes format 1 read as format 2 until the caller's transaction ends, and leaves the file as it
/// is: SQLite looks for a name among a connection's temporary objects first.
pub(crate) fn present_as_current(connection: &Connection) -> Result<(), Fault> {
    for (table, columns) in ADDED_COLUMNS {
        let names = columns.iter().filter_map(|column| column.split(' ').next());
        let nulls: String = names.map(|name| format!(", NULL AS {name}")).collect();
        connection.execute_batch(&format!(
            "CREATE TEMP VIEW {table} AS SELECT *{nulls} FROM main.{table}"
        ))?;
    }
    connection.execute_batch(&ADDED_TABLES.replace("CREATE TABLE", "CREATE TEMP TABLE"))?;
    Ok(connection.execute_batch(&VIEWS.replace("CREATE VIEW", "CREATE TEMP VIEW"))?)
}
