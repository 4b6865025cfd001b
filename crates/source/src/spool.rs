//! Keeps what cannot be decompressed again cheaply, such as a solid archive.
//!
//! Pages stay in memory up to a budget for the whole process. Further pages go to one nameless
//! temporary file, encrypted under keys that exist only in memory, so that no sample ever lies on
//! disk in a form that could be run, scanned or recovered.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use chacha20::ChaCha20;
use chacha20::cipher::{KeyIvInit, StreamCipher, StreamCipherSeek};

const PAGE: usize = 64 << 10;
const MEMORY_BUDGET: usize = if cfg!(test) { 4 * PAGE } else { 256 << 20 };

static IN_MEMORY: AtomicUsize = AtomicUsize::new(0);
static OVERFLOW: Mutex<Overflow> = Mutex::new(Overflow {
    file: None,
    slots: 0,
    free: Vec::new(),
});

/// The temporary file, as slots of one page each.
struct Overflow {
    file: Option<File>,
    slots: u64,
    free: Vec<u64>,
}

impl Overflow {
    fn lock() -> MutexGuard<'static, Self> {
        OVERFLOW.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn at(&mut self, slot: u64, offset: usize) -> io::Result<&mut File> {
        let file = self.file.take().map_or_else(tempfile::tempfile, Ok)?;
        let file = self.file.insert(file);
        file.seek(SeekFrom::Start(slot * PAGE as u64 + offset as u64))?;
        Ok(file)
    }

    fn store(&mut self, page: &[u8]) -> io::Result<u64> {
        let slot = self.free.pop().unwrap_or(self.slots);
        self.slots = self.slots.max(slot + 1);
        let written = self.at(slot, 0).and_then(|file| file.write_all(page));
        written.map(|()| slot).map_err(|cause| {
            self.release(slot);
            let folder = std::env::temp_dir();
            io::Error::other(format!(
                "the temporary folder {} takes no more ({cause}); choose another with TMPDIR",
                folder.display()
            ))
        })
    }

    fn release(&mut self, slot: u64) {
        self.free.push(slot);
        if self.free.len() as u64 == self.slots {
            self.free.clear();
            self.slots = 0;
            self.file = None;
        }
    }
}

enum Page {
    Memory(Box<[u8]>),
    Slot(u64),
}

/// Bytes that were read once and can now be read from any offset.
pub(crate) struct Spool {
    pages: Vec<Page>,
    len: u64,
    key: [u8; 32],
}

impl Spool {
    fn new() -> io::Result<Self> {
        let mut key = [0; 32];
        getrandom::fill(&mut key).map_err(|cause| io::Error::other(cause.to_string()))?;
        Ok(Self {
            pages: Vec::new(),
            len: 0,
            key,
        })
    }

    /// Keeps all that `reader` gives.
    pub(crate) fn of(reader: &mut dyn Read) -> io::Result<Self> {
        let mut spool = Self::new()?;
        loop {
            let mut page = Vec::with_capacity(PAGE);
            let count = reader.take(PAGE as u64).read_to_end(&mut page)?;
            spool.push(page)?;
            if count < PAGE {
                return Ok(spool);
            }
        }
    }

    pub(crate) fn len(&self) -> u64 {
        self.len
    }

    fn push(&mut self, mut page: Vec<u8>) -> io::Result<()> {
        let size = page.len();
        let grown = |held: usize| Some(held + size).filter(|&sum| sum <= MEMORY_BUDGET);
        let kept = match IN_MEMORY.fetch_update(Ordering::Relaxed, Ordering::Relaxed, grown) {
            Ok(_) => Page::Memory(page.into()),
            Err(_) => {
                self.cipher(self.pages.len(), 0).apply_keystream(&mut page);
                Page::Slot(Overflow::lock().store(&page)?)
            }
        };
        self.pages.push(kept);
        self.len += size as u64;
        Ok(())
    }

    /// Reads from `offset` up to the end of its page. `buffer` ends within the spool.
    pub(crate) fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let (index, within) = (
            (offset / PAGE as u64) as usize,
            (offset % PAGE as u64) as usize,
        );
        let count = buffer.len().min(PAGE - within);
        let buffer = &mut buffer[..count];
        match &self.pages[index] {
            Page::Memory(page) => buffer.copy_from_slice(&page[within..within + count]),
            Page::Slot(slot) => {
                Overflow::lock().at(*slot, within)?.read_exact(buffer)?;
                self.cipher(index, within).apply_keystream(buffer);
            }
        }
        Ok(count)
    }

    fn cipher(&self, page: usize, within: usize) -> ChaCha20 {
        let mut nonce = [0; 12];
        nonce[..8].copy_from_slice(&(page as u64).to_le_bytes());
        let mut cipher = ChaCha20::new(&self.key.into(), &nonce.into());
        cipher.seek(within as u64);
        cipher
    }
}

/// Makes a [`Spool`] of what a decoder writes.
#[derive(Default)]
pub(crate) struct SpoolWriter {
    spool: Option<Spool>,
    page: Vec<u8>,
}

impl SpoolWriter {
    pub(crate) fn len(&self) -> u64 {
        self.spool.as_ref().map_or(0, Spool::len) + self.page.len() as u64
    }

    pub(crate) fn finish(self) -> io::Result<Spool> {
        let mut spool = self.spool.map_or_else(Spool::new, Ok)?;
        spool.push(self.page)?;
        Ok(spool)
    }
}

impl Write for SpoolWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.page.len() == PAGE {
            let spool = self.spool.take().map_or_else(Spool::new, Ok)?;
            self.spool.insert(spool).push(self.page.clone())?;
            self.page.clear();
        }
        self.page
            .write(&bytes[..bytes.len().min(PAGE - self.page.len())])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Spool {
    fn drop(&mut self) {
        for page in &self.pages {
            match page {
                Page::Memory(bytes) => _ = IN_MEMORY.fetch_sub(bytes.len(), Ordering::Relaxed),
                Page::Slot(slot) => Overflow::lock().release(*slot),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_past_the_budget_read_back_whole_but_are_unreadable_on_disk() {
        let text = b"This program cannot be run in DOS mode. ".repeat(PAGE / 4);
        let spool = Spool::of(&mut text.as_slice()).unwrap();

        let mut copy = vec![0; text.len()];
        let mut offset = 0;
        while offset < text.len() {
            let end = text.len().min(offset + 999);
            offset += spool
                .read_at(offset as u64, &mut copy[offset..end])
                .unwrap();
        }
        assert_eq!(copy, text);

        let mut on_disk = Vec::new();
        let mut overflow = Overflow::lock();
        overflow
            .at(0, 0)
            .unwrap()
            .read_to_end(&mut on_disk)
            .unwrap();
        drop(overflow);
        assert!(on_disk.len() >= text.len() - MEMORY_BUDGET);
        assert!(!on_disk.windows(8).any(|window| window == b"DOS mode"));
    }
}
