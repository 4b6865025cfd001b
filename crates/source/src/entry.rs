//! A file, or a member of an archive, that can be read again and again.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use crate::archive::{self, Listed, Passwords};
use crate::blob::Blob;
use crate::codec::Codec;
use crate::format::{self, Candidate, Format};
use crate::limits::{self, Capped, MAX_NESTING, MEMBER_COST};
use crate::{Error, mounted, name_of};

/// Is handed an entry's bytes, and reads as many as it likes.
pub(crate) type Consumer<'a> = dyn FnMut(&mut dyn Read) -> io::Result<()> + 'a;

/// Where an entry's bytes come from.
pub(crate) enum Content {
    Blob(Blob),
    Compressed(Codec, Entry),
    Zip(archive::zip::Member),
    SevenZip(archive::seven_zip::Member),
    /// Is decoded together with other members, when the first of them is read.
    Deferred(Box<dyn Fn() -> io::Result<Blob> + Send + Sync>),
}

/// A file, or a member of an archive at any depth. Clones are cheap, and no file is held open.
///
/// Reading a member costs time in proportion to its own size, whatever archive holds it.
#[derive(Clone)]
pub struct Entry(Arc<Inner>);

struct Inner {
    name: String,
    content: Content,
    size: Option<u64>,
    allowance: u64,
    depth: u8,
}

impl Entry {
    /// The regular file at `path`, on disk or under a [`mount`](crate::mount).
    pub fn file(path: &Path) -> Result<Self, Error> {
        if let Some(server) = mounted(path) {
            let name = path.display().to_string();
            let size = server.size(&name);
            let blob = Blob::mounted(&name, size.map_err(|cause| Error::io(&name, cause))?);
            return Ok(Self::root(name, blob));
        }
        let name = name_of(path);
        let metadata = path.metadata().map_err(|cause| Error::io(&name, cause))?;
        if metadata.is_dir() {
            return Err(Error::Folder { name });
        }
        if !metadata.is_file() {
            let cause = io::Error::new(
                io::ErrorKind::Unsupported,
                "it is a pipe, socket or device, not a file",
            );
            return Err(Error::Io { name, cause });
        }
        Ok(Self::root(name, Blob::file(path, metadata.len())))
    }

    /// Bytes in memory, under a name.
    pub fn memory(name: &str, bytes: Vec<u8>) -> Self {
        Self::root(name.to_owned(), Blob::memory(bytes))
    }

    /// All that a pipe gives, kept so that it can be read again.
    pub fn piped(name: &str, reader: &mut dyn Read) -> Result<Self, Error> {
        let blob = Blob::spooled(reader).map_err(|cause| Error::io(name, cause))?;
        Ok(Self::root(name.to_owned(), blob))
    }

    fn root(name: String, blob: Blob) -> Self {
        Self(Arc::new(Inner {
            name,
            size: Some(blob.len()),
            allowance: limits::allowance(blob.len()),
            content: Content::Blob(blob),
            depth: 0,
        }))
    }

    /// Its path, followed by `!member` for each archive entered.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its size in bytes; unknown for the content of a compressed file.
    pub fn size(&self) -> Option<u64> {
        self.0.size
    }

    /// Hands its bytes to `consume`, which may stop reading early.
    pub fn read<T>(
        &self,
        consume: impl FnOnce(&mut dyn Read) -> io::Result<T>,
    ) -> Result<T, Error> {
        let (mut consume, mut result) = (Some(consume), None);
        self.feed(&mut |reader| {
            result = consume.take().map(|consume| consume(reader)).transpose()?;
            Ok(())
        })
        .and_then(|()| result.ok_or_else(|| io::ErrorKind::UnexpectedEof.into()))
        .map_err(|cause| Error::io(self.name(), cause))
    }

    pub(crate) fn feed(&self, consume: &mut Consumer<'_>) -> io::Result<()> {
        let mut capped = |reader: &mut dyn Read| {
            consume(&mut Capped {
                reader,
                left: self.0.size.unwrap_or(self.0.allowance),
                name: self.name().to_owned(),
            })
        };
        match &self.0.content {
            Content::Blob(blob) => capped(&mut blob.reader()),
            Content::Compressed(codec, outer) => {
                outer.feed(&mut |reader| capped(&mut codec.decoder(reader)?))
            }
            Content::Zip(member) => member.feed(self.name(), &mut capped),
            Content::SevenZip(member) => member.feed(&mut capped),
            Content::Deferred(decode) => capped(&mut decode()?.reader()),
        }
    }

    /// Its bytes, if they can be read from any offset as they are.
    pub(crate) fn as_blob(&self) -> Option<&Blob> {
        match &self.0.content {
            Content::Blob(blob) => Some(blob),
            _ => None,
        }
    }

