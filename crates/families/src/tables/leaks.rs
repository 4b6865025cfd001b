//! Columns that would give the family away in training, and say nothing of a new sample.

use foldhash::{HashMap, HashSet};
use malcast_names::{BENIGN, family_key};
use rayon::prelude::*;

use super::columns::is_among;
use super::features::{FeatureColumn, FeatureTable};

/// A pattern has to hold in so many rows more than it trivially would.
const EVIDENCE: usize = 8;
/// What pandas, R and people call the rows' numbers.
const INDEXES: &str = "index,level 0,level 1,idx,row,row id,row number,rownames,no,nr,uid";
/// Words in the names of columns that are made from labels.
const LABEL_WORDS: [&str; 5] = ["family", "label", "class", "target", "signature"];

impl FeatureTable {
    /// Leaves out the columns that number the rows, or that encode these families of the rows.
    pub fn remove_leaks(&mut self, families: &[Option<String>]) {
        // A chosen column is there because it tells the families apart.
        if self.has_fixed_columns || self.has_chosen_columns() {
            return;
        }
        let classes = Classes::new(families);
        let columns = self.columns.par_iter();
        let found: Vec<_> = columns.map(|column| leak_in(column, &classes)).collect();
        // What many columns do is how the table was made: ranks, or markers of two families.
        let is_common = |leak| {
            let count = found.iter().filter(|&&other| other == Some(leak)).count();
            2 * count > found.len() || leak == Leak::Marker && count > 2
        };
        let common =
            [Leak::Numbering, Leak::Code, Leak::Marker].map(|leak| (leak, is_common(leak)));
        let mut found = found.into_iter();
        let is_leak = |_: &mut FeatureColumn| {
            (found.next().flatten()).is_some_and(|leak| !common.contains(&(leak, true)))
        };
        let leaks = self.columns.extract_if(.., is_leak);
        self.leaks.extend(leaks.map(|column| column.name));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Leak {
    /// Both its name and its values show it.
    Named,
    Numbering,
    /// It has a value of its own for each of three or more families.
    Code,
    /// It tells exactly the one family from the other, or benign samples from the rest.
    Marker,
}

/// The families' keys, and each row's index among them.
struct Classes {
    keys: Vec<String>,
    of_rows: Vec<Option<usize>>,
}

impl Classes {
    fn new(families: &[Option<String>]) -> Self {
        let (mut keys, mut indexes) = (Vec::new(), HashMap::default());
        let mut index = |family: &str| {
            *indexes.entry(family_key(family)).or_insert_with_key(|key| {
                keys.push(key.clone());
                keys.len() - 1
            })
        };
        let of_rows = families
            .iter()
            .map(|family| family.as_deref().map(&mut index));
        let of_rows = of_rows.collect();
        Self { keys, of_rows }
    }
}

fn leak_in(column: &FeatureColumn, classes: &Classes) -> Option<Leak> {
    let (name, values) = (&column.name, column.values.to_vec());
    numbering(name, &values).or_else(|| encoding(name, &values, classes))
}

/// Row numbers stay recognisable when rows are dropped or shuffled, or tables are joined.
fn numbering(name: &str, values: &[f32]) -> Option<Leak> {
    let rows = values.len();
    // Comparing is far quicker than counting the distinct values, and rules out most sparse columns.
    let is_mostly_zero = 2 * values.iter().filter(|&&value| value == 0.0).count() > rows + 2;
    if is_mostly_zero && !is_among(name, INDEXES) || values.iter().any(|value| value.fract() != 0.0)
    {
        return None;
    }
    let distinct = HashSet::from_iter(values.iter().map(|value| value.to_bits())).len();
    let name = name.to_lowercase();
    let is_id = name.ends_with("_id") || name.ends_with(" id");
    if is_among(&name, INDEXES) && distinct > (rows / 2).min(20) || is_id && distinct == rows {
        return Some(Leak::Named);
    }
    let steps = || values.windows(2).map(|pair| pair[1] - pair[0]);
    let counts_up = 20 * steps().filter(|&step| step == 1.0).count() >= 19 * rows;
    let is_sorted = steps().all(|step| step > 0.0) || steps().all(|step| step < 0.0);
    let [least, most] = [f32::min, f32::max].map(|pick| values.iter().copied().reduce(pick));
    // A measure with so few values to choose from would repeat some of them.
    let spread = if is_sorted { rows as f32 / 20.0 } else { 0.0 }.max(1.5);
    let is_dense = distinct == rows && most? - least? < spread * rows as f32;
    (rows > EVIDENCE && (counts_up || is_dense)).then_some(Leak::Numbering)
}

/// A column that is made from the label has one value in each family.
fn encoding(name: &str, column: &[f32], classes: &Classes) -> Option<Leak> {
    let (mut values, mut rows) = (HashMap::default(), 0);
    for (&value, class) in column.iter().zip(&classes.of_rows) {
        if let Some(class) = class.filter(|_| !value.is_nan()) {
            if *values.entry(class).or_insert(value) != value {
                return None;
            }
            rows += 1;
        }
    }
    let distinct = HashSet::from_iter(values.values().map(|value| value.to_bits())).len();
    // The families that have a value to themselves, where there are just two values.
    let alone = |value: f32| values.values().filter(|&&other| other == value).count() == 1;
    let marked = values
        .iter()
        .filter(|&(_, &value)| distinct == 2 && alone(value));
    let marked = Vec::from_iter(marked.map(|(&class, _)| classes.keys[class].as_str()));
    let name = family_key(name);
    let is_named = LABEL_WORDS.iter().any(|word| name.contains(word))
        || marked.contains(&name.strip_prefix("is").unwrap_or(&name))
        || marked.contains(&name.as_str());
    match () {
        () if distinct < 2 => None,
        () if is_named && rows > values.len() => Some(Leak::Named),
        () if rows < values.len() + EVIDENCE.max(values.len() / 2) => None,
        () if distinct > 2 => (distinct == values.len()).then_some(Leak::Code),
        () => (values.len() == 2 || marked.contains(&BENIGN)).then_some(Leak::Marker),
    }
}
