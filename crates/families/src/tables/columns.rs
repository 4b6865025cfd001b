//! Which columns describe a sample, by their names and their content.

use foldhash::HashSet;
use jiff::Timestamp;
use malcast_names::{family_key, is_benign, is_unlabelled};
use malcast_table::{DateOrder, Error, Moment, Row, Table, WrittenDate};
use malcast_table::{is_missing, is_number, name_letters, quoted, same_name};

// In each list, the likeliest name comes first.
pub(super) const KEY: &str = "id,sample,sample id,path,file,file name,file path,sha256,\
    sha256 hash,sha1,sha1 hash,sha,md5,md5 hash,hash,file hash,name";
pub(super) const FAMILY: &str = "family,family name,malware family,reported family,av family,\
    avclass,avclass2,class,class name,label,label name,signature,malware,target,family label,\
    family id,class id,label id";
pub(super) const FIRST_SEEN: &str =
    "first seen,first seen utc,first submission,appeared,date,timestamp";
const GROUP: &str = "group,group id";
/// Names of labels that features have too: a signed file, the class of an ELF file.
const ALSO_FEATURES: &str = "signature,class";
/// A column's content is told from so many of its different values.
const EVIDENCE: usize = 200;

/// How to read a table. A column that is not named here is found by its name and content.
#[derive(Debug, Clone, Default)]
pub struct TableOptions {
    pub id_column: Option<String>,
    pub label_column: Option<String>,
    pub date_column: Option<String>,
    /// Whether the table may lack those columns, since they were named for another table.
    pub may_lack_columns: bool,
    pub dates: Dates,
    /// A model's columns, which are features whatever they look like in this table.
    pub features: HashSet<String>,
}

/// What to do with a table's column of dates.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Dates {
    /// Read it, in this order if it fits both.
    Read(Option<DateOrder>),
    /// Pass over it, so that a job which needs no dates is not stopped by them.
    #[default]
    Skip,
}

/// What most of a column's values are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ColumnContent {
    Empty,
    /// Only whether a sample is malware, as in EMBER's `label`.
    Verdicts,
    Numbers {
        are_dates: bool,
        repeat: bool,
    },
    Dates,
    Hashes,
    Text,
}

impl ColumnContent {
    pub(super) fn of<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        const VERDICTS: &str = "-1,0,1,true,false,yes,no,malware,malicious";
        let (mut values, mut count) = (HashSet::default(), 0);
        for cell in cells.filter(|cell| !is_missing(cell)) {
            values.insert(cell);
            count += 1;
            if values.len() == EVIDENCE {
                break;
            }
        }
        let repeat = 2 * values.len() < count;
        values.retain(|value| !is_unlabelled(value));
        let all = |holds: fn(&str) -> bool| values.iter().all(|value| holds(value));
        let most = |holds: fn(&str) -> bool| {
            2 * values.iter().filter(|value| holds(value)).count() >= values.len()
        };
        let is_date = |value: &str| WrittenDate::parse(value).is_some();
        let is_verdict = |value: &str| {
            is_benign(value) || VERDICTS.split(',').any(|word| word == family_key(value))
        };
        match () {
            () if values.is_empty() => Self::Empty,
            () if all(is_verdict) => Self::Verdicts,
            () if most(is_hash) => Self::Hashes,
            () if most(is_number) => Self::Numbers {
                are_dates: all(is_date),
                repeat,
            },
            () if most(is_date) => Self::Dates,
            () => Self::Text,
        }
    }
}

