//! What the cells of one row say was seen.

use malcast_table::{Row, is_missing, is_total, quoted};

use super::layout::Layout;
use crate::{Hashes, Kind, Subject};

/// Why a row is no sighting.
pub(super) enum Fault {
    Skipped(&'static str),
    Unreadable(String),
}

/// A spreadsheet that opens abuse.ch's `"a", "b"` keeps the quotes as part of each value.
#[inline]
pub(super) fn unquoted(text: &str) -> &str {
    let inner = text
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    inner.unwrap_or(text)
}

/// A column's value, if the row has one.
#[inline]
pub(super) fn cell(row: &Row, column: Option<usize>) -> Option<&str> {
    let text = unquoted(row.get(column?));
    (!is_missing(text)).then_some(text)
}

/// The sample, where the row has a hash; else its first indicator.
pub(super) fn subject(layout: &Layout, row: &Row) -> Result<Option<Subject>, Fault> {
    let (mut hashes, mut unread) = (Hashes::default(), None);
    for text in layout
        .hashes
        .iter()
        .filter_map(|&column| cell(row, Some(column)))
    {
        if !hashes.add(text) {
            unread = unread.or(Some(text));
        }
    }
    if hashes.is_empty() && layout.indicators.is_empty() {
        hashes = Hashes::of(cell(row, layout.id));
    }
    if !hashes.is_empty() {
        return Ok(Some(Subject::Hashed(hashes)));
    }
    if let Some(text) = unread {
        return Err(Fault::Unreadable(format!(
            "{} is not an MD5, SHA-1 or SHA-256 hash in hex",
            quoted(text)
        )));
    }
    let mut indicators = layout
        .indicators
        .iter()
        .filter_map(|&(column, kind)| Some((cell(row, Some(column))?, kind)));
    let Some((text, kind)) = indicators.next() else {
        return Ok(None);
    };
    let declared = cell(row, layout.indicator_type)
        .map(str::parse::<Kind>)
        .transpose()
        .map_err(|_| Fault::Skipped("indicators other than hashes, URLs, domains and addresses"))?;
    let with_port = cell(row, layout.port).and_then(|port| {
        Some(std::net::SocketAddr::new(
            text.parse().ok()?,
            port.trim_end_matches(".0").parse().ok()?,
        ))
    });
    let subject = Subject::parse(
        with_port
            .map(|socket| socket.to_string())
            .as_deref()
            .unwrap_or(text),
        kind.or(declared),
    );
    subject.map(Some).ok_or_else(|| {
        Fault::Unreadable(format!(
            "{} is not a hash, URL, domain or address",
            quoted(text)
        ))
    })
}

/// Spreadsheets end in a row that sums the others.
pub(super) fn is_totals(row: &Row) -> bool {
    row.cells()
        .find(|cell| !cell.is_empty())
        .is_some_and(is_total)
}
