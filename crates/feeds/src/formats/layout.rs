//! Which column of a table, or field of a JSON record, holds what.

use std::sync::Arc;

use malcast_table::{Row, is_number, quoted};

use super::ReadOptions;
use super::abuse_ch::Feed;
use super::column_names::*;
use super::header::Header;
use crate::details::JsonList;
use crate::event::KeptColumn;
use crate::origin::{CollectionMode, Origin};
use crate::{Authority, ColumnRole, Kind, MAX_COLUMNS, VERDICTS, Zone, table_name};

#[derive(Debug)]
pub(super) struct Layout {
    feed: Option<Feed>,
    pub authority: Authority,
    pub date: Option<usize>,
    /// The zone that the date column's name gives.
    pub zone: Option<Zone>,
    pub zone_column: Option<usize>,
    pub reported: Option<usize>,
    pub hashes: Vec<usize>,
    pub id: Option<usize>,
    pub indicators: Vec<(usize, Option<Kind>)>,
    pub indicator_type: Option<usize>,
    pub port: Option<usize>,
    pub label: Option<usize>,
    pub tags: Option<usize>,
    pub malware_type: Option<usize>,
    pub variant: Option<usize>,
    pub severity: Option<usize>,
    pub tlsh: Option<usize>,
    /// URLhaus's column that says whether the URL is still online.
    pub status: Option<usize>,
    /// ThreatFox and Feodo Tracker list whatever was seen, first or again, in their window.
    pub last_seen: Option<usize>,
    pub host: Option<usize>,
    pub key: Option<usize>,
    pub count: Option<usize>,
    /// The columns whose values are stored as they stand.
    pub kept: Arc<[KeptColumn]>,
    /// Their names, as a JSON list.
    pub kept_names: Arc<str>,
    /// What each column was taken for.
    pub roles: Vec<(&'static str, String)>,
}

/// The names by which a header is told from the titles above it.
pub(super) fn expected(options: &ReadOptions) -> Vec<&str> {
    let given = [
        &options.date_column,
        &options.label_column,
        &options.hash_column,
        &options.host_column,
        &options.count_column,
        &options.key_column,
    ];
    let indicators = INDICATORS.iter().flat_map(|(names, _)| *names);
    let others = &["tags", "type", "severity", "host", "hostname", "user"];
    let known = [EVENT_TIMES, DATES, HASHES, LABELS, others].into_iter();
    let given = given.into_iter().flatten().map(String::as_str);
    let known = known.flatten().chain(indicators).copied();
    known.chain(given).collect()
}

impl Layout {
    /// The error says what is lacking, and the flag that supplies it.
    pub fn find(names: &Row, first_rows: &[Row], options: &ReadOptions) -> Result<Self, String> {
        let (header, feed) = (Header::new(names, first_rows), Feed::recognise(names));
        let has = |name: &&str| header.find(&[name]).is_some();
        let authority = match feed {
            _ if ["guess", "probability", "novelty"].iter().all(has) => Authority::Model,
            Some(_) => Authority::Feed,
            None => Authority::Table,
        };
        let is_own = authority == Authority::Table;
        let own = |names| header.find(names).filter(|_| is_own);
        let date = match header.given("--date-column", options.date_column.as_deref())? {
            None if authority == Authority::Model => header.find(DATES),
            None => header.date()?,
            given => given,
        };
        let label = match header.given("--label-column", options.label_column.as_deref())? {
            None => {
                let parts = ["family", "label", "signature", "detectionname"];
                // An Elastic alert has many fields that hold one of these words.
                let parts = if header.find(RULES).is_some() {
                    &[]
                } else {
                    &parts[..]
                };
                header.choose("--label-column", LABELS, parts)?
            }
            given => given,
        };
        let mut reported = header.each(REPORTED).filter(|_| is_own && date.is_some());
        // In Sentinel, `Type` is the name of the table.
        let types = ["malware_type", "type", "category"];
        let types = [types[0], types[usize::from(!has(&"TenantId"))], types[2]];
        let mut layout = Self {
            feed,
            authority,
            date,
            zone: date.and_then(|date| Some(Zone::split_off(names.get(date))?.1)),
            zone_column: own(ZONES),
            reported: reported.find(|&column| Some(column) != date && header.has_dates(column)),
            hashes: hash_columns(&header),
            id: own(IDS),
            indicators: INDICATORS
                .iter()
                .filter_map(|(names, kind)| Some((header.find(names)?, *kind)))
                .collect(),
            indicator_type: header.find(&["ioc_type", "indicator_type"]),
            port: header.find(&["dst_port", "port"]),
            label,
            tags: header
                .find(&["tags", "tag"])
                .filter(|_| is_own || matches!(feed, Some(Feed::Urlhaus { .. }))),
            malware_type: own(&types),
            variant: own(&["variant"]),
            severity: own(SEVERITIES),
            tlsh: header.find(&["tlsh"]),
            last_seen: match feed {
                Some(Feed::ThreatFox { is_export: true }) => header.find(&["last_seen_utc"]),
                Some(Feed::Feodo) => header.find(&["last_online"]),
                _ => None,
            },
            status: header
                .find(&["url_status"])
                .filter(|_| feed == Some(Feed::Urlhaus { is_export: true })),
            host: None,
            key: None,
            count: None,
            kept: Arc::new([]),
            kept_names: "".into(),
            roles: Vec::new(),
        };
        layout.find_subject(&header, options)?;
        if is_own && (date.is_some() || options.seen.is_some()) {
            layout.find_log_columns(&header, options)?;
        }
        if layout.label.is_none() && (layout.is_log() || !layout.has_subject()) {
            layout.label = header.find(RULES).or(header.find(WEAK_LABELS));
        }
        layout.check(&header, options)?;
        layout.keep_columns(&header);
        layout.name_roles(names);
        Ok(layout)
    }

