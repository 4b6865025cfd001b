//! What each word of a name stands for: the built-in lists, under the user's.

use foldhash::HashMap;
use malcast_names::family_key;

use super::Family;
use super::alias_file::AliasFiles;
use super::role::{MAX_ROLES, key_without_role};
use crate::Error;

/// Feeds add these to a family's name or leave them off, as they please.
const ENDINGS: [(&str, &str); 6] = [
    ("rat", "backdoor"),
    ("stealer", "stealer"),
    ("ransomware", "ransomware"),
    ("ransom", "ransomware"),
    ("keylogger", "spyware"),
    ("loader", "downloader"),
];
/// An alias may lead to another, so many times.
const MAX_STEPS: usize = 32;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum WordClass {
    Family(Family),
    Type(&'static str),
    Platform,
    Generic,
    Packer,
}

impl WordClass {
    pub fn malware_type(&self) -> Option<&'static str> {
        match self {
            Self::Type(name) => Some(name),
            _ => None,
        }
    }

    fn family(&self) -> Option<&Family> {
        match self {
            Self::Family(family) => Some(family),
            _ => None,
        }
    }
}

/// The class of each word, by [`family_key`].
#[derive(Debug, Default)]
pub(super) struct Lexicon {
    classes: HashMap<String, WordClass>,
    usual_types: HashMap<String, &'static str>,
}

fn entries(list: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    list.lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split_once(' '))
}

impl Lexicon {
    pub fn built_in() -> Self {
        let mut lexicon = Self::default();
        for (heading, words) in entries(include_str!("words.txt")) {
            let class = match heading.trim_end_matches(':') {
                "generic" => WordClass::Generic,
                "packer" => WordClass::Packer,
                "platform" => WordClass::Platform,
                malware_type => WordClass::Type(malware_type),
            };
            lexicon.classes.extend(
                words
                    .split(' ')
                    .map(|word| (word.to_owned(), class.clone())),
            );
        }
        for (name, rest) in entries(include_str!("families.txt")) {
            let (family, mut words) = (Family::new(name), rest.split(' '));
            lexicon
                .usual_types
                .extend(words.next().map(|usual| (family.key.clone(), usual)));
            let keys = words.map(str::to_owned).chain([family.key.clone()]);
            lexicon
                .classes
                .extend(keys.map(|key| (key, WordClass::Family(family.clone()))));
        }
        lexicon
    }

    /// Lays the user's files over the lexicon. Built-in aliases follow a family that they rename.
    pub fn extend(&mut self, files: &AliasFiles) -> Result<(), Error> {
        let mut theirs = HashMap::default();
        let targets = files.aliases.values().flat_map(|alias| &alias.targets);
        for name in files
            .aliases
            .keys()
            .chain(files.families.keys())
            .chain(&files.words)
            .chain(targets)
        {
            theirs.insert(family_key(name), self.follow(files, name, MAX_STEPS)?);
        }
        for (key, class) in &theirs {
            let usual = self
                .classes
                .get(key)
                .and_then(WordClass::family)
                .and_then(|old| self.usual_type(&old.key));
            if let (Some(usual), Some(new)) = (usual, class.family()) {
                // The least of several, so that the order of the map does not matter.
                let kept = self.usual_types.entry(new.key.clone()).or_insert(usual);
                *kept = usual.min(kept);
            }
        }
        for class in self.classes.values_mut() {
            if let Some(renamed) = class.family().and_then(|family| theirs.get(&family.key)) {
                *class = renamed.clone();
            }
        }
        self.classes.extend(theirs);
        Ok(())
    }

