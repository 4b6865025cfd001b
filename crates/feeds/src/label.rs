//! What a source said that its subject is, word for word.

use serde::{Deserialize, Serialize};

/// Whose word a label is. Where labels differ, the first of these wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Authority {
    /// The user's own table.
    Table,
    /// A published feed.
    Feed,
    /// Antivirus engines.
    Engines,
    /// A malcast model. Its verdicts never become training labels.
    Model,
}

/// The words from which a [`Namer`](crate::Namer) finds a family.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Naming {
    /// A family's name, or one detection name.
    Name(String),
    /// A family's name, never to be read as a detection name.
    Family(String),
    /// Loose words, of which only a known family or type counts.
    Tags(Vec<String>),
    /// Each engine with its detection name, in the engines' order by name.
    Engines(Vec<(String, String)>),
}

/// A source's description of its subject. The store keeps it as this JSON.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Label {
    pub authority: Authority,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub naming: Option<Naming>,
    #[serde(default, rename = "type", skip_serializing_if = "Option::is_none")]
    pub malware_type: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub severity: Option<String>,
}

impl Label {
    /// A label that has at most a naming.
    pub fn new(authority: Authority, naming: Option<Naming>) -> Self {
        Self {
            authority,
            naming,
            malware_type: None,
            variant: None,
            severity: None,
        }
    }

    /// Whether it says that its subject is no malware.
    pub fn is_benign(&self) -> bool {
        matches!(&self.naming, Some(Naming::Name(name)) if malcast_names::is_benign(name))
    }

    /// Its name or tags as they were written. Engines' names are too many to show.
    pub fn text(&self) -> Option<String> {
        match self.naming.as_ref()? {
            Naming::Name(name) | Naming::Family(name) => Some(name.clone()),
            Naming::Tags(tags) => Some(tags.join(",")),
            Naming::Engines(_) => None,
        }
    }

    /// Whether the source said nothing of what its subject is.
    pub fn is_blank(&self) -> bool {
        *self == Self::new(self.authority, None)
    }
}
