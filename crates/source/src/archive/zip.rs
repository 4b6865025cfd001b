//! Zip archives, plain or under ZipCrypto or AES.

use std::io::{self, BufReader};
use std::sync::OnceLock;

use zip::ZipReadOptions;
use zip::read::{Config, OwnedZipFileEntry, ZipFileEntry};
use zip::result::ZipError;
use zip::unstable::read::ZipIterable;

use super::fields::Fields;
use super::{Listed, Passwords, damaged, locked};
use crate::Error;
use crate::blob::Blob;
use crate::entry::{Consumer, Content};
use crate::format::has_extension;
use crate::limits::MAX_JOINED;
use crate::name::name_of_bytes;

/// The length of a zip without entries.
const EMPTY_ZIP: u64 = 22;
/// How far from its end a self-extractor's zip may end, since a signature follows it.
const MAX_TRAILER: u64 = 1 << 20;
const MAX_STUB: u64 = 256 << 20;
/// Members that mark Office and OpenDocument files, EPUB, APK, JAR, MSIX and browser add-ons.
const PACKAGE_MARKS: [&str; 7] = [
    "[Content_Types].xml",
    "mimetype",
    "AndroidManifest.xml",
    "BundleConfig.pb",
    "META-INF/MANIFEST.MF",
    "META-INF/manifest.xml",
    "META-INF/mozilla.rsa",
];
/// Packages that need hold no such member.
const PACKAGE_EXTENSIONS: [&str; 10] = [
    "jar", "war", "apk", "xapk", "ipa", "xpi", "crx", "whl", "egg", "pyz",
];

pub(crate) struct Member {
    archive: Blob,
    entry: Box<OwnedZipFileEntry>,
    /// For an encrypted member: what to try, and which of them fits once that is known.
    lock: Option<(Passwords, OnceLock<Option<String>>)>,
}

/// The members, or `None` for a document or app.
pub(crate) fn list(
    name: &str,
    blob: &Blob,
    passwords: &Passwords,
) -> Result<Option<Vec<Listed>>, Error> {
    if has_extension(name, &PACKAGE_EXTENSIONS) {
        return Ok(None);
    }
    let last = last_zip(blob, passwords);
    if !last.as_ref().is_ok_and(|zip| zip.start == 0)
        && let Some(zip) = without_stub(blob, passwords)
    {
        return Ok(zip.members);
    }
    let last = last.map_err(|cause| damaged(name, "zip", cause))?;
    let (mut end, mut zips) = (blob.len(), Vec::new());
    let mut next = Some(last);
    // Zips that were joined into one file are found from the last, which tells where it starts.
    while let Some(zip) = next.take() {
        let front = blob.slice(0, zip.start);
        let front = front.filter(|front| front.len() > 0 && zips.len() < MAX_JOINED);
        next = front.and_then(|front| last_zip(&front, passwords).ok());
        match zip.members {
            Some(members) => zips.push(members),
            None if zips.is_empty() && next.is_none() => return Ok(None),
            None => zips.push(Vec::from_iter(Listed::joined(blob, zip.start, end, "zip"))),
        }
        end = zip.start;
    }
    zips.extend((end > 0).then(|| Vec::from_iter(Listed::joined(blob, 0, end, "zip"))));
    Ok(Some(zips.into_iter().rev().flatten().collect()))
}

/// A zip that was cut from a self-extractor: its offsets may count the stub, and more may follow
/// it than a comment has room for.
fn without_stub(blob: &Blob, passwords: &Passwords) -> Option<Zip> {
    let start = blob.len().saturating_sub(MAX_TRAILER);
    let tail = blob.bytes(start, blob.len() - start).ok()?;
    let at = memchr::memmem::rfind(&tail, b"PK\x05\x06")?;
    let field = |offset, width| tail.number_at(at + offset, width).ok();
    let (size, directory, comment) = (field(12, 4)?, field(16, 4)?, field(20, 2)?);
    let directory_end = start + at as u64;
    let stub = (directory + size).checked_sub(directory_end)?;
    if stub > MAX_STUB || blob.bytes(directory.checked_sub(stub)?, 4).ok()? != b"PK\x01\x02" {
        return None;
    }
    let zip = blob.slice(0, directory_end + EMPTY_ZIP + comment)?;
    let whole = Blob::joined(vec![Blob::zeros(stub), zip]);
    last_zip(&whole, passwords)
        .ok()
        .filter(|zip| zip.start == stub)
}

/// A zip that may have other bytes before it.
struct Zip {
    start: u64,
    /// `None` for a document or app.
    members: Option<Vec<Listed>>,
}

/// Goes through the directory entry by entry: an index by name would hide members of one name.
fn last_zip(blob: &Blob, passwords: &Passwords) -> Result<Zip, ZipError> {
    let mut directory = ZipIterable::try_new(BufReader::new(blob.reader()), Config::default())?;
    let (mut start, mut listed) = (blob.len().saturating_sub(EMPTY_ZIP), Vec::new());
    let mut is_package = false;
    for entry in directory.files()? {
        let entry = match entry {
            // Android reads apps whose headers are spoiled on purpose.
            Err(_) if is_package => break,
            entry => entry?,
        };
        let path = match entry.name()? {
            name if name.contains(char::REPLACEMENT_CHARACTER) => name_of_bytes(entry.name_raw()),
            name => name_of_bytes(name.as_bytes()),
        };
        start = start.min(entry.header_start());
        is_package |= PACKAGE_MARKS.contains(&path.as_str());
        // A name that ends in a slash does not make a folder of an entry that has content.
        if entry.is_file() || (entry.is_dir() && entry.size() > 0) {
            listed.push(Listed {
                path,
                size: entry.size(),
                content: Content::Zip(Member {
                    archive: blob.clone(),
                    lock: entry
                        .encrypted()
                        .then(|| (passwords.clone(), OnceLock::new())),
                    entry: Box::new(entry.into()),
                }),
            });
        }
    }
    let members = (!is_package).then_some(listed);
    Ok(Zip { start, members })
}

impl Member {
    pub(crate) fn feed(&self, name: &str, consume: &mut Consumer<'_>) -> io::Result<()> {
        let Some((passwords, fitting)) = &self.lock else {
            return self.feed_with(None, consume);
        };
        match fitting.get_or_init(|| self.find_password(passwords)) {
            Some(password) => self.feed_with(Some(password), consume),
            None => Err(io::Error::other(locked(name))),
        }
    }

    fn entry(&self) -> ZipFileEntry<'_> {
        OwnedZipFileEntry::as_ref(&self.entry)
    }

    fn feed_with(&self, password: Option<&str>, consume: &mut Consumer<'_>) -> io::Result<()> {
        let mut archive = self.archive.reader();
        let options = ZipReadOptions::new().password(password.map(str::as_bytes));
        consume(&mut self.entry().with_reader(&mut archive, options)?)
    }

    /// ZipCrypto lets one wrong password in 256 through; only the member's checksum shows it.
    fn find_password(&self, passwords: &Passwords) -> Option<String> {
        let mut read_through = |reader: &mut dyn io::Read| {
            let mut all = io::Read::take(reader, self.entry().size().saturating_add(1));
            io::copy(&mut all, &mut io::sink()).map(drop)
        };
        let fits = |password: &&str| self.feed_with(Some(password), &mut read_through).is_ok();
        passwords.iter().find(fits).map(str::to_owned)
    }
}
