//! Giving samples their families, and noting what does not fit.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use malcast_names::{BENIGN, family_key, family_name};
use malcast_samples::Handle;
use xxhash_rust::xxh3::xxh3_128;

use super::{CorpusSample, LabelIndex, Warnings};
use crate::collection::Record;
use crate::passes::Survey;
use crate::tables::{FeatureTable, Label};
use crate::{FamilyId, Sketch, View};

/// The members of a corpus as they come in.
#[derive(Default)]
pub(super) struct CorpusBuilder<'a> {
    pub(super) warnings: Warnings,
    labels: Option<&'a LabelIndex>,
    used_rows: Vec<bool>,
    members: Vec<CorpusSample>,
    /// Each member's family as it was written.
    written: Vec<Option<String>>,
    originals: HashMap<u128, usize>,
    disputed: Vec<String>,
    /// The index and content of the members that a row names only by this file name.
    namesakes: BTreeMap<(usize, String), Vec<(usize, u128)>>,
}

impl<'a> CorpusBuilder<'a> {
    pub(super) fn new(labels: Option<&'a LabelIndex>) -> Self {
        Self {
            labels,
            used_rows: labels.map_or(Vec::new(), |index| index.is_claimed.clone()),
            ..Self::default()
        }
    }

    pub(super) fn add_file(
        &mut self,
        id: usize,
        handle: &Handle,
        survey: Option<Survey>,
        given: Option<Label>,
    ) {
        let kind = survey.as_ref().map(|survey| survey.kind);
        let survey = survey.unwrap_or_default();
        // A file without a hash is taken to be like no other.
        let content = survey.sha256.map_or(id as u128, |hash| xxh3_128(&hash));
        let label = given.unwrap_or_else(|| {
            let hashes = survey
                .sha256
                .map(hex::encode)
                .into_iter()
                .chain(survey.other_hashes);
            self.label_of(handle, &Vec::from_iter(hashes), content)
        });
        let member = self.add(id, handle.name(), content, label, survey.sketches);
        (member.sha256, member.kind) = (survey.sha256, kind);
        (member.platform, member.is_packed) = (survey.platform, survey.is_packed);
        member.extraction = survey.extraction;
    }

    pub(super) fn add_row(&mut self, table: &FeatureTable, row: usize) {
        let name = &table.ids[row];
        let mut label = match self.labels {
            Some(index) => self.agreed(name, &index.rows_of_names(std::slice::from_ref(name))),
            None => Label {
                family: table.families[row].clone(),
                ..Label::default()
            },
        };
        label.first_seen = label.first_seen.or(table.first_seen[row]);
        label.group = label.group.or_else(|| table.groups[row].clone());
        let values = || table.columns.iter().map(|column| column.values[row]);
        let content = xxh3_128(&values().flat_map(f32::to_le_bytes).collect::<Vec<u8>>());
        let views = values()
            .any(|value| !value.is_nan())
            .then(|| (View::Table, Sketch::default()));
        self.add(row, name, content, label, views.into_iter().collect());
    }

    /// Its sketches are cut to this size.
    pub(super) fn add_record(&mut self, id: usize, record: &Record, sketch_size: usize) {
        let sample = &record.sample;
        let label = Label {
            keys: Vec::new(),
            family: Some(record.family.clone()),
            first_seen: sample.first_seen,
            group: sample.group.clone(),
        };
        let content = sample.sha256.map_or(id as u128, |hash| xxh3_128(&hash));
        let sketches = record.views.iter();
        let sketches = sketches.map(|it| (it.view, it.sketch.shortened(sketch_size)));
        let member = self.add(id, &sample.name, content, label, sketches.collect());
        (member.sha256, member.kind) = (sample.sha256, sample.kind);
        (member.platform, member.is_packed) = (sample.platform.clone(), record.is_packed);
    }

    fn add(
        &mut self,
        id: usize,
        name: &str,
        content: u128,
        label: Label,
        sketches: Vec<(View, Sketch)>,
    ) -> &mut CorpusSample {
        let position = self.members.len();
        let original = *self.originals.entry(content).or_insert(position);
        self.written
            .push(label.family.as_deref().and_then(family_name));
        let (first_seen, group) = (label.first_seen, label.group);
        self.members.push(CorpusSample {
            name: name.to_owned(),
            family: None,
            first_seen,
            group,
            weight: None,
            original,
            sha256: None,
            kind: None,
            platform: Default::default(),
            is_packed: false,
            extraction: Default::default(),
            id,
            sketches,
        });
        &mut self.members[position]
    }

    /// What the labels say of the file that is added next. Files with one `content` are the same.
    fn label_of(&mut self, handle: &Handle, hashes: &[String], content: u128) -> Label {
        let Some(index) = self.labels else {
            return Label::default();
        };
        let (named, hashed) = (index.rows_of_file(handle), index.rows_of_hashes(hashes));
        if let ([row, ..], [], Some(name)) = (&named[..], &hashed[..], handle.file_names().next()) {
            self.namesakes
                .entry((*row, name.to_owned()))
                .or_default()
                .push((self.members.len(), content));
        }
        let mut rows = [named, hashed].concat();
        if rows.is_empty() {
            rows = index.rows_of_hash_in_name(handle);
        }
        self.agreed(handle.name(), &rows)
    }

