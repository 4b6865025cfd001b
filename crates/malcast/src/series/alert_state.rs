//! The file of `alerts --state`.

use std::path::{Path, PathBuf};

use malcast_forecast::{AlertState, Frequency};
use serde::{Deserialize, Serialize};

use crate::{Error, Output, OutputKind, Result};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<State> {
    /// The format's version. It comes first, so that the file's start tells what it is.
    malcast_alert_state: u32,
    #[serde(flatten)]
    state: State,
}

/// A state, and where it is kept.
pub(super) struct StateFile {
    pub state: AlertState,
    output: Output,
}

impl StateFile {
    /// Reads a state, or begins one where the file is absent or empty.
    pub fn open<'a>(
        path: &Path,
        frequency: Frequency,
        inputs: impl Iterator<Item = &'a PathBuf>,
    ) -> Result<Self> {
        let output = Output::claim(path, OutputKind::AlertState, false, inputs)?;
        let bytes = match path.is_file() {
            true => std::fs::read(path).map_err(Error::file(path))?,
            false => Vec::new(),
        };
        if bytes.is_empty() {
            return Ok(Self {
                state: AlertState::new(frequency),
                output,
            });
        }
        let refuse = |problem: String| Error::Input(format!("{}: {problem}", path.display()));
        let stored: Stored<AlertState> = serde_json::from_slice(&bytes).map_err(|cause| {
            refuse(format!(
                "this state file is damaged ({cause}); remove it to start again"
            ))
        })?;
        if stored.malcast_alert_state != VERSION {
            return Err(refuse(
                "this state file was written by a later release of malcast; upgrade, or name another file".into(),
            ));
        }
        if stored.state.frequency != frequency {
            let (kept, wanted) = (stored.state.frequency.name(), frequency.name());
            return Err(refuse(format!(
                "this state file is for {kept}s, but the counts are for {wanted}s; give each job its own file"
            )));
        }
        Ok(Self {
            state: stored.state,
            output,
        })
    }

    pub fn save(&self) -> Result<()> {
        let stored = Stored {
            malcast_alert_state: VERSION,
            state: &self.state,
        };
        self.output.write(|out| {
            serde_json::to_writer_pretty(&mut *out, &stored)?;
            writeln!(out)
        })
    }
}
