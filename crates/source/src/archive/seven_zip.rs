//! 7z archives. A solid block is decoded once, when first needed, and its members are kept.

use std::io::{self, BufReader};
use std::sync::{Arc, OnceLock};

use sevenz_rust2::{Archive, BlockDecoder, Error as SevenZipError, Password};

use super::{Listed, Passwords, damaged, format_at, locked};
use crate::Error;
use crate::blob::Blob;
use crate::entry::{Consumer, Content};
use crate::format;
use crate::limits::MAX_DICTIONARY_KIB;
use crate::name::name_of_bytes;

struct Opened {
    name: String,
    blob: Blob,
    archive: Archive,
    passwords: Passwords,
    /// Which password fits, once an encrypted block has been read.
    fitting: OnceLock<Option<Password>>,
}

/// Members that are compressed as one stream.
struct Block {
    opened: Arc<Opened>,
    index: usize,
    members: usize,
    encrypted: bool,
    /// The members that could be decoded, and why no more could.
    decoded: OnceLock<(Vec<Blob>, Option<String>)>,
}

pub(crate) struct Member {
    block: Arc<Block>,
    position: usize,
}

pub(crate) fn list(name: &str, blob: Blob, passwords: &Passwords) -> Result<Vec<Listed>, Error> {
    let opened = Arc::new(Opened {
        name: name.to_owned(),
        archive: read_header(name, &blob, passwords)?,
        blob,
        passwords: passwords.clone(),
        fitting: OnceLock::new(),
    });
    let archive = &opened.archive;
    let block_of = |file: usize| {
        let block = archive.stream_map.file_block_index.get(file).copied();
        block.flatten().filter(|_| archive.files[file].has_stream)
    };
    let (filled, empty): (Vec<usize>, Vec<usize>) =
        (0..archive.files.len()).partition(|&file| block_of(file).is_some());

    let mut contents = Vec::new();
    for files in filled.chunk_by(|&one, &next| block_of(one) == block_of(next)) {
        let block = Arc::new(Block {
            opened: opened.clone(),
            index: block_of(files[0]).unwrap_or_default(),
            members: files.len(),
            encrypted: archive.is_file_encrypted(files[0]),
            decoded: OnceLock::new(),
        });
        contents.extend(files.iter().enumerate().map(|(position, &file)| {
            let block = block.clone();
            (file, Content::SevenZip(Member { block, position }))
        }));
    }
    let nothing = |file| (file, Content::Blob(Blob::memory(Vec::new())));
    contents.extend(empty.into_iter().map(nothing));

    let listed = contents.into_iter().filter_map(|(file, content)| {
        let file = &archive.files[file];
        (!file.is_directory && !file.is_anti_item).then(|| Listed {
            path: name_of_bytes(file.name.as_bytes()),
            size: file.size,
            content,
        })
    });
    Ok(listed.chain(joined(&opened.blob)).collect())
}

/// An archive that follows this one, whose first 32 bytes give the offset and length of its end.
fn joined(archive: &Blob) -> Option<Listed> {
    let head = format::head(&mut archive.reader()).ok()?;
    let number = |at: usize| Some(u64::from_le_bytes(*head.get(at..)?.first_chunk()?));
    let end = number(12)?.checked_add(number(20)?)?.checked_add(32)?;
    format_at(archive, end).and_then(|_| Listed::joined(archive, end, archive.len(), "7z"))
}

/// Reads the list of members, which may itself be encrypted.
fn read_header(name: &str, blob: &Blob, passwords: &Passwords) -> Result<Archive, Error> {
    let read = |password: Password| {
        let mut reader = BufReader::new(blob.reader());
        Archive::read_with_memory_limit(&mut reader, &password, MAX_DICTIONARY_KIB)
    };
    match read(Password::empty()) {
        Err(SevenZipError::PasswordRequired) => passwords
            .iter()
            .find_map(|password| read(password.into()).ok())
            .ok_or_else(|| locked(name)),
        header => header.map_err(|cause| damaged(name, "7z", explain(cause))),
    }
}

