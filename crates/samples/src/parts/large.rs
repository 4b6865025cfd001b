//! A file that is longer than what is held at first. Most such samples are small programs with
//! padding, which is only searched for executables as it passes.

use std::io::Read;

use bytes::Bytes;
use malcast_source::Passwords;

use super::opener::{Path, appended};
use super::{Opener, Part, Role, embedded};
use crate::format::ReaderError;
use crate::limits::MAX_PARSED_BYTES;
use crate::{Error, Kind};

/// So many first bytes of a file are held before anything is known of it.
pub(crate) const FIRST_BYTES: usize = 16 << 20;
const CHUNK: u64 = 256 << 10;

/// The parts of a file that starts with `first` and goes on in `rest`, which is read to its end.
pub(crate) fn open_large<'a>(
    name: &'a str,
    passwords: &'a Passwords,
    first: Vec<u8>,
    rest: &mut dyn Read,
) -> Result<Opener<'a>, ReaderError> {
    let first = Bytes::from(first);
    let mut held = first.len();
    let tail = first[held.saturating_sub(embedded::HEADER_BYTES)..].to_vec();
    let has_overlay = |opener: &Opener<'_>| {
        let last = opener.parts.all.last();
        !opener.is_cut
            && last.is_some_and(|it| it.role != Role::Content || it.wrapper.is_some())
            && opener.kind.is_executable()
    };
    let mut opener = match Opener::open(name, passwords, first.clone()) {
        Ok(opener) if has_overlay(&opener) => opener,
        Err(refusal @ Error::OverLimit { .. }) => return Err(refusal.into()),
        attempt => {
            drop(attempt);
            let bytes = hold(first.into(), rest)?;
            held = bytes.len();
            Opener::open(name, passwords, bytes)?
        }
    };

    // The tail is searched again, since a header may lie across two chunks.
    let mut window = if held == FIRST_BYTES {
        tail
    } else {
        Vec::new()
    };
    let mut offset = (held - window.len()) as u64;
    loop {
        let old = window.len();
        let count = (&mut *rest).take(CHUNK).read_to_end(&mut window)?;
        if count == 0 {
            return Ok(opener);
        }
        if let Some(&start) = embedded::starts(&window).first() {
            let bytes = hold(window.split_off(start), rest)?;
            for range in appended(&bytes, 0) {
                let at = offset + (start + range.start) as u64;
                opener.embedded_at(bytes.slice(range), at, &Path::default())?;
            }
            offset += (start + bytes.len()) as u64;
            window.clear();
            continue;
        }
        pass_over(&mut opener, &window[old..], offset + old as u64)?;
        let dropped = window.len().saturating_sub(embedded::HEADER_BYTES);
        window.drain(..dropped);
        offset += dropped as u64;
    }
}

fn hold(mut bytes: Vec<u8>, rest: &mut dyn Read) -> std::io::Result<Bytes> {
    let room = MAX_PARSED_BYTES - bytes.len();
    rest.take(room as u64).read_to_end(&mut bytes)?;
    Ok(bytes.into())
}

/// Counts bytes toward the last overlay of their role, or toward a new one.
fn pass_over(opener: &mut Opener<'_>, bytes: &[u8], offset: u64) -> Result<(), Error> {
    let (role, size) = (Role::of_overlay(bytes, 0), bytes.len() as u64);
    let Some(part) = opener
        .parts
        .all
        .iter_mut()
        .rfind(|it| it.role == role && !it.is_viewed)
    else {
        let part = Part::new(
            format!("overlay@{offset:#x}"),
            role,
            Kind::Other,
            Bytes::new(),
        );
        return opener.push(Part { size, ..part });
    };
    (part.size, part.bytes) = (part.size + size, Bytes::new());
    Ok(())
}
