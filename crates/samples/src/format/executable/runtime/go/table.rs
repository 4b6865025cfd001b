//! Go's table of functions, `pclntab`, which stripping leaves in place (`debug/gosym`).

use crate::format::executable::{Image, c_string, clipped};

/// The runtime alone has more functions than this.
const FEWEST_FUNCTIONS: u64 = 400;
const MAX_FUNCTIONS: u64 = 1 << 21;
/// So many functions have to make sense before bytes are taken for the table.
const PROBED_FUNCTIONS: u64 = 8;

const GO_1_2: u64 = 0xffff_fffb;
const GO_1_16: u64 = 0xffff_fffa;

pub(super) struct Function<'a> {
    pub(super) address: u64,
    pub(super) size: u64,
    pub(super) name: &'a [u8],
    /// Tells the package that it was compiled in, from Go 1.16 on.
    pub(super) unit: Option<u64>,
}

pub(super) struct Table<'a, 'i> {
    image: &'i Image<'a>,
    /// The width of a pointer, and that of an entry's two fields.
    pub(super) pointer: u64,
    field: u64,
    count: u64,
    text: u64,
    entries: &'a [u8],
    records: &'a [u8],
    names: &'a [u8],
    has_units: bool,
}

impl<'a, 'i> Table<'a, 'i> {
    /// It is found by the second word of its header, since obfuscators change the first.
    pub(super) fn find(image: &'i Image<'a>) -> Option<Self> {
        // Two zeros, the size of the smallest instruction, and that of a pointer.
        let is_second =
            |word: &[u8; 4]| u32::from_le_bytes(*word) & 0xf3f8_ffff == 0 && word[2] > 0;
        image.loaded().find_map(|data| {
            let blocks = (0..).step_by(64).zip(data.as_chunks::<4>().0.chunks(64));
            // The fold has no branch, so it becomes vector code.
            let blocks = blocks.filter(|it| it.1.iter().fold(false, |any, it| any | is_second(it)));
            let words = blocks.flat_map(|(first, block)| (first..).zip(block));
            let mut found = words.filter(|&(index, word)| index > 0 && is_second(word));
            found.find_map(|(index, _): (usize, _)| Self::parse(image, &data[4 * index - 4..]))
        })
    }

    fn parse(image: &'i Image<'a>, data: &'a [u8]) -> Option<Self> {
        let pointer = u64::from(data[7]);
        let word = |index: u64| image.number(data, 8 + index * pointer, pointer);
        let count = word(0).filter(|count| (FEWEST_FUNCTIONS..MAX_FUNCTIONS).contains(count))?;
        let from = |index| Some(clipped(data, word(index)?, u64::MAX));
        let magic = image.number(data, 0, 4)?;
        let (field, text, names, records) = match magic {
            GO_1_2 => (pointer, 0, data, data),
            GO_1_16 => (pointer, 0, from(2)?, from(6)?),
            // The start of the code is zero where the loader fills it in.
            _ => (
                4,
                word(2).filter(|&it| it > 0).or(image.text_address())?,
                from(3)?,
                from(7)?,
            ),
        };
        let table = Self {
            image,
            pointer,
            field,
            count,
            text,
            entries: clipped(
                records,
                if magic == GO_1_2 { 8 + pointer } else { 0 },
                u64::MAX,
            ),
            records,
            names,
            has_units: magic != GO_1_2,
        };
        let is_sound = |index| {
            table.function(index).is_some_and(|it| {
                it.name.iter().all(u8::is_ascii_graphic) && image.is_code(it.address)
            })
        };
        let last = table.function(count - 1)?;
        (last.size > 0 && (0..PROBED_FUNCTIONS).all(is_sound)).then_some(table)
    }

    /// By ascending address.
    pub(super) fn functions(&self) -> Vec<Function<'a>> {
        (0..self.count).map_while(|it| self.function(it)).collect()
    }

    fn function(&self, index: u64) -> Option<Function<'a>> {
        let field = |at: u64| {
            self.image
                .number(self.entries, (2 * index + at) * self.field, self.field)
        };
        let (start, record, end) = (field(0)?, field(1)?, field(2)?);
        let record = clipped(self.records, record.checked_add(self.field)?, u64::MAX);
        Some(Function {
            address: self.text.checked_add(start)?,
            size: end.checked_sub(start)?,
            name: c_string(self.names, self.image.number(record, 0, 4)?),
            unit: self.image.number(record, 28, 4).filter(|_| self.has_units),
        })
    }
}
