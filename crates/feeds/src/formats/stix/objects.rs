//! What each type of STIX object tells.

use malcast_names::is_benign;
use malcast_table::name_letters;
use serde_json::Value;

use super::graph::{Fact, Item, Link};
use super::pattern;
use crate::formats::collector::Collector;
use crate::formats::misp::{comment_as_tag, galaxy_family, report_naming};
use crate::formats::named_samples::verdict_naming;
use crate::formats::records::{list, text, time};
use crate::names::without_attack_id;
use crate::{Authority, Hashes, Label, Naming, Seconds, Subject};

pub(super) fn facts(line: u64, object: &Value, collector: &mut Collector<'_>) -> Vec<Fact> {
    match text(object, "type") {
        "indicator" => Vec::from_iter(indicator(line, object, collector).map(Fact::Item)),
        "malware" | "tool" => malware(object),
        "relationship" => Vec::from_iter(relationship(object)),
        "report" | "grouping" => container(object),
        "sighting" => Vec::from_iter(time(object, &["first_seen"]).map(|first| Fact::Seen {
            items: vec![text(object, "sighting_of_ref").to_owned()],
            first,
        })),
        "observed-data" => observed_data(line, object, collector),
        _ => Vec::from_iter(observable(line, object, collector).map(Fact::Item)),
    }
}

fn texts(object: &Value, key: &str) -> Vec<String> {
    let texts = list(object, key).iter().filter_map(Value::as_str);
    texts.map(str::to_owned).collect()
}

/// An object, and its extensions, in which OpenCTI's TAXII server keeps what its exports prefix
/// with `x_opencti_`.
fn with_extensions(object: &Value) -> impl Iterator<Item = &Value> {
    let extensions = object["extensions"].as_object().into_iter().flatten();
    std::iter::once(object).chain(extensions.map(|(_, extension)| extension))
}

pub(super) fn opencti_time(object: &Value, key: &str) -> Option<Seconds> {
    with_extensions(object).find_map(|part| time(part, &[key, &format!("x_opencti_{key}")]))
}

fn tags(object: &Value) -> Vec<String> {
    let keys = ["labels", "x_opencti_labels", "indicator_types"];
    let of_part = |part| keys.into_iter().flat_map(move |key| texts(part, key));
    with_extensions(object).flat_map(of_part).collect()
}

/// MISP writes a galaxy's tag as a label.
fn naming(tags: Vec<String>) -> Option<Naming> {
    let named = verdict_naming(&tags).or(galaxy_family(&tags).map(Naming::Name));
    named.or((!tags.is_empty()).then_some(Naming::Tags(tags)))
}

/// `None` for one that is skipped or refused.
fn indicator(line: u64, object: &Value, collector: &mut Collector<'_>) -> Option<Item> {
    let mut tags = tags(object);
    if tags.iter().any(|tag| is_benign(tag)) {
        collector.skip("benign indicators");
        return None;
    }
    let subjects = match text(object, "pattern_type") {
        "" | "stix" => pattern::subjects(text(object, "pattern")),
        _ => Ok(Vec::new()),
    };
    let subjects = subjects
        .map_err(|cause| collector.refuse(line, cause))
        .ok()?;
    if subjects.is_empty() {
        collector.skip("indicators other than hashes, URLs, domains and addresses");
        return None;
    }
    // MISP writes an attribute's comment here.
    tags.extend(comment_as_tag(text(object, "description")).map(str::to_owned));
    Some(Item {
        line,
        is_indicator: true,
        subjects,
        seen: time(object, &["valid_from", "created"]),
        stated: time(object, &["modified"]).unwrap_or_default(),
        naming: naming(tags),
    })
}

