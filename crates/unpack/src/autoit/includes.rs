//! Leaves out what `#include` pasted into a script for nothing.
//!
//! AutoIt's libraries consist of global constants and of functions whose names start with `_`. All
//! of a library is compiled in, however little of it is used.

use std::collections::HashMap;

use crate::{Allowance, Error};

/// About the memory that a line takes here.
const LINE_COST: usize = 96;

pub(super) fn without_unused(script: &[u8], allowance: &mut Allowance) -> Result<Vec<u8>, Error> {
    allowance.spend(2 * script.len() + memchr::memchr_iter(b'\n', script).count() * LINE_COST)?;
    let upper = script.to_ascii_uppercase();
    let mut definitions = HashMap::<&[u8], Vec<_>>::new();
    let (mut pending, mut function, mut start) = (Vec::new(), None, 0);
    for line in upper.split_inclusive(|&byte| byte == b'\n') {
        let span = start..start + line.len();
        start = span.end;
        let mut first = words(line);
        let owner = match [(); 3].map(|()| first.next().unwrap_or_default()) {
            [b"FUNC", name, _] => {
                function = name.starts_with(b"_").then_some(name);
                function
            }
            [b"ENDFUNC", ..] => function.take(),
            [b"GLOBAL", b"CONST", name] => function.or(Some(name)),
            _ => function,
        };
        match owner {
            Some(name) => definitions.entry(name).or_default().push(span),
            None => pending.push(span),
        }
    }
    let mut kept = Vec::new();
    while let Some(span) = pending.pop() {
        let used = words(&upper[span.clone()]).filter_map(|word| definitions.remove(word));
        pending.extend(used.flatten());
        kept.push(span);
    }
    kept.sort_unstable_by_key(|span| span.start);
    Ok(kept
        .into_iter()
        .flat_map(|span| &script[span])
        .copied()
        .collect())
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_')
        .filter(|w| !w.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unused_library_definitions_go() {
        let used =
            "Global Const $A = 1\nFunc _F()\nReturn $a\nEndFunc\nFunc Own()\nEndFunc\n_f()\n";
        let script = format!("Global Const $B = 2\nFunc _G()\nReturn $B\nEndFunc\n{used}");
        assert_eq!(
            without_unused(script.as_bytes(), &mut Allowance::default()),
            Ok(used.into())
        );
    }
}
