//! `-h` shows the few flags that most people need, and `--help` all of them.

use clap::{Arg, Command};

/// For each command that has many flags, those that `-h` shows beside the required ones.
const USUAL: [(&str, &str); 20] = [
    ("train", "labels benign password"),
    ("classify", "explain only precision html files-from record"),
    ("update", "add family labels remove rename"),
    ("similar", "top"),
    ("compare", "benign model"),
    ("inspect", "password"),
    ("features", "labels model features"),
    ("evaluate", "labels learner split test unseen html"),
    ("cluster", "resolution benign model"),
    ("rules", "labels benign family"),
    ("grams", "n k rank per-family labels"),
    ("ingest", "db source date-column label-column timezone"),
    ("counts", "db every by where count since"),
    ("sightings", "db by series period sources"),
    ("forget", "db"),
    ("forecast", "db every by where horizon top cumulative"),
    ("backtest", "db every by horizon method"),
    ("diagnose", "db every by top"),
    ("alerts", "db every by where state fail-on-alert"),
    ("report", "db every by where horizon top title"),
];

/// The program, with its other flags left to `--help`.
pub(super) fn with_short_help(program: Command) -> Command {
    let program = program.mut_args(|flag| {
        let is_rare = ["threads", "seed"].contains(&name(&flag).as_str());
        flag.hide_short_help(is_rare)
    });
    program.mut_subcommands(|command| {
        let Some((_, usual)) = USUAL.iter().find(|(name, _)| *name == command.get_name()) else {
            return command;
        };
        command.mut_args(|flag| {
            let is_usual = usual.split(' ').any(|usual| usual == name(&flag));
            let is_shown = is_usual || flag.is_positional() || flag.is_required_set();
            flag.hide_short_help(!is_shown)
        })
    })
}

fn name(flag: &Arg) -> String {
    let long = flag.get_long().map(str::to_owned);
    long.or(flag.get_short().map(String::from))
        .unwrap_or_default()
}
