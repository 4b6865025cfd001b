//! One compressed block and its header, which UPX calls `b_info`.

use super::headers::Layout;
use crate::fields::{array, slice};
use crate::upx::filter::Filter;
use crate::upx::method::Method;
use crate::{Allowance, Error};

pub(super) const BLOCK_HEADER: usize = 12;

pub(super) struct Block<'a> {
    /// Its size once decompressed.
    pub size: usize,
    /// The offset after its data.
    pub end: usize,
    data: &'a [u8],
    /// `None` for data that did not shrink, and is stored as it is.
    method: Option<Method>,
    filter: u8,
    marker: u8,
}

impl<'a> Block<'a> {
    pub fn parse(file: &'a [u8], at: usize, layout: Layout) -> Option<Self> {
        let header = slice(file, at, BLOCK_HEADER)?;
        let size = layout.number(header, 0, 4)?;
        let data = slice(file, at + BLOCK_HEADER, layout.number(header, 4, 4)?)?;
        let [method, filter, marker] = array(header, 8)?;
        let method = match data.len() {
            0 => return None,
            packed if packed < size => Some(Method::from_id(method)?),
            packed if packed == size => None,
            _ => return None,
        };
        Some(Self {
            size,
            end: at + BLOCK_HEADER + data.len(),
            data,
            method,
            filter,
            marker,
        })
    }

    /// Whether it is compressed without a filter, as the block of the headers always is.
    pub fn is_compressed_data(&self) -> bool {
        self.method.is_some() && self.filter == 0
    }

    /// Writes the block to `original` at `at`, and makes room for it if needed.
    pub fn unpack(
        &self,
        original: &mut Vec<u8>,
        at: usize,
        allowance: &mut Allowance,
    ) -> Result<(), Error> {
        let end = at.saturating_add(self.size);
        allowance.spend(self.size.max(end.saturating_sub(original.len())))?;
        original.resize(end.max(original.len()), 0);
        let output = &mut original[at..end];
        let Some(method) = self.method else {
            output.copy_from_slice(self.data);
            return Ok(());
        };
        if method.decompress(self.data, output, allowance)? != self.size {
            return Err(Error::damaged("a block is shorter than its header says"));
        }
        Filter::from_id(self.filter, self.marker)?.undo(output, 0);
        Ok(())
    }
}
