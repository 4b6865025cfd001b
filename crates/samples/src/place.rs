//! Where a file is, in a form that another process can follow.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::SystemTime;

use malcast_source::{Entry, Passwords, mounted};
use serde::{Deserialize, Serialize};

use crate::{Error, ReadAs};

/// So many archives stay open for handles that came from another process.
const OPEN_ARCHIVES: usize = 64;

/// A file on disk, and the way to a member inside it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Place {
    origin: Origin,
    /// The member to take in each archive on the way.
    steps: Vec<usize>,
    passwords: Arc<[String]>,
    #[serde(skip)]
    entry: OnceLock<Entry>,
}

/// The outermost file.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Origin {
    /// Absolute or mounted.
    Path(OsString),
    /// Bytes that came from memory or a pipe, with a number that no others have.
    Memory(u64),
}

static NEXT_IN_MEMORY: AtomicU64 = AtomicU64::new(0);

/// Tells a sample from every other, even from one of the same name: where its files lie, and how
/// each is read.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Identity(Vec<(Origin, Vec<usize>, ReadAs)>, bool);

impl Identity {
    pub(crate) fn of<'a>(files: impl Iterator<Item = (&'a Place, ReadAs)>, unwraps: bool) -> Self {
        let file =
            |(place, read_as): (&Place, _)| (place.origin.clone(), place.steps.clone(), read_as);
        Self(files.map(file).collect(), unwraps)
    }
}

/// An archive's file as it was when opened, and the way to the archive in it.
type Key = (
    OsString,
    (Option<u64>, Option<SystemTime>),
    Vec<usize>,
    Arc<[String]>,
);

/// Shared, so that the members of a solid archive do not each decode it again.
static OPENED: Mutex<VecDeque<(Key, Arc<[Entry]>)>> = Mutex::new(VecDeque::new());

impl Place {
    pub(crate) fn new(entry: Entry, path: Option<&Path>, passwords: Arc<[String]>) -> Self {
        let absolute = |path: &Path| match mounted(path) {
            Some(_) => path.into(),
            None => std::path::absolute(path).unwrap_or_else(|_| path.into()),
        };
        Self {
            origin: match path {
                Some(path) => Origin::Path(absolute(path).into()),
                None => Origin::Memory(NEXT_IN_MEMORY.fetch_add(1, Ordering::Relaxed)),
            },
            steps: Vec::new(),
            passwords,
            entry: entry.into(),
        }
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        match &self.origin {
            Origin::Path(path) => Some(Path::new(path)),
            Origin::Memory(_) => None,
        }
    }

    pub(crate) fn passwords(&self) -> Passwords {
        Passwords::new(&self.passwords)
    }

    pub(crate) fn is_member(&self) -> bool {
        !self.steps.is_empty()
    }

    /// The places directly inside this one, if it is an archive.
    pub(crate) fn members(&self, entry: &Entry) -> Result<Option<Vec<(Self, Entry)>>, Error> {
        let place = |(step, member): (usize, Entry)| {
            let place = Self {
                origin: self.origin.clone(),
                steps: [&self.steps[..], &[step]].concat(),
                passwords: self.passwords.clone(),
                entry: member.clone().into(),
            };
            (place, member)
        };
        let members = entry.members(&self.passwords())?;
        Ok(members.map(|members| members.into_iter().enumerate().map(place).collect()))
    }

    /// The file itself, which was listed as `name` and with `size`.
    pub(crate) fn entry(&self, name: &str, size: Option<u64>) -> Result<&Entry, Error> {
        if let Some(entry) = self.entry.get() {
            return Ok(entry);
        }
        let entry = self.follow()?.filter(|entry| entry.size() == size);
        let entry = entry.ok_or_else(|| Error::Stale {
            name: name.to_owned(),
        })?;
        Ok(self.entry.get_or_init(|| entry))
    }

    fn follow(&self) -> Result<Option<Entry>, Error> {
        let Origin::Path(path) = &self.origin else {
            return Ok(None);
        };
        let mut entry = Entry::file(path.as_ref())?;
        let size = entry.size();
        for (depth, &step) in self.steps.iter().enumerate() {
            let modified = Path::new(path).metadata().and_then(|file| file.modified());
            let version = (size, modified.ok());
            let key = (
                path.clone(),
                version,
                self.steps[..depth].to_vec(),
                self.passwords.clone(),
            );
            match opened(key, &entry)?.get(step) {
                Some(member) => entry = member.clone(),
                None => return Ok(None),
            }
        }
        Ok(Some(entry))
    }
}

fn opened(key: Key, archive: &Entry) -> Result<Arc<[Entry]>, Error> {
    let lock = || OPENED.lock().unwrap_or_else(PoisonError::into_inner);
    let known = {
        let mut opened = lock();
        let index = opened.iter().position(|(known, _)| *known == key);
        index.and_then(|index| {
            opened
                .remove(index)
                .inspect(|hit| opened.push_front(hit.clone()))
        })
    };
    if let Some((_, members)) = known {
        return Ok(members);
    }
    let members: Arc<[Entry]> = archive
        .members(&Passwords::new(&key.3))?
        .unwrap_or_default()
        .into();
    let mut opened = lock();
    opened.push_front((key, members.clone()));
    opened.truncate(OPEN_ARCHIVES);
    Ok(members)
}
