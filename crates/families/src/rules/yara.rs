//! Rules as text that YARA and YARA-X both compile without a warning.

use std::fmt;

use foldhash::HashSet;

use super::pattern::{Pattern, is_printable};
use super::{Guard, Hits, Rule, Rules, Variant};

/// YARA allows 128 characters in an identifier, and about 8,000 bytes in a text.
const LONGEST_IDENTIFIER: usize = 100;
const LONGEST_NAME: usize = 2000;

impl Rules {
    /// The text of a `.yar` file. A family's name stays text in it, whatever it holds.
    pub fn to_yara(&self) -> String {
        let header = "// Written by malcast rules. Try them on your own clean files before relying on them.\n";
        let rules = self.families.iter().filter_map(|family| {
            let rule = family.rule.as_ref()?;
            Some(
                Source {
                    family: &family.family,
                    rule,
                    benign: self.benign_samples,
                }
                .to_string(),
            )
        });
        [header.to_owned()]
            .into_iter()
            .chain(rules)
            .collect::<Vec<_>>()
            .join("\n")
    }
}

struct Source<'a> {
    family: &'a str,
    rule: &'a Rule,
    benign: usize,
}

impl fmt::Display for Source<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            family,
            rule,
            benign,
        } = self;
        let family = &family[..family.floor_char_boundary(LONGEST_NAME)];
        writeln!(out, "rule {}\n{{\n    meta:", rule.name)?;
        writeln!(out, "        family = {}", quoted(family))?;
        for (prefix, hits) in [("", rule.measured), ("set_aside_", rule.set_aside)] {
            let Hits {
                matched,
                samples,
                false_hits,
                other_samples,
            } = hits;
            if samples > 0 {
                writeln!(out, "        {prefix}coverage = \"{matched} of {samples}\"")?;
            }
            writeln!(
                out,
                "        {prefix}false_hits = \"{false_hits} of {other_samples}\""
            )?;
        }
        writeln!(out, "        benign_samples = {benign}")?;
        writeln!(
            out,
            "        same_kind_samples = {}",
            rule.same_kind_samples
        )?;
        for (number, hash) in (1..).zip(&rule.hashes) {
            writeln!(out, "        hash{number} = \"{hash}\"")?;
        }
        if let cautions @ [_, ..] = &rule.cautions()[..] {
            writeln!(out, "        caution = {}", quoted(&cautions.join(" ")))?;
        }

        writeln!(out, "\n    strings:")?;
        let (mut strings, mut clauses) = (rule.strings.iter(), Vec::new());
        for (
            letter,
            &Variant {
                strings: count,
                threshold,
            },
        ) in ('s'..).zip(&rule.variants)
        {
            for (number, string) in (1..).zip(strings.by_ref().take(count)) {
                writeln!(out, "        ${letter}{number:02} = {string}")?;
            }
            let needed = if threshold == count {
                "all".to_owned()
            } else {
                threshold.to_string()
            };
            clauses.push(match rule.variants.len() {
                1 => format!("{needed} of them"),
                _ => format!("{needed} of (${letter}*)"),
            });
        }
        let condition = [guard(&rule.guard), any_of(&clauses)].join(" and ");
        writeln!(out, "\n    condition:\n        {condition}\n}}")
    }
}

fn guard(Guard { magics, size_limit }: &Guard) -> String {
    let size = match size_limit >> 20 {
        0 => format!("filesize < {}KB", size_limit >> 10),
        megabytes => format!("filesize < {megabytes}MB"),
    };
    let starts = |magic: &String| format!("uint{}be(0) == 0x{magic}", 4 * magic.len());
    match &Vec::from_iter(magics.iter().map(starts))[..] {
        [] => size,
        types => format!("{} and {size}", any_of(types)),
    }
}

fn any_of(clauses: &[String]) -> String {
    match clauses {
        [one] => one.clone(),
        _ => format!("({})", clauses.join(" or ")),
    }
}

/// A different identifier for each name. The prefix keeps it from being a keyword or a number.
pub(super) fn identifiers<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut taken = HashSet::default();
    let identifier = |(index, name): (usize, &str)| {
        let words = name.split(|letter: char| !letter.is_ascii_alphanumeric());
        let words = ["malcast"]
            .into_iter()
            .chain(words.filter(|word| !word.is_empty()));
        let mut identifier = words.collect::<Vec<_>>().join("_");
        identifier.truncate(LONGEST_IDENTIFIER);
        // No name gives two underscores in a row.
        if taken.insert(identifier.clone()) {
            identifier
        } else {
            format!("{identifier}__{}", index + 1)
        }
    };
    names.enumerate().map(identifier).collect()
}

/// A string as text, as wide text or in hex, whichever reads best.
pub(super) fn literal(pattern: &Pattern) -> String {
    let cell = |cell: &Option<u8>| cell.map_or("??".to_owned(), |byte| format!("{byte:02X}"));
    let hex = || {
        format!(
            "{{ {} }}",
            Vec::from_iter(pattern.0.iter().map(cell)).join(" ")
        )
    };
    pattern.bytes().and_then(|it| text(&it)).unwrap_or_else(hex)
}

fn text(bytes: &[u8]) -> Option<String> {
    let (pairs, odd) = bytes.as_chunks::<2>();
    if odd.is_empty()
        && pairs
            .iter()
            .all(|&[low, high]| is_printable(low) && high == 0)
    {
        let letters: String = pairs.iter().map(|pair| char::from(pair[0])).collect();
        return Some(format!("{} wide", quoted(&letters)));
    }
    let is_text = |byte: &&u8| is_printable(**byte) || b"\t\n\r".contains(byte);
    let others: Vec<&u8> = bytes.iter().filter(|byte| !is_text(byte)).collect();
    (others.len() <= bytes.len() / 5 && others.iter().all(|&&byte| byte == 0))
        .then(|| quoted(&String::from_utf8_lossy(bytes)))
}

/// Letters of any script stay as they are; all else that is not printable ASCII is escaped.
fn quoted(text: &str) -> String {
    let escaped = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        '\n' => "\\n".to_owned(),
        ' '..='~' => letter.to_string(),
        _ if letter.is_alphanumeric() => letter.to_string(),
        _ => letter
            .to_string()
            .bytes()
            .map(|byte| format!("\\x{byte:02x}"))
            .collect(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `?` stands for a wildcard.
    fn literal(bytes: &[u8]) -> String {
        let cells = bytes.iter().map(|&byte| (byte != b'?').then_some(byte));
        super::literal(&Pattern(cells.collect()))
    }

    #[test]
    fn each_kind_of_string_is_written_in_its_own_form() {
        assert_eq!(
            literal(b"say \"a\\b\"\r\n\0"),
            r#""say \"a\\b\"\x0d\n\x00""#
        );
        assert_eq!(literal(b"w\0i\0d\0e\0"), r#""wide" wide"#);
        assert_eq!(literal(b"\x55\x8b\xec"), "{ 55 8B EC }");
        assert_eq!(literal(b"h????P"), "{ 68 ?? ?? ?? ?? 50 }");
    }

    #[test]
    fn names_that_differ_only_in_punctuation_get_different_identifiers() {
        let found = identifiers(["a.b", "a b", "a_b__2", "\u{4e2d}"].into_iter());
        assert_eq!(
            found,
            ["malcast_a_b", "malcast_a_b__2", "malcast_a_b_2", "malcast"]
        );
    }
}
