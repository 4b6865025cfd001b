//! What STIX objects say of one another. A TAXII server sends them in pages, so an indicator's
//! malware may come in another file: the graph lasts for a whole command.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use malcast_names::family_key;

use crate::formats::collector::Collector;
use crate::formats::misp::is_in_title;
use crate::{Authority, Details, Error, Label, Naming, Seconds, Sighting, Subject};

/// The STIX objects that have been read so far. Clones share them.
#[derive(Clone, Default)]
pub struct StixObjects(Arc<Mutex<Graph>>);

impl StixObjects {
    pub(super) fn graph(&self) -> MutexGuard<'_, Graph> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl std::fmt::Debug for StixObjects {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("StixObjects")
    }
}

/// An indicator, or an observable such as a file.
pub(super) struct Item {
    pub line: u64,
    pub is_indicator: bool,
    pub subjects: Vec<Subject>,
    pub seen: Option<Seconds>,
    pub stated: Seconds,
    /// What its own labels say. A [`Naming::Family`] is a verdict of malcast's.
    pub naming: Option<Naming>,
}

/// A tie between items and malware.
pub(super) struct Link {
    pub items: Vec<String>,
    /// The ids of the objects that name them. They have to agree.
    pub names: Vec<String>,
    /// False for a report or grouping that merely holds both.
    pub is_direct: bool,
    /// The date of an observable that has none of its own.
    pub date: Option<Seconds>,
    /// A title that has to repeat the name.
    pub title: Option<String>,
}

impl Link {
    fn accepts(&self, label: &Label) -> bool {
        self.title.as_ref().is_none_or(
            |title| matches!(&label.naming, Some(Naming::Name(name)) if is_in_title(name, title)),
        )
    }
}

/// What is needed of an object.
pub(super) enum Fact {
    Item(Item),
    Name(Label),
    Link(Link),
    VariantOf { variant: String, family: String },
    Seen { items: Vec<String>, first: Seconds },
}

/// An item, with the label and date that it was last given out with.
struct Node {
    id: String,
    item: Item,
    given: Option<(Arc<Label>, Option<Seconds>)>,
}

#[derive(Default)]
pub(super) struct Graph {
    nodes: Vec<Node>,
    places: HashMap<String, usize>,
    names: HashMap<String, Label>,
    variant_of: HashMap<String, String>,
    first_seen: HashMap<String, Seconds>,
    links: Vec<Link>,
    /// For the id of an item or of a name, the places of its links.
    links_of: HashMap<String, Vec<usize>>,
}

impl Graph {
    /// Takes in one file's facts, each under its object's id. It gives out the file's items, and
    /// once more those of earlier files that it tells something new about.
    pub fn extend(
        &mut self,
        facts: Vec<(String, Fact)>,
        collector: &mut Collector<'_>,
    ) -> Result<(), Error> {
        let (earlier_nodes, earlier_links) = (self.nodes.len(), self.links.len());
        let (mut renamed, mut touched) = (Vec::new(), Vec::new());
        for (id, fact) in facts {
            match fact {
                Fact::Item(item) => {
                    self.places.insert(id.clone(), self.nodes.len());
                    self.nodes.push(Node {
                        id,
                        item,
                        given: None,
                    });
                }
                Fact::Name(label) if self.names.get(&id) == Some(&label) => {}
                Fact::Name(label) => {
                    self.names.insert(id.clone(), label);
                    renamed.push(id);
                }
                Fact::Link(link) => {
                    for id in link.items.iter().chain(&link.names) {
                        self.links_of
                            .entry(id.clone())
                            .or_default()
                            .push(self.links.len());
                    }
                    self.links.push(link);
                }
                Fact::VariantOf { variant, family } => {
                    self.variant_of.insert(variant.clone(), family);
                    renamed.push(variant);
                }
                Fact::Seen { items, first } => {
                    for id in &items {
                        let earliest = self.first_seen.entry(id.clone()).or_insert(first);
                        *earliest = first.min(*earliest);
                    }
                    touched.extend(items);
                }
            }
        }
        // A variant goes by its family's name, which may have come only now.
        let families: BTreeSet<&String> = renamed.iter().collect();
        let variants = self
            .variant_of
            .iter()
            .filter(|(_, family)| families.contains(family));
        let renamed: Vec<&String> = variants
            .map(|(variant, _)| variant)
            .chain(&renamed)
            .collect();
        let mut changed: BTreeSet<usize> = (earlier_links..self.links.len()).collect();
        changed.extend(
            renamed
                .iter()
                .filter_map(|id| self.links_of.get(*id))
                .flatten(),
        );
        let linked = changed.into_iter().flat_map(|link| &self.links[link].items);
        let places = linked
            .chain(&touched)
            .filter_map(|id| self.places.get(id))
            .copied();
        let earlier: BTreeSet<usize> = places.filter(|&place| place < earlier_nodes).collect();
        let mut labels = HashMap::default();
        for place in earlier.into_iter().chain(earlier_nodes..self.nodes.len()) {
            match self.settle(&self.nodes[place], &mut labels) {
                Some(settled) => self.nodes[place].give(settled, collector)?,
                None if place < earlier_nodes => {}
                None => collector.skip("observables that are not related to malware"),
            }
        }
        Ok(())
    }

