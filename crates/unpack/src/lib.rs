//! What packers, installers and documents hold, found in memory and without running them.
//!
//! [`unwrap`] tries each format in turn. A format is one module, and one line in the list below.

mod allowance;
mod autoit;
mod document;
mod error;
mod fields;
mod huffman;
mod layout;
mod lz;
mod nsis;
mod pyinstaller;
mod unopened;
mod upx;

pub use allowance::Allowance;
pub use document::open_document;
pub use error::Error;

/// Something that a wrapper holds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Member {
    /// Its path in the wrapper, with `/` between folders; empty where a wrapper has only one.
    pub name: String,
    pub bytes: Vec<u8>,
}

/// A wrapper that was recognised.
#[derive(Debug)]
pub struct Unwrapped {
    /// The name of its format, such as `upx`.
    pub format: &'static str,
    /// What its author put in it. The stub, runtime or template that it shares with unrelated
    /// files is left out.
    pub members: Result<Vec<Member>, Error>,
}

/// `None` for a file that is not of the format. Nearly all files are not, so that is told quickly.
type Open = fn(file: &[u8], allowance: &mut Allowance) -> Option<Result<Vec<Member>, Error>>;

/// The packers and installers, which are executables.
const WRAPPERS: &[(&str, Open)] = &[
    ("upx", upx::open),
    ("nsis", nsis::open),
    ("pyinstaller", pyinstaller::open),
    ("autoit", autoit::open),
    ("inno-setup", unopened::inno_setup),
    ("py2exe", unopened::py2exe),
    ("nuitka", unopened::nuitka),
    ("dotnet-bundle", unopened::dotnet_bundle),
];

/// Opens one layer of an executable, if it is a wrapper.
pub fn unwrap(file: &[u8], allowance: &mut Allowance) -> Option<Unwrapped> {
    WRAPPERS.iter().find_map(|&(format, open)| {
        let members = open(file, allowance)?;
        Some(Unwrapped { format, members })
    })
}
