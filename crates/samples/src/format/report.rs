//! Cuckoo and CAPE reports: `behavior.processes[].calls[].api` and `behavior.summary` are kept.

use std::fmt;
use std::io::{BufReader, Read};

use malcast_source::Entry;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Deserializer;

use super::{ReaderError, text};
use crate::limits::MAX_STRINGS;
use crate::view::imports::name;
use crate::view::tokens::TokenWriter;
use crate::{Sample, Wanted, mnemonics};

/// A longer report is streamed.
const MAX_IN_MEMORY_BYTES: usize = 128 << 20;

/// Keys of other sandboxes' reports. A file with two among its first bytes is taken for one.
const SANDBOX_KEYS: [&str; 14] = [
    "behavior",
    "behaviour",
    "signatures",
    "processes",
    "processes_tree",
    "process_tree",
    "ttps",
    "mitre_attcks",
    "sandbox_name",
    "task_id",
    "mutexes",
    "Plugin",
    "ProcessName",
    "TimeStamp",
];
const SEARCHED_BYTES: u64 = 1 << 20;

/// What a JSON value is, by the keys that lead to it.
#[derive(Clone, Copy, PartialEq)]
enum Node {
    Report,
    Info,
    Behavior,
    Processes,
    Process,
    Calls,
    Call,
    Api,
    Summary,
    /// A list in the summary, or one of its items.
    Activity,
    Target,
    TargetFile,
    Hash,
    Other,
}

impl Node {
    fn field(self, key: &str) -> Self {
        match (self, key) {
            (Self::Report, "info") => Self::Info,
            (Self::Report, "behavior") => Self::Behavior,
            (Self::Report, "target") => Self::Target,
            (Self::Behavior, "processes") => Self::Processes,
            (Self::Behavior, "summary") => Self::Summary,
            (Self::Summary, _) | (Self::Activity, "name") => Self::Activity,
            (Self::Process, "calls") => Self::Calls,
            (Self::Call, "api") => Self::Api,
            (Self::Target, "file") => Self::TargetFile,
            (Self::TargetFile, "md5" | "sha1" | "sha256") => Self::Hash,
            _ => Self::Other,
        }
    }

    fn element(self) -> Self {
        match self {
            Self::Processes => Self::Process,
            Self::Calls => Self::Call,
            Self::Activity => Self::Activity,
            _ => Self::Other,
        }
    }
}

#[derive(Default)]
struct ReportFields {
    calls: TokenWriter,
    summary: Vec<String>,
    /// The key of the summary's list that is being read.
    list: String,
    hashes: Vec<String>,
    has_info: bool,
    has_target: bool,
    has_processes: bool,
    has_summary: bool,
    /// Stop as soon as it is plain that this is a report.
    only_recognise: bool,
}

impl ReportFields {
    fn is_report(&self) -> bool {
        self.has_processes || self.has_summary || (self.has_info && self.has_target)
    }

    /// Parses from memory, which is several times faster, if the text is no longer than `held`.
    fn walk(&mut self, reader: &mut dyn Read, held: usize) -> serde_json::Result<()> {
        let (mut reader, mut start) = (text::decoded(reader), Vec::new());
        reader
            .by_ref()
            .take(held as u64)
            .read_to_end(&mut start)
            .map_err(serde_json::Error::io)?;
        if start.len() < held {
            return self.parse(Deserializer::from_slice(&start));
        }
        self.parse(Deserializer::from_reader(BufReader::with_capacity(
            64 << 10,
            start.chain(reader),
        )))
    }

    fn parse<'de>(
        &mut self,
        mut json: Deserializer<impl serde_json::de::Read<'de>>,
    ) -> serde_json::Result<()> {
        Walk(Node::Report, self).deserialize(&mut json)?;
        json.end()
    }
}

/// Whether a file that starts with `{` is a report, be it cut off, without behaviour or of a
/// shape that is not read.
pub(crate) fn is_one(entry: &Entry) -> bool {
    let mut fields = ReportFields {
        only_recognise: true,
        ..ReportFields::default()
    };
    // A file that cannot be read is reported when it is loaded.
    _ = entry.read(|reader| Ok(fields.walk(reader, 0)));
    fields.is_report() || entry.read(has_sandbox_keys).unwrap_or_default()
}

