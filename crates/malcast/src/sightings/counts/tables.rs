//! Counts as tables, for people and for programs.

use std::io::{self, Write};

use jiff::civil::Date;
use malcast_series::GridSeries;
use malcast_store::{Count, Covered};
use malcast_table::guard_formula;

use super::rows::{Block, CountRow, Counts};
use crate::render::write_csv;
use crate::{Cell, Table, Tabular, row};

const COLUMNS: [&str; 10] = [
    "series",
    "period",
    "count",
    "partial",
    "role",
    "kind",
    "provisional",
    "joined",
    "left",
    "counted",
];
/// The periods that people see of several series; the other formats have all.
const SHOWN_PERIODS: usize = 6;

impl Block {
    fn what_is_counted(&self) -> String {
        let what = match self.counted {
            Count::Events => "events, including repeats of the same sample or host",
            Count::Hosts => "distinct hosts in each period",
            Count::Variants => "new variants",
            Count::Sightings | Count::Auto => "first sightings, each sample or indicator once",
        };
        match &self.zone {
            None => format!("These are {what}."),
            Some(zone) => format!("These are {what}. Days are in the time zone {zone}."),
        }
    }

    /// A row for each period of a lone series; else a row for each series, with its last periods.
    fn display(&self) -> Table {
        if let [only] = &self.series[..] {
            let rows = self
                .rows(only)
                .map(|row| row![row.period, row.count, row.partial.then_some("partial")]);
            return Table::new(["period", "count", ""], rows)
                .titled(&only.name)
                .noting(self.what_is_counted());
        }
        let skipped = self.periods.len().saturating_sub(SHOWN_PERIODS);
        let shown = &self.periods[skipped..];
        let heading = |(period, covered): &(Date, Covered)| {
            format!(
                "{period}{}",
                if *covered == Covered::Wholly { "" } else { "*" }
            )
        };
        let cells = |series: &GridSeries| {
            let recent = self
                .rows(series)
                .skip(skipped)
                .map(|row| Cell::from(row.count));
            // A host that comes in two periods is one host, so their sum says nothing.
            let total = (self.counted != Count::Hosts).then(|| series.counts.iter().sum::<u64>());
            row![&series.name, total]
                .into_iter()
                .chain(recent)
                .collect()
        };
        let columns = ["series".to_owned(), "total".to_owned()]
            .into_iter()
            .chain(shown.iter().map(heading));
        let mut table =
            Table::new(columns, self.series.iter().map(cells)).noting(self.what_is_counted());
        if shown.iter().any(|(_, covered)| *covered != Covered::Wholly) {
            table = table.noting("* A partial period.");
        }
        if skipped > 0 {
            let totals = match self.counted {
                Count::Hosts => String::new(),
                _ => format!("Totals are from {}; ", self.periods[0].0),
            };
            table = table.noting(format!("{totals}--format csv gives every period."));
        }
        table
    }
}

impl CountRow<'_> {
    fn cells(self) -> Vec<Cell> {
        row![
            self.series,
            self.period,
            self.count,
            self.partial,
            self.role.name(),
            self.kind,
            self.provisional,
            self.joined,
            self.left,
            self.counted.name()
        ]
    }
}

impl Tabular for Counts {
    fn table(&self) -> Table {
        Table::new(COLUMNS, self.rows().map(CountRow::cells))
    }

    /// Making the cells of many series would take longer than counting them, so rows that need no
    /// quotes are written as they come.
    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let is_plain = |text: &str| {
            guard_formula(text) == text && !text.contains([',', ';', '"', '\t', '\r', '\n'])
        };
        let is_block_plain = |block: &Block| {
            block.breaks.is_empty() && block.series.iter().all(|series| is_plain(&series.name))
        };
        if !self.0.iter().all(is_block_plain) {
            return write_csv(out, &self.table());
        }
        writeln!(out, "{}", COLUMNS.join(","))?;
        let (mut text, mut digits) = (String::new(), itoa::Buffer::new());
        for block in &self.0 {
            let days: Vec<_> = block
                .periods
                .iter()
                .map(|(day, _)| format!(",{day},"))
                .collect();
            for series in &block.series {
                let about = format!(
                    ",{},{},",
                    series.role.name(),
                    block.kind.unwrap_or_default()
                );
                let end = format!(",,,{}\n", block.counted.name());
                let word = |flag| if flag { "true" } else { "false" };
                text.clear();
                for (row, day) in block.rows(series).zip(&days) {
                    let count = row.count.map_or("", |count| digits.format(count));
                    text.extend([
                        row.series,
                        day,
                        count,
                        ",",
                        word(row.partial),
                        &about,
                        word(row.provisional),
                        &end,
                    ]);
                }
                out.write_all(text.as_bytes())?;
            }
        }
        Ok(())
    }

    fn display(&self) -> Vec<Table> {
        self.0.iter().map(Block::display).collect()
    }
}