/// `None` for an object that is no file, URL, domain or address.
fn observable(line: u64, object: &Value, collector: &mut Collector<'_>) -> Option<Item> {
    let kind = text(object, "type").parse().ok()?;
    let hashes = object["hashes"].as_object().into_iter().flatten();
    let usual = hashes.filter(|(algorithm, _)| algorithm.parse() == Ok(kind));
    let hashes = Hashes::of(usual.filter_map(|(_, hash)| hash.as_str()));
    let subject = (!hashes.is_empty()).then_some(Subject::Hashed(hashes));
    let Some(subject) = subject.or_else(|| Subject::parse(text(object, "value"), Some(kind)))
    else {
        collector.skip("observables without a hash or value");
        return None;
    };
    Some(Item {
        line,
        is_indicator: false,
        subjects: vec![subject],
        seen: opencti_time(object, "created_at"),
        stated: 0,
        naming: naming(tags(object)),
    })
}

/// STIX 2.1 refers to its observables, and 2.0 holds them, so that they go by its id.
fn observed_data(line: u64, object: &Value, collector: &mut Collector<'_>) -> Vec<Fact> {
    let held = object["objects"].as_object().into_iter().flatten();
    let held = held.filter_map(|(_, inner)| observable(line, inner, collector));
    let mut facts: Vec<_> = held.map(Fact::Item).collect();
    let mut items = texts(object, "object_refs");
    items.push(text(object, "id").to_owned());
    facts.extend(time(object, &["first_observed"]).map(|first| Fact::Seen { items, first }));
    facts
}

/// `is_family` is not to be trusted, but names such as `PIVY Variant (808e21d6)` say it themselves.
fn malware(object: &Value) -> Vec<Fact> {
    let name = without_attack_id(text(object, "name"));
    let (name, variant) = match name
        .split_once(" Variant")
        .or_else(|| name.split_once(" variant"))
    {
        Some((family, variant)) => (
            family,
            Some(String::from_iter(name_letters(variant))).filter(|key| !key.is_empty()),
        ),
        None => (name, None),
    };
    let label = Label {
        malware_type: texts(object, "malware_types")
            .into_iter()
            .find(|name| name != "unknown"),
        variant,
        ..Label::new(
            Authority::Feed,
            (!name.is_empty()).then(|| Naming::Name(name.to_owned())),
        )
    };
    let samples = Link {
        items: texts(object, "sample_refs"),
        names: vec![text(object, "id").to_owned()],
        is_direct: true,
        date: time(object, &["first_seen", "created"]),
        title: None,
    };
    vec![Fact::Name(label), Fact::Link(samples)]
}

fn relationship(object: &Value) -> Option<Fact> {
    let [source, target] = ["source_ref", "target_ref"].map(|key| text(object, key).to_owned());
    let (item, name) = match text(object, "relationship_type") {
        "variant-of" => {
            return Some(Fact::VariantOf {
                variant: source,
                family: target,
            });
        }
        "related-to" if is_malware(&source) => (target, source),
        "indicates" | "related-to" => (source, target),
        _ => return None,
    };
    Some(Fact::Link(Link {
        items: vec![item],
        names: vec![name],
        is_direct: true,
        date: time(object, &["created"]),
        title: None,
    }))
}

/// A report names its items if it refers to one malware. One that refers to none is named by
/// its tags, or else by its one tool if the title repeats that: attackers use many in passing.
fn container(object: &Value) -> Vec<Fact> {
    let (mut names, items): (Vec<_>, Vec<_>) = texts(object, "object_refs")
        .into_iter()
        .partition(|id| is_malware(id));
    let (tags, mut facts) = (texts(object, "labels"), Vec::new());
    if names.is_empty()
        && let Some(naming) = report_naming(text(object, "name"), &tags)
    {
        facts.push(Fact::Name(Label::new(Authority::Feed, Some(naming))));
        names.push(text(object, "id").to_owned());
    }
    let title = names.is_empty().then(|| text(object, "name").to_owned());
    let tools = items.iter().filter(|id| id.starts_with("tool--"));
    names.extend(tools.filter(|_| title.is_some()).cloned());
    facts.push(Fact::Link(Link {
        items,
        names,
        is_direct: false,
        date: None,
        title,
    }));
    facts
}

fn is_malware(id: &str) -> bool {
    id.starts_with("malware--")
}
