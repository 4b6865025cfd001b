//! What a sample shows, whichever kind of file it came from.

pub(crate) mod bytes;
pub(crate) mod imphash;
pub(crate) mod imports;
pub(crate) mod marks;
pub(crate) mod strings;
pub(crate) mod structure;
pub(crate) mod tokens;
