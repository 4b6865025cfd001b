use std::path::PathBuf;

use crate::cli::{Console, Status};
use crate::render::Format;
use crate::series::{AlertsOptions, tell_alerts};
use crate::{Context, Error, Result};

/// Name the series that surge, drop, are new, have returned or have stopped
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  malcast alerts counts.csv --last 8\n  malcast alerts --by family --fail-on-alert\n  malcast alerts --by family --state told.json --format text"
)]
pub(in crate::cli) struct Alerts {
    /// Counts, long or wide, or a feed [default: the store]
    file: Option<PathBuf>,
    /// Exit with status 3 if there is an alert
    #[arg(long)]
    fail_on_alert: bool,
    #[command(flatten)]
    options: AlertsOptions,
}

impl Alerts {
    pub(super) fn run(self, context: &Context, console: &Console) -> Result<Status> {
        if console.format() == Format::Prometheus && self.options.state.is_some() {
            return Err(Error::Usage("metrics list every alert for as long as it lasts, so --format prometheus does not go with --state".into()));
        }
        tell_alerts(self.file.into(), &self.options, context, |outcome| {
            let status = console.show(&outcome)?;
            let fails = self.fail_on_alert && !outcome.value.alerts.is_empty();
            Ok(if fails { Status::Alerts } else { status })
        })
    }
}
