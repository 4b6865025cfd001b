//! Results as HTML pages.

mod report;
mod scope;
mod triage;

use std::path::{Path, PathBuf};

pub use malcast_report::{Report, Scope};
pub use report::{ReportOptions, report};
pub(crate) use triage::TriageDraft;

use crate::{Context, Outcome, Output, OutputKind, Result};

/// Writes the page of a [`report`]. It replaces only an empty file or an earlier page.
pub fn write_report(path: &Path, report: &Report) -> Result<()> {
    let page = Output::claim(path, OutputKind::Page, false, None::<&str>)?;
    page.write_text(&malcast_report::report_page(report)?)
}

/// Makes the [`report`] on a file or else on the store, and writes its page.
pub fn report_to(
    file: Option<PathBuf>,
    page: &Path,
    options: &ReportOptions,
    context: &Context,
) -> Result<Outcome<Report>> {
    let inputs = file.iter().chain(options.inputs());
    let page = Output::claim(page, OutputKind::Page, options.force, inputs)?;
    let outcome = report(file.into(), options, context)?;
    page.write_text(&malcast_report::report_page(&outcome.value)?)?;
    Ok(outcome)
}
