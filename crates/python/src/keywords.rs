//! Python's keywords are the program's flags, and the same parser reads them.

use std::any::TypeId;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Arg, ArgAction, Args, Command};
use malcast::families::{Feature, Learner, ReadAs};
use malcast::series::Frequency;
use malcast::{DateOrder, evaluation, families, grams, pages, rules, series, sightings};
use pyo3::prelude::*;

use crate::errors::UsageError;

/// A flag as it is typed; its kind (`switch`, `value` or `list`); the type of a value; the values
/// that there are, if they are few; and its help.
type Flag = (String, &'static str, &'static str, Vec<String>, String);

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
    if let Some(default) = flag.get_default_values().first() {
        help += &format!(" [default: {}]", default.display());
    }
    Some((typed, kind, value_type(flag), choices(flag), help))
}

fn parses<T: 'static>(flag: &Arg) -> bool {
    flag.get_value_parser().type_id() == TypeId::of::<T>()
}

fn value_type(flag: &Arg) -> &'static str {
    type Test = fn(&Arg) -> bool;
    let types: [(Test, _); 10] = [
        (parses::<bool>, "bool"),
        (parses::<PathBuf>, "path"),
        (parses::<usize>, "int"),
        (parses::<NonZeroUsize>, "int"),
        (parses::<u32>, "int"),
        (parses::<u64>, "int"),
        (parses::<f32>, "float"),
        (parses::<f64>, "float"),
        (parses::<jiff::civil::Date>, "date"),
        (parses::<bytesize::ByteSize>, "size"),
    ];
    let found = types.into_iter().find(|(is_parsed, _)| is_parsed(flag));
    found.map_or("str", |(_, name)| name)
}

/// The parser lists only the types that have one spelling for each value.
fn choices(flag: &Arg) -> Vec<String> {
    let names = match () {
        () if parses::<bool>(flag) => Vec::new(),
        () if parses::<Learner>(flag) => Learner::names(),
        () if parses::<Feature>(flag) => Feature::all().into_iter().map(|it| it.name()).collect(),
        () if parses::<ReadAs>(flag) => ReadAs::NAMED.map(|(name, _)| name).into(),
        () if parses::<Frequency>(flag) => Frequency::ALL.map(Frequency::name).into(),
        () if parses::<DateOrder>(flag) => vec!["day-first", "month-first"],
        () => {
            let listed = flag.get_possible_values();
            return listed.iter().map(|it| it.get_name().to_owned()).collect();
        }
    };
    names.into_iter().map(str::to_owned).collect()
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
