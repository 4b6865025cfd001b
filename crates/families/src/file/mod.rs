//! The model file. `docs/model-format.md` describes it.
//!
//! - `sections`: the header, and a body of named sections
//! - `stored`: what each section holds, as plain data apart from the types that judge
//! - `version_1`: the first format, and its migration to those sections

mod body;
mod packed;
mod sections;
pub(crate) mod stored;
mod version_1;

use std::io::Read;

use crate::{Error, Model, Vectorizer, View};
use sections::{Magic, Reader, Writer};

const MODEL: Magic = *b"MALCAST\x1a";
const VECTORIZER: Magic = *b"MALCASV\x1a";

impl Model {
    /// The version of the format that this release writes.
    pub const FORMAT_VERSION: u32 = sections::FORMAT_VERSION;

    /// The model as one self-contained file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (mut writer, model) = (Writer::new(MODEL), self.to_stored());
        write_vectorizer(&mut writer, &model.vectorizer);
        writer.add(None, &model.pooling);
        writer.add(None, &model.naming);
        for (part, learner) in model.vectorizer.views.iter().zip(&model.learners) {
            writer.add(Some(part.view), learner);
        }
        writer.finish()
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
        let (model, version) = sections::read(MODEL, file, |reader, version| {
            if version == 1 {
                return Ok((reader.decode::<version_1::Model>()?.migrate()?, version));
            }
            let vectorizer = read_vectorizer(reader)?;
            let (pooling, naming) = (reader.required(None)?, reader.required(None)?);
            let views = vectorizer.views.iter();
            let learners = views.map(|part| reader.required(Some(part.view)));
            let model = stored::Model {
                learners: learners.collect::<Result<_, _>>()?,
                pooling,
                naming,
                vectorizer,
            };
            Ok((model, version))
        })?;
        Self::from_stored(model, version).ok_or(Error::UNSOUND_MODEL)
    }
}

impl Vectorizer {
    /// The features alone, in the model's format.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer::new(VECTORIZER);
        write_vectorizer(&mut writer, &self.to_stored());
        writer.finish()
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, in this release or an earlier one.
    pub fn from_bytes(mut bytes: &[u8]) -> Result<Self, Error> {
        let stored = sections::read(VECTORIZER, &mut bytes, |reader, version| match version {
            1 => reader.decode::<version_1::Vectorizer>()?.migrate(),
            _ => read_vectorizer(reader),
        })?;
        Self::from_stored(stored).ok_or(Error::UNSOUND_MODEL)
    }
}

fn write_vectorizer(writer: &mut Writer, vectorizer: &stored::Vectorizer) {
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
