//! Which of two views a trace has, where only the look of its tokens tells.

use std::sync::Arc;

use malcast_samples::{Handle, Kind, Wanted};

use super::View;
use crate::features::Vocabulary;
use crate::reading::Reading;

/// What a trace may hold, unless its reader was told which.
const EITHER: Wanted = Wanted::OPCODES.union(Wanted::CALLS);

/// Reads a sample. If it is a trace whose tokens a model knows better under the other view, it is
/// given that view. `vocabulary` gives the model's tokens in each view that it has.
pub(crate) fn reassign_trace<'a, E>(
    handle: &Handle,
    read: impl FnOnce(Wanted) -> Result<Reading, E>,
    vocabulary: impl Fn(View) -> Option<&'a Vocabulary>,
) -> Result<Reading, E> {
    let is_open = handle.views().contains(EITHER);
    let mut reading = read(if is_open { EITHER } else { Wanted::empty() })?;
    let (seen, other) = if reading.has(View::Opcodes) {
        (View::Opcodes, View::Calls)
    } else {
        (View::Calls, View::Opcodes)
    };
    let names = reading.tokens(seen).map(|tokens| tokens.vocabulary());
    let known = |view| {
        let vocabulary = vocabulary(view)?;
        let names = names.into_iter().flatten();
        Some(names.filter_map(|name| vocabulary.number(name)).count())
    };
    if is_open && reading.sample.kind == Kind::Trace && known(other) > known(seen) {
        let sample = Arc::make_mut(&mut reading.sample);
        std::mem::swap(&mut sample.opcodes, &mut sample.calls);
    }
    Ok(reading)
}
