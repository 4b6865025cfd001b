//! A header with a magic, a version, a checksum and a length, and a body of named sections.

use std::io::Read;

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

pub(super) struct Writer(Vec<u8>);

impl Writer {
    pub(super) fn new(magic: Magic) -> Self {
        Self([&magic[..], &FORMAT_VERSION.to_le_bytes(), &[0; 12]].concat())
    }

    pub(super) fn add<T: Section>(&mut self, view: Option<View>, content: &T) {
        self.encode::<Heading>(&(name::<T>(view), T::VERSION, [0; 8]));
        let start = self.0.len();
        self.encode(content);
        let length = (self.0.len() - start) as u64;
        self.0[start - 8..start].copy_from_slice(&length.to_le_bytes());
    }

    /// The file, and its checksum.
    pub(super) fn finish(mut self) -> (Vec<u8>, u32) {
        let (header, body) = self.0.split_at_mut(HEADER);
        let checksum = crc32fast::hash(body);
        header[12..16].copy_from_slice(&checksum.to_le_bytes());
        header[16..].copy_from_slice(&(body.len() as u64).to_le_bytes());
        (self.0, checksum)
    }

    fn encode<T: Serialize>(&mut self, value: &T) {
        postcard::to_io(value, &mut self.0).expect("a model holds only lists of known length");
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
        self.peek()?;
        let is_wanted = |next: &mut Heading| next.0 == name::<T>(view) && next.1 == T::VERSION;
        let Some((.., length)) = self.next.take_if(is_wanted) else {
            return Ok(None);
        };
        let before = self.body.remaining();
        let content = self.decode()?;
        let is_whole = before - self.body.remaining() == u64::from_le_bytes(length);
        is_whole
            .then_some(Some(content))
            .ok_or(Error::UNSOUND_MODEL)
    }

    pub(super) fn required<T: Section>(&mut self, view: Option<View>) -> Result<T, Error> {
        let found = self.optional(view)?;
        found.ok_or_else(|| self.unexpected().unwrap_or(Error::UNSOUND_MODEL))
    }

    /// Passes over the next section, if it is this one and ends the body.
    pub(super) fn skip_last<T: Section>(&mut self) -> Result<(), Error> {
        self.peek()?;
        let rest = (
            name::<T>(None),
            T::VERSION,
            self.body.remaining().to_le_bytes(),
        );
        if self.next.take_if(|next| *next == rest).is_some() {
            self.body.skip_rest();
        }
        Ok(())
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
