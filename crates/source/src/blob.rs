//! Bytes that can be read from any offset, by many threads at once.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use crate::mount::Window;
use crate::spool::{Spool, SpoolWriter};

#[derive(Clone)]
enum Store {
    /// Opened for each reader, so that a million blobs hold no descriptor.
    File(Arc<Path>),
    Mounted(Arc<str>),
    Memory(Arc<Vec<u8>>),
    Spool(Arc<Spool>),
    Zeros,
    /// Each piece with the offset at which it ends.
    Joined(Arc<[(u64, Blob)]>),
}

/// A range of a file, of memory, of a spool, or of several of them in a row.
#[derive(Clone)]
pub(crate) struct Blob {
    store: Store,
    start: u64,
    len: u64,
}

impl Blob {
    fn whole(store: Store, len: u64) -> Self {
        Self {
            store,
            start: 0,
            len,
        }
    }

    pub(crate) fn file(path: &Path, len: u64) -> Self {
        Self::whole(Store::File(path.into()), len)
    }

    pub(crate) fn mounted(name: &str, len: u64) -> Self {
        Self::whole(Store::Mounted(name.into()), len)
    }

    pub(crate) fn memory(bytes: Vec<u8>) -> Self {
        let len = bytes.len() as u64;
        Self::whole(Store::Memory(Arc::new(bytes)), len)
    }

    /// Keeps all that `reader` gives.
    pub(crate) fn spooled(reader: &mut dyn Read) -> io::Result<Self> {
        Spool::of(reader).map(Self::spool)
    }

    pub(crate) fn written(writer: SpoolWriter) -> io::Result<Self> {
        writer.finish().map(Self::spool)
    }

    fn spool(spool: Spool) -> Self {
        let len = spool.len();
        Self::whole(Store::Spool(Arc::new(spool)), len)
    }

    pub(crate) fn zeros(len: u64) -> Self {
        Self::whole(Store::Zeros, len)
    }

    /// The pieces, one after another.
    pub(crate) fn joined(pieces: Vec<Self>) -> Self {
        if let [only] = &pieces[..] {
            return only.clone();
        }
        let mut end = 0;
        let pieces = pieces.into_iter().map(|piece| {
            end += piece.len;
            (end, piece)
        });
        Self::whole(Store::Joined(pieces.collect()), end)
    }

    pub(crate) fn len(&self) -> u64 {
        self.len
    }

    /// A part of this blob, if it lies within.
    pub(crate) fn slice(&self, start: u64, len: u64) -> Option<Self> {
        (start.checked_add(len)? <= self.len).then(|| Self {
            store: self.store.clone(),
            start: self.start + start,
            len,
        })
    }

    /// A part that an archive's headers point to.
    pub(crate) fn range(&self, start: u64, len: u64) -> io::Result<Self> {
        let range = self.slice(start, len);
        range.ok_or_else(|| io::Error::other("it ends early"))
    }

    /// All from `start` on.
    pub(crate) fn rest(&self, start: u64) -> io::Result<Self> {
        self.range(start, self.len.saturating_sub(start))
    }

    /// Reads a range, whose length the caller has bounded.
    pub(crate) fn bytes(&self, start: u64, len: u64) -> io::Result<Vec<u8>> {
        let mut reader = self.range(start, len)?.reader();
        let mut bytes = vec![0; len as usize];
        reader.read_exact(&mut bytes).map(|()| bytes)
    }

    pub(crate) fn reader(&self) -> BlobReader {
        BlobReader {
            blob: self.clone(),
            position: 0,
            open: None,
            piece: None,
            window: Window::default(),
        }
    }
}

/// A position in a [`Blob`].
pub(crate) struct BlobReader {
    blob: Blob,
    position: u64,
    /// The file, once opened, and the offset at which it stands.
    open: Option<(File, u64)>,
    window: Window,
    /// The piece of a joined blob that was read last, and its number.
    piece: Option<(usize, Box<BlobReader>)>,
}

impl Read for BlobReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.blob.len.saturating_sub(self.position);
        let wanted = left.min(buffer.len() as u64) as usize;
        if wanted == 0 {
            return Ok(0);
        }
        let (buffer, offset) = (&mut buffer[..wanted], self.blob.start + self.position);
        let count = match &self.blob.store {
            Store::File(path) => read_file(&mut self.open, path, offset, buffer)?,
            Store::Mounted(name) => self.window.read(name, offset, offset + left, buffer)?,
            Store::Memory(bytes) => (&bytes[offset as usize..]).read(buffer)?,
            Store::Spool(spool) => spool.read_at(offset, buffer)?,
            Store::Zeros => io::repeat(0).read(buffer)?,
            Store::Joined(pieces) => {
                let number = pieces.partition_point(|(end, _)| *end <= offset);
                let (end, piece) = &pieces[number];
                self.piece.take_if(|(last, _)| *last != number);
                let (_, reader) = self
                    .piece
                    .get_or_insert_with(|| (number, Box::new(piece.reader())));
                reader.position = offset - (end - piece.len);
                reader.read(buffer)?
            }
        };
        self.position += count as u64;
        Ok(count)
    }
}

fn read_file(
    open: &mut Option<(File, u64)>,
    path: &Path,
    offset: u64,
    buffer: &mut [u8],
) -> io::Result<usize> {
    let (file, position) = match open {
        Some(open) => open,
        None => open.insert((File::open(path)?, 0)),
    };
    if *position != offset {
        *position = file.seek(SeekFrom::Start(offset))?;
    }
    match file.read(buffer)? {
        0 => Err(io::Error::other("the file shrank while it was being read")),
        count => {
            *position += count as u64;
            Ok(count)
        }
    }
}

impl Seek for BlobReader {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = match target {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(step) => self.blob.len.checked_add_signed(step),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
