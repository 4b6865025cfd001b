//! A table with a row of features for each sample, whatever its format.

use jiff::Timestamp;
use malcast_learn::Values;
use malcast_table::Error;

/// Even a zero takes some room, so a small sparse file could ask for any amount of memory.
/// Formats in which each row is long need no such limit.
const MAX_CELLS: usize = 1 << 30;

/// Samples that come as features. Each of the lists has an entry for every row.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct FeatureTable {
    /// The file's name, for messages.
    pub name: String,
    /// The `id` column, or else the rows' numbers from 1.
    pub ids: Vec<String>,
    pub families: Vec<Option<String>>,
    pub first_seen: Vec<Option<Timestamp>>,
    pub groups: Vec<Option<String>>,
    pub columns: Vec<FeatureColumn>,
    /// Columns of text, and further columns of labels or ids, which are not features.
    pub ignored: Vec<String>,
    /// Columns that number the rows or encode their families, which are not features either.
    pub leaks: Vec<String>,
    /// How many columns of a wide and sparse table were left out, as too few rows have a value there.
    pub rare_columns: usize,
    /// A sentence on the columns that were taken for the family and the date, if there was a choice.
    pub choice: Option<String>,
    /// Whether the file says that malcast chose its columns by the labels.
    pub is_marked_chosen: bool,
    /// Whether a column that is not listed is zero throughout, as in LIBSVM, and not missing.
    pub absent_is_zero: bool,
    /// Whether the format defines the columns, so that none of them is made from the labels.
    pub has_fixed_columns: bool,
    /// The ids of the rows that were not read, since nothing labels them.
    pub skipped: Vec<String>,
}

/// One feature; a missing value is NaN. A nominal attribute is a column `name=value` a value.
#[derive(Debug, Clone, PartialEq)]
pub struct FeatureColumn {
    pub name: String,
    pub values: Values,
}

/// A column to write.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Heading {
    pub name: String,
    /// Whether its values are only 0 and 1.
    pub boolean: bool,
}

/// What training and test files must share.
#[derive(Debug, Clone, Copy)]
pub struct Layout<'a> {
    pub columns: &'a [Heading],
    /// In LIBSVM, a family is its position here, from 1; 0 is no family.
    pub families: &'a [String],
    /// Whether the columns were chosen by the labels of some samples.
    pub is_chosen: bool,
}

/// A row to write.
#[derive(Debug, Clone, PartialEq)]
pub struct FeatureRow<'a> {
    pub id: &'a str,
    pub family: Option<&'a str>,
    pub values: Vec<f32>,
}

/// Whether columns are named as malcast names the features of files, and some as those that it
/// chooses by the samples' labels. Counts and the structure of a file are not chosen so.
pub fn are_chosen_columns<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> bool {
    let all = names.len();
    let is_chosen = |name: &str| match name.split_once(':')? {
        ("bytes", gram) => Some(!gram.contains(' ')),
        ("opcodes" | "calls", "length" | "different tokens") | ("structure", _) => Some(false),
        ("opcodes" | "calls", name) => Some(!name.starts_with("count of ")),
        (kind, _) => ["string", "import"].contains(&kind).then_some(true),
    };
    let own = Vec::from_iter(names.filter_map(is_chosen));
    2 * own.len() > all && own.contains(&true)
}

impl FeatureTable {
    /// Whether malcast chose the columns by labels, which any estimate on these rows would reuse.
    pub fn has_chosen_columns(&self) -> bool {
        self.is_marked_chosen || are_chosen_columns(self.columns.iter().map(|column| &*column.name))
    }

    /// Adds the description of a row, and gives its index.
    pub(super) fn push_row(&mut self, id: Option<String>, family: Option<String>) -> usize {
        let row = self.ids.len();
        self.ids.push(id.unwrap_or_else(|| (row + 1).to_string()));
        self.families.push(family);
        self.first_seen.push(None);
        self.groups.push(None);
        row
    }

    pub(super) fn check_size(&self, columns: usize) -> Result<(), Error> {
        if self.ids.len().saturating_mul(columns) > MAX_CELLS {
            let cause =
                format!("rows times columns is over the limit of {MAX_CELLS}; keep fewer features");
            return Err(Error::of(&self.name, cause));
        }
        Ok(())
    }
}
