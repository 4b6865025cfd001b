//! The import hash of a PE file (Mandiant, 2014), as pefile 2024.8.26 computes it.

use std::sync::LazyLock;

use md5::{Digest, Md5};

use super::imports::{Import, ORDINALS, Ordinals};

/// The ordinals that pefile names besides the fixed ones, in the same form. They differ between
/// releases of Windows, so the imports view leaves them as numbers.
static OTHER_ORDINALS: LazyLock<Ordinals> =
    LazyLock::new(|| Ordinals::parse(include_str!("imphash_ordinals.txt")));
const DROPPED_EXTENSIONS: [&str; 3] = [".dll", ".ocx", ".sys"];
/// What pefile allows in a name, besides letters and digits.
const IN_LIBRARY: &str = "!#$%&'()-@^_`{}~+,.;=[]:\\/";
const IN_FUNCTION: &str = "._?@$()<>";

/// The MD5 of all imports as `library.function`, in lower case and with commas between them.
pub(crate) fn imphash(import_table: &[Import]) -> Option<[u8; 16]> {
    let terms = Vec::from_iter(import_table.iter().filter_map(term));
    (!terms.is_empty()).then(|| Md5::digest(terms.join(",").to_ascii_lowercase()).into())
}

fn term(import: &Import) -> Option<String> {
    let library = match &*import.library {
        "" => return None,
        name if is_made_of(name, IN_LIBRARY) => name,
        _ => "*invalid*",
    };
    let function = match import.ordinal {
        Some(0) => return None,
        Some(ordinal) => {
            let named =
                |table: &'static Ordinals| table.name(library.strip_suffix(".dll")?, ordinal);
            let name = named(&ORDINALS).or_else(|| named(&OTHER_ORDINALS));
            name.map_or_else(|| format!("ord{ordinal}"), str::to_owned)
        }
        None if is_made_of(&import.function, IN_FUNCTION) => import.function.clone(),
        None => return None,
    };
    let stem = (DROPPED_EXTENSIONS.iter()).find_map(|it| library.strip_suffix(it));
    Some(format!("{}.{function}", stem.unwrap_or(library)))
}

fn is_made_of(name: &str, punctuation: &str) -> bool {
    name.chars()
        .all(|it| it.is_ascii_alphanumeric() || punctuation.contains(it))
}
