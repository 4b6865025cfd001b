//! The types and sizes of file that a rule is for.

use std::collections::BTreeSet;

use malcast_samples::Kind;
use serde::Serialize;

/// A later build, or one with its symbols, may be so many times as large.
const GROWTH: u64 = 8;
/// A magic number has at most so many bytes.
pub(super) const HEAD: usize = 4;

/// What a guard looks at.
#[derive(Debug, Clone)]
pub(super) struct Shape {
    pub(super) kind: Kind,
    /// Its first bytes; none if they are not known.
    pub(super) head: Vec<u8>,
    pub(super) size: u64,
}

impl Shape {
    /// That of a part, whose bytes are not at hand.
    pub(super) fn of_part(kind: Kind, size: u64) -> Self {
        let head = match kind {
            Kind::Pe | Kind::Dotnet => b"MZ".to_vec(),
            Kind::Elf => b"\x7fELF".to_vec(),
            _ => Vec::new(),
        };
        Self { kind, head, size }
    }

    /// The bytes with which every file of its type starts.
    fn magic(&self) -> Option<&[u8]> {
        match self.kind {
            Kind::Pe | Kind::Dotnet => self.head.get(..2),
            Kind::Listing | Kind::Script | Kind::Other => None,
            _ => self.head.get(..HEAD),
        }
    }
}

/// What a file has to be before its strings count.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Guard {
    /// It starts with one of these, in hex. There are none if the family has a type without one.
    pub magics: Vec<String>,
    /// It has fewer bytes than this.
    pub size_limit: u64,
}

impl Guard {
    /// The guard that lets these files through.
    pub(super) fn of<'a>(shapes: impl Iterator<Item = &'a Shape> + Clone) -> Self {
        let largest = shapes.clone().map(|it| it.size).max().unwrap_or_default();
        let magics = shapes.map(|it| it.magic().map(hex::encode_upper));
        Self {
            magics: Vec::from_iter(magics.collect::<Option<BTreeSet<_>>>().unwrap_or_default()),
            size_limit: (GROWTH * largest.clamp(1 << 10, 1 << 56)).next_power_of_two(),
        }
    }

    pub(super) fn admits(&self, shape: &Shape) -> bool {
        let head = hex::encode_upper(&shape.head);
        shape.size < self.size_limit
            && (self.magics.is_empty() || self.magics.iter().any(|it| head.starts_with(it)))
    }
}
