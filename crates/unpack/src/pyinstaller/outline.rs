//! A compiled module as text that hardly depends on the version of Python.
//!
//! Each module, class and function is a paragraph, in the order of the source: its name, the names
//! that it uses, and its constants, sorted and one a line.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use super::marshal::{Code, OBJECT_COST, Object, ObjectId, Objects, Version};
use crate::{Allowance, Error};

/// Smaller numbers are in every program, and Python 3.14 keeps them in the bytecode.
const SMALLEST_NUMBER: u128 = 256;

pub(super) fn outline(
    marshalled: &[u8],
    version: Version,
    allowance: &mut Allowance,
) -> Result<Vec<u8>, Error> {
    let objects = Objects::parse(marshalled, version, allowance)?;
    let Object::Code(module) = &objects[Objects::ROOT] else {
        return Err(Error::damaged("a script holds no Python code"));
    };
    let mut paragraphs = Vec::new();
    let mut met = HashSet::from([Objects::ROOT]);
    let mut pending = vec![&**module];
    while let Some(code) = pending.pop() {
        let scope = Scope::gather(&objects, code, &mut met);
        allowance.spend(scope.cost)?;
        paragraphs.push((code.first_line, scope.text(&objects, code)));
        pending.extend(scope.children);
    }
    // A module's own line number differs between versions.
    paragraphs[1..].sort();
    let paragraphs: Vec<_> = paragraphs.into_iter().map(|(_, text)| text).collect();
    Ok(paragraphs.join(&b'\n'))
}

/// A code object together with its comprehensions, lambdas and annotations, which are code objects
/// of their own only in some versions.
#[derive(Default)]
struct Scope<'a> {
    names: Vec<&'a [u8]>,
    constants: Vec<&'a Object<'a>>,
    children: Vec<&'a Code>,
    /// Scopes can share their objects, so each pays for those that it visits.
    cost: usize,
}

impl<'a> Scope<'a> {
    fn gather(objects: &'a Objects<'a>, code: &'a Code, met: &mut HashSet<ObjectId>) -> Self {
        let mut scope = Self::default();
        let mut pending = Vec::new();
        let push_parts = |code: &Code, pending: &mut Vec<(ObjectId, bool)>| {
            pending.extend(code.names.iter().map(|&names| (names, true)));
            pending.push((code.constants, false));
        };
        push_parts(code, &mut pending);
        let mut seen: HashSet<_> = class_records(objects, code).map(|id| (id, false)).collect();
        scope.cost = objects.items(code.constants).len() + objects.string(code.name).len();
        while let Some((id, is_name)) = pending.pop() {
            scope.cost += OBJECT_COST;
            if !seen.insert((id, is_name)) {
                continue;
            }
            match &objects[id] {
                Object::Items(items) => pending.extend(items.iter().map(|&item| (item, is_name))),
                Object::Code(inner) if met.insert(id) => {
                    let name = objects.string(inner.name);
                    scope.cost += name.len();
                    if name.starts_with(b"<") || name == b"__annotate__" {
                        push_parts(inner, &mut pending);
                    } else {
                        scope.children.push(inner);
                    }
                }
                object @ (Object::String(bytes) | Object::Digits(bytes)) => {
                    // A string of formats can fall into a piece for each of them.
                    let pieces = bytes.iter().filter(|&&byte| byte == b'%').count();
                    scope.cost += bytes.len() + pieces * OBJECT_COST;
                    if is_name {
                        scope.names.push(bytes)
                    } else {
                        scope.constants.push(object)
                    }
                }
                number @ Object::Integer(_) => scope.constants.push(number),
                Object::Code(_) | Object::Other => {}
            }
        }
        scope
    }

