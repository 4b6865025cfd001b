//! Rules as rows.

use super::{FamilyRule, Rules};
use crate::{Cell, Table, Tabular, row};

impl Tabular for Rules {
    fn table(&self) -> Table {
        let columns = [
            "family",
            "rule",
            "samples",
            "strings",
            "threshold",
            "coverage",
            "false_hits",
            "set_aside_coverage",
            "set_aside_false_hits",
            "reason",
            "unpacked",
        ];
        let cells = |family: &FamilyRule| {
            let rule = family.rule.as_ref();
            row![
                &family.family,
                rule.map(|rule| &rule.name),
                family.samples,
                rule.map(|rule| rule.strings.len()),
                rule.map(|rule| rule.threshold),
                rule.map(|rule| rule.measured.coverage()),
                rule.map(|rule| rule.measured.false_hits),
                rule.map(|rule| rule.set_aside.coverage()),
                rule.map(|rule| rule.set_aside.false_hits),
                family.reason.as_ref().map(ToString::to_string),
                family.unpacked,
            ]
        };
        Table::new(columns, self.families.iter().map(cells))
    }

    fn display(&self) -> Vec<Table> {
        let of = |part: usize, whole: usize| Cell::Figure(format!("{part} of {whole}"));
        let written = self.families.iter().filter_map(|family| {
            let rule = family.rule.as_ref()?;
            Some(row![
                &family.family,
                of(rule.threshold, rule.strings.len()),
                of(rule.measured.matched, rule.measured.samples),
                Cell::percent(rule.set_aside.coverage(), 0),
                of(rule.set_aside.false_hits, rule.set_aside.other_samples),
            ])
        });
        let columns = [
            "family",
            "strings needed",
            "matches",
            "trial coverage",
            "trial false hits",
        ];
        let note = "Trials are rules made without a third of the samples, and tried on that third.";
        let unpacked = self
            .families
            .iter()
            .filter(|it| it.rule.is_some() && it.unpacked > 0);
        let unpacked = unpacked.map(|FamilyRule { family, samples, unpacked, .. }| {
format!("{family}: {unpacked} of its {samples} samples were unpacked, and the rule may match only their unpacked content.")
});
        let mut tables = vec![unpacked.fold(
            Table::new(columns, written).titled("Rules").noting(note),
            Table::noting,
        )];

        let missing = self
            .families
            .iter()
            .filter_map(|family| Some(row![&family.family, family.reason.as_ref()?.to_string()]));
        let missing = Table::new(["family", "reason"], missing).titled("No rule");
        tables.extend((!missing.rows.is_empty()).then_some(missing));
        tables
    }
}
