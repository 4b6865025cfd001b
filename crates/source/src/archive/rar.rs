//! RAR archives, from version 1.5 on. All members are decoded in one pass, when the first is needed.

use std::cell::RefCell;
use std::io::{self, BufReader, Write};
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use rars::{
    Archive, ArchiveMemberMeta, ArchiveReadOptions, ArchiveReader, ErrorKind, ExtractionDecision,
    ExtractionErrorAction,
};

use super::fields::Fields;
use super::{Listed, Passwords, damaged, locked, split, unsupported};
use crate::Error;
use crate::blob::Blob;
use crate::entry::Content;
use crate::format::first_bytes;
use crate::limits::MAX_MEMBERS;
use crate::name::name_of_bytes;
use crate::spool::SpoolWriter;

const MAX_HEADER_BYTES: u64 = 64 << 20;
/// The most memory for dictionaries and filters.
const MAX_WORKSPACE_BYTES: u64 = 640 << 20;
/// A larger member of a RAR 5 archive is decoded piece by piece.
const MAX_BUFFERED_BYTES: u64 = 32 << 20;
/// A RAR 5 key takes 2 to this power of rounds at most. WinRAR writes 15.
const MAX_KEY_ROUNDS_LOG: u8 = 18;

struct Opened {
    name: String,
    archive: Archive,
    passwords: Passwords,
    /// Each file's bytes in order, up to a failure that leaves the rest unread.
    decoded: OnceLock<Vec<Result<Blob, rars::Error>>>,
}

pub(crate) fn list(name: &str, blob: &Blob, passwords: &Passwords) -> Result<Vec<Listed>, Error> {
    let archive = match read_headers(name, blob, passwords) {
        Err(error @ Error::Damaged { .. })
            if blob.bytes(6, 1).is_ok_and(|version| version == [0]) =>
        {
            let trimmed = without_trailer(blob)
                .ok()
                .filter(|trimmed| trimmed.len() < blob.len());
            read_headers(name, &trimmed.ok_or(error)?, passwords)?
        }
        archive => archive?,
    };
    let files: Vec<_> = files(&archive).collect();
    if files
        .iter()
        .any(|file| file.is_split_before || file.is_split_after)
    {
        return Err(split(name, "RAR"));
    }
    let headers = archive.as_rar50().into_iter().flat_map(|rar| rar.files());
    let rounds = headers.filter_map(|file| Some(file.encryption.as_ref()?.kdf_count));
    if rounds.max() > Some(MAX_KEY_ROUNDS_LOG) {
        return Err(unsupported(
            name,
            "RAR with so many rounds of key derivation",
        ));
    }
    let opened = Arc::new(Opened {
        name: name.to_owned(),
        archive,
        passwords: passwords.clone(),
        decoded: OnceLock::new(),
    });
    let listed = files.into_iter().enumerate().map(|(index, file)| {
        let opened = opened.clone();
        Listed {
            path: name_of_bytes(&file.name),
            size: file.unpacked_size,
            content: Content::Deferred(Box::new(move || opened.file(index, &file))),
        }
    });
    Ok(listed.collect())
}

fn is_file(member: &ArchiveMemberMeta) -> bool {
    !member.is_directory && !member.is_redirection
}

fn files(archive: &Archive) -> impl Iterator<Item = ArchiveMemberMeta> {
    archive.members().map(|member| member.meta).filter(is_file)
}

fn options(password: Option<&str>) -> ArchiveReadOptions<'_> {
    ArchiveReadOptions::with_optional_password(password.map(str::as_bytes))
        .with_max_header_count(MAX_MEMBERS as u64)
        .with_max_header_bytes(MAX_HEADER_BYTES)
        .with_max_reader_workspace_bytes(MAX_WORKSPACE_BYTES)
        .with_rar50_buffered_decode_limit(MAX_BUFFERED_BYTES)
}

/// Reads the list of members, which may itself be encrypted.
fn read_headers(name: &str, blob: &Blob, passwords: &Passwords) -> Result<Archive, Error> {
    let read = |password| {
        ArchiveReader::read_reader_with_options(BufReader::new(blob.reader()), options(password))
    };
    match read(None) {
        Err(cause) if cause.kind() == ErrorKind::PasswordRequired => passwords
            .iter()
            .find_map(|password| read(Some(password)).ok())
            .ok_or_else(|| locked(name)),
        archive => archive.map_err(|cause| damaged(name, "RAR", cause)),
    }
}

