//! MISP: events, the replies to attribute searches, the CSV export and feed folders.

mod csv;
mod event;
mod json;
mod naming;
mod subjects;
mod write;

pub(super) use csv::{is_export, is_hash_index, read_export, skip_hash_index};
pub(super) use event::Searched;
pub(super) use json::{is_misp, keys_under, read};
pub(super) use naming::{comment_as_tag, galaxy_family, is_in_title, report_naming};
