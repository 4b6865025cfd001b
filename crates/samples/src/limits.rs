//! How much of one sample is read. Bytes and hashes are streamed, and have no limit.

pub use malcast_source::limits::{EXPANSION_RATIO, FREE_EXPANSION, MAX_NESTING};

/// So many first bytes of an executable or a document are parsed and taken apart.
pub const MAX_PARSED_BYTES: usize = 256 << 20;
/// A file with more parts is refused.
pub const MAX_PARTS: usize = 4096;
/// An executable gives the opcodes of so many bytes of code.
pub const MAX_CODE_BYTES: usize = 64 << 20;
/// A sample gives so many first sections.
pub const MAX_SECTIONS: usize = 512;
/// A sample gives so many first imports.
pub const MAX_IMPORTS: usize = 65_536;
/// The name of an import or section is cut to so many bytes.
pub const MAX_NAME_BYTES: usize = 512;
/// A sample gives so many first strings.
pub const MAX_STRINGS: usize = 500_000;
/// A run of printable characters is a string from this length on.
pub const MIN_STRING_CHARS: usize = 5;
/// A string is cut to so many characters.
pub const MAX_STRING_CHARS: usize = 256;
/// A listing with a longer line, or a trace with a longer token, is refused.
pub const MAX_LINE_BYTES: usize = 1 << 20;
/// A trace or report with more tokens is refused.
pub const MAX_TOKENS: usize = 250_000_000;
/// A trace or report with more different tokens is refused.
pub const MAX_VOCABULARY: usize = u16::MAX as usize;
