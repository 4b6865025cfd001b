//! What a model file holds. Released files depend on the order of these fields and variants, so a
//! change to a section needs a new version of it, and code that still reads the old one.

use std::sync::Arc;

use malcast_learn::stored as learn;
use serde::{Deserialize, Serialize};

use super::packed;
use super::sections::Section;
use crate::View;

macro_rules! sections {
    ($($content:ident: $name:literal, $version:literal;)*) => {$(
        impl Section for $content {
            const NAME: &str = $name;
            const VERSION: u32 = $version;
        }
    )*};
}

sections! {
    Families: "families", 1;
    Samples: "samples", 1;
    Features: "features", 1;
    Sketches: "sketches", 1;
    Content: "content", 1;
    Pooling: "pooling", 1;
    Naming: "naming", 1;
    Learner: "learner", 1;
    Collection: "collection", 1;
}

pub(crate) struct Model {
    pub vectorizer: Vectorizer,
    pub pooling: Pooling,
    pub naming: Naming,
    /// One for each of the vectorizer's views.
    pub learners: Vec<Learner>,
    pub collection: Option<Arc<Collection>>,
}

pub(crate) struct Vectorizer {
    pub families: Families,
    pub samples: Samples,
    pub views: Vec<ViewVectorizer>,
}

pub(crate) struct ViewVectorizer {
    pub view: View,
    pub features: Features,
    pub sketches: Option<Sketches>,
    pub content: Option<Content>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Families {
    pub names: Vec<String>,
    /// Whether features were selected for all families together, and not for each.
    pub selected_overall: bool,
    /// Whether samples are taken apart, and not read as whole files.
    pub unwraps: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Samples(pub Vec<Sample>);

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Sample {
    pub name: String,
    pub sha256: Option<[u8; 32]>,
    pub family: u32,
    pub group: Option<String>,
    pub weight: Option<f32>,
    /// In seconds since 1970.
    pub first_seen: Option<i64>,
    /// The name of its kind of file.
    pub kind: Option<String>,
    /// Its runtime and processor, and whether that runtime is among its content.
    pub platform: (String, String, bool),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Features {
    pub extractor_version: u32,
    pub vocabulary: Vec<String>,
    pub groups: Vec<FeatureGroup>,
    /// The training samples that have the view.
    pub samples: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum FeatureGroup {
    ByteGrams(Vec<Vec<u8>>),
    ByteCounts,
    Words(Vec<String>),
    Structure(Vec<String>),
    TokenGrams(Vec<Vec<u32>>),
    TokenCounts,
    PairCounts(Vec<[u32; 2]>),
    /// The families' names, and the costs of their transitions.
    Markov(Vec<String>, #[serde(with = "serde_bytes")] Vec<u8>),
    Patterns(Vec<Vec<u32>>),
    Columns(Vec<(String, learn::Kind)>),
    /// Byte grams, and patterns of their indices.
    BytePatterns(Vec<Vec<u8>>, Vec<Vec<u32>>),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Sketches {
    /// How many hashes a new sample's sketch keeps.
    pub size: usize,
    pub nearest_families: usize,
    pub visits_per_hash: usize,
    pub finalists: (usize, usize),
    pub index: SketchIndex,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SketchIndex {
    pub hashes: Packed<u32>,
    pub weights: Packed<f32>,
    /// Each of these two is the ends of some lists, and their items.
    pub holders: [Packed<u32>; 2],
    pub keys: [Packed<u32>; 2],
    pub limits: Packed<u32>,
    pub sorted_limits: Packed<u32>,
    pub norms: Packed<f32>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Content(pub Vec<ContentIndex>);

#[derive(Serialize, Deserialize)]
pub(crate) struct ContentIndex {
    /// 0 for byte 8-grams, 1 for strings or imports, and 2 for n-grams of tokens.
    pub kind: u8,
    pub limit: u64,
    /// For each key in turn: its upper and lower half, its family, and how many samples hold it.
    pub entries: Packed<u32>,
    /// A bit for each key that only packed samples hold.
    pub packed_only: Packed<u32>,
    pub sizes: Vec<u32>,
    pub totals: Vec<u64>,
    pub cores: Vec<u32>,
    /// The weight of an amount of keys, its unit, and the weight of coverage.
    pub scoring: [f32; 3],
    /// A key, how many bytes come before its 8-gram, and the bytes.
    pub runs: Vec<(u64, usize, serde_bytes::ByteBuf)>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "T: packed::Word")]
pub(crate) struct Packed<T>(#[serde(with = "packed")] pub Vec<T>);

#[derive(Serialize, Deserialize)]
pub(crate) struct Pooling {
    pub learner: learn::Learner,
    pub least_probability: f32,
    pub novelty_cost: f32,
    pub ample_samples: f32,
    pub empty_novelty: f32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Naming {
    pub thresholds: Vec<f32>,
    pub ample_samples: usize,
    pub fewest_rivals: usize,
    pub least_similarity: f32,
    pub benign_share: f32,
    pub least_conflict: f32,
    pub single_sample_margin: f32,
    pub fewest_core_strings: u32,
    pub core_shares: [f32; 2],
    pub least_probability: f32,
    /// The accuracy, the shares named and wrong, that of unknown families named, and whether
    /// these were found in time order.
    pub estimate: Option<([f64; 3], Option<f64>, bool)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Learner {
    pub model: learn::Model,
    pub novelty_model: Option<learn::Model>,
    pub report: Option<learn::Report>,
    pub weight: f32,
    pub benign_class: Option<u32>,
    pub benign_columns: Vec<usize>,
    /// For a table, the median of each column, class by class.
    pub medians: Packed<f32>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Collection {
    /// Whether each training sample is packed.
    pub packed: Vec<bool>,
    /// How many of the last samples were added since the learners were fitted.
    pub unlearned: usize,
    /// One for each of the vectorizer's views.
    pub views: Vec<CollectionView>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct CollectionView {
    /// One for each sample that has the view.
    pub rows: Vec<Row>,
    /// One for each of the view's indexes of content.
    pub postings: Vec<Postings>,
}

/// In postcard, a list of the values that are not zero. Each is the count of zeros before it, and
/// an optional number that is left out if it is one.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Row(#[serde(with = "serde_bytes")] pub Box<[u8]>);

/// Every key of an index's sampling, exclusive or not.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Postings {
    /// By how much each key is above the one before.
    pub steps: Vec<u64>,
    /// How many samples hold each key, and the rows of those samples, key after key.
    pub counts: Vec<u32>,
    pub holders: Vec<u32>,
}
