//! Decides which items a query counts, and in which series.

use std::collections::BTreeSet;

use foldhash::HashMap;
use malcast_feeds::Namer;
use malcast_names::{family_key, is_unlabelled};

use super::columns::Columns;
use super::items::Item;
use super::scan::Scan;
use crate::{By, Condition, Query};

/// The values that are remembered of a column, to offer in place of one that matches nothing.
const MAX_OFFERED: usize = 1000;

/// A filter's value that nothing has, and the values that there are.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unmatched {
    /// `None` for `--name`.
    pub column: Option<By>,
    pub values: Vec<String>,
    pub present: Vec<String>,
}

/// The values that one column may have.
struct Filter<'a> {
    /// `None` for a family or a type.
    column: Option<&'a By>,
    /// Each value as it was given, as it is compared, and whether an item had it.
    wanted: Vec<(&'a str, String, bool)>,
    present: BTreeSet<String>,
    /// Whether the values met so far pass. The key is a number that stands for the value.
    known: Vec<Option<bool>>,
}

pub(super) struct Counter<'a> {
    query: &'a Query<'a>,
    scan: &'a Scan<'a>,
    /// The index in an item's values of the column that names the series.
    column: Option<usize>,
    filters: Vec<(Filter<'a>, Option<usize>)>,
    series: HashMap<Option<String>, u32>,
    /// The series of the values met so far, by the number that stands for the value.
    known_series: Vec<Option<u32>>,
}

impl<'a> Counter<'a> {
    pub fn new(query: &'a Query<'a>, scan: &'a Scan<'a>, columns: &Columns) -> Self {
        let index = |by: &By| match by {
            By::Column(name) => Some(columns.index(name)),
            _ => None,
        };
        let mut filters: Vec<(Filter<'a>, Option<usize>)> = Vec::new();
        let names = query.names.iter().map(|name| (None, name));
        let conditions = query.conditions.iter();
        let conditions = conditions.map(|Condition { column, value }| (Some(column), value));
        for (column, value) in names.chain(conditions) {
            let index = column.and_then(index);
            let is_same = |(other, at): &(Filter<'_>, _)| {
                other.column == column || index.is_some() && *at == index
            };
            let at = filters.iter().position(is_same).unwrap_or(filters.len());
            if at == filters.len() {
                let filter = Filter {
                    column,
                    wanted: Vec::new(),
                    present: BTreeSet::new(),
                    known: Vec::new(),
                };
                filters.push((filter, index));
            }
            let key = comparable(column, value, scan.namer);
            filters[at].0.wanted.push((value, key, false));
        }
        Self {
            query,
            scan,
            column: index(&query.by),
            filters,
            series: HashMap::default(),
            known_series: Vec::new(),
        }
    }

    /// Whether the item passes every filter.
    #[inline]
    pub fn passes(&mut self, item: &Item<'a>, columns: &Columns) -> bool {
        let (query, scan) = (self.query, self.scan);
        let is_in_scope = item.seen.is_some_and(|seen| query.time.contains(&seen))
            && item
                .reported
                .is_none_or(|reported| reported < query.known_before)
            && (query.kinds.is_empty() || query.kinds.contains(&item.kind));
        // Every filter sees the item, so that each can tell if it matched nothing.
        let passes = |all, (filter, index): &mut (Filter<'a>, Option<usize>)| {
            let by = filter.column.unwrap_or(&By::Family);
            let Filter {
                column,
                wanted,
                present,
                known,
            } = filter;
            all & remembered(known, cache_key(by, *index, item), || {
                let types = column.is_none().then(|| item.malware_type(scan.namer));
                let values = [value_of(by, *index, item, scan, columns)]
                    .into_iter()
                    .chain(types.flatten().map(Some));
                let mut passes = false;
                for value in values {
                    let key = comparable(*column, value.unwrap_or_default(), scan.namer);
                    for (.., is_met) in wanted.iter_mut().filter(|(_, other, _)| *other == key) {
                        (*is_met, passes) = (true, true);
                    }
                    if let Some(value) = value
                        .filter(|value| present.len() < MAX_OFFERED && !present.contains(*value))
                    {
                        present.insert(value.to_owned());
                    }
                }
                passes
            })
        };
        is_in_scope && self.filters.iter_mut().fold(true, passes)
    }

    /// The number of the item's series.
    #[inline]
    pub fn series(&mut self, item: &Item<'a>, columns: &Columns) -> u32 {
        let (by, series) = (&self.query.by, &mut self.series);
        remembered(
            &mut self.known_series,
            cache_key(by, self.column, item),
            || {
                let name = value_of(by, self.column, item, self.scan, columns).map(str::to_owned);
                let next = series.len() as u32;
                *series.entry(name).or_insert(next)
            },
        )
    }

    /// The names of the series, by their numbers.
    pub fn names(&self) -> Vec<Option<String>> {
        let mut names = vec![None; self.series.len()];
        for (name, &number) in &self.series {
            names[number as usize].clone_from(name);
        }
        names
    }

    pub fn unmatched(&self) -> Vec<Unmatched> {
        let unmatched = self.filters.iter().map(|(filter, _)| Unmatched {
            column: filter.column.cloned(),
            values: (filter.wanted.iter())
                .filter(|(_, key, is_met)| !is_met && !key.is_empty())
                .map(|(value, ..)| (*value).to_owned())
                .collect(),
            present: filter.present.iter().cloned().collect(),
        });
        unmatched.filter(|one| !one.values.is_empty()).collect()
    }
}

/// A number that is the same for items with the same value, if there is one.
#[inline]
fn cache_key(by: &By, column: Option<usize>, item: &Item<'_>) -> Option<usize> {
    match (by, column) {
        (_, Some(index)) => Some(item.values[index] as usize),
        (By::All, _) => Some(0),
        (By::Source, _) => Some(item.source),
        _ => item.meaning.map(|meaning| meaning as usize),
    }
}

#[inline]
fn remembered<T: Copy>(
    known: &mut Vec<Option<T>>,
    key: Option<usize>,
    find: impl FnOnce() -> T,
) -> T {
    let Some(key) = key else { return find() };
    if key >= known.len() {
        known.resize(key + 1, None);
    }
    *known[key].get_or_insert_with(find)
}

fn value_of<'v>(
    by: &By,
    column: Option<usize>,
    item: &Item<'v>,
    scan: &'v Scan<'_>,
    columns: &'v Columns,
) -> Option<&'v str> {
    match by {
        By::All => None,
        By::Family => item.family.map(|family| family.name.as_str()),
        By::Type => item.malware_type(scan.namer),
        By::Severity => item.severity(scan.namer),
        By::Source => Some(&scan.sources[item.source].name),
        By::Column(_) => columns.text(item.values[column?]),
    }
}

/// A value in the form in which a filter compares it; empty for none. A column's values stand as
/// they are, and a family is the same under any alias.
fn comparable(column: Option<&By>, value: &str, namer: &Namer) -> String {
    match column {
        Some(By::Column(_)) => value.to_owned(),
        Some(By::Source) => value.to_ascii_lowercase(),
        None | Some(By::Family) => namer
            .family(value)
            .map_or_else(String::new, |family| family.key),
        Some(_) if is_unlabelled(value) => String::new(),
        Some(_) => family_key(value),
    }
}
