//! Where MISP's authors put a family's name: in a galaxy, a tag, a comment or the title.

use malcast_names::family_key;

use super::event::Attribute;
use crate::Naming;
use crate::names::without_attack_id;

/// The galaxies that name malware, and not actors or techniques.
const GALAXIES: [&str; 11] = [
    "malpedia",
    "ransomware",
    "banker",
    "stealer",
    "rat",
    "backdoor",
    "botnet",
    "android",
    "mitre-malware",
    "mitre-enterprise-attack-malware",
    "tool",
];

/// A longer comment is a sentence, which may mention any family.
const MAX_NAME_WORDS: usize = 3;

/// The attribute's own naming, if it has one that stands before its event's.
pub(super) fn attribute_naming(attribute: &Attribute, of_event: Option<&Naming>) -> Option<Naming> {
    let comment = &attribute.comment;
    let name = galaxy_family(&attribute.tags)
        .or_else(|| detection_in(comment))
        .or_else(|| threatfox_family(comment));
    let event_words = match (name, of_event) {
        (Some(name), _) => return Some(Naming::Name(name)),
        (None, Some(Naming::Tags(words))) => &words[..],
        (None, Some(_)) => return None,
        (None, None) => &[],
    };
    let own = plain(&attribute.tags).chain(comment_as_tag(comment));
    let own: Vec<_> = own.map(str::to_owned).collect();
    (!own.is_empty()).then(|| Naming::Tags([&own, event_words].concat()))
}

/// A comment that is short enough to be a name.
pub(in crate::formats) fn comment_as_tag(comment: &str) -> Option<&str> {
    let is_short = (1..=MAX_NAME_WORDS).contains(&comment.split_whitespace().count());
    is_short.then_some(comment)
}

/// ThreatFox's feed comments as in `Remcos botnet C2 server (confidence level: 100%)`.
fn threatfox_family(comment: &str) -> Option<String> {
    let (text, _) = comment.split_once("(confidence level:")?;
    let uses = [" botnet C2", " payload", " credit card skimming"].into_iter();
    Some(text[..uses.filter_map(|used_as| text.find(used_as)).min()?].to_owned())
}

/// The tags that belong to no taxonomy or galaxy.
fn plain(tags: &[String]) -> impl Iterator<Item = &str> {
    tags.iter()
        .map(String::as_str)
        .filter(|tag| !tag.contains(':'))
}

/// The family that the galaxy tags name, if the first galaxy that names any names just one.
pub(in crate::formats) fn galaxy_family(tags: &[String]) -> Option<String> {
    let named = |galaxy: &&str| {
        let values = tags.iter().filter_map(|tag| {
            tag.strip_prefix("misp-galaxy:")?
                .strip_prefix(*galaxy)?
                .strip_prefix('=')
        });
        Some(values.collect::<Vec<_>>()).filter(|values| !values.is_empty())
    };
    match GALAXIES.iter().find_map(named)?[..] {
        [value] => Some(without_attack_id(value.trim_matches('"')).to_owned()),
        _ => None,
    }
}

/// A comment that starts with a detection name, as in `Python/TeleBot.AA backdoor`.
fn detection_in(comment: &str) -> Option<String> {
    let word = comment.split(' ').next()?;
    let (platform, name) = word.split_once('/')?;
    let is_platform = platform.starts_with(|c: char| c.is_ascii_uppercase())
        && platform.len() > 1
        && !platform.contains('.');
    let is_name =
        name.starts_with(|c: char| c.is_ascii_uppercase()) && name.len() > 3 && !name.contains('/');
    (is_platform
        && is_name
        && (name.contains('.') || platform.contains(|c: char| c.is_ascii_digit())))
    .then(|| word.to_owned())
}

/// A galaxy; else a plain tag that the title repeats; else a title of one word; else the tags and
/// the title's words, among which a listed family may be.
pub(super) fn event_naming(title: &str, tags: &[String]) -> Option<Naming> {
    let title = words(title);
    // Tags in one case throughout, such as `OSINT` and `phishing`, are seldom names.
    let is_name =
        |word: &&str| word.contains(char::is_uppercase) && word.contains(char::is_lowercase);
    let repeated = plain(tags)
        .filter(is_name)
        .find(|tag| is_among(tag, &title));
    let alone = title
        .first()
        .copied()
        .filter(|word| title.len() == 1 && is_name(word));
    let name = galaxy_family(tags).or(repeated.or(alone).map(str::to_owned));
    let words: Vec<_> = plain(tags).chain(title).map(str::to_owned).collect();
    name.map(Naming::Name)
        .or((!words.is_empty()).then_some(Naming::Tags(words)))
}

/// The naming of an event that has become a STIX report: a galaxy, or else a listed family among
/// the tags that the title repeats. The others of those are often actors and countries.
pub(in crate::formats) fn report_naming(title: &str, tags: &[String]) -> Option<Naming> {
    let repeated: Vec<_> = plain(tags)
        .filter(|tag| is_in_title(tag, title))
        .map(str::to_owned)
        .collect();
    let repeated = (!repeated.is_empty()).then_some(Naming::Tags(repeated));
    galaxy_family(tags).map(Naming::Name).or(repeated)
}

/// Whether a name is a word of a title, or two as in `NetSupport RAT`.
pub(in crate::formats) fn is_in_title(name: &str, title: &str) -> bool {
    let (key, words) = (family_key(name), words(title));
    let mut runs = words.windows(1).chain(words.windows(2));
    runs.any(|run| family_key(&run.concat()) == key)
}

fn words(title: &str) -> Vec<&str> {
    let words = title.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty()).collect()
}

fn is_among(tag: &str, words: &[&str]) -> bool {
    let key = family_key(tag);
    words.iter().any(|word| family_key(word) == key)
}
