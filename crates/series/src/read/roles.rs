//! What a series' name says of it, in a file that does not state it. Nothing else reads a role
//! or a kind from a name.

use malcast_feeds::Kind;
use malcast_forecast::{Role, Series, TOTAL, UNLABELLED};
use malcast_table::is_total;

/// The series of that name. `all`, `Grand Total` and `feed/_all` are totals, and `Mirai (url)`
/// counts one kind of indicator.
pub(super) fn named_series(name: String, counts: Vec<Option<f64>>) -> Series {
    let bare = name
        .split_once('(')
        .map_or(&name[..], |(bare, _)| bare.trim_end());
    let last_word = bare.rsplit(|c: char| !c.is_alphanumeric()).next();
    let role = if last_word.is_some_and(is_total_name) {
        Role::Total
    } else if bare.eq_ignore_ascii_case(UNLABELLED) {
        Role::Unlabelled
    } else {
        Role::Ordinary
    };
    let mut kinds = Kind::ALL.into_iter().map(Kind::name);
    let kind = kinds.find(|kind| without_kind(&name, kind) != name);
    Series {
        days: Vec::new(),
        name,
        role,
        kind: kind.map(str::to_owned),
        counts,
    }
}

/// Whether a name is just a word for a sum, such as `all` or `Total`.
pub(super) fn is_total_name(name: &str) -> bool {
    name.eq_ignore_ascii_case(TOTAL) || is_total(name)
}

/// `Mirai`, of `Mirai (url)` and `url`.
pub(super) fn without_kind<'a>(name: &'a str, kind: &str) -> &'a str {
    name.strip_suffix(&format!("({kind})"))
        .map_or(name, str::trim_end)
}
