//! Long lists of 32-bit numbers, stored in pieces of plain little-endian bytes, which load by
//! copying and never hold the file in memory.

use std::fmt;

use serde::de::{DeserializeSeed, Error, SeqAccess, Visitor};
use serde::{Deserializer, Serializer};

const WORDS_PER_PIECE: usize = 1 << 14;

/// A number of four bytes.
pub(crate) trait Word: Copy {
    fn to_bytes(self) -> [u8; 4];
    fn from_bytes(bytes: [u8; 4]) -> Self;
}

macro_rules! words {
    ($($kind:ty),*) => {$(
        impl Word for $kind {
            fn to_bytes(self) -> [u8; 4] {
                self.to_le_bytes()
            }

            fn from_bytes(bytes: [u8; 4]) -> Self {
                Self::from_le_bytes(bytes)
            }
        }
    )*};
}

words!(u32, f32);

pub(crate) fn serialize<T: Word, S: Serializer>(
    words: &[T],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let piece = |words: &[T]| {
        serde_bytes::ByteBuf::from(
            Vec::from_iter(words.iter().map(|word| word.to_bytes())).into_flattened(),
        )
    };
    serializer.collect_seq(words.chunks(WORDS_PER_PIECE).map(piece))
}

pub(crate) fn deserialize<'de, T: Word, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    let mut words = Vec::new();
    deserializer.deserialize_seq(Filling(&mut words))?;
    Ok(words)
}

/// Adds a sequence of pieces, or one piece, to a list.
struct Filling<'a, T>(&'a mut Vec<T>);

impl<'de, T: Word> Visitor<'de> for Filling<'_, T> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("numbers of four bytes")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut pieces: A) -> Result<(), A::Error> {
        while pieces.next_element_seed(Filling(self.0))?.is_some() {}
        Ok(())
    }

    fn visit_bytes<E: Error>(self, piece: &[u8]) -> Result<(), E> {
        let (words, []) = piece.as_chunks() else {
            return Err(E::custom("a list of numbers ends inside one"));
        };
        self.0
            .extend(words.iter().map(|&bytes| T::from_bytes(bytes)));
        Ok(())
    }
}

impl<'de, T: Word> DeserializeSeed<'de> for Filling<'_, T> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_byte_buf(self)
    }
}
