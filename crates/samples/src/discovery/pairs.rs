//! `X.bytes` beside `X.asm` is one sample, `X`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::{Handle, ReadAs};

/// Joins each pair of listings where its first file stood, as `discover` does among its paths.
pub fn pair_listings(handles: Vec<Handle>) -> Vec<Handle> {
    let mut joined: Vec<Handle> = Vec::with_capacity(handles.len());
    let mut waiting: HashMap<(String, bool), usize> = HashMap::new();
    for handle in handles {
        let Some((stem, is_asm)) = stem(&handle) else {
            joined.push(handle);
            continue;
        };
        let Some(index) = waiting.remove(&(stem.clone(), !is_asm)) else {
            waiting.insert((stem, is_asm), joined.len());
            joined.push(handle);
            continue;
        };
        let first = &mut joined[index];
        let mut files = [first.files[0].clone(), handle.files[0].clone()];
        files.sort_by_key(|file| file.read_as == ReadAs::Asm);
        first.files = files.into();
        if first.below > stem.len() {
            first.below = stem
                .rfind(std::path::is_separator)
                .map_or(0, |mark| mark + 1);
        }
        first.name = stem.into();
    }
    joined
}

/// The file that makes a pair with a listing, if it lies beside it.
pub(super) fn other_listing(path: &Path) -> Option<PathBuf> {
    let other = match path.extension()?.to_str()? {
        "bytes" => "asm",
        "asm" => "bytes",
        _ => return None,
    };
    Some(path.with_extension(other)).filter(|other| other.is_file())
}

/// A listing's name without its extension, and whether it is the `.asm`. Compression is looked
/// through: `X.asm.gz!X.asm` has the stem `X`.
fn stem(handle: &Handle) -> Option<(String, bool)> {
    let is_asm = match handle.files[0].read_as {
        ReadAs::Bytes => false,
        ReadAs::Asm => true,
        _ => return None,
    };
    let unwrapped = handle.name.rsplit_once('!').and_then(|(outer, member)| {
        outer
            .rsplit_once('.')
            .map(|(inner, _)| inner)
            .filter(|inner| inner.ends_with(member))
    });
    let (stem, extension) = unwrapped.unwrap_or(&handle.name).rsplit_once('.')?;
    let expected = if is_asm { "asm" } else { "bytes" };
    extension
        .eq_ignore_ascii_case(expected)
        .then(|| (stem.to_owned(), is_asm))
}
