//! A sample, as read.

use serde::{Deserialize, Serialize};

use crate::{Imports, Marks, Parts, Strings, Structure, Tokens};

bitflags::bitflags! {
    /// The views and hashes to compute. Join them with `|`.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Wanted: u16 {
        /// Never loaded, but streamed: see [`Handle::stream_bytes`](crate::Handle::stream_bytes).
        const BYTES = 1;
        /// The [`Marks`] of the executables among its bytes, if it is unwrapped.
        const MARKS = 1 << 15;
        const STRINGS = 1 << 1;
        const OPCODES = 1 << 2;
        const CALLS = 1 << 3;
        const IMPORTS = 1 << 4;
        /// Of a file that is not unwrapped, this also tells whether it is packed, or .NET.
        const STRUCTURE = 1 << 5;
        const SHA256 = 1 << 6;
        const MD5 = 1 << 7;
        const SHA1 = 1 << 8;
        const SUMMARY = 1 << 9;
        /// Keeps the bytes of its [`Part`](crate::Part)s, if several may be of a family.
        const PARTS = 1 << 10;
        /// Keeps a program's runtime in its views. Offsets are the same as without it.
        const RUNTIME = 1 << 12;
    }
}

/// What a sample is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Pe,

    Dotnet,
    Elf,
    MachO,
    /// A `.bytes` listing, an `.asm` listing, or the two together.
    Listing,
    Trace,
    /// A Cuckoo or CAPE report.
    Report,
    /// Text that looks like code.
    Script,
    /// Office, OpenDocument, OneNote, PDF or RTF.
    Document,
    Shortcut,
    Jar,
    Apk,
    /// Any other file.
    #[default]
    Other,
}

impl Kind {
    /// The name that it is serialised under.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pe => "pe",
            Self::Dotnet => "dotnet",
            Self::Elf => "elf",
            Self::MachO => "mach-o",
            Self::Listing => "listing",
            Self::Trace => "trace",
            Self::Report => "report",
            Self::Script => "script",
            Self::Document => "document",
            Self::Shortcut => "shortcut",
            Self::Jar => "jar",
            Self::Apk => "apk",
            Self::Other => "other",
        }
    }

    /// Whether it is PE, ELF or Mach-O.
    pub fn is_executable(self) -> bool {
        matches!(self, Self::Pe | Self::Dotnet | Self::Elf | Self::MachO)
    }

    /// By the name of the format that it was opened as.
    pub(crate) fn of_document(format: &str) -> Self {
        match format {
            "jar" => Self::Jar,
            "apk" => Self::Apk,
            "package" => Self::Other,
            _ => Self::Document,
        }
    }
}

/// What a sample's content was built for. Unrelated samples of one platform have much in common.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Platform {
    /// Such as `go` or `pyinstaller`, or else the name of its kind.
    pub runtime: String,
    /// Empty unless it has native code that is decoded.
    pub processor: String,
    /// Whether a runtime was found that could not be left out of its views.
    pub has_runtime: bool,
}

/// The views of one sample.
///
/// A view is `None` if it was not wanted or the sample's files cannot give it, and empty if they
/// could but hold nothing: a script has no imports view, a static executable has an empty one.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sample {
    pub kind: Kind,
    pub platform: Platform,
    /// Empty for a file that is not unwrapped.
    pub parts: Parts,
    /// Whether its bytes leave out some of its file's, such as a runtime or an overlay.
    pub is_excerpt: bool,
    /// Whether its code looks compressed or encrypted, or a payload could not be opened.
    pub packed: bool,
    /// The hash of its file; for a pair of listings, of the `.bytes` file.
    pub sha256: Option<[u8; 32]>,
    pub md5: Option<[u8; 16]>,
    pub sha1: Option<[u8; 20]>,
    /// For a sandbox report, when calls or any hash are wanted: the hashes that it gives for the
    /// file that was run, in lower-case hex.
    pub target_hashes: Vec<String>,
    pub marks: Marks,
    pub strings: Option<Strings>,
    /// Mnemonics. Those of x86 have IDA's names whatever their source.
    pub opcodes: Option<Tokens>,
    /// API calls, in lower case. A trace without tokens has both this and `opcodes`, empty.
    pub calls: Option<Tokens>,
    /// What a sandbox saw it touch, as `mutexes: name`, in lower case, sorted and each once.
    pub summary: Option<Vec<String>>,
    pub imports: Option<Imports>,
    pub structure: Option<Structure>,
}

impl Sample {
    /// About how many bytes its tokens, imports and structure take.
    pub fn size_in_memory(&self) -> usize {
        const BYTES_PER_NAME: usize = 80;
        let tokens = || self.opcodes.iter().chain(&self.calls);
        let names = tokens()
            .map(|tokens| tokens.vocabulary().len())
            .chain(
                self.imports
                    .iter()
                    .map(|imports| 2 * imports.entries().len()),
            )
            .chain(
                self.structure
                    .iter()
                    .map(|structure| structure.iter().len()),
            );
        size_of::<Self>()
            + tokens()
                .map(|tokens| size_of_val(tokens.ids()))
                .sum::<usize>()
            + names.sum::<usize>() * BYTES_PER_NAME
    }
}
