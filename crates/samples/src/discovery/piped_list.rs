//! A list of samples that is read from a pipe, in batches, while it is still being written.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use malcast_source::{has_signature, name_of};
use malcast_table::Error;

use super::list::{SampleList, listed_paths, separators};
use super::pairs::other_listing;
use super::verdicts::{HEAD_BYTES, Layout};

const CHUNK_BYTES: usize = 64 << 10;
const CHUNKS_AHEAD: usize = 16;
/// A batch ends after so much of the list, and no path is longer.
const BATCH_BYTES: usize = 1 << 20;
/// The same, while a listing waits for the other of its pair.
const PAIRING_BYTES: usize = 64 << 20;
/// A batch takes what comes within this time of its first path.
const GATHERING: Duration = Duration::from_millis(1);
/// How long the rest of a line or of a pair is waited for. A writer that stops within a line is
/// filling a buffer, as `find` does, and so has a whole list to give.
const SILENCE: Duration = Duration::from_secs(1);
/// No path waits longer than this for others.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// The paths of a list that have arrived together.
#[derive(Debug, Default)]
pub struct PathBatch {
    pub paths: Vec<PathBuf>,
    /// Whether the list has ended. The last batch may be empty.
    pub is_last: bool,
}

/// A list on a pipe. A thread reads ahead, by a bounded amount, until the pipe is closed.
#[derive(Debug)]
pub struct PipedList {
    name: String,
    chunks: Receiver<io::Result<Vec<u8>>>,
    /// What has been read and is in no batch yet.
    pending: Vec<u8>,
    /// The bytes that end a path, once the first path has come.
    separators: Option<&'static [u8]>,
}

impl PipedList {
    /// Starts to read a pipe, or standard input for `-`. `None` for a file, which is complete.
    pub fn open(path: &Path) -> Result<Option<Self>, Error> {
        let (name, pipe) = if path == "-" && !Path::new("/dev/stdin").is_file() {
            ("standard input".to_owned(), None)
        } else if path != "-" && path.exists() && !path.is_file() && !path.is_dir() {
            (name_of(path), Some(path.to_owned()))
        } else {
            return Ok(None);
        };
        let (sender, chunks) = sync_channel(CHUNKS_AHEAD);
        let read = move || {
            let sent = match pipe {
                Some(path) => File::open(path).and_then(|file| send_chunks(file, &sender)),
                None => send_chunks(io::stdin(), &sender),
            };
            _ = sent.map_err(|cause| sender.send(Err(cause)));
        };
        let reader = std::thread::Builder::new().spawn(read);
        reader.map_err(|cause| Error::io(&name, cause))?;
        Ok(Some(Self {
            name,
            chunks,
            pending: Vec::new(),
            separators: None,
        }))
    }

    /// Waits for a path, and gives it with all others that are ready. A list that is not plain
    /// paths, such as printed verdicts or a compressed list, is one batch.
    pub fn next_batch(&mut self) -> Result<PathBatch, Error> {
        let (mut batch, mut bytes, mut start) = (PathBatch::default(), 0, Instant::now());
        let mut awaited = HashSet::new();
        while !batch.is_last {
            let waited = start.elapsed();
            let limit = match awaited.is_empty() {
                true => BATCH_BYTES,
                false => PAIRING_BYTES,
            };
            let wait = if batch.paths.is_empty() {
                Duration::MAX
            } else if bytes >= limit || waited >= LONGEST_WAIT {
                break;
            } else if self.pending.is_empty() && awaited.is_empty() {
                GATHERING.saturating_sub(waited)
            } else {
                SILENCE
            };
            match self.chunks.recv_timeout(wait) {
                Ok(Ok(chunk)) => self.pending.extend(chunk),
                Ok(Err(cause)) => return Err(Error::io(&self.name, cause)),
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => batch.is_last = true,
            }
            if self.separators.is_none() && is_document(&self.pending) {
                return self.whole();
            }
            if batch.paths.is_empty() {
                (bytes, start) = (0, Instant::now());
            }
            let lines = self.take_lines(batch.is_last)?;
            bytes += lines.len();
            for path in listed_paths(&lines) {
                if !awaited.remove(&path) {
                    awaited.extend(other_listing(&path));
                }
                batch.paths.push(path);
            }
        }
        Ok(batch)
    }

    /// The pending lines that are complete.
    fn take_lines(&mut self, has_ended: bool) -> Result<Vec<u8>, Error> {
        let ends = match self.separators {
            Some(zero @ b"\0") => zero,
            _ => separators(&self.pending),
        };
        if has_ended {
            self.pending.push(ends[0]);
        }
        let Some(last) = self.pending.iter().rposition(|byte| ends.contains(byte)) else {
            return match self.pending.len() {
                ..=BATCH_BYTES => Ok(Vec::new()),
                _ => Err(Error::of(
                    &self.name,
                    "a line is over 1 MiB long, so this is no list of paths",
                )),
            };
        };
        let lines = Vec::from_iter(self.pending.drain(..=last));
        if !lines.trim_ascii().is_empty() {
            self.separators = Some(ends);
        }
        Ok(lines)
    }

    /// Reads to the end, as for a list in a file.
    fn whole(&mut self) -> Result<PathBatch, Error> {
        let mut bytes = std::mem::take(&mut self.pending);
        for chunk in &self.chunks {
            bytes.extend(chunk.map_err(|cause| Error::io(&self.name, cause))?);
            SampleList::check_size(&self.name, bytes.len() as u64)?;
        }
        let mut paths = Vec::new();
        for stream in malcast_source::open_bytes(&self.name, bytes)? {
            paths.extend(SampleList::of_stream(stream)?.paths());
        }
        Ok(PathBatch {
            paths,
            is_last: true,
        })
    }
}

fn send_chunks(mut pipe: impl Read, sender: &SyncSender<io::Result<Vec<u8>>>) -> io::Result<()> {
    let mut buffer = vec![0; CHUNK_BYTES];
    loop {
        match pipe.read(&mut buffer) {
            Ok(count) if count > 0 && sender.send(Ok(buffer[..count].to_vec())).is_ok() => {}
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
            ended => return ended.map(drop),
        }
    }
}

/// Whether a list that starts like this is compressed, in UTF-16, or what `classify` printed.
fn is_document(start: &[u8]) -> bool {
    let head = &start[..start.len().min(HEAD_BYTES as usize)];
    let first_line = head.trim_ascii().split(|&byte| byte == b'\n').next();
    has_signature(head)
        || matches!(head, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
        || first_line.is_some_and(|line| line.trim_ascii() == b"[")
        || Layout::of(head.to_vec()).is_some()
}
