//! Wrappers that are recognised but not opened, so that their stubs name no family.

use memchr::memmem;

use crate::fields::Fields;
use crate::layout::{Pe, ResourceKey};
use crate::{Allowance, Error, Member};

type Outcome = Option<Result<Vec<Member>, Error>>;

/// What .NET's application host holds after the offset of its bundle (`bundle_marker.cpp`).
const BUNDLE_SIGNATURE: &[u8] = b"\x8b\x12\x02\xb9\x6a\x61\x20\x38\x72\x7b\x93\x02\x14\xd7\xa0\x32";

/// The loader's table of offsets is a resource, or before version 5.1.5 is pointed to from the DOS
/// header.
pub(crate) fn inno_setup(file: &[u8], _: &mut Allowance) -> Outcome {
    recognise(file, "an Inno Setup installer", |pe| {
        let table = match file.get(0x30..)?.strip_prefix(b"Inno") {
            Some(pointer) => file.get(Fields(pointer).le32().ok()?..)?,
            None => pe.resource(ResourceKey::RCDATA, ResourceKey::Id(11111))?,
        };
        Some(table.starts_with(b"rDlPtS") || table.starts_with(b"nS5W7dT"))
    })
}

/// The resource and its magic are those of py2exe's `runtime.py`.
pub(crate) fn py2exe(file: &[u8], _: &mut Allowance) -> Outcome {
    recognise(file, "a py2exe program", |pe| {
        let script = pe.resource(ResourceKey::Name("PYTHONSCRIPT"), ResourceKey::Id(1))?;
        Some(script.starts_with(&0x7856_3412_u32.to_le_bytes()))
    })
}

/// The payload of `OnefileBootstrap.c` is a resource or the overlay, plain or under Zstandard.
pub(crate) fn nuitka(file: &[u8], _: &mut Allowance) -> Outcome {
    recognise(file, "a Nuitka onefile program", |pe| {
        let is_compressed = |payload: &[u8]| payload.starts_with(b"KAY\x28\xb5\x2f\xfd");
        let resource = pe
            .resource(ResourceKey::RCDATA, ResourceKey::Id(27))
            .unwrap_or_default();
        Some(is_compressed(pe.overlay()) || is_compressed(resource) || resource.starts_with(b"KAX"))
    })
}

/// A host without a bundle has the signature too, after an offset of zero.
pub(crate) fn dotnet_bundle(file: &[u8], _: &mut Allowance) -> Outcome {
    recognise(file, "a .NET single-file bundle", |pe| {
        let data = pe.section(b".data").filter(|_| !pe.overlay().is_empty())?;
        let before = &data[..memmem::find(data, BUNDLE_SIGNATURE)?];
        let offset = usize::try_from(u64::from_le_bytes(*before.last_chunk()?)).ok()?;
        Some((pe.overlay_start()..file.len()).contains(&offset))
    })
}

fn recognise(file: &[u8], what: &str, has_mark: impl FnOnce(&Pe) -> Option<bool>) -> Outcome {
    has_mark(&Pe::parse(file)?)?.then(|| Err(Error::Unsupported(what.into())))
}
