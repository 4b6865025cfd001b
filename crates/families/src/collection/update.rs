//! Adding, relabelling and removing a model's samples.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;
use malcast_names::{BENIGN, family_key, family_name};
use malcast_progress::Progress;
use malcast_source::{Fault, Unreadable};

use super::renewal::Renewal;
use super::{Change, ChangeKind, Collection, Record};
use crate::tables::is_cluster_name;
use crate::{Corpus, Error, LabelIndex, Model, TrainingSample};
use crate::{View, Warnings, Workers};

/// Changes to a model, which [`finish`](Self::finish) applies.
pub struct Update<'a> {
    model: &'a Model,
    /// None until a change needs the samples.
    collection: Option<Collection>,
    /// What each of the model's families is called now.
    names: Vec<String>,
    /// Whether the features are no longer the model's own.
    is_joined: bool,
    changes: Vec<Change>,
    warnings: Warnings,
}

impl<'a> Update<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self {
            model,
            collection: None,
            names: model.families().to_vec(),
            is_joined: false,
            changes: Vec::new(),
            warnings: Warnings::default(),
        }
    }

    /// Gives the training samples the families that labels name. Labels that are `for_new_samples`
    /// too apply by SHA-256 alone, since a new sample may have an old one's name.
    pub fn relabel(&mut self, labels: &mut LabelIndex, for_new_samples: bool) -> Result<(), Error> {
        let samples = self.collection()?.records.iter().map(|it| &it.sample);
        let families = labels.claim(samples, !for_new_samples)?;
        let mut spellings = self.spellings(families.iter().flatten())?;
        for (index, family) in families.into_iter().enumerate() {
            if let Some(family) = family {
                self.set_family(index, spellings.of(family))?;
            }
        }
        Ok(())
    }

    /// Adds the labelled members of a corpus. A file that the model has already takes the new label.
    pub fn add(&mut self, corpus: &Corpus, progress: &Progress) -> Result<(), Error> {
        if self.is_joined {
            return Err(Error::Update("add samples before joining a model".into()));
        }
        self.model.kept().ok_or(Error::NoCollection)?;
        let members = corpus.members().iter().enumerate();
        let members = Vec::from_iter(members.filter(|it| it.1.family.is_some()).map(|it| it.0));
        let described = self.model.describe(corpus, &members, progress)?;
        let mut records = Vec::new();
        for (member, views) in members.into_iter().zip(described) {
            let own = &corpus.members()[member];
            let id = own.family.unwrap_or_default();
            let family = corpus.families()[id.index()].clone();
            if views.is_empty() {
                let knows = View::list(self.model.vectorizer().views());
                let cause = format!("it is empty, or has none of the model's views: {knows}");
                let problem = Unreadable::new(&own.name, Fault::Unsuitable, cause);
                self.warnings.unreadable.push(problem);
                continue;
            }
            records.push(Record {
                sample: TrainingSample::new(corpus, member, id, &family),
                family,
                is_packed: own.is_packed,
                views,
                origin: None,
                file: corpus.handle(member).cloned(),
            });
        }
        self.extend(records, true)
    }

    /// Adds the samples of another model. A file that both have keeps this model's label.
    pub fn join(&mut self, other: &Model) -> Result<(), Error> {
        let records = self.collection()?.join(Collection::of(other)?)?;
        self.is_joined = true;
        self.extend(records, false)
    }

    /// Removes a family, or the samples with this SHA-256 or name.
    pub fn remove(&mut self, id: &str) -> Result<(), Error> {
        let family = family_name(id).map(|name| family_key(&name));
        let is_sample = |it: &Record| {
            let hash = it.sample.sha256.map(hex::encode);
            it.sample.name == id || hash.is_some_and(|hash| hash.eq_ignore_ascii_case(id))
        };
        let is_of_family = |it: &Record| Some(family_key(&it.family)) == family;
        let records = &mut self.collection()?.records;
        let cause = match (
            records.iter().any(is_sample),
            records.iter().any(is_of_family),
        ) {
            (false, false) => {
                "the model has no family of this name, and no sample of this name or SHA-256"
            }
            (true, true) => "this names both a family and a sample; rename the family first",
            _ => {
                let removed = records.extract_if(.., |it| is_sample(it) || is_of_family(it));
                let removed = Vec::from_iter(removed.map(|it| (it.sample.name, it.family)));
                for (sample, family) in removed {
                    self.note(ChangeKind::Removed, Some(sample), Some(family), None);
                }
                return Ok(());
            }
        };
        Err(Error::Update(format!("{id}: {cause}")))
    }

    /// Renames a family, or merges it into the one that has the new name.
    pub fn rename(&mut self, old: &str, new: &str) -> Result<(), Error> {
        let families = self.spellings([])?;
        let find = |name: &str| families.0.get(&family_key(&family_name(name)?)).cloned();
        let cause = |name, cause| Error::Update(format!("{name}: {cause}"));
        let old = find(old).ok_or_else(|| cause(old, "the model has no such family"))?;
        let merged = find(new).filter(|other| *other != old);
        let named = merged.clone().or_else(|| family_name(new));
        let new = named.ok_or_else(|| cause(new, "this name means that a sample has no family"))?;
        let records = self.collection.iter_mut().flat_map(|it| &mut it.records);
        let names = records.map(|it| &mut it.family).chain(&mut self.names);
        names
            .filter(|it| **it == old)
            .for_each(|it| it.clone_from(&new));
        let kind = merged.map_or(ChangeKind::Renamed, |_| ChangeKind::Merged);
        self.note(kind, None, Some(old), Some(new));
        Ok(())
    }

    /// The changed model, and what changed.
    pub fn finish(
        mut self,
        seed: u64,
        workers: Arc<dyn Workers>,
        progress: &Progress,
    ) -> Result<(Model, Vec<Change>, Warnings), Error> {
        // `benign` has rules of its own, so a model has to be fitted again for that name.
        let is_benign = |name: &Option<String>| name.as_deref() == Some(BENIGN);
        let is_cosmetic = |it: &Change| {
            it.change == ChangeKind::Renamed && !is_benign(&it.before) && !is_benign(&it.after)
        };
        if self.changes.iter().all(is_cosmetic) {
            return Ok((self.model.renamed(self.names), self.changes, self.warnings));
        }
        let mut collection = self.take_collection()?;
        for view in &mut collection.views {
            Arc::make_mut(&mut view.features).rename(self.model.families(), &self.names);
        }
        let is_only_added = self.changes.iter().all(|it| it.change == ChangeKind::Added);
        let renewal = Renewal {
            model: self.model,
            names: &self.names,
            workers,
            progress,
        };
        let (model, verdicts) = renewal.run(
            collection,
            is_only_added && !self.is_joined,
            seed,
            &mut self.warnings,
        )?;
        self.changes.extend(verdicts);
        Ok((model, self.changes, self.warnings))
    }

    fn collection(&mut self) -> Result<&mut Collection, Error> {
        let collection = self.take_collection()?;
        Ok(self.collection.insert(collection))
    }

    fn take_collection(&mut self) -> Result<Collection, Error> {
        if let Some(collection) = self.collection.take() {
            return Ok(collection);
        }
        let mut collection = Collection::of(self.model)?;
        for record in &mut collection.records {
            record
                .family
                .clone_from(&self.names[record.sample.family.index()]);
        }
        Ok(collection)
    }

    /// Adds records. One of a file that is known already `relabels` that, or else is dropped.
    fn extend(&mut self, records: Vec<Record>, relabels: bool) -> Result<(), Error> {
        let mut spellings = self.spellings(records.iter().map(|it| &it.family))?;
        let mut known = HashMap::<[u8; 32], Vec<usize>>::default();
        for (index, record) in self.collection()?.records.iter().enumerate() {
            (record.sample.sha256.iter()).for_each(|&it| known.entry(it).or_default().push(index));
        }
        let (mut repeated, mut disputed) = (Vec::new(), Vec::new());
        for mut record in records {
            record.family = spellings.of(record.family);
            let (name, family) = (record.sample.name.clone(), record.family.clone());
            let Some(copies) = record.sample.sha256.and_then(|it| known.get(&it)) else {
                self.note(ChangeKind::Added, Some(name), None, Some(family));
                self.collection()?.records.push(record);
                continue;
            };
            let own = self.collection()?.records[copies[0]].family.clone();
            if own == family {
                repeated.push(name);
            } else if relabels {
                (copies.iter()).try_for_each(|&copy| self.set_family(copy, family.clone()))?;
            } else {
                disputed.push(format!("{name} as {own} and not {family}"));
            }
        }
        (self.warnings).count("files that the model has already", repeated);
        (self.warnings).count("files that keep this model's label", disputed);
        Ok(())
    }

    fn set_family(&mut self, record: usize, family: String) -> Result<(), Error> {
        let record = &mut self.collection()?.records[record];
        let before = std::mem::replace(&mut record.family, family.clone());
        if before != family {
            let sample = Some(record.sample.name.clone());
            self.note(ChangeKind::Relabelled, sample, Some(before), Some(family));
        }
        Ok(())
    }

    /// Fails if a new label is a cluster's number, which a family of the model has from another run.
    fn spellings<'b>(&self, new: impl IntoIterator<Item = &'b String>) -> Result<Spellings, Error> {
        let names = match &self.collection {
            Some(collection) => Vec::from_iter(collection.records.iter().map(|it| &it.family)),
            None => Vec::from_iter(&self.names),
        };
        let names = BTreeSet::from_iter(names);
        let is_taken = |name: &&String| is_cluster_name(name) && self.names.contains(name);
        match new.into_iter().find(is_taken) {
            Some(name) => Err(Error::Update(format!(
                "the model has a family {name} from an earlier clustering; rename that first"
            ))),
            None => Ok(Spellings(
                names
                    .into_iter()
                    .map(|it| (family_key(it), it.clone()))
                    .collect(),
            )),
        }
    }

    fn note(
        &mut self,
        change: ChangeKind,
        sample: Option<String>,
        before: Option<String>,
        after: Option<String>,
    ) {
        self.changes.push(Change {
            change,
            sample,
            before,
            after,
        });
    }
}

/// How the model writes each family, by its key.
struct Spellings(BTreeMap<String, String>);

impl Spellings {
    fn of(&mut self, family: String) -> String {
        self.0.entry(family_key(&family)).or_insert(family).clone()
    }
}
