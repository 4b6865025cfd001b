//! Paths, compression and archives as named byte streams, within limits.
//!
//! - [`open`] and [`open_bytes`] give the [`Stream`]s of a table or feed, each to be read once.
//! - An [`Entry`] is a file or an archive's member that can be read many times, in any order.
//! - [`mount`] lets a host program serve entries from elsewhere than the disk.
//! - [`name_of`] spells any path as text, and an [`Unreadable`] is an input that was left out.
//! - [`write_whole`] makes a file appear whole or not at all.
//! - [`limits`] states how far an archive may nest and expand.

mod archive;
mod blob;
mod clutter;
mod codec;
mod entry;
mod error;
mod format;
pub mod limits;
mod mount;
mod name;
mod spool;
mod stream;
mod unreadable;
mod whole;

pub use archive::Passwords;
pub use clutter::is_clutter_name;
pub use entry::Entry;
pub use error::Error;
pub use format::{has_signature, starts_like_archive};
pub use mount::{Mount, mount, mounted};
pub use name::{name_of, path_of, path_of_bytes, spell_out};
pub use stream::{Stream, open, open_bytes, peek};
pub use unreadable::{Fault, Unreadable};
pub use whole::{is_drafting, write_whole};
