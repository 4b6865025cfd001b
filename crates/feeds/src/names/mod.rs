//! Labels become type, family, variant and severity.

mod alias_file;
mod detection;
mod lexicon;
mod role;
mod severity;
mod vote;

use std::path::PathBuf;

use malcast_names::{clean_name, family_key, is_unlabelled};
use malcast_table::same_name;

use crate::{Error, Label, Naming};
use lexicon::{Lexicon, WordClass};
use role::MAX_ROLES;
use severity::Severities;

pub(crate) use alias_file::without_attack_id;

/// A family. Two are the same if their keys are.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Family {
    /// The [`family_key`] of its name.
    pub key: String,
    /// The alias list's spelling, or else the label's.
    pub name: String,
}

impl Family {
    /// Gives each family one spelling, the most readable of those it has here.
    pub fn spell_alike(mut families: Vec<&mut Self>) {
        families.sort_unstable_by(|one, other| one.spelling_order().cmp(&other.spelling_order()));
        for same in families.chunk_by_mut(|one, other| one.key == other.key) {
            if let [best, rest @ ..] = same {
                rest.iter_mut()
                    .for_each(|family| family.name.clone_from(&best.name));
            }
        }
    }

    /// By family, and then with mixed case first, as in `LoadMoney`.
    fn spelling_order(&self) -> (&str, bool, &str) {
        let is_mixed =
            self.name.contains(char::is_uppercase) && self.name.contains(char::is_lowercase);
        (&self.key, !is_mixed, &self.name)
    }

    fn new(name: &str) -> Self {
        Self {
            key: family_key(name),
            name: clean_name(name).into_owned(),
        }
    }
}

/// What a label says, in the words that series are named by.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Meaning {
    pub family: Option<Family>,
    /// In lower case.
    pub variant: Option<String>,
    /// In lower case: `backdoor`, `downloader`, `trojan` and so on.
    pub malware_type: Option<String>,
    /// The source's own, in lower case; see [`Namer::severity`] for the rest.
    pub severity: Option<String>,
}

/// The user's choices of how labels are read.
#[derive(Debug, Clone, Copy, Default)]
pub struct NamerOptions<'a> {
    /// Files that extend the built-in aliases, and overrule them.
    pub aliases: &'a [PathBuf],
    /// The one engine to believe, in place of a vote.
    pub engine: Option<&'a str>,
    /// A table of type and severity that replaces the built-in one.
    pub severities: Option<&'a std::path::Path>,
}

/// Reads labels.
#[derive(Debug)]
pub struct Namer {
    lexicon: Lexicon,
    engine: Option<String>,
    severities: Severities,
    /// What the user should know of the alias files.
    pub warnings: Vec<String>,
}

impl Namer {
    /// Loads the files that the options name.
    pub fn new(options: NamerOptions<'_>) -> Result<Self, Error> {
        let mut lexicon = Lexicon::built_in();
        let files = alias_file::read(options.aliases)?;
        lexicon.extend(&files)?;
        let severities = match options.severities {
            Some(path) => Severities::read(path, &lexicon)?,
            None => Severities::built_in(),
        };
        Ok(Self {
            lexicon,
            engine: options.engine.map(str::to_owned),
            severities,
            warnings: files.warnings,
        })
    }

    /// What the label says. A type that it gives outright beats the one in its name.
    pub fn meaning(&self, label: &Label) -> Meaning {
        let named = match &label.naming {
            None => Meaning::default(),
            Some(Naming::Name(name)) => {
                self.read_name(&clean_name(name_in_alert(name).unwrap_or(name)))
            }
            Some(Naming::Family(name)) => Meaning {
                family: self.family(name),
                ..Meaning::default()
            },
            Some(Naming::Tags(tags)) => self.read_tags(tags),
            Some(Naming::Engines(names)) => self.read_engines(names),
        };
        let given = label
            .malware_type
            .as_deref()
            .map(|given| self.lexicon.type_name(given));
        Meaning {
            variant: label
                .variant
                .as_deref()
                .map(str::to_lowercase)
                .or(named.variant),
            malware_type: given.or(named.malware_type),
            severity: label.severity.as_deref().map(str::to_lowercase),
            family: named.family,
        }
    }

    /// The family that goes by this name, after aliases; `None` for `unknown` and its like.
    pub fn family(&self, name: &str) -> Option<Family> {
        if is_unlabelled(name) {
            return None;
        }
        let family = Family::new(name);
        Some(self.lexicon.family(&family.key).cloned().unwrap_or(family))
    }