    /// A name that different files have, such as `sample.exe`, does not say which is meant.
    fn leave_out_namesakes(&mut self) {
        let differ = |files: &&Vec<(usize, u128)>| files.iter().any(|file| file.1 != files[0].1);
        let indexes: Vec<usize> = self
            .namesakes
            .values()
            .filter(differ)
            .flatten()
            .map(|file| file.0)
            .collect();
        indexes
            .iter()
            .for_each(|&position| self.written[position] = None);
        self.warnings.count(
"samples left out because several files have the name in their label; label them by path or hash",
indexes.iter().map(|&position| &self.members[position].name));
    }

    /// A wrong `benign` costs most, so a file that is also in a family is learned as neither.
    fn leave_out_doubtful_benign(&mut self) {
        let mut sides = vec![[false; 2]; self.members.len()];
        let files = || {
            self.members
                .iter()
                .filter(|file| file.sha256.is_some() && !file.is_empty())
        };
        for (file, family) in self.members.iter().zip(&self.written) {
            if let Some(family) = family {
                sides[file.original][usize::from(family == BENIGN)] = true;
            }
        }
        let is_doubtful = |file: &&CorpusSample| sides[file.original] == [true; 2];
        let doubtful = HashSet::from_iter(files().filter(is_doubtful).map(|file| file.original));
        let copies = self.members.iter().zip(&mut self.written);
        let names = copies
            .filter(|(file, _)| doubtful.contains(&file.original))
            .map(|(file, family)| {
                *family = None;
                &file.name
            });
        self.warnings.count(
            "files left out because they are both benign and in a family",
            names,
        );
    }

    /// What these rows say together. If they name different families, the sample gets none.
    fn agreed(&mut self, name: &str, rows: &[usize]) -> Label {
        rows.iter().for_each(|&row| self.used_rows[row] = true);
        let labels = self.labels.map_or(&[][..], |index| &index.labels);
        let rows = || rows.iter().map(|&row| &labels[row]);
        let mut families = rows().filter_map(|label| family_name(label.family.as_ref()?));
        let mut family = families.next();
        if let Some((one, other)) = family.as_ref().and_then(|one| {
            Some((
                one,
                families.find(|other| family_key(other) != family_key(one))?,
            ))
        }) {
            self.disputed.push(format!("{name} as {one} and {other}"));
            family = None;
        }
        Label {
            keys: Vec::new(),
            family,
            first_seen: rows().filter_map(|label| label.first_seen).min(),
            group: rows().find_map(|label| label.group.clone()),
        }
    }

    /// The members, the families' names, and the warnings.
    pub(super) fn finish(mut self) -> (Vec<CorpusSample>, Vec<String>, Warnings) {
        self.leave_out_namesakes();
        self.leave_out_doubtful_benign();
        let spellings = usual_spellings(self.written.iter().flatten());
        let mut families: Vec<String> = spellings.values().cloned().collect();
        families.sort_unstable();
        for (member, written) in self.members.iter_mut().zip(&self.written) {
            let position = |written: &String| {
                families
                    .binary_search(&spellings[&family_key(written)])
                    .ok()
            };
            member.family = written.as_ref().and_then(position).map(FamilyId::new);
        }
        self.warn(&families);
        (self.members, families, self.warnings)
    }

    fn warn(&mut self, families: &[String]) {
        self.warnings.count(
            "samples left out because the labels give them two families",
            &self.disputed,
        );
        let labels = self.labels.iter().flat_map(|index| &index.labels);
        let unused = labels.zip(&self.used_rows).filter(|(_, used)| !**used);
        self.warnings.count(
            "labels that match no sample",
            unused.filter_map(|(label, _)| label.keys.first()),
        );

        let mut first = HashMap::<usize, &CorpusSample>::default();
        let files = self
            .members
            .iter()
            .filter(|member| member.sha256.is_some() && member.is_trainable());
        let conflicts = files.filter_map(|member| {
            let other = *first.entry(member.original).or_insert(member);
            let [one, another] =
                [other, member].map(|member| &families[member.family.unwrap_or_default().index()]);
            (one != another)
                .then(|| format!("{} as {one} and {} as {another}", other.name, member.name))
        });
        self.warnings.count(
            "label conflicts, where the same file is in two families and is used for both",
            conflicts,
        );
    }
}

/// For each key, the way that it is written most often.
fn usual_spellings<'a>(names: impl Iterator<Item = &'a String>) -> BTreeMap<String, String> {
    let mut uses = BTreeMap::<&String, usize>::new();
    names.for_each(|name| *uses.entry(name).or_default() += 1);
    let mut rarest_first: Vec<_> = uses.into_iter().rev().collect();
    rarest_first.sort_by_key(|&(_, uses)| uses);
    let spelling = |(name, _): (&String, usize)| (family_key(name), name.clone());
    let mut spellings = BTreeMap::new();
    spellings.extend(rarest_first.into_iter().map(spelling));
    spellings
}
