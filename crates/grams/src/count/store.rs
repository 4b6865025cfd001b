//! Holds blocks of counts, in memory or in temporary files.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde::ser::{Error as _, SerializeSeq};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::PartitionedRuns;
use crate::{Error, Limits};

/// A file without a name, which the system removes however the process ends.
#[derive(Debug)]
struct SpillFile {
    file: Mutex<File>,
    folder: PathBuf,
}

impl SpillFile {
    fn create(limits: &Limits) -> Result<Self, Error> {
        let folder = limits
            .spill_folder
            .clone()
            .unwrap_or_else(std::env::temp_dir);
        match tempfile::tempfile_in(&folder) {
            Ok(file) => Ok(Self {
                file: Mutex::new(file),
                folder,
            }),
            Err(cause) => Err(Error::Spill { folder, cause }),
        }
    }

    fn with<R>(&self, action: impl FnOnce(&mut File) -> io::Result<R>) -> Result<R, Error> {
        let mut file = self.file.lock().expect("no thread panicked");
        action(&mut file).map_err(|cause| Error::Spill {
            folder: self.folder.clone(),
            cause,
        })
    }
}

/// A block on disk: partition `p` lies from `bounds[p]` to `bounds[p + 1]`.
#[derive(Debug)]
struct Segment {
    file: Arc<SpillFile>,
    bounds: Vec<u64>,
}

impl Segment {
    fn length(&self, partition: usize) -> usize {
        (self.bounds[partition + 1] - self.bounds[partition]) as usize
    }

    fn append_to(&self, buffer: &mut Vec<u8>, partition: usize) -> Result<(), Error> {
        let start = buffer.len();
        buffer.resize(start + self.length(partition), 0);
        self.file.with(|file| {
            file.seek(SeekFrom::Start(self.bounds[partition]))?;
            file.read_exact(&mut buffer[start..])
        })
    }

    fn load(&self) -> Result<PartitionedRuns, Error> {
        let mut block = PartitionedRuns::default();
        for partition in 0..self.bounds.len() - 1 {
            self.append_to(&mut block.bytes, partition)?;
            block.ends.push(block.bytes.len());
        }
        Ok(block)
    }
}

/// Blocks that all have the same partitions.
#[derive(Debug, Default)]
pub(crate) struct Store {
    blocks: Vec<PartitionedRuns>,
    segments: Vec<Segment>,
    memory: usize,
}

impl Store {
    pub fn push(&mut self, block: PartitionedRuns) {
        self.memory += block.memory();
        self.blocks.push(block);
    }

    pub fn absorb(&mut self, other: Self) {
        self.memory += other.memory;
        self.blocks.extend(other.blocks);
        self.segments.extend(other.segments);
    }

    /// The bytes held in memory.
    pub fn memory(&self) -> usize {
        self.memory
    }

    /// Takes out the blocks that are in memory.
    pub(super) fn take_memory(&mut self) -> Self {
        Self {
            blocks: std::mem::take(&mut self.blocks),
            segments: Vec::new(),
            memory: std::mem::take(&mut self.memory),
        }
    }

    /// Moves what is in memory to disk, as one segment.
    pub fn spill(&mut self, limits: &Limits) -> Result<(), Error> {
        let Some(partitions) = self.blocks.first().map(|block| block.ends.len()) else {
            return Ok(());
        };
        let file = match self.segments.last() {
            Some(segment) => segment.file.clone(),
            None => Arc::new(SpillFile::create(limits)?),
        };
        let blocks = self.take_memory().blocks;
        let bounds = file.with(|file| {
            let mut end = file.seek(SeekFrom::End(0))?;
            let mut bounds = vec![end];
            let mut writer = BufWriter::with_capacity(1 << 18, file);
            for partition in 0..partitions {
                for runs in blocks.iter().map(|block| block.partition(partition)) {
                    writer.write_all(runs)?;
                    end += runs.len() as u64;
                }
                bounds.push(end);
            }
            writer.flush()?;
            Ok(bounds)
        })?;
        self.segments.push(Segment { file, bounds });
        Ok(())
    }

    /// The bytes of a partition's runs.
    pub(super) fn length(&self, partition: usize) -> usize {
        let in_memory = self
            .blocks
            .iter()
            .map(|block| block.partition(partition).len());
        in_memory
            .chain(
                self.segments
                    .iter()
                    .map(|segment| segment.length(partition)),
            )
            .sum()
    }

    /// Gives `visit` a partition's runs, in batches of about `batch` bytes.
    pub(super) fn read(
        &self,
        partition: usize,
        batch: usize,
        mut visit: impl FnMut(&[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut buffer = Vec::with_capacity(self.length(partition).min(batch));
        for source in 0..self.segments.len() + self.blocks.len() {
            if buffer.len() >= batch {
                visit(&buffer)?;
                buffer.clear();
            }
            match source.checked_sub(self.segments.len()) {
                None => self.segments[source].append_to(&mut buffer, partition)?,
                Some(block) => buffer.extend_from_slice(self.blocks[block].partition(partition)),
            }
        }
        visit(&buffer)
    }
}

impl Serialize for Store {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut blocks = serializer.serialize_seq(Some(self.segments.len() + self.blocks.len()))?;
        for segment in &self.segments {
            blocks.serialize_element(&segment.load().map_err(S::Error::custom)?)?;
        }
        for block in &self.blocks {
            blocks.serialize_element(block)?;
        }
        blocks.end()
    }
}

impl<'de> Deserialize<'de> for Store {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut store = Self::default();
        Vec::deserialize(deserializer)?
            .into_iter()
            .for_each(|block| store.push(block));
        Ok(store)
    }
}
