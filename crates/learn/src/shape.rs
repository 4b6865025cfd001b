//! Checking the parts of a stored model.
//!
//! Each live type has `to_stored`, and `from_stored`, which takes over the stored vectors and gives
//! `None` if an index in them could make prediction panic or loop.

/// The bounds of a model's indices.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Shape {
    pub(crate) columns: usize,
    pub(crate) classes: usize,
}

/// Loads an optional part, which is valid if it is absent.
pub(crate) fn optional<S, T>(
    part: Option<S>,
    load: impl FnOnce(S) -> Option<T>,
) -> Option<Option<T>> {
    part.map_or(Some(None), |part| load(part).map(Some))
}
