//! Archives made in memory, and read back.

use std::io::{Cursor, Write};

use malcast_source::{Entry, Error, Passwords};
use sevenz_rust2::encoder_options::AesEncoderOptions;
use sevenz_rust2::{ArchiveEntry, ArchiveWriter, EncoderMethod, SourceReader};
use zip::unstable::write::FileOptionsExt;
use zip::write::SimpleFileOptions;

pub type Files<'a> = &'a [(&'a str, &'a [u8])];

pub fn zip_with(files: Files, options: zip::write::FileOptions<'_, '_, ()>) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(name, options).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub fn zip(files: Files) -> Vec<u8> {
    zip_with(files, SimpleFileOptions::default())
}

pub fn zip_crypto(files: Files, password: &str) -> Vec<u8> {
    zip_with(
        files,
        SimpleFileOptions::default()
            .with_deprecated_encryption(password.as_bytes())
            .unwrap(),
    )
}

pub fn zip_aes(files: Files, password: &str) -> Vec<u8> {
    zip_with(
        files,
        SimpleFileOptions::default().with_aes_encryption(zip::AesMode::Aes256, password),
    )
}

/// One solid block.
pub fn seven_zip(files: Files, password: Option<&str>) -> Vec<u8> {
    let mut writer = ArchiveWriter::new(Cursor::new(Vec::new())).unwrap();
    if let Some(password) = password {
        let aes = AesEncoderOptions::new(password.into());
        writer.set_content_methods(vec![aes.into(), EncoderMethod::LZMA2.into()]);
    }
    let entries = files.iter().map(|(name, _)| ArchiveEntry::new_file(name));
    let readers = files.iter().map(|(_, bytes)| SourceReader::new(*bytes));
    writer
        .push_archive_entries(entries.collect(), readers.collect())
        .unwrap();
    writer.finish().unwrap().into_inner()
}

pub fn tar(files: Files) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, name, *bytes).unwrap();
    }
    builder.into_inner().unwrap()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn xz(bytes: &[u8]) -> Vec<u8> {
    let mut encoder =
        lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(0)).unwrap();
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

/// Every file at any depth, with its bytes.
pub fn unpack(entry: &Entry, passwords: &Passwords) -> Result<Vec<(String, Vec<u8>)>, Error> {
    let Some(members) = entry.members(passwords)? else {
        let mut bytes = Vec::new();
        entry.read(|reader| reader.read_to_end(&mut bytes))?;
        return Ok(vec![(entry.name().to_owned(), bytes)]);
    };
    let inner = members.iter().map(|member| unpack(member, passwords));
    Ok(inner.collect::<Result<Vec<_>, _>>()?.concat())
}

pub fn unpacked(name: &str, archive: Vec<u8>) -> Result<Vec<(String, Vec<u8>)>, Error> {
    unpack(&Entry::memory(name, archive), &Passwords::default())
}

pub fn owned(files: Files) -> Vec<(String, Vec<u8>)> {
    files
        .iter()
        .map(|(name, bytes)| (name.to_string(), bytes.to_vec()))
        .collect()
}

pub const FILES: Files = &[("one", b"first file"), ("in/two", b"the second file")];

/// `FILES` in every kind of archive.
pub fn every_kind() -> Vec<Vec<u8>> {
    vec![
        zip(FILES),
        zip_crypto(FILES, "infected"),
        zip_aes(FILES, "malware"),
        seven_zip(FILES, None),
        seven_zip(FILES, Some("infected")),
        tar(FILES),
        gzip(&tar(FILES)),
        zstd(&tar(FILES)),
    ]
}