/// The library shows its errors as Rust values, so those that users meet are put into words.
fn explain(error: SevenZipError) -> io::Error {
    io::Error::other(match error {
        SevenZipError::Io(cause, _) => return cause,
        SevenZipError::MaxMemLimited { actaul_kb, .. } => format!(
            "its dictionary takes {} MiB, over the limit of {} MiB; unpack the archive first",
            actaul_kb >> 10,
            MAX_DICTIONARY_KIB >> 10
        ),
        SevenZipError::UnsupportedCompressionMethod(method) => {
            format!("its compression, {method}, is not supported; unpack the archive first")
        }
        SevenZipError::ChecksumVerificationFailed | SevenZipError::NextHeaderCrcMismatch => {
            "a checksum is wrong".to_owned()
        }
        other => other.to_string(),
    })
}

impl Block {
    /// Hands each member to `consume`, for as long as it answers `true`.
    fn decode(
        &self,
        password: &Password,
        consume: &mut dyn FnMut(&mut dyn io::Read) -> io::Result<bool>,
    ) -> io::Result<()> {
        let mut reader = BufReader::new(self.opened.blob.reader());
        let (archive, limit) = (&self.opened.archive, MAX_DICTIONARY_KIB);
        let decoder = BlockDecoder::new_with_memory_limit(
            1,
            limit,
            self.index,
            archive,
            password,
            &mut reader,
        );
        let mut outcome = Ok(());
        let decoded = decoder.for_each_entries(&mut |file, reader| {
            let more = if file.has_stream {
                consume(reader)
            } else {
                Ok(true)
            };
            Ok(more.unwrap_or_else(|cause| {
                outcome = Err(cause);
                false
            }))
        });
        outcome.and(decoded.map(drop).map_err(explain))
    }

    /// The password under which the block's first member has the right checksum.
    fn password(&self) -> io::Result<Password> {
        if !self.encrypted {
            return Ok(Password::empty());
        }
        let fits = |password: &Password| {
            let mut first =
                |reader: &mut dyn io::Read| io::copy(reader, &mut io::sink()).map(|_| false);
            self.decode(password, &mut first).is_ok()
        };
        let find = || self.opened.passwords.iter().map(Password::from).find(fits);
        let fitting = self.opened.fitting.get_or_init(find).clone();
        fitting.ok_or_else(|| io::Error::other(locked(&self.opened.name)))
    }

    fn decode_all(&self, password: &Password) -> (Vec<Blob>, Option<String>) {
        let mut members = Vec::with_capacity(self.members);
        let outcome = self.decode(password, &mut |reader| {
            members.push(Blob::spooled(reader)?);
            Ok(true)
        });
        (members, outcome.err().map(|cause| cause.to_string()))
    }
}

impl Member {
    pub(crate) fn feed(&self, consume: &mut Consumer<'_>) -> io::Result<()> {
        let block = &self.block;
        let password = block.password()?;
        if block.members == 1 {
            return block.decode(&password, &mut |reader| consume(reader).map(|()| false));
        }
        let (members, failure) = block.decoded.get_or_init(|| block.decode_all(&password));
        match members.get(self.position) {
            Some(member) => consume(&mut member.reader()),
            None => Err(io::Error::other(
                failure.as_deref().unwrap_or("its block ends early"),
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn too_large_a_dictionary_is_told_with_the_limit_and_the_way_out() {
        let error = SevenZipError::MaxMemLimited {
            max_kb: MAX_DICTIONARY_KIB,
            actaul_kb: 1536 << 10,
        };
        assert_eq!(
            explain(error).to_string(),
            "its dictionary takes 1536 MiB, over the limit of 1024 MiB; unpack the archive first"
        );
    }
}
