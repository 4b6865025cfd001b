use std::path::PathBuf;

use crate::cli::{Console, Status};
use crate::render::Format;
use crate::series::{AlertsOptions, deliver_alerts};
use crate::{Context, Error, Result};

/// Detect series that surge, drop, stop, are new or have returned
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  malcast alerts counts.csv --last 8\n  malcast alerts --by family --fail-on-alert\n  malcast alerts --by family --state told.json --format text"
)]
pub(in crate::cli) struct Alerts {
    /// A table of counts, a feed export or a log [default: the store]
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
            return Err(Error::Usage("--format prometheus cannot be used with --state, because the metrics list every current alert".into()));
        }
        deliver_alerts(self.file.into(), &self.options, context, |outcome| {
            let status = console.show(&outcome)?;
            let fails = self.fail_on_alert && !outcome.value.alerts.is_empty();
            Ok(if fails { Status::Alerts } else { status })
        })
    }
}
