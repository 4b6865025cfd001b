//! A model's verdicts go into the store, as a source of their own.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;
use malcast_feeds::{
    Authority, Batch, CollectionMode, Details, Hashes, Kind, Label, Naming, Reading, Seconds,
    Sighting, Span, Subject, VERDICTS,
};
use malcast_names::is_benign;
use malcast_store::Store;

use super::options::store_path;
use crate::{Context, Error, Outcome, Result};
use malcast_series::{start_of, today};

/// Whether, where and under which date verdicts are kept.
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct RecordOptions {
    /// Keep the verdicts in the store, as the source `verdicts`
    #[cfg_attr(feature = "cli", arg(long))]
    pub record: bool,
    /// The day on which the samples were seen, for the store, MISP or STIX; an earlier
    /// sighting in the store wins
    #[cfg_attr(feature = "cli", arg(long, value_name = "DATE"))]
    pub seen: Option<Date>,
    /// The samples were seen on the day of their verdict, in UTC; for a run that follows a folder
    #[cfg_attr(
        feature = "cli",
        arg(long, conflicts_with = "seen", requires = "record")
    )]
    pub seen_today: bool,
    /// The store of sightings [default: MALCAST_DB, or a file in your data folder]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE", requires = "record"))]
    pub db: Option<PathBuf>,
}

impl RecordOptions {
    /// The start of the day on which the samples were seen, if it is given and plausible.
    pub(crate) fn seen_at(&self) -> Result<Option<Seconds>> {
        let seen = self.seen.or(self.seen_today.then(today)).map(start_of);
        if seen.is_some_and(|seen| !malcast_feeds::plausible_dates().contains(&seen)) {
            return Err(Error::Usage(
                "--seen is before 1980, or years ahead; correct it".into(),
            ));
        }
        Ok(seen)
    }
}

/// A verdict, with its sample's hashes in hex.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RecordedVerdict {
    /// Empty for a row of a feature table, which cannot be recorded.
    pub sha256: String,
    pub md5: Option<String>,
    pub sha1: Option<String>,
    /// A family, `unknown` or `benign`.
    pub family: String,
}

/// Keeps the verdicts, if the options ask for it. Benign samples are no sightings.
pub fn record(
    verdicts: &[RecordedVerdict],
    options: &RecordOptions,
    context: &Context,
) -> Result<Outcome<()>> {
    let mut outcome = Outcome::new(());
    if !options.record {
        return Ok(outcome);
    }
    // The clock only orders the verdicts on a sample, so that a later model's replaces an earlier's.
    let (seen, stated) = (options.seen_at()?, Timestamp::now().as_second());
    let sighting = |verdict: &RecordedVerdict| {
        let hashes = Hashes::of(
            [
                Some(&verdict.sha256),
                verdict.sha1.as_ref(),
                verdict.md5.as_ref(),
            ]
            .into_iter()
            .flatten()
            .map(String::as_str),
        );
        let label = Arc::new(Label::new(
            Authority::Model,
            Some(Naming::Family(verdict.family.clone())),
        ));
        (!hashes.is_empty()).then_some(Sighting {
            subject: Subject::Hashed(hashes),
            seen,
            stated,
            label,
            tlsh: None,
            details: Details::default(),
        })
    };
    let malicious = || {
        verdicts
            .iter()
            .filter(|verdict| !is_benign(&verdict.family))
    };
    let sightings: Vec<_> = malicious().filter_map(sighting).collect();
    let unhashed = malicious().count() - sightings.len();
    let span = seen.map(|seen| Span {
        start: seen,
        end: seen,
        gathering: CollectionMode::Loose,
    });

    let mut store = Store::create(&store_path(options.db.as_deref())?)?;
    let mut writer = store.write(&context.progress)?;
    let imported = writer.import(|sink| {
        sink(Batch {
            source: VERDICTS.to_owned(),
            sightings,
            ..Batch::default()
        })?;
        Ok(Reading {
            file: VERDICTS.to_owned(),
            span,
            kinds: vec![Kind::Sample],
            ..Reading::default()
        })
    })?;
    writer.commit()?;

    if let (None, new @ 1..) = (seen, imported.changes.new) {
        outcome.warnings.push(format!("{new} recorded samples have no known first sighting, and are not counted until a feed dates them; --seen or --seen-today gives them a date"));
    }
    if unhashed > 0 {
        outcome.warnings.push(format!(
            "{unhashed} verdicts are not recorded, since their samples have no hash"
        ));
    }
    Ok(outcome)
}
