//! A packed ELF program. After its own headers come, in this order:
//!
//! 1. `l_info` and `p_info`, which hold a magic and sizes.
//! 2. Blocks with the original headers, then with each loadable segment.
//! 3. The stub, which ends the executable segment.
//! 4. Blocks with the gap after each segment. The last gap runs to the end of the original.
//! 5. An empty block, on Arm some sections of attributes, the pack header, and the offset of `p_info`.
//!
//! Only 2 and 3 are needed to run, so the others may be altered or missing.

mod block;
mod headers;

use std::ops::Range;

use self::block::{BLOCK_HEADER, Block};
use self::headers::{Headers, Layout};
use super::{MAGIC, PACK_HEADER};
use crate::fields::slice;
use crate::{Allowance, Error};

/// The size of `l_info`, and of `p_info`.
const INFO: usize = 12;
/// How many bytes of notes, copied from the original, may come before `l_info`.
const MAX_NOTES: usize = 512;
/// How many bytes may lie between the stub and the next block, or the empty block and pack header.
const MAX_PADDING: usize = 8;
/// The pack header and the offset after it.
const TRAILER: usize = PACK_HEADER + 4;

pub(super) fn unpack(file: &[u8], allowance: &mut Allowance) -> Option<Result<Vec<u8>, Error>> {
    let headers = Headers::parse(file)?;
    let layout = headers.layout;
    let usual = headers.end + 2 * INFO;
    let found = (usual..=usual + MAX_NOTES).step_by(4).find_map(|at| {
        let block = Block::parse(file, at, layout)?;
        (block.is_compressed_data() && layout.fits_headers(block.size)).then_some((at, block))
    });
    let Some((start, first)) = found else {
        let unread = || Error::Unsupported("UPX's layout for shared libraries and execve".into());
        return has_own_trailer(file, layout).then(|| Err(unread()));
    };
    let mut original = Vec::new();
    if let Err(error) = first.unpack(&mut original, 0, allowance) {
        // Elsewhere, twelve bytes that read as a block's header are too little evidence.
        return (start == usual).then_some(Err(error));
    }
    let stub = headers.segments().find(|segment| segment.executable)?;
    let unpacker = Unpacker {
        file,
        layout,
        next: first.end,
        original,
        allowance,
    };
    Some(unpacker.run(stub.in_file.end, start - INFO))
}

/// Whether the file ends in a pack header that points back to an `l_info` of this same file.
fn has_own_trailer(file: &[u8], layout: Layout) -> bool {
    let magic = || {
        let trailer = file.last_chunk::<TRAILER>()?.strip_prefix(MAGIC)?;
        let p_info = layout.number(trailer, PACK_HEADER - MAGIC.len(), 4)?;
        slice(file, p_info.checked_sub(8)?, MAGIC.len())
    };
    magic() == Some(MAGIC)
}

struct Unpacker<'a> {
    file: &'a [u8],
    layout: Layout,
    /// The offset of the next block.
    next: usize,
    original: Vec<u8>,
    allowance: &'a mut Allowance,
}

impl Unpacker<'_> {
    fn run(mut self, stub_end: usize, p_info: usize) -> Result<Vec<u8>, Error> {
        let headers = Headers::parse(&self.original)
            .ok_or_else(|| Error::damaged("its first block holds no ELF header"))?;
        let segments: Vec<_> = headers.segments().map(|s| s.in_file).collect();
        let headers_end = self.original.len();
        for segment in &segments {
            self.fill(segment.start.max(headers_end)..segment.end)?;
        }

        let stub_end = stub_end.clamp(self.next, self.file.len());
        self.next = (stub_end..=stub_end + MAX_PADDING)
            .find(|&at| at % 4 == 0 && Block::parse(self.file, at, self.layout).is_some())
            .unwrap_or(stub_end);
        // The program runs without its gaps, so it is returned without those that are damaged.
        if self.fill_gaps(&segments) == Err(Error::OverLimit) {
            return Err(Error::OverLimit);
        }

        let appended = skip_trailer(self.file, self.next, self.layout, p_info);
        self.allowance.spend(appended.len())?;
        self.original.extend_from_slice(appended);
        Ok(self.original)
    }

    /// Unpacks as many blocks as it takes to fill `range` of the original.
    fn fill(&mut self, mut range: Range<usize>) -> Result<(), Error> {
        while !range.is_empty() {
            let block = Block::parse(self.file, self.next, self.layout)
                .filter(|block| block.size <= range.len())
                .ok_or_else(|| Error::damaged("a block is missing or cut short"))?;
            block.unpack(&mut self.original, range.start, self.allowance)?;
            range.start += block.size;
            self.next = block.end;
        }
        Ok(())
    }

    fn fill_gaps(&mut self, segments: &[Range<usize>]) -> Result<(), Error> {
        for segment in segments.iter().filter(|segment| !segment.is_empty()) {
            let later = segments
                .iter()
                .filter(|s| s.end > segment.end && !s.is_empty());
            if let Some(end) = later.map(|later| later.start).min() {
                self.fill(segment.end..end)?;
            }
        }
        while let Some(block) = Block::parse(self.file, self.next, self.layout) {
            let end = self.original.len();
            self.fill(end..end + block.size)?;
        }
        Ok(())
    }
}

/// What follows the empty block and the trailer, either of which may be altered or removed.
fn skip_trailer(file: &[u8], at: usize, layout: Layout, p_info: usize) -> &[u8] {
    let rest = &file[at..];
    let Some(([0, 0, 0, 0, ..], rest)) = rest.split_first_chunk::<BLOCK_HEADER>() else {
        return rest;
    };
    let sections_end = layout.sections_end(file).filter(|&end| end > at);
    let rest = sections_end.and_then(|end| file.get(end..)).unwrap_or(rest);
    let after = |is_trailer: &dyn Fn(&[u8]) -> bool| {
        let found = |&at: &usize| slice(rest, at, TRAILER).is_some_and(is_trailer);
        (0..MAX_PADDING).find(found).map(|at| &rest[at + TRAILER..])
    };
    after(&|trailer| trailer.starts_with(MAGIC))
        .or_else(|| after(&|trailer| layout.number(trailer, PACK_HEADER, 4) == Some(p_info)))
        // Padding alone, or padding and a trailer that was zeroed.
        .or_else(|| {
            let blank = rest.len() < MAX_PADDING + TRAILER && rest.iter().all(|&byte| byte == 0);
            blank.then_some(&[])
        })
        .unwrap_or(rest)
}
