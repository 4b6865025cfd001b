//! Mail (RFC 5322 and MIME), whose members are its attachments. An attached mail is one of them,
//! and is opened in its turn.

use std::io;

use mailparse::{DispositionType, MailHeaderMap, ParsedMail};
use memchr::memmem;

use super::{Listed, damaged, unsupported};
use crate::blob::Blob;
use crate::format::first_bytes;
use crate::limits::MAX_PATH;
use crate::name::name_of_bytes;
use crate::{Entry, Error};

/// A mail is parsed in memory.
const MAX_BYTES: u64 = 128 << 20;
const MAX_LINES: usize = 2 << 20;
/// Lines that start as a boundary or as a message in a mailbox does.
const MAX_PARTS: usize = 1 << 16;
/// So many first bytes are searched for the fields that make a mail.
const MAX_HEADER_BYTES: u64 = 256 << 10;
/// What each message in a mailbox starts with.
const ENVELOPE: &[u8] = b"From ";

/// The names of the fields at the start, for as long as the lines are fields.
fn field_names(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = without_envelope(text).split(|&byte| byte == b'\n');
    let unfolded = lines
        .enumerate()
        .filter(|(number, line)| *number == 0 || !matches!(line, [b' ' | b'\t', ..]));
    unfolded.map_while(|(_, line)| {
        let in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
        let (name, rest) = line.split_at(line.iter().take_while(in_name).count());
        (name.first().is_some_and(u8::is_ascii_alphabetic) && rest.starts_with(b":"))
            .then_some(name)
    })
}

fn without_envelope(text: &[u8]) -> &[u8] {
    let text = text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text);
    match text.starts_with(ENVELOPE) {
        true => memchr::memchr(b'\n', text).map_or(text, |end| &text[end + 1..]),
        false => text,
    }
}

/// Relays put any fields first, and long ones, so the first bytes tell no more than this.
pub(crate) fn may_start(head: &[u8]) -> bool {
    field_names(head).next().is_some()
}

/// The attachments, or the messages of a mailbox. `None` if it is no mail or has no attachment.
pub(crate) fn list(entry: &Entry) -> Result<Option<Vec<Listed>>, Error> {
    let header = entry.read(|reader| first_bytes(reader, MAX_HEADER_BYTES))?;
    let is_any = |name: &[u8], names: &[&str]| {
        names
            .iter()
            .any(|one| name.eq_ignore_ascii_case(one.as_bytes()))
    };
    let has = |names: &[&str]| field_names(&header).any(|name| is_any(name, names));
    let is_mailbox = header.starts_with(ENVELOPE);
    if !has(&[
        "From",
        "To",
        "Subject",
        "Received",
        "Message-ID",
        "MIME-Version",
    ]) || !(is_mailbox || has(&["Content-Type", "Content-Disposition"]))
    {
        return Ok(None);
    }
    let text = entry.read(|reader| first_bytes(reader, MAX_BYTES + 1))?;
    let count = |start: &[u8]| memmem::find_iter(&text, start).count();
    if text.len() as u64 > MAX_BYTES
        || memchr::memchr_iter(b'\n', &text).count() > MAX_LINES
        || count(b"\n--") + count(b"\nFrom ") > MAX_PARTS
    {
        return Err(unsupported(
            entry.name(),
            "mail of so many bytes, lines or parts",
        ));
    }
    let listed = match if is_mailbox {
        messages(&text)
    } else {
        Vec::new()
    } {
        messages if messages.len() > 1 => (1..).zip(messages).map(message).collect(),
        _ => attachments(without_envelope(&text)),
    };
    let listed = listed.map_err(|cause| damaged(entry.name(), "mail", cause))?;
    Ok(Some(listed).filter(|listed| !listed.is_empty()))
}

fn messages(mailbox: &[u8]) -> Vec<&[u8]> {
    let starts = memmem::find_iter(mailbox, b"\nFrom ").map(|newline| newline + 1);
    let starts = starts.filter(|&start| may_start(&mailbox[start..mailbox.len().min(start + 512)]));
    let bounds: Vec<_> = [0]
        .into_iter()
        .chain(starts)
        .chain([mailbox.len()])
        .collect();
    bounds
        .windows(2)
        .map(|pair| &mailbox[pair[0]..pair[1]])
        .collect()
}

fn message((number, text): (usize, &[u8])) -> io::Result<Listed> {
    let blob = Blob::spooled(&mut without_envelope(text))?;
    Ok(Listed::of(format!("message-{number}.eml"), blob))
}

fn attachments(text: &[u8]) -> io::Result<Vec<Listed>> {
    let mail = mailparse::parse_mail(text).map_err(io::Error::other)?;
    let attachments = mail.parts().filter(|part| is_attachment(part, &mail));
    let listed = (1..).zip(attachments).map(|(number, part)| {
        // A part that runs to the very end has no boundary after it.
        if !mail.subparts.is_empty() && part.raw_bytes.as_ptr_range().end == text.as_ptr_range().end
        {
            return Err(io::Error::other("its last attachment is cut off"));
        }
        let bytes = part.get_body_raw().map_err(io::Error::other)?;
        let name = file_name(part).unwrap_or_else(|| format!("attachment-{number}"));
        let name = name_of_bytes(&name.as_bytes()[..name.floor_char_boundary(MAX_PATH)]);
        Ok(Listed::of(name, Blob::spooled(&mut bytes.as_slice())?))
    });
    listed.collect()
}

fn file_name(part: &ParsedMail) -> Option<String> {
    let name = part.get_content_disposition().params.remove("filename");
    name.or_else(|| part.ctype.params.get("name").cloned())
        .filter(|name| !name.is_empty())
}

/// Anything but the text, the pictures that the text shows, and a signature.
fn is_attachment(part: &ParsedMail, mail: &ParsedMail) -> bool {
    let kind = part.ctype.mimetype.as_str();
    if !part.subparts.is_empty()
        || (kind.ends_with("-signature") && mail.ctype.mimetype == "multipart/signed")
    {
        return false;
    }
    if part.get_content_disposition().disposition == DispositionType::Attachment {
        return true;
    }
    let has = |field| part.headers.get_first_header(field).is_some();
    if kind.starts_with("image/") && has("Content-ID") {
        return false;
    }
    // A page or document that is saved as MHTML names its own parts by location.
    let is_text = kind.starts_with("text/") || kind.starts_with("multipart/");
    file_name(part).is_some() || !(is_text || has("Content-Location"))
}
