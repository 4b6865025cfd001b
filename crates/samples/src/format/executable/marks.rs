//! The marks of an executable.

use std::ops::Range;

use super::{Executable, range_in, within};
use crate::limits::MAX_CODE_BYTES;
use crate::{Mark, Marks};

/// Operands within so many letters are text, which a section of code may hold too.
const TEXT_BYTES: usize = 8;

impl Executable<'_> {
    /// Adds its marks, given the offset of its first byte. Sections and methods may overlap, so the
    /// file's length bounds the work.
    pub(crate) fn add_marks(&self, offset: u64, marks: &mut Marks) {
        let (file, image) = (self.file, &self.image);
        let mut add = |data: &[u8], mark| {
            let Range { start, end } = range_in(file, data);
            marks.push((offset + start as u64..offset + end as u64, mark));
        };
        let most_code = file.len().min(MAX_CODE_BYTES);
        let bodies = Vec::from_iter(within(self.method_bodies(), most_code));
        if self.own().is_none() && self.has_sections() {
            add(file, Mark::Toolchain);
            if let (Some(metadata), None) = (&image.dotnet, image.processor) {
                let own = bodies.iter().copied().chain(metadata.user_strings());
                own.for_each(|data| add(data, Mark::Own));
            } else {
                within(image.loaded(), 2 * file.len()).for_each(|data| add(data, Mark::Own));
                let tables = within(image.tables.iter().copied(), 2 * file.len());
                tables.for_each(|data| add(data, Mark::Toolchain));
            }
        }

        let tokens = bodies.into_iter().flat_map(super::dotnet::tokens);
        tokens.for_each(|token| add(token, Mark::Address));
        let Some(processor) = image.processor else {
            return;
        };
        let span = image.span();
        for code in within(self.code().into_iter(), most_code) {
            processor.find_addresses(code, &span, &mut |operand| {
                if !is_text(code, &operand) {
                    add(&code[operand], Mark::Address);
                }
            });
        }
    }
}

/// Whether an operand starts or ends a stretch of ASCII or UTF-16 text.
fn is_text(code: &[u8], operand: &Range<usize>) -> bool {
    let is_letter = |byte: &u8| (b' '..=b'~').contains(byte);
    let is_wide = |pair: &[u8]| matches!(pair, [0, letter] | [letter, 0] if is_letter(letter));
    [operand.start, operand.end.saturating_sub(TEXT_BYTES)]
        .into_iter()
        .filter_map(|start| code.get(start..start + TEXT_BYTES))
        .any(|text| text.iter().all(is_letter) || text.windows(2).all(is_wide))
}
