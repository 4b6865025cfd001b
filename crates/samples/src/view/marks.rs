//! Which of a sample's bytes its author wrote, and which of them change with every build.

use std::ops::Range;

/// What some bytes of a sample are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    /// Its code or data. Bytes without a mark are so too.
    Own,
    /// An address or a .NET token in an instruction, which moves when the program is rebuilt.
    Address,
    /// Headers, tables and debug information, which a compiler or linker makes for every program.
    Toolchain,
}

/// Marks, each with the offsets that it covers. A later one overrides an earlier one.
pub type Marks = Vec<(Range<u64>, Mark)>;
