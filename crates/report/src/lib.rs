//! Results as self-contained HTML pages, and as [`text`].

pub mod text;

mod evaluation;
mod forecast;
mod layout;
mod triage;

pub use evaluation::evaluation_page;
pub use forecast::{Report, Scope, report_page};
pub use triage::{Triage, triage_page};

/// Whether a file's text is that of a page made here, by any release.
pub fn is_page(text: &str) -> bool {
    text.starts_with("<!doctype html>") && text.contains("<footer class=\"note\">Made by malcast ")
}

/// Why a page could not be made.
#[derive(Debug, thiserror::Error)]
#[error("cannot make the page: {0}")]
pub struct Error(#[from] askama::Error);
