//! The tables of a .NET assembly (ECMA-335, II.22): what it refers to, and where its methods are.

use super::{c_string, clipped, compressed, number};
use crate::Imports;
use crate::limits::MAX_IMPORTS;

const MAX_METHODS: u64 = 1 << 20;

const TYPE_REF: usize = 0x01;
const METHOD_DEF: usize = 0x06;
const MEMBER_REF: usize = 0x0a;
const MODULE_REF: usize = 0x1a;
const TYPE_SPEC: usize = 0x1b;
const IMPL_MAP: usize = 0x1c;
const ASSEMBLY_REF: usize = 0x23;

#[derive(Clone, Copy)]
enum Column {
    Fixed(u64),
    Text,
    Guid,
    Blob,
    /// A row of one of these tables; if there are several, the low bits say which.
    Row(&'static [usize]),
}

use Column::{Blob, Fixed, Guid, Row, Text};

/// Stands for a tag that no table has.
const UNUSED: usize = 0x3f;
const TYPE_DEF_OR_REF: Column = Row(&[0x02, 0x01, 0x1b]);
const METHOD_DEF_OR_REF: Column = Row(&[0x06, 0x0a]);
const HAS_CUSTOM_ATTRIBUTE: Column = Row(&[
    0x06, 0x04, 0x01, 0x02, 0x08, 0x09, 0x0a, 0x00, 0x0e, 0x17, 0x14, 0x11, 0x1a, 0x1b, 0x20, 0x23,
    0x26, 0x27, 0x28, 0x2a, 0x2c, 0x2b,
]);

/// The columns of each table up to the last that is read. Tables lie end to end, so all count.
#[rustfmt::skip]
const SCHEMA: [&[Column]; ASSEMBLY_REF + 1] = [
    /* Module */          &[Fixed(2), Text, Guid, Guid, Guid],
    /* TypeRef */         &[Row(&[0x00, MODULE_REF, ASSEMBLY_REF, TYPE_REF]), Text, Text],
    /* TypeDef */         &[Fixed(4), Text, Text, TYPE_DEF_OR_REF, Row(&[0x04]), Row(&[0x06])],
    /* FieldPtr */        &[Row(&[0x04])],
    /* Field */           &[Fixed(2), Text, Blob],
    /* MethodPtr */       &[Row(&[0x06])],
    /* MethodDef */       &[Fixed(4), Fixed(4), Text, Blob, Row(&[0x08])],
    /* ParamPtr */        &[Row(&[0x08])],
    /* Param */           &[Fixed(4), Text],
    /* InterfaceImpl */   &[Row(&[0x02]), TYPE_DEF_OR_REF],
    /* MemberRef */       &[Row(&[0x02, TYPE_REF, MODULE_REF, 0x06, 0x1b]), Text, Blob],
    /* Constant */        &[Fixed(2), Row(&[0x04, 0x08, 0x17]), Blob],
    /* CustomAttribute */ &[HAS_CUSTOM_ATTRIBUTE, Row(&[UNUSED, UNUSED, 0x06, 0x0a, UNUSED]), Blob],
    /* FieldMarshal */    &[Row(&[0x04, 0x08]), Blob],
    /* DeclSecurity */    &[Fixed(2), Row(&[0x02, 0x06, 0x20]), Blob],
    /* ClassLayout */     &[Fixed(6), Row(&[0x02])],
    /* FieldLayout */     &[Fixed(4), Row(&[0x04])],
    /* StandAloneSig */   &[Blob],
    /* EventMap */        &[Row(&[0x02]), Row(&[0x14])],
    /* EventPtr */        &[Row(&[0x14])],
    /* Event */           &[Fixed(2), Text, TYPE_DEF_OR_REF],
    /* PropertyMap */     &[Row(&[0x02]), Row(&[0x17])],
    /* PropertyPtr */     &[Row(&[0x17])],
    /* Property */        &[Fixed(2), Text, Blob],
    /* MethodSemantics */ &[Fixed(2), Row(&[0x06]), Row(&[0x14, 0x17])],
    /* MethodImpl */      &[Row(&[0x02]), METHOD_DEF_OR_REF, METHOD_DEF_OR_REF],
    /* ModuleRef */       &[Text],
    /* TypeSpec */        &[Blob],
    /* ImplMap */         &[Fixed(2), Row(&[0x04, 0x06]), Text, Row(&[MODULE_REF])],
    /* FieldRVA */        &[Fixed(4), Row(&[0x04])],
    /* EncLog */          &[Fixed(8)],
    /* EncMap */          &[Fixed(4)],
    /* Assembly */        &[Fixed(16), Blob, Text, Text],
    /* AssemblyProcessor */ &[Fixed(4)],
    /* AssemblyOS */      &[Fixed(12)],
    /* AssemblyRef */     &[Fixed(12), Blob, Text, Text, Blob],
];

pub(super) struct Tables<'a> {
    data: &'a [u8],
    strings: &'a [u8],
    blobs: &'a [u8],
    heap_flags: u64,
    rows: [u64; 64],
    /// Where each table starts, and the widths of its columns.
    layouts: Vec<(u64, Vec<u64>)>,
}

impl<'a> Tables<'a> {
    /// In the heap flags: four more bytes precede the tables. ConfuserEx sets it to derail readers.
    const EXTRA_DATA: u64 = 0x40;

