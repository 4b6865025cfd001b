//! The columns of hosts, counts and keys, any of which makes a table a log.

use std::net::IpAddr;

use malcast_table::is_number;

use super::ReadOptions;
use super::column_names::{COUNTS, HOSTS, USERS, WEAK_COUNTS};
use super::header::Header;
use super::layout::Layout;

/// A column with this share of internal addresses lists hosts. A list of indicators has strays.
const INTERNAL_SHARE: f64 = 0.1;

impl Layout {
    pub(super) fn find_log_columns(
        &mut self,
        header: &Header<'_>,
        options: &ReadOptions,
    ) -> Result<(), String> {
        let is_free = |column: &usize| {
            let is_indicator = self.indicators.contains(&(*column, None));
            !is_indicator && ![self.date, self.label].contains(&Some(*column))
        };
        let is_internal = |&column: &usize| header.share(column, is_internal) >= INTERNAL_SHARE;
        let internal: Vec<_> = header
            .columns()
            .filter(is_free)
            .filter(is_internal)
            .collect();
        let mut hosts = (header.each(HOSTS).chain(header.each_nested(HOSTS)))
            .chain(internal.iter().copied())
            .chain(header.each(USERS).chain(header.each_nested(USERS)));
        let host = hosts.find(is_free);
        let is_numeric = |column: &usize| is_free(column) && header.share(*column, is_number) > 0.5;
        let count = header.each(COUNTS).chain(header.each_nested(&COUNTS[..1]));
        let numbers_of = header
            .columns()
            .filter(|&at| header.key(at).starts_with("numberof"));
        let weak = (header.each(WEAK_COUNTS).chain(numbers_of)).filter(|_| !self.has_subject());
        let count = count.chain(weak).find(is_numeric);
        self.host = header
            .given("--host-column", options.host_column.as_deref())?
            .or(host);
        self.key = header.given("--key-column", options.key_column.as_deref())?;
        self.count = match options.count_column.as_deref() {
            Some("none") => None,
            name => header.given("--count-column", name)?.or(count),
        };
        self.indicators
            .retain(|(column, _)| !internal.contains(column) && Some(*column) != self.host);
        Ok(())
    }
}

/// Whether a value is an address that only a private network uses.
fn is_internal(value: &str) -> bool {
    match value.parse() {
        Ok(IpAddr::V4(address)) => address.is_private() || address.is_link_local(),
        Ok(IpAddr::V6(address)) => address.is_unique_local() || address.is_unicast_link_local(),
        Err(_) => false,
    }
}