    /// The type of a well-known family, for a label that gives none.
    pub fn usual_type(&self, family: &Family) -> Option<&'static str> {
        self.lexicon.usual_type(&family.key)
    }

    /// The severity that follows from a type.
    pub fn severity(&self, malware_type: &str) -> Option<&str> {
        self.severities.of(malware_type)
    }

    /// Whether the label has a name from the chosen engine; `None` if that does not arise.
    pub fn has_engine(&self, label: &Label) -> Option<bool> {
        match (&label.naming, &self.engine) {
            (Some(Naming::Engines(names)), Some(engine)) => Some(chosen(names, engine).is_some()),
            _ => None,
        }
    }

    /// A role, as in `Emotet Payload`, is no part of a name, unless a list has the two together.
    fn read_name(&self, name: &str) -> Meaning {
        let is_listed = |name: &str| self.lexicon.family(&family_key(name)).is_some();
        let bare = std::iter::successors(Some(name), |name| {
            role::without_role(name).filter(|_| !is_listed(name))
        });
        let bare = bare.take(MAX_ROLES + 1).last().unwrap_or(name);
        let meaning = self.read_bare_name(bare);
        // `Python Payload` and `Miner Stub` name no family.
        let is_word =
            bare != name && !is_listed(bare) && self.lexicon.class(&family_key(bare)).is_some();
        Meaning {
            family: meaning.family.filter(|_| !is_word),
            ..meaning
        }
    }

    fn read_bare_name(&self, name: &str) -> Meaning {
        let key = family_key(name);
        if let Some(family) = self.lexicon.family(&key) {
            return Meaning {
                family: Some(family.clone()),
                ..Meaning::default()
            };
        }
        let detection = detection::parse(name, &self.lexicon);
        if detection.has_grammar || is_unlabelled(name) {
            let meaning = detection.meaning();
            return Meaning {
                family: meaning.family.filter(|_| !is_unlabelled(name)),
                ..meaning
            };
        }
        let is_vague = matches!(
            self.lexicon.class(&key),
            Some(WordClass::Generic | WordClass::Packer)
        );
        Meaning {
            family: self.family(name).filter(|_| !is_vague),
            malware_type: detection
                .malware_type
                .or_else(|| lexicon::type_by_ending(&key))
                .map(str::to_owned),
            ..Meaning::default()
        }
    }

    fn read_tags(&self, tags: &[String]) -> Meaning {
        let keys: Vec<_> = tags.iter().map(|tag| family_key(tag)).collect();
        let types = keys
            .iter()
            .filter_map(|key| self.lexicon.class(key)?.malware_type());
        Meaning {
            family: keys
                .iter()
                .find_map(|key| self.lexicon.family(key))
                .cloned(),
            malware_type: lexicon::most_specific(types).map(str::to_owned),
            ..Meaning::default()
        }
    }

    fn read_engines(&self, names: &[(String, String)]) -> Meaning {
        match &self.engine {
            None => vote::settle(names, &self.lexicon),
            Some(engine) => chosen(names, engine)
                .map(|name| detection::parse(name, &self.lexicon).meaning())
                .unwrap_or_default(),
        }
    }
}

/// The user's alias files alone, for labels that are otherwise kept as the user wrote them.
#[derive(Debug)]
pub struct Aliases {
    lexicon: Lexicon,
    /// What the user should know of the files.
    pub warnings: Vec<String>,
}

impl Aliases {
    /// Reads the files that [`NamerOptions::aliases`] takes.
    pub fn read(paths: &[PathBuf]) -> Result<Self, Error> {
        let mut lexicon = Lexicon::default();
        let files = alias_file::read(paths)?;
        lexicon.extend(&files)?;
        Ok(Self {
            lexicon,
            warnings: files.warnings,
        })
    }

    /// Replaces a label that is an alias by its family.
    pub fn apply(&self, label: &mut String) {
        let key = family_key(label);
        if let Some(family) = self.lexicon.family(&key).filter(|family| family.key != key) {
            label.clone_from(&family.name);
        }
    }
}

/// The name in a title of Defender's, such as `An active 'Emotet' malware was blocked`.
fn name_in_alert(title: &str) -> Option<&str> {
    let (name, rest) = title.split_once('\'')?.1.split_once("' ")?;
    (rest.contains(" was ") && !name.contains(' ')).then_some(name)
}

/// The name from the engine so named; failing that, `eset` finds `ESET-NOD32`.
fn chosen<'a>(names: &'a [(String, String)], engine: &str) -> Option<&'a str> {
    let exact = names.iter().find(|(name, _)| same_name(name, engine));
    let vendor = || {
        names.iter().find(|(name, _)| {
            name.split_once('-')
                .is_some_and(|(vendor, _)| same_name(vendor, engine))
        })
    };
    exact
        .or_else(vendor)
        .map(|(_, detection)| detection.as_str())
}

#[cfg(test)]
mod tests;
