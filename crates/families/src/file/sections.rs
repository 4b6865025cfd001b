//! A header with a magic, a version, a checksum and a length, and a body of named sections.

use std::collections::VecDeque;
use std::io::{self, BufWriter, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::body::Body;
use crate::{Error, View};

pub(super) type Magic = [u8; 8];

pub(super) const FORMAT_VERSION: u32 = 2;
const HEADER: usize = 24;

/// The content of a section.
pub(super) trait Section: Serialize + DeserializeOwned {
    const NAME: &str;
    /// Rises with any change of its layout or meaning.
    const VERSION: u32;
}

/// A section's name, its version, and the length of its content as a little-endian number.
type Heading = (String, u32, [u8; 8]);

fn name<T: Section>(view: Option<View>) -> String {
    view.map_or(T::NAME.into(), |it| format!("{}/{}", T::NAME, it.name()))
}

/// Writes a file, and gives its checksum. `list` adds the sections. It is called twice, first for
/// the lengths and the checksum that come before them, so that the file is never held in memory.
pub(super) fn write(
    magic: Magic,
    out: &mut dyn Write,
    list: impl Fn(&mut Writer<'_>),
) -> io::Result<u32> {
    let mut writer = Writer {
        out: None,
        headings: VecDeque::new(),
        body: Digest::default(),
        outcome: Ok(()),
    };
    list(&mut writer);
    let checksum = writer.body.checksum.clone().finalize();
    out.write_all(&magic)?;
    out.write_all(&FORMAT_VERSION.to_le_bytes())?;
    out.write_all(&checksum.to_le_bytes())?;
    out.write_all(&writer.body.length.to_le_bytes())?;
    writer.out = Some(out);
    list(&mut writer);
    writer.outcome.map(|()| checksum)
}

pub(super) struct Writer<'a> {
    /// `None` while the sections are measured.
    out: Option<&'a mut dyn Write>,
    /// Of the sections that are measured and not yet written.
    headings: VecDeque<Heading>,
    body: Digest,
    /// After a failure nothing more is written.
    outcome: io::Result<()>,
}

impl Writer<'_> {
    pub(super) fn add<T: Section>(&mut self, view: Option<View>, content: &T) {
        if self.outcome.is_ok() {
            self.outcome = match &mut self.out {
                Some(out) => (self.headings.pop_front().iter())
                    .try_for_each(|heading| encode(heading, out))
                    .and_then(|()| encode(content, out)),
                None => self.measure(view, content),
            };
        }
    }

    fn measure<T: Section>(&mut self, view: Option<View>, content: &T) -> io::Result<()> {
        let mut digest = Digest::default();
        encode(content, &mut digest)?;
        let heading = (name::<T>(view), T::VERSION, digest.length.to_le_bytes());
        encode(&heading, &mut self.body)?;
        self.headings.push_back(heading);
        self.body.checksum.combine(&digest.checksum);
        self.body.length += digest.length;
        Ok(())
    }
}

fn encode(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    let mut buffer = BufWriter::with_capacity(1 << 16, out);
    let is_encoded = postcard::to_io(value, &mut buffer).is_ok();
    // postcard does not pass on why a write failed, but the next one fails alike.
    buffer.flush()?;
    is_encoded
        .then_some(())
        .ok_or_else(|| io::ErrorKind::WriteZero.into())
}

/// The length and the checksum of what is written to it.
#[derive(Default)]
struct Digest {
    length: u64,
    checksum: crc32fast::Hasher,
}

impl Write for Digest {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.length += bytes.len() as u64;
        self.checksum.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Gives the sections in the order of the file.
pub(super) struct Reader<'a> {
    body: Body<&'a mut dyn Read>,
    /// The heading of the next section, if that has been read.
    next: Option<Heading>,
}

