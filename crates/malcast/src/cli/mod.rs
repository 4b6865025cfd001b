//! The `malcast` program: it parses, calls the library and prints.

mod console;
mod demo;
mod evaluation;
mod families;
mod grams;
mod help;
mod manual;
mod progress;
mod report;
mod rules;
mod samples;
mod series;
mod sightings;

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::render::{Format, ONLY_FOR_ALERTS, ONLY_FOR_FILES};
use crate::{Context, Error, Result};
use console::{Console, Status};

/// Names the family of a malware sample, and forecasts how many are coming next
#[derive(Parser)]
#[command(name = "malcast", bin_name = "malcast", version, max_term_width = 100)]
#[command(after_help = "Example:\n  malcast demo")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// How to write the result; text and prometheus are for alerts, and misp and stix for classify
    #[arg(long, global = true, value_enum, default_value_t, help_heading = SHARED)]
    format: Format,
    /// Threads to work on [default: one a core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = SHARED)]
    threads: Option<u16>,
    /// Seed of every random choice
    #[arg(long, global = true, value_name = "N", default_value_t = 0, help_heading = SHARED)]
    seed: u64,
    /// Show no progress and no warnings
    #[arg(long, short, global = true, help_heading = SHARED)]
    quiet: bool,
}

const SHARED: &str = "Options of every command";

#[derive(Subcommand)]
enum Command {
    Demo(demo::Demo),
    #[command(flatten)]
    Families(families::Command),
    #[command(flatten)]
    Evaluation(evaluation::Command),
    #[command(flatten)]
    Grams(grams::Command),
    #[command(flatten)]
    Rules(rules::Command),
    #[command(flatten)]
    Sightings(sightings::Command),
    #[command(flatten)]
    Series(series::Command),
    Report(report::Report),
    #[command(flatten)]
    Manual(manual::Command),
}

impl Command {
    fn run(self, context: &Context, console: &Console) -> Result<Status> {
        let is_alerts = matches!(self, Self::Series(series::Command::Alerts(_)));
        if matches!(console.format(), Format::Text | Format::Prometheus) && !is_alerts {
            return Err(Error::Usage(ONLY_FOR_ALERTS.into()));
        }
        let is_classify = matches!(self, Self::Families(families::Command::Classify(_)));
        if matches!(console.format(), Format::Misp | Format::Stix) && !is_classify {
            return Err(Error::Usage(ONLY_FOR_FILES.into()));
        }
        match self {
            Self::Demo(command) => command.run(context, console),
            Self::Families(command) => command.run(context, console),
            Self::Evaluation(command) => command.run(context, console),
            Self::Grams(command) => command.run(context, console),
            Self::Rules(command) => command.run(context, console),
            Self::Sightings(command) => command.run(context, console),
            Self::Series(command) => command.run(context, console),
            Self::Report(command) => command.run(context, console),
            Self::Manual(command) => command.run(console),
        }
    }
}

/// Runs the program on its arguments, the first being its name, and gives its exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let matches = help::with_short_help(Arguments::command()).try_get_matches_from(arguments);
    let arguments = match matches.and_then(|matches| Arguments::from_arg_matches(&matches)) {
        Ok(arguments) => arguments,
        Err(error) => {
            return match error.print() {
                Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
                    let problem = Error::file("standard output".as_ref())(cause);
                    Console::new(Format::Table, true).fail(&problem) as u8
                }
                _ => error.exit_code() as u8,
            };
        }
    };
    let console = Console::new(arguments.format, arguments.quiet);
    let context = Context {
        seed: arguments.seed,
        progress: console.progress(),
        ..Context::default()
    };
    progress::cancel_on_interrupt(&context.progress);
    let status = crate::thread_pool(arguments.threads.map_or(0, usize::from))
        .and_then(|pool| pool.install(|| arguments.command.run(&context, &console)));
    status.unwrap_or_else(|error| match context.progress.check() {
        Ok(()) => console.fail(&error),
        Err(_) => Status::Interrupted,
    }) as u8
}
