//! XML as a sequence of elements and text, without namespaces.

use std::borrow::Cow;

use quick_xml::escape::{resolve_xml_entity, unescape};
use quick_xml::events::{BytesStart, Event};

use crate::{Allowance, Error};

const MAX_DEPTH: usize = 1024;

pub(super) enum Node<'a> {
    Start(&'a str, &'a BytesStart<'a>),
    End(&'a str),
    Text(&'a str),
}

/// Its text in UTF-8, if the bytes start as XML does.
pub(super) fn markup<'a>(
    bytes: &'a [u8],
    allowance: &mut Allowance,
) -> Result<Option<Cow<'a, [u8]>>, Error> {
    let text = match encoding_rs::Encoding::for_bom(bytes) {
        Some((encoding, 2)) => {
            allowance.spend(bytes.len() * 2)?;
            Cow::Owned(encoding.decode(bytes).0.into_owned().into_bytes())
        }
        mark => Cow::Borrowed(&bytes[mark.map_or(0, |(_, len)| len)..]),
    };
    Ok(Some(text).filter(|text| text.trim_ascii_start().starts_with(b"<")))
}

fn local(name: &str) -> &str {
    name.rsplit_once(':').map_or(name, |(_, local)| local)
}

/// Visits the nodes for as long as the text parses and `visit` answers `true`.
pub(super) fn walk(markup: &[u8], mut visit: impl FnMut(Node) -> bool) {
    let mut reader = quick_xml::Reader::from_reader(markup);
    reader.config_mut().expand_empty_elements = true;
    let mut depth = 0;
    while match reader.read_event() {
        Ok(Event::Start(tag)) => {
            depth += 1;
            depth < MAX_DEPTH && visit(Node::Start(local(tag.name().0), &tag))
        }
        Ok(Event::End(tag)) => {
            depth = depth.saturating_sub(1);
            visit(Node::End(local(&tag)))
        }
        Ok(Event::Text(text)) => visit(Node::Text(&text)),
        Ok(Event::CData(text)) => visit(Node::Text(&text)),
        Ok(Event::GeneralRef(name)) => match name.resolve_char_ref() {
            Ok(Some(letter)) => visit(Node::Text(letter.encode_utf8(&mut [0; 4]))),
            _ => visit(Node::Text(resolve_xml_entity(&name).unwrap_or_default())),
        },
        Ok(Event::Eof) | Err(_) => false,
        Ok(_) => true,
    } {}
}

pub(super) fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let mut all = tag.attributes();
    let found = all
        .with_checks(false)
        .map_while(Result::ok)
        .find(|one| local(one.key.0) == name)?;
    Some(
        unescape(&found.value)
            .unwrap_or(Cow::Borrowed(&found.value))
            .into_owned(),
    )
}

/// Appends an attribute's value as a line, if the element has it.
pub(super) fn push_attribute(text: &mut Vec<u8>, tag: &BytesStart, name: &str) {
    if let Some(value) = attribute(tag, name) {
        text.extend(value.as_bytes());
        super::end_line(text);
    }
}
