//! Candidate families among unlabelled samples, without comparing all pairs.
//!
//! - `background`: content that is known to be common, and links nothing
//! - `sketched`: one file, as sketches of the rest of its content
//! - `space`, with `files` and `rows`: how alike two samples are, and each one's nearest few
//! - `links`: which of those neighbours are linked, and how strongly
//! - `louvain`: the communities of that graph
//! - `merge`: communities that are parts of one even family become one
//! - `community`: those steps in order, and each community's most typical member
//! - `shared`: the content that a community's files share
//! - `distinct`: the samples as given, and the result in their terms

mod background;
mod community;
mod distinct;
mod files;
mod links;
mod louvain;
mod merge;
mod result;
mod rows;
mod shared;
mod sketched;
mod space;

use malcast_progress::Progress;
use malcast_samples::Handle;
use rayon::prelude::*;

pub use background::Background;
use community::{Community, communities};
use distinct::{DistinctSamples, GivenSample};
use files::{FileSpace, Measure};
pub use result::{Cluster, ClusteredSample, Clustering, MemberContent};
use rows::RowSpace;
pub(crate) use sketched::SketchedFile;

use crate::tables::FeatureTable;
use crate::{Corpus, Error, Warnings};

/// The resolution that suits most corpora.
pub const RESOLUTION: f64 = 1.0;

/// Reads and groups some files. A higher `resolution` gives more and smaller clusters. The order of
/// the files changes only the clusters' numbers. Those that cannot be read are left out.
pub fn cluster_files(
    handles: &[Handle],
    background: &Background,
    resolution: f64,
    progress: &Progress,
) -> Result<(Clustering, Warnings), Error> {
    let (files, unreadable) = sketched::read_all(handles, background, progress)?;
    let given = files.iter().map(|(handle, file)| GivenSample {
        name: handle.name(),
        sha256: file.sha256,
        is_empty: file.views.is_empty(),
    });
    let samples = DistinctSamples::of_files(given.collect());
    let mut clusters = Vec::new();
    for measure in [Measure::RareContent, Measure::WholeContent] {
        let file = |&sample: &usize| &files[samples.first_copy(sample)];
        let chosen = (0..samples.len()).filter(|it| Measure::of(&file(it).1) == measure);
        let chosen = Vec::from_iter(chosen);
        let space = FileSpace::new(measure, chosen.iter().map(|it| &file(it).1));
        let found = communities(&space, chosen.len(), resolution, progress)?;

        progress.stage("Describing clusters", found.len() as u64);
        let describe = |community: Community| {
            let copies = |member: usize| samples.copies(chosen[member]);
            let exemplar = file(&chosen[community.exemplar]).0;
            let shared = shared::shared_content(&space, &community, copies, exemplar, background)?;
            progress.advance(1)?;
            Ok((community.renumbered(&chosen), shared))
        };
        let described: Result<Vec<_>, Error> = found.into_par_iter().map(describe).collect();
        clusters.extend(described?);
    }
    let warnings = Warnings {
        unreadable,
        ..samples.warnings()
    };
    Ok((samples.describe(clusters), warnings))
}

/// Groups the rows of a table, whatever their labels, as [`cluster_files`] does files.
pub fn cluster_rows(
    table: FeatureTable,
    resolution: f64,
    progress: &Progress,
) -> Result<(Clustering, Warnings), Error> {
    let corpus = Corpus::of_table(table, None).0;
    let samples = DistinctSamples::of_corpus(&corpus);
    let rows = Vec::from_iter((0..samples.len()).map(|it| samples.first_copy(it)));
    let space = RowSpace::new(corpus.table().expect("a corpus of a table"), &rows);
    let found = communities(&space, rows.len(), resolution, progress)?;
    let clusters = found.into_iter().map(|it| (it, Vec::new()));
    Ok((samples.describe(clusters.collect()), samples.warnings()))
}
