//! The user's alias files: lines of alias and family, tables, AVClass's files and MISP galaxies.

use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use malcast_names::family_key;
use malcast_table::{Reader, Row, decode, quoted};
use serde::Deserialize;

use crate::Error;

const MAX_BYTES: u64 = 64 << 20;
const ALIAS_COLUMNS: [&str; 8] = [
    "alias",
    "aliases",
    "synonym",
    "synonyms",
    "aka",
    "also known as",
    "other names",
    "alt names",
];
const FAMILY_COLUMNS: [&str; 5] = [
    "family",
    "family name",
    "malware family",
    "canonical",
    "canonical name",
];
/// These head the families only beside a column of aliases. Elsewhere they are words to map.
const VAGUE_COLUMNS: [&str; 3] = ["name", "value", "malware"];

#[derive(Debug)]
pub(super) struct Alias {
    /// AVClass lets a word stand for several, such as a family and a behaviour.
    pub targets: Vec<String>,
    pub file: String,
    pub line: u64,
}

/// What the files say, by [`family_key`]. A later line replaces an earlier one.
#[derive(Debug, Default)]
pub(super) struct AliasFiles {
    pub aliases: HashMap<String, Alias>,
    /// Names declared to be families, with their spelling.
    pub families: HashMap<String, String>,
    /// Names declared to be no families.
    pub words: HashSet<String>,
    /// How each alias's target is spelled.
    pub spellings: HashMap<String, String>,
    /// How many names have been read.
    names: usize,
    /// One for each file that has none.
    pub warnings: Vec<String>,
}

pub(super) fn read(paths: &[PathBuf]) -> Result<AliasFiles, Error> {
    let mut files = AliasFiles::default();
    for path in paths.iter().flat_map(|path| with_taxonomy(path)) {
        // AVClass's expansion rules look like aliases, but say "implies".
        for stream in malcast_source::open(&path)?
            .into_iter()
            .filter(|stream| !stream.name.ends_with(".expansion"))
        {
            let before = files.names;
            files.add_file(&stream.name, stream.reader)?;
            if files.names == before {
                files
                    .warnings
                    .push(format!("{}: the file has no aliases", stream.name));
            }
        }
    }
    Ok(files)
}

/// AVClass's tagging also names behaviours, which only the taxonomy beside it tells from families.
fn with_taxonomy(path: &Path) -> impl Iterator<Item = PathBuf> {
    let is_tagging = path
        .extension()
        .is_some_and(|extension| extension == "tagging");
    let taxonomy =
        Some(path.with_extension("taxonomy")).filter(|taxonomy| is_tagging && taxonomy.is_file());
    [path.to_owned()].into_iter().chain(taxonomy)
}

#[derive(Deserialize)]
struct Galaxy {
    values: Vec<Cluster>,
}

#[derive(Deserialize)]
struct Cluster {
    value: String,
    #[serde(default)]
    meta: Meta,
}

#[derive(Deserialize, Default)]
struct Meta {
    #[serde(default)]
    synonyms: Vec<String>,
}

impl AliasFiles {
    fn add_file(&mut self, file: &str, reader: impl Read) -> Result<(), Error> {
        let (mut bytes, mut text) = (Vec::new(), String::new());
        if reader
            .take(MAX_BYTES + 1)
            .read_to_end(&mut bytes)
            .map_err(|cause| Error::io(file, cause))? as u64
            > MAX_BYTES
        {
            return Err(Error::of(file, "an alias file is limited to 64 MiB"));
        }
        let again = || Box::new(Cursor::new(bytes.clone()));
        decode(again())
            .and_then(|mut decoded| decoded.read_to_string(&mut text))
            .map_err(|cause| Error::io(file, cause))?;
        if text.trim_start().starts_with('{') {
            return self.add_galaxy(file, &text);
        }
        if let Ok(table) = Reader::new(
            file,
            again(),
            &[&ALIAS_COLUMNS[..], &FAMILY_COLUMNS].concat(),
        ) {
            let (aliases, family) = (table.column(&ALIAS_COLUMNS), table.column(&FAMILY_COLUMNS));
            let width = table.header().cells().len();
            match (aliases, family, width) {
                (Some(aliases), ..) => return self.add_table(table, aliases),
                (None, Some(family), 2) => return self.add_table(table, 1 - family),
                (None, Some(_), 3..) => {
                    return Err(Error::of(file, "no column holds aliases; name one `alias`"));
                }
                _ => {}
            }
        }
        (1..)
            .zip(text.lines().flat_map(|line| line.split('\r')))
            .try_for_each(|(line, text)| self.add_line(file, line, text))
    }

