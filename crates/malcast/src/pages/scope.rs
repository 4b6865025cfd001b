//! What a report says of its input, and of the day on which it was made.

use std::path::Path;

use jiff::Timestamp;
use jiff::civil::Date;
use malcast_forecast::Panel;
use malcast_report::Scope;
use malcast_series::{day_of, today};

use crate::series::Input;
use crate::sightings::SeriesOptions;
use crate::{Error, Result};

/// Today in UTC, or the day of `SOURCE_DATE_EPOCH` (reproducible-builds.org) if that is set.
pub(super) fn day_made() -> Result<Date> {
    let Some(text) = std::env::var_os("SOURCE_DATE_EPOCH").filter(|text| !text.is_empty()) else {
        return Ok(today());
    };
    let seconds = text.to_str().and_then(|text| text.parse().ok());
    let seconds = seconds.filter(|&seconds| Timestamp::from_second(seconds).is_ok());
    seconds.map(day_of).ok_or_else(|| {
        Error::Usage(format!(
            "SOURCE_DATE_EPOCH is `{}`, but it is a number of seconds since 1970; correct or unset it",
            text.display()
        ))
    })
}

/// A page is passed on, so it names no folder.
pub(super) fn name_input(input: &Input, options: &SeriesOptions) -> String {
    let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
    match (input, &options.db) {
        (Input::File(path), _) if path == "-" => "standard input".to_owned(),
        (Input::File(path), _) => name(path),
        (Input::Table(table), _) => name(Path::new(&table.name)),
        (Input::Panel(_), _) => "the given counts".to_owned(),
        (Input::Store, Some(path)) => format!("the store {}", name(path)),
        (Input::Store, None) => "the store".to_owned(),
    }
}

pub(super) fn describe(input: String, panel: &Panel, options: &SeriesOptions) -> Scope {
    let choice = options.choice();
    let mut allowed = vec![
        ("the source".to_owned(), options.source.clone()),
        ("the name".to_owned(), options.name.clone()),
        (
            "the kind".to_owned(),
            options
                .kind
                .iter()
                .filter(|it| *it != "all")
                .cloned()
                .collect(),
        ),
        (
            "the naming engine".to_owned(),
            options.naming.engine.iter().cloned().collect(),
        ),
    ];
    for (column, value) in choice.conditions {
        let value = if value.is_empty() {
            "empty".to_owned()
        } else {
            value
        };
        match allowed.iter_mut().find(|(earlier, _)| *earlier == column) {
            Some((_, values)) => values.push(value),
            None => allowed.push((column, vec![value])),
        }
    }
    allowed.retain(|(_, values)| !values.is_empty());
    let filter =
        |(column, values): &(String, Vec<String>)| format!("{column} is {}", values.join(" or "));
    let kind = panel.series.first().and_then(|series| series.kind.clone());
    Scope {
        input,
        sources: panel.sources.clone(),
        kind: kind.filter(|kind| panel.series.iter().all(|it| it.kind.as_ref() == Some(kind))),
        by: choice.by,
        filters: allowed.iter().map(filter).collect(),
        timezone: options.columns.timezone.as_ref().map(ToString::to_string),
    }
}
