//! Training labels, straight from a feed export or antivirus reports.

use std::path::Path;

use jiff::civil::Date;
use malcast_feeds::{
    Authority, Batch, Content, Family, Hashes, Namer, ReadOptions, Seconds, Subject,
};
use malcast_table::Preview;
use rayon::prelude::*;

use super::{NamingOptions, warnings};
use crate::{Context, Error, Outcome, Result};
use malcast_series::day_of;

/// What a feed says of one sample.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FeedLabel {
    /// Its hashes in lower-case hex, strongest first.
    pub hashes: Vec<String>,
    pub family: Option<String>,
    pub first_seen: Option<Date>,
}

/// The labels in a feed export or in VirusTotal reports; `None` for an ordinary table.
pub fn feed_labels(
    path: &Path,
    options: &NamingOptions,
    context: &Context,
) -> Result<Option<Outcome<Vec<FeedLabel>>>> {
    // A pipe can be read only once, and the caller may need it whole.
    if !malcast_table::can_reopen(path) {
        return Ok(None);
    }
    let mut found = Found {
        namer: options.namer(None)?,
        samples: Vec::new(),
        has_engine: None,
        has_verdicts: false,
    };
    let mut outcome = None;
    for mut stream in malcast_table::open(path)? {
        let (file, reading) = (stream.name.clone(), ReadOptions::default());
        if malcast_feeds::recognise(&Preview::of(&mut stream)?, &reading) == Content::Feed {
            let reading =
                malcast_feeds::read(stream, &reading, &context.progress.muted(), &mut |batch| {
                    found.add(&batch);
                    Ok(())
                })?;
            outcome
                .get_or_insert(Outcome::new(()))
                .unreadable
                .extend(warnings::faults(&file, &reading));
        }
    }
    if found.has_verdicts {
        let cause = "these are malcast's own verdicts, and a model that learns from them learns its own mistakes; put those that you have checked in a table of `sample,family`";
        return Err(Error::Input(format!("{}: {cause}", path.display())));
    }
    if found.has_engine == Some(false) {
        return Err(options.unknown_engine());
    }
    Ok(outcome.map(|mut outcome| {
        outcome.warnings.append(&mut found.namer.warnings);
        outcome.map(|()| found.labels())
    }))
}

struct Found {
    namer: Namer,
    samples: Vec<(Hashes, Option<Family>, Option<Seconds>)>,
    has_engine: Option<bool>,
    has_verdicts: bool,
}

impl Found {
    fn add(&mut self, batch: &Batch) {
        for sighting in &batch.sightings {
            self.has_verdicts |= sighting.label.authority == Authority::Model;
            self.has_engine = self.has_engine.max(self.namer.has_engine(&sighting.label));
        }
        self.samples
            .par_extend(
                batch
                    .sightings
                    .par_iter()
                    .filter_map(|sighting| match sighting.subject {
                        Subject::Hashed(hashes) => Some((
                            hashes,
                            self.namer.meaning(&sighting.label).family,
                            sighting.seen,
                        )),
                        Subject::Named(..) => None,
                    }),
            );
    }

    fn labels(mut self) -> Vec<FeedLabel> {
        Family::spell_alike(
            self.samples
                .iter_mut()
                .filter_map(|(_, family, _)| family.as_mut())
                .collect(),
        );
        let label = |(hashes, family, seen): (Hashes, Option<Family>, Option<Seconds>)| FeedLabel {
            hashes: hashes.to_hex(),
            family: family.map(|family| family.name),
            first_seen: seen.map(day_of),
        };
        self.samples.into_iter().map(label).collect()
    }
}
