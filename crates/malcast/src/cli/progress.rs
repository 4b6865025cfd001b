//! The progress bar, and Ctrl-C.

use std::io::{self, IsTerminal};
use std::sync::{Arc, RwLock};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::Status;
use crate::{Event, Progress};

/// How long an interrupted job has to tidy up. One that waits for input never notices.
const GRACE: Duration = Duration::from_millis(300);
/// It gets so many more of those while it has an output half written.
const EXTENSIONS: usize = 30;

/// The bar of the current stage, drawn on standard error if that is a terminal.
pub(super) struct Bar(Option<Arc<RwLock<ProgressBar>>>);

impl Bar {
    pub(super) fn new(wanted: bool) -> Self {
        let shown = wanted && io::stderr().is_terminal();
        Self(shown.then(|| Arc::new(RwLock::new(ProgressBar::hidden()))))
    }

    pub(super) fn progress(&self) -> Progress {
        let Some(current) = self.0.clone() else {
            return Progress::default();
        };
        Progress::new(move |event| match event {
            Event::Stage { name, steps } => {
                let mut bar = current.write().expect("no holder of the lock panics");
                bar.finish_and_clear();
                *bar = stage_bar(name, steps);
            }
            Event::Advance(steps) => current
                .read()
                .expect("no holder of the lock panics")
                .inc(steps),
        })
    }

    pub(super) fn clear(&self) {
        if let Some(current) = &self.0 {
            current
                .read()
                .expect("no holder of the lock panics")
                .finish_and_clear();
        }
    }
}

fn stage_bar(name: &str, steps: u64) -> ProgressBar {
    let template = match steps {
        0 => "{msg} {spinner} {elapsed}",
        _ => "{msg} {bar:30} {percent}%, {eta} left",
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let bar = ProgressBar::new(steps)
        .with_style(style)
        .with_message(crate::render::printable(name).into_owned());
    bar.enable_steady_tick(Duration::from_millis(200));
    bar
}

/// Makes Ctrl-C cancel the job, so that it removes its temporary files on the way out.
pub(super) fn cancel_on_interrupt(progress: &Progress) {
    let progress = progress.clone();
    // This fails only where a host program has a handler already, which then stays in charge.
    ctrlc::set_handler(move || {
        progress.cancel();
        for _ in 0..=EXTENSIONS {
            std::thread::sleep(GRACE);
            if !malcast_source::is_drafting() {
                break;
            }
        }
        std::process::exit(Status::Interrupted as i32);
    })
    .ok();
}
