//! IDA's `.asm` listings. A line is `segment:address bytes statement ; comment`, and each part may
//! be missing. Spaces and tabs are alike, and the text is in no particular encoding.

use std::io::Read;

use foldhash::{HashMap, HashSet};

use super::ReaderError;
use super::text::{self, first_line, hex_number};
use crate::limits::{MAX_IMPORTS, MAX_SECTIONS, MAX_VOCABULARY};
use crate::view::imports::name;
use crate::view::tokens::TokenWriter;
use crate::{Imports, Sample, Structure, Wanted, mnemonics};

const BANNER: &[u8] = b"Interactive";
/// So many bytes may lie between two slots of one import table.
const MAX_IMPORT_GAP: u64 = 128;
/// IDA's names for addresses that it knows nothing about.
const DUMMY_PREFIXES: [&[u8]; 6] = [b"unk_", b"byte_", b"word_", b"dword_", b"qword_", b"off_"];

/// Whether `head` starts with an address and has IDA's banner.
pub(crate) fn starts(head: &[u8]) -> bool {
    let first = Words(first_line(head).0).next();
    first.and_then(location).is_some() && memchr::memmem::find(head, BANNER).is_some()
}

pub(crate) fn read(
    reader: &mut dyn Read,
    wanted: Wanted,
    sample: &mut Sample,
) -> Result<(), ReaderError> {
    let mut listing = Listing::default();
    text::for_each_block(reader, text::is_line_end, &mut |mut block| {
        while !block.is_empty() {
            let (line, rest) = first_line(block);
            listing.line(line);
            block = rest;
        }
        Ok(listing.opcodes.check()?)
    })?;
    if listing.has_text && listing.segments.is_empty() && !listing.has_banner {
        let cause = "it has neither IDA's banner nor a line that starts like .text:00401000";
        return Err(cause.to_owned().into());
    }
    if wanted.contains(Wanted::STRUCTURE) {
        listing.describe(sample.structure.get_or_insert_default());
    }
    sample.imports = wanted.contains(Wanted::IMPORTS).then_some(listing.imports);
    sample.opcodes = wanted
        .contains(Wanted::OPCODES)
        .then(|| listing.opcodes.finish());
    Ok(())
}

struct Words<'a>(&'a [u8]);

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        let text = &self.0[self.0.iter().position(|&byte| byte > b' ')?..];
        let len = text
            .iter()
            .position(|&byte| byte <= b' ')
            .unwrap_or(text.len());
        self.0 = &text[len..];
        Some(&text[..len])
    }
}

/// Splits `.text:00401000`.
fn location(word: &[u8]) -> Option<(&[u8], u64)> {
    let colon = word.iter().rposition(|&byte| byte == b':')?;
    let digits = &word[colon + 1..];
    Some((
        &word[..colon],
        hex_number(digits).filter(|_| digits.len() >= 4)?,
    ))
}

/// Skips the column of bytes, and counts them. A `+` may join the last to the statement.
fn skip_bytes(words: &mut Words<'_>) -> u64 {
    let is_digit = |byte: &u8| matches!(byte, b'0'..=b'9' | b'A'..=b'F' | b'?');
    let mut count = 0;
    loop {
        words.0 = match words.0.trim_ascii_start() {
            [high, low] if is_digit(high) && is_digit(low) => &[],
            [high, low, b' ' | b'\t' | b'+', rest @ ..] if is_digit(high) && is_digit(low) => rest,
            rest => {
                words.0 = rest;
                return count;
            }
        };
        count += 1;
    }
}

struct Segment {
    name: Vec<u8>,
    start: u64,
    end: u64,
}

#[derive(Default)]
struct Listing {
    has_text: bool,
    has_banner: bool,
    segments: Vec<Segment>,
    address: u64,
    opcodes: TokenWriter,
    /// The token, if any, that each first word of a statement stands for.
    first_words: HashMap<Box<[u8]>, Option<u16>>,
    imports: Imports,
    imported: HashSet<Vec<u8>>,
    /// The library of the "Imports from" block that is being read.
    library: Option<Vec<u8>>,
    /// The address of that block's heading or latest import.
    last_import: u64,
    functions: u64,
}

impl Listing {
    fn line(&mut self, line: &[u8]) {
        let mut words = Words(line);
        let Some(first) = words.next() else {
            return;
        };
        self.has_text = true;
        match location(first) {
            Some((segment, address)) => {
                let bytes = skip_bytes(&mut words);
                self.enter(segment, address, bytes);
            }
            None => words = Words(line),
        }
        match words.next() {
            Some([b';', ..]) => self.comment(words),
            Some(b"db" | b"align") | None => {}
            Some(first) => self.statement(first, words),
        }
    }