    fn add_galaxy(&mut self, file: &str, text: &str) -> Result<(), Error> {
        let unfit = |cause| {
            Error::of(
                file,
                format!("not a MISP galaxy's cluster file, with its `values`: {cause}"),
            )
        };
        let galaxy: Galaxy = serde_json::from_str(text).map_err(unfit)?;
        let own: HashSet<_> = galaxy
            .values
            .iter()
            .map(|cluster| family_key(without_attack_id(&cluster.value)))
            .collect();
        for cluster in &galaxy.values {
            let name = without_attack_id(&cluster.value);
            self.add_alias(file, 1, name, &[name]);
            // Galaxies also list near relatives, which have entries of their own, as synonyms.
            for synonym in cluster
                .meta
                .synonyms
                .iter()
                .filter(|synonym| !own.contains(&family_key(synonym)))
            {
                self.add_alias(file, 1, synonym, &[name]);
            }
        }
        Ok(())
    }

    /// Without a family column, the first of a row's aliases is the family.
    fn add_table(&mut self, mut table: Reader, aliases: usize) -> Result<(), Error> {
        let family = table.column(&[&FAMILY_COLUMNS[..], &VAGUE_COLUMNS].concat());
        let mut row = Row::default();
        while table.read_row(&mut row)? {
            let names = row.get(aliases).split(['/', ',', ';', '|']).map(str::trim);
            let family = family
                .map(|column| row.get(column))
                .or(names.clone().next())
                .unwrap_or_default();
            if family_key(family).is_empty() {
                return Err(Error::at(
                    table.name(),
                    row.line(),
                    "the row names no family",
                ));
            }
            names.for_each(|alias| self.add_alias(table.name(), row.line(), alias, &[family]));
        }
        Ok(())
    }

    fn add_line(&mut self, file: &str, line: u64, text: &str) -> Result<(), Error> {
        let text = text.split('#').next().unwrap_or_default().trim();
        if text.starts_with("```") || text.starts_with("sep=") {
            return Ok(());
        }
        let text = &text.replace("->", ",").replace("=>", ",");
        let delimiter = ['\t', ',', ';', '=']
            .into_iter()
            .find(|mark| text.contains(*mark))
            .unwrap_or(' ');
        let cells = text
            .split(delimiter)
            .map(|cell| cell.trim().trim_matches('"'));
        let mut names: Vec<_> = cells
            .map(|cell| split_category(cell).1)
            .filter(|name| !name.is_empty())
            .collect();
        if !matches!(delimiter, ' ' | '\t') && names.len() > 2 && is_note(names[2], names[1]) {
            names.truncate(2);
        }
        self.names += names.len();
        match (&names[..], split_category(text).0) {
            ([], _) => {}
            ([name], Some("FAM" | "UNK")) => {
                drop(self.families.insert(family_key(name), (*name).to_owned()))
            }
            ([name], Some(_)) => drop(self.words.insert(family_key(name))),
            ([alias, targets @ ..], _) if targets.len() == 1 || delimiter == '\t' => {
                self.add_alias(file, line, alias, targets)
            }
            _ => {
                return Err(Error::at(
                    file,
                    line,
                    format!(
                        "{} is not an alias and its family; write it like `Heodo,Emotet`, or start the file with the header `alias,family`",
                        quoted(text)
                    ),
                ));
            }
        }
        Ok(())
    }

    fn add_alias(&mut self, file: &str, line: u64, alias: &str, targets: &[&str]) {
        let key = family_key(alias);
        self.names += 1;
        self.spellings.extend(
            targets
                .iter()
                .map(|target| (family_key(target), (*target).to_owned())),
        );
        if let Some(itself) = targets.iter().find(|target| family_key(target) == key) {
            self.aliases.remove(&key);
            self.families.insert(key, (*itself).to_owned());
        } else if !key.is_empty() {
            let targets = targets.iter().map(|target| (*target).to_owned()).collect();
            self.aliases.insert(
                key,
                Alias {
                    targets,
                    file: file.to_owned(),
                    line,
                },
            );
        }
    }
}

/// AVClass may write a name with its path in the taxonomy: `FAM:zbot`, `BEH:network:sniff`.
fn split_category(cell: &str) -> (Option<&str>, &str) {
    match (cell.split_once(':'), cell.rsplit_once(':')) {
        (
            Some((category @ ("FAM" | "UNK" | "BEH" | "CLASS" | "FILE" | "GEN"), _)),
            Some((_, name)),
        ) => (Some(category), name),
        _ => (None, cell),
    }
}

/// Whether a third cell is written unlike a name. If it is not, the line may list a family first.
fn is_note(cell: &str, family: &str) -> bool {
    let is_capital = |word: &str| word.starts_with(char::is_uppercase);
    (is_capital(family) || cell.contains(' ')) && !cell.split(' ').all(is_capital)
        || cell.starts_with(|c: char| c.is_ascii_digit()) && cell.contains(['-', '/'])
}

/// ATT&CK's galaxies write `Emotet - S0367`.
pub(crate) fn without_attack_id(name: &str) -> &str {
    let split = name
        .rsplit_once(" - S")
        .filter(|(_, id)| id.bytes().all(|byte| byte.is_ascii_digit()));
    split.map_or(name, |(name, _)| name)
}