    pub(crate) fn to_blob(&self) -> Result<Blob, Error> {
        match &self.0.content {
            Content::Blob(blob) => Ok(blob.clone()),
            Content::Deferred(decode) => decode().map_err(|cause| Error::io(self.name(), cause)),
            _ => self.read(Blob::spooled),
        }
    }

    pub(crate) fn format(&self) -> Result<Option<Format>, Error> {
        Ok(Format::of(&self.read(format::head)?))
    }

    /// The files directly inside it, in the archive's order.
    ///
    /// `None` if it is no container: a document or app that happens to be a zip or a compound file
    /// is none, and neither is a mail without attachments. A container that cannot be opened is an
    /// error, whatever it is called.
    pub fn members(&self, passwords: &Passwords) -> Result<Option<Vec<Entry>>, Error> {
        let head = self.read(format::head)?;
        if let Some(format) = Format::of(&head) {
            return self.open(format, passwords);
        }
        let listed = match Candidate::of(&head) {
            Some(Candidate::Compound) => archive::compound::list(self.name(), &self.to_blob()?)?,
            Some(Candidate::Disc) => archive::disc::list(self)?,
            Some(Candidate::Mail) => archive::mail::list(self)?,
            None => None,
        };
        let adopt = |listed| self.check_depth().and_then(|()| self.adopt(listed));
        listed.map(adopt).transpose()
    }

    fn check_depth(&self) -> Result<(), Error> {
        if self.0.depth >= MAX_NESTING {
            let name = self.name().to_owned();
            return Err(Error::Nesting { name });
        }
        Ok(())
    }

    pub(crate) fn open(
        &self,
        format: Format,
        passwords: &Passwords,
    ) -> Result<Option<Vec<Entry>>, Error> {
        let name = self.name();
        self.check_depth()?;
        let listed = match format {
            Format::Compressed(codec) => return self.decompressed(codec).map(Some),
            Format::Zip => archive::zip::list(name, &self.to_blob()?, passwords)?,
            Format::SevenZip => Some(archive::seven_zip::list(name, self.to_blob()?, passwords)?),
            Format::Rar => Some(archive::rar::list(name, &self.to_blob()?, passwords)?),
            Format::Cab => Some(archive::cab::list(name, &self.to_blob()?)?),
            Format::Tar => Some(archive::tar::list(name, &self.to_blob()?)?),
            Format::Unread(format) => return Err(archive::unsupported(name, format)),
        };
        listed.map(|listed| self.adopt(listed)).transpose()
    }

    /// The content of a compressed file, or the members of a compressed tar.
    fn decompressed(&self, codec: Codec) -> Result<Vec<Entry>, Error> {
        let named = |name: String| {
            Self(Arc::new(Inner {
                name,
                content: Content::Compressed(codec, self.clone()),
                size: None,
                allowance: self.0.allowance,
                depth: self.0.depth + 1,
            }))
        };
        let content = named(self.name().to_owned());
        let format = content.format().map_err(|error| match error {
            Error::Io { name, cause } => archive::damaged(&name, "compressed", cause),
            other => other,
        })?;
        if format == Some(Format::Tar) {
            return self.adopt(archive::tar::list(self.name(), &content.to_blob()?)?);
        }
        let file_name = self.name().rsplit(['/', '\\', '!']).next().unwrap_or("");
        let stem = match file_name.rsplit_once('.') {
            Some((stem, _))
                if format::has_extension(file_name, &["gz", "zst", "bz2", "xz", "cart"]) =>
            {
                stem
            }
            _ => file_name,
        };
        Ok(vec![named(format!("{}!{stem}", self.name()))])
    }

    /// Names an archive's members and divides its allowance among them.
    fn adopt(&self, listed: Vec<Listed>) -> Result<Vec<Entry>, Error> {
        let cost = |member: &Listed| u128::from(member.size) + u128::from(MEMBER_COST);
        let total: u128 = listed.iter().map(cost).sum();
        let allowance = u128::from(self.0.allowance);
        if total > allowance {
            let name = self.name().to_owned();
            return Err(Error::Expansion { name });
        }
        let members = listed.into_iter().map(|member| {
            let parts = member.path.split(['/', '\\']);
            let parts: Vec<_> = parts.filter(|part| !matches!(*part, "" | ".")).collect();
            Self(Arc::new(Inner {
                name: format!("{}!{}", self.name(), parts.join("/")),
                size: Some(member.size),
                allowance: (allowance * cost(&member) / total) as u64,
                content: member.content,
                depth: self.0.depth + 1,
            }))
        });
        Ok(members.collect())
    }
}

impl std::fmt::Debug for Entry {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Entry").field(&self.name()).finish()
    }
}