    fn enter(&mut self, name: &[u8], address: u64, bytes: u64) {
        self.address = address;
        let end = address.saturating_add(bytes);
        if let Some(segment) = self.segments.last_mut().filter(|last| last.name == name) {
            segment.end = segment.end.max(end);
        } else if self.segments.len() < MAX_SECTIONS {
            self.opcodes.push_break();
            self.library = None;
            let (name, start) = (name.to_vec(), address);
            self.segments.push(Segment { name, start, end });
        }
    }

    fn comment(&mut self, mut words: Words<'_>) {
        match words.next() {
            Some(b"Delayed") if words.next() == Some(b"imports") => self.import_block(words),
            Some(b"Imports") => self.import_block(words),
            Some(b"|") => self.has_banner |= words.any(|word| word == BANNER),
            _ => {}
        }
    }

    fn import_block(&mut self, mut words: Words<'_>) {
        if words.next() == Some(b"from") {
            self.library = Some(words.collect::<Vec<_>>().join(&b' '));
            self.last_import = self.address;
        }
    }

    fn statement(&mut self, first: &[u8], mut words: Words<'_>) {
        match (first, words.next()) {
            (b"extrn", Some(symbol)) => {
                self.import(symbol.split(|&byte| byte == b':').next().unwrap_or(symbol));
            }
            (b"dd" | b"dw" | b"dq", _) => {}
            (_, Some(b"dd" | b"dq")) if self.in_import_table() && words.next() == Some(b"?") => {
                self.import(first);
            }
            (_, Some(b"db" | b"dw" | b"dd" | b"dq" | b"dt")) => {}
            (_, Some(b"proc")) => self.functions += 1,
            (_, Some(b"=" | b"endp" | b"segment" | b"ends" | b"struc" | b"label")) => {}
            _ => self.instruction(first),
        }
    }

    /// Without `extrn`, imports are `name dd ?` lines, and only their address tells them from variables.
    fn in_import_table(&self) -> bool {
        self.library.is_some() && self.address.abs_diff(self.last_import) <= MAX_IMPORT_GAP
    }

    fn instruction(&mut self, word: &[u8]) {
        let id = self.first_words.get(word).copied().unwrap_or_else(|| {
            if word.ends_with(b":") {
                return None;
            }
            let name = mnemonics::canonical(str::from_utf8(word).ok()?);
            let id = mnemonics::is_x86(&name).then(|| self.opcodes.id(name.as_bytes()));
            if self.first_words.len() < MAX_VOCABULARY {
                self.first_words.insert(word.into(), id);
            }
            id
        });
        if let Some(id) = id {
            self.opcodes.push_id(id);
        }
    }

    /// Undoes what IDA adds to a name: `__imp_` before it, and `_0` after a repeat.
    fn import(&mut self, symbol: &[u8]) {
        let mut symbol = symbol.strip_prefix(b"__imp_").unwrap_or(symbol);
        let is_dummy = |prefix: &&[u8]| symbol.strip_prefix(*prefix).and_then(hex_number).is_some();
        if DUMMY_PREFIXES.iter().any(is_dummy) || self.imported.len() >= MAX_IMPORTS {
            return;
        }
        self.last_import = self.address;
        let library = self.library.as_deref().unwrap_or_default();
        if let Some((stem, number)) = numbered(symbol) {
            let library_stem = library
                .split(|&byte| byte == b'.')
                .next()
                .unwrap_or_default();
            if stem.eq_ignore_ascii_case(library_stem) {
                return self.imports.push_ordinal(library, number);
            }
            if self.imported.contains(stem) {
                symbol = stem;
            }
        }
        self.imports.push(library, symbol);
        self.imported.insert(symbol.to_vec());
    }

    fn describe(&self, structure: &mut Structure) {
        structure.set("sections", 0.0);
        for segment in self
            .segments
            .iter()
            .filter(|segment| segment.name != b"HEADER")
        {
            let size = (segment.end - segment.start) as f64;
            structure.add(
                format!("section.{}.virtual_size", name(&segment.name)),
                size,
            );
            structure.add("sections", 1.0);
        }
        structure.set("imports", self.imports.entries().len() as f64);
        structure.set("functions", self.functions as f64);
    }
}

/// Splits `name_12`.
fn numbered(symbol: &[u8]) -> Option<(&[u8], u16)> {
    let mark = symbol.iter().rposition(|&byte| byte == b'_')?;
    Some((
        &symbol[..mark],
        str::from_utf8(&symbol[mark + 1..]).ok()?.parse().ok()?,
    ))
}
