//! The back-references of LZ77 compressors.

use crate::Error;

/// Appends `length` bytes from `distance` bytes back. The two may overlap.
pub(crate) fn repeat(output: &mut Vec<u8>, distance: usize, length: usize) -> Result<(), Error> {
    let start = output.len().checked_sub(distance).filter(|_| distance > 0);
    let start = start.ok_or_else(|| Error::damaged("a match lies outside the data"))?;
    let end = output.len() + length;
    while output.len() < end {
        let step = (output.len() - start).min(end - output.len());
        output.extend_from_within(start..start + step);
    }
    Ok(())
}
