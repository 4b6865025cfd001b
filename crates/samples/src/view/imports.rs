//! The functions that a sample takes from libraries.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::limits::{MAX_IMPORTS, MAX_NAME_BYTES};

/// The fixed ordinals of the Windows libraries that are mostly imported by ordinal.
pub(super) static ORDINALS: LazyLock<Ordinals> =
    LazyLock::new(|| Ordinals::parse(include_str!("ordinals.txt")));

/// The names of functions, by their library and ordinal.
pub(super) struct Ordinals(HashMap<(&'static str, u16), &'static str>);

impl Ordinals {
    /// Each line has a library, an ordinal, and the names from that ordinal on.
    pub(super) fn parse(table: &'static str) -> Self {
        let of_line = |line: &'static str| {
            let mut words = line.split(' ');
            let (library, first): (_, u16) = (words.next()?, words.next()?.parse().ok()?);
            Some((first..).map(move |ordinal| (library, ordinal)).zip(words))
        };
        Self(table.lines().filter_map(of_line).flatten().collect())
    }

    pub(super) fn name<'a>(&'a self, library: &'a str, ordinal: u16) -> Option<&'a str> {
        self.0.get(&(library, ordinal)).copied()
    }
}

/// One imported function, named alike whether it came from an import table or a listing.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    /// In lower case, with its extension; empty where the format does not say.
    pub library: String,
    /// `CreateFileW`; `mfc42#1234` for an ordinal with no known name; `System.IO.File::Copy` in
    /// .NET; empty for a library that is loaded but has no function tied to it.
    pub function: String,
    /// The number that it is imported by, if not by its name.
    pub ordinal: Option<u16>,
}

/// A sample's imports, in the order of its file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Imports(Vec<Import>);

impl Imports {
    /// Every import, repeats included.
    pub fn entries(&self) -> &[Import] {
        &self.0
    }

    /// The names of all functions and libraries, sorted and each once.
    pub fn names(&self) -> Vec<&str> {
        let both = self
            .0
            .iter()
            .flat_map(|import| [&import.library, &import.function]);
        let mut names: Vec<&str> = both.map(String::as_str).collect();
        names.retain(|name| !name.is_empty());
        names.sort_unstable();
        names.dedup();
        names
    }

    pub(crate) fn is_full(&self) -> bool {
        self.0.len() >= MAX_IMPORTS
    }

    pub(crate) fn append(&mut self, mut other: Self) {
        self.0.append(&mut other.0);
        self.0.truncate(MAX_IMPORTS);
    }

    pub(crate) fn push(&mut self, library: &[u8], function: &[u8]) {
        self.push_with(library, function, None);
    }

    fn push_with(&mut self, library: &[u8], function: &[u8], ordinal: Option<u16>) {
        if !self.is_full() {
            self.0.push(Import {
                library: name(library).to_ascii_lowercase(),
                function: name(function),
                ordinal,
            });
        }
    }

    pub(crate) fn push_ordinal(&mut self, library: &[u8], ordinal: u16) {
        let lower = name(library).to_ascii_lowercase();
        let stem = lower.rsplit_once('.').map_or(&*lower, |(stem, _)| stem);
        let function = ORDINALS
            .name(stem, ordinal)
            .map_or_else(|| format!("{stem}#{ordinal}"), str::to_owned);
        self.push_with(library, function.as_bytes(), Some(ordinal));
    }
}

/// A name that a file supplies, as text of bounded length.
pub(crate) fn name(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_NAME_BYTES)]).into_owned()
}
