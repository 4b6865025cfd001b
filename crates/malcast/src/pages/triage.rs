//! What the triage page needs beyond the verdicts, gathered as the samples are classified.

use malcast_families::cluster::{Background, Clustering, RESOLUTION, cluster_files, cluster_rows};
use malcast_families::tables::FeatureTable;
use malcast_families::{Error as FamiliesError, Model, SimilarSample, UNKNOWN, Verdict};
use malcast_report::{Triage, triage_page};
use malcast_samples::Handle;

use crate::evaluation::keep_rows;
use crate::families::Verdicts;
use crate::{Context, Result, Tabular};

/// How many training samples the page lists for each sample.
const NEAREST: usize = 3;

/// It is given only the samples whose verdicts the page shows.
#[derive(Default)]
pub(crate) struct TriageDraft {
    similar: Vec<SimilarSample>,
    /// The unknown samples, which are read again to cluster them.
    unknown_files: Vec<Handle>,
    /// The unknown rows of each table that has any.
    unknown_rows: Vec<FeatureTable>,
}

impl TriageDraft {
    pub fn add_files<'a>(
        &mut self,
        files: impl Iterator<Item = (&'a Handle, &'a Verdict)>,
        model: &Model,
        context: &Context,
    ) -> Result<()> {
        let mut handles = Vec::new();
        for (handle, verdict) in files {
            handles.push(handle.clone());
            self.unknown_files
                .extend((verdict.family == UNKNOWN).then(|| handle.clone()));
        }
        if handles.is_empty() {
            return Ok(());
        }
        match model.similar(&handles, NEAREST, &*context.workers(), &context.progress) {
            Ok((similar, _)) => self.similar.extend(similar),
            Err(FamiliesError::NoSketches) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    pub fn add_rows(&mut self, table: &FeatureTable, verdicts: &[Verdict]) {
        let is_unknown = Vec::from_iter(verdicts.iter().map(|it| it.family == UNKNOWN));
        if is_unknown.contains(&true) {
            self.unknown_rows
                .push(keep_rows(table.clone(), &is_unknown));
        }
    }

    /// `None` for the rows of several tables, whose columns need not be the same.
    fn clusters(&self, model: &Model, context: &Context) -> Result<Option<Clustering>> {
        let progress = &context.progress;
        let (clusters, _) = match &self.unknown_rows[..] {
            [] if self.unknown_files.is_empty() => return Ok(None),
            [] => {
                let mut background = Background::default();
                background.add_model(model);
                cluster_files(&self.unknown_files, &background, RESOLUTION, progress)?
            }
            [table] => cluster_rows(table.clone(), RESOLUTION, progress)?,
            _ => return Ok(None),
        };
        Ok(Some(clusters))
    }

    pub fn page(&self, verdicts: &Verdicts, model: &Model, context: &Context) -> Result<String> {
        Ok(triage_page(&Triage {
            verdicts: &verdicts.verdicts,
            table: &verdicts.table(),
            similar: &self.similar,
            unknowns: self.clusters(model, context)?.as_ref(),
            unreadable: &verdicts.unreadable,
            model: &model.summary(),
        })?)
    }
}
