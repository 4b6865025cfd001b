//! Output files appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::{PoisonError, RwLock};

/// Is read for as long as a temporary file has a name.
static DRAFTING: RwLock<()> = RwLock::new(());

/// Whether a program that ended now would leave a temporary file behind.
pub fn is_drafting() -> bool {
    DRAFTING.try_write().is_err()
}

/// Writes a temporary file beside `path`, and gives it that name once it is whole. A device or a
/// pipe, such as `/dev/stdout`, is written in place; a link is followed.
pub fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let fill = |file: &File| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        write(&mut out)?;
        out.flush()
    };
    match fs::metadata(path) {
        Ok(old) if !old.is_file() => File::create(path).and_then(|file| fill(&file)),
        Ok(old) => {
            fs::canonicalize(path).and_then(|real| replace(&real, Some(old.permissions()), fill))
        }
        Err(_) => replace(path, None, fill),
    }
}

fn replace(
    path: &Path,
    permissions: Option<fs::Permissions>,
    fill: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let _drafting = DRAFTING.read().unwrap_or_else(PoisonError::into_inner);
    // Created as any file is, so that the user's umask decides who may read it.
    let draft = tempfile::Builder::new()
        .prefix(".malcast-")
        .make_in(folder, |name| File::create_new(name))?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    fill(draft.as_file())?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model");
        write_whole(&path, |out| out.write_all(b"old")).unwrap();
        let failed = write_whole(&path, |out| {
            out.write_all(&vec![0; 1 << 20])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert_eq!(failed.unwrap_err().kind(), io::ErrorKind::StorageFull);
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
