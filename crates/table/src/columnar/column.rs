//! One Arrow array, as text or as numbers.

use std::fmt::{Display, Write};
use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef, OffsetSizeTrait};
use arrow_schema::DataType;

use super::times;

/// Appends the text of a row's cell.
pub(super) type Speller = Box<dyn Fn(usize, &mut String) + Send>;

/// Some rows of one column.
pub struct Column(pub(super) ArrayRef);

/// Evaluates `$body` with `$array` as the typed array, if it is one of plain numbers.
macro_rules! with_numbers {
    ($any:expr, |$array:ident| $body:expr) => {
        with_numbers!($any, $array, $body, Float32Type Float64Type Int8Type Int16Type Int32Type
            Int64Type UInt8Type UInt16Type UInt32Type UInt64Type)
    };
    ($any:expr, $array:ident, $body:expr, $($kind:ident)*) => {
        None$(.or_else(|| $any.as_primitive_opt::<$kind>().map(|$array| $body)))*
    };
}

impl Column {
    /// Whether [`Column::numbers`] gives its values.
    pub fn is_numeric(&self) -> bool {
        Self(self.0.slice(0, 0)).numbers().is_some()
    }

    /// A column of numbers or booleans, with NaN for a missing value.
    #[allow(clippy::unnecessary_cast, reason = "one of the types is f32")]
    pub fn numbers(&self) -> Option<Vec<f32>> {
        let array = &self.0;
        let plain = with_numbers!(array, |array| {
            Vec::from_iter(array.values().iter().map(|&value| value as f32))
        });
        let halves = || Some(array.as_primitive_opt::<Float16Type>()?.values().iter());
        let flags = || Some(array.as_boolean_opt()?.values().iter());
        let mut numbers = plain
            .or_else(|| Some(halves()?.map(|half| half.to_f32()).collect()))
            .or_else(|| Some(flags()?.map(f32::from).collect()))?;
        if let Some(nulls) = array.nulls() {
            let missing = numbers.iter_mut().zip(nulls).filter(|(_, is_set)| !is_set);
            missing.for_each(|(number, _)| *number = f32::NAN);
        }
        Some(numbers)
    }

    /// A column of lists: the items of all rows, and which of them each row has, if it has a list.
    pub fn lists(&self) -> Option<(Self, Vec<Option<Range<usize>>>)> {
        fn bounds<O: OffsetSizeTrait>(array: &ArrayRef) -> Option<(&ArrayRef, Vec<usize>)> {
            let lists = array.as_list_opt::<O>()?;
            let offsets = lists.offsets().iter().map(|offset| offset.as_usize());
            Some((lists.values(), offsets.collect()))
        }
        let fixed = || {
            let lists = self.0.as_fixed_size_list_opt()?;
            let length = lists.value_length() as usize;
            let offsets = (0..=lists.len()).map(|row| row * length);
            Some((lists.values(), offsets.collect()))
        };
        let (items, offsets) = bounds::<i32>(&self.0)
            .or_else(|| bounds::<i64>(&self.0))
            .or_else(fixed)?;
        let ranges = (0..self.0.len())
            .map(|row| self.0.is_valid(row).then(|| offsets[row]..offsets[row + 1]));
        Some((Self(items.clone()), ranges.collect()))
    }

    /// A missing value is an empty cell, and so is one that has no text, such as a duration.
    pub(super) fn speller(&self) -> Speller {
        match (self.value_speller(), self.0.logical_nulls()) {
            (None, _) => Box::new(|_, _| ()),
            (Some(spell), None) => spell,
            (Some(spell), Some(nulls)) => Box::new(move |row, text| {
                if nulls.is_valid(row) {
                    spell(row, text);
                }
            }),
        }
    }

    fn value_speller(&self) -> Option<Speller> {
        let array = &self.0;
        macro_rules! each {
            ($array:expr, |$value:ident, $text:ident| $spell:expr) => {{
                let array = $array.clone();
                Box::new(move |row, $text: &mut String| {
                    let $value = array.value(row);
                    $spell
                }) as Speller
            }};
        }
        macro_rules! decimals {
            ($kind:ident) => {{
                let array = array.as_primitive::<$kind>().clone();
                Box::new(move |row, text| text.push_str(&array.value_as_string(row)))
            }};
        }
        if let Some((items, ranges)) = self.lists() {
            return Some(list_speller(items.speller(), ranges));
        }
        if let Some(codes) = array.as_any_dictionary_opt() {
            let spell = Self(codes.values().clone()).speller();
            let keys = (!codes.values().is_empty()).then(|| codes.normalized_keys())?;
            return Some(Box::new(move |row, text| spell(keys[row], text)));
        }
        Some(match array.data_type() {
            DataType::Utf8 => each!(array.as_string::<i32>(), |v, text| text.push_str(v)),
            DataType::LargeUtf8 => each!(array.as_string::<i64>(), |v, text| text.push_str(v)),
            DataType::Utf8View => each!(array.as_string_view(), |v, text| text.push_str(v)),
            DataType::Binary => each!(array.as_binary::<i32>(), |v, text| binary(v, text)),
            DataType::LargeBinary => each!(array.as_binary::<i64>(), |v, text| binary(v, text)),
            DataType::BinaryView => each!(array.as_binary_view(), |v, text| binary(v, text)),
            DataType::FixedSizeBinary(_) => {
                each!(array.as_fixed_size_binary(), |v, text| binary(v, text))
            }
            DataType::Boolean => each!(array.as_boolean(), |v, text| number(u8::from(v), text)),
            DataType::Float16 => {
                each!(array.as_primitive::<Float16Type>(), |v, text| number(
                    v, text
                ))
            }
            DataType::Decimal32(..) => decimals!(Decimal32Type),
            DataType::Decimal64(..) => decimals!(Decimal64Type),
            DataType::Decimal128(..) => decimals!(Decimal128Type),
            DataType::Decimal256(..) => decimals!(Decimal256Type),
            kind if kind.is_temporal() => times::speller(array)?,
            _ => with_numbers!(array, |array| each!(array, |v, text| number(v, text)))?,
        })
    }
}

fn number(value: impl Display, text: &mut String) {
    let start = text.len();
    _ = write!(text, "{value}");
    if &text[start..] == "NaN" {
        text.truncate(start);
    }
}

/// Older writers store text as bytes. Other bytes, such as a hash's, are written in hex.
fn binary(bytes: &[u8], text: &mut String) {
    match str::from_utf8(bytes) {
        Ok(words) if !words.contains(char::is_control) => text.push_str(words),
        _ => bytes.iter().for_each(|byte| _ = write!(text, "{byte:02x}")),
    }
}

/// The items, with commas between.
fn list_speller(spell: Speller, ranges: Vec<Option<Range<usize>>>) -> Speller {
    Box::new(move |row, text| {
        for (place, item) in ranges[row].clone().unwrap_or_default().enumerate() {
            text.push_str(if place == 0 { "" } else { ", " });
            spell(item, text);
        }
    })
}
