//! What a record of raw features says of its sample: hashes, family and date.

use jiff::Timestamp;
use malcast_names::{BENIGN, family_name};
use malcast_table::{DateOrder, WrittenDate, is_missing, quoted, same_name};

use super::field::{Field, Result};
use crate::tables::columns::KEY;
use crate::tables::{Dates, Label, TableOptions};

/// Those of MOTIF, EMBER 2018 and EMBER 2024.
const FAMILIES: [&str; 3] = [REPORTED, "avclass", "family"];
const DATES: [&str; 3] = ["first_seen", "appeared", "first_submission_date"];
const REPORTED: &str = "reported_family";
const LABEL: &str = "label";
/// The family of all malware, where `label` is asked for.
const MALICIOUS: &str = "malicious";

pub(super) fn label_of(record: Field<'_>, options: &TableOptions) -> Result<Label> {
    let named = |name: &Option<String>| -> Result<_> {
        let Some(name) = name else { return Ok(None) };
        let found = record.entries()?.find(|field| same_name(field.key, name));
        match found.is_some() || options.may_lack_columns {
            true => Ok(found),
            false => Err(format!("there is no field {}", quoted(name))),
        }
    };
    let ids = match named(&options.id_column)? {
        Some(id) => vec![id],
        None => Vec::from_iter(KEY.split(',').filter_map(|key| record.find(key))),
    };
    let mut keys = Vec::new();
    for id in ids {
        keys.extend(Some(id.cell()?.into_owned()).filter(|id| !is_missing(id)));
    }
    let date = named(&options.date_column)?.or_else(|| first_of(record, &DATES));
    // EMBER 2024's `group` is a list of threat actors, and no group of samples.
    let group = record.find("group").and_then(|group| group.cell().ok());
    Ok(Label {
        keys,
        family: family_of(record, named(&options.label_column)?)?,
        first_seen: match (date, options.dates) {
            (Some(date), Dates::Read(order)) => read_date(date, order)?,
            _ => None,
        },
        group: group.filter(|group| !is_missing(group)).map(String::from),
    })
}

fn first_of<'a>(record: Field<'a>, keys: &[&str]) -> Option<Field<'a>> {
    keys.iter().find_map(|key| record.find(key))
}

/// EMBER's `label` is 0 for benign, 1 for malicious and -1 for not known. MOTIF's numbers the
/// families, so its 0 is not benign.
fn family_of(record: Field<'_>, named: Option<Field<'_>>) -> Result<Option<String>> {
    let name_in = |field: Option<Field<'_>>| -> Result<_> {
        Ok(family_name(&field.unwrap_or(Field::BLANK).cell()?))
    };
    let family = named.or_else(|| first_of(record, &FAMILIES));
    let is_asked = named.is_none_or(|field| field.key == LABEL);
    let label = record.find(LABEL);
    let Some(label) = label.filter(|_| is_asked && record.find(REPORTED).is_none()) else {
        return name_in(family);
    };
    match &*label.cell()? {
        "0" => Ok(Some(BENIGN.to_owned())),
        "1" if named.is_some() => Ok(Some(MALICIOUS.to_owned())),
        "1" | "" if named.is_none() => name_in(family),
        "-1" | "" => Ok(None),
        other => Err(format!(
            "`{LABEL}` is {}, and not -1, 0 or 1",
            quoted(other)
        )),
    }
}

fn read_date(field: Field<'_>, order: Option<DateOrder>) -> Result<Option<Timestamp>> {
    let cell = field.cell()?;
    if is_missing(&cell) {
        return Ok(None);
    }
    let fault = |cause: &str| format!("{} in {} {cause}", quoted(&cell), quoted(field.key));
    let date = WrittenDate::parse(&cell).ok_or_else(|| fault(&WrittenDate::fault(&cell)))?;
    let moment = order.map_or(date.certain(), |order| date.in_order(order));
    let moment = moment.ok_or_else(|| fault("needs the right --date-order"))?;
    Ok(Some(moment.timestamp()))
}
