//! Telling a program's own code from the runtime that was linked into it, which unrelated programs
//! share. A runtime is one module, and one line in the list below.

mod go;

use super::Image;

/// What a program's author wrote. All of these are slices of its file.
#[derive(Default)]
pub(super) struct Own<'a> {
    pub(super) functions: Vec<&'a [u8]>,
    /// The strings that those functions use, and their names.
    pub(super) strings: Vec<&'a [u8]>,
    /// The names of the library functions that they call.
    pub(super) calls: Vec<&'a [u8]>,
}

/// A runtime that was recognised.
pub(super) struct Runtime<'a> {
    pub(super) name: &'static str,
    /// `None` where it cannot be told from the program.
    pub(super) own: Option<Own<'a>>,
}

/// `None` for a program without this runtime. Nearly all are, so that is told quickly.
type Find = for<'a> fn(&Image<'a>) -> Option<Runtime<'a>>;

const RUNTIMES: &[Find] = &[go::find];

pub(super) fn find<'a>(image: &Image<'a>) -> Option<Runtime<'a>> {
    RUNTIMES.iter().find_map(|find| find(image))
}
