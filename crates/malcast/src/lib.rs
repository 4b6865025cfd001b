//! Names the family of a malware sample, and forecasts how many are coming next.
//!
//! Each command of the `malcast` program is one function here. It takes its inputs, its options
//! and a [`Context`], works on the current rayon pool, and returns an [`Outcome`]: one
//! serialisable result, with the warnings and the unreadable inputs beside it.
//!
//! ```
//! use malcast::{Context, families, series};
//!
//! # let scratch = tempfile::tempdir().unwrap();
//! # let folder = scratch.path();
//! malcast::demo::generate(folder)?;
//! let context = Context::default();
//!
//! let model = families::train(&[folder.join("samples")], &Default::default(), &context)?.value;
//! let queue = [folder.join("queue")];
//! let classified = families::classify(&model, &queue, &Default::default(), &context)?.value;
//! assert!(classified.verdicts.iter().any(|verdict| verdict.family == families::UNKNOWN));
//!
//! let counts = series::Input::File(folder.join("counts.csv"));
//! let forecast = series::forecast(counts, &Default::default(), &context)?.value;
//! assert_eq!(forecast.series[0].steps.len(), 4);
//! # Ok::<(), malcast::Error>(())
//! ```

#[cfg(feature = "cli")]
pub mod cli;
pub mod demo;
pub mod evaluation;
pub mod families;
pub mod grams;
pub mod pages;
pub mod render;
pub mod rules;
pub mod series;
pub mod sightings;

mod context;
mod error;
mod outcome;
mod output;
mod preset;

pub use context::{Context, thread_pool};
pub use error::{Error, Result};
pub use malcast_progress::{Event, Progress};
pub use malcast_report::row;
pub use malcast_report::text::{Cell, Table};
pub use malcast_source::{Fault, Unreadable};
pub use malcast_table::{DateOrder, Frame};
pub use outcome::Outcome;
pub use output::{Output, OutputKind};
pub use preset::Preset;
pub use render::Tabular;