/// Whether a text is an MD5, a SHA-1 or a SHA-256.
pub(crate) fn is_hash(text: &str) -> bool {
    [32, 40, 64].contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The columns that describe a sample.
pub(super) struct Roles {
    /// The sample's names and hashes. The first is its id.
    pub(super) keys: Vec<usize>,
    pub(super) family: Option<usize>,
    pub(super) first_seen: Option<usize>,
    pub(super) group: Option<usize>,
    /// Further columns of ids, labels or dates, which are no features either.
    pub(super) spare: Vec<usize>,
}

impl Roles {
    pub(super) fn of(table: &Table, options: &TableOptions) -> Result<Self, Error> {
        let content = |column| ColumnContent::of(table.rows.iter().map(|row| row.get(column)));
        let header = Vec::from_iter(table.header.cells());
        Self::choose(&table.name, &header, &content, options)
    }

    pub(super) fn choose(
        table: &str,
        header: &[&str],
        content: &dyn Fn(usize) -> ColumnContent,
        options: &TableOptions,
    ) -> Result<Self, Error> {
        let find = |name: &Option<String>| {
            let Some(name) = name else { return Ok(None) };
            let exact = header.iter().position(|own| own == name);
            let found = exact.or_else(|| header.iter().position(|own| same_name(own, name)));
            if found.is_some() || options.may_lack_columns {
                return Ok(found);
            }
            let some = Vec::from_iter(header.iter().take(12).map(|name| quoted(name))).join(", ");
            let cause = format!("there is no column {} among {some}", quoted(name));
            Err(Error::of(table, cause))
        };
        let given = [
            find(&options.id_column)?,
            find(&options.label_column)?,
            find(&options.date_column)?,
        ];
        let [id, label, date] = given;
        let candidates = |names: &'static str| {
            let named = names.split(',').flat_map(move |name| {
                let columns = (0..header.len()).filter(move |&at| same_name(header[at], name));
                columns.map(move |column| (column, name))
            });
            let free = named.filter(|&(column, _)| {
                !given.contains(&Some(column)) && !options.features.contains(header[column])
            });
            free.map(|(column, name)| (column, name, content(column)))
        };

        let keys = candidates(KEY).filter_map(|(column, name, content)| {
            let is_measure = matches!(
                content,
                ColumnContent::Verdicts | ColumnContent::Numbers { repeat: true, .. }
            );
            (name.ends_with("id") || !is_measure).then_some(column)
        });
        // A number called `timestamp` is mostly the one in a file's header.
        let dates = candidates(FIRST_SEEN).filter_map(|(column, name, content)| {
            let is_date = match content {
                ColumnContent::Dates | ColumnContent::Empty => true,
                ColumnContent::Numbers { are_dates, .. } if are_dates => name != "timestamp",
                _ => name.starts_with("first"),
            };
            is_date.then_some(column)
        });
        let labels = Vec::from_iter(candidates(FAMILY));
        let rank = |&&(_, name, content): &&(usize, &str, ColumnContent)| match content {
            ColumnContent::Empty => 5,
            _ if name == "family" => 0,
            ColumnContent::Text => 1,
            ColumnContent::Numbers { .. } if !["signature", "malware"].contains(&name) => 2,
            ColumnContent::Verdicts if name != "signature" => 3,
            _ => 4,
        };
        let family = label.or(labels.iter().min_by_key(rank).map(|best| best.0));
        let labels = labels.iter().filter_map(|&(column, name, content)| {
            let is_number = matches!(
                content,
                ColumnContent::Verdicts | ColumnContent::Numbers { .. }
            );
            (!is_number || !is_among(name, ALSO_FEATURES)).then_some(column)
        });
        let (keys, dates) = (Vec::from_iter(keys), Vec::from_iter(dates));
        let groups = Vec::from_iter(candidates(GROUP).map(|(column, ..)| column));
        Ok(Self {
            spare: labels
                .chain([&keys[..], &dates, &groups].concat())
                .collect(),
            keys: id.map_or(keys, |id| vec![id]),
            family,
            first_seen: date.or(dates.first().copied()),
            group: groups.first().copied(),
        })
    }

    pub(super) fn has(&self, column: usize) -> bool {
        let id = self.keys.first().copied();
        [id, self.family, self.first_seen, self.group].contains(&Some(column))
    }

    /// Says which columns were chosen, unless their names or the options leave no doubt.
    pub(super) fn describe(&self, header: &[&str], options: &TableOptions) -> Option<String> {
        let is_guessed = |column: Option<usize>, plain, given: &Option<String>| {
            given.is_none() && column.is_some_and(|column| !same_name(header[column], plain))
        };
        let roles = [
            (self.keys.first().copied(), "the id"),
            (self.family, "the family"),
            (self.first_seen, "the date"),
        ];
        let chosen = roles
            .into_iter()
            .filter_map(|(column, role)| Some(format!("{} as {role}", quoted(header[column?]))));
        (is_guessed(self.family, "family", &options.label_column)
            || is_guessed(self.first_seen, "first seen", &options.date_column))
        .then(|| format!("took the column {}", Vec::from_iter(chosen).join(", ")))
    }

    /// Each row's date.
    pub(super) fn dates(
        &self,
        table: &Table,
        dates: Dates,
    ) -> Result<Vec<Option<Timestamp>>, Error> {
        let (Some(column), Dates::Read(order)) = (self.first_seen, dates) else {
            return Ok(vec![None; table.rows.len()]);
        };
        let dates = table.dates(column, order)?.into_iter();
        Ok(dates.map(|date| date.map(Moment::timestamp)).collect())
    }
}

impl TableOptions {
    /// The names that tell a table's header from the titles above it.
    pub(super) fn expected(&self) -> Vec<&str> {
        let given = [&self.id_column, &self.label_column, &self.date_column];
        let usual = [KEY, FAMILY, FIRST_SEEN, GROUP].map(|names| names.split(','));
        let given = given.into_iter().flatten().map(String::as_str);
        usual.into_iter().flatten().chain(given).collect()
    }

    /// Whether a column of numbers that has this name is a feature, whatever they are.
    pub(super) fn is_plain_feature(&self, name: &str) -> bool {
        let given = [&self.id_column, &self.label_column, &self.date_column];
        let is_given = |other: &String| same_name(name, other);
        let is_usual = |names| is_among(name, names);
        !given.into_iter().flatten().any(is_given)
            && (self.features.contains(name)
                || !is_nameless(name)
                    && ![KEY, FAMILY, FIRST_SEEN, GROUP].into_iter().any(is_usual))
    }
}

/// pandas writes its index without a name, and reads that back as `Unnamed: 0`.
pub(super) fn is_nameless(name: &str) -> bool {
    let letters = name_letters(name).filter(|c| !c.is_ascii_digit());
    name.is_empty() || letters.eq("unnamed".chars())
}

/// Whether a column's name is in a list with commas between.
pub(super) fn is_among(name: &str, names: &str) -> bool {
    names.split(',').any(|other| same_name(name, other))
}

pub(super) fn text(row: &Row, column: Option<usize>) -> Option<String> {
    let cell = row.get(column?);
    (!is_missing(cell)).then(|| cell.to_owned())
}
