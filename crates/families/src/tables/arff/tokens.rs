//! ARFF's words: bare or quoted, between commas and spaces.

use std::borrow::Cow;

/// Starts the comment above a row that holds its id.
pub(super) const ID_COMMENT: &str = "% id: ";

#[derive(Debug, PartialEq)]
pub(super) enum Token<'a> {
    Word(Cow<'a, str>),
    /// A bare `?`.
    Missing,
    Open,
    Close,
}

/// The tokens of a line, up to its comment.
pub(super) fn tokens(mut line: &str) -> Result<Vec<Token<'_>>, String> {
    let is_gap = |c: char| c == ',' || c.is_whitespace();
    let mut found = Vec::new();
    loop {
        line = line.trim_start_matches(is_gap);
        let (token, length) = match line.chars().next() {
            None | Some('%') => return Ok(found),
            Some('{') => (Token::Open, 1),
            Some('}') => (Token::Close, 1),
            Some(mark @ ('\'' | '"')) => unquote(line, mark)?,
            Some(_) => match line
                .split(|c| is_gap(c) || matches!(c, '{' | '}' | '%'))
                .next()
            {
                Some(word) if word != "?" => (Token::Word(word.into()), word.len()),
                _ => (Token::Missing, 1),
            },
        };
        found.push(token);
        line = &line[length..];
    }
}

fn unquote(line: &str, mark: char) -> Result<(Token<'_>, usize), String> {
    let (mut word, mut chars) = (String::new(), line.char_indices().skip(1));
    while let Some((at, c)) = chars.next() {
        match c {
            _ if c == mark => return Ok((Token::Word(word.into()), at + 1)),
            '\\' => word.extend(chars.next().map(|(_, escaped)| match escaped {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            })),
            _ => word.push(c),
        }
    }
    Err(format!("a {mark} opens and never closes"))
}

pub(super) fn quote(text: &str) -> String {
    let mut quoted = String::from('\'');
    for c in text.chars() {
        match c {
            '\\' | '\'' | '"' | '\n' | '\r' | '\t' => quoted.extend(c.escape_default()),
            _ => quoted.push(c),
        }
    }
    quoted + "'"
}
