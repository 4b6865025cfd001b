//! What two samples share.

use serde::Serialize;

use crate::evidence::SHOWN_BYTES;
use crate::{Content, View};

/// People are shown so many tokens of a run, and so many characters of a string.
const SHOWN_TOKENS: usize = 8;
const SHOWN_CHARS: usize = 64;

/// What two samples share.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Comparison {
    /// The names of the samples.
    pub a: String,
    pub b: String,
    /// One for each kind of content that either has.
    pub totals: Vec<Total>,
    /// Kind by kind: first what is not common, and within that the longest first.
    pub shared: Vec<SharedContent>,
}

/// How much there is of one kind: different strings or imports, or else bytes or tokens.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Total {
    /// `strings`, `imports`, `bytes`, `opcodes`, `calls` or `summary`.
    pub kind: &'static str,
    pub a: usize,
    pub b: usize,
    /// How much of the first sample is in the second too.
    pub shared: usize,
    /// How much of that is [common](Common), by its cause.
    pub runtime: usize,
    pub background: usize,
}

/// A string, an import or a run that both samples hold.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SharedContent {
    /// That of its [`Total`].
    pub kind: &'static str,
    pub view: View,
    pub common: Option<Common>,
    /// In bytes, characters or tokens.
    pub length: usize,
    pub a: Location,
    pub b: Location,
    /// Of a run, the first 256 bytes or tokens.
    pub content: Content,
}

/// Why shared content is no sign that the samples are related.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Common {
    /// Clean files, or several families of a model, hold it or most of it.
    Background,
    /// It lies in the runtime of either sample.
    Runtime,
}

/// Where content lies in a sample.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Location {
    /// A byte's offset, a listing's address or a token's index. For an import, that of its name.
    pub offset: Option<u64>,
    /// The part of the file that it lies in, where that is not the file itself.
    pub part: Option<String>,
}

impl Common {
    /// The name that it is serialised under.
    pub fn name(self) -> &'static str {
        match self {
            Self::Background => "background",
            Self::Runtime => "runtime",
        }
    }
}

impl SharedContent {
    /// Its start, for people.
    pub fn text(&self) -> String {
        let mut start = self.content.clone();
        match &mut start {
            Content::Bytes(bytes) => bytes.truncate(SHOWN_BYTES),
            Content::Tokens(tokens) => tokens.truncate(SHOWN_TOKENS),
            Content::String(text) => *text = text.chars().take(SHOWN_CHARS).collect(),
            _ => {}
        }
        let more = if start == self.content { "" } else { " ..." };
        start.text(self.view, None) + more
    }
}

impl Location {
    /// For people: `0x1f40` among bytes, `token 17` among tokens, and `0x1f40 of upx` in a part.
    pub fn text(&self, view: View) -> Option<String> {
        Some(view.location(self.offset?, self.part.as_deref()))
    }
}
