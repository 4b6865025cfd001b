//! Hands each JSON record to the reader of its format.

use std::sync::Arc;

use foldhash::HashMap;
use malcast_table::{Row, WrittenDate};
use serde_json::{Map, Value};

use super::collector::Collector;
use super::layout::Layout;
use super::nested::{Flat, cell, event_fields};
use super::rows::Rows;
use super::stix::Bundle;
use super::{misp, replies, search_results, virustotal};
use crate::{Error, Seconds};

/// Keys come and go between one feed's records, but in few combinations.
const MAX_LAYOUTS: usize = 1024;

pub(super) struct Records<'a, 'c> {
    pub collector: &'a mut Collector<'c>,
    rows: Rows,
    layouts: HashMap<String, Arc<Layout>>,
    bundle: Bundle,
    searched: misp::Searched,
}

impl<'a, 'c> Records<'a, 'c> {
    pub fn new(collector: &'a mut Collector<'c>) -> Self {
        Self {
            rows: Rows::new(collector.options),
            layouts: HashMap::default(),
            bundle: Bundle::default(),
            searched: misp::Searched::default(),
            collector,
        }
    }

    pub fn add(&mut self, line: u64, record: &Value) -> Result<(), Error> {
        if let Some(mut events) = search_results::events(record) {
            return events.try_for_each(|event| self.add_flat(line, &event));
        }
        let wrapped = ["Event", "data", "response"]
            .iter()
            .map(|key| &record[key])
            .find(|inner| inner.is_object());
        match record.as_object() {
            _ if replies::is_without_records(line, record, self.collector) => Ok(()),
            _ if misp::is_misp(record) => {
                misp::read(line, record, &mut self.searched, self.collector)
            }
            _ if virustotal::is_report(record) => virustotal::read(line, record, self.collector),
            _ if Bundle::holds(record) => {
                self.bundle.add(line, record, self.collector);
                Ok(())
            }
            Some(fields) => match wrapped {
                Some(inner)
                    if !fields
                        .values()
                        .any(|value| value.as_str().and_then(instant).is_some()) =>
                {
                    self.add(line, inner)
                }
                _ => self.add_flat(line, fields),
            },
            None => Ok(()),
        }
    }

    /// Any other record is a row of a table.
    fn add_flat(&mut self, line: u64, fields: &Map<String, Value>) -> Result<(), Error> {
        if fields.contains_key("preview")
            && fields.get("preview") != Some(&Value::Bool(false))
            && fields.contains_key("result")
        {
            self.collector
                .skip("previews of a search that was still running");
            return Ok(());
        }
        // Splunk ends an export with a line that holds no result.
        if fields.contains_key("lastrow") && !fields.contains_key("result") {
            return Ok(());
        }
        if fields.contains_key("messages")
            && fields
                .keys()
                .all(|key| key == "messages" || key == "preview")
        {
            self.collector.skip("messages about a search");
            return Ok(());
        }
        let Flat { paths, values } = Flat::of(event_fields(fields));
        let row = Row::new(line, values);
        let layout = match self.layouts.get(&paths) {
            Some(layout) => layout.clone(),
            None => {
                let names = Row::new(line, paths.split_terminator('\0'));
                let first_rows = std::slice::from_ref(&row);
                match Layout::find(&names, first_rows, self.collector.options) {
                    Ok(layout) => self.remember(paths, layout),
                    Err(cause) => {
                        self.collector.refuse(line, cause);
                        return Ok(());
                    }
                }
            }
        };
        self.rows.add(&layout, &row, self.collector)
    }

    fn remember(&mut self, paths: String, layout: Layout) -> Arc<Layout> {
        if self.layouts.len() == MAX_LAYOUTS {
            self.layouts.clear();
        }
        self.collector.identify_by(&layout, &[], true);
        self.layouts
            .entry(paths)
            .or_insert(Arc::new(layout))
            .clone()
    }

    pub fn finish(self) -> Result<(), Error> {
        self.searched.finish(self.collector)?;
        self.bundle.finish(self.collector)?;
        self.rows.finish(self.collector)
    }
}

/// A time in a form that leaves no doubt.
pub(super) fn instant(text: &str) -> Option<Seconds> {
    Some(
        WrittenDate::parse(text.trim())?
            .certain()?
            .timestamp()
            .as_second(),
    )
}

/// The time in the first of these fields that has one.
pub(super) fn time(record: &Value, keys: &[&str]) -> Option<Seconds> {
    keys.iter().find_map(|key| instant(&cell(&record[key])))
}

/// A field's text; empty where it has none.
pub(super) fn text<'a>(record: &'a Value, key: &str) -> &'a str {
    record[key].as_str().unwrap_or_default().trim()
}

/// A field's items; none where it is no list.
pub(super) fn list<'a>(record: &'a Value, key: &str) -> &'a [Value] {
    record[key].as_array().map_or(&[], Vec::as_slice)
}
