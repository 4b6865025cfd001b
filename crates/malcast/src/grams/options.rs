//! What the `grams` command can be asked.

use bytesize::ByteSize;
use malcast_families::{GramSearch, View};
use malcast_grams::{MAX_N, Query, Scope};
use serde::{Deserialize, Serialize};

use crate::families::CorpusOptions;
use crate::{Error, Outcome, Result};

/// With less, the bookkeeping of spilled counts would outgrow the counts.
const LEAST_MEMORY: ByteSize = ByteSize::mib(4);

/// What makes a gram good.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Rank {
    /// The information gain about a sample's family
    #[default]
    InfoGain,
    /// The number of samples that contain the n-gram
    Frequency,
}

/// What a gram is a run of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum GramsOf {
    /// The bytes of any file or hex listing
    Bytes,
    /// The instructions of an executable, a disassembly or a trace
    Opcodes,
    /// The API calls of a trace or a sandbox report
    Calls,
}

impl GramsOf {
    fn view(self) -> View {
        match self {
            Self::Bytes => View::Bytes,
            Self::Opcodes => View::Opcodes,
            Self::Calls => View::Calls,
        }
    }

    pub(super) fn of_view(view: View) -> Self {
        let tokens = [Self::Opcodes, Self::Calls]
            .into_iter()
            .find(|of| of.view() == view);
        tokens.unwrap_or(Self::Bytes)
    }

    /// The word for such items.
    pub fn name(self) -> &'static str {
        self.view().name()
    }
}

/// Options of [`grams`](super::grams).
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct GramsOptions {
    /// The length of an n-gram, from 1 to 8
    #[cfg_attr(feature = "cli", arg(short, default_value_t = Self::default().n))]
    pub n: usize,
    /// How many n-grams to list
    #[cfg_attr(feature = "cli", arg(short, default_value_t = Self::default().k))]
    pub k: usize,
    /// How to rank the n-grams
    #[cfg_attr(feature = "cli", arg(long, value_enum, default_value_t))]
    pub rank: Rank,
    /// List K n-grams for each family, which is compared with all the others together
    #[cfg_attr(feature = "cli", arg(long))]
    pub per_family: bool,
    /// What the n-grams are made of [default: bytes if half of the samples have them, otherwise the
    /// more common of opcodes and calls]
    #[cfg_attr(feature = "cli", arg(long, value_enum, value_name = "ITEMS"))]
    pub of: Option<GramsOf>,
    /// The memory for counting, such as 256MiB; counts that do not fit go to the temporary folder
    #[cfg_attr(feature = "cli", arg(long, value_name = "SIZE", default_value_t = Self::default().memory))]
    pub memory: ByteSize,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub corpus: CorpusOptions,
}

impl Default for GramsOptions {
    fn default() -> Self {
        Self {
            n: 4,
            k: 500,
            rank: Rank::default(),
            per_family: false,
            of: None,
            memory: ByteSize::gib(1),
            corpus: CorpusOptions::default(),
        }
    }
}

impl GramsOptions {
    /// Checks the options, and gives the search that they ask for.
    pub(super) fn search(&self) -> Result<Outcome<GramSearch>> {
        if !(1..=MAX_N).contains(&self.n) {
            return Err(malcast_grams::Error::Length(self.n).into());
        }
        if self.k == 0 {
            return Err(Error::Usage(
                "-k 0 asks for no n-grams; choose 1 or more".to_owned(),
            ));
        }
        let bytes = self.memory.max(LEAST_MEMORY).as_u64();
        let mut outcome = Outcome::new(GramSearch {
            view: self.of.map(GramsOf::view),
            n: self.n,
            query: self.query(),
            memory: usize::try_from(bytes).unwrap_or(usize::MAX),
        });
        if self.memory < LEAST_MEMORY {
            outcome.warnings.push(format!(
                "--memory {} is too little, so {LEAST_MEMORY} is used",
                self.memory
            ));
        }
        Ok(outcome)
    }

    fn query(&self) -> Query {
        Query {
            k: self.k,
            rank: match self.rank {
                Rank::InfoGain => malcast_grams::Rank::Gain,
                Rank::Frequency => malcast_grams::Rank::Frequency,
            },
            scope: if self.per_family {
                Scope::PerFamily
            } else {
                Scope::Overall
            },
        }
    }

    /// Whether samples without a family are of no use.
    pub(super) fn needs_families(&self) -> bool {
        self.rank == Rank::InfoGain || self.per_family || self.corpus.labels.is_some()
    }
}
