//! Arrays of indices or offsets, 32 bits wide when they fit.

use std::ops::Range;

use super::Buffer;
use crate::base::{HostBuffer, Result, SharedSlice, threads};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    W32,
    W64,
}

impl Width {
    /// The width for values up to `largest`. The top bit stays clear, for kernels and clients that use it as a flag.
    pub fn holding(largest: u64) -> Self {
        if largest <= i32::MAX as u64 { Self::W32 } else { Self::W64 }
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::W32 => 4,
            Self::W64 => 8,
        }
    }

    pub fn gpu_name(self) -> &'static str {
        match self {
            Self::W32 => "u32",
            Self::W64 => "u64",
        }
    }
}

/// An index array of a stored matrix.
#[derive(Clone)]
pub struct Indices {
    pub buffer: Buffer,
    pub width: Width,
}

impl Indices {
    /// The first `len` elements, on the host.
    #[inline(always)]
    pub fn host(&self, len: usize) -> Result<IndexSlice<'_>> {
        Ok(IndexSlice::of(self.buffer.host()?, self.width).part(0..len))
    }

    /// The first `len` elements at the given width, shared if they have it already.
    pub fn with_width(&self, len: usize, width: Width) -> Result<Self> {
        if width == self.width {
            return Ok(self.clone());
        }
        let source = self.host(len)?;
        IndexArray::from_fn(len, width, |at| source.get(at)).map(Self::from)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum IndexSlice<'a> {
    Narrow(&'a [u32]),
    Wide(&'a [u64]),
}

/// Evaluates `$body` with `$slice` bound to the typed slice, to take the choice of width out of a hot loop.
#[macro_export]
macro_rules! with_indices {
    ($indices:expr, |$slice:ident| $body:expr) => {
        match $indices {
            $crate::storage::IndexSlice::Narrow($slice) => $body,
            #[allow(clippy::useless_conversion)]
            $crate::storage::IndexSlice::Wide($slice) => $body,
        }
    };
}

impl<'a> IndexSlice<'a> {
    #[inline]
    pub fn of(host: &'a HostBuffer, width: Width) -> Self {
        match width {
            Width::W32 => Self::Narrow(host.as_slice()),
            Width::W64 => Self::Wide(host.as_slice()),
        }
    }

    #[inline]
    pub fn len(self) -> usize {
        with_indices!(self, |slice| slice.len())
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(self, at: usize) -> u64 {
        with_indices!(self, |slice| slice[at].into())
    }

    #[inline]
    pub fn part(self, range: Range<usize>) -> Self {
        match self {
            Self::Narrow(slice) => Self::Narrow(&slice[range]),
            Self::Wide(slice) => Self::Wide(&slice[range]),
        }
    }

    /// The first position in the sorted `range` whose value is at least `target`, or the range's end.
    #[inline(always)]
    pub fn lower_bound(self, range: Range<usize>, target: u64) -> usize {
        range.start + with_indices!(self, |slice| slice[range].partition_point(|&value| u64::from(value) < target))
    }

    /// As [`Self::lower_bound`], at a cost that grows with the distance from the range's start.
    #[inline(always)]
    pub fn gallop(self, range: Range<usize>, target: u64) -> usize {
        let (mut low, mut probe, mut step) = (range.start, range.start, 1);
        while probe < range.end && self.get(probe) < target {
            low = probe + 1;
            probe += step;
            step *= 2;
        }
        if low == probe { low } else { self.lower_bound(low..probe.min(range.end), target) }
    }
}

/// An index array being written on the host.
pub struct IndexArray {
    host: HostBuffer,
    width: Width,
}

impl IndexArray {
    /// An array with arbitrary contents.
    pub fn new(len: usize, width: Width) -> Result<Self> {
        Ok(Self { host: HostBuffer::new(len.saturating_mul(width.bytes()))?, width })
    }

    /// `[element(0), element(1), ...]`, computed in parallel.
    pub fn from_fn(len: usize, width: Width, element: impl Fn(usize) -> u64 + Sync) -> Result<Self> {
        let mut array = Self::new(len, width)?;
        let shared = array.shared();
        // SAFETY: the ranges of different tasks are disjoint.
        threads::for_each_range(len, |range| range.for_each(|at| unsafe { shared.set(at, element(at)) }));
        Ok(array)
    }

    /// The first `len` elements, without room to spare.
    pub fn fitted(self, len: usize) -> Result<Indices> {
        Ok(Indices { buffer: Buffer::on_host(self.host.fitted(len * self.width.bytes())?), width: self.width })
    }

    pub fn slice(&self) -> IndexSlice<'_> {
        IndexSlice::of(&self.host, self.width)
    }

    #[inline]
    pub fn set(&mut self, at: usize, value: u64) {
        // SAFETY: `&mut self` keeps everything else out.
        unsafe { self.shared().set(at, value) }
    }

    #[inline]
    pub fn shared(&mut self) -> SharedIndices<'_> {
        match self.width {
            Width::W32 => SharedIndices::Narrow(SharedSlice::new(self.host.as_mut_slice())),
            Width::W64 => SharedIndices::Wide(SharedSlice::new(self.host.as_mut_slice())),
        }
    }
}

impl From<IndexArray> for Indices {
    fn from(array: IndexArray) -> Self {
        Self { buffer: Buffer::on_host(array.host), width: array.width }
    }
}

/// An index array that parallel tasks write to, each in places of its own.
#[derive(Clone, Copy)]
pub enum SharedIndices<'a> {
    Narrow(SharedSlice<'a, u32>),
    Wide(SharedSlice<'a, u64>),
}

impl SharedIndices<'_> {
    /// Sets the elements from `first` on.
    ///
    /// # Safety
    /// No other task may use those elements.
    #[inline]
    pub unsafe fn copy(&self, first: usize, source: IndexSlice) {
        let own = first..first + source.len();
        // SAFETY: passed on to the caller.
        unsafe {
            match (self, source) {
                (Self::Narrow(target), IndexSlice::Narrow(source)) => target.part(own).copy_from_slice(source),
                (Self::Wide(target), IndexSlice::Wide(source)) => target.part(own).copy_from_slice(source),
                (Self::Narrow(target), IndexSlice::Wide(source)) => {
                    target.part(own).iter_mut().zip(source).for_each(|(to, &from)| *to = from as u32);
                }
                (Self::Wide(target), IndexSlice::Narrow(source)) => {
                    target.part(own).iter_mut().zip(source).for_each(|(to, &from)| *to = from.into());
                }
            }
        }
    }

    /// # Safety
    /// No other task may use element `at`.
    #[inline(always)]
    pub unsafe fn set(&self, at: usize, value: u64) {
        // SAFETY: passed on to the caller.
        unsafe {
            match self {
                Self::Narrow(slice) => slice.set(at, value as u32),
                Self::Wide(slice) => slice.set(at, value),
            }
        }
    }
}
