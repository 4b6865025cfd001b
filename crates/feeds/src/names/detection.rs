//! One engine's detection name, taken apart.
//!
//! Vendors order the parts differently, but all put type and platform before the family, and the
//! variant after it:
//!
//! | Vendor | Grammar |
//! |---|---|
//! | Symantec | `Backdoor.Alets.B`, `W32.Mydoom.A@mm` |
//! | Microsoft | `Trojan:Win32/Emotet.A!ml` |
//! | Kaspersky | `HEUR:Trojan-Downloader.Win32.Upatre.abc` |
//! | ESET | `a variant of Win32/TrojanDownloader.Waski.A` |
//! | Trend Micro | `BKDR_KELIHOS.SMNB` |
//! | Avast | `Win32:Sality-AB [Wrm]` |
//! | ClamAV | `Win.Trojan.Zbot-6210055-0` |

use malcast_names::family_key;

use super::lexicon::{Lexicon, WordClass, most_specific};
use super::{Family, Meaning};

/// Longer text is no detection name, and only its start is read.
const MAX_WORDS: usize = 24;
/// A shorter word is a family only if a list has it.
const MIN_LETTERS: usize = 4;

#[derive(Debug, Default)]
pub(super) struct Detection {
    /// Each word that may be the family, with the variant after it; listed families come first.
    pub candidates: Vec<Candidate>,
    pub malware_type: Option<&'static str>,
    /// Whether it is built as vendors build names, and is not just the name of a family.
    pub has_grammar: bool,
}

#[derive(Debug)]
pub(super) struct Candidate {
    pub family: Family,
    pub is_listed: bool,
    pub variant: Option<String>,
}

impl Detection {
    pub fn meaning(self) -> Meaning {
        let (family, variant) = self
            .candidates
            .into_iter()
            .next()
            .map(|best| (best.family, best.variant))
            .unzip();
        Meaning {
            family,
            variant: variant.flatten(),
            malware_type: self.malware_type.map(str::to_owned),
            severity: None,
        }
    }
}

struct Word<'a> {
    text: &'a str,
    key: String,
    class: Option<&'a WordClass>,
}

/// The name without what vendors append to it: `!ml`, `@mm`, ` (B)`, ` [Trj]`.
pub(super) fn stem(name: &str) -> &str {
    let ends = [name.find(['!', '@']), name.find(" ("), name.find(" [")];
    &name[..ends.into_iter().flatten().min().unwrap_or(name.len())]
}

pub(super) fn parse(name: &str, lexicon: &Lexicon) -> Detection {
    let stem = stem(name).trim_start_matches("not-a-virus:");
    let (words, remarks) = (
        split(stem, lexicon),
        split(name.strip_prefix(self::stem(name)).unwrap_or(""), lexicon),
    );
    let types = words
        .iter()
        .chain(&remarks)
        .filter_map(|word| word.class?.malware_type());
    let mut candidates: Vec<_> = (0..words.len())
        .filter_map(|at| candidate(&words, at, stem, lexicon))
        .collect();
    candidates.sort_by_key(|candidate| !candidate.is_listed);
    if let Some(family) =
        malpedia_family(name, &words, lexicon).or_else(|| short_family(name, &words))
    {
        candidates = vec![Candidate {
            family,
            is_listed: false,
            variant: None,
        }];
    }
    candidates.retain(|candidate| !candidate.family.key.is_empty());
    let is_part = |word: &Word| {
        matches!(
            word.class,
            Some(WordClass::Type(_) | WordClass::Platform | WordClass::Generic)
        ) && word.key.len() > 1
    };
    let is_shouted = name.contains('_') && !name.contains(char::is_lowercase);
    let has_marks =
        words.len() + remarks.len() > 1 && (name.contains(['.', '/', ':', '!']) || is_shouted);
    let starts_listed = candidates
        .first()
        .is_some_and(|best| best.is_listed && best.variant.is_some());
    Detection {
        malware_type: most_specific(types),
        has_grammar: has_marks && (words.iter().any(is_part) || starts_listed),
        candidates,
    }
}

