//! One reader for each kind of file, and the choice among them.

pub(crate) mod disassembly;
pub(crate) mod executable;
pub(crate) mod hex_listing;
pub(crate) mod other;
pub(crate) mod report;
pub(crate) mod text;
pub(crate) mod trace;

use std::io;
use std::str::FromStr;

use malcast_source::Entry;
use serde::{Deserialize, Serialize};

use crate::Wanted;

/// How a file is read; as an option, it overrides what the file's name and content suggest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ReadAs {
    /// Bytes and strings alone. As an option, it also leaves archives and wrappers unopened.
    Raw,
    /// Bytes and strings, and whatever parses as PE, ELF or Mach-O.
    Executable,
    /// A hex listing.
    Bytes,
    /// An IDA listing.
    Asm,
    /// Tokens, which are opcodes or calls by the look of them.
    Trace,
    /// Tokens that are opcodes.
    Opcodes,
    /// Tokens that are calls.
    Calls,
    /// A Cuckoo or CAPE report.
    Report,
}

impl ReadAs {
    /// Each kind with its name.
    pub const NAMED: [(&str, Self); 8] = [
        ("raw", Self::Raw),
        ("executable", Self::Executable),
        ("bytes", Self::Bytes),
        ("asm", Self::Asm),
        ("trace", Self::Trace),
        ("opcodes", Self::Opcodes),
        ("calls", Self::Calls),
        ("report", Self::Report),
    ];

    /// Decides by an executable's magic, the extension, and else the content, of which `head` is the start.
    pub(crate) fn detect(entry: &Entry, head: &[u8]) -> Self {
        let extension = entry.name().rsplit_once('.').map_or("", |(_, last)| last);
        match extension.to_ascii_lowercase().as_str() {
            _ if executable::kind(head).is_some() => return Self::Executable,
            "bytes" => return Self::Bytes,
            "asm" => return Self::Asm,
            "trace" => return Self::Trace,
            _ => {}
        }
        let head = text::decode(head);
        if hex_listing::starts(&head) {
            Self::Bytes
        } else if disassembly::starts(&head) {
            Self::Asm
        } else if head.trim_ascii_start().starts_with(b"{") && report::is_one(entry) {
            Self::Report
        } else {
            Self::Raw
        }
    }

    /// The views that such a file may give.
    pub(crate) fn views(self) -> Wanted {
        let content = Wanted::BYTES | Wanted::STRINGS | Wanted::STRUCTURE;
        let code = Wanted::OPCODES | Wanted::IMPORTS | Wanted::STRUCTURE;
        match self {
            Self::Raw | Self::Bytes => content,
            Self::Executable => content | code,
            Self::Asm => code,
            Self::Trace => Wanted::OPCODES | Wanted::CALLS,
            Self::Opcodes => Wanted::OPCODES,
            Self::Calls => Wanted::CALLS,
            Self::Report => Wanted::CALLS | Wanted::SUMMARY,
        }
    }

    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::Raw | Self::Executable => "a file",
            Self::Bytes => "a hex listing",
            Self::Asm => "an IDA listing",
            Self::Trace | Self::Opcodes | Self::Calls => "a trace",
            Self::Report => "a sandbox report",
        }
    }
}

impl FromStr for ReadAs {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::NAMED
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(text));
        found.map(|&(_, kind)| kind).ok_or_else(|| {
            format!(
                "choose one of {}",
                Self::NAMED.map(|(name, _)| name).join(", ")
            )
        })
    }
}

/// Why a reader failed.
pub(crate) enum ReaderError {
    Io(io::Error),
    /// Where in the file, and why.
    Malformed(String),
    Refused(crate::Error),
}

impl From<crate::Error> for ReaderError {
    fn from(error: crate::Error) -> Self {
        Self::Refused(error)
    }
}

impl From<io::Error> for ReaderError {
    fn from(cause: io::Error) -> Self {
        Self::Io(cause)
    }
}

impl From<String> for ReaderError {
    fn from(cause: String) -> Self {
        Self::Malformed(cause)
    }
}
