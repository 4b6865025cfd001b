//! The table that `counts` writes. It states what is known of the collection, and so gives the
//! same panel as the sightings that it was made from.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use malcast_feeds::Kind;
use malcast_forecast::{Break, Change, Panel, Role, Series, TOTAL};
use malcast_store::Covered;
use malcast_table::{Quantity, Row, Table, is_missing, same_name};

use super::ReadOptions;
use super::periods::marked_periods;
use super::roles::without_kind;
use super::sheet::Sheet;
use crate::coverage::{commonest_kind, covered_panel, kind_name};
use crate::{Error, Result};

/// The columns that such a table has, among others.
const COLUMNS: [&str; 6] = ["series", "period", "count", "partial", "role", "kind"];

/// The places of an export's columns.
pub(super) struct Export {
    series: usize,
    count: usize,
    role: usize,
    kind: usize,
}

impl Export {
    /// `None` for any other table.
    pub fn of(header: &Row) -> Option<Self> {
        let find = |name| header.cells().position(|cell| same_name(cell, name));
        let [series, period, count, partial, role, kind] = COLUMNS.map(find);
        period.and(partial)?;
        Some(Self {
            series: series?,
            count: count?,
            role: role?,
            kind: kind?,
        })
    }

    pub fn read(
        &self,
        table: &Table,
        options: &ReadOptions,
        warnings: &mut Vec<String>,
    ) -> Result<Panel> {
        let kinds = match options.kinds.is_empty() {
            true => Vec::from_iter(commonest_kind(&self.kinds_present(table)?, warnings)),
            false => options.kinds.clone(),
        };
        let table = self.rows_of(table, &kinds)?;
        let sheet = Sheet::read(&table, Quantity::Counts, options, warnings)?;
        let roles = self.roles(&table)?;
        let covered = |period: usize| {
            let is_counted = sheet
                .series
                .iter()
                .any(|(_, counts)| counts[period].is_some());
            match (is_counted, sheet.partial.contains(&period)) {
                (false, _) => Covered::Not,
                (true, true) => Covered::Partly,
                (true, false) => Covered::Wholly,
            }
        };
        let covered: Vec<_> = (0..sheet.panel.periods).map(covered).collect();
        let to_series = |(name, counts): (String, _)| Series {
            days: Vec::new(),
            role: roles[&name[..]],
            name,
            kind: kind_name(&kinds).map(str::to_owned),
            counts,
        };
        let series = sheet.series.into_iter().map(to_series).collect();
        let calendar = sheet.panel.calendar;
        let mut panel =
            covered_panel(calendar, &covered, series)?.ok_or(malcast_forecast::Error::Empty)?;
        let provisional = marked_periods(&table, &sheet.row_periods, "provisional")?;
        panel.provisional = provisional
            .into_iter()
            .map(|period| calendar.period(period))
            .collect();
        for (name, change) in [("joined", Change::Joined), ("left", Change::Left)] {
            let sources = self.sources_in(&table, &sheet.row_periods, name);
            let to_break = |((period, source), series): ((usize, &str), BTreeSet<&str>)| Break {
                period: calendar.period(period),
                source: source.to_owned(),
                change,
                series: series.into_iter().map(str::to_owned).collect(),
            };
            panel.breaks.extend(sources.into_iter().map(to_break));
        }
        panel.breaks.sort_by_key(|event| event.period);
        let counted = table
            .header
            .cells()
            .position(|name| same_name(name, "counted"));
        let counted = counted
            .zip(table.rows.first())
            .map(|(column, row)| row.get(column));
        panel.counted = counted
            .filter(|counted| !counted.is_empty())
            .map(str::to_owned);
        Ok(panel)
    }

    fn kind_of(&self, row: &Row) -> Option<Kind> {
        row.get(self.kind).parse().ok()
    }

    /// The kinds that have rows, each with its total.
    fn kinds_present(&self, table: &Table) -> Result<Vec<(Kind, u64)>> {
        let counts = table.numbers(&[self.count], Quantity::Counts)?.remove(0);
        let mut totals: BTreeMap<Kind, f64> = BTreeMap::new();
        for (row, count) in table.rows.iter().zip(counts) {
            if let Some(kind) = self.kind_of(row) {
                *totals.entry(kind).or_default() += count.max(0.0);
            }
        }
        Ok(totals
            .into_iter()
            .map(|(kind, total)| (kind, total as u64))
            .collect())
    }

    /// The rows of some kinds, or all rows for none, without the kind in their series' names.
    fn rows_of(&self, table: &Table, kinds: &[Kind]) -> Result<Table> {
        let is_wanted = |row: &&Row| {
            kinds.is_empty() || self.kind_of(row).is_some_and(|kind| kinds.contains(&kind))
        };
        let renamed = |row: &Row| {
            let cells = row
                .cells()
                .enumerate()
                .map(|(column, cell)| match column == self.series {
                    true => without_kind(cell, row.get(self.kind)),
                    false => cell,
                });
            Row::new(row.line(), cells)
        };
        let rows: Vec<_> = table.rows.iter().filter(is_wanted).map(renamed).collect();
        if rows.is_empty() && !table.rows.is_empty() {
            return Err(Error::Input(format!(
                "no row of {} matches --kind",
                table.name
            )));
        }
        Ok(table.with_rows(rows))
    }

    fn roles<'a>(&self, table: &'a Table) -> Result<HashMap<&'a str, Role>> {
        let role = |row: &'a Row| {
            let cell = row.get(self.role);
            let stated = Role::ALL
                .into_iter()
                .find(|role| same_name(cell, role.name()));
            let role = stated.or(is_missing(cell).then_some(Role::Ordinary));
            let fault = || table.fault(row, self.role, "is not ordinary, total or unlabelled");
            Ok((row.get(self.series), role.ok_or_else(fault)?))
        };
        table.rows.iter().map(role).collect()
    }

    /// Each period and source that a column names, with the series that the source feeds.
    fn sources_in<'a>(
        &self,
        table: &'a Table,
        row_periods: &[usize],
        column: &str,
    ) -> BTreeMap<(usize, &'a str), BTreeSet<&'a str>> {
        let mut sources = BTreeMap::new();
        let Some(column) = table.column(&[column]) else {
            return sources;
        };
        for (row, &period) in table.rows.iter().zip(row_periods) {
            if !is_missing(row.get(column)) {
                let fed = sources.entry((period, row.get(column)));
                fed.or_insert_with(|| BTreeSet::from([TOTAL]))
                    .insert(row.get(self.series));
            }
        }
        sources
    }
}
