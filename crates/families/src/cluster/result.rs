//! What clustering finds.

use serde::Serialize;

use crate::{Content, Holders};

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
    /// What most of its members hold and few other samples do, the most telling first. A cluster of
    /// one has none, nor has one of a table's rows.
    pub shared: Vec<MemberContent>,
}

/// A string, an import or an n-gram that members of a cluster hold, its exemplar among them.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct MemberContent {
    /// For people, such as `string "cmd.exe /c del"`.
    pub text: String,
    /// The same for programs.
    pub content: Content,
    /// How many of the members hold it.
    pub holders: Holders,
}

impl std::fmt::Display for MemberContent {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Holders { samples, of } = self.holders;
        write!(formatter, "{} ({samples} of {of})", self.text)
    }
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
    /// Its file's hash. A table's row has none.
    pub sha256: Option<String>,
}
