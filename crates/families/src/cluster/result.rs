//! What clustering finds.

use serde::Serialize;

/// Candidate families among unlabelled samples.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Clustering {
    /// The largest first. A sample that is like no other is a cluster of one.
    pub clusters: Vec<Cluster>,
    /// In the order in which they were given.
    pub samples: Vec<ClusteredSample>,
}

/// One candidate family.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Cluster {
    /// Its position in the list, from 1.
    pub cluster: usize,
    pub samples: usize,
    /// The member that is most like the others: the one to look at first.
    pub exemplar: String,
    /// The mean of its members' `similarity`.
    pub similarity: Option<f32>,
}

/// One sample, and where it belongs.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ClusteredSample {
    pub sample: String,
    pub cluster: usize,
    /// The most similar other member of its cluster.
    pub nearest: Option<String>,
    /// Their similarity, from 0 to 1.
    pub similarity: Option<f32>,
}
