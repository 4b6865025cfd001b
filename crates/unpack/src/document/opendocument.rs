//! OpenDocument: the body of each `content.xml`, macros, pictures and embedded objects.

use super::xml::{self, Node};
use super::zip::Entry;
use super::{Parts, end_line};
use crate::Error;

/// Files and folders, besides the XML that holds no content.
const TEMPLATE: [&str; 8] = [
    "Configurations2",
    "Fonts",
    "layout-cache",
    "manifest.rdf",
    "META-INF",
    "mimetype",
    "ObjectReplacements",
    "Thumbnails",
];
/// The comment that each new module starts with.
const BANNER: &str = "REM  *****  BASIC  *****";

pub(super) fn read(entries: &[Entry], parts: &mut Parts) -> Result<(), Error> {
    for entry in entries {
        let name = entry.name.as_str();
        if name.split('/').any(|part| TEMPLATE.contains(&part)) {
            continue;
        }
        let bytes = entry.read(parts.allowance)?;
        if !name.ends_with(".xml") {
            parts.add_embedded(name, bytes)?;
        } else if let Some(markup) = xml::markup(&bytes, parts.allowance)? {
            parts.add_text(name, content(&markup))?;
        } else if name == "content.xml" {
            return Err(Error::Unsupported("an encrypted document".to_owned()));
        }
    }
    Ok(())
}

fn content(markup: &[u8]) -> Vec<u8> {
    let (mut text, mut open) = (Vec::new(), 0_usize);
    xml::walk(markup, |node| {
        match node {
            Node::Start("p" | "h" | "module", _) => open += 1,
            Node::End("p" | "h" | "module") => {
                open = open.saturating_sub(1);
                end_line(&mut text);
            }
            // Styles have paragraphs too, for headers and footers.
            Node::Start("document-styles", _) => return false,
            Node::Start(_, tag) => {
                xml::push_attribute(&mut text, tag, "formula");
                let is_external =
                    |target: String| target.contains(':') || target.starts_with("../");
                if xml::attribute(tag, "href").is_some_and(is_external) {
                    xml::push_attribute(&mut text, tag, "href");
                }
            }
            Node::Text(letters) if open > 0 => {
                text.extend(letters.trim_start_matches(BANNER).as_bytes())
            }
            _ => {}
        }
        true
    });
    text
}
