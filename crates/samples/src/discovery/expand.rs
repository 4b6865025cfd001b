//! From one file to its samples, through any archives.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use malcast_progress::Progress;
use malcast_source::{Entry, starts_like_archive};
use rayon::prelude::*;

use crate::handle::SampleFile;
use crate::place::Place;
use crate::{Error, Handle, ReadAs, ReadOptions};

/// So many first bytes tell what a file is.
const HEAD: u64 = 1024;
/// An archive with more members past the limits than this is refused as a whole.
const MAX_REFUSED_MEMBERS: usize = 8;

/// What a file or a member turns out to be.
pub(super) enum Finding {
    Sample(Handle),
    /// With its name.
    Clutter(String),
    Problem(Error),
}

/// A file or member that has not been looked at yet.
#[derive(Clone)]
struct Unopened {
    place: Place,
    entry: Entry,
    input: usize,
    below: usize,
}

impl Unopened {
    fn handle(&self, read_as: ReadAs) -> Handle {
        let file = SampleFile {
            name: self.entry.name().to_owned(),
            read_as,
            size: self.entry.size(),
            place: self.place.clone(),
        };
        Handle {
            name: self.entry.name().into(),
            input: self.input,
            below: self.below,
            files: Arc::new([file]),
            unwraps: true,
        }
    }

    fn members(&self) -> Result<Option<Vec<Self>>, Error> {
        let member = |(place, entry)| Self {
            place,
            entry,
            ..*self
        };
        let members = self.place.members(&self.entry)?;
        Ok(members.map(|members| members.into_iter().map(member).collect()))
    }
}

pub(super) struct Expander<'a> {
    read_as: Option<ReadAs>,
    passwords: Arc<[String]>,
    labelled: &'a (dyn Fn(&Handle) -> bool + Sync),
    progress: &'a Progress,
    /// Each archive's members, sorted by name: listed once however many of them are asked for.
    indices: Mutex<HashMap<String, Arc<[Unopened]>>>,
}

impl<'a> Expander<'a> {
    pub(super) fn new(
        options: &ReadOptions,
        labelled: &'a (dyn Fn(&Handle) -> bool + Sync),
        progress: &'a Progress,
    ) -> Self {
        Self {
            read_as: options.read_as,
            passwords: options.passwords.as_slice().into(),
            labelled,
            progress,
            indices: Mutex::default(),
        }
    }

    pub(super) fn file(&self, path: &Path, input: usize, below: Option<usize>) -> Vec<Finding> {
        match Entry::file(path) {
            Ok(entry) => self.root(entry, Some(path), input, below),
            Err(problem) => vec![Finding::Problem(problem.into())],
        }
    }

    pub(super) fn root(
        &self,
        entry: Entry,
        path: Option<&Path>,
        input: usize,
        below: Option<usize>,
    ) -> Vec<Finding> {
        let file = self.unopened(entry, path, input, below);
        if below.is_some() {
            return self.expand_unless_clutter(&file);
        }
        // An archive that was given itself stands for a folder.
        let (mut findings, inside) = (self.expand(&file), file.entry.name().len() + 1);
        for finding in &mut findings {
            if let Finding::Sample(handle) = finding
                && handle.name.len() >= inside
            {
                handle.below = inside;
            }
        }
        findings
    }

    fn unopened(
        &self,
        entry: Entry,
        path: Option<&Path>,
        input: usize,
        below: Option<usize>,
    ) -> Unopened {
        Unopened {
            place: Place::new(entry.clone(), path, self.passwords.clone()),
            below: below.unwrap_or_else(|| file_name_start(entry.name())),
            entry,
            input,
        }
    }

    /// For a file that the user did not name.
    fn expand_unless_clutter(&self, file: &Unopened) -> Vec<Finding> {
        let name = file.entry.name();
        if file
            .entry
            .is_clutter(name.get(file.below..).unwrap_or(name))
        {
            return vec![Finding::Clutter(name.to_owned())];
        }
        self.expand(file)
    }

    fn expand(&self, file: &Unopened) -> Vec<Finding> {
        self.try_expand(file)
            .unwrap_or_else(|problem| vec![Finding::Problem(problem)])
    }

    fn try_expand(&self, file: &Unopened) -> Result<Vec<Finding>, Error> {
        if self.progress.check().is_err() {
            return Ok(Vec::new());
        }
        let head = head(&file.entry)?;
        let itself = || {
            file.handle(
                self.read_as
                    .unwrap_or_else(|| ReadAs::detect(&file.entry, &head)),
            )
        };
        if self.read_as == Some(ReadAs::Raw) || !starts_like_archive(&head) {
            let unwraps = self.read_as != Some(ReadAs::Raw);
            return Ok(vec![Finding::Sample(Handle {
                unwraps,
                ..itself()
            })]);
        }
        let is_labelled = |file: &Unopened| (self.labelled)(&file.handle(ReadAs::Raw));
        let members = file.members();
        let stays_whole = is_labelled(file)
            && !matches!(&members, Ok(Some(members)) if members.iter().any(is_labelled));
        match members {
            Ok(None) => Ok(vec![Finding::Sample(itself())]),
            _ if stays_whole => Ok(vec![Finding::Sample(file.handle(ReadAs::Raw))]),
            Ok(Some(members)) if members.is_empty() => {
                let name = file.entry.name().to_owned();
                Err(malcast_source::Error::Empty { name }.into())
            }
            Ok(Some(members)) => self.expand_members(file, &members),
            Err(problem) => Err(problem),
        }
    }

