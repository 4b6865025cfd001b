//! `.trace` files: opcodes or calls, split by white space.

use std::io::Read;

use super::{ReadAs, ReaderError, text};
use crate::view::tokens::TokenWriter;
use crate::{Sample, Tokens, Wanted, mask, mnemonics};

/// 64 bytes whose tokens are found at once, and room to load the longest cached token from any.
type Window = [u8; 64 + 32];

pub(crate) fn read(
    reader: &mut dyn Read,
    read_as: ReadAs,
    wanted: Wanted,
    sample: &mut Sample,
) -> Result<(), ReaderError> {
    let tokens = tokens(reader)?.respell(mnemonics::lower_case);
    let views = match read_as {
        ReadAs::Trace if tokens.is_empty() => Wanted::OPCODES | Wanted::CALLS,
        ReadAs::Trace if holds_opcodes(&tokens) => Wanted::OPCODES,
        ReadAs::Opcodes => Wanted::OPCODES,
        _ => Wanted::CALLS,
    } & wanted;
    if views.contains(Wanted::OPCODES) {
        sample.calls = views.contains(Wanted::CALLS).then(Tokens::default);
        sample.opcodes = Some(tokens.respell(mnemonics::canonical));
    } else if views.contains(Wanted::CALLS) {
        sample.calls = Some(tokens);
    }
    Ok(())
}

/// Whether an eighth of the different tokens are instructions. A trace of calls has none, so the
/// bar can be low enough for any machine's opcodes, and no long loop can tip it.
fn holds_opcodes(tokens: &Tokens) -> bool {
    let names = tokens.vocabulary();
    let marks = names
        .iter()
        .filter(|name| mnemonics::marks_opcodes(&mnemonics::canonical(name)));
    marks.take(names.len().div_ceil(8)).count() == names.len().div_ceil(8)
}

fn is_space(byte: u8) -> bool {
    byte <= b' '
}

fn tokens(reader: &mut dyn Read) -> Result<Tokens, ReaderError> {
    let mut splitter = Splitter {
        writer: TokenWriter::roomy(),
        short: Cache::new(),
        long: Cache::new(),
    };
    text::for_each_block(reader, is_space, &mut |block| {
        if memchr::memchr(0, block).is_some() {
            return Err("it holds zero bytes, so it is not text".to_owned().into());
        }
        splitter.block(block);
        Ok(splitter.writer.check()?)
    })?;
    Ok(splitter.writer.finish())
}

/// The ids of recent tokens of up to `WORDS` times eight bytes; direct-mapped.
struct Cache<const WORDS: usize, const SLOTS: usize>(Box<[([u64; WORDS], u16); SLOTS]>);

impl<const WORDS: usize, const SLOTS: usize> Cache<WORDS, SLOTS> {
    fn new() -> Self {
        Self(Box::new([([0; WORDS], 0); SLOTS]))
    }

    /// The id of the first `len` bytes of `text`, which is at least as long as a key.
    #[inline(always)]
    fn id(&mut self, text: &[u8], len: usize, writer: &mut TokenWriter) -> u16 {
        /// Read from `32 - len`, this keeps the first `len` bytes.
        const KEEP: [[u8; 32]; 2] = [[0xff; 32], [0; 32]];
        let words = text[..8 * WORDS].as_chunks().0;
        let keep = KEEP.as_flattened()[32 - len..][..8 * WORDS].as_chunks().0;
        let key: [u64; WORDS] =
            std::array::from_fn(|at| u64::from_le_bytes(words[at]) & u64::from_le_bytes(keep[at]));
        let mix = |hash: u64, word: &u64| (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let slot = &mut self.0[(key.iter().fold(0, mix) >> (64 - SLOTS.ilog2())) as usize];
        if slot.0 != key {
            *slot = (key, writer.id(&text[..len]));
        }
        slot.1
    }
}

struct Splitter {
    writer: TokenWriter,
    short: Cache<1, 1024>,
    long: Cache<4, 256>,
}

impl Splitter {
    fn block(&mut self, mut block: &[u8]) {
        while let Some(window) = block.first_chunk() {
            let mut taken = self.window(window);
            if taken == 0 {
                taken = block.iter().take_while(|&&byte| !is_space(byte)).count();
                self.writer.push(&block[..taken]);
            }
            block = &block[taken..];
        }
        let rest = block.split(|&byte| is_space(byte));
        rest.filter(|token| !token.is_empty())
            .for_each(|token| self.writer.push(token));
    }

    /// Takes the tokens that end within 64 bytes, and says where the next may start.
    #[inline(always)]
    fn window(&mut self, window: &Window) -> usize {
        let spaces = window
            .first_chunk::<64>()
            .map_or(0, |first| mask::bits(first, is_space));
        let mut starts = !spaces & (spaces << 1 | 1);
        let mut ends = spaces & !(spaces << 1 | 1);
        let (mut ids, mut count) = ([0; 32], 0);
        while ends != 0 {
            let start = starts.trailing_zeros() as usize % 64;
            let (text, len) = (&window[start..], ends.trailing_zeros() as usize - start);
            ids[count % 32] = match len {
                ..=8 => self.short.id(text, len, &mut self.writer),
                9..=32 => self.long.id(text, len, &mut self.writer),
                _ => self.writer.id(&text[..len]),
            };
            count += 1;
            starts &= starts - 1;
            ends &= ends - 1;
        }
        self.writer.push_ids(&ids[..count]);
        starts.trailing_zeros() as usize
    }
}
