mod damage;
mod discovery;
mod executables;
mod fixtures;
mod headers;
mod inspection;
mod listings;
mod parts;
mod strings;
mod traces;

use malcast_samples::{Error, Handle, Piece, Sample, Tokens, Wanted};

fn try_read(name: &str, bytes: impl Into<Vec<u8>>) -> Result<Sample, Error> {
    named(name, bytes).load(Wanted::all() - Wanted::RUNTIME)
}

fn read(name: &str, bytes: impl Into<Vec<u8>>) -> Sample {
    try_read(name, bytes).unwrap()
}

/// Each stretch of a sample's bytes without a gap, with its offset.
fn runs_of(handle: &Handle) -> Vec<(u64, Vec<u8>)> {
    let mut runs = vec![(0, Vec::new())];
    let mut take = |piece: Piece<'_>| match piece {
        Piece::Bytes(bytes) => runs.last_mut().unwrap().1.extend(bytes),
        Piece::Gap { resume } => runs.push((resume, Vec::new())),
    };
    handle.stream_bytes(&mut take).unwrap();
    runs.retain(|(_, run)| !run.is_empty());
    runs
}

fn content(handle: &Handle) -> Vec<u8> {
    runs_of(handle)
        .into_iter()
        .flat_map(|(_, run)| run)
        .collect()
}

fn named(name: &str, bytes: impl Into<Vec<u8>>) -> Handle {
    Handle::from_bytes(name, bytes.into(), None)
}

/// Tokens as text, with `|` for a break.
fn spelled(tokens: &Option<Tokens>) -> String {
    let names = tokens.as_ref().unwrap().names();
    names
        .map(|name| name.unwrap_or("|"))
        .collect::<Vec<_>>()
        .join(" ")
}

/// Imports as `library:function`.
fn imports(sample: &Sample) -> Vec<String> {
    let entries = sample.imports.as_ref().unwrap().entries().iter();
    entries
        .map(|one| format!("{}:{}", one.library, one.function))
        .collect()
}

/// Text as Windows PowerShell saves it.
fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}