fn split<'a>(text: &'a str, lexicon: &'a Lexicon) -> Vec<Word<'a>> {
    let texts = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let read = |text: &'a str| {
        let key = family_key(text);
        if let Some(class) = lexicon.class(&key) {
            return Word {
                text,
                key,
                class: Some(class),
            };
        }
        // Vendors number a name when its variants run out: `Crypt2`, `Siggen7`.
        let bare = text.trim_end_matches(|c: char| c.is_ascii_digit());
        let bare = family_key(bare);
        Word {
            text,
            class: lexicon.class(&bare).or_else(|| lexicon.compound(&bare)),
            key,
        }
    };
    texts.take(MAX_WORDS).map(read).collect()
}

fn candidate(words: &[Word], at: usize, name: &str, lexicon: &Lexicon) -> Option<Candidate> {
    let word = &words[at];
    let listed = match word.class {
        Some(WordClass::Family(family)) => Some(family),
        Some(_) => return None,
        None => lexicon.family(&word.key),
    };
    let family = match listed {
        Some(family) => family.clone(),
        None if is_variant(words, at, name) => return None,
        None => unlisted_family(word.text)?,
    };
    let next = words[at + 1..]
        .iter()
        .find(|word| word.class != Some(&WordClass::Platform) || word.key.len() < 3);
    let variant = next
        .filter(|word| word.class.is_none() || word.key.len() < 3)
        .map(|word| word.key.clone());
    Some(Candidate {
        family,
        is_listed: listed.is_some(),
        variant,
    })
}

fn unlisted_family(word: &str) -> Option<Family> {
    let name = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let digits = name.bytes().filter(u8::is_ascii_digit).count();
    let is_hex = word.bytes().all(|byte| byte.is_ascii_hexdigit())
        && word.contains(|c: char| c.is_ascii_digit());
    (name.chars().count() >= MIN_LETTERS + digits && digits <= 2 && !is_hex)
        .then(|| Family::new(name))
}

/// A last word is the variant if the family's place before it is taken, if only by `Agent`, or
/// if it is a few capitals in a name that is not all capitals.
fn is_variant(words: &[Word], at: usize, name: &str) -> bool {
    let Some(before) = at
        .checked_sub(1)
        .map(|before| &words[before])
        .filter(|_| at + 1 == words.len())
    else {
        return false;
    };
    let text = words[at].text;
    let follows_dot = name
        .trim_end()
        .strip_suffix(text)
        .is_some_and(|rest| rest.ends_with('.'));
    let is_capitalised =
        text.starts_with(char::is_uppercase) && text.chars().skip(1).any(char::is_lowercase);
    let is_code =
        text.len() <= 5 && !text.contains(char::is_lowercase) && name.contains(char::is_lowercase);
    let is_taken = !matches!(before.class, Some(WordClass::Type(_) | WordClass::Platform));
    follows_dot
        && !is_capitalised
        && (is_taken || is_code && before.class != Some(&WordClass::Platform))
}

/// A type and one short word, as in `DDoS.TF`, are a family's name only together.
fn short_family(name: &str, words: &[Word]) -> Option<Family> {
    let [first, second] = words else { return None };
    let is_short = second.class.is_none()
        && (2..MIN_LETTERS).contains(&second.key.len())
        && second.key.bytes().all(|byte| byte.is_ascii_alphabetic());
    (is_short
        && first.class?.malware_type().is_some()
        && name.split_once('.') == Some((first.text, second.text)))
    .then(|| Family::new(name))
}

/// Malpedia's ids, such as `win.agent_tesla`, are a platform and a whole family name.
fn malpedia_family(name: &str, words: &[Word], lexicon: &Lexicon) -> Option<Family> {
    let (platform, family) = name.split_once('.')?;
    let is_id = words.first()?.class == Some(&WordClass::Platform)
        && platform
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte == b'1')
        && !family.is_empty()
        && family
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_');
    let family = is_id.then(|| Family::new(family))?;
    match lexicon.family(&family.key) {
        None => (!matches!(
            lexicon.class(&family.key),
            Some(WordClass::Generic | WordClass::Packer)
        ))
        .then_some(family),
        listed => listed.cloned(),
    }
}
