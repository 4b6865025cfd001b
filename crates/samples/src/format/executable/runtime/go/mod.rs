//! Go programs. Their own functions are those of the package `main` and of the modules that were
//! built from local source; the standard library and downloaded modules are the runtime.

mod strings;
mod table;

use memchr::memmem;

use super::{Own, Runtime};
use crate::format::executable::code::Reference;
use crate::format::executable::{Image, clipped};
use crate::limits::MAX_CODE_BYTES;
use strings::Strings;
use table::{Function, Table};

/// No Go program is smaller.
const FEWEST_BYTES: usize = 256 << 10;
/// The list of modules follows these bytes (`cmd/go/internal/modload`).
const MODULES_START: &[u8] =
    b"\x30\x77\xaf\x0c\x92\x74\x08\x02\x41\xe1\xc1\x07\xe6\xd6\x18\xe6path\t";
const MAX_MODULES_BYTES: u64 = 1 << 16;
const MAX_OWN_MODULES: usize = 16;

pub(super) fn find<'a>(image: &Image<'a>) -> Option<Runtime<'a>> {
    let size: usize = image.loaded().map(<[u8]>::len).sum();
    let table = (size >= FEWEST_BYTES).then(|| Table::find(image))??;
    let functions = table.functions();
    let is_own = own_functions(image, &functions);

    let (mut own, mut budget) = (Own::default(), size.min(MAX_CODE_BYTES));
    let mut strings = Strings::new(image, table.pointer);
    for function in functions.iter().filter(|function| is_own(function)) {
        let code = clipped(
            image.at(function.address),
            0,
            function.size.min(budget as u64),
        );
        budget -= code.len();
        let references = image
            .processor
            .map(|it| it.references(code, function.address));
        let references = references.unwrap_or_default();
        let callee = |reference: &Reference| {
            let Reference::Call(address) = reference else {
                return None;
            };
            let callee = &functions[functions
                .binary_search_by_key(address, |it| it.address)
                .ok()?];
            // The compiler adds the calls into `runtime`.
            (!is_own(callee) && !callee.name.starts_with(b"runtime.")).then_some(callee.name)
        };
        own.calls.extend(references.iter().filter_map(callee));
        strings.add(&references);
        own.functions.push(code);
        own.strings
            .extend(Some(function.name).filter(|name| !is_in_every_program(name)));
    }
    own.strings.append(&mut strings.found);
    Some(Runtime {
        name: "go",
        own: Some(own).filter(|own| !own.functions.is_empty()),
    })
}

fn is_in_every_program(name: &[u8]) -> bool {
    [b"main.main", b"main.init"]
        .iter()
        .any(|it| name.starts_with(*it))
}

/// Where names are scrambled, `main` is known by its place: the linker puts it last.
fn own_functions<'a>(
    image: &Image<'a>,
    functions: &[Function<'_>],
) -> impl Fn(&Function<'_>) -> bool + use<'a> {
    let mut packages = local_modules(image);
    packages.push(b"main");
    let is_named = move |function: &Function<'_>| {
        let mut rests = packages
            .iter()
            .filter_map(|it| function.name.strip_prefix(*it));
        rests.any(|rest| matches!(rest, [b'.' | b'/', ..]))
    };
    let last_unit = functions.last().and_then(|it| it.unit);
    let last_unit = last_unit.filter(|_| !functions.iter().any(&is_named));
    move |function| is_named(function) || last_unit.is_some() && function.unit == last_unit
}

/// The paths of the main module and of those without a version, as the build information has them.
fn local_modules<'a>(image: &Image<'a>) -> Vec<&'a [u8]> {
    let list = image.loaded().find_map(|data| {
        let start = memmem::find(data, MODULES_START)?;
        Some(clipped(data, start as u64, MAX_MODULES_BYTES))
    });
    let local = |line: &'a [u8]| {
        let mut fields = line.split(|&byte| byte == b'\t');
        let (role, path, version) = (fields.next()?, fields.next()?, fields.next()?);
        (role == b"mod" || role == b"dep" && version == b"(devel)").then_some(path)
    };
    let lines = list.unwrap_or_default().split(|&byte| byte == b'\n');
    lines.filter_map(local).take(MAX_OWN_MODULES).collect()
}
