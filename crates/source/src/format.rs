//! Telling compression and containers from other files, by their first bytes.

use std::io::{self, Read};

use crate::archive::{disc, mail, tar};
use crate::codec::Codec;

/// So many first bytes are enough for [`Format::of`].
pub(crate) const HEAD: u64 = 512;

/// Something that holds other files, and has a signature that no other file has by chance.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Compressed(Codec),
    Zip,
    SevenZip,
    Rar,
    Cab,
    Tar,
    /// With its name.
    Unread(&'static str),
}

/// A file that only a closer look tells from an ordinary sample. No table or feed comes in one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Candidate {
    /// OLE: an installer, an Outlook message or a document.
    Compound,
    Disc,
    Mail,
}

/// Containers that are not read: a name, and the offset and bytes of a signature.
const UNREAD: [(&str, usize, &[u8]); 27] = [
    ("ACE", 7, b"**ACE**"),
    ("ALZ", 0, b"ALZ\x01"),
    ("CaRT under a private key", 0, &PRIVATE_CART),
    ("compress (.Z)", 0, b"\x1f\x9d\x90"),
    ("cpio", 0, b"070701"),
    ("DAA", 0, b"DAA\0\0\0\0\0"),
    ("Debian package", 0, b"!<arch>\ndebian-binary"),
    ("EGG", 0, b"EGGA\0\x01"),
    ("exFAT image", 3, b"EXFAT   "),
    ("FAT image", 54, b"FAT12   "),
    ("FAT image", 54, b"FAT16   "),
    ("FAT image", 82, b"FAT32   "),
    ("InstallShield cabinet", 0, b"ISc("),
    ("LZ4", 0, b"\x04\x22\x4d\x18"),
    ("lzip", 0, b"LZIP\x01"),
    ("NTFS image", 3, b"NTFS    "),
    ("QCOW", 0, b"QFI\xfb"),
    ("RPM", 0, b"\xed\xab\xee\xdb"),
    ("SquashFS", 0, b"hsqs"),
    ("SZDD", 0, b"SZDD\x88\xf0\x27\x33"),
    ("TNEF", 0, b"\x78\x9f\x3e\x22"),
    ("VHD", 0, b"conectix\0"),
    ("VHDX", 0, b"vhdxfile"),
    ("VMDK", 0, b"KDMV"),
    ("WIM", 0, b"MSWIM\0\0\0"),
    ("XAR", 0, b"xar!\0"),
    ("ZPAQ", 0, b"7kSt\xa0\x31\x83\xd3"),
];
/// Its header has zeros in place of the key.
const PRIVATE_CART: [u8; 30] = *b"CART\x01\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";

impl Format {
    pub(crate) fn of(head: &[u8]) -> Option<Self> {
        // A tar starts with a name, which may look like any signature.
        if tar::starts_with_sound_header(head) {
            return Some(Self::Tar);
        }
        Some(match head {
            [0x1f, 0x8b, 8, 0..0x20, ..] => Self::Compressed(Codec::Gzip),
            // The second form is a skippable frame, with which `pzstd` starts.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50, 0x2a, 0x4d, 0x18, ..] => {
                Self::Compressed(Codec::Zstd)
            }
            // After the block size comes the mark of a block, or of the end.
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, 0x59, ..]
            | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72, 0x45, ..] => {
                Self::Compressed(Codec::Bzip2)
            }
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Self::Compressed(Codec::Xz),
            [b'C', b'A', b'R', b'T', 1, 0, ..] if !head.starts_with(&PRIVATE_CART) => {
                Self::Compressed(Codec::Cart)
            }
            // The last form starts the first volume of a split zip.
            [b'P', b'K', 3, 4, ..]
            | [b'P', b'K', 5, 6, ..]
            | [b'P', b'K', 7, 8, b'P', b'K', ..] => Self::Zip,
            [b'7', b'z', 0xbc, 0xaf, 0x27, 0x1c, ..] => Self::SevenZip,
            [b'R', b'a', b'r', b'!', 0x1a, 7, ..] => Self::Rar,
            [b'M', b'S', b'C', b'F', 0, 0, 0, 0, ..] => Self::Cab,
            _ if matches!(head.get(257..265), Some(b"ustar\x0000" | b"ustar  \0")) => Self::Tar,
            _ => Self::Unread(unread(head)?),
        })
    }
}

fn unread(head: &[u8]) -> Option<&'static str> {
    let has = |at: usize, mark: &[u8]| head.get(at..).is_some_and(|rest| rest.starts_with(mark));
    let name = match head {
        // An executable's header has room for any of the signatures that do not come first.
        [b'M', b'Z', ..] | [0x7f, b'E', b'L', b'F', ..] => return None,
        // The sizes of the main header and of its fixed part, and its type.
        [0x60, 0xea, _, 0..=10, 30..=46, _, _, _, _, _, 2, ..] => "ARJ",
        [_, _, b'-', b'l', b'h' | b'z', _, b'-', ..] if matches!(head.get(20), Some(0..=3)) => {
            "LZH"
        }
        _ => UNREAD.iter().find(|&&(_, at, mark)| has(at, mark))?.0,
    };
    // Text may spell a signature, but holds no such byte.
    head.iter().any(|&byte| byte < b'\t').then_some(name)
}

impl Candidate {
    pub(crate) fn of(head: &[u8]) -> Option<Self> {
        if head.starts_with(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1") {
            Some(Self::Compound)
        } else if disc::may_start(head) {
            Some(Self::Disc)
        } else {
            mail::may_start(head).then_some(Self::Mail)
        }
    }
}

/// Whether a file with these first bytes (512, if it has them) may have members.
pub fn starts_like_archive(head: &[u8]) -> bool {
    has_signature(head) || Candidate::of(&head[..head.len().min(HEAD as usize)]).is_some()
}

/// Whether these first bytes show for certain that a file is compressed or an archive.
pub fn has_signature(head: &[u8]) -> bool {
    Format::of(&head[..head.len().min(HEAD as usize)]).is_some()
}

/// Reads the bytes that [`Format::of`] looks at.
pub(crate) fn head(reader: &mut dyn Read) -> io::Result<Vec<u8>> {
    first_bytes(reader, HEAD)
}

/// Reads `count` bytes, or all if there are fewer.
pub(crate) fn first_bytes(reader: &mut dyn Read, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(HEAD as usize);
    reader.take(count).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Whether the last part of `name` ends in one of `extensions`, in any case.
pub(crate) fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, found)| extensions.iter().any(|one| one.eq_ignore_ascii_case(found)))
}
