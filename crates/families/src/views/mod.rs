//! The parts of a sample that are learned separately.
//!
//! A view is one file here, which implements [`Extractor`], and one line in the list below. The
//! rest of the crate knows a view only through that trait.

mod extractor;
mod traces;

use malcast_samples::Handle;
use serde::{Deserialize, Serialize};

pub(crate) use extractor::{Extractor, word_key};
pub(crate) use traces::reassign_trace;

/// Declares each view's module, and gives the view that module's name.
macro_rules! views {
    ($($(#[$condition:meta])? $view:ident: $file:ident,)*) => {
        $($(#[$condition])? mod $file;)*

        /// What a sample either has as a whole or lacks. Each view is learned from the samples
        /// that have it, so that having one is never evidence.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum View {
            $($(#[$condition])? #[doc = concat!("The view `", stringify!($file), "`.")] $view,)*
        }

        impl View {
            /// Every view.
            pub const ALL: &[Self] = &[$($(#[$condition])? Self::$view,)*];

            /// The name that it is shown and stored under.
            pub fn name(self) -> &'static str {
                match self {
                    $($(#[$condition])? Self::$view => stringify!($file),)*
                }
            }

            pub(crate) fn extractor(self) -> &'static dyn Extractor {
                match self {
                    $($(#[$condition])? Self::$view => &$file::$view,)*
                }
            }
        }
    };
}

views! {
    Bytes: bytes,
    Headers: headers,
    Opcodes: opcodes,
    Calls: calls,
    Table: table,
    Summary: summary,
    #[cfg(test)] Urls: urls,
}

impl View {
    /// The views that files can have.
    pub fn of_files() -> impl Iterator<Item = Self> {
        let all = Self::ALL.iter().copied();
        all.filter(|view| !view.extractor().source().is_empty())
    }

    /// Whether a sample may turn out to have it.
    pub(crate) fn may_be_in(self, handle: &Handle) -> bool {
        handle.views().intersects(self.extractor().source())
    }

    /// One of its offsets for people, with the part of the file that it lies in.
    pub(crate) fn location(self, offset: u64, part: Option<&str>) -> String {
        let part = part.map(|part| format!(" of {part}"));
        self.extractor().location(offset) + &part.unwrap_or_default()
    }

    /// Their names, for a message.
    pub(crate) fn list(views: impl IntoIterator<Item = Self>) -> String {
        Vec::from_iter(views.into_iter().map(Self::name)).join(", ")
    }
}
