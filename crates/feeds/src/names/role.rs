//! Words after a family's name that say which part of an attack a sample or server is.

/// The most roles that follow one name, as two do in `IcedID Stage1 Payload`.
pub(super) const MAX_ROLES: usize = 3;

/// Each as a key, and whether it is taken off a name that no list has, with only its capital to
/// part them. `PoshC2` and `PowerStager` are whole names.
const ROLES: [(&str, bool); 8] = [
    ("payload", true),
    ("stage", true),
    ("stub", true),
    ("config", true),
    ("stager", false),
    ("beacon", false),
    ("cnc", false),
    ("c2", false),
];

/// Each role that a text ends in, in any case and perhaps with a number, as `Stage1` has: the text
/// before it, and its entry.
fn endings(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let unnumbered = text
        .trim_end_matches(|c: char| c.is_ascii_digit())
        .trim_end_matches([' ', '_', '-']);
    ROLES.into_iter().filter_map(move |(role, is_plain)| {
        let text = if role == "c2" { text } else { unnumbered };
        let (stem, end) = text.split_at_checked(text.len().checked_sub(role.len())?)?;
        end.eq_ignore_ascii_case(role).then_some((stem, is_plain))
    })
}

/// A key without the role that it ends in. The rest is a family only if a list has it.
pub(super) fn key_without_role(key: &str) -> Option<&str> {
    endings(key).map(|(stem, _)| stem).next()
}

/// A name without the role that is written as its last word.
pub(super) fn without_role(name: &str) -> Option<&str> {
    let (stem, is_plain) = endings(name.strip_suffix(')').unwrap_or(name)).next()?;
    let bare = stem.trim_end_matches([' ', '_', '-', '(']);
    let has_capital =
        name[stem.len()..].starts_with(char::is_uppercase) && !stem.ends_with(char::is_uppercase);
    (!bare.is_empty() && (bare != stem || is_plain && has_capital)).then_some(bare)
}