    fn find_subject(&mut self, header: &Header<'_>, options: &ReadOptions) -> Result<(), String> {
        let column = match header.given("--hash-column", options.hash_column.as_deref())? {
            None if self.has_subject() => return Ok(()),
            None => header.choose("--hash-column", &[], &["hash", "sha256", "md5"])?,
            given => given,
        };
        // `type` beside `value` is how lists of mixed indicators are usually laid out.
        let value = header.find(&["value"]).filter(|&column| {
            self.malware_type.or(self.indicator_type).is_some()
                && header.share(column, is_number) < 1.0
        });
        self.hashes.clear();
        self.indicators = Vec::from_iter(column.or(value).map(|column| (column, None)));
        Ok(())
    }

    fn check(&self, header: &Header<'_>, options: &ReadOptions) -> Result<(), String> {
        let has_label = self.label.or(self.tags).or(self.malware_type).is_some();
        let is_dated = self.date.is_some() || options.seen.is_some();
        let lacks = |what: &str, flags: &str| {
            Err(format!(
                "no column of {what} among {}; name one with {flags}",
                header.listing()
            ))
        };
        let is_declared = options.count_column.is_some() || self.host.or(self.key).is_some();
        match (is_dated, self.has_subject(), has_label, self.count) {
            (false, false, ..) | (false, _, false, _) => {
                lacks("dates", "--date-column, or give --seen")
            }
            (true, false, false, _) if is_declared => Ok(()),
            (true, false, false, Some(count)) => Err(format!(
                "column {} makes this a table of counts, which `malcast forecast` reads; to keep it as a log, give --count-column or --label-column",
                quoted(header.names.get(count))
            )),
            (true, false, false, None) => {
                lacks("labels or hashes", "--label-column or --hash-column")
            }
            _ => Ok(()),
        }
    }

    fn subject_columns(&self) -> impl Iterator<Item = usize> {
        let indicators = self.indicators.iter().map(|(column, _)| *column);
        self.hashes.iter().copied().chain(indicators)
    }