    /// Takes the members in batches, so that a bomb of many bombs is given up early.
    fn expand_members(
        &self,
        archive: &Unopened,
        members: &[Unopened],
    ) -> Result<Vec<Finding>, Error> {
        let mut findings = Vec::new();
        let mut refused = 0;
        for batch in members.chunks(64) {
            let batch: Vec<Finding> = batch
                .par_iter()
                .flat_map_iter(|member| self.expand_unless_clutter(member))
                .collect();
            let is_refused = |finding: &&Finding| matches!(finding, Finding::Problem(Error::Source(cause)) if cause.is_limit());
            refused += batch.iter().filter(is_refused).count();
            if refused > MAX_REFUSED_MEMBERS {
                let name = archive.entry.name().to_owned();
                return Err(malcast_source::Error::Expansion { name }.into());
            }
            findings.extend(batch);
        }
        Ok(findings)
    }

    /// The samples that `archive!member` stands for: a file, a pair, a folder or an inner archive.
    pub(super) fn member(&self, archive: &Path, name: &str, input: usize) -> Vec<Finding> {
        let mut findings = Vec::new();
        match Entry::file(archive) {
            Ok(entry) => {
                let archive = self.unopened(entry, Some(archive), input, None);
                self.select(&archive, name.trim_end_matches('/'), &mut findings);
            }
            Err(problem) => findings.push(Finding::Problem(problem.into())),
        }
        if findings.is_empty() {
            findings.push(Finding::Problem(Error::NoMember {
                name: name.to_owned(),
            }));
        }
        findings
    }

    fn select(&self, archive: &Unopened, name: &str, findings: &mut Vec<Finding>) {
        let members = match self.index(archive) {
            Ok(members) => members,
            Err(problem) => return findings.push(Finding::Problem(problem)),
        };
        let starting = |prefix: String| {
            let first = members.partition_point(|member| member.entry.name() < prefix.as_str());
            members[first..]
                .iter()
                .take_while(move |member| member.entry.name().starts_with(&prefix))
        };
        let exactly = |name: &str| {
            let len = name.len();
            starting(name.to_owned()).take_while(move |member| member.entry.name().len() == len)
        };
        let placed = |member: &Unopened, below| Unopened {
            input: archive.input,
            below,
            ..member.clone()
        };

        let mut files: Vec<&Unopened> = exactly(name).collect();
        if files.is_empty() {
            files.extend(exactly(&format!("{name}.bytes")).chain(exactly(&format!("{name}.asm"))));
        }
        let own_name = name.rfind(['/', '!']).map_or(0, |mark| mark + 1);
        findings.extend(
            files
                .into_iter()
                .flat_map(|file| self.expand(&placed(file, own_name))),
        );
        let folder = starting(format!("{name}/"));
        findings.extend(
            folder.flat_map(|file| self.expand_unless_clutter(&placed(file, name.len() + 1))),
        );
        if findings.is_empty() {
            for inner in name
                .match_indices('!')
                .flat_map(|(end, _)| exactly(&name[..end]))
            {
                self.select(&placed(inner, own_name), name, findings);
            }
        }
    }

    fn index(&self, archive: &Unopened) -> Result<Arc<[Unopened]>, Error> {
        let lock = || self.indices.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(members) = lock().get(archive.entry.name()) {
            return Ok(members.clone());
        }
        let mut members = archive.members()?.unwrap_or_default();
        members.sort_by(|one, other| one.entry.name().cmp(other.entry.name()));
        let name = archive.entry.name().to_owned();
        Ok(lock().entry(name).or_insert(members.into()).clone())
    }
}

/// Bytes in memory as one sample.
pub(crate) fn single(name: &str, bytes: Vec<u8>, read_as: Option<ReadAs>) -> Handle {
    let head = bytes[..bytes.len().min(HEAD as usize)].to_vec();
    let entry = Entry::memory(name, bytes);
    let unwraps = read_as != Some(ReadAs::Raw);
    let read_as = read_as.unwrap_or_else(|| ReadAs::detect(&entry, &head));
    let file = Unopened {
        place: Place::new(entry.clone(), None, Arc::default()),
        entry,
        input: 0,
        below: file_name_start(name),
    };
    Handle {
        unwraps,
        ..file.handle(read_as)
    }
}

fn file_name_start(name: &str) -> usize {
    name.rfind(std::path::is_separator)
        .map_or(0, |mark| mark + 1)
}

fn head(entry: &Entry) -> Result<Vec<u8>, Error> {
    let mut head = Vec::with_capacity(HEAD as usize);
    entry.read(|reader| reader.take(HEAD).read_to_end(&mut head))?;
    Ok(head)
}
