//! The options that name a table's columns, and what to say of the columns that were read.

use malcast_families::tables::{FeatureTable, TableOptions};
use malcast_families::{Vectorizer, Warnings};

use super::warned;
use crate::{Error, Outcome, Result};

/// The columns of a table of labels or features that describe a sample.
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct TableColumns {
    /// The table column that has sample names or hashes [default: detected]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub id_column: Option<String>,
    /// The table column that has the families [default: detected]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub label_column: Option<String>,
    /// The table column that has first-seen dates [default: detected]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub date_column: Option<String>,
}

impl TableColumns {
    /// How to read a table, which is to be measured by this vectorizer if there is one.
    pub(crate) fn options(&self, vectorizer: Option<&Vectorizer>) -> TableOptions {
        let headings = vectorizer.into_iter().flat_map(Vectorizer::headings);
        TableOptions {
            id_column: self.id_column.clone(),
            label_column: self.label_column.clone(),
            date_column: self.date_column.clone(),
            features: headings.map(|heading| heading.name).collect(),
            ..TableOptions::default()
        }
    }

    /// Fails if any is given, since what is read is no such table.
    pub(crate) fn refuse(&self) -> Result<()> {
        let idle = "--id-column, --label-column and --date-column are for a table of labels or features, and this run reads none";
        (*self == Self::default())
            .then_some(())
            .ok_or_else(|| Error::Usage(idle.to_owned()))
    }
}

/// A table of features, with warnings about the columns that are none.
pub fn warned_table(table: FeatureTable) -> Outcome<FeatureTable> {
    let (mut warnings, name) = (Warnings::default(), &table.name);
    warnings.warnings.extend(
        table
            .choice
            .iter()
            .map(|choice| format!("{name}: {choice}")),
    );
    warnings.count(
        &format!("{name}: columns of text or labels, which are not used as features"),
        &table.ignored,
    );
    warnings.count(
        &format!("{name}: columns left out because they number the rows or encode the label"),
        &table.leaks,
    );
    if table.rare_columns > 0 {
        let (kept, rare) = (table.columns.len(), table.rare_columns);
        warnings.warnings.push(format!(
            "{name}: the table is wide and sparse, so its {kept} fullest columns were kept and {rare} rarer ones left out"
        ));
    }
    warned(warnings).map(|()| table)
}
