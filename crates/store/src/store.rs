//! The file: opening it, locking it, and checking its version.

use std::io::Read;
use std::path::Path;
use std::time::{Duration, Instant};

use malcast_progress::Progress;
use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior};

use crate::error::{Fault, NOT_A_STORE, TEMPORARY};
use crate::{Error, Writer, migration};

/// `MCST`, in SQLite's header.
const APPLICATION_ID: i32 = 0x4d43_5354;
const VERSION: i32 = 2;
/// How long to wait for another program that is using the store.
const LOCK_TIMEOUT: Duration = Duration::from_secs(3600);

/// An open store.
#[derive(Debug)]
pub struct Store {
    connection: Connection,
    pub(crate) name: String,
}

impl Store {
    /// Opens the store at `path`, making it and its folder if need be.
    pub fn create(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder)
                .map_err(|cause| Fault::Other(cause.to_string()).of(&name))?;
        }
        // Joined to `.`, no name is one of SQLite's special ones, such as `:memory:`.
        Self::connect(
            &Path::new(".").join(path),
            name,
            OpenFlags::SQLITE_OPEN_CREATE,
        )
    }

    /// Opens a store that exists.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        if !path.exists() {
            return Err(Fault::Other(
                "there is no store here; fill one with `malcast ingest`, or name one with --db"
                    .into(),
            )
            .of(&name));
        }
        Self::connect(&Path::new(".").join(path), name, OpenFlags::empty())
    }

    /// Whether the file at `path` is marked as a store.
    pub fn is_at(path: &Path) -> bool {
        // SQLite's header has the application's id at byte 68.
        let mut header = [0; 72];
        path.is_file()
            && std::fs::File::open(path).is_ok_and(|mut file| file.read_exact(&mut header).is_ok())
            && header.starts_with(b"SQLite format 3\0")
            && header.ends_with(&APPLICATION_ID.to_be_bytes())
    }

    /// A store in a temporary file, which is gone when this is dropped.
    pub fn temporary() -> Result<Self, Error> {
        Self::connect(
            Path::new(""),
            TEMPORARY.into(),
            OpenFlags::SQLITE_OPEN_CREATE,
        )
    }

    fn connect(path: &Path, name: String, flags: OpenFlags) -> Result<Self, Error> {
        let connect = || {
            let connection = Connection::open_with_flags(
                path,
                flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
            )?;
            connection.set_prepared_statement_cache_capacity(64);
            connection.busy_timeout(Duration::from_millis(100))?;
            connection.pragma_update(None, "page_size", 16 << 10)?;
            if name != TEMPORARY {
                // Or a savepoint's journal goes to the temporary folder, and SQLite does not say
                // which of the two disks is full.
                connection.pragma_update(None, "temp_store", "memory")?;
            }
            Ok(connection)
        };
        let connection = connect().map_err(|error| Fault::Sqlite(error).of(&name))?;
        Ok(Self { connection, name })
    }

    /// Waits for its turn, and begins to write. Nothing lasts until [`Writer::commit`], not even
    /// the migration of a store of format 1.
    pub fn write(&mut self, progress: &Progress) -> Result<Writer<'_>, Error> {
        let mut start = || {
            let connection = &mut self.connection;
            let contents = in_turn(progress, || lock(connection))?;
            if contents == Contents::Nothing {
                migration::create(connection)?;
                connection.pragma_update(None, "application_id", APPLICATION_ID)?;
            }
            if contents != Contents::Current {
                migration::migrate(connection)?;
                connection.pragma_update(None, "user_version", VERSION)?;
            }
            // Or what `forget` removes could still be read from the file's free pages.
            connection.pragma_update(None, "secure_delete", true)?;
            Ok(connection.pragma_update(None, "cache_size", -(64 << 10))?)
        };
        let begun: Result<(), Fault> = start();
        let writer = Writer::new(&mut self.connection, &self.name, progress);
        begun.map(|()| writer).map_err(|fault| fault.of(&self.name))
    }

    /// Runs `job` on one unchanging view of the store.
    pub(crate) fn read<T>(
        &self,
        progress: &Progress,
        job: impl FnOnce(&Connection) -> Result<T, Fault>,
    ) -> Result<T, Error> {
        let read = || {
            let _view =
                Transaction::new_unchecked(&self.connection, TransactionBehavior::Deferred)?;
            match in_turn(progress, || contents(&self.connection))? {
                Contents::Nothing => Err(Fault::Other(
                    "the store is empty; fill it with `malcast ingest`".into(),
                )),
                Contents::Format1 => {
                    migration::present_as_current(&self.connection)?;
                    job(&self.connection)
                }
                Contents::Current => job(&self.connection),
            }
        };
        read().map_err(|fault| fault.of(&self.name))
    }
}

#[derive(PartialEq, Eq)]
enum Contents {
    Nothing,
    Format1,
    Current,
}

fn lock(connection: &Connection) -> Result<Contents, Fault> {
    connection.execute_batch("BEGIN EXCLUSIVE")?;
    contents(connection)
}

fn contents(connection: &Connection) -> Result<Contents, Fault> {
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    match (pragma("application_id")?, pragma("user_version")?) {
        (APPLICATION_ID, 1) => Ok(Contents::Format1),
        (APPLICATION_ID, VERSION) => Ok(Contents::Current),
        (APPLICATION_ID, version) => Err(Fault::Other(format!(
            "the store has format {version}, and this malcast reads up to {VERSION}; upgrade malcast"
        ))),
        (0, 0) if pragma("schema_version")? == 0 => Ok(Contents::Nothing),
        _ => Err(Fault::Other(NOT_A_STORE.into())),
    }
}

/// Tries again while the store is locked, in short waits so that Ctrl-C is heard.
fn in_turn(
    progress: &Progress,
    mut attempt: impl FnMut() -> Result<Contents, Fault>,
) -> Result<Contents, Fault> {
    let (started, mut is_reported) = (Instant::now(), false);
    loop {
        match attempt() {
            Err(Fault::Sqlite(error))
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) =>
            {
                progress.check()?
            }
            other => return other,
        }
        if started.elapsed() > LOCK_TIMEOUT {
            return Err(Fault::Other(
                "another program has locked the store for an hour; close it, and run this again"
                    .into(),
            ));
        }
        if !std::mem::replace(&mut is_reported, true) {
            progress.stage("waiting for the store", 0);
        }
    }
}