/// An archive before RAR 5 needs no block to end it, so it ends where no known block follows.
fn without_trailer(blob: &Blob) -> io::Result<Blob> {
    const MAIN: u8 = 0x73;
    const FILE: u8 = 0x74;
    const SERVICE: u8 = 0x7a;
    let mut end = 7;
    for _ in 0..MAX_MEMBERS {
        let block = first_bytes(&mut blob.rest(end)?.reader(), 36)?;
        let flags = block.number_at(3, 2).unwrap_or(0);
        let high = match block.get(2) {
            // The other headers are encrypted.
            Some(&MAIN) if flags & 0x80 != 0 => break,
            Some(&(FILE | SERVICE)) if flags & 0x100 != 0 => block.number_at(32, 4)?,
            Some(MAIN..=SERVICE) => 0,
            // A damaged type must not hide the files that follow it.
            _ if end == 7 || has_end_block(blob)? => break,
            _ => return blob.range(0, end),
        };
        let low = if flags & 0x8000 == 0 {
            0
        } else {
            block.number_at(7, 4)?
        };
        end = (end + block.number_at(5, 2)?.max(7)).saturating_add(high << 32 | low);
    }
    Ok(blob.clone())
}

fn has_end_block(blob: &Blob) -> io::Result<bool> {
    Ok(blob.bytes(blob.len().saturating_sub(7), 7)? == b"\xc4\x3d\x7b\0\x40\x07\0")
}

/// The library takes a writer for its own, so the spool is shared with it.
#[derive(Clone, Default)]
struct Output(Rc<RefCell<SpoolWriter>>);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Opened {
    fn file(&self, index: usize, file: &ArchiveMemberMeta) -> io::Result<Blob> {
        let decoded = self.decoded.get_or_init(|| self.decode());
        match decoded.get(index).or(decoded.last()) {
            Some(Ok(blob)) if index < decoded.len() && blob.len() == file.unpacked_size => {
                Ok(blob.clone())
            }
            Some(Err(cause)) if cause.kind() == ErrorKind::PasswordRequired => {
                Err(io::Error::other(locked(&self.name)))
            }
            Some(Err(cause)) => Err(io::Error::other(cause.root_cause().to_string())),
            _ => Err(io::Error::other("its size is not as declared")),
        }
    }

    /// The password under which the first encrypted file has the right checksum.
    fn password(&self) -> Option<&str> {
        let is_locked = |file: &ArchiveMemberMeta| file.is_encrypted && file.unpacked_size > 0;
        let first = self
            .archive
            .members()
            .position(|member| is_locked(&member.meta));
        let fits = |password: &&str| {
            let mut index = 0;
            let outcome = self.archive.extract_with_control_and_errors(
                self.options(Some(password)),
                |_| {
                    index += 1;
                    Ok(match first.is_some_and(|first| index <= first + 1) {
                        true => ExtractionDecision::Extract(Box::new(io::sink())),
                        false => ExtractionDecision::Stop,
                    })
                },
                |member, _| match is_locked(&member.meta) {
                    true => Ok(ExtractionErrorAction::Abort),
                    false => Ok(ExtractionErrorAction::Continue),
                },
            );
            outcome.is_ok()
        };
        self.passwords.iter().find(fits)
    }

    /// No more is decoded than the files declare, which is what the allowance has paid for.
    fn options<'a>(&self, password: Option<&'a str>) -> ArchiveReadOptions<'a> {
        let sizes = files(&self.archive).map(|file| file.unpacked_size);
        options(password).with_max_total_output_bytes(sizes.fold(0, u64::saturating_add))
    }

    fn decode(&self) -> Vec<Result<Blob, rars::Error>> {
        let output = Output::default();
        // Where each file starts in the output, and why it failed.
        let files = RefCell::new(Vec::<(u64, Option<rars::Error>)>::new());
        let fail = |cause: &rars::Error| {
            if let Some((_, failure)) = files.borrow_mut().last_mut() {
                *failure = Some(cause.clone());
            }
        };
        let outcome = self.archive.extract_with_control_and_errors(
            self.options(self.password()),
            |member| {
                if !is_file(&member.meta) {
                    return Ok(ExtractionDecision::Skip);
                }
                files.borrow_mut().push((output.0.borrow().len(), None));
                Ok(ExtractionDecision::Extract(Box::new(output.clone())))
            },
            |_, cause| {
                fail(cause);
                Ok(ExtractionErrorAction::Continue)
            },
        );
        match outcome {
            Err(cause) if files.borrow().is_empty() => return vec![Err(cause)],
            Err(cause) => fail(&cause),
            Ok(_) => {}
        }
        let all = match Blob::written(output.0.take()) {
            Ok(all) => all,
            Err(cause) => return vec![Err(cause.into())],
        };
        let files = files.into_inner();
        let ends = files.iter().skip(1).map(|file| file.0).chain([all.len()]);
        let decoded = files.iter().zip(ends).map(|(file, end)| match file {
            (_, Some(cause)) => Err(cause.clone()),
            (start, None) => Ok(all.range(*start, end - start)?),
        });
        decoded.collect()
    }
}
