//! What the `grams` command answers.

use serde::{Deserialize, Serialize};

use super::{GramsOf, Rank};
use crate::{Table, Tabular, row};

/// The best grams of a corpus.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TopGrams {
    pub of: GramsOf,
    pub n: usize,
    pub rank: Rank,
    pub per_family: bool,
    /// How many samples were counted.
    pub samples: usize,
    /// Best first, and family by family if each has its own list.
    pub grams: Vec<Gram>,
}

/// One of the best grams.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Gram {
    /// Bytes in lower-case hex, or tokens with spaces between them.
    pub gram: String,
    /// How many samples hold it.
    pub samples: u32,
    /// In bits, to 12 decimals.
    pub gain: f64,
    /// The family whose list it is on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub family: Option<String>,
    /// How many samples of that family hold it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_family: Option<u32>,
}

impl Tabular for TopGrams {
    fn table(&self) -> Table {
        let width = if self.per_family { 5 } else { 3 };
        let columns = ["gram", "samples", "gain", "family", "in_family"];
        let rows = self.grams.iter().map(|entry| {
            let mut row = row![
                &entry.gram,
                entry.samples,
                entry.gain,
                entry.family.as_ref(),
                entry.in_family
            ];
            row.truncate(width);
            row
        });
        Table::new(columns.into_iter().take(width), rows)
    }

    fn display(&self) -> Vec<Table> {
        let mut table = self.table();
        if self.of == GramsOf::Bytes {
            table.columns.insert(1, "text".to_owned());
            for (row, entry) in table.rows.iter_mut().zip(&self.grams) {
                let bytes = hex::decode(&entry.gram).unwrap_or_default();
                let shown = |&byte: &u8| {
                    if byte.is_ascii_graphic() {
                        char::from(byte)
                    } else {
                        '.'
                    }
                };
                row.insert(1, bytes.iter().map(shown).collect::<String>().into());
            }
        }
        let rank = match self.rank {
            Rank::InfoGain => "information gain, in bits",
            Rank::Frequency => "the number of samples that contain them",
        };
        vec![table.noting(format!(
            "{}-grams of the {} of {} samples, by {rank}.",
            self.n,
            self.of.name(),
            self.samples
        ))]
    }
}
