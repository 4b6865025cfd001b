//! The transaction in which a command changes the store.

use malcast_feeds::{Reading, Sink};
use malcast_progress::Progress;
use rusqlite::Connection;

use crate::error::Fault;
use crate::ingest::import::Import;
use crate::{Error, Imported};

/// The one transaction in which a command changes the store. Dropping it undoes everything.
#[derive(Debug)]
pub struct Writer<'a> {
    pub(crate) connection: &'a mut Connection,
    pub(crate) name: &'a str,
    pub(crate) progress: Progress,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(connection: &'a mut Connection, name: &'a str, progress: &Progress) -> Self {
        Self {
            connection,
            name,
            progress: progress.clone(),
        }
    }

    /// Adds what `read` gives to its sink. If `read` fails, none of that is kept.
    pub fn import(
        &mut self,
        read: impl FnOnce(&mut Sink<'_>) -> Result<Reading, malcast_feeds::Error>,
    ) -> Result<Imported, Error> {
        let name = self.name;
        let mut import =
            Import::begin(self.connection, &self.progress).map_err(|fault| fault.of(name))?;
        let (written, reading) = if rayon::current_num_threads() > 1 {
            import.take_alongside(read)
        } else {
            import.take(read)
        };
        let error = match written.map(|()| reading).map_err(|fault| fault.of(name))? {
            Ok(reading) => {
                let source = reading.source.clone();
                match import.finish(reading).map_err(|fault| fault.of(name))? {
                    Some(imported) => return Ok(imported),
                    None => Error::Clash { name: source },
                }
            }
            Err(malcast_feeds::Error::Cancelled(cancelled)) => return Err(cancelled.into()),
            Err(error) => Error::Feed(error),
        };
        self.run("ROLLBACK TO import; RELEASE import")?;
        Err(error)
    }

    /// The name of the source that holds an import now: a later file may have joined it to another.
    pub fn source_of(&self, import: i64) -> Result<String, Error> {
        let select =
            "SELECT source.name FROM source JOIN import ON source = source.id WHERE import.id = ?";
        let name = self
            .connection
            .query_row(select, [import], |row| row.get(0));
        name.map_err(|error| Fault::from(error).of(self.name))
    }

    /// Makes every change last.
    pub fn commit(self) -> Result<(), Error> {
        self.run("COMMIT")
    }

    fn run(&self, statements: &str) -> Result<(), Error> {
        self.connection
            .execute_batch(statements)
            .map_err(|error| Fault::from(error).of(self.name))
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        if !self.connection.is_autocommit() {
            // If this fails, the journal stays, and whoever opens the store next rolls back.
            self.connection.execute_batch("ROLLBACK").ok();
        }
    }
}
