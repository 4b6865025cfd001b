//! The samples and indicators among an event's attributes.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use foldhash::HashMap;
use malcast_table::quoted;

use super::event::{Attribute, Event, Object};
use crate::formats::collector::Collector;
use crate::{Hashes, Kind, Subject};

/// A subject, with the attribute that names it and the object around that, if any.
pub(super) struct Found<'a> {
    pub subject: Subject,
    pub attribute: &'a Attribute,
    pub object: Option<&'a Object>,
}

pub(super) fn find_subjects<'a>(event: &'a Event, collector: &mut Collector<'_>) -> Vec<Found<'a>> {
    let objects = event
        .objects
        .iter()
        .map(|object| (Some(object), &object.attributes));
    let groups = std::iter::once((None, &event.loose)).chain(objects);
    // Where the author flags what to detect, unflagged addresses are context, such as abused services.
    let uses_flags = groups
        .clone()
        .flat_map(|(_, attributes)| attributes)
        .any(|attribute| attribute.to_ids);
    let mut all = Vec::new();
    for (object, attributes) in groups {
        // The sections of an executable have hashes too, but are no samples.
        let is_section = object.is_some_and(|object| object.name.ends_with("-section"));
        let mut found = Vec::new();
        for attribute in attributes {
            let values = indicators(attribute);
            if attribute.is_deleted {
                collector.skip("deleted attributes");
                continue;
            }
            if values.is_empty() || is_section {
                collector.skip("attributes other than samples, URLs, domains and addresses");
                continue;
            }
            for (value, kind) in values {
                let is_context = kind != Kind::Sample
                    && (uses_flags && !attribute.to_ids
                        || attribute.category == "External analysis");
                match Subject::parse(&value, Some(kind)) {
                    _ if is_context => collector.skip("attributes that are only context"),
                    Some(subject) => found.push(Found {
                        subject,
                        attribute,
                        object,
                    }),
                    None => collector.refuse(
                        attribute.line,
                        format!("{} is not a valid {}", quoted(&value), attribute.value_type),
                    ),
                }
            }
        }
        let (samples, others): (Vec<_>, _) = found
            .into_iter()
            .partition(|found| found.subject.kind() == Kind::Sample);
        all.extend(match object {
            None => join_loose(samples),
            Some(_) => join_runs(samples),
        });
        all.extend(others);
    }
    all
}

/// The values of an attribute; a composite type such as `filename|md5` has two.
fn indicators(attribute: &Attribute) -> Vec<(String, Kind)> {
    let (types, value) = (&attribute.value_type[..], &attribute.value[..]);
    let parts = match (types.split_once('|'), value.rsplit_once('|')) {
        (Some((first, "port")), Some((host, port))) => {
            let socket = host
                .parse()
                .ok()
                .zip(port.parse().ok())
                .map(|(ip, port)| SocketAddr::new(ip, port));
            vec![(
                first,
                socket.map_or(host.to_owned(), |socket| socket.to_string()),
            )]
        }
        (Some((first, second)), Some((one, other))) => {
            vec![(first, one.to_owned()), (second, other.to_owned())]
        }
        (_, Some((_, md5))) if types == "malware-sample" => vec![("md5", md5.to_owned())],
        _ => vec![(types, value.to_owned())],
    };
    parts
        .into_iter()
        .filter_map(|(kind, value)| Some((value, kind.parse().ok()?)))
        .collect()
}

fn hashes(found: &Found<'_>) -> Hashes {
    match found.subject {
        Subject::Hashed(hashes) => hashes,
        Subject::Named(..) => Hashes::default(),
    }
}

/// Joins neighbours into one sample for as long as their hashes agree.
fn join_runs(mut samples: Vec<Found<'_>>) -> Vec<Found<'_>> {
    samples.dedup_by(|next, sample| {
        hashes(sample)
            .join(&hashes(next))
            .map(|both| sample.subject = Subject::Hashed(both))
            .is_some()
    });
    samples
}

/// Loose hashes do not say which belong to one sample, but authors show it in three ways.
fn join_loose(samples: Vec<Found<'_>>) -> Vec<Found<'_>> {
    let mut groups: BTreeMap<&str, Vec<Found<'_>>> = BTreeMap::new();
    let mut checked: HashMap<Hashes, Hashes> = HashMap::default();
    let listed: foldhash::HashSet<_> = samples.iter().map(hashes).collect();
    for sample in samples {
        // Enrichment adds a sample's other hashes with the comment "Xchecked via VT: HASH".
        let comment = &sample.attribute.comment[..];
        let original = Hashes::of(comment.split_once("checked via VT:").map(|(_, hash)| hash));
        let known = checked.get(&original).unwrap_or(&original);
        match known
            .join(&hashes(&sample))
            .filter(|_| listed.contains(&original) && original != hashes(&sample))
        {
            Some(both) => drop(checked.insert(original, both)),
            None => groups.entry(comment).or_default().push(sample),
        }
    }
    let mut joined: Vec<_> = groups.into_values().flat_map(join_equal_lists).collect();
    for sample in &mut joined {
        if let Some(all) = checked.get(&hashes(sample)) {
            sample.subject = Subject::Hashed(*all);
        }
    }
    joined
}

/// As many hashes of each algorithm, under one comment, are the same samples. In turns they can
/// be paired; list after list they cannot, and the strongest list stands for all.
fn join_equal_lists(mut samples: Vec<Found<'_>>) -> Vec<Found<'_>> {
    let algorithm = |found: &Found<'_>| hashes(found).slots().iter().position(Option::is_some);
    let mut counts = BTreeMap::new();
    samples
        .iter()
        .for_each(|sample| *counts.entry(algorithm(sample)).or_insert(0) += 1);
    if counts.len() < 2 || counts.values().min() != counts.values().max() {
        return samples;
    }
    let is_turn = |turn: &[Found<'_>]| {
        counts
            .keys()
            .all(|wanted| turn.iter().any(|found| algorithm(found) == *wanted))
    };
    if samples.chunks(counts.len()).all(is_turn) {
        return join_runs(samples);
    }
    samples.retain(|sample| Some(&algorithm(sample)) == counts.keys().next());
    samples
}
