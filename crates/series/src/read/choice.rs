//! The column that names a table's series, and the rows that count, where the user chooses them.

use malcast_table::{Error, Table, quoted};

use super::layout::Layout;
use crate::listed;

/// Which rows of a table of counts make which series.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Choice {
    /// The column whose values name the series.
    pub by: Option<String>,
    /// Columns, each with a value. The values of one column are alternatives.
    pub conditions: Vec<(String, String)>,
}

impl Choice {
    /// The layout with the chosen series, and for each row whether it counts.
    pub(super) fn apply(
        &self,
        table: &Table,
        layout: Layout,
    ) -> Result<(Layout, Vec<bool>), Error> {
        let find = |name: &str| match (table.column(&[name]), &layout) {
            (_, Layout::Sideways { .. }) => Err(Error::of(
                &table.name,
                "its periods are columns, so --by and --where cannot be used",
            )),
            (Some(column), _) => Ok(column),
            (None, Layout::Long { series, .. }) if name == "family" => Ok(*series),
            (None, _) => {
                let (name, columns) = (quoted(name), listed(table.header.cells()));
                Err(Error::of(
                    &table.name,
                    format!("no column is called {name}; the columns are: {columns}"),
                ))
            }
        };
        let conditions = self.conditions.iter();
        let conditions = conditions.map(|(name, value)| Ok((find(name)?, value.as_str())));
        let conditions: Vec<(usize, &str)> = conditions.collect::<Result<_, Error>>()?;
        let is_chosen = Vec::from_iter(table.rows.iter().map(|row| {
            let holds =
                |&(column, _): &(usize, &str)| conditions.contains(&(column, row.get(column)));
            conditions.iter().all(holds)
        }));
        if !is_chosen.contains(&true) {
            return Err(Error::of(&table.name, "no row has the chosen values"));
        }
        let Some(series) = self.by.as_deref().map(find).transpose()? else {
            return Ok((layout, is_chosen));
        };
        let (period, value) = match layout {
            Layout::Long { period, value, .. } => (period, value),
            Layout::Wide { period, values } if values.len() == 1 => (period, values[0]),
            _ => {
                return Err(Error::of(
                    &table.name,
                    "each column is a series, so --by cannot be used",
                ));
            }
        };
        Ok((
            Layout::Long {
                period,
                series,
                value,
            },
            is_chosen,
        ))
    }
}
