//! Paths as text, without loss.
//!
//! A byte that is not UTF-8 is spelled `<E9>`, as `less` shows it. A name that holds such a spelling
//! itself gets `<3C>` for its `<`, so that no two paths have the same name.

use std::path::{Path, PathBuf};

/// The name that a path is shown and known under.
pub fn name_of(path: &Path) -> String {
    name_of_bytes(path.as_os_str().as_encoded_bytes())
}

/// The path that [`name_of`] gave this name.
pub fn path_of(name: &str) -> PathBuf {
    let (mut rest, mut bytes) = (name.as_bytes(), Vec::new());
    while let [first, others @ ..] = rest {
        let byte;
        (byte, rest) = spelled(rest).unwrap_or((*first, others));
        bytes.push(byte);
    }
    path_of_bytes(&bytes)
}

/// The same name, with some of its characters spelled as bytes too. Each comes with its offset.
pub fn spell_out(name: &str, is_spelled: impl Fn(usize, char) -> bool) -> String {
    let mut text = String::with_capacity(name.len());
    for (at, letter) in name.char_indices() {
        if is_spelled(at, letter) {
            text.extend(letter.to_string().bytes().map(spelling));
        } else {
            text.push(letter);
        }
    }
    text
}

pub(crate) fn name_of_bytes(bytes: &[u8]) -> String {
    let mut name = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        let text = chunk.valid();
        name += &spell_out(text, |at, _| spelled(&text.as_bytes()[at..]).is_some());
        name.extend(chunk.invalid().iter().copied().map(spelling));
    }
    name
}

fn spelling(byte: u8) -> String {
    format!("<{byte:02X}>")
}

/// The byte that is spelled at the start, and what follows it.
fn spelled(text: &[u8]) -> Option<(u8, &[u8])> {
    let digit = |letter| b"0123456789ABCDEF".iter().position(|own| own == letter);
    match text {
        [b'<', high, low, b'>', rest @ ..] => Some(((digit(high)? << 4 | digit(low)?) as u8, rest)),
        _ => None,
    }
}

/// The path of these bytes.
#[cfg(unix)]
pub fn path_of_bytes(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

/// The path of these bytes.
#[cfg(not(unix))]
pub fn path_of_bytes(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn every_short_path_comes_back_from_its_name() {
        const BYTES: [u8; 8] = *b"<>3CE \xc3\xa9";
        for number in 0..8_usize.pow(5) {
            let bytes: Vec<u8> = (0..5).map(|at| BYTES[number >> (3 * at) & 7]).collect();
            let name = name_of_bytes(&bytes);
            assert_eq!(path_of(&name).as_os_str().as_encoded_bytes(), bytes);
        }
        assert_eq!(name_of_bytes(b"caf\xe9 <b>\xc3\xa9"), "caf<E9> <b>é");
    }
}
