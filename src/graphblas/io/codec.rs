//! One array of a blob: raw, or in LZ4 or ZSTD blocks that are compressed and expanded in parallel.

use std::ops::Range;

use lz4::block::CompressionMode;
use zstd::zstd_safe::{self, CParameter};

use crate::base::{Array, Result, SharedSlice, threads};
use crate::{ensure, error};

/// Fixed, so that a blob does not depend on the number of threads.
const BLOCK_BYTES: usize = 1 << 20;
const SMALLEST_COMPRESSED: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Raw,
    Lz4,
    Lz4Hc(i32),
    Zstd(i32),
}

impl Method {
    /// From a value of `GxB_COMPRESSION`. An unknown method or level is the default one.
    pub fn from_code(code: i32) -> Self {
        match code {
            ..0 => Self::Raw,
            1000..2000 => Self::Lz4,
            2001..=2009 => Self::Lz4Hc(code - 2000),
            2000..3000 => Self::Lz4Hc(9),
            3000..=3019 => Self::Zstd((code - 3000).max(1)),
            _ => Self::Zstd(1),
        }
    }

    pub fn code(self) -> i32 {
        match self {
            Self::Raw => -1,
            Self::Lz4 => 1000,
            Self::Lz4Hc(level) => 2000 + level,
            Self::Zstd(level) => 3000 + level,
        }
    }

    /// Whether `block` can expand to `len` bytes, as far as that shows without expanding it.
    fn can_expand(self, block: &[u8], len: usize) -> bool {
        match self {
            Self::Raw => block.len() == len,
            // A byte of LZ4 lengthens a match by at most 255.
            Self::Lz4 | Self::Lz4Hc(_) => len <= i32::MAX as usize && len / 255 <= block.len(),
            // Four bytes of ZSTD make a run of at most 128 KiB, and a frame states its length.
            Self::Zstd(_) => {
                len >> 15 <= block.len() && zstd_safe::get_frame_content_size(block).ok().flatten() == Some(len as u64)
            }
        }
    }
}

/// The bytes of an array that block `block` holds. The format fixes the rounding to that of doubles.
fn extent(len: usize, block: usize, blocks: usize) -> Range<usize> {
    let boundary = |at: usize| if at == blocks { len } else { (at as f64 * len as f64 / blocks as f64) as usize };
    boundary(block)..boundary(block + 1)
}

/// The most blocks that an array is written in. They never take more room than the array itself.
///
/// An empty array has a block too, as SuiteSparse 9 reads the end of the first block even if there is none.
pub fn most_blocks(len: usize) -> usize {
    len.div_ceil(BLOCK_BYTES).max(1)
}

/// An array on its way into a blob.
pub struct Packed<'a> {
    pub method: Method,
    /// Where each block ends, counted from the start of the first.
    pub ends: Vec<u64>,
    raw: &'a [u8],
    /// The compressed blocks, each at a multiple of the stride.
    blocks: Option<(Array<u8>, usize)>,
}

impl<'a> Packed<'a> {
    /// An array that does not shrink is left raw.
    pub fn new(raw: &'a [u8], method: Method) -> Result<Self> {
        let as_is = Self { method: Method::Raw, ends: vec![raw.len() as u64], raw, blocks: None };
        if method == Method::Raw || raw.len() < SMALLEST_COMPRESSED {
            return Ok(as_is);
        }
        let count = most_blocks(raw.len());
        // Above the bound of either compressor.
        let stride = raw.len().div_ceil(count) * 129 / 128 + 128;
        let mut blocks = Array::<u8>::workspace(count * stride)?;
        let shared = SharedSlice::new(&mut blocks);
        let mut ends = threads::try_map_with(
            count,
            || Compressor::new(method),
            |compressor, block| {
                // SAFETY: each block has a stride of its own.
                let target = unsafe { shared.part(block * stride..(block + 1) * stride) };
                compressor.run(&raw[extent(raw.len(), block, count)], target)
            },
        )?;
        (1..count).for_each(|block| ends[block] += ends[block - 1]);
        let packed = Self { method, ends, raw, blocks: Some((blocks, stride)) };
        Ok(if packed.bytes() < raw.len() { packed } else { as_is })
    }

    pub fn bytes(&self) -> usize {
        self.ends.last().map_or(0, |&end| end as usize)
    }

