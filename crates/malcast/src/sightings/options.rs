//! The choices that several commands share.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use jiff::civil::Date;
use malcast_feeds::{Kind, Namer, NamerOptions, ReadOptions, Zone};
use malcast_forecast::Frequency;
use malcast_series::Choice;
use malcast_store::{By, Condition, Count};

use crate::{DateOrder, Error, Result};

/// How to read a table whose columns' names do not say what they hold.
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct ColumnOptions {
    /// The column of dates or times [default: found by its name or content]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub date_column: Option<String>,
    /// The column of families or detection names [default: found by its name]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub label_column: Option<String>,
    /// The column of hashes or other indicators [default: found by its name]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub hash_column: Option<String>,
    /// A log's column of hosts [default: found by its name, or by its internal addresses]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub host_column: Option<String>,
    /// The column with the number of events in each row, or `none` [default: found by its name]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub count_column: Option<String>,
    /// The column of event ids. Rows with the same id count once, at their earliest time
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub key_column: Option<String>,
    /// The time zone for days, and for times written without one, such as Europe/Berlin or +02:00 [default: the zone given to `ingest`, or UTC]
    #[cfg_attr(feature = "cli", arg(long, value_name = "ZONE"))]
    pub timezone: Option<Zone>,
    /// How to read ambiguous dates such as 01/02/2024: day-first or month-first
    #[cfg_attr(feature = "cli", arg(long, value_name = "ORDER"))]
    pub date_order: Option<DateOrder>,
}

impl ColumnOptions {
    pub(super) fn reading(&self) -> ReadOptions {
        let Self {
            date_column,
            label_column,
            hash_column,
            host_column,
            count_column,
            key_column,
            timezone,
            date_order,
        } = self.clone();
        ReadOptions {
            date_column,
            label_column,
            hash_column,
            host_column,
            count_column,
            key_column,
            timezone,
            date_order,
            ..ReadOptions::default()
        }
    }

    /// The first given flag that changes what a log's rows count as, and so only acts on a file.
    pub(crate) fn first_flag_for_files(&self) -> Option<&'static str> {
        let flags = [
            ("--host-column", &self.host_column),
            ("--count-column", &self.count_column),
            ("--key-column", &self.key_column),
        ];
        let mut given = flags.into_iter().filter(|(_, name)| name.is_some());
        given.next().map(|(flag, _)| flag)
    }
}

/// How detection names become families.
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct NamingOptions {
    /// A file of family aliases: lines of `alias,family`, an AVClass file or a MISP galaxy; may be repeated
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub aliases: Vec<PathBuf>,
    /// Use the detection names of this antivirus engine, instead of a vote of all engines
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub engine: Option<String>,
}

impl NamingOptions {
    pub(super) fn namer(&self, severities: Option<&Path>) -> Result<Namer> {
        Ok(Namer::new(NamerOptions {
            aliases: &self.aliases,
            engine: self.engine.as_deref(),
            severities,
        })?)
    }

    pub(super) fn unknown_engine(&self) -> Error {
        let engine = self.engine.as_deref().unwrap_or_default();
        Error::Usage(format!(
            "no report has a name from the engine `{engine}`; write --engine as VirusTotal does, such as Symantec or ESET-NOD32"
        ))
    }
}

/// Which sightings become which series.
#[derive(Debug, Clone, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct SeriesOptions {
    /// The store of sightings [default: MALCAST_DB, or a file in your data folder]
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub db: Option<PathBuf>,
    /// The length of a period: day, week, month, quarter or year [default: week, or that of a table of counts]
    #[cfg_attr(feature = "cli", arg(long, value_name = "PERIOD", value_parser = frequency))]
    pub every: Option<Frequency>,
    /// Make a series for each family, type, severity or source, or for each value of another column. `all` makes one series
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN", default_value_t))]
    pub by: By,
    /// Count only the rows with this value. Several values for one column are alternatives; may be repeated
    #[cfg_attr(feature = "cli", arg(long = "where", value_name = "COLUMN=VALUE"))]
    pub conditions: Vec<Condition>,
    /// What is counted
    #[cfg_attr(feature = "cli", arg(long, value_enum, default_value_t))]
    pub count: Count,
    /// Hide the days before this one. Forecasts and alerts still learn from them
    #[cfg_attr(feature = "cli", arg(long, value_name = "DATE"))]
    pub since: Option<Date>,
    /// Ignore the days after this one
    #[cfg_attr(feature = "cli", arg(long, value_name = "DATE"))]
    pub until: Option<Date>,
    /// Count only these sources
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME", value_delimiter = ','))]
    pub source: Vec<String>,
    /// Count only these families or types
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME", value_delimiter = ','))]
    pub name: Vec<String>,
    /// Add up these kinds of indicator: sample, url, domain, address, or all
    #[cfg_attr(feature = "cli", arg(long, value_name = "KIND", value_delimiter = ','))]
    pub kind: Vec<String>,
    /// A table with the columns `type,severity`, to replace the built-in one
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub severities: Option<PathBuf>,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub naming: NamingOptions,
    #[cfg_attr(feature = "cli", command(flatten))]
    pub columns: ColumnOptions,
}

