//! What a verdict rests on.

use serde::{Deserialize, Serialize};

use crate::View;

/// People are shown so many bytes of a run.
pub(crate) const SHOWN_BYTES: usize = 16;

/// What a feature is: something that a sample can hold, or a number that is computed from it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Content {
    Bytes(#[serde(with = "hex")] Vec<u8>),
    String(String),
    /// An imported function or library.
    Import(String),
    /// Opcodes or calls, one directly after the other.
    Tokens(Vec<String>),
    /// Opcodes or calls in this order, with any others between them.
    Pattern(Vec<String>),
    /// A count, share or score, by its name.
    Statistic(String),
    /// A size or a header's field, by its name.
    Structure(String),
    /// A table's column, by its name.
    Column(String),
}

impl Content {
    /// Its name as a column, which is unique among all views.
    pub(crate) fn heading(&self, view: View) -> String {
        match self.prefix(view) {
            Some(prefix) => format!("{prefix}:{}", self.name()),
            None => self.name(),
        }
    }

    /// For people; `number` is the value of a numeric feature.
    pub(crate) fn text(&self, view: View, number: Option<f32>) -> String {
        match (self, number, self.prefix(view)) {
            (_, Some(value), _) => format!("{} = {}", self.name(), self::number(value)),
            (Self::Bytes(all), ..) => {
                let bytes = &all[..all.len().min(SHOWN_BYTES)];
                let more = (all.len() > SHOWN_BYTES)
                    .then(|| format!(" and {} more", all.len() - SHOWN_BYTES));
                let pairs = Vec::from_iter(bytes.iter().map(|byte| format!("{byte:02x}")));
                let shown = |&byte: &u8| match byte {
                    b' '..=b'~' => char::from(byte),
                    _ => '.',
                };
                let text = String::from_iter(bytes.iter().map(shown));
                format!(
                    "bytes {} \"{text}\"{}",
                    pairs.join(" "),
                    more.unwrap_or_default()
                )
            }
            (Self::String(text), ..) => format!("string \"{text}\""),
            (.., Some(prefix)) => format!("{prefix} {}", self.name()),
            (.., None) => self.name(),
        }
    }

    fn prefix(&self, view: View) -> Option<&'static str> {
        match self {
            Self::String(_) => Some("string"),
            Self::Import(_) => Some("import"),
            Self::Structure(_) => Some("structure"),
            Self::Column(_) => None,
            _ => Some(view.name()),
        }
    }

    /// Bytes in hex, tokens with `>` between them, and any other as it is.
    pub fn name(&self) -> String {
        match self {
            Self::Bytes(bytes) => hex::encode(bytes),
            Self::Tokens(tokens) => tokens.join(">"),
            Self::Pattern(tokens) => tokens.join(" .. "),
            Self::String(name)
            | Self::Import(name)
            | Self::Statistic(name)
            | Self::Structure(name)
            | Self::Column(name) => name.clone(),
        }
    }
}

fn number(value: f32) -> String {
    format!("{value:.*}", if value.fract() == 0.0 { 0 } else { 2 })
}

/// Content or a feature that supports the guess.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub view: View,
    /// Its column's name, such as `bytes:6d616c77`.
    pub feature: String,
    /// The same for people, such as `bytes 6d 61 6c 77 "malw"`.
    pub text: String,
    /// Its value; 1 for what a sample holds.
    pub value: f32,
    /// Where it first occurs: a byte's offset, a listing's address or a token's index.
    pub offset: Option<u64>,
    /// The part of the file that it lies in, where that is not the file itself.
    #[serde(default)]
    pub part: Option<String>,
    /// For exclusive content, the share of the family's samples that hold it; for a feature, its
    /// share of all the support for the guess.
    pub weight: f32,
    /// The same for programs.
    pub content: Content,
    /// For content that no other family holds, nor a benign file, how many of the family's samples do.
    #[serde(default)]
    pub holders: Option<Holders>,
    /// For a table's column, its median among the family's training samples.
    #[serde(default)]
    pub usual: Option<f32>,
}

/// How many of a family's training samples hold something.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Holders {
    pub samples: usize,
    /// Of so many that have the view.
    pub of: usize,
}

impl Evidence {
    /// Something that a sample holds or, with a `number`, a numeric feature of it.
    pub(crate) fn new(
        view: View,
        content: Content,
        number: Option<f32>,
        offset: Option<u64>,
        weight: f32,
    ) -> Self {
        Self {
            view,
            feature: content.heading(view),
            text: content.text(view, number),
            value: number.unwrap_or(1.0),
            offset,
            part: None,
            weight,
            content,
            holders: None,
            usual: None,
        }
    }

    pub(crate) fn is_among_bytes(&self) -> bool {
        crate::Feature::Bytes.is_from(self.view)
    }

    /// The part without a name is the file itself.
    pub(crate) fn place_in(&mut self, part: &str, offset: Option<u64>) {
        (self.part, self.offset) = ((!part.is_empty()).then(|| part.to_owned()), offset);
    }

    /// What the training samples say of it, for people: `3 of 4 samples, no other family`.
    pub fn support(&self) -> Option<String> {
        let held = |it: Holders| format!("{} of {} samples, no other family", it.samples, it.of);
        self.holders
            .map(held)
            .or(self.usual.map(|usual| format!("usually {}", number(usual))))
    }

    /// Its offset for people: `0x1f40` among bytes, `token 17` among tokens, and `0x1f40 of upx` in a part.
    pub fn location(&self) -> Option<String> {
        Some(self.view.location(self.offset?, self.part.as_deref()))
    }
}

/// In one line: what it is, where it is, and what the training samples say of it.
impl std::fmt::Display for Evidence {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let at = self.location().map(|it| format!(" at {it}"));
        let support = self.support().map(|it| format!(" ({it})"));
        write!(
            formatter,
            "{}{}{}",
            self.text,
            at.unwrap_or_default(),
            support.unwrap_or_default()
        )
    }
}