fn has_sandbox_keys(reader: &mut dyn Read) -> std::io::Result<bool> {
    let mut head = Vec::new();
    text::decoded(reader)
        .take(SEARCHED_BYTES)
        .read_to_end(&mut head)?;
    let is_there =
        |key: &&&str| memchr::memmem::find(&head, format!("\"{key}\":").as_bytes()).is_some();
    Ok(SANDBOX_KEYS.iter().filter(is_there).count() >= 2)
}

pub(crate) fn read(
    reader: &mut dyn Read,
    wanted: Wanted,
    sample: &mut Sample,
) -> Result<(), ReaderError> {
    let mut fields = ReportFields::default();
    match fields.walk(reader, MAX_IN_MEMORY_BYTES) {
        Err(cause) if cause.is_io() => return Err(ReaderError::Io(cause.into())),
        Err(cause) if fields.is_report() || cause.is_eof() => return Err(cause.to_string().into()),
        _ if fields.is_report() => {}
        _ => {
            let cause = "its shape is not read, since it has no behavior.processes or behavior.summary as Cuckoo 2 and CAPE write them";
            return Err(cause.to_owned().into());
        }
    }
    let (calls, mut summary) = (fields.calls, fields.summary);
    summary.sort_unstable();
    summary.dedup();
    sample.target_hashes = fields.hashes;
    // A report that was reduced to its summary does not say that there were no calls.
    sample.calls = (wanted.contains(Wanted::CALLS) && (fields.has_processes || summary.is_empty()))
        .then(|| calls.finish().respell(mnemonics::lower_case));
    sample.summary = wanted.contains(Wanted::SUMMARY).then_some(summary);
    Ok(())
}

/// Reads a key of an object, and gives the node that it leads to.
struct Key<'a>(Node, &'a mut ReportFields);

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = Node;

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<Node, D::Error> {
        json.deserialize_bytes(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = Node;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a key")
    }

    fn visit_bytes<E>(self, key: &[u8]) -> Result<Node, E> {
        if self.0 == Node::Summary {
            self.1.list = name(key);
        }
        Ok(str::from_utf8(key).map_or(Node::Other, |key| self.0.field(key)))
    }
}

/// Reads one value. One of an unexpected type, such as `"calls": null`, holds nothing.
struct Walk<'a>(Node, &'a mut ReportFields);

impl<'de> DeserializeSeed<'de> for Walk<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        let Self(node, fields) = self;
        fields.has_info |= node == Node::Info;
        fields.has_target |= node == Node::Target;
        fields.has_summary |= node == Node::Summary;
        fields.has_processes |= node == Node::Processes;
        if fields.only_recognise && fields.is_report() {
            return Err(de::Error::custom("recognised"));
        }
        match node {
            Node::Info | Node::Other => json.deserialize_ignored_any(IgnoredAny).map(drop),
            _ => json.deserialize_any(Self(node, fields)),
        }
    }
}

impl<'de> Visitor<'de> for Walk<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object, a list or a name")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(node) = fields.next_key_seed(Key(self.0, self.1))? {
            fields.next_value_seed(Walk(node, self.1))?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items
            .next_element_seed(Walk(self.0.element(), self.1))?
            .is_some()
        {}
        if self.0 == Node::Calls {
            self.1.calls.push_break();
        }
        Ok(())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        match self.0 {
            _ if text.is_empty() => {}
            Node::Api => self.1.calls.push(text.as_bytes()),
            Node::Activity if self.1.summary.len() < MAX_STRINGS => {
                let item = format!("{}: {}", self.1.list, name(text.as_bytes()));
                self.1.summary.push(item.to_lowercase());
            }
            Node::Hash => self.1.hashes.push(text.to_ascii_lowercase()),
            _ => {}
        }
        self.1.calls.check().map_err(E::custom)
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E>(self, _: u64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }
}
