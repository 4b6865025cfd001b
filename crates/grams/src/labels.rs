//! Which family each sample counts for.

use serde::{Deserialize, Serialize};

/// The family of each sample of a corpus.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Labels {
    /// The caller's numbers of the families, ascending. Within the crate, a family is an index here.
    pub(crate) families: Vec<u32>,
    /// How many samples each family has.
    pub(crate) sizes: Vec<u32>,
    of_sample: Vec<u32>,
}

impl Labels {
    /// Sample `i` of the corpus is of family `numbers[i]`.
    pub fn new(numbers: Vec<u32>) -> Self {
        let mut sorted = numbers.clone();
        sorted.sort_unstable();
        let runs = sorted.chunk_by(|one, next| one == next);
        let (families, sizes): (Vec<_>, _) = runs.map(|run| (run[0], run.len() as u32)).unzip();
        let position = |number| families.partition_point(|&other| other < number) as u32;
        Self {
            of_sample: numbers.into_iter().map(position).collect(),
            families,
            sizes,
        }
    }

    /// Families of these sizes, without the samples themselves.
    pub(crate) fn of_sizes(sizes: &[u32]) -> Self {
        Self {
            families: (0..sizes.len() as u32).collect(),
            sizes: sizes.to_vec(),
            of_sample: Vec::new(),
        }
    }

    /// A sample's family, unless the corpus has no such sample.
    pub(crate) fn of(&self, sample: usize) -> Option<usize> {
        self.of_sample.get(sample).map(|&family| family as usize)
    }

    pub(crate) fn samples(&self) -> std::ops::Range<usize> {
        0..self.of_sample.len()
    }
}