    /// `target` must have [`Self::bytes`] bytes.
    pub fn write(&self, target: &mut [u8]) {
        let Some((blocks, stride)) = &self.blocks else { return threads::copy(target, self.raw) };
        let shared = SharedSlice::new(target);
        threads::for_each(self.ends.len(), |block| {
            let range = block.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[block] as usize;
            // SAFETY: the blocks are disjoint.
            unsafe { shared.part(range.clone()) }.copy_from_slice(&blocks[block * stride..][..range.len()]);
        });
    }
}

enum Compressor {
    Lz4(Option<i32>),
    Zstd(zstd::bulk::Compressor<'static>),
}

fn failed(cause: std::io::Error) -> crate::base::Error {
    error!(OutOfMemory, "out of memory: the compression library failed: {cause}")
}

impl Compressor {
    fn new(method: Method) -> Result<Self> {
        match method {
            Method::Zstd(level) => {
                let mut compressor = zstd::bulk::Compressor::new(level).map_err(failed)?;
                // Every ZSTD reader verifies this, SuiteSparse's included.
                compressor.set_parameter(CParameter::ChecksumFlag(true)).map_err(failed)?;
                Ok(Self::Zstd(compressor))
            }
            Method::Lz4Hc(level) => Ok(Self::Lz4(Some(level))),
            _ => Ok(Self::Lz4(None)),
        }
    }

    fn run(&mut self, source: &[u8], target: &mut [u8]) -> Result<u64> {
        let written = match self {
            Self::Lz4(level) => {
                lz4::block::compress_to_buffer(source, level.map(CompressionMode::HIGHCOMPRESSION), false, target)
            }
            Self::Zstd(compressor) => compressor.compress_to_buffer(source, target),
        };
        written.map(|bytes| bytes as u64).map_err(failed)
    }
}

/// An array as it lies in a blob.
#[derive(Clone, Copy)]
pub struct Stored<'a> {
    pub method: Method,
    /// Where each block ends in `data`, as unaligned 64-bit integers.
    pub ends: &'a [u8],
    pub data: &'a [u8],
}

impl Stored<'_> {
    fn blocks(&self) -> usize {
        self.ends.len() / size_of::<u64>()
    }

    fn block(&self, block: usize) -> Option<&[u8]> {
        let end = |block: usize| bytemuck::pod_read_unaligned::<u64>(&self.ends[8 * block..][..8]) as usize;
        self.data.get(block.checked_sub(1).map_or(0, end)..end(block))
    }

    /// Refuses a length that the blocks cannot have, so that a corrupt one is never allocated.
    pub fn require_length(&self, len: usize) -> Result<()> {
        let blocks = self.blocks();
        let is_sound =
            |at| self.block(at).is_some_and(|block| self.method.can_expand(block, extent(len, at, blocks).len()));
        let is_sound = (usize::from(len > 0)..=len.max(1)).contains(&blocks) && (0..blocks).all(is_sound);
        ensure!(is_sound, InvalidObject, "the blob is corrupt: its {blocks} blocks cannot hold {len} bytes");
        Ok(())
    }

    /// `len` must have passed [`Self::require_length`].
    pub fn expand(&self, len: usize) -> Result<Array<u8>> {
        let mut array = Array::new(len)?;
        if self.method == Method::Raw {
            threads::copy(&mut array, self.data);
            return Ok(array);
        }
        let (shared, is_zstd) = (SharedSlice::new(&mut array), matches!(self.method, Method::Zstd(_)));
        let decompressor = || is_zstd.then(zstd::bulk::Decompressor::new).transpose().map_err(failed);
        threads::try_for_each_with(self.blocks(), decompressor, |zstd, block| {
            // SAFETY: the extents of different blocks are disjoint.
            let target = unsafe { shared.part(extent(len, block, self.blocks())) };
            let (source, expected) = (self.block(block).unwrap_or_default(), target.len());
            let written = match zstd {
                Some(zstd) => zstd.decompress_to_buffer(source, target),
                None => lz4::block::decompress_to_buffer(source, Some(expected as i32), target),
            };
            ensure!(
                written.is_ok_and(|bytes| bytes == expected),
                InvalidObject,
                "the blob is corrupt in block {block}"
            );
            Ok(())
        })?;
        Ok(array)
    }
}
