//! What to ask for, and how to name it in messages without revealing the key.

use std::net::IpAddr;

use ureq::http::Uri;

use crate::{DAY, Error, Seconds};

/// The environment variable that holds the user's abuse.ch Auth-Key.
pub const KEY_VARIABLE: &str = "ABUSECH_AUTH_KEY";

/// A feed that can be asked for by name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Service {
    MalwareBazaar,
    ThreatFox,
    Urlhaus,
}

impl Service {
    /// The service of that name, in any case.
    pub fn named(name: &str) -> Option<Self> {
        [Self::MalwareBazaar, Self::ThreatFox, Self::Urlhaus]
            .into_iter()
            .find(|service| name.eq_ignore_ascii_case(service.name()))
    }

    /// Its name, which is also its source's.
    pub fn name(self) -> &'static str {
        match self {
            Self::MalwareBazaar => "malwarebazaar",
            Self::ThreatFox => "threatfox",
            Self::Urlhaus => "urlhaus",
        }
    }

    /// Its publisher's address.
    pub fn home(self) -> &'static str {
        match self {
            Self::MalwareBazaar => "https://mb-api.abuse.ch",
            Self::ThreatFox => "https://threatfox-api.abuse.ch",
            Self::Urlhaus => "https://urlhaus-api.abuse.ch",
        }
    }

    /// How far back its answer goes, where the answer does not say.
    pub fn window(self) -> Option<Seconds> {
        (self == Self::ThreatFox).then_some(7 * DAY)
    }
}

/// A request. It has no `Debug`, since it may hold a key.
pub struct Request {
    /// What messages call it.
    pub(super) name: String,
    pub(super) url: String,
    /// JSON to post; without it the request is a GET.
    pub(super) body: Option<&'static str>,
    /// Sent as `Auth-Key`, and never after a redirect.
    pub(super) key: Option<String>,
}

impl Request {
    /// The recent additions of a service at `base`, which is its [home](Service::home) or a mirror.
    pub fn recent(service: Service, base: &str, key: Option<&str>) -> Result<Self, Error> {
        let name = service.name().to_owned();
        let Some(key) = checked_key(&name, key)? else {
            let cause =
                format!("set {KEY_VARIABLE} to your Auth-Key, which is free from auth.abuse.ch");
            return Err(Error::Download { name, cause });
        };
        let is_private = |uri: Uri| uri.scheme_str() == Some("https") || is_loopback(&uri);
        if !base.parse().is_ok_and(is_private) {
            let cause =
                "the key is sent only over HTTPS; give the mirror an https:// address".into();
            return Err(Error::Download { name, cause });
        }
        let base = base.trim_end_matches('/');
        // Exports take the key in the path, and reach back further than the query APIs.
        let (url, body) = match service {
            Service::MalwareBazaar | Service::Urlhaus => {
                (format!("{base}/v2/files/exports/{key}/recent.csv"), None)
            }
            Service::ThreatFox => (
                format!("{base}/api/v1/"),
                Some(r#"{"query": "get_iocs", "days": 7}"#),
            ),
        };
        Ok(Self {
            name,
            url,
            body,
            key: Some(key),
        })
    }

    /// Any URL. The key goes along only to abuse.ch, and only over HTTPS.
    pub fn url(url: &str, key: Option<&str>) -> Result<Self, Error> {
        let invalid = || Error::Download {
            name: "the URL".into(),
            cause: "it is not valid; write spaces and the like as %20".into(),
        };
        let uri: Uri = url.parse().map_err(|_| invalid())?;
        let host = uri.host().ok_or_else(invalid)?.to_lowercase();
        // Secrets hide in the user, the query and the folders of a URL, so messages show none of them.
        let file = uri
            .path()
            .rsplit('/')
            .find(|part| !part.is_empty())
            .filter(|file| file.contains('.'));
        let name = format!("{host}/{}", file.unwrap_or(&host));
        let is_abuse_ch = uri.scheme_str() == Some("https")
            && (host == "abuse.ch" || host.ends_with(".abuse.ch"));
        let key = checked_key(&name, key.filter(|_| is_abuse_ch))?;
        Ok(Self {
            name,
            url: url.to_owned(),
            body: None,
            key,
        })
    }

    /// What to call it: the service, or the URL's host and file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text without the key, for a server's words that may repeat it.
    pub fn redact(&self, text: &str) -> String {
        self.key
            .as_ref()
            .map_or_else(|| text.to_owned(), |key| text.replace(key, "[key]"))
    }
}

/// Whether the address is this machine's own.
pub(super) fn is_loopback(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
}

fn checked_key(name: &str, key: Option<&str>) -> Result<Option<String>, Error> {
    let key = key.map(str::trim).filter(|key| !key.is_empty());
    if key.is_some_and(|key| {
        !key.bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    }) {
        let cause = format!(
            "{KEY_VARIABLE} contains characters other than letters and digits; copy the key again, without quotes"
        );
        return Err(Error::Download {
            name: name.to_owned(),
            cause,
        });
    }
    Ok(key.map(str::to_owned))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_key_is_for_abuse_ch_over_https_alone() {
        let has_key = |url| Request::url(url, Some("k3y")).unwrap().key.is_some();
        assert!(has_key("https://urlhaus.abuse.ch/x.csv"));
        for url in [
            "http://urlhaus.abuse.ch/x.csv",
            "https://abuse.ch.example.com/",
            "https://abuse.ch@example.com/",
        ] {
            assert!(!has_key(url), "{url}");
        }
    }

    #[test]
    fn no_request_is_made_up_for_a_mirror_that_would_get_the_key_in_the_clear() {
        let is_made = |base| Request::recent(Service::ThreatFox, base, Some("k3y")).is_ok();
        assert!(is_made("https://mirror.invalid") && is_made("http://127.0.0.1:8000"));
        assert!(!is_made("http://mirror.invalid"));
    }

    #[test]
    fn a_name_shows_no_secret_of_the_url() {
        let request = Request::url(
            "https://me:pass@example.com/exports/k3y/full.csv?token=t",
            None,
        )
        .unwrap();
        assert_eq!(request.name(), "example.com/full.csv");
    }
}
