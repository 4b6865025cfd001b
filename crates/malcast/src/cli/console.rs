//! Results go to standard output, and everything else to standard error.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::Path;

use serde::Serialize;

use super::progress::Bar;
use crate::render::{Format, printable};
use crate::{Error, Outcome, Progress, Result, Tabular};

/// The program's exit status.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Done = 0,
    SomeUnreadable = 1,
    Failed = 2,
    Alerts = 3,
    Interrupted = 130,
}

pub(super) struct Console {
    format: Format,
    quiet: bool,
    bar: Bar,
}

impl Console {
    pub(super) fn new(format: Format, quiet: bool) -> Self {
        Self {
            format,
            quiet,
            bar: Bar::new(!quiet),
        }
    }

    pub(super) fn progress(&self) -> Progress {
        self.bar.progress()
    }

    pub(super) fn format(&self) -> Format {
        self.format
    }

    /// Prints a result in the chosen format, then its warnings and unreadable inputs.
    pub(super) fn show<T: Serialize + Tabular>(&self, outcome: &Outcome<T>) -> Result<Status> {
        self.print(&mut |out| outcome.write(self.format, out))?;
        Ok(self.show_warnings(outcome))
    }

    /// Prints a result's warnings and unreadable inputs.
    pub(super) fn show_warnings<T>(&self, outcome: &Outcome<T>) -> Status {
        self.bar.clear();
        for warning in outcome.warnings.iter().filter(|_| !self.quiet) {
            self.print_message("warning", warning);
        }
        for input in &outcome.unreadable {
            self.print_message("unreadable", &input.message);
        }
        if outcome.unreadable.is_empty() {
            Status::Done
        } else {
            Status::SomeUnreadable
        }
    }

    /// Writes to standard output. A reader that has gone away is no error.
    pub(super) fn print(
        &self,
        write: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.print_part(write).map(drop)
    }

    /// As [`print`](Self::print), for a part of the output. It breaks if the reader has gone away.
    pub(super) fn print_part(
        &self,
        write: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>,
    ) -> Result<ControlFlow<()>> {
        self.bar.clear();
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let written = if io::stdout().is_terminal() {
            write_printable(&mut out, write)
        } else {
            write(&mut out)
        };
        match written.and_then(|()| out.flush()) {
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(ControlFlow::Break(())),
            Err(cause) => Err(Error::file(Path::new("standard output"))(cause)),
            Ok(()) => Ok(ControlFlow::Continue(())),
        }
    }

    pub(super) fn fail(&self, error: &Error) -> Status {
        self.print_message("error", &error.to_string());
        Status::Failed
    }

    fn print_message(&self, kind: &str, text: &str) {
        self.bar.clear();
        // There is nowhere to report a failure to write to standard error.
        writeln!(io::stderr(), "{kind}: {}", printable(text)).ok();
    }
}

/// CSV keeps its text exact for programs, but in a terminal no format may steer the screen.
fn write_printable(
    out: &mut dyn Write,
    write: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let mut text = Vec::new();
    write(&mut text)?;
    String::from_utf8_lossy(&text)
        .lines()
        .try_for_each(|line| writeln!(out, "{}", printable(line)))
}
