use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use super::{Console, Status};
use crate::families::{
    ClassifyOptions, Model, PipedList, Verdicts, classify, classify_piped, load_model,
    load_model_for_inference,
};
use crate::render::{Format, ONLY_FOR_FILES, write_csv_rows};
use crate::{Context, Error, Outcome, Result, Tabular};

/// Name each sample's family, or abstain with the verdict `unknown`
#[derive(clap::Args)]
#[command(after_help = "Example:\n  malcast classify families.model queue")]
pub(in crate::cli) struct Arguments {
    /// A model that `train` wrote
    model: PathBuf,
    /// Files, folders and archives, or tables of features if the model was trained on one
    #[arg(value_name = "PATH", required_unless_present = "files_from")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    options: ClassifyOptions,
}

impl Arguments {
    pub(super) fn run(self, context: &Context, console: &Console) -> Result<Status> {
        self.options.page([&self.model])?;
        let is_shared = matches!(console.format(), Format::Misp | Format::Stix);
        if self.options.store.seen.is_some() && !self.options.store.record && !is_shared {
            return Err(Error::Usage(
                "--seen goes with --record, --format misp or --format stix".into(),
            ));
        }
        // Standard input cannot be followed if it holds the model or a sample.
        let reads_stdin = self.paths.iter().chain([&self.model]).any(|it| it == "-");
        let list = self.options.reading.files_from.as_deref();
        let list = list.filter(|&list| list != "-" || !reads_stdin);
        let list = list.map(PipedList::open).transpose()?.flatten();
        // A page's clusters take the content of the training samples as their background.
        let model = match self.options.html {
            Some(_) => load_model(&self.model)?,
            None => load_model_for_inference(&self.model)?,
        };
        if is_shared && model.vectorizer().reads_tables() {
            return Err(Error::Usage(ONLY_FOR_FILES.into()));
        }
        match list {
            Some(list) => self.follow(&model, list, context, console),
            None => console.show(&classify(&model, &self.paths, &self.options, context)?),
        }
    }

    /// Prints each batch's verdicts at once, or all at the end if the format is one document.
    fn follow(
        &self,
        model: &Model,
        list: PipedList,
        context: &Context,
        console: &Console,
    ) -> Result<Status> {
        let (format, options) = (console.format(), &self.options);
        let is_document = matches!(format, Format::Json | Format::Misp | Format::Stix);
        let mut document = Outcome::new(Verdicts::new(Vec::new(), model, options));
        let (mut status, mut has_printed, mut told) = (Status::Done, false, Vec::new());
        let answer = |mut batch: Outcome<Verdicts>| {
            let mut flow = ControlFlow::Continue(());
            if !is_document {
                flow = console.print_part(&mut |out| match has_printed {
                    true => write_further(&batch, format, out),
                    false => batch.write(format, out),
                })?;
                has_printed |= format != Format::Table || !batch.value.verdicts.is_empty();
            }
            // A warning that holds for path after path is given once.
            if batch.warnings == told {
                batch.warnings.clear();
            } else if !batch.warnings.is_empty() {
                told.clone_from(&batch.warnings);
            }
            if console.show_warnings(&batch) != Status::Done {
                status = Status::SomeUnreadable;
            }
            if is_document {
                document.value.verdicts.extend(batch.value.verdicts);
                document.value.unreadable.extend(batch.value.unreadable);
            }
            Ok(flow)
        };
        classify_piped(model, &self.paths, list, options, context, answer)?;
        if is_document {
            console.show(&document)?;
        }
        Ok(status)
    }
}

/// Writes a batch below earlier ones: CSV has no second header, and tables stand a line apart.
fn write_further(batch: &Outcome<Verdicts>, format: Format, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Csv => write_csv_rows(out, &batch.value.table()),
        Format::Table if !batch.value.verdicts.is_empty() => {
            writeln!(out)?;
            batch.write(format, out)
        }
        _ => batch.write(format, out),
    }
}
