//! Listings, executables and traces read as samples.
//!
//! [`discover`] turns paths into [`Handle`]s, which are cheap and can be sent to other processes.
//! [`Handle::load`] reads a [`Sample`] with the views that are [`Wanted`], and no others.
//!
//! - `discovery`: folders, archives, lists of samples, and the pairing of listings
//! - `format`: one reader for each kind of file
//! - `parts`: a file taken apart into programs, overlays and padding
//! - `load`: one pass that gives the views of those parts, or of the file as it lies
//! - `view`: what the readers give: bytes, strings, tokens, imports, structure
//! - `inspection`: a file's size, hashes and layers
//! - [`limits`]: how much of one sample is read

mod discovery;
mod entropy;
mod error;
mod format;
mod handle;
mod hashes;
mod inspection;
pub mod limits;
mod load;
mod mask;
mod mnemonics;
mod parts;
mod place;
mod sample;
mod view;

pub use discovery::{
    Found, PathBatch, PipedList, ReadOptions, SampleList, discover, discover_bytes, listed_paths,
    pair_listings,
};
pub use error::Error;
pub use format::ReadAs;
pub use handle::Handle;
pub use inspection::Inspection;
pub use parts::{Part, Parts, Role};
pub use place::Identity;
pub use sample::{Kind, Platform, Sample, Wanted};
pub use view::bytes::Piece;
pub use view::imports::{Import, Imports};
pub use view::marks::{Mark, Marks};
pub use view::strings::{FoundString, Strings};
pub use view::structure::Structure;
pub use view::tokens::Tokens;
