//! One source's report that it saw a sample or an indicator.

use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;
use std::sync::Arc;

use hex_simd::{AsOut, AsciiCase};
use serde::{Deserialize, Serialize};

use crate::{Details, Label};

/// Seconds since 1970, UTC.
pub type Seconds = i64;

/// What one source said of one subject.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sighting {
    pub subject: Subject,
    /// When the source first saw it. An undated sighting is not counted, but its label is used.
    pub seen: Option<Seconds>,
    /// When the source said so, as far as is known: its later word replaces its earlier one.
    pub stated: Seconds,
    pub label: Arc<Label>,
    pub tlsh: Option<Tlsh>,
    pub details: Details,
}

/// The kinds of subject. They are different things, and are added up only on request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Sample,
    Url,
    Domain,
    Address,
}

impl Kind {
    /// Every kind, each at the place of its number.
    pub const ALL: [Self; 4] = [Self::Sample, Self::Url, Self::Domain, Self::Address];

    /// The kind's name in the singular.
    pub fn name(self) -> &'static str {
        ["sample", "url", "domain", "address"][self as usize]
    }
}

impl FromStr for Kind {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match String::from_iter(malcast_table::name_letters(text)).as_str() {
            "sample" | "file" | "hash" | "md5" | "sha1" | "sha256" | "md5hash" | "sha1hash"
            | "sha256hash" | "filehash" | "filehashmd5" | "filehashsha1" | "filehashsha256" => {
                Ok(Self::Sample)
            }
            "url" => Ok(Self::Url),
            "domain" | "domainname" | "hostname" | "fqdn" => Ok(Self::Domain),
            "address" | "ip" | "ipport" | "ipaddress" | "ipv4" | "ipv6" | "ipv4addr"
            | "ipv6addr" | "ipsrc" | "ipdst" | "ipsrcport" | "ipdstport" => Ok(Self::Address),
            _ => Err("give sample, url, domain or address"),
        }
    }
}

/// The hashes by which a source knows one sample.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hashes {
    pub sha256: Option<[u8; 32]>,
    pub sha1: Option<[u8; 20]>,
    pub md5: Option<[u8; 16]>,
}

impl Hashes {
    /// Those of the texts that are hashes.
    pub fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut hashes = Self::default();
        for text in texts {
            hashes.add(text.trim());
        }
        hashes
    }

    /// Takes a hash in hex, whose length tells its algorithm; false if it is none.
    pub(crate) fn add(&mut self, text: &str) -> bool {
        fn fill<const N: usize>(slot: &mut Option<[u8; N]>, text: &str) -> bool {
            // Exports write zeros for a hash that they lack.
            from_hex(text)
                .filter(|hash| *hash != [0; N])
                .map(|hash| slot.get_or_insert(hash))
                .is_some()
        }
        match text.len() {
            64 => fill(&mut self.sha256, text),
            40 => fill(&mut self.sha1, text),
            32 => fill(&mut self.md5, text),
            _ => false,
        }
    }

    /// SHA-256, SHA-1 and MD5, in that order.
    pub fn slots(&self) -> [Option<&[u8]>; 3] {
        [
            self.sha256.as_ref().map(|hash| &hash[..]),
            self.sha1.as_ref().map(|hash| &hash[..]),
            self.md5.as_ref().map(|hash| &hash[..]),
        ]
    }

    /// Those that are known, strongest first, in lower-case hex.
    pub fn to_hex(&self) -> Vec<String> {
        let known = self.slots().into_iter().flatten();
        known
            .map(|hash| hex_simd::encode_to_string(hash, AsciiCase::Lower))
            .collect()
    }

    /// Whether none is known.
    pub fn is_empty(&self) -> bool {
        self.slots() == [None; 3]
    }

    /// Both sets as one, unless they differ in a hash that both have.
    pub fn join(&self, other: &Self) -> Option<Self> {
        let mut pairs = self.slots().into_iter().zip(other.slots());
        let agree = pairs.all(|(one, other)| one.is_none() || other.is_none() || one == other);
        agree.then(|| Self {
            sha256: self.sha256.or(other.sha256),
            sha1: self.sha1.or(other.sha1),
            md5: self.md5.or(other.md5),
        })
    }
}

fn from_hex<const N: usize>(text: &str) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    let read = text.len() == 2 * N && hex_simd::decode(text.as_bytes(), bytes[..].as_out()).is_ok();
    read.then_some(bytes)
}

/// A TLSH similarity digest: the bytes that its 70 hex digits spell.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tlsh(pub [u8; 35]);

