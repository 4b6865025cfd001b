//! Tables in memory, which stand wherever the path of a table does.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use arrow_array::RecordBatch;

use super::Batches;

static FRAMES: Mutex<Vec<(String, Weak<RecordBatch>)>> = Mutex::new(Vec::new());

/// Arrow columns that every reader of tables finds under [`Frame::path`], while this lives.
#[derive(Debug, Clone)]
pub struct Frame {
    path: String,
    batch: Arc<RecordBatch>,
}

impl Frame {
    /// Makes the columns readable. The path is `<name>/frame`, with a number if that is in use.
    pub fn new(name: &str, batch: RecordBatch) -> Self {
        let mut frames = frames();
        frames.retain(|(_, batch)| batch.strong_count() > 0);
        let mut path = format!("<{name}>/frame");
        for number in 2.. {
            if frames.iter().all(|(other, _)| *other != path) {
                break;
            }
            path = format!("<{name} {number}>/frame");
        }
        let batch = Arc::new(batch);
        frames.push((path.clone(), Arc::downgrade(&batch)));
        Self { path, batch }
    }

    /// The frame that a path stands for, if any.
    pub fn at(path: &Path) -> Option<Self> {
        let frames = frames();
        let (path, batch) = frames.iter().find(|(own, _)| path.as_os_str() == &**own)?;
        Some(Self {
            path: path.clone(),
            batch: batch.upgrade()?,
        })
    }

    /// What to give in place of a file's path. Messages name the frame by it.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.batch.num_rows()
    }

    pub(crate) fn batches(&self) -> Batches {
        let whole = std::iter::once(Ok(RecordBatch::clone(&self.batch)));
        Batches::new(self.batch.schema_ref(), Box::new(whole))
    }
}

fn frames() -> MutexGuard<'static, Vec<(String, Weak<RecordBatch>)>> {
    FRAMES.lock().unwrap_or_else(PoisonError::into_inner)
}
