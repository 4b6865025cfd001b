//! The replies in which Elasticsearch, Log Analytics and Splunk give a search's events.

use serde_json::{Map, Value};

use super::records::list;

/// Gives each event of such a reply as a record. `None` for anything else.
pub(super) fn events(reply: &Value) -> Option<Box<dyn Iterator<Item = Map<String, Value>> + '_>> {
    if let Some(hits) = reply["hits"]["hits"].as_array() {
        return Some(Box::new(hits.iter().filter_map(Value::as_object).cloned()));
    }
    // Later tables of a Log Analytics reply describe the query.
    let table = list(reply, "tables").first().unwrap_or(reply);
    let columns = table["columns"].as_array().or(table["fields"].as_array())?;
    let name = |column: &Value| Some(column["name"].as_str().or(column.as_str())?.to_owned());
    let names: Vec<String> = columns.iter().map(name).collect::<Option<_>>()?;
    let rows = table["rows"].as_array()?.iter().filter_map(Value::as_array);
    let record = move |row: &Vec<Value>| names.iter().cloned().zip(row.iter().cloned()).collect();
    Some(Box::new(rows.map(record)))
}