impl Tlsh {
    /// Reads the digits, with or without the version mark `T1`.
    pub fn parse(text: &str) -> Option<Self> {
        from_hex(
            text.strip_prefix(['T', 't'])
                .and_then(|rest| rest.strip_prefix('1'))
                .unwrap_or(text),
        )
        .map(Self)
    }
}

/// What was seen.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    /// A sample known by at least one hash.
    Hashed(Hashes),
    /// An indicator in its normal spelling, or a name for a row that gave no hash.
    Named(Kind, String),
}

impl Subject {
    /// Its kind.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Hashed(_) => Kind::Sample,
            Self::Named(kind, _) => *kind,
        }
    }

    /// Reads a hash, URL, domain or address, defanged or not. Without a `kind`, its form tells.
    pub fn parse(text: &str, kind: Option<Kind>) -> Option<Self> {
        let hashes = Hashes::of([text]);
        if !hashes.is_empty() {
            return Some(Self::Hashed(hashes));
        }
        let text = refang(text.trim());
        let guess = || match text.contains('/') {
            true => Some(Kind::Url),
            false => (text.contains('.') && !text.contains(['@', ' '])).then_some(Kind::Domain),
        };
        match (kind, address(&text)) {
            (Some(Kind::Sample), _) => None,
            (None | Some(Kind::Address | Kind::Domain), Some(address)) => {
                Some(Self::Named(Kind::Address, address))
            }
            _ if text.is_empty() => None,
            _ => kind
                .or_else(guess)
                .map(|kind| Self::Named(kind, normal_spelling(kind, text))),
        }
    }
}

fn refang(text: &str) -> String {
    let mut text = text.to_owned();
    if text.contains(['[', '(']) {
        for (defanged, plain) in [
            ("[.]", "."),
            ("(.)", "."),
            ("[dot]", "."),
            ("[:]", ":"),
            ("[://]", "://"),
        ] {
            text = text.replace(defanged, plain);
        }
    }
    let scheme = text.split_once("://").map_or("", |(scheme, _)| scheme);
    if scheme.eq_ignore_ascii_case("hxxp") || scheme.eq_ignore_ascii_case("hxxps") {
        text.replace_range(..4, "http");
    }
    text
}

/// An address, with or without a port, or a network such as `192.0.2.0/24`.
fn address(text: &str) -> Option<String> {
    let Some((ip, bits)) = text.split_once('/') else {
        let plain = text.parse::<IpAddr>().map(|ip| ip.to_string());
        return plain
            .or_else(|_| text.parse::<SocketAddr>().map(|socket| socket.to_string()))
            .ok();
    };
    match (ip.parse().ok()?, bits.parse::<u8>().ok()?) {
        (ip @ IpAddr::V4(_), 32) | (ip @ IpAddr::V6(_), 128) => Some(ip.to_string()),
        (IpAddr::V4(_), 33..) | (_, 129..) => None,
        (ip, bits) => Some(format!("{ip}/{bits}")),
    }
}

/// Scheme and host have no case, and a bare host's last slash or dot means nothing.
fn normal_spelling(kind: Kind, mut text: String) -> String {
    let host = text.find("://").map_or(0, |at| at + 3);
    let path = text[host..]
        .find(['/', '?', '#'])
        .map_or(text.len(), |at| host + at);
    text[..path].make_ascii_lowercase();
    if &text[path..] == "/" || kind == Kind::Domain && text.ends_with('.') {
        text.pop();
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_indicator_are_one_subject() {
        for (written, kind, normal) in [
            (
                "hxxps://Example[.]COM/Path",
                Kind::Url,
                "https://example.com/Path",
            ),
            ("http://example.com/", Kind::Url, "http://example.com"),
            ("Example.COM.", Kind::Domain, "example.com"),
            ("192.0.2[.]7:443", Kind::Address, "192.0.2.7:443"),
            ("2001:DB8:0::1", Kind::Address, "2001:db8::1"),
            ("192.0.2.7/32", Kind::Address, "192.0.2.7"),
            ("192.0.2.0/24", Kind::Address, "192.0.2.0/24"),
        ] {
            assert_eq!(
                Subject::parse(written, None),
                Some(Subject::Named(kind, normal.into()))
            );
        }
        assert_eq!(Subject::parse("user@example.com", None), None);
        assert_eq!(Subject::parse(&"0".repeat(32), Some(Kind::Sample)), None);
    }

    #[test]
    fn hashes_join_only_where_they_agree() {
        let (md5, other, sha1) = ("ab".repeat(16), "cd".repeat(16), "EF".repeat(20));
        let both = Hashes::of([&*md5]).join(&Hashes::of([&*sha1])).unwrap();
        assert_eq!(both.to_hex(), ["ef".repeat(20), md5]);
        assert_eq!(both.join(&Hashes::of([&*other])), None);
    }
}
