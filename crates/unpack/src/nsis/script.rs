//! The files that a compiled script installs. The layout is that of NSIS's `fileform.h`.

use std::collections::BTreeMap;

use crate::Error;
use crate::fields::Fields;

const MAX_INSTRUCTIONS: usize = 1 << 20;
const MAX_FILES: usize = 1 << 16;
/// Longer paths are cut, as Windows would refuse them.
const MAX_PATH: usize = 260;

const INSTRUCTION_BYTES: usize = 28;
const CREATE_DIRECTORY: usize = 11;
const EXTRACT_FILE: usize = 20;
const ASSIGN: usize = 25;

/// The variables that follow `$0` to `$9` and `$R0` to `$R9`.
const VARIABLES: [&str; 12] = [
    "CMDLINE",
    "INSTDIR",
    "OUTDIR",
    "EXEDIR",
    "LANGUAGE",
    "TEMP",
    "PLUGINSDIR",
    "EXEPATH",
    "EXEFILE",
    "HWNDPARENT",
    "_CLICK",
    "_OUTDIR",
];
/// The number of `$_OUTDIR`, in which `File /r` saves the output folder.
const SAVED_FOLDER: usize = 31;

/// The path of each file, by its offset in the data. Equal files are stored once, and get the
/// first of their paths.
pub(super) fn files(script: &[u8], is_64_bit: bool) -> Result<BTreeMap<usize, String>, Error> {
    let offset_bytes = if is_64_bit { 8 } else { 4 };
    let table = |index: usize| {
        let at = 4 + index * (offset_bytes + 4);
        let count = Fields::at(script, at + offset_bytes)?.le32()?;
        Ok::<_, Error>((Fields::at(script, Fields::at(script, at)?.le32()?)?, count))
    };
    let (mut instructions, count) = table(2)?;
    if count > MAX_INSTRUCTIONS {
        return Err(Error::OverLimit);
    }
    let strings = Strings::new(table(3)?.0.0);
    let mut files = BTreeMap::new();
    let (mut folder, mut saved_folder) = (String::from("$INSTDIR"), String::new());
    for _ in 0..count {
        let mut fields = Fields(instructions.bytes(INSTRUCTION_BYTES)?);
        match [
            fields.le32()?,
            fields.le32()?,
            fields.le32()?,
            fields.le32()?,
        ] {
            [CREATE_DIRECTORY, path, is_output, _] if is_output != 0 => {
                let path = strings.path(path);
                let known = [("$OUTDIR", &folder), ("$_OUTDIR", &saved_folder)];
                let expanded = known.iter().find_map(|(variable, value)| {
                    Some(format!("{value}{}", path.strip_prefix(variable)?))
                });
                folder = expanded.unwrap_or(path);
                folder.truncate(folder.floor_char_boundary(MAX_PATH));
            }
            [ASSIGN, SAVED_FOLDER, ..] => saved_folder.clone_from(&folder),
            [EXTRACT_FILE, _, name, offset] => {
                files
                    .entry(offset)
                    .or_insert_with(|| full_path(&folder, strings.path(name)));
            }
            _ => {}
        }
        if files.len() > MAX_FILES {
            return Err(Error::OverLimit);
        }
    }
    Ok(files)
}

/// Paths are given from the installation folder where they lie in it.
fn full_path(folder: &str, name: String) -> String {
    let is_absolute = name.starts_with(['$', '/']) || name.contains(':');
    let path = if is_absolute {
        name
    } else {
        format!("{folder}/{name}")
    };
    path.strip_prefix("$INSTDIR/").unwrap_or(&path).to_owned()
}

#[derive(Clone, Copy)]
enum Encoding {
    Ansi2,
    Ansi3,
    /// That of NSIS 3, or of the Unicode fork of NSIS 2. Their escapes do not collide.
    Unicode,
}

enum Escape {
    Literal,
    Variable,
    ShellFolder,
    Translation,
}

struct Strings<'a>(&'a [u8], Encoding);

impl<'a> Strings<'a> {
    /// The first string is empty, and every script has one that starts with a variable.
    fn new(table: &'a [u8]) -> Self {
        let encoding = if table.starts_with(&[0, 0]) {
            Encoding::Unicode
        } else if table
            .windows(4)
            .any(|bytes| matches!(bytes, [0, 3, 0x80..=0xff, 0x80]))
        {
            Encoding::Ansi3
        } else {
            Encoding::Ansi2
        };
        Self(table, encoding)
    }

    fn escape(&self, unit: u16) -> Option<Escape> {
        use Encoding::{Ansi2, Ansi3, Unicode};
        Some(match (self.1, unit) {
            (Ansi2, 252) | (Ansi3 | Unicode, 4) | (Unicode, 0xe000) => Escape::Literal,
            (Ansi2, 253) | (Ansi3 | Unicode, 3) | (Unicode, 0xe001) => Escape::Variable,
            (Ansi2, 254) | (Ansi3 | Unicode, 2) | (Unicode, 0xe002) => Escape::ShellFolder,
            (Ansi2, 255) | (Ansi3 | Unicode, 1) | (Unicode, 0xe003) => Escape::Translation,
            _ => return None,
        })
    }

    /// ANSI text is read as Latin-1, since its code page is not recorded.
    fn path(&self, index: usize) -> String {
        let width = if matches!(self.1, Encoding::Unicode) {
            2
        } else {
            1
        };
        let mut fields = Fields(
            self.0
                .get(index.saturating_mul(width)..)
                .unwrap_or_default(),
        );
        let mut next = |width: usize| match fields.bytes(width) {
            Ok(&[low]) => u16::from(low),
            Ok(&[low, high]) => u16::from_le_bytes([low, high]),
            _ => 0,
        };
        let mut units = Vec::new();
        while units.len() < MAX_PATH
            && let unit @ 1.. = next(width)
        {
            match self.escape(unit) {
                None => units.push(unit),
                Some(Escape::Literal) => units.push(next(width)),
                Some(escape) => {
                    let code = next(2);
                    let number = match unit {
                        0xe000.. => code & 0x7fff,
                        _ => code & 0x7f | (code & 0x7f00) >> 1,
                    };
                    let name = match escape {
                        Escape::Variable => variable(number.into()),
                        Escape::ShellFolder => format!("$SHELL{}", code & 0xff),
                        _ => format!("$(LSTR_{number})"),
                    };
                    units.extend(name.encode_utf16());
                }
            }
        }
        String::from_utf16_lossy(&units).replace('\\', "/")
    }
}

fn variable(number: usize) -> String {
    match number {
        ..10 => format!("${number}"),
        10..20 => format!("$R{}", number - 10),
        20..32 => format!("${}", VARIABLES[number - 20]),
        _ => format!("$_{}_", number - 32),
    }
}
