use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use malcast_learn::Values;
use malcast_names::family_name;
use malcast_table::{Error, Moment, WrittenDate};

use super::tokens::{ID_COMMENT, Token, tokens};
use crate::tables::columns::{ColumnContent, FIRST_SEEN, Roles, TableOptions, is_among};
use crate::tables::features::{FeatureColumn, FeatureTable};
use crate::tables::text::{Lines, read_flag, read_value};

struct Attribute {
    name: String,
    kind: Kind,
}

enum Kind {
    Numeric,
    Nominal(Vec<String>),
    /// A string or a date.
    Text,
}

/// Where an attribute's values go.
enum Role {
    Id,
    Family,
    FirstSeen,
    Group,
    Ignored,
    Number(usize),
    Flag(usize),
    /// A column for each value.
    OneOf(HashMap<String, usize>),
}

pub fn read(
    name: &str,
    lines: &mut Lines<'_>,
    options: &TableOptions,
) -> Result<FeatureTable, Error> {
    let attributes = read_header(name, lines)?;
    let mut table = FeatureTable {
        name: name.to_owned(),
        ..FeatureTable::default()
    };
    let roles = assign_roles(&attributes, &mut table, options)?;
    let implied = implied_values(&attributes, &roles);
    let (mut id, mut cells) = (None, Vec::new());
    for line in lines {
        let (number, line) = line?;
        let at = |cause| Error::at(name, number, cause);
        if let Some(Ok([Token::Word(word)])) = line
            .strip_prefix(ID_COMMENT)
            .map(tokens)
            .as_ref()
            .map(Result::as_deref)
        {
            id = Some(word.to_string());
        }
        let tokens = tokens(&line).map_err(at)?;
        if tokens.is_empty() {
            continue;
        }
        let row = table.push_row(id.take(), None);
        table.check_size(table.columns.len())?;
        let values = row_values(&tokens, attributes.len(), &implied).map_err(at)?;
        for (index, value) in values {
            store(&mut table, &roles[index], value, &mut |column, value| {
                cells.push((column, value))
            })
            .map_err(|cause| {
                at(format!(
                    "{cause}, in attribute `{}`",
                    attributes[index].name
                ))
            })?;
        }
        for (column, value) in cells.drain(..) {
            table.columns[column].values.set_last(row, value);
        }
    }
    for column in &mut table.columns {
        column.values.pad(table.ids.len());
    }
    Ok(table)
}

fn read_header(name: &str, lines: &mut Lines<'_>) -> Result<Vec<Attribute>, Error> {
    let mut attributes = Vec::new();
    for line in lines {
        let (number, line) = line?;
        let at = |cause: &str| Error::at(name, number, cause);
        let is = |word: &Cow<'_, str>, keyword: &str| word.eq_ignore_ascii_case(keyword);
        match &tokens(&line).map_err(|cause| at(&cause))?[..] {
            [] => {}
            [Token::Word(word), ..] if is(word, "@relation") => {}
            [Token::Word(word)] if is(word, "@data") => return Ok(attributes),
            [Token::Word(word), Token::Word(name), kind @ ..] if is(word, "@attribute") => {
                let kind = read_kind(kind)
                    .ok_or_else(|| at("the type must be numeric, string, date or a {list}"))?;
                attributes.push(Attribute {
                    name: name.to_string(),
                    kind,
                });
            }
            _ => {
                return Err(at(
                    "expected @relation, @attribute or @data, so this is not ARFF",
                ));
            }
        }
    }
    Err(Error::of(
        name,
        "there is no @data line, so this is not a whole ARFF file",
    ))
}

