//! Rules as rows.

use super::{FamilyRule, Rule, Rules};
use crate::{Cell, Table, Tabular, row};

/// `None` if none of the family's samples could be set aside.
fn trial_coverage(rule: &Rule) -> Option<f64> {
    (rule.set_aside.samples > 0).then(|| rule.set_aside.coverage())
}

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
            "same_kind_samples",
            "only_unpacked",
            "caution",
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
                rule.and_then(trial_coverage),
                rule.map(|rule| rule.set_aside.false_hits),
                family.reason.as_ref().map(ToString::to_string),
                family.unpacked,
                rule.map(|rule| rule.same_kind_samples),
                rule.map(|rule| rule.only_unpacked),
                rule.map(|rule| rule.cautions().join(" "))
                    .filter(|it| !it.is_empty()),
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
                trial_coverage(rule).map(|share| Cell::percent(share, 0)),
                of(rule.set_aside.false_hits, rule.set_aside.other_samples),
                rule.same_kind_samples,
            ])
        });
        let columns = [
            "family",
            "strings needed",
            "matches",
            "trial coverage",
            "trial false hits",
            "others of its kind",
        ];
        let note = "Trials are rules made without a third of the samples, and tried on that third.";
        let cautions = self.families.iter().flat_map(|family| {
            let cautions = family.rule.iter().flat_map(Rule::cautions);
            cautions.map(|caution| format!("{}: {caution}", family.family))
        });
        let mut tables = vec![cautions.fold(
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
