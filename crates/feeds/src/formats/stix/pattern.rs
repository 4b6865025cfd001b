//! What a STIX pattern looks for.

use std::net::SocketAddr;

use malcast_table::quoted;

use crate::{Hashes, Kind, Subject};

/// The most brackets that may be open at once.
const MAX_DEPTH: usize = 64;

/// An end of a connection.
#[derive(Clone, Copy, PartialEq)]
enum End {
    Source,
    Destination,
}

/// The tests since an opening bracket or the last `OR`, which all hold together.
#[derive(Default)]
struct Conjunction {
    /// The place of its first subject.
    start: usize,
    /// The port of each [`End`].
    ports: [Option<u16>; 2],
    follows_or: bool,
}

#[derive(Default)]
struct Found {
    subjects: Vec<(Subject, Option<End>)>,
    current: Conjunction,
    outer: Vec<Conjunction>,
}

/// The hashes, URLs, domains and addresses that a pattern tests for with `=` or `IN`. Hashes of
/// different algorithms, one after another, are one sample, and an address keeps its port.
pub(super) fn subjects(pattern: &str) -> Result<Vec<Subject>, String> {
    let (mut found, mut tokens) = (Found::default(), Tokens(pattern));
    // The path that is being tested for equality, while its values follow.
    let (mut previous, mut path, mut in_list) = ("", None, false);
    while let Some(token) = tokens.next()? {
        match (token, path) {
            ("=" | "==" | "IN", _) => path = Some(previous),
            ("(", Some(_)) => in_list = true,
            (",", _) => {}
            (")", _) if in_list => (path, in_list) = (None, false),
            ("(" | "[", _) => found.open()?,
            (")" | "]", _) => found.close(),
            ("OR", _) => found.next_alternative(),
            (value, Some(tested)) => {
                found.add(tested, &unquoted(value))?;
                path = path.filter(|_| in_list);
            }
            _ => {}
        }
        previous = token;
    }
    Ok(found
        .subjects
        .into_iter()
        .map(|(subject, _)| subject)
        .collect())
}

impl Found {
    fn open(&mut self) -> Result<(), String> {
        if self.outer.len() == MAX_DEPTH {
            return Err(format!(
                "the pattern is over the limit of {MAX_DEPTH} nested brackets"
            ));
        }
        let inner = Conjunction {
            start: self.subjects.len(),
            ..Conjunction::default()
        };
        self.outer.push(std::mem::replace(&mut self.current, inner));
        Ok(())
    }

    fn close(&mut self) {
        self.settle();
        let inner = std::mem::replace(&mut self.current, self.outer.pop().unwrap_or_default());
        if !inner.follows_or {
            self.current.ports = [0, 1].map(|end| self.current.ports[end].or(inner.ports[end]));
        }
    }

    fn next_alternative(&mut self) {
        self.settle();
        self.current = Conjunction {
            start: self.subjects.len(),
            ports: [None; 2],
            follows_or: true,
        };
    }

    /// Gives the conjunction's addresses their ports.
    fn settle(&mut self) {
        for (subject, end) in &mut self.subjects[self.current.start..] {
            if let (Subject::Named(Kind::Address, address), Some(end)) = (subject, end)
                && let (Ok(ip), Some(port)) = (address.parse(), self.current.ports[*end as usize])
            {
                *address = SocketAddr::new(ip, port).to_string();
            }
        }
    }

    fn add(&mut self, path: &str, value: &str) -> Result<(), String> {
        let (kind, end) = match path.split_once(':').unwrap_or_default() {
            ("network-traffic", port @ ("src_port" | "dst_port")) => {
                self.current.ports[usize::from(port == "dst_port")] = value.parse().ok();
                return Ok(());
            }
            // Either may be an address too, which its form then tells.
            ("network-traffic", "src_ref.value") => (Some(Kind::Domain), Some(End::Source)),
            ("network-traffic", "dst_ref.value") => (Some(Kind::Domain), Some(End::Destination)),
            ("file", property) => (
                property
                    .strip_prefix("hashes.")
                    .and_then(|name| name.parse().ok()),
                None,
            ),
            (object, "value") => (object.parse().ok(), Some(End::Destination)),
            _ => (None, None),
        };
        let Some(kind) = kind else { return Ok(()) };
        let subject = Subject::parse(value, Some(kind)).ok_or_else(|| {
            format!(
                "{} in the pattern is not a valid {}",
                quoted(value),
                kind.name()
            )
        })?;
        if let (Some((Subject::Hashed(last), _)), Subject::Hashed(next)) =
            (self.subjects.last_mut(), &subject)
            && let Some(both) = Hashes::join(last, next)
        {
            *last = both;
        } else {
            self.subjects.push((subject, end));
        }
        Ok(())
    }
}

/// The rest of a pattern.
struct Tokens<'a>(&'a str);

impl<'a> Tokens<'a> {
    /// A bracket, a comma, an operator, a quoted value, or a word such as a path. A path may hold
    /// quoted names and indices: `file:hashes.'SHA-256'`, `refs[*].value`.
    fn next(&mut self) -> Result<Option<&'a str>, &'static str> {
        const OPERATORS: &[u8] = b"=!<>";
        let text = self.0.trim_ascii_start();
        let bytes = text.as_bytes();
        let end = match bytes.first() {
            None => return Ok(None),
            Some(b'(' | b')' | b'[' | b']' | b',') => 1,
            Some(first) if OPERATORS.contains(first) => bytes
                .iter()
                .take_while(|byte| OPERATORS.contains(byte))
                .count(),
            Some(_) => {
                let (mut end, mut in_quotes, mut in_index) = (0, false, false);
                while let Some(&byte) = bytes.get(end) {
                    match byte {
                        b'\\' if in_quotes => end += 1,
                        b'\'' if in_quotes && bytes[0] == b'\'' => {
                            (end, in_quotes) = (end + 1, false);
                            break;
                        }
                        b'\'' => in_quotes = !in_quotes,
                        _ if in_quotes => {}
                        b'[' if matches!(bytes.get(end + 1), Some(b'*' | b'0'..=b'9')) => {
                            in_index = true
                        }
                        b']' if in_index => in_index = false,
                        _ if byte.is_ascii_whitespace() || b"()[],=!<>".contains(&byte) => break,
                        _ => {}
                    }
                    end += 1;
                }
                if in_quotes {
                    return Err("the pattern has a quote that never closes");
                }
                end
            }
        };
        self.0 = &text[end..];
        Ok(Some(&text[..end]))
    }
}

/// A value without its quotes and escapes.
fn unquoted(token: &str) -> String {
    let inner = token
        .strip_prefix('\'')
        .and_then(|rest| rest.strip_suffix('\''));
    let mut characters = inner.unwrap_or(token).chars();
    let next = || {
        characters.next().and_then(|next| {
            if next == '\\' {
                characters.next()
            } else {
                Some(next)
            }
        })
    };
    std::iter::from_fn(next).collect()
}
