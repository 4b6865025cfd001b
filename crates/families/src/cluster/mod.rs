//! Candidate families among unlabelled samples, without comparing all pairs.
//!
//! - `space`, with `files` and `rows`: how alike two samples are, and each one's nearest few
//! - `links`: which of those neighbours are linked, and how strongly
//! - `louvain`: the communities of that graph
//! - `merge`: communities that are parts of one even family become one
//! - `distinct`: the samples as given, and the result in their terms

mod distinct;
mod files;
mod links;
mod louvain;
mod merge;
mod result;
mod rows;
mod space;

use std::sync::Arc;

use malcast_progress::Progress;
use malcast_samples::Handle;

use distinct::DistinctSamples;
use files::FileSpace;
pub use result::{Cluster, ClusteredSample, Clustering};
use rows::RowSpace;
use space::Space;

use crate::{Corpus, Error, Labelled, Threads, View, Warnings};

/// So many of each sample's nearest may be linked to it.
const NEIGHBOURS: usize = 15;
/// The resolution that suits most corpora.
pub const RESOLUTION: f64 = 1.0;

/// Groups the members of a corpus, whatever their labels. A higher `resolution` gives more and
/// smaller clusters. The order of the members changes only the clusters' numbers.
pub fn cluster(corpus: &Corpus, resolution: f64, progress: &Progress) -> Result<Clustering, Error> {
    let distinct_samples = DistinctSamples::new(corpus);
    let space: Box<dyn Space> = match corpus.table() {
        Some(table) => Box::new(RowSpace::new(table, &distinct_samples.distinct)),
        None => Box::new(FileSpace::new(corpus, &distinct_samples.distinct)),
    };
    let all: Vec<usize> = (0..distinct_samples.distinct.len()).collect();
    progress.stage("Finding neighbours", all.len() as u64);
    let nearest = space.nearest(&all, NEIGHBOURS, progress)?;
    progress.stage("Clustering", 0);
    let edges = links::links(&*space, &nearest);
    let communities = louvain::communities(all.len(), &edges, resolution, progress)?;
    let communities = merge::merged(&*space, communities, resolution, progress)?;
    Ok(distinct_samples.describe(&communities, &nearest, &*space))
}

/// Reads all that clustering compares of some samples.
pub fn read_unlabelled(
    samples: &[Handle],
    progress: &Progress,
) -> Result<(Corpus, Warnings), Error> {
    let unlabelled = samples
        .iter()
        .map(|handle| Labelled::new(handle.clone(), None));
    // They are read once, so nothing is worth keeping for a later pass.
    let threads = Threads::new(0);
    Corpus::read(
        unlabelled.collect(),
        None,
        &Vec::from_iter(View::of_files()),
        Arc::new(threads),
        progress,
    )
}

/// Reads and groups some samples. Those that cannot be read are left out.
pub fn cluster_samples(samples: &[Handle], progress: &Progress) -> Result<Clustering, Error> {
    cluster(&read_unlabelled(samples, progress)?.0, RESOLUTION, progress)
}
