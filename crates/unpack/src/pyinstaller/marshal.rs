//! The `marshal` format of Python 2.7 to 3.14, as far as names and constants need it.

use std::ops::Index;

use crate::fields::Fields;
use crate::{Allowance, Error};

const MAX_DEPTH: usize = 200;
const MAX_OBJECTS: usize = 1 << 21;
/// About the memory that one object takes, which is charged to the allowance.
pub(super) const OBJECT_COST: usize = 64;
/// Set in a type code if the object is referred to later.
const REFERRED_TO: u8 = 0x80;

/// Python's major and minor version.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Version(pub(super) usize, pub(super) usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ObjectId(usize);

pub(super) enum Object<'a> {
    /// Text or bytes, which Python 2 does not tell apart.
    String(&'a [u8]),
    Integer(i128),
    /// The 15-bit digits of a larger integer.
    Digits(&'a [u8]),
    /// Any collection. A dictionary is one of pairs.
    Items(Vec<ObjectId>),
    Code(Box<Code>),
    Other,
}

pub(super) struct Code {
    pub(super) name: ObjectId,
    pub(super) first_line: usize,
    pub(super) constants: ObjectId,
    /// The collections of its global, attribute and variable names.
    pub(super) names: Vec<ObjectId>,
}

/// The objects of one stream. They may refer to one another many times, and in cycles.
pub(super) struct Objects<'a>(Vec<Object<'a>>);

impl<'a> Index<ObjectId> for Objects<'a> {
    type Output = Object<'a>;

    fn index(&self, id: ObjectId) -> &Object<'a> {
        &self.0[id.0]
    }
}

impl<'a> Objects<'a> {
    pub(super) const ROOT: ObjectId = ObjectId(0);

    pub(super) fn parse(
        bytes: &'a [u8],
        version: Version,
        allowance: &mut Allowance,
    ) -> Result<Self, Error> {
        let mut parser = Parser {
            fields: Fields(bytes),
            version,
            objects: Vec::new(),
            referred_to: Vec::new(),
            count: 0,
        };
        let root = parser.object(0);
        allowance.spend(parser.count * OBJECT_COST)?;
        root.map(|_| Self(parser.objects))
    }

    /// Empty for an object of another type.
    pub(super) fn items(&self, id: ObjectId) -> &[ObjectId] {
        if let Object::Items(items) = &self[id] {
            items
        } else {
            &[]
        }
    }

    /// Empty for an object of another type.
    pub(super) fn string(&self, id: ObjectId) -> &'a [u8] {
        if let Object::String(string) = self[id] {
            string
        } else {
            &[]
        }
    }
}

struct Parser<'a> {
    fields: Fields<'a>,
    version: Version,
    objects: Vec<Object<'a>>,
    referred_to: Vec<ObjectId>,
    /// Of objects and of references to them.
    count: usize,
}

impl<'a> Parser<'a> {
    fn object(&mut self, depth: usize) -> Result<ObjectId, Error> {
        self.count += 1;
        if self.count > MAX_OBJECTS {
            return Err(Error::OverLimit);
        }
        if depth > MAX_DEPTH {
            return Err(Error::damaged("Python objects are nested too deeply"));
        }
        let code = self.fields.byte()?;
        let kind = code & !REFERRED_TO;
        if matches!(kind, b'r' | b'R') {
            let target = self.referred_to.get(self.fields.le32()?).copied();
            return target.ok_or_else(|| Error::damaged("a reference to no Python object"));
        }
        let id = self.add(Object::Other);
        if code & REFERRED_TO != 0 || (kind == b't' && self.version.0 == 2) {
            self.referred_to.push(id);
        }
        self.objects[id.0] = self.content(kind, depth + 1)?;
        Ok(id)
    }

    fn add(&mut self, object: Object<'a>) -> ObjectId {
        self.objects.push(object);
        ObjectId(self.objects.len() - 1)
    }

    fn content(&mut self, kind: u8, depth: usize) -> Result<Object<'a>, Error> {
        let length = match kind {
            b's' | b't' | b'u' | b'a' | b'A' | b'(' | b'[' | b'<' | b'>' => self.fields.le32()?,
            b'z' | b'Z' | b')' | b'f' | b'x' => self.fields.byte()?.into(),
            b'g' => 8,
            b'y' => 16,
            b':' => 3,
            _ => 0,
        };
        Ok(match kind {
            b's' | b't' | b'u' | b'a' | b'A' | b'z' | b'Z' => {
                Object::String(self.fields.bytes(length)?)
            }
            b'(' | b')' | b'[' | b'<' | b'>' | b':' => Object::Items(self.several(length, depth)?),
            b'i' => Object::Integer(i32::from_le_bytes(self.fields.array()?).into()),
            b'I' => Object::Integer(i64::from_le_bytes(self.fields.array()?).into()),
            b'l' => self.long()?,
            b'c' => Object::Code(Box::new(self.code(depth)?)),
            b'{' => {
                let mut pairs = Vec::new();
                while !self.fields.0.starts_with(b"0") {
                    let pair = Object::Items(self.several(2, depth)?);
                    pairs.push(self.add(pair));
                }
                self.fields.byte()?;
                Object::Items(pairs)
            }
            b'x' => {
                self.fields.bytes(length)?;
                self.content(b'f', depth)?
            }
            b'N' | b'F' | b'T' | b'S' | b'.' | b'f' | b'g' | b'y' => {
                self.fields.bytes(length)?;
                Object::Other
            }
            _ => return Err(Error::damaged("a Python object of an unknown type")),
        })
    }

    fn several(&mut self, count: usize, depth: usize) -> Result<Vec<ObjectId>, Error> {
        (0..count).map(|_| self.object(depth)).collect()
    }

    fn long(&mut self) -> Result<Object<'a>, Error> {
        let signed_count = i32::from_le_bytes(self.fields.array()?);
        let count = signed_count.unsigned_abs() as usize;
        let digits = self.fields.bytes(count.saturating_mul(2))?;
        if count > 8 {
            return Ok(Object::Digits(digits));
        }
        let magnitude = (digits.as_chunks().0.iter().rev()).fold(0, |high, &digit| {
            high << 15 | i128::from(u16::from_le_bytes(digit))
        });
        Ok(Object::Integer(
            magnitude * i128::from(signed_count.signum()),
        ))
    }

    fn code(&mut self, depth: usize) -> Result<Code, Error> {
        // The counts and flags at the start, the collections of names, the fields before the name,
        // those between it and the line number, and the tables at the end.
        let (counts, name_lists, before_name, after_name, tables) = match self.version {
            Version(..3, _) => (4, 4, 1, 0, 1),
            Version(3, ..8) => (5, 4, 1, 0, 1),
            Version(3, 8..11) => (6, 4, 1, 0, 1),
            _ => (5, 2, 2, 1, 2),
        };
        self.fields.bytes(4 * counts)?;
        let _bytecode = self.object(depth)?;
        let constants = self.object(depth)?;
        let names = self.several(name_lists, depth)?;
        self.several(before_name, depth)?;
        let name = self.object(depth)?;
        self.several(after_name, depth)?;
        let first_line = self.fields.le32()?;
        self.several(tables, depth)?;
        Ok(Code {
            name,
            first_line,
            constants,
            names,
        })
    }
}
