//! NumPy's file of one array, read row by row.

use std::io::{self, BufReader, Read};

use malcast_source::Stream;
use malcast_table::Error;

/// NumPy itself reads no longer header.
const MAX_HEADER_BYTES: u32 = 10_000;

/// The types that are read: a name, a size in bytes, and the value of those bytes.
type Number = (&'static str, usize, fn([u8; 8]) -> f32);
const NUMBERS: [Number; 7] = [
    ("<f4", 4, |[a, b, c, d, ..]| {
        f32::from_le_bytes([a, b, c, d])
    }),
    ("<f8", 8, |bytes| f64::from_le_bytes(bytes) as f32),
    ("<i4", 4, |[a, b, c, d, ..]| {
        i32::from_le_bytes([a, b, c, d]) as f32
    }),
    ("<i8", 8, |bytes| i64::from_le_bytes(bytes) as f32),
    ("|i1", 1, |[byte, ..]| byte.cast_signed().into()),
    ("|u1", 1, |[byte, ..]| byte.into()),
    ("|b1", 1, |[byte, ..]| byte.into()),
];

pub(super) struct Array {
    pub(super) name: String,
    pub(super) shape: Vec<usize>,
    number: Number,
    reader: BufReader<Box<dyn Read + Send>>,
}

impl Array {
    pub(super) fn open(Stream { name, reader }: Stream) -> Result<Self, Error> {
        let mut reader = BufReader::new(reader);
        let header = read_header(&mut reader).map_err(|cause| failure(&name, cause))?;
        let Some((number, shape)) = header.as_deref().and_then(parse_header) else {
            let cause = "this is no array of numbers, row by row; \
                save `numpy.ascontiguousarray(array, numpy.float32)`";
            return Err(Error::of(&name, cause));
        };
        Ok(Self {
            name,
            shape,
            number,
            reader,
        })
    }

    /// The next so many numbers.
    pub(super) fn read(&mut self, count: usize) -> Result<Vec<f32>, Error> {
        let (_, size, value) = self.number;
        let mut bytes = vec![0; count * size + 7];
        let read = self.reader.read_exact(&mut bytes[..count * size]);
        read.map_err(|cause| failure(&self.name, cause))?;
        let numbers = bytes.array_windows().step_by(size);
        Ok(numbers.map(|&bytes| value(bytes)).collect())
    }

    /// Reads to the end, where an archive checks its checksum.
    pub(super) fn finish(mut self) -> Result<(), Error> {
        let rest = io::copy(&mut self.reader, &mut io::sink());
        rest.map(drop).map_err(|cause| failure(&self.name, cause))
    }
}

fn failure(name: &str, cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::UnexpectedEof => Error::of(name, "the array is cut off; copy it again"),
        _ => Error::io(name, cause),
    }
}

/// The header follows a magic, a version and its own length, which has two bytes in version 1.
fn read_header(reader: &mut impl Read) -> io::Result<Option<String>> {
    let (mut start, mut length) = ([0; 8], [0; 4]);
    reader.read_exact(&mut start)?;
    reader.read_exact(&mut length[..if start[6] == 1 { 2 } else { 4 }])?;
    let length = u32::from_le_bytes(length);
    if !start.starts_with(b"\x93NUMPY") || length > MAX_HEADER_BYTES {
        return Ok(None);
    }
    let mut header = vec![0; length as usize];
    reader.read_exact(&mut header)?;
    Ok(String::from_utf8(header).ok())
}

/// Reads `{'descr': '<f4', 'fortran_order': False, 'shape': (3, 2381), }`.
fn parse_header(header: &str) -> Option<(Number, Vec<usize>)> {
    let between = |start, end| Some(header.split_once(start)?.1.split_once(end)?.0);
    between("'fortran_order': ", ',').filter(|&order| order == "False")?;
    let name = between("'descr': '", '\'')?;
    let number = NUMBERS.into_iter().find(|number| number.0 == name)?;
    let lengths = between("'shape': (", ')')?.split_terminator(',');
    let shape = lengths.map(|length| length.trim().parse().ok());
    Some((number, shape.collect::<Option<_>>()?))
}
