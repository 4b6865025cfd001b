//! Python programs frozen by PyInstaller 2.1 to 6.
//!
//! Nothing in the archive marks a module as the program's own. One is taken to be so if the entry
//! scripts reach it by name without passing through a library, so that whatever only libraries
//! import is left out without being listed.

mod archive;
mod marshal;
mod outline;
mod stock;

use std::collections::{BTreeMap, HashSet};

use memchr::memmem;

use self::archive::{Archive, Entry, Kind};
use self::marshal::Version;
use self::outline::outline;
use crate::{Allowance, Error, Member, layout};

/// What every bootloader sets, and the function that it loads code with.
const BOOTLOADER_MARKS: [&str; 2] = ["_MEIPASS", "PyMarshal_ReadObjectFromString"];
/// A longer line is not taken for a name or a path.
const MAX_MENTION_BYTES: usize = 260;
const MAX_MENTIONS: usize = 1 << 20;
/// How many imports may lie between a script and a package of its own.
const MAX_IMPORT_DEPTH: usize = 16;

pub(crate) fn open(file: &[u8], allowance: &mut Allowance) -> Option<Result<Vec<Member>, Error>> {
    match Archive::find(file) {
        Some(archive) => Some(members(&archive, allowance)),
        None => is_bootloader(file).then(|| Err(Error::damaged("its archive has no end"))),
    }
}

/// Only a file with an overlay is searched, which few are.
fn is_bootloader(file: &[u8]) -> bool {
    let is_there = |start, mark: &str| memmem::find(&file[..start], mark.as_bytes()).is_some();
    layout::appended_data(file, "pydata").is_some_and(|data| {
        data.end < file.len()
            && BOOTLOADER_MARKS
                .iter()
                .all(|mark| is_there(data.start, mark))
    })
}

fn members(archive: &Archive, allowance: &mut Allowance) -> Result<Vec<Member>, Error> {
    let (entries, version) = (archive.entries()?, archive.version);
    let of_kind = |kind| entries.iter().filter(move |entry| entry.kind == kind);
    let mut program = Program {
        version,
        members: Vec::new(),
        mentions: HashSet::new(),
    };

    let mut scripts: Vec<_> = of_kind(Kind::Script).collect();
    // The last script is the program's, whatever it is called.
    let main = scripts
        .pop()
        .ok_or_else(|| Error::damaged("it has no script"))?;
    scripts.retain(|script| !stock::is_script(&script.name));
    for script in scripts.into_iter().chain([main]) {
        let bytes = program.text(script, allowance)?;
        program.members.push(Member {
            name: format!("{}.py", script.name),
            bytes,
        });
    }

    let pyz = of_kind(Kind::Pyz)
        .next()
        .map(|entry| entry.read(allowance))
        .transpose()?;
    let modules = pyz
        .as_deref()
        .map(|pyz| archive::modules(pyz, version, allowance));
    let modules = if_readable(modules.transpose())?
        .flatten()
        .unwrap_or_default();
    // With `noarchive`, modules are `.pyc` files of the outer archive.
    let (compiled, files): (Vec<_>, Vec<_>) =
        of_kind(Kind::File).partition(|file| file.name.ends_with(".pyc"));
    let mut packages = BTreeMap::<&str, Vec<&Entry>>::new();
    for module in modules.iter().chain(compiled) {
        packages
            .entry(top_level(&module.name))
            .or_default()
            .push(module);
    }

    let libraries = program.add_own_packages(packages, allowance)?;
    for file in files {
        if program.owns(&file.name, &libraries) {
            let bytes = file.read(allowance)?.into_owned();
            program.members.push(Member {
                name: file.name.clone(),
                bytes,
            });
        }
    }
    Ok(program.members)
}

/// Modules may be encrypted while the scripts are not, so damage to them is passed over.
fn if_readable<T>(outcome: Result<T, Error>) -> Result<Option<T>, Error> {
    match outcome {
        Err(Error::OverLimit) => Err(Error::OverLimit),
        other => Ok(other.ok()),
    }
}

fn top_level(name: &str) -> &str {
    name.split(['.', '/']).next().unwrap_or_default()
}

/// The path of a module's source, without an ending or `__init__`.
fn module_path(module: &Entry) -> String {
    match module.kind {
        Kind::Module => module.name.replace('.', "/"),
        _ => module
            .name
            .trim_end_matches(".pyc")
            .trim_end_matches("/__init__")
            .to_owned(),
    }
}

