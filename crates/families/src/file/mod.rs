//! The model file. `docs/model-format.md` describes it.
//!
//! - `sections`: the header, and a body of named sections
//! - `stored`: what each section holds, as plain data apart from the types in memory
//! - `version_1`: the first format, and its migration to those sections

mod body;
mod packed;
mod sections;
pub(crate) mod stored;
mod version_1;

use std::io::{self, Read, Write};
use std::sync::Arc;

use crate::{Error, Model, Vectorizer, View};
use sections::{Magic, Reader, Writer};

const MODEL: Magic = *b"MALCAST\x1a";
const VECTORIZER: Magic = *b"MALCASV\x1a";

impl Model {
    /// The version of the format that this release writes.
    pub const FORMAT_VERSION: u32 = sections::FORMAT_VERSION;

    /// The model as one self-contained file.
    pub fn to_bytes(&self) -> Vec<u8> {
        in_memory(|out| self.write(out))
    }

    /// The same to a stream, which takes less memory.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let checksum = self.write_sections(out, true)?;
        self.checksum.get_or_init(|| checksum);
        Ok(())
    }

    /// The file without what only an update needs.
    pub(crate) fn to_bytes_for_inference(&self) -> Vec<u8> {
        in_memory(|out| self.write_sections(out, false))
    }

    fn write_sections(&self, out: &mut dyn Write, is_whole: bool) -> io::Result<u32> {
        let model = self.to_stored();
        sections::write(MODEL, out, |writer| {
            write_vectorizer(writer, &model.vectorizer);
            writer.add(None, &model.pooling);
            writer.add(None, &model.naming);
            for (part, learner) in model.vectorizer.views.iter().zip(&model.learners) {
                writer.add(Some(part.view), learner);
            }
            if let Some(collection) = model.collection.as_deref().filter(|_| is_whole) {
                writer.add(None, collection);
            }
        })
    }

    /// Eight hex digits that tell it from other models: the checksum of its file.
    pub fn identity(&self) -> String {
        if self.checksum.get().is_none() {
            self.write(&mut io::sink()).expect("a sink takes all");
        }
        format!("{:08x}", self.checksum.get().copied().unwrap_or_default())
    }

    /// Whether a file that starts like this may be a model.
    pub fn could_start(start: &[u8]) -> bool {
        sections::could_start(MODEL, start)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, in this release or an earlier one.
    pub fn from_bytes(mut bytes: &[u8]) -> Result<Self, Error> {
        Self::read(&mut bytes)
    }

    /// The same from a stream. Of what is plainly something else, only the start is read.
    pub fn read(file: &mut dyn Read) -> Result<Self, Error> {
        Self::read_sections(file, true)
    }

    /// As [`read`](Self::read), but faster, for a model that is neither updated nor saved.
    pub fn read_for_inference(file: &mut dyn Read) -> Result<Self, Error> {
        Self::read_sections(file, false)
    }

    fn read_sections(file: &mut dyn Read, is_whole: bool) -> Result<Self, Error> {
        let ((model, version), checksum) = sections::read(MODEL, file, |reader, version| {
            if version == 1 {
                return Ok((reader.decode::<version_1::Model>()?.migrate()?, version));
            }
            let vectorizer = read_vectorizer(reader)?;
            let (pooling, naming) = (reader.required(None)?, reader.required(None)?);
            let views = vectorizer.views.iter();
            let learners = views.map(|part| reader.required(Some(part.view)));
            let model = stored::Model {
                learners: learners.collect::<Result<_, _>>()?,
                collection: match is_whole {
                    true => reader.optional(None)?.map(Arc::new),
                    false => reader.skip::<stored::Collection>().map(|()| None)?,
                },
                pooling,
                naming,
                vectorizer,
            };
            Ok((model, version))
        })?;
        let mut model = Self::from_stored(model, version).ok_or(Error::UNSOUND_MODEL)?;
        model.checksum = checksum.into();
        Ok(model)
    }
}

impl Vectorizer {
    /// The features alone, in the model's format.
    pub fn to_bytes(&self) -> Vec<u8> {
        let stored = self.to_stored();
        in_memory(|out| sections::write(VECTORIZER, out, |it| write_vectorizer(it, &stored)))
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, in this release or an earlier one.
    pub fn from_bytes(mut bytes: &[u8]) -> Result<Self, Error> {
        let (stored, _) =
            sections::read(VECTORIZER, &mut bytes, |reader, version| match version {
                1 => reader.decode::<version_1::Vectorizer>()?.migrate(),
                _ => read_vectorizer(reader),
            })?;
        Self::from_stored(stored).ok_or(Error::UNSOUND_MODEL)
    }
}

fn in_memory<T>(write: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut bytes).expect("a model holds only lists of known length");
    bytes
}

fn write_vectorizer(writer: &mut Writer<'_>, vectorizer: &stored::Vectorizer) {
    writer.add(None, &vectorizer.families);
    writer.add(None, &vectorizer.samples);
    for part in &vectorizer.views {
        writer.add(Some(part.view), &part.features);
        if let Some(sketches) = &part.sketches {
            writer.add(Some(part.view), sketches);
        }
        if let Some(content) = &part.content {
            writer.add(Some(part.view), content);
        }
    }
}

fn read_vectorizer(reader: &mut Reader<'_>) -> Result<stored::Vectorizer, Error> {
    let (families, samples) = (reader.required(None)?, reader.required(None)?);
    let mut views = Vec::new();
    for &view in View::ALL {
        let Some(features) = reader.optional::<stored::Features>(Some(view))? else {
            continue;
        };
        if features.extractor_version > view.extractor().version() {
            return Err(Error::LaterModelPart(format!("features/{}", view.name())));
        }
        views.push(stored::ViewVectorizer {
            view,
            features,
            sketches: reader.optional(Some(view))?,
            content: reader.optional(Some(view))?,
        });
    }
    Ok(stored::Vectorizer {
        families,
        samples,
        views,
    })
}
