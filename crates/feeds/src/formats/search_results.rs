//! The replies in which Elasticsearch, Log Analytics and Splunk give a search's events.

use serde_json::{Map, Value};

use super::records::list;

type Events<'a> = Box<dyn Iterator<Item = Map<String, Value>> + 'a>;

/// Gives each event of such a reply as a record. `None` for anything else.
pub(super) fn events(reply: &Value) -> Option<Events<'_>> {
    let hits = &reply["hits"];
    if let Some(hits) = hits["hits"].as_array().or(hits["events"].as_array()) {
        return Some(Box::new(hits.iter().filter_map(Value::as_object).cloned()));
    }
    // Later tables of a Log Analytics reply describe the query.
    let table = list(reply, "tables").first().unwrap_or(reply);
    let names = table["fields"].as_array().or(table["columns"].as_array())?;
    let name = |column: &Value| Some(column["name"].as_str().or(column.as_str())?.to_owned());
    let names: Vec<String> = names.iter().map(name).collect::<Option<_>>()?;
    let lists = |key: &str| -> Option<Vec<&Vec<Value>>> {
        table[key].as_array()?.iter().map(Value::as_array).collect()
    };
    // ES|QL's `values` are rows or, on request, columns; Splunk's `json_cols` has columns.
    let is_row = |values: &&Vec<Value>| values.len() == names.len();
    match (lists("rows"), lists("values")) {
        (Some(rows), _) => Some(of_rows(names, rows)),
        (None, Some(rows)) if rows.iter().all(is_row) => Some(of_rows(names, rows)),
        (None, columns) => Some(of_columns(names, columns.or_else(|| lists("columns"))?)),
    }
}

fn of_rows<'a>(names: Vec<String>, rows: Vec<&'a Vec<Value>>) -> Events<'a> {
    let record = move |row: &Vec<Value>| names.iter().cloned().zip(row.iter().cloned()).collect();
    Box::new(rows.into_iter().map(record))
}

fn of_columns<'a>(names: Vec<String>, columns: Vec<&'a Vec<Value>>) -> Events<'a> {
    let rows = columns.iter().map(|column| column.len()).min().unwrap_or(0);
    Box::new((0..rows).map(move |row| {
        let cells = columns.iter().map(|column| column[row].clone());
        names.iter().cloned().zip(cells).collect()
    }))
}
