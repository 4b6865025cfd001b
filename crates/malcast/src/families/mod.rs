//! Training, classifying, exporting features and inspecting models.

mod classify;
mod columns;
mod compare;
mod corpus;
mod duplicates;
mod export;
mod follow;
mod inspect;
mod inspect_samples;
mod model_file;
mod reading;
mod similar;
mod train;
mod update;
mod verdicts;

pub use classify::{ClassifyOptions, classify, classify_found, classify_samples, classify_table};
pub use columns::{TableColumns, warned_table};
pub use compare::{CompareOptions, compare};
pub use corpus::{CorpusOptions, read_corpus};
pub use export::{Export, ExportOptions, features};
pub use follow::classify_piped;
pub use inspect::{Inspected, inspect, inspect_paths};
pub use inspect_samples::{Inspections, inspect_samples};
pub use malcast_families::compare::{Common, Comparison, Location, SharedContent, Total};
pub use malcast_families::tables::{FeatureColumn, FeatureTable, Heading, Label, Values};
pub use malcast_families::{
    BENIGN, Change, ChangeKind, Content, Corpus, CorpusSample, Dataset, Estimate, Evidence,
    FamilyId, FamilySummary, Feature, Holders, Labelled, Measured, Model, NearestSample, Partial,
    Pass, Reason, Recipe, RunnerUp, Selection, SimilarSample, Summary, Task, Threads,
    TrainingSample, UNKNOWN, Vectorizer, Verdict, VerdictOptions, View, ViewSummary, Workers,
};
pub use malcast_learn::Learner;
pub use malcast_samples::{Handle, Inspection, Kind, PipedList, ReadAs, Wanted};
pub use model_file::{load_model, load_model_for_inference, save_model, train_to};
pub use reading::{ReadingOptions, find_samples, samples_of};
pub use similar::{SimilarOptions, SimilarSamples, similar, similar_to};
pub use train::{FeatureOptions, TrainOptions, train, train_corpus};
pub use update::{Changes, UpdateOptions, update, update_to};
pub use verdicts::Verdicts;

pub(crate) use corpus::{
    Found, UNLABELLED, find_labelled, leave_out, list_corpus, read_corpus_like, warned,
};
pub(crate) use reading::{nothing_read, read_list};
pub(crate) use train::with_unreadable;