fn read_kind(tokens: &[Token<'_>]) -> Option<Kind> {
    match tokens {
        [Token::Open, values @ .., Token::Close] => {
            let values: Option<_> = values
                .iter()
                .map(|value| word(value).map(str::to_owned))
                .collect();
            values
                .filter(|values: &Vec<_>| !values.is_empty())
                .map(Kind::Nominal)
        }
        [Token::Word(kind), ..] => match kind.to_ascii_lowercase().as_str() {
            "numeric" | "real" | "integer" => Some(Kind::Numeric),
            "string" | "date" => Some(Kind::Text),
            _ => None,
        },
        _ => None,
    }
}

fn word<'a>(token: &'a Token<'_>) -> Option<&'a str> {
    match token {
        Token::Word(word) => Some(word),
        _ => None,
    }
}

/// The family is the attribute so named, or else the last one if it is nominal, as in Weka.
fn assign_roles(
    attributes: &[Attribute],
    table: &mut FeatureTable,
    options: &TableOptions,
) -> Result<Vec<Role>, Error> {
    let header = Vec::from_iter(attributes.iter().map(|attribute| &*attribute.name));
    let content = |index: usize| match &attributes[index].kind {
        Kind::Numeric => ColumnContent::Numbers {
            are_dates: false,
            repeat: false,
        },
        Kind::Nominal(values) => ColumnContent::of(values.iter().map(String::as_str)),
        Kind::Text if is_among(header[index], FIRST_SEEN) => ColumnContent::Dates,
        Kind::Text => ColumnContent::Text,
    };
    let mut roles = Roles::choose(&table.name, &header, &content, options)?;
    let last = attributes.len().checked_sub(1).filter(|&last| {
        matches!(attributes[last].kind, Kind::Nominal(_))
            && !options.features.contains(header[last])
    });
    roles.family = roles.family.or(last);
    table.choice = roles.describe(&header, options);
    let mut add = |name: String| {
        table.columns.push(FeatureColumn {
            name,
            values: Values::default(),
        });
        table.columns.len() - 1
    };
    let mut ignore = |name: &String| {
        table.ignored.push(name.clone());
        Role::Ignored
    };
    let role = |(index, Attribute { name, kind }): (usize, &Attribute)| match kind {
        _ if Some(index) == roles.family => Role::Family,
        _ if Some(&index) == roles.keys.first() => Role::Id,
        _ if Some(index) == roles.group => Role::Group,
        _ if Some(index) == roles.first_seen => Role::FirstSeen,
        _ if roles.spare.contains(&index) => ignore(name),
        Kind::Text => ignore(name),
        Kind::Numeric => Role::Number(add(name.clone())),
        Kind::Nominal(values) if values.iter().all(|value| read_flag(value).is_some()) => {
            Role::Flag(add(name.clone()))
        }
        Kind::Nominal(values) => Role::OneOf(
            values
                .iter()
                .map(|value| (value.clone(), add(format!("{name}={value}"))))
                .collect(),
        ),
    };
    Ok(attributes.iter().enumerate().map(role).collect())
}

/// An attribute's index, and a row's value for it; `None` is missing.
type Value<'a> = (usize, Option<&'a str>);

/// A value that a sparse row leaves out is 0, which for a nominal attribute is its first. These are
/// the attributes for which that is not simply a zero.
fn implied_values<'a>(attributes: &'a [Attribute], roles: &[Role]) -> Vec<Value<'a>> {
    let implied = |(index, (attribute, role)): (usize, (&'a Attribute, &Role))| {
        let value = match &attribute.kind {
            Kind::Numeric => "0",
            Kind::Nominal(values) => values.first()?,
            Kind::Text => return None,
        };
        let is_zero =
            matches!(role, Role::Number(_) | Role::Flag(_)) && read_flag(value) == Some(0.0);
        (!is_zero).then_some((index, Some(value)))
    };
    attributes
        .iter()
        .zip(roles)
        .enumerate()
        .filter_map(implied)
        .collect()
}

/// A row's values, each attribute's at most once.
fn row_values<'a>(
    tokens: &'a [Token<'_>],
    attributes: usize,
    implied: &[Value<'a>],
) -> Result<Vec<Value<'a>>, String> {
    // Weka 3.5.8 and later allow a weight in braces after the row.
    let tokens = match tokens {
        [row @ .., Token::Open, Token::Word(_), Token::Close] if !row.is_empty() => row,
        row => row,
    };
    let [Token::Open, pairs @ .., Token::Close] = tokens else {
        if tokens.len() != attributes {
            return Err(format!(
                "{} values for {attributes} attributes",
                tokens.len()
            ));
        }
        return Ok(tokens.iter().map(word).enumerate().collect());
    };
    let mut values: BTreeMap<_, _> = implied.iter().copied().collect();
    for pair in pairs.chunks(2) {
        let index = word(&pair[0]).and_then(|index| index.parse().ok());
        let (index, value) = index
            .filter(|&index| index < attributes)
            .zip(pair.get(1))
            .ok_or("a sparse row needs pairs of an attribute's number and a value")?;
        values.insert(index, word(value));
    }
    Ok(values.into_iter().collect())
}

/// Describes the table's last row, or sets some of its columns.
fn store(
    table: &mut FeatureTable,
    role: &Role,
    value: Option<&str>,
    set: &mut impl FnMut(usize, f32),
) -> Result<(), String> {
    let row = table.ids.len() - 1;
    let undeclared = |value| format!("`{value}` is not among the declared values");
    match (role, value) {
        (Role::Id, Some(id)) => table.ids[row] = id.to_owned(),
        (Role::Family, Some(label)) => table.families[row] = family_name(label),
        (Role::Group, Some(group)) => table.groups[row] = Some(group.to_owned()),
        (Role::FirstSeen, Some(date)) => {
            let moment = WrittenDate::parse(date)
                .and_then(WrittenDate::certain)
                .map(Moment::timestamp);
            table.first_seen[row] =
                Some(moment.ok_or_else(|| format!("`{date}` is not a date like 2024-01-31"))?);
        }
        (Role::Number(column), Some(number)) => set(*column, read_value(number)?),
        (Role::Flag(column), Some(flag)) => {
            set(*column, read_flag(flag).ok_or_else(|| undeclared(flag))?)
        }
        (Role::OneOf(columns), Some(value)) => {
            set(*columns.get(value).ok_or_else(|| undeclared(value))?, 1.0)
        }
        (Role::Number(column) | Role::Flag(column), None) => set(*column, f32::NAN),
        (Role::OneOf(columns), None) => columns.values().for_each(|&column| set(column, f32::NAN)),
        (Role::Ignored, _) | (_, None) => {}
    }
    Ok(())
}
