//! The files that an evaluation writes.

use std::path::PathBuf;

use super::{EvaluateOptions, Evaluation};
use crate::{Context, Error, Output, OutputKind, Result, Tabular};

pub(super) struct Outputs {
    page: Option<Output>,
    predictions: Option<Output>,
}

impl Outputs {
    pub(super) fn claim(samples: &[PathBuf], options: &EvaluateOptions) -> Result<Self> {
        let claim = |path: &Option<PathBuf>, kind| {
            let inputs = samples.iter().chain(options.corpus.inputs());
            let inputs = inputs.chain(&options.test).chain(&options.test_labels);
            let claim = |path| Output::claim(path, kind, options.force, inputs);
            path.as_deref().map(claim).transpose()
        };
        let page = claim(&options.html, OutputKind::Page)?;
        let predictions = claim(&options.predictions, OutputKind::Predictions)?;
        if let (Some(page), Some(predictions)) = (&page, &predictions)
            && page.is_same_file(predictions)
        {
            let cause = "--html and --predictions would replace each other; name two files";
            return Err(Error::Usage(cause.to_owned()));
        }
        Ok(Self { page, predictions })
    }

    pub(super) fn context(&self, context: &Context) -> Context {
        let outputs = self.page.iter().chain(&self.predictions);
        outputs.fold(context.clone(), |context, output| output.context(&context))
    }

    pub(super) fn write(&self, evaluation: &Evaluation) -> Result<()> {
        if let Some(page) = &self.page {
            page.write_text(&malcast_report::evaluation_page(evaluation)?)?;
        }
        if let Some(file) = &self.predictions {
            file.write(|out| evaluation.predictions.write_csv(out))?;
        }
        Ok(())
    }
}
