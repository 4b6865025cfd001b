//! Shell completions and manual pages.

use std::path::PathBuf;

use clap::CommandFactory;

use super::{Arguments, Console, Status};
use crate::{Error, Output, OutputKind, Result};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  malcast completions bash > malcast.bash")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Write the manual pages, one for each command
    #[command(after_help = "Example:\n  malcast man -o man1")]
    Man {
        /// The folder to write them in
        #[arg(short, long, value_name = "DIR")]
        output: PathBuf,
        /// Replace files there even if they are not malcast's manual pages
        #[arg(long)]
        force: bool,
    },
}

impl Command {
    pub(super) fn run(self, console: &Console) -> Result<Status> {
        match self {
            Self::Completions { shell } => {
                // The generator panics on a failed write, so it writes to memory.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "malcast", &mut script);
                console.print(&mut |out| out.write_all(&script))?;
            }
            Self::Man { output, force } => {
                std::fs::create_dir_all(&output).map_err(Error::file(&output))?;
                let mut program = Arguments::command().disable_help_subcommand(true);
                program.build();
                for command in program.get_subcommands().chain([&program]) {
                    let page = clap_mangen::Man::new(command.clone());
                    let path = output.join(page.get_filename());
                    Output::claim(&path, OutputKind::ManualPage, force, None::<&str>)?
                        .write(|out| page.render(out))?;
                }
            }
        }
        Ok(Status::Done)
    }
}