impl Reader<'_> {
    pub(super) fn decode<T: DeserializeOwned>(&mut self) -> Result<T, Error> {
        T::deserialize(&mut postcard::Deserializer::from_flavor(&mut self.body))
            .map_err(|_| Error::UNSOUND_MODEL)
    }

    /// The next section, if it is this one.
    pub(super) fn optional<T: Section>(&mut self, view: Option<View>) -> Result<Option<T>, Error> {
        let Some(length) = self.heading::<T>(view)? else {
            return Ok(None);
        };
        let before = self.body.remaining();
        let content = self.decode()?;
        let is_whole = before - self.body.remaining() == length;
        is_whole
            .then_some(Some(content))
            .ok_or(Error::UNSOUND_MODEL)
    }

    pub(super) fn required<T: Section>(&mut self, view: Option<View>) -> Result<T, Error> {
        let found = self.optional(view)?;
        found.ok_or_else(|| self.unexpected().unwrap_or(Error::UNSOUND_MODEL))
    }

    /// Passes over the next section, if it is this one.
    pub(super) fn skip<T: Section>(&mut self) -> Result<(), Error> {
        match self.heading::<T>(None)? {
            Some(length) if length > self.body.remaining() => return Err(Error::UNSOUND_MODEL),
            length => self.body.skip(length.unwrap_or_default()),
        }
        Ok(())
    }

    /// Takes the next heading if it is of this section, and gives the length of the content.
    fn heading<T: Section>(&mut self, view: Option<View>) -> Result<Option<u64>, Error> {
        self.peek()?;
        let is_wanted = |next: &mut Heading| next.0 == name::<T>(view) && next.1 == T::VERSION;
        Ok(self
            .next
            .take_if(is_wanted)
            .map(|it| u64::from_le_bytes(it.2)))
    }

    fn peek(&mut self) -> Result<(), Error> {
        if self.next.is_none() && self.body.remaining() > 0 {
            self.next = Some(self.decode()?);
        }
        Ok(())
    }

    /// A section that is not known is never skipped, since verdicts may depend on it.
    fn unexpected(&mut self) -> Option<Error> {
        self.next.take().map(|next| Error::LaterModelPart(next.0))
    }
}

pub(super) fn could_start(magic: Magic, start: &[u8]) -> bool {
    !start.is_empty() && start.iter().zip(magic).all(|(&byte, magic)| byte == magic)
}

/// Checks a file, whose body `decode` reads given the format's version. Damage is reported first.
/// The second result is the checksum.
pub(super) fn read<T>(
    magic: Magic,
    file: &mut dyn Read,
    decode: impl FnOnce(&mut Reader<'_>, u32) -> Result<T, Error>,
) -> Result<(T, u32), Error> {
    let mut header = Vec::new();
    let start = file.take(HEADER as u64).read_to_end(&mut header);
    start.map_err(Error::ReadModel)?;
    if !could_start(magic, &header) {
        return Err(Error::NotAModel);
    }
    if header.len() < HEADER {
        return Err(Error::DamagedModel("it is cut short"));
    }
    let word = |at: usize| u32::from_le_bytes(std::array::from_fn(|byte| header[at + byte]));
    let (found, known) = (word(8), FORMAT_VERSION);
    if !(1..=known).contains(&found) {
        return Err(Error::ModelVersion { found, known });
    }
    let length = u64::from(word(16)) | u64::from(word(20)) << 32;
    let body = Body::new(&mut *file as &mut dyn Read, length);
    let mut reader = Reader { body, next: None };
    let content = decode(&mut reader, found).and_then(|content| {
        reader.peek()?;
        reader.unexpected().map_or(Ok(content), Err)
    });
    let checksum = reader.body.finish().map_err(Error::ReadModel)?;
    let checksum = checksum.ok_or(Error::DamagedModel("it is cut short"))?;
    if checksum != word(12) || file.read(&mut [0]).map_err(Error::ReadModel)? > 0 {
        return Err(Error::DamagedModel("its checksum does not match"));
    }
    Ok((content?, checksum))
}
