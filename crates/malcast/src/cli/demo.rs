//! The whole way through, on generated data.

use std::path::PathBuf;

use clap::Parser;

use super::{Arguments, Console, Status};
use crate::render::printable;
use crate::{Context, Error, Result};

/// What each step shows, and its command, which is run exactly as it is printed.
const STEPS: [(&str, &str); 9] = [
    (
        "Learn the families from labelled samples.",
        "train samples --benign benign -o families.model",
    ),
    (
        "Keep the sightings of a feed export.",
        "ingest feed.csv --db sightings.db",
    ),
    (
        "Name the new samples, and keep the verdicts too. Four are of a family that the model lacks.",
        "classify families.model queue --record --seen 2025-12-30 --db sightings.db --html triage.html",
    ),
    ("Look for new families among them.", "cluster queue"),
    (
        "Write a YARA rule for each family.",
        "rules samples --benign benign -o families.yar",
    ),
    (
        "See how far the verdicts can be trusted.",
        "evaluate samples --html evaluation.html",
    ),
    (
        "Forecast the next four weeks.",
        "forecast --db sightings.db --by family --horizon 4",
    ),
    (
        "See what is surging, new or gone.",
        "alerts --db sightings.db --by family --last 4",
    ),
    (
        "Put it on one page.",
        "report --db sightings.db --by family -o report.html",
    ),
];

/// Run every step on generated, harmless data
#[derive(clap::Args)]
#[command(after_help = "Example:\n  malcast demo -o another-demo")]
pub(super) struct Demo {
    /// The folder for the data and the results
    #[arg(short, long, value_name = "DIR", default_value = "malcast-demo")]
    output: PathBuf,
}

impl Demo {
    pub(super) fn run(self, context: &Context, console: &Console) -> Result<Status> {
        crate::demo::generate(&self.output)?;
        std::env::set_current_dir(&self.output).map_err(Error::file(&self.output))?;
        let folder = self.output.to_string_lossy();
        let folder = printable(&folder);
        let say = |text: String| console.print(&mut |out| writeln!(out, "{text}"));
        say(format!(
            "# All of this data is generated and inert.\n$ cd {folder}"
        ))?;
        for (purpose, line) in STEPS {
            say(format!("\n# {purpose}\n$ malcast {line}"))?;
            let words = ["malcast"].into_iter().chain(line.split(' '));
            let step = Arguments::try_parse_from(words)
                .map_err(|error| Error::Usage(error.to_string()))?;
            step.command.run(context, console)?;
        }
        say(format!(
            "\n# Open report.html, triage.html and evaluation.html in {folder}."
        ))?;
        Ok(Status::Done)
    }
}
