//! A table's own columns as features.

use foldhash::HashMap;
use malcast_learn::{Kind, Values};
use malcast_table::name_letters;
use serde::{Deserialize, Serialize};

use super::ViewFeatures;
use super::group::FeatureGroup;
use crate::tables::{FeatureColumn, FeatureTable};
use crate::{Error, View};

/// The name and kind of each column that was learned from.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Columns(pub(super) Vec<(String, Kind)>);

/// Where in another table those columns are.
pub(crate) struct Matched<'a> {
    values: Vec<Option<&'a Values>>,
    absent: f32,
    /// The columns that the table lacks, unless its format leaves out zeros.
    pub(crate) missing: Vec<&'a str>,
}

impl ViewFeatures {
    /// Every column of a table, as a boolean where these rows hold only zeros and ones.
    pub(crate) fn of_table(table: &FeatureTable, rows: &[usize]) -> Self {
        let describe = |column: &FeatureColumn| {
            let is_boolean = rows
                .iter()
                .map(|&row| column.values[row])
                .all(|value| value == 0.0 || value == 1.0 || value.is_nan());
            (
                column.name.clone(),
                if is_boolean {
                    Kind::Boolean
                } else {
                    Kind::Numeric
                },
            )
        };
        let columns = Columns(table.columns.iter().map(describe).collect());
        Self::new(View::Table, vec![FeatureGroup::Columns(columns)])
    }
}

impl Columns {
    /// Finds the columns by their exact names, and else as headers are matched.
    pub(crate) fn find_in<'a>(&'a self, table: &'a FeatureTable) -> Result<Matched<'a>, Error> {
        let mut others: HashMap<&str, &Values> = table
            .columns
            .iter()
            .map(|column| (&*column.name, &column.values))
            .collect();
        let mut values: Vec<_> = self
            .0
            .iter()
            .map(|(name, _)| others.remove(name.as_str()))
            .collect();
        let key = |name: &str| String::from_iter(name_letters(name));
        let spare: HashMap<String, &Values> = table
            .columns
            .iter()
            .rev()
            .filter(|column| others.contains_key(&*column.name))
            .map(|column| (key(&column.name), &column.values))
            .collect();
        let mut missing = Vec::new();
        for ((name, _), found) in self
            .0
            .iter()
            .zip(&mut values)
            .filter(|(_, found)| found.is_none() && !table.absent_is_zero)
        {
            *found = spare.get(&key(name)).copied();
            missing.extend(found.is_none().then_some(name.as_str()));
        }
        let all_zeros = table.absent_is_zero && table.columns.is_empty();
        if values.iter().all(Option::is_none) && !all_zeros {
            let example = self
                .0
                .first()
                .map(|(name, _)| name.clone())
                .unwrap_or_default();
            return Err(Error::NoSharedColumn {
                name: table.name.clone(),
                example,
            });
        }
        Ok(Matched {
            values,
            absent: if table.absent_is_zero { 0.0 } else { f32::NAN },
            missing,
        })
    }
}

impl Matched<'_> {
    pub(crate) fn row(&self, row: usize) -> Vec<f32> {
        self.values
            .iter()
            .map(|column| column.map_or(self.absent, |values| values[row]))
            .collect()
    }
}