#[cfg(feature = "cli")]
fn frequency(text: &str) -> std::result::Result<Frequency, &'static str> {
    Frequency::ALL
        .into_iter()
        .find(|frequency| frequency.name() == text)
        .ok_or("give day, week, month, quarter or year")
}

impl SeriesOptions {
    /// Words for all that decides what the series count, but for the period. Options that differ
    /// only in their order have the same key.
    pub fn key(&self) -> String {
        let list = |flag: &str, values: &[String]| -> Vec<String> {
            values
                .iter()
                .map(|value| format!("{flag} {}", value.to_lowercase()))
                .collect()
        };
        let mut filters = [
            list("source", &self.source),
            list("name", &self.name),
            list("kind", &self.kind),
        ]
        .concat();
        filters.extend(
            self.conditions
                .iter()
                .map(|condition| format!("where {condition}")),
        );
        filters.extend(
            self.columns
                .timezone
                .iter()
                .map(|zone| format!("timezone {zone}")),
        );
        filters.extend(
            self.naming
                .engine
                .iter()
                .map(|engine| format!("engine {engine}")),
        );
        filters.sort();
        filters.dedup();
        filters.insert(0, format!("{} by {}", self.count.name(), self.by));
        filters.join(", ")
    }

    pub(crate) fn check_since(&self, as_of: Option<Date>) -> Result<()> {
        let mut ends = self.until.into_iter().chain(as_of);
        if ends.any(|end| self.since > Some(end)) {
            return Err(Error::Usage(
                "--since is after --until or --as-of, which leaves nothing to count".into(),
            ));
        }
        Ok(())
    }

    /// Whether only some labels are counted, so that no series shows the unlabelled sightings.
    pub(super) fn filters_names(&self) -> bool {
        let is_of_label = |condition: &Condition| {
            matches!(condition.column, By::Family | By::Type | By::Severity)
        };
        !self.name.is_empty() || self.conditions.iter().any(is_of_label)
    }

    /// `--by` and `--where`, as a file of counts takes them.
    pub(crate) fn choice(&self) -> Choice {
        let name = |by: &By| match by {
            By::Column(name) => name.clone(),
            by => by.to_string(),
        };
        let condition = |one: &Condition| (name(&one.column), one.value.clone());
        Choice {
            by: (self.by != By::default()).then(|| name(&self.by)),
            conditions: self.conditions.iter().map(condition).collect(),
        }
    }

    /// The first given flag that has no meaning for a file of counts.
    pub(crate) fn first_flag_for_sightings(&self) -> Option<&'static str> {
        let flags = [
            ("--count", self.count != Count::default()),
            ("--until", self.until.is_some()),
            ("--source", !self.source.is_empty()),
            ("--name", !self.name.is_empty()),
            ("--aliases", !self.naming.aliases.is_empty()),
            ("--engine", self.naming.engine.is_some()),
            ("--severities", self.severities.is_some()),
            ("--timezone", self.columns.timezone.is_some()),
        ];
        let given = flags.into_iter().find(|(_, is_given)| *is_given);
        given
            .map(|(flag, _)| flag)
            .or(self.columns.first_flag_for_files())
    }

    pub(crate) fn kinds(&self) -> Result<Vec<Kind>> {
        if self.kind.iter().any(|kind| kind == "all") {
            return Ok(Kind::ALL.to_vec());
        }
        let parse = |kind: &String| {
            kind.parse().map_err(|help| {
                Error::Usage(format!("`{kind}` is not a valid --kind; {help}, or all"))
            })
        };
        self.kind.iter().map(parse).collect()
    }
}

/// The file that `--db` names, else `MALCAST_DB`, else one in the user's data folder.
pub(super) fn store_path(given: Option<&Path>) -> Result<PathBuf> {
    let named = given.map(Path::to_owned).or(std::env::var_os("MALCAST_DB")
        .filter(|path| !path.is_empty())
        .map(PathBuf::from));
    let usual = || {
        Some(
            etcetera::choose_base_strategy()
                .ok()?
                .data_dir()
                .join("malcast")
                .join("sightings.db"),
        )
    };
    named.or_else(usual).ok_or_else(|| {
        Error::Usage("there is no home folder for the store; name a file with --db".into())
    })
}