    /// An item's label and date; `None` if it is no sighting. `labels` keeps those of the links.
    fn settle(
        &self,
        node: &Node,
        labels: &mut HashMap<usize, Option<Arc<Label>>>,
    ) -> Option<(Arc<Label>, Option<Seconds>)> {
        let (item, links) = (
            &node.item,
            self.links_of.get(&node.id).into_iter().flatten(),
        );
        let named = links.filter_map(|&place| {
            let link = &self.links[place];
            let label = labels.entry(place).or_insert_with(|| {
                self.agreed(&link.names)
                    .filter(|label| link.accepts(label))
                    .map(Arc::new)
            });
            Some((link, label.clone()?))
        });
        let (direct, held): (Vec<_>, Vec<_>) = named.partition(|(link, _)| link.is_direct);
        let observed = self.first_seen.get(&node.id).copied();
        // An observed address may well be the victim's, but a file is listed for what it is.
        let is_observed_file =
            observed.is_some() && matches!(item.subjects[..], [Subject::Hashed(_)]);
        if !(item.is_indicator || item.seen.is_some() || is_observed_file || !direct.is_empty()) {
            return None;
        }
        let own = |naming| Arc::new(Label::new(Authority::Feed, naming));
        let of_reports = held.first().map(|(_, label)| label);
        let of_reports =
            of_reports.filter(|label| held.iter().all(|(_, other)| is_same(label, other)));
        let label = match (direct.first(), &item.naming, of_reports) {
            (_, Some(Naming::Family(_)), _) => {
                Arc::new(Label::new(Authority::Model, item.naming.clone()))
            }
            (Some((_, label)), ..) => label.clone(),
            (None, Some(Naming::Tags(tags)), Some(label)) => match &label.naming {
                Some(Naming::Tags(more)) => own(Some(Naming::Tags([&tags[..], more].concat()))),
                _ => label.clone(),
            },
            (None, None, Some(label)) => label.clone(),
            (None, naming, _) => own(naming.clone()),
        };
        let tied = || {
            direct
                .iter()
                .filter_map(|(link, _)| link.date)
                .min()
                .filter(|_| !item.is_indicator)
        };
        Some((
            label,
            item.seen.into_iter().chain(observed).min().or_else(tied),
        ))
    }

    /// The label of these objects, if all are known and have the same name.
    fn agreed(&self, ids: &[String]) -> Option<Label> {
        let (first, rest) = ids.split_first()?;
        let label = self.label_of(first)?;
        let agrees = |id: &String| {
            self.label_of(id)
                .is_some_and(|other| is_same(&label, &other))
        };
        rest.iter().all(agrees).then_some(label)
    }

    /// The label of a malware object; a variant takes the name of its family.
    fn label_of(&self, id: &str) -> Option<Label> {
        let own = self.names.get(id)?;
        let family = self
            .variant_of
            .get(id)
            .and_then(|family| self.names.get(family));
        Some(match (family, &own.naming) {
            (Some(family), Some(Naming::Name(name))) => Label {
                variant: own.variant.clone().or(Some(name.clone())),
                ..family.clone()
            },
            _ => own.clone(),
        })
    }
}

impl Node {
    fn give(
        &mut self,
        settled: (Arc<Label>, Option<Seconds>),
        collector: &mut Collector<'_>,
    ) -> Result<(), Error> {
        match &self.given {
            Some(given) if *given == settled => return Ok(()),
            // A source's later word replaces its earlier one, which was no older than its sighting.
            Some((_, seen)) => self.item.stated = self.item.stated.max(seen.unwrap_or(0)) + 1,
            None => {}
        }
        let (label, seen) = self.given.insert(settled);
        self.item.subjects.iter().try_for_each(|subject| {
            let sighting = Sighting {
                subject: subject.clone(),
                seen: *seen,
                stated: self.item.stated,
                label: label.clone(),
                tlsh: None,
                details: Details::default(),
            };
            collector.push(self.item.line, sighting)
        })
    }
}

fn is_same(one: &Label, other: &Label) -> bool {
    match (&one.naming, &other.naming) {
        (Some(Naming::Name(one)), Some(Naming::Name(other))) => {
            family_key(one) == family_key(other)
        }
        (one, other) => one == other,
    }
}