    fn follow(&self, files: &AliasFiles, name: &str, steps: usize) -> Result<WordClass, Error> {
        let key = family_key(name);
        if let Some(alias) = files.aliases.get(&key) {
            let cause = || format!("the aliases of `{name}` form a cycle; remove one of the lines");
            let steps = steps
                .checked_sub(alias.targets.len())
                .ok_or_else(|| Error::at(&alias.file, alias.line, cause()))?;
            let classes = alias
                .targets
                .iter()
                .map(|target| self.follow(files, target, steps));
            let classes = classes.collect::<Result<Vec<_>, _>>()?;
            let best = classes
                .into_iter()
                .min_by_key(|class| (class.family().is_none(), class.malware_type().is_none()));
            return Ok(best.unwrap_or(WordClass::Generic));
        }
        let word = self
            .classes
            .get(&key)
            .filter(|class| class.family().is_none())
            .cloned();
        Ok(match (files.families.get(&key), word) {
            (Some(spelling), _) => self.spelled(spelling),
            (None, Some(word)) => word,
            (None, None) if files.words.contains(&key) => WordClass::Generic,
            (None, None) => self.spelled(files.spellings.get(&key).map_or(name, String::as_str)),
        })
    }

    /// A name all in lower case, as AVClass writes them, takes the built-in capitals.
    fn spelled(&self, name: &str) -> WordClass {
        let family = Family::new(name);
        let built_in = self
            .class(&family.key)
            .and_then(WordClass::family)
            .filter(|known| known.key == name);
        WordClass::Family(built_in.cloned().unwrap_or(family))
    }

    pub fn class(&self, key: &str) -> Option<&WordClass> {
        self.classes.get(key)
    }

    /// The listed family with this name, alias, or either with an ending such as `RAT` or a role
    /// such as `Stage1`.
    pub fn family(&self, key: &str) -> Option<&Family> {
        let bare = std::iter::successors(Some(key), |key| key_without_role(key));
        bare.take(MAX_ROLES + 1)
            .find_map(|key| self.family_without_role(key))
    }

    fn family_without_role(&self, key: &str) -> Option<&Family> {
        // A family's loader is a family of its own.
        let endings = ENDINGS.iter().filter(|(ending, _)| *ending != "loader");
        let mut stems = endings.filter_map(|(ending, _)| key.strip_suffix(ending));
        self.class(key)
            .or_else(|| stems.find_map(|stem| self.class(stem)))?
            .family()
    }

    /// The class of two words run together, neither a family: `TrojanProxy`, `VBObfus`.
    pub fn compound(&self, key: &str) -> Option<&WordClass> {
        let parts = (2..key.len().min(24)).filter_map(|at| key.split_at_checked(at));
        let mut classes =
            parts.filter_map(|(first, second)| self.class(first).zip(self.class(second)));
        // `FakeRAT` may be a family; what starts with `trojan` or ends in a packer is not.
        let (first, second) = classes.find(|(first, second)| {
            let is_word = first.family().is_none() && second.family().is_none();
            is_word && (**first == WordClass::Type("trojan") || **second == WordClass::Packer)
        })?;
        Some(if second.malware_type().is_some() {
            second
        } else {
            first
        })
    }

    pub fn usual_type(&self, key: &str) -> Option<&'static str> {
        self.usual_types.get(key).copied()
    }

    /// The usual word for a type, or the given one in lower case.
    pub fn type_name(&self, given: &str) -> String {
        let known = self
            .class(&family_key(given))
            .and_then(WordClass::malware_type);
        known.map_or_else(|| given.to_lowercase(), str::to_owned)
    }
}

/// The type that a plain name ends in, as `SalatStealer` does. Too many words end in "rat".
pub(super) fn type_by_ending(key: &str) -> Option<&'static str> {
    let mut endings = ENDINGS.iter().filter(|(ending, _)| *ending != "rat");
    endings
        .find(|(ending, _)| key.ends_with(ending))
        .map(|(_, malware_type)| *malware_type)
}

/// The first type but `trojan`, which vendors put before nearly everything.
pub(super) fn most_specific(types: impl Iterator<Item = &'static str>) -> Option<&'static str> {
    types.min_by_key(|name| *name == "trojan")
}
