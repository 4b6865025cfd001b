//! A line of JSON as one flat list of nodes.
//!
//! Most of EMBER's values are small whole numbers and short plain texts. serde_json takes as long
//! over those as all else in reading a line, so it is left only the other values and the errors.

use std::borrow::Cow;

use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

const MAX_DEPTH: usize = 64;
/// An `f64` holds every whole number of so many digits.
const EXACT_DIGITS: usize = 15;

/// A boolean is the number 0 or 1. A list or an object counts the nodes after it that it holds,
/// where a key is a text before its value.
pub(super) enum Node<'a> {
    Null,
    Number(f64),
    Text(Cow<'a, str>),
    List(usize),
    Object(usize),
}

struct Parser<'a> {
    line: &'a str,
    nodes: Vec<Node<'a>>,
}

pub(super) fn parse(line: &str) -> Result<Vec<Node<'_>>, String> {
    // EMBER's lines have about six bytes for each node.
    let nodes = Vec::with_capacity(line.len() / 4);
    let mut parser = Parser { line, nodes };
    let end = parser.value(0, MAX_DEPTH);
    if end.is_some_and(|end| parser.next_token(end).is_none()) {
        return Ok(parser.nodes);
    }
    let cause = match serde_json::from_str::<IgnoredAny>(line) {
        Err(cause) => cause.to_string().replace(" at line 1 column ", " at byte "),
        Ok(_) => "it is nested too deeply, or has a number or an escape out of range".to_owned(),
    };
    Err(format!("this is not a whole JSON record ({cause})"))
}

/// Each method reads from a position, and gives the one after what it has read.
impl Parser<'_> {
    /// The first byte that is no white space, and its position.
    #[inline(always)]
    fn next_token(&self, mut at: usize) -> Option<(u8, usize)> {
        loop {
            match *self.line.as_bytes().get(at)? {
                b' ' | b'\t' => at += 1,
                byte => return Some((byte, at)),
            }
        }
    }

    #[inline(always)]
    fn value(&mut self, at: usize, depth: usize) -> Option<usize> {
        match self.next_token(at)? {
            (b'"', at) => self.text(at),
            (b'0'..=b'9', at) => self.whole_number(at).or_else(|| self.scalar(at)),
            (b'[', at) => self.container(at, b']', depth.checked_sub(1)?),
            (b'{', at) => self.container(at, b'}', depth.checked_sub(1)?),
            (_, at) => self.scalar(at),
        }
    }

    fn container(&mut self, opening: usize, closing: u8, depth: usize) -> Option<usize> {
        let (start, is_object) = (self.nodes.len(), closing == b'}');
        self.nodes.push(Node::Null);
        let (mut token, mut at) = self.next_token(opening + 1)?;
        if token != closing {
            (token, at) = (b',', opening);
        }
        while token == b',' {
            if is_object {
                let (_, key) = self.next_token(at + 1).filter(|it| it.0 == b'"')?;
                let end = self.text(key)?;
                (_, at) = self.next_token(end).filter(|it| it.0 == b':')?;
            }
            let end = self.value(at + 1, depth)?;
            (token, at) = self.next_token(end)?;
        }
        let held = self.nodes.len() - start - 1;
        self.nodes[start] = match is_object {
            true => Node::Object(held),
            false => Node::List(held),
        };
        (token == closing).then_some(at + 1)
    }

    #[inline(always)]
    fn text(&mut self, quote: usize) -> Option<usize> {
        let rest = &self.line[quote + 1..];
        let len = rest
            .bytes()
            .position(|byte| byte == b'"' || byte == b'\\')?;
        if rest.as_bytes()[len] != b'"' {
            return self.scalar(quote);
        }
        self.nodes.push(Node::Text(rest[..len].into()));
        Some(quote + len + 2)
    }

    #[inline(always)]
    fn whole_number(&mut self, start: usize) -> Option<usize> {
        let mut number = 0_i64;
        for (len, &byte) in self.line.as_bytes()[start..].iter().enumerate() {
            match byte {
                b'0'..=b'9' if len < EXACT_DIGITS => number = 10 * number + i64::from(byte - b'0'),
                b',' | b']' | b'}' => {
                    self.nodes.push(Node::Number(number as f64));
                    return Some(start + len);
                }
                _ => break,
            }
        }
        None
    }

    fn scalar(&mut self, start: usize) -> Option<usize> {
        let mut values = Deserializer::from_str(&self.line[start..]).into_iter();
        self.nodes.push(match values.next()?.ok()? {
            Value::Null => Node::Null,
            Value::Bool(flag) => Node::Number(flag.into()),
            Value::Number(number) => Node::Number(number.as_f64()?),
            Value::String(text) => Node::Text(text.into()),
            Value::Array(_) | Value::Object(_) => return None,
        });
        Some(start + values.byte_offset())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value_of<'a>(nodes: &mut std::slice::Iter<'a, Node<'a>>) -> Value {
        let node = nodes.next().unwrap();
        let mut values = Vec::new();
        if let Node::List(held) | Node::Object(held) = node {
            let left = nodes.len() - held;
            while nodes.len() > left {
                values.push(value_of(nodes));
            }
        }
        let entry = |pair: &[Value]| (pair[0].as_str().unwrap().to_owned(), pair[1].clone());
        match node {
            Node::Null => Value::Null,
            Node::Number(number) => (*number).into(),
            Node::Text(text) => text.as_ref().into(),
            Node::List(_) => values.into(),
            Node::Object(_) => values.chunks(2).map(entry).collect(),
        }
    }

    fn with_floats(value: Value) -> Value {
        match value {
            Value::Bool(flag) => f64::from(flag).into(),
            Value::Number(number) => number.as_f64().into(),
            Value::Array(items) => items.into_iter().map(with_floats).collect(),
            Value::Object(map) => map.into_iter().map(|(k, v)| (k, with_floats(v))).collect(),
            other => other,
        }
    }

    #[test]
    fn a_line_with_any_letter_changed_is_read_or_refused_as_by_serde_json() {
        let line = r#"{"a": [1, 23,-4.5e1 , []], "é\n": {"b":{}, "c": "x\"\u00e9"}, "d": [true, null, 12345678912345678912]}"#;
        for (at, old) in line.char_indices() {
            for new in [
                "", " ", ",", ":", "\"", "\\", "[", "]", "{", "}", "7", "é", ".",
            ] {
                let line = [&line[..at], new, &line[at + old.len_utf8()..]].concat();
                let ours = parse(&line).map(|nodes| value_of(&mut nodes.iter()));
                let theirs = serde_json::from_str(&line).map(with_floats);
                assert_eq!(ours.ok(), theirs.ok(), "{line}");
            }
        }
        assert!(parse(&"[".repeat(1 << 20)).is_err());
    }
}
