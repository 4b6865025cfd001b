//! A row of features as it is built. The code that gives its values also gives its columns' names.

use std::fmt::Display;

use super::field::{Field, Result};
use super::rows::SparseRow;

/// No version has more columns.
const ROOM: usize = 2568;

/// Gives the columns of one field of a record.
pub(super) type Group = (&'static str, fn(&mut Vector, Field<'_>) -> Result<()>);

#[derive(Default)]
pub(super) struct Vector {
    values: Vec<f64>,
    /// Only if they are asked for.
    names: Option<Vec<String>>,
}

/// Columns that texts are hashed into, as by scikit-learn's `FeatureHasher`.
pub(super) struct Buckets<'a>(&'a mut [f64]);

/// The values of a record.
pub(super) fn values(groups: &[Group], record: Field<'_>) -> Result<SparseRow> {
    let mut vector = Vector {
        values: Vec::with_capacity(ROOM),
        names: None,
    };
    for (key, fill) in groups {
        let field = record.get(key)?;
        fill(&mut vector, field).map_err(|cause| format!("in `{key}`, {cause}"))?;
    }
    SparseRow::new(&Vec::from_iter(
        vector.values.iter().map(|&value| value as f32),
    ))
}

/// The names of those values, such as `PREFIX.general.size`.
pub(super) fn names(groups: &[Group], prefix: &str) -> Vec<String> {
    let of_group = |(key, fill): &Group| {
        let mut vector = Vector {
            names: Some(Vec::new()),
            ..Vector::default()
        };
        fill(&mut vector, Field::BLANK).expect("a blank field has every type");
        let names = vector.names.into_iter().flatten();
        Vec::from_iter(names.map(|name| format!("{prefix}.{key}.{name}")))
    };
    groups.iter().flat_map(of_group).collect()
}

impl Vector {
    pub(super) fn push(&mut self, name: impl Display, value: f64) {
        self.values.push(value);
        if let Some(names) = &mut self.names {
            names.push(name.to_string());
        }
    }

    pub(super) fn count(&mut self, name: &str, count: usize) {
        self.push(name, count as f64);
    }

    /// A column for each of these keys of an object. Lists of keys have spaces between.
    pub(super) fn numbers(&mut self, object: Field<'_>, keys: &'static str) -> Result<()> {
        for key in keys.split_ascii_whitespace() {
            self.push(key, object.get(key)?.number()?);
        }
        Ok(())
    }

    /// A column for each flag, which is 1 if the list has it.
    pub(super) fn flags(&mut self, list: Field<'_>, flags: &str) -> Result<()> {
        let set = list.texts()?;
        for flag in flags.split_ascii_whitespace() {
            self.push(flag, set.contains(&flag).into());
        }
        Ok(())
    }

    /// So many numbered columns, which start as zeros.
    fn block(&mut self, name: &str, len: usize) -> &mut [f64] {
        if let Some(names) = &mut self.names {
            names.extend((0..len).map(|index| format!("{name}.{index}")));
        }
        let start = self.values.len();
        self.values.resize(start + len, 0.0);
        &mut self.values[start..]
    }

    /// A column for each number of a list, which must have so many.
    pub(super) fn list(&mut self, name: &str, list: Field<'_>, len: usize) -> Result<&mut [f64]> {
        let (block, mut found) = (self.block(name, len), 0);
        for item in list.items()? {
            if let Some(value) = block.get_mut(found) {
                *value = item.number()?;
            }
            found += 1;
        }
        if found != len && !list.is_blank() {
            return Err(format!("`{}` has {found} numbers, and not {len}", list.key));
        }
        Ok(block)
    }

    pub(super) fn buckets(&mut self, name: &str, len: usize) -> Buckets<'_> {
        Buckets(self.block(name, len))
    }

    /// So many buckets, with a signed 1 for each text.
    pub(super) fn hashed(&mut self, name: &str, len: usize, texts: &[&str]) {
        let mut buckets = self.buckets(name, len);
        texts.iter().for_each(|text| buckets.add_signed(text, 1.0));
    }
}

impl Buckets<'_> {
    /// Adds a value to the text's bucket, with the sign of the text's hash.
    pub(super) fn add_signed(&mut self, text: &str, value: f64) {
        let (bucket, hash) = self.of(text);
        *bucket += if hash < 0 { -value } else { value };
    }

    pub(super) fn add(&mut self, text: &str, value: f64) {
        *self.of(text).0 += value;
    }

    fn of(&mut self, text: &str) -> (&mut f64, i32) {
        let hash = mur3::murmurhash3_x86_32(text.as_bytes(), 0).cast_signed();
        let index = hash.unsigned_abs() % self.0.len() as u32;
        (&mut self.0[index as usize], hash)
    }
}
