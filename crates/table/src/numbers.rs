//! Numbers with a decimal point or a decimal comma, and with thousands set apart.

use unicode_normalization::UnicodeNormalization;

/// What a column of numbers holds, which settles `1,234` and `1.234` where nothing else does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quantity {
    /// Whole numbers: three digits after a comma are thousands.
    Counts,
    /// Any numbers.
    Measures,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Decimal {
    Point,
    Comma,
}

/// Whether the cell is a finite number, however it is written.
pub fn is_number(cell: &str) -> bool {
    Decimal::Point
        .read(cell)
        .or_else(|| Decimal::Comma.read(cell))
        .is_some()
}

/// A cell that is a count, without its column to go by: `1234`, `1,234` or `1234.0`. `1.000` could
/// be one or a thousand, and is not read.
pub fn read_count(cell: &str) -> Option<u32> {
    let is_count = |number: &f64| number.fract() == 0.0 && (0.0..=u32::MAX.into()).contains(number);
    let [point, comma] =
        [Decimal::Point, Decimal::Comma].map(|mark| mark.read(cell).filter(is_count));
    match point.zip(comma) {
        Some((point, comma)) if point != comma && !cell.contains(',') => None,
        _ => point.or(comma).map(|count| count as u32),
    }
}

impl Decimal {
    pub(crate) fn read(self, cell: &str) -> Option<f64> {
        if let Ok(whole) = cell.parse::<u32>() {
            return Some(whole.into());
        }
        let plain = (self == Self::Point)
            .then(|| cell.parse::<f64>().ok())
            .flatten();
        plain
            .or_else(|| self.read_grouped(cell))
            .filter(|number| number.is_finite())
    }

    fn read_grouped(self, cell: &str) -> Option<f64> {
        let (mark, group) = match self {
            Self::Point => ('.', ','),
            Self::Comma => (',', '.'),
        };
        // Compatibility forms: full-width digits and no-break spaces become plain ones.
        let cell: String = cell
            .nfkc()
            .map(|c| if c == '−' { '-' } else { c })
            .collect();
        let (whole, fraction) = cell.split_once(mark).unwrap_or((&cell, ""));
        let groups: Vec<_> = whole.split([group, ' ', '\'', '’']).collect();
        if let [first, others @ ..] = &groups[..]
            && !others.is_empty()
        {
            let first = first.trim_start_matches(['-', '+']);
            let is_full = |digits: &&str| {
                digits.len() == 3 && digits.bytes().all(|byte| byte.is_ascii_digit())
            };
            if !(1..=3).contains(&first.len())
                || first.starts_with('0')
                || !others.iter().all(is_full)
            {
                return None;
            }
        }
        let point = if fraction.is_empty() { "" } else { "." };
        [&groups.concat(), point, fraction].concat().parse().ok()
    }

    /// How these cells are written; or the place of one that could mean two things.
    pub(crate) fn decide<'a, P>(
        cells: impl Iterator<Item = (P, &'a str)>,
        quantity: Quantity,
        delimiter: Option<u8>,
    ) -> Result<Self, (P, &'a str)> {
        let mut doubtful = None;
        for (place, cell) in
            cells.filter(|(_, cell)| cell.bytes().any(|byte| matches!(byte, b'.' | b',')))
        {
            match (Self::Point.read(cell), Self::Comma.read(cell)) {
                (Some(_), None) => return Ok(Self::Point),
                (None, Some(_)) => return Ok(Self::Comma),
                (one, other) if one != other => doubtful = doubtful.or(Some((place, cell))),
                _ => {}
            }
        }
        let Some((place, cell)) = doubtful else {
            return Ok(Self::Point);
        };
        let point_is_safe = match (quantity, cell.contains(',')) {
            _ if delimiter.is_none() => true,
            (Quantity::Counts, has_comma) => has_comma,
            (Quantity::Measures, true) => delimiter == Some(b','),
            (Quantity::Measures, false) => delimiter != Some(b';'),
        };
        if point_is_safe {
            Ok(Self::Point)
        } else {
            Err((place, cell))
        }
    }
}