    fn text(&self, objects: &Objects, code: &Code) -> Vec<u8> {
        let own_name = objects.string(code.name);
        let names: BTreeSet<&[u8]> = self
            .names
            .iter()
            .copied()
            .filter(|name| !is_made_up(name))
            .collect();
        // Up to Python 3.10, the qualified name of each function is a constant beside it.
        let defined: HashSet<&[u8]> = self
            .children
            .iter()
            .map(|child| objects.string(child.name))
            .chain([own_name])
            .collect();
        let is_qualified_name = |string: &[u8]| {
            let last = string
                .rsplit(|&byte| byte == b'.')
                .next()
                .unwrap_or_default();
            !string.contains(&b' ')
                && (defined.contains(last) || (last.starts_with(b"<") && is_anonymous(last)))
        };
        let mut constants = BTreeSet::<Cow<[u8]>>::new();
        for constant in &self.constants {
            match **constant {
                Object::String(string) if is_qualified_name(string) => {}
                Object::String(bytes) | Object::Digits(bytes) => match str::from_utf8(bytes) {
                    Ok(text) => constants.extend(pieces(text).iter().map(|p| dedent(p).into())),
                    Err(_) => constants.extend([bytes.into()]),
                },
                Object::Integer(number) if number.unsigned_abs() >= SMALLEST_NUMBER => {
                    constants.insert(number.to_string().into_bytes().into());
                }
                _ => {}
            }
        }
        let heading = Some(own_name).filter(|name| !name.starts_with(b"<"));
        let lines = heading
            .into_iter()
            .chain(names)
            .chain(constants.iter().map(|line| &**line));
        let mut text = Vec::new();
        for line in lines.filter(|line| !line.is_empty()) {
            text.extend_from_slice(line);
            text.push(b'\n');
        }
        text
    }
}

/// The constants in which Python 3.13 and later record a class's line and its attributes.
fn class_records<'a>(objects: &'a Objects, code: &Code) -> impl Iterator<Item = ObjectId> + 'a {
    // Every class body starts by setting the same few names.
    let mut first_names = objects.items(code.names[0]).iter().take(4);
    let has_records = first_names.any(|&name| objects.string(name) == b"__firstlineno__");
    let constants = if has_records {
        objects.items(code.constants)
    } else {
        &[]
    };
    let first_line = code.first_line as i128;
    let line = (constants.iter())
        .find(|&&id| matches!(objects[id], Object::Integer(number) if number == first_line));
    let attributes = constants
        .iter()
        .rfind(|&&id| matches!(objects[id], Object::Items(_)));
    line.into_iter().chain(attributes).copied()
}

fn is_anonymous(name: &[u8]) -> bool {
    matches!(
        name,
        b"<lambda>" | b"<genexpr>" | b"<listcomp>" | b"<setcomp>" | b"<dictcomp>"
    )
}

/// Which special names the compiler adds changes with nearly every version.
fn is_made_up(name: &[u8]) -> bool {
    name.starts_with(b".") || (name.starts_with(b"__") && name.ends_with(b"__"))
}

/// The text around `%s`, `%r` and `%a`, into which Python 3.11 and later split a format that has no
/// other conversions. Any other string is one piece.
fn pieces(text: &str) -> Vec<String> {
    let (mut pieces, mut piece, mut rest) = (Vec::new(), String::new(), text);
    while let Some((before, format)) = rest.split_once('%') {
        piece.push_str(before);
        let conversion = format.trim_start_matches(|c| matches!(c, '0'..='9' | '-' | '.'));
        if let Some(after) = format.strip_prefix('%') {
            piece.push('%');
            rest = after;
        } else if let Some(after) = conversion.strip_prefix(['s', 'r', 'a']) {
            pieces.push(std::mem::take(&mut piece));
            rest = after;
        } else {
            return vec![text.to_owned()];
        }
    }
    pieces.push(piece + rest);
    pieces
}

/// Python 3.13 and later strip the indentation of docstrings.
fn dedent(text: &str) -> Vec<u8> {
    let mut lines = Vec::new();
    for line in text
        .lines()
        .map(str::trim_ascii)
        .filter(|line| !line.is_empty())
    {
        lines.extend_from_slice(line.as_bytes());
        lines.push(b'\n');
    }
    lines.pop();
    lines
}