struct Program {
    version: Version,
    members: Vec<Member>,
    /// The modules and files that the members may name, each up to its first dot.
    mentions: HashSet<String>,
}

impl Program {
    /// The marshalled code of a script or module, or before PyInstaller 3.2 a script's source.
    fn code(&self, entry: &Entry, allowance: &mut Allowance) -> Result<Vec<u8>, Error> {
        let mut code = entry.read(allowance)?.into_owned();
        let header = match (entry.kind, self.version) {
            (Kind::Script | Kind::Module, _) => 0,
            (_, Version(..3, _) | Version(3, ..3)) => 8,
            (_, Version(3, 3..7)) => 12,
            _ => 16,
        };
        code.drain(..header.min(code.len()));
        Ok(code)
    }

    /// A script or module as text. Notes what it mentions.
    fn text(&mut self, entry: &Entry, allowance: &mut Allowance) -> Result<Vec<u8>, Error> {
        let code = self.code(entry, allowance)?;
        let source = code.strip_suffix(&[0]).unwrap_or(&code);
        let is_source = entry.kind == Kind::Script && !source.contains(&0);
        let text = if is_source {
            source.to_vec()
        } else {
            outline(&code, self.version, allowance)?
        };
        let separators: &[u8] = if is_source {
            b"\n/\\\r\t \"',;("
        } else {
            b"\n/\\"
        };
        let words = text.split(|byte| separators.contains(byte));
        let words = words.filter(|word| (1..=MAX_MENTION_BYTES).contains(&word.len()));
        let mut count = 0;
        for word in words
            .take(MAX_MENTIONS)
            .filter_map(|word| str::from_utf8(word).ok())
        {
            count += 1;
            if self.mentions.len() < MAX_MENTIONS {
                self.mentions.insert(top_level(word).to_owned());
            }
        }
        allowance.spend(count * marshal::OBJECT_COST)?;
        Ok(text)
    }

    /// Adds the modules of the program's own packages, and returns the names of the others.
    fn add_own_packages<'a>(
        &mut self,
        mut packages: BTreeMap<&'a str, Vec<&Entry>>,
        allowance: &mut Allowance,
    ) -> Result<HashSet<&'a str>, Error> {
        let mut libraries: HashSet<_> = packages.keys().copied().collect();
        packages.retain(|name, _| !stock::is_module(name, self.version));
        let scripts = self.members.len();
        for _ in 0..MAX_IMPORT_DEPTH {
            let reached = packages.extract_if(.., |name, _| self.mentions.contains(*name));
            for (name, modules) in reached.collect::<Vec<_>>() {
                if self.states_version(name, &modules, allowance)? {
                    continue;
                }
                libraries.remove(name);
                for module in modules {
                    let bytes = if_readable(self.text(module, allowance))?.unwrap_or_default();
                    if !bytes.is_empty() {
                        self.members.push(Member {
                            name: module_path(module) + ".py",
                            bytes,
                        });
                    }
                }
            }
        }
        self.members[scripts..].sort_by(|a, b| a.name.cmp(&b.name));
        Ok(libraries)
    }

    /// A package of several modules that has a `__version__` is taken for a published library.
    fn states_version(
        &self,
        package: &str,
        modules: &[&Entry],
        allowance: &mut Allowance,
    ) -> Result<bool, Error> {
        let Some(root) = modules.iter().find(|module| module_path(module) == package) else {
            return Ok(false);
        };
        let code = if_readable(self.code(root, allowance))?.unwrap_or_default();
        Ok(modules.len() > 1 && memchr::memmem::find(&code, b"__version__").is_some())
    }

    /// PyInstaller collects the shared libraries that anything in the archive needs, so one is the
    /// program's own only if the program names it.
    fn owns(&self, path: &str, libraries: &HashSet<&str>) -> bool {
        let is_stock = match path.split_once('/') {
            Some((folder, _)) => stock::is_folder(folder) || libraries.contains(folder),
            None => stock::is_file(path),
        };
        let name = path.rsplit('/').next().unwrap_or_default();
        let is_shared_library = (name.to_ascii_lowercase().split('.').skip(1))
            .any(|ending| matches!(ending, "dll" | "pyd" | "so" | "dylib"));
        let stem = top_level(name);
        let is_named = self.mentions.contains(stem) && !stock::is_module(stem, self.version);
        !is_stock && (!is_shared_library || is_named)
    }
}