    /// The columns that make up a row's [`Label`](crate::Label).
    pub fn label_columns(&self) -> [Option<usize>; 5] {
        [
            self.label,
            self.tags,
            self.malware_type,
            self.variant,
            self.severity,
        ]
    }

    fn keep_columns(&mut self, header: &Header<'_>) {
        let is_kept = |&column: &usize| {
            let is_unkept = self.is_published()
                && (Some(column) == self.tlsh
                    || self.subject_columns().any(|subject| subject == column)
                    || UNKEPT_IN_FEEDS
                        .iter()
                        .any(|key| header.key(column).contains(key)));
            Some(column) != self.date && !header.key(column).is_empty() && !is_unkept
        };
        let role = |column: usize| match Some(column) {
            column if column == self.key => ColumnRole::Key,
            column if column == self.host => ColumnRole::Host,
            column if self.label_columns().contains(&column) => ColumnRole::Annotation,
            column if [self.count, self.reported].contains(&column) => ColumnRole::Annotation,
            // Splunk numbers the rows of each search anew, in `_serial`.
            _ if header.names.get(column).starts_with('_') => ColumnRole::Annotation,
            _ => ColumnRole::Attribute,
        };
        let kept = header.columns().filter(is_kept).map(|index| KeptColumn {
            index,
            name: header.names.get(index).into(),
            role: role(index),
        });
        let limit = if self.is_published() {
            MAX_COLUMNS
        } else {
            usize::MAX
        };
        self.kept = kept.take(limit).collect();
        self.kept_names = JsonList::of(self.kept.iter().map(|column| &*column.name)).into();
    }

    fn name_roles(&mut self, names: &Row) {
        let hashes = self.hashes.iter().map(|&column| ("hash", Some(column)));
        let indicators = self.indicators.iter();
        let roles = [("date", self.date), ("time zone", self.zone_column)]
            .into_iter()
            .chain([("reported", self.reported)])
            .chain(
                ["label", "tags", "type", "variant", "severity"]
                    .into_iter()
                    .zip(self.label_columns()),
            )
            .chain(hashes.chain(indicators.map(|&(column, _)| ("indicator", Some(column)))))
            .chain([
                ("host", self.host),
                ("count", self.count),
                ("key", self.key),
            ]);
        self.roles = roles
            .filter_map(|(role, column)| Some((role, names.get(column?).to_owned())))
            .collect();
    }

    pub fn has_subject(&self) -> bool {
        self.subject_columns().next().is_some()
    }

    /// Whether the rows are events, to be counted however often their subjects recur.
    pub fn is_log(&self) -> bool {
        self.host.or(self.count).or(self.key).is_some()
    }

    /// Whether a feed or malcast wrote the table, and not the user.
    pub fn is_published(&self) -> bool {
        self.authority != Authority::Table
    }

    pub fn origin(&self, file: &str, banner: &[String], is_json: bool) -> Origin {
        match (self.feed, self.authority) {
            (Some(feed), _) => feed.origin(banner, is_json),
            (None, Authority::Model) => Origin::new(VERDICTS, "verdicts", CollectionMode::Loose),
            (None, _) => Origin::new(
                &table_name::source_name(file),
                "table",
                CollectionMode::Table,
            ),
        }
    }
}

/// Of nested hashes, those of one object are taken: a file's and its parent process's differ.
fn hash_columns(header: &Header<'_>) -> Vec<usize> {
    let parent = |column: usize| {
        header
            .names
            .get(column)
            .rsplit_once('.')
            .map(|(path, _)| path)
    };
    match (header.find(HASHES), header.each_nested(HASHES).next()) {
        (None, Some(first)) => (header.each_nested(HASHES))
            .filter(|&column| parent(column) == parent(first))
            .collect(),
        _ => header.each(HASHES).collect(),
    }
}
