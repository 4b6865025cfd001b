//! What sets abuse.ch's feeds apart from other tables: their columns, banners and windows.

use malcast_table::{Row, same_name};

use super::records::instant;
use crate::origin::{CollectionMode, Origin};
use crate::{DAY, Seconds};

/// Most URLs go offline within days, so a list of the live ones is near whole only this far back.
pub(super) const ONLINE_WINDOW: Seconds = 3 * DAY;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Feed {
    MalwareBazaar,
    /// Its API calls the indicator `ioc`, and its exports `ioc_value`.
    ThreatFox {
        is_export: bool,
    },
    Urlhaus {
        is_export: bool,
    },
    /// Every payload that URLhaus has collected; unlike its URLs, none is dropped.
    UrlhausPayloads,
    Feodo,
}

impl Feed {
    /// By the columns, which outlast the banner when a file passes through a spreadsheet.
    pub fn recognise(header: &Row) -> Option<Self> {
        let has = |names: &[&str]| {
            names
                .iter()
                .all(|name| header.cells().any(|cell| same_name(cell, name)))
        };
        if has(&["urlhaus_link"]) {
            Some(Self::Urlhaus { is_export: true })
        } else if has(&["firstseen", "url", "filetype", "md5", "sha256", "signature"]) {
            Some(Self::UrlhausPayloads)
        } else if has(&["urlhaus_reference"]) || has(&["urlhaus_download"]) {
            Some(Self::Urlhaus { is_export: false })
        } else if has(&["ioc_type", "malware_printable"]) {
            Some(Self::ThreatFox {
                is_export: has(&["ioc_value"]),
            })
        } else if has(&["first_seen_utc", "dst_ip", "malware"])
            || has(&["ip_address", "last_online", "malware"])
        {
            Some(Self::Feodo)
        } else {
            (has(&["sha256_hash", "reporter"]) || has(&["sha256_hash", "first_seen_utc"]))
                .then_some(Self::MalwareBazaar)
        }
    }

    pub fn origin(self, banner: &[String], is_json: bool) -> Origin {
        let lists_all = banner
            .iter()
            .any(|line| line.to_lowercase().contains("aggressive"));
        let (source, format, is_export, days) = match self {
            Self::MalwareBazaar => ("malwarebazaar", "MalwareBazaar", !is_json, None),
            Self::ThreatFox { is_export } => ("threatfox", "ThreatFox", is_export, Some(180)),
            Self::Urlhaus { is_export } => {
                ("urlhaus", "URLhaus", is_export, is_export.then_some(90))
            }
            Self::UrlhausPayloads => ("urlhaus", "URLhaus", true, None),
            Self::Feodo => ("feodo", "Feodo Tracker", true, (!lists_all).then_some(30)),
        };
        let gathering = if is_export {
            CollectionMode::Export
        } else {
            CollectionMode::Loose
        };
        Origin {
            window: days.map(|days| days * DAY),
            ..Origin::new(source, format, gathering)
        }
    }
}

/// The latest time that a banner gives: `# Last updated: 2024-05-07 13:30:18 UTC   #`.
pub(super) fn export_time(banner: &[String]) -> Option<Seconds> {
    let times = banner
        .iter()
        .filter_map(|line| line.split_once("Last updated:"));
    times
        .filter_map(|(_, time)| {
            instant(time.trim_end_matches(['#', ' ']).trim_end_matches("(UTC)"))
        })
        .max()
}
