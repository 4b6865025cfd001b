//! The strings that Go code uses. They have no terminator, so each needs its length.

use crate::format::executable::code::Reference;
use crate::format::executable::{Image, clipped};

/// Shorter strings are too often something else.
const LENGTHS: std::ops::RangeInclusive<u64> = 3..=1 << 16;
/// A length is looked for among so many references after an address, and then before it.
const REACH: usize = 3;
/// So many first elements of a slice are read.
const MAX_ELEMENTS: u64 = 1024;
/// Code that refers to the same data again and again is read no further than this many bytes.
const MAX_BYTES: u64 = 16 << 20;

pub(super) struct Strings<'a, 'i> {
    image: &'i Image<'a>,
    pointer: u64,
    budget: u64,
    pub(super) found: Vec<&'a [u8]>,
}

impl<'a, 'i> Strings<'a, 'i> {
    pub(super) fn new(image: &'i Image<'a>, pointer: u64) -> Self {
        Self {
            image,
            pointer,
            budget: MAX_BYTES,
            found: Vec::new(),
        }
    }

    /// Adds those of one function. An address leads to text, to a string's header or to a slice's.
    pub(super) fn add(&mut self, references: &[Reference]) {
        for (index, reference) in references.iter().enumerate() {
            let Reference::Address(address) = *reference else {
                continue;
            };
            let data = self.image.at(address);
            let after = nearby(references[index + 1..].iter());
            let mut lengths = after.chain(nearby(references[..index].iter().rev()));
            if !self.add_header(data) && !lengths.any(|length| self.add_text(data, length)) {
                self.add_slice(data);
            }
        }
    }

    fn add_text(&mut self, data: &'a [u8], length: u64) -> bool {
        let text = clipped(data, 0, length);
        let is_letter = |letter: char| !letter.is_control() || letter.is_ascii_whitespace();
        let is_text = LENGTHS.contains(&length)
            && text.len() as u64 == length
            && self.spend(length)
            && str::from_utf8(text).is_ok_and(|text| text.chars().all(is_letter));
        self.found.extend(is_text.then_some(text));
        is_text
    }

    fn add_header(&mut self, header: &[u8]) -> bool {
        let fields = self.field(header, 0).zip(self.field(header, 1));
        fields.is_some_and(|(address, length)| self.add_text(self.image.at(address), length))
    }

    /// Its elements are read as far as they would reach if they were strings.
    fn add_slice(&mut self, header: &[u8]) {
        if let [Some(address), Some(length), Some(room)] =
            [0, 1, 2].map(|it| self.field(header, it))
            && length == room
        {
            let elements = self.image.at(address);
            for word in 0..2 * length.min(MAX_ELEMENTS) {
                if self.spend(self.pointer) {
                    self.add_header(clipped(elements, word * self.pointer, u64::MAX));
                } else {
                    return;
                }
            }
        }
    }

    fn field(&self, header: &[u8], index: u64) -> Option<u64> {
        self.image
            .number(header, index * self.pointer, self.pointer)
    }

    fn spend(&mut self, bytes: u64) -> bool {
        self.budget = self.budget.saturating_sub(bytes);
        self.budget > 0
    }
}

/// The numbers among the next few references, up to a call or another address.
fn nearby<'r>(references: impl Iterator<Item = &'r Reference>) -> impl Iterator<Item = u64> {
    references
        .take(REACH)
        .map_while(|reference| match reference {
            Reference::Number(number) => Some(*number),
            _ => None,
        })
}
