//! How a job reads samples.

/// The token that ends a run of tokens, as [`Piece::Break`] does. No gram holds it.
pub const BREAK: u32 = u32::MAX;

/// Why a corpus could not give a sample. Its message should name the sample.
pub type ReadError = Box<dyn std::error::Error + Send + Sync>;

/// The next part of a sample.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Piece<'a, T> {
    /// Items that follow the previous ones directly: grams span two such pieces.
    Items(&'a [T]),
    /// Something unknown lies here, and no gram spans it.
    Break,
}

/// Numbered samples, each a sequence of bytes (`u8`), tokens (`u32`) or keys (`u64`).
pub trait Corpus<T>: Sync {
    /// Streams one sample to `sink`, in pieces of any length; 64 to 256 KiB is the fastest.
    ///
    /// A sample is read once in each pass, from any thread, and has to be the same each time.
    fn read(&self, sample: usize, sink: &mut dyn FnMut(Piece<'_, T>)) -> Result<(), ReadError>;

    /// About how many items the sample has, if that is known without reading it. It steers the
    /// order and the method of counting, never the result.
    fn size_hint(&self, _sample: usize) -> Option<u64> {
        None
    }
}

/// Samples held in memory.
impl<T, S: AsRef<[T]> + Sync> Corpus<T> for Vec<S> {
    fn read(&self, sample: usize, sink: &mut dyn FnMut(Piece<'_, T>)) -> Result<(), ReadError> {
        let items = self
            .get(sample)
            .ok_or("it is labelled but not in the corpus")?;
        sink(Piece::Items(items.as_ref()));
        Ok(())
    }

    fn size_hint(&self, sample: usize) -> Option<u64> {
        self.get(sample).map(|items| items.as_ref().len() as u64)
    }
}

/// A corpus of any kind, for the passes of a [`Job`](crate::Job).
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// For [`Grams::Bytes`](crate::Grams::Bytes).
    Bytes(&'a dyn Corpus<u8>),
    /// For [`Grams::Tokens`](crate::Grams::Tokens).
    Tokens(&'a dyn Corpus<u32>),
    /// For [`Grams::Keys`](crate::Grams::Keys).
    Keys(&'a dyn Corpus<u64>),
}

impl Source<'_> {
    /// The corpus's [`size_hint`](Corpus::size_hint).
    pub fn size_hint(self, sample: usize) -> Option<u64> {
        match self {
            Self::Bytes(corpus) => corpus.size_hint(sample),
            Self::Tokens(corpus) => corpus.size_hint(sample),
            Self::Keys(corpus) => corpus.size_hint(sample),
        }
    }
}
