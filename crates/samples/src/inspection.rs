//! What a sample's file is: its kind, size, hashes and layers.

use std::io::{self, Read};

use serde::Serialize;
use tlsh::generate::GeneratorOptions;
use tlsh::{GeneratorType, TlshGenerator};

use crate::format::executable::{self, Executable};
use crate::hashes::{HASHES, Hashing};
use crate::limits::MAX_PARSED_BYTES;
use crate::view::imphash::imphash;
use crate::{Error, Handle, Kind, Part, Sample, Wanted};

const CHUNK: u64 = 128 << 10;

/// The facts of one sample. Its size and hashes are those of its whole file, so that they can
/// be looked up elsewhere; for a pair of listings, that is the `.bytes` file.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Inspection {
    pub sample: String,
    pub sha256: String,
    pub kind: Kind,
    pub size: u64,
    /// For a PE file with an import table.
    pub imphash: Option<String>,
    /// For a file that is long and varied enough.
    pub tlsh: Option<String>,
    /// What was seen through, the outermost first.
    pub layers: Vec<&'static str>,
    pub md5: String,
    pub sha1: String,
    /// For an executable, how many bytes follow what its headers describe, besides a signature.
    pub overlay: Option<u64>,
    /// Whether its code looks compressed or encrypted, or a payload could not be opened.
    pub packed: bool,
    /// What it was taken apart into, unless that is just the file itself.
    pub parts: Vec<Part>,
}

impl Handle {
    /// Reads the sample twice: taken apart, and as a whole file.
    pub fn inspect(&self) -> Result<Inspection, Error> {
        let sample = self.load(Wanted::STRUCTURE)?;
        let file = &self.files[0];
        let entry = file.place.entry(&file.name, file.size)?;
        let is_plain = sample.parts.are_plain();
        Ok(Inspection {
            sample: self.name().to_owned(),
            kind: sample.kind,
            packed: sample.packed,
            layers: sample.parts.layers,
            parts: if is_plain {
                Vec::new()
            } else {
                sample.parts.all
            },
            ..entry.read(of_whole_file)?
        })
    }
}

fn of_whole_file(file: &mut dyn Read) -> io::Result<Inspection> {
    let (mut file, mut hashes) = (Hashing::new(file, HASHES), Sample::default());
    let (mut tlsh, mut size) = (TlshGenerator::new(), 0);
    let (mut chunk, mut held) = (Vec::new(), Vec::new());
    while (&mut file).take(CHUNK).read_to_end(&mut chunk)? > 0 {
        tlsh.update(&chunk);
        size += chunk.len() as u64;
        if held.is_empty() || held.len() < MAX_PARSED_BYTES && executable::kind(&held).is_some() {
            held.extend_from_slice(&chunk);
        }
        chunk.clear();
    }
    file.finish(&mut hashes)?;

    let executable = executable::kind(&held).map(|_| Executable::parse(&held, Wanted::IMPORTS));
    let overlay = |it: &Executable<'_>| {
        let (end, signature) = (it.end(), it.signature());
        let signed = signature.end.saturating_sub(signature.start.max(end));
        size.saturating_sub(end as u64)
            .saturating_sub(signed as u64)
    };
    // As TLSH has computed it since its version 4.12.1.
    let options = GeneratorOptions::new().pure_integer_qratio_computation(true);
    Ok(Inspection {
        size,
        sha256: hashes.sha256.map(hex::encode).unwrap_or_default(),
        md5: hashes.md5.map(hex::encode).unwrap_or_default(),
        sha1: hashes.sha1.map(hex::encode).unwrap_or_default(),
        imphash: (executable.as_ref())
            .and_then(|it| imphash(it.import_table()))
            .map(hex::encode),
        tlsh: (tlsh.finalize_with_options(options).ok()).map(|it| it.to_string()),
        overlay: executable.as_ref().map(overlay),
        ..Inspection::default()
    })
}
