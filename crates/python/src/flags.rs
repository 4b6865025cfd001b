//! Python's keywords are the program's flags, and the same parser reads them.

use std::ffi::OsString;

use clap::{Arg, ArgAction, Args, Command};
use malcast::{evaluation, families, grams, pages, rules, series, sightings};
use pyo3::prelude::*;

use crate::errors::UsageError;

/// A flag as it is typed, its kind (`switch`, `value` or `list`), and its help.
type Flag = (String, &'static str, String);

/// The flags of a command.
#[pyfunction]
pub(crate) fn flags_of(command: &str) -> PyResult<Vec<Flag>> {
    let parser = match command {
        "alerts" => parser::<series::AlertsOptions>(),
        "backtest" => parser::<series::BacktestOptions>(),
        "classify" => parser::<families::ClassifyOptions>(),
        "cluster" => parser::<evaluation::ClusterOptions>(),
        "compare" => parser::<families::CompareOptions>(),
        "counts" => parser::<sightings::CountsOptions>(),
        "diagnose" => parser::<series::DiagnoseOptions>(),
        "evaluate" => parser::<evaluation::EvaluateOptions>(),
        "features" => parser::<families::ExportOptions>(),
        "forecast" => parser::<series::ForecastOptions>(),
        "forget" => parser::<sightings::ForgetOptions>(),
        "grams" => parser::<grams::GramsOptions>(),
        "ingest" => parser::<sightings::IngestOptions>(),
        "inspect" => parser::<families::ReadingOptions>(),
        "report" => parser::<pages::ReportOptions>(),
        "rules" => parser::<rules::RulesOptions>(),
        "sightings" => parser::<sightings::SightingsOptions>(),
        "similar" => parser::<families::SimilarOptions>(),
        "update" => parser::<families::UpdateOptions>(),
        "train" => parser::<families::TrainOptions>(),
        _ => return Err(UsageError::new_err(format!("no command {command}"))),
    };
    Ok(parser.get_arguments().filter_map(describe).collect())
}

fn describe(flag: &Arg) -> Option<Flag> {
    let long = flag.get_long().map(|long| format!("--{long}"));
    let typed = long.or_else(|| flag.get_short().map(|short| format!("-{short}")))?;
    let kind = match flag.get_action() {
        ArgAction::SetTrue => "switch",
        ArgAction::Append => "list",
        _ => "value",
    };
    let mut help = flag.get_help().map(ToString::to_string).unwrap_or_default();
    let choices = flag.get_possible_values();
    let choices: Vec<&str> = choices.iter().map(|choice| choice.get_name()).collect();
    if kind != "switch" && !choices.is_empty() {
        help += &format!(" [{}]", choices.join(", "));
    }
    if let Some(default) = flag.get_default_values().first() {
        help += &format!(" [default: {}]", default.display());
    }
    Some((typed, kind, help))
}

/// The options that some flags give.
pub(crate) fn parse<O: Args + Default>(words: &[OsString]) -> malcast::Result<O> {
    if words.is_empty() {
        return Ok(O::default());
    }
    let matches = parser::<O>().try_get_matches_from(words);
    let options = matches.and_then(|matches| O::from_arg_matches(&matches));
    options.map_err(|error| {
        let text = error.to_string();
        let lines = text.lines().take_while(|line| !line.starts_with("Usage:"));
        let words: Vec<&str> = lines.flat_map(str::split_whitespace).skip(1).collect();
        malcast::Error::Usage(words.join(" "))
    })
}

fn parser<O: Args>() -> Command {
    let bare = Command::new("malcast").no_binary_name(true);
    O::augment_args(bare.disable_help_flag(true))
}
