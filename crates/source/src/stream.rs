//! Tables and feeds, decompressed as they are read.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::mpsc::{Receiver, sync_channel};

use crate::format::{self, Format};
use crate::limits::{MAX_NESTING, MAX_WORKBOOK_BYTES};
use crate::{Entry, Error, Passwords, is_clutter_name, mounted, name_of, path_of};

const CHUNK: u64 = 256 << 10;
const CHUNKS_AHEAD: usize = 4;

/// The content of one file, to be read once.
pub struct Stream {
    /// The path, followed by `!member` for each archive entered.
    pub name: String,
    /// The decompressed bytes; not buffered.
    pub reader: Box<dyn Read + Send>,
}

impl std::fmt::Debug for Stream {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Stream").field(&self.name).finish()
    }
}

/// Opens a file, or standard input for `-`, and gives at least one stream.
///
/// Compression (gz, zst, bz2, xz) is undone and each file of an archive (zip, 7z, RAR, CAB, tar) is
/// a stream, whatever the file is called, but for those with the names of clutter. A workbook stays
/// one stream, and no text is taken for mail.
/// `archive!member` gives that member alone.
pub fn open(path: &Path) -> Result<Vec<Stream>, Error> {
    if path == Path::new("-") {
        return from_pipe("standard input", Box::new(io::stdin()), 0);
    }
    if mounted(path).is_some() {
        return streams(Entry::file(path)?);
    }
    let name = name_of(path);
    match path.metadata() {
        Ok(metadata) if metadata.is_file() || metadata.is_dir() => streams(Entry::file(path)?),
        Ok(_) => {
            let pipe = File::open(path).map_err(|cause| Error::io(&name, cause))?;
            from_pipe(&name, Box::new(pipe), 0)
        }
        Err(cause) => member(&name)?.ok_or_else(|| Error::io(&name, cause)),
    }
}

/// Like [`open`], for bytes in memory such as a download.
pub fn open_bytes(name: &str, bytes: Vec<u8>) -> Result<Vec<Stream>, Error> {
    streams(Entry::memory(name, bytes))
}

fn member(name: &str) -> Result<Option<Vec<Stream>>, Error> {
    let mut archives = name
        .match_indices('!')
        .map(|(end, _)| path_of(&name[..end]));
    let Some(archive) = archives.find(|path| path.is_file()) else {
        return Ok(None);
    };
    let mut found = streams(Entry::file(&archive)?)?;
    found.retain(|stream| {
        let rest = stream.name.strip_prefix(name);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('!'))
    });
    Ok(Some(found).filter(|found| !found.is_empty()))
}

fn streams(entry: Entry) -> Result<Vec<Stream>, Error> {
    let name = entry.name().to_owned();
    let mut found = Vec::new();
    collect(entry, &mut found)?;
    if found.is_empty() {
        return Err(Error::Empty { name });
    }
    Ok(found)
}

fn collect(entry: Entry, found: &mut Vec<Stream>) -> Result<(), Error> {
    let format = entry.format()?;
    let members = format.map(|format| entry.open(format, &Passwords::default()));
    if let Some(members) = members.transpose().map_err(or_workbook)?.flatten() {
        let start = entry.name().len() + 1;
        return members
            .into_iter()
            .filter(|member| !member.name()[start..].split('/').any(is_clutter_name))
            .try_for_each(|member| collect(member, found));
    }
    let name = entry.name().to_owned();
    if entry.size() > Some(MAX_WORKBOOK_BYTES) && format == Some(Format::Zip) {
        return Err(Error::Workbook { name });
    }
    let reader: Box<dyn Read + Send> = match entry.as_blob() {
        Some(blob) => Box::new(blob.reader()),
        None => Box::new(ReadAhead {
            entry,
            chunks: None,
            current: Cursor::default(),
            ended: false,
        }),
    };
    found.push(Stream { name, reader });
    Ok(())
}

/// A workbook that is cut off cannot be told from any other zip.
fn or_workbook(mut error: Error) -> Error {
    if let Error::Damaged { name, format, .. } = &mut error
        && *format == "zip"
        && !format::has_extension(name, &["zip"])
    {
        *format = "workbook or zip";
    }
    error
}

/// Up to `count` first bytes of a reader, which then still gives all its bytes.
pub fn peek(reader: &mut Box<dyn Read + Send>, count: u64) -> io::Result<Vec<u8>> {
    let head = format::first_bytes(reader, count)?;
    let rest = std::mem::replace(reader, Box::new(io::empty()));
    *reader = Box::new(Cursor::new(head.clone()).chain(rest));
    Ok(head)
}

fn from_pipe(
    name: &str,
    mut reader: Box<dyn Read + Send>,
    depth: u8,
) -> Result<Vec<Stream>, Error> {
    let failed = |cause| Error::io(name, cause);
    let format = Format::of(&peek(&mut reader, format::HEAD).map_err(failed)?);
    let name = name.to_owned();
    match format {
        None => Ok(vec![Stream { name, reader }]),
        Some(_) if depth >= MAX_NESTING => Err(Error::Nesting { name }),
        Some(Format::Compressed(codec)) => from_pipe(
            &name,
            Box::new(codec.decoder(reader).map_err(failed)?),
            depth + 1,
        ),
        Some(_) => streams(Entry::piped(&name, &mut reader)?),
    }
}

/// Decompresses an entry on a thread of its own, from the first read until it is dropped.
struct ReadAhead {
    entry: Entry,
    chunks: Option<Receiver<io::Result<Vec<u8>>>>,
    current: Cursor<Vec<u8>>,
    ended: bool,
}

impl ReadAhead {
    fn start(entry: Entry) -> io::Result<Receiver<io::Result<Vec<u8>>>> {
        let (sender, receiver) = sync_channel(CHUNKS_AHEAD);
        std::thread::Builder::new().spawn(move || {
            let outcome = entry.feed(&mut |reader| {
                loop {
                    let mut chunk = Vec::with_capacity(CHUNK as usize);
                    let count = reader.take(CHUNK).read_to_end(&mut chunk)?;
                    if count == 0 || sender.send(Ok(chunk)).is_err() {
                        return Ok(());
                    }
                }
            });
            // An empty chunk marks the end, so that a thread that died is not taken for one.
            _ = sender.send(outcome.map(|()| Vec::new()));
        })?;
        Ok(receiver)
    }
}

impl Read for ReadAhead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.ended && self.current.position() == self.current.get_ref().len() as u64 {
            let chunks = match &self.chunks {
                Some(chunks) => chunks,
                None => self.chunks.insert(Self::start(self.entry.clone())?),
            };
            let stopped = |_| io::Error::other("decompression stopped before the end");
            self.current = Cursor::new(chunks.recv().map_err(stopped)??);
            self.ended = self.current.get_ref().is_empty();
        }
        self.current.read(buffer)
    }
}
