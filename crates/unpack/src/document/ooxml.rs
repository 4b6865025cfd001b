//! Office Open XML (ECMA-376). A part may have any name, so its root element tells what it is.

use std::collections::HashMap;

use super::xml::{self, Node};
use super::zip::Entry;
use super::{Parts, end_line, excel, ole};
use crate::{Allowance, Error};

/// The root elements of the parts that hold content.
const CONTENT: [&str; 17] = [
    "chartSpace",
    "cmLst",
    "comments",
    "document",
    "endnotes",
    "externalLink",
    "footnotes",
    "ftr",
    "hdr",
    "macrosheet",
    "notes",
    "PageContents",
    "sld",
    "sst",
    "workbook",
    "worksheet",
    "wsDr",
];
/// The elements that hold text, field codes, formulas and values.
const TEXT: [&str; 8] = [
    "definedName",
    "delText",
    "f",
    "instrText",
    "t",
    "text",
    "Text",
    "v",
];
const TEMPLATE_FOLDERS: [&str; 10] = [
    "_xmlsignatures",
    "docProps",
    "fonts",
    "glossary",
    "handoutMasters",
    "notesMasters",
    "printerSettings",
    "slideLayouts",
    "slideMasters",
    "theme",
];
const MAX_RELATIONSHIPS: usize = 1 << 18;

pub(super) fn is_one(entries: &[Entry]) -> bool {
    let is_usual = |entry: &Entry| {
        ["word/", "xl/", "ppt/", "visio/"]
            .iter()
            .any(|own| entry.name.starts_with(own))
    };
    let names_document = |entry: &Entry| {
        let bytes = entry.read(&mut Allowance::default()).unwrap_or_default();
        memchr::memmem::find(&bytes, b"relationships/officeDocument").is_some()
    };
    let named = |name: &str| {
        entries
            .iter()
            .find(|entry| entry.name.eq_ignore_ascii_case(name))
    };
    named("[Content_Types].xml").is_some()
        && (entries.iter().any(is_usual) || named("_rels/.rels").is_some_and(names_document))
}

fn is_template(path: &str) -> bool {
    path.split('/')
        .any(|folder| TEMPLATE_FOLDERS.contains(&folder))
}

fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub(super) fn read(entries: &[Entry], parts: &mut Parts) -> Result<(), Error> {
    let (relationships, others): (Vec<_>, Vec<_>) = entries
        .iter()
        .partition(|entry| entry.name.ends_with(".rels"));
    // Whether the content refers to a file, or only the template does, as to its logo.
    let mut is_used = HashMap::<String, bool>::new();
    for entry in relationships {
        let (bytes, is_content) = (entry.read(parts.allowance)?, !is_template(&entry.name));
        let mut external = Vec::new();
        xml::walk(
            &xml::markup(&bytes, parts.allowance)?.unwrap_or_default(),
            |node| {
                if let Node::Start(_, tag) = node
                    && let Some(target) = xml::attribute(tag, "Target")
                {
                    if xml::attribute(tag, "TargetMode").is_none_or(|mode| mode != "External") {
                        *is_used.entry(file_name(&target).to_owned()).or_default() |= is_content;
                    } else if is_content {
                        external.push(target);
                    }
                }
                is_used.len().max(external.len()) < MAX_RELATIONSHIPS
            },
        );
        external.sort();
        parts.add_text(&entry.name, external.join("\n").into_bytes())?;
    }
    let is_binary_workbook = entries.iter().any(|entry| entry.name == "xl/workbook.bin");
    for entry in others {
        let name = entry.name.as_str();
        let is_logo = name.contains("media/") && is_used.get(file_name(name)) == Some(&false);
        if is_template(name) || is_logo || name.contains("vbaProjectSignature") {
            continue;
        }
        let bytes = entry.read(parts.allowance)?;
        let markup = xml::markup(&bytes, parts.allowance)?;
        if let Some(text) = markup.as_deref().and_then(content) {
            parts.add_text(name, text)?;
        } else if markup.is_some() && (name.ends_with(".xml") || name.ends_with(".vml")) {
            continue;
        } else if is_binary_workbook
            && name.ends_with(".bin")
            && !name.contains("embeddings/")
            && !bytes.starts_with(ole::SIGNATURE)
        {
            parts.add_text(name, excel::binary_part(&bytes))?;
        } else {
            parts.add_embedded(name, bytes)?;
        }
    }
    Ok(())
}

/// A line for each paragraph or cell, or `None` for a part that holds no content.
fn content(markup: &[u8]) -> Option<Vec<u8>> {
    let (mut text, mut is_content) = (Vec::new(), false);
    let (mut is_text, mut is_shared) = (false, false);
    xml::walk(markup, |node| {
        match node {
            Node::Start(root, _) if !is_content => is_content = CONTENT.contains(&root),
            // Such a cell's value is only the number of a shared string.
            Node::Start("c", tag) => {
                is_shared = xml::attribute(tag, "t").is_some_and(|kind| kind == "s")
            }
            Node::Start("fldSimple", tag) => xml::push_attribute(&mut text, tag, "instr"),
            Node::Start("ddeLink", tag) => {
                xml::push_attribute(&mut text, tag, "ddeService");
                xml::push_attribute(&mut text, tag, "ddeTopic");
            }
            Node::Start(name, _) => is_text = TEXT.contains(&name) && !(is_shared && name == "v"),
            Node::Text(letters) if is_text => text.extend(letters.as_bytes()),
            Node::Text(_) => return true,
            Node::End(name) => {
                is_text = false;
                if matches!(
                    name,
                    "p" | "si" | "c" | "f" | "v" | "definedName" | "text" | "Text"
                ) {
                    end_line(&mut text);
                }
            }
        }
        is_content
    });
    is_content.then_some(text)
}