    pub(super) fn parse(data: &'a [u8], strings: &'a [u8], blobs: &'a [u8]) -> Option<Self> {
        let mut tables = Self {
            data,
            strings,
            blobs,
            heap_flags: number(data, 6, 1)?,
            rows: [0; 64],
            layouts: Vec::new(),
        };
        let present = number(data, 8, 8)?;
        let mut offset = 24;
        for table in (0..64).filter(|table| present >> table & 1 == 1) {
            tables.rows[table] = number(data, offset, 4)?;
            offset += 4;
        }
        if tables.heap_flags & Self::EXTRA_DATA != 0 {
            offset += 4;
        }
        for (table, columns) in SCHEMA.iter().enumerate() {
            let widths: Vec<u64> = columns.iter().map(|&column| tables.width(column)).collect();
            let size = tables.rows[table] * widths.iter().sum::<u64>();
            tables.layouts.push((offset, widths));
            offset += size;
        }
        Some(tables)
    }

    /// Adds `Namespace.Type`, `Namespace.Type::Member`, and native functions under their own names.
    pub(super) fn add_references(&self, imports: &mut Imports) {
        let rows = |table: usize| 1..=self.rows[table].min(MAX_IMPORTS as u64);
        for (assembly, name) in rows(TYPE_REF).map_while(|row| self.type_ref(row)) {
            imports.push(assembly, &name);
        }
        for (assembly, name) in rows(MEMBER_REF).filter_map(|row| self.member_ref(row)) {
            imports.push(assembly, &name);
        }
        for (mut library, function) in rows(IMPL_MAP).filter_map(|row| self.native(row)) {
            if !library.contains(&b'.') {
                library.extend(b".dll");
            }
            imports.push(&library, function);
        }
    }

    /// The relative address of each method that has a body of IL.
    pub(super) fn method_addresses(&self) -> impl Iterator<Item = u64> {
        /// In the flags: the method is native, or the runtime's own.
        const CODE_TYPE: u64 = 3;
        let method = |row| {
            Some((
                self.cell(METHOD_DEF, row, 0)?,
                self.cell(METHOD_DEF, row, 1)?,
            ))
        };
        let methods = (1..=MAX_METHODS).map_while(method);
        methods
            .filter(|it| it.0 != 0 && it.1 & CODE_TYPE == 0)
            .map(|it| it.0)
    }

    fn width(&self, column: Column) -> u64 {
        let is_wide = match column {
            Fixed(width) => return width,
            Text => self.heap_flags & 1 != 0,
            Guid => self.heap_flags & 2 != 0,
            Blob => self.heap_flags & 4 != 0,
            Row(tables) => tables
                .iter()
                .any(|&table| self.rows[table] >= 1 << (16 - tag_bits(tables))),
        };
        if is_wide { 4 } else { 2 }
    }

    /// Rows count from 1.
    fn cell(&self, table: usize, row: u64, column: usize) -> Option<u64> {
        let (start, widths) = &self.layouts[table];
        let index = row
            .checked_sub(1)
            .filter(|&index| index < self.rows[table])?;
        let offset =
            start + index * widths.iter().sum::<u64>() + widths[..column].iter().sum::<u64>();
        number(self.data, offset, widths[column])
    }

    fn text(&self, table: usize, row: u64, column: usize) -> Option<&'a [u8]> {
        Some(c_string(self.strings, self.cell(table, row, column)?))
    }

    /// The row of `target` that a cell points to, if it points into that table.
    fn link(&self, table: usize, row: u64, column: usize, target: usize) -> Option<u64> {
        let Row(tables) = SCHEMA[table][column] else {
            return None;
        };
        let (cell, bits) = (self.cell(table, row, column)?, tag_bits(tables));
        (tables.get((cell % (1 << bits)) as usize) == Some(&target)).then_some(cell >> bits)
    }

    fn type_ref(&self, row: u64) -> Option<(&'a [u8], Vec<u8>)> {
        let assembly = self.link(TYPE_REF, row, 0, ASSEMBLY_REF);
        let assembly = assembly.and_then(|row| self.text(ASSEMBLY_REF, row, 2));
        let name = match (self.text(TYPE_REF, row, 2)?, self.text(TYPE_REF, row, 1)?) {
            ([], name) => name.to_vec(),
            (namespace, name) => [namespace, b".", name].concat(),
        };
        Some((assembly.unwrap_or_default(), name))
    }

    fn member_ref(&self, row: u64) -> Option<(&'a [u8], Vec<u8>)> {
        let generic = || self.generic_type(self.link(MEMBER_REF, row, 0, TYPE_SPEC)?);
        let owner = self.link(MEMBER_REF, row, 0, TYPE_REF).or_else(generic)?;
        let (assembly, owner) = self.type_ref(owner)?;
        Some((
            assembly,
            [&owner[..], b"::", self.text(MEMBER_REF, row, 1)?].concat(),
        ))
    }

    /// The referenced type that a specification instantiates, such as `List` in `List<int>`.
    fn generic_type(&self, row: u64) -> Option<u64> {
        const GENERIC_INSTANCE: u8 = 0x15;
        let blob = clipped(self.blobs, self.cell(TYPE_SPEC, row, 0)?, u64::MAX);
        let [GENERIC_INSTANCE, _, rest @ ..] = compressed(blob)?.1 else {
            return None;
        };
        let (token, _) = compressed(rest)?;
        (token & 3 == TYPE_REF as u64).then_some(token >> 2)
    }

    fn native(&self, row: u64) -> Option<(Vec<u8>, &'a [u8])> {
        let library = self.text(MODULE_REF, self.link(IMPL_MAP, row, 3, MODULE_REF)?, 0)?;
        Some((library.to_vec(), self.text(IMPL_MAP, row, 2)?))
    }
}

fn tag_bits(tables: &[usize]) -> u32 {
    tables.len().next_power_of_two().ilog2()
}
