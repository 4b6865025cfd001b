//! One of the two samples, read with its runtime and without.

use std::collections::BTreeMap;
use std::ops::Range;

use malcast_samples::{Handle, Wanted};

use super::Location;
use super::runs::Stretch;
use crate::reading::{Reading, Request};
use crate::{Error, View};

pub(super) struct Side {
    pub(super) whole: Reading,
    /// The same without its runtime, where anything of the file is left out.
    own: Option<Reading>,
}

/// The first place of a string or an import.
#[derive(Clone, Copy)]
pub(super) struct Word {
    pub(super) offset: Option<u64>,
    pub(super) is_runtime: bool,
}

impl Side {
    pub(super) fn read(handle: &Handle, request: Request<'_>) -> Result<Self, Error> {
        let own = Reading::new(handle, request)?;
        if !own.sample.is_excerpt {
            return Ok(Self {
                whole: own,
                own: None,
            });
        }
        let whole = Reading::new(handle, request.and(Request::loading(Wanted::RUNTIME)))?;
        Ok(Self {
            whole,
            own: Some(own),
        })
    }

    pub(super) fn words(&self, view: View) -> BTreeMap<&str, Word> {
        let mut words = BTreeMap::new();
        for (index, reading) in self.own.iter().chain([&self.whole]).enumerate() {
            for (text, offset) in reading.words(view) {
                let is_runtime = index > 0;
                words.entry(text).or_insert(Word { offset, is_runtime });
            }
        }
        words
    }

    /// All its bytes, cut wherever its runtime starts or ends.
    pub(super) fn stretches(&self) -> Vec<Stretch<'_, u8>> {
        let own = self.own.as_ref().map(own_offsets);
        let mut stretches = Vec::new();
        for (mut position, mut offset, mut rest) in self.whole.held.stretches() {
            while !rest.is_empty() {
                let next = |own: &Vec<Range<u64>>| match own
                    .get(own.partition_point(|it| it.end <= offset))
                {
                    Some(own) if own.start <= offset => (own.end - offset, false),
                    Some(own) => (own.start - offset, true),
                    None => (u64::MAX, true),
                };
                let (length, is_runtime) = own.as_ref().map_or((u64::MAX, false), next);
                let items;
                (items, rest) = rest.split_at(length.min(rest.len() as u64) as usize);
                stretches.push(Stretch {
                    position,
                    offset,
                    items,
                    is_runtime,
                });
                position += items.len();
                offset = offset.wrapping_add(items.len() as u64);
            }
        }
        stretches
    }

    /// Of an offset among its bytes.
    pub(super) fn locate(&self, offset: Option<u64>) -> Location {
        match offset.and_then(|it| self.whole.sample.parts.locate(it)) {
            Some((part, offset)) => Location {
                offset: Some(offset),
                part: Some(part.name.clone()).filter(|name| !name.is_empty()),
            },
            None => Location { offset, part: None },
        }
    }
}

/// The offsets that a reading holds, ascending, with neighbours joined.
fn own_offsets(own: &Reading) -> Vec<Range<u64>> {
    let mut ranges: Vec<Range<u64>> = Vec::new();
    for (_, start, bytes) in own.held.stretches().filter(|it| !it.2.is_empty()) {
        let end = start + bytes.len() as u64;
        match ranges.last_mut() {
            Some(last) if last.end == start => last.end = end,
            _ => ranges.push(start..end),
        }
    }
    ranges
}
