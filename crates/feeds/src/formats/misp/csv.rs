//! MISP's CSV export, with a row for each attribute, and the `hashes.csv` of a feed.

use malcast_table::{Reader, Row, WrittenDate, quoted, same_name};

use super::event::{Attribute, Event, Object, Searched, identify, severity};
use super::json::is_uuid;
use crate::formats::collector::Collector;
use crate::formats::records::instant;
use crate::{Error, Hashes};

pub(in crate::formats) fn is_export(header: &Row) -> bool {
    let has = |name: &&str| header.cells().any(|cell| same_name(cell, name));
    ["event_id", "type", "value", "to_ids"].iter().all(has)
}

/// Whether a table's first row is one of `hashes.csv`: the MD5 of an attribute's value, which is
/// no sample's hash, and the UUID of its event.
pub(in crate::formats) fn is_hash_index(first: &Row) -> bool {
    first.cells().len() == 2 && Hashes::of([first.get(0)]).md5.is_some() && is_uuid(first.get(1))
}

pub(in crate::formats) fn skip_hash_index(collector: &mut Collector<'_>) {
    identify(collector);
    collector.skip("indexes of a MISP feed");
}

/// The columns from `event_info` on come with the option `includeContext`.
pub(in crate::formats) fn read_export(
    mut table: Reader,
    collector: &mut Collector<'_>,
) -> Result<(), Error> {
    identify(collector);
    let columns = [
        "event_id",
        "type",
        "value",
        "category",
        "comment",
        "to_ids",
        "date",
        "first_seen",
        "attribute_tag",
        "object_uuid",
        "object_name",
        "event_info",
        "event_source_org",
        "event_threat_level_id",
        "event_date",
        "event_tag",
    ]
    .map(|name| table.column(&[name]));
    let (mut searched, mut row) = (Searched::default(), Row::default());
    while table.read_row(&mut row)? {
        if let Err(malcast_table::Error::Row { line, cause, .. }) = table.check_width(&row) {
            collector.refuse(line, cause);
            continue;
        }
        let [
            event_id,
            value_type,
            value,
            category,
            comment,
            to_ids,
            date,
            first_seen,
            tags,
            object_id,
            object_name,
            context @ ..,
        ] = columns.map(|column| column.map_or("", |column| row.get(column)));
        let [info, organisation, threat_level, event_date, event_tags] = context;
        let order = collector.options.date_order;
        let read = |cell: &str| {
            instant(cell).or_else(|| {
                Some(
                    WrittenDate::parse(cell)?
                        .in_order(order?)?
                        .timestamp()
                        .as_second(),
                )
            })
        };
        if let Some(cell) = [date, first_seen, event_date]
            .into_iter()
            .find(|cell| !cell.is_empty() && read(cell).is_none())
        {
            let cause = format!(
                "{} is not a date as MISP writes it; export the file again, or give --date-order",
                quoted(cell)
            );
            collector.refuse(row.line(), cause);
            continue;
        }
        let attribute = Attribute {
            line: row.line(),
            value_type: value_type.to_owned(),
            value: value.to_owned(),
            category: category.to_owned(),
            comment: comment.to_owned(),
            to_ids: to_ids == "1" || to_ids.eq_ignore_ascii_case("true"),
            is_deleted: false,
            first_seen: read(first_seen),
            timestamp: read(date),
            tags: split_tags(tags),
        };
        let event = || Event {
            info: info.to_owned(),
            organisation: organisation.to_owned(),
            date: read(event_date),
            severity: severity(threat_level),
            tags: split_tags(event_tags),
            ..Event::default()
        };
        let object = || Object {
            name: object_name.to_owned(),
            ..Object::default()
        };
        searched.add(attribute, (event_id, event), (object_id, object));
    }
    searched.finish(collector)
}

fn split_tags(cell: &str) -> Vec<String> {
    let tags = cell.split(',').map(str::trim).filter(|tag| !tag.is_empty());
    tags.map(str::to_owned).collect()
}
