//! The names of what unrelated frozen programs share.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::marshal::Version;

type Names = LazyLock<HashSet<&'static str>>;

static PYTHON_2: Names = LazyLock::new(|| names(include_str!("stock/python2.txt")));
static PYTHON_3: Names = LazyLock::new(|| names(include_str!("stock/python3.txt")));
static THIRD_PARTY: Names = LazyLock::new(|| names(include_str!("stock/third_party.txt")));

fn names(list: &'static str) -> HashSet<&'static str> {
    list.lines()
        .filter(|line| !line.starts_with('#'))
        .flat_map(str::split_whitespace)
        .collect()
}

/// Whether a top-level module is of the standard library or of a well-known package.
pub(super) fn is_module(name: &str, version: Version) -> bool {
    let standard = if version.0 == 2 { &PYTHON_2 } else { &PYTHON_3 };
    standard.contains(name) || THIRD_PARTY.contains(name)
}

/// Whether a top-level folder is the interpreter's or a package's. Those of metadata and of native
/// libraries have a dot in their names, as in `numpy.libs` and `idna-3.7.dist-info`.
pub(super) fn is_folder(name: &str) -> bool {
    THIRD_PARTY.contains(name) || name.trim_start_matches('.').contains('.')
}

/// Whether a script is PyInstaller's bootstrap or one of its runtime hooks.
pub(super) fn is_script(name: &str) -> bool {
    ["pyiboot", "pyi_", "_pyi_"]
        .iter()
        .any(|prefix| name.starts_with(prefix))
}

/// Whether a top-level file is the interpreter's, though not named as a shared library is.
pub(super) fn is_file(name: &str) -> bool {
    matches!(name, "base_library.zip" | "Python" | "Python3" | ".Python")
        || name.ends_with(".manifest")
}
