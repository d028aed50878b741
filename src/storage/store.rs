//! The contents of a matrix, in one of four formats.

use std::any::Any;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Buffer, Indices, Width};
use crate::algebra::{Type, Value};
use crate::base::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Hypersparse,
    Sparse,
    Bitmap,
    Full,
}

/// Which places hold an entry. Indices are sorted within a line and have no duplicates.
#[derive(Clone)]
pub enum Pattern {
    /// Only the `lines` majors in the sorted `list` have offsets; they may still be empty.
    Hypersparse {
        lines: usize,
        list: Indices,
        offsets: Indices,
        indices: Indices,
    },
    Sparse {
        offsets: Indices,
        indices: Indices,
    },
    /// One byte a place, 0 or 1.
    Bitmap {
        present: Buffer,
    },
    Full,
}

/// `majors` lines of length `minors`: the rows of a matrix held by row, or the columns of one held by column.
///
/// A *slot* is a position in `values`: an offset into `indices`, or `major * minors + minor` in the dense formats.
/// Clones and derived stores share their buffers.
pub struct Store {
    pub ty: Type,
    pub majors: u64,
    pub minors: u64,
    /// Saturates for a full matrix with 2^64 places or more.
    pub nvals: u64,
    pub pattern: Pattern,
    /// One value a slot, or a single value if `iso`. Those of a bitmap's empty places are arbitrary.
    pub values: Buffer,
    pub iso: bool,
    derived: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
}

impl Store {
    pub fn new(ty: Type, shape: (u64, u64), nvals: u64, pattern: Pattern, values: Buffer, iso: bool) -> Self {
        Self { ty, majors: shape.0, minors: shape.1, nvals, pattern, values, iso, derived: Mutex::default() }
    }

    /// A new sparse result with up to this many occupied lines is made hypersparse.
    pub fn most_listed_lines(majors: u64) -> u64 {
        const HYPERSPARSE_RATIO: u64 = 16;
        majors / HYPERSPARSE_RATIO
    }

    /// A store with no entries, in constant space.
    pub fn empty(ty: Type, shape: (u64, u64)) -> Result<Self> {
        let zeros = Buffer::zeros()?;
        let array = |largest| Indices { buffer: zeros.clone(), width: Width::holding(largest) };
        let (offsets, indices) = (array(0), array(shape.1));
        let pattern = match shape.0 {
            0 | 1 => Pattern::Sparse { offsets, indices },
            majors => Pattern::Hypersparse { lines: 0, list: array(majors), offsets, indices },
        };
        Ok(Self::new(ty, shape, 0, pattern, zeros, false))
    }

    /// A store with `value` in every place, in constant space.
    pub fn constant(value: &Value, shape: (u64, u64)) -> Result<Self> {
        let nvals = shape.0.saturating_mul(shape.1);
        Ok(Self::new(value.ty(), shape, nvals, Pattern::Full, Buffer::copy_of(value.bytes())?, true))
    }

    /// The same pattern with other values.
    pub fn with_values(&self, ty: Type, values: Buffer, iso: bool) -> Self {
        Self::new(ty, self.shape(), self.nvals, self.pattern.clone(), values, iso)
    }

    /// The same pattern with `value` in every entry.
    pub fn with_iso_value(&self, value: &Value) -> Result<Self> {
        Ok(self.with_values(value.ty(), Buffer::copy_of(value.bytes())?, true))
    }

    /// The same entries, in the same slots, described by another pattern.
    pub fn with_pattern(&self, pattern: Pattern) -> Self {
        Self::new(self.ty, self.shape(), self.nvals, pattern, self.values.clone(), self.iso)
    }

    pub fn shape(&self) -> (u64, u64) {
        (self.majors, self.minors)
    }

    pub fn format(&self) -> Format {
        match self.pattern {
            Pattern::Hypersparse { .. } => Format::Hypersparse,
            Pattern::Sparse { .. } => Format::Sparse,
            Pattern::Bitmap { .. } => Format::Bitmap,
            Pattern::Full => Format::Full,
        }
    }

    /// Whether the format is bitmap or full.
    pub fn is_dense(&self) -> bool {
        matches!(self.pattern, Pattern::Bitmap { .. } | Pattern::Full)
    }

    /// `majors * minors`, saturating.
    pub fn places(&self) -> u64 {
        self.majors.saturating_mul(self.minors)
    }

    /// Whether every place holds an entry, whatever the format.
    pub fn is_complete(&self) -> bool {
        self.nvals == self.places()
    }

    /// The number of slots, saturating.
    pub fn slots(&self) -> usize {
        (if self.is_dense() { self.places() } else { self.nvals }) as usize
    }

    /// About how many slots the CPU would visit: it holds sparse what the GPU keeps as a nearly empty bitmap.
    pub fn host_slots(&self) -> usize {
        let is_device_bitmap = matches!(&self.pattern, Pattern::Bitmap { present } if !present.is_on_host());
        if is_device_bitmap { self.slots().min(4 * self.nvals as usize) } else { self.slots() }
    }

    /// The number of stored lines.
    pub fn lines(&self) -> usize {
        match self.pattern {
            Pattern::Hypersparse { lines, .. } => lines,
            _ => self.majors as usize,
        }
    }

    pub fn iso_value(&self) -> Result<Option<Value>> {
        let read = || Ok(Value::from_bytes(self.ty, &self.values.host()?.as_slice()[..self.ty.size()]));
        self.iso.then(read).transpose()
    }

    /// The pattern's arrays.
    pub fn pattern_buffers(&self) -> impl Iterator<Item = &Buffer> {
        let buffers = match &self.pattern {
            Pattern::Hypersparse { list, offsets, indices, .. } => {
                [Some(&list.buffer), Some(&offsets.buffer), Some(&indices.buffer)]
            }
            Pattern::Sparse { offsets, indices } => [Some(&offsets.buffer), Some(&indices.buffer), None],
            Pattern::Bitmap { present } => [Some(present), None, None],
            Pattern::Full => [None; 3],
        };
        buffers.into_iter().flatten()
    }

    pub fn buffers(&self) -> impl Iterator<Item = &Buffer> {
        self.pattern_buffers().chain([&self.values])
    }

    #[inline]
    pub fn is_on_host(&self) -> bool {
        self.all_buffers(Buffer::is_on_host)
    }

    #[inline]
    pub fn is_borrowed(&self) -> bool {
        !self.all_buffers(|buffer| !buffer.is_borrowed())
    }

    /// Quicker than the same test over [`Self::buffers`], for the calls on single entries.
    #[inline(always)]
    fn all_buffers(&self, test: impl Fn(&Buffer) -> bool) -> bool {
        test(&self.values)
            && match &self.pattern {
                Pattern::Hypersparse { list, offsets, indices, .. } => {
                    test(&list.buffer) && test(&offsets.buffer) && test(&indices.buffer)
                }
                Pattern::Sparse { offsets, indices } => test(&offsets.buffer) && test(&indices.buffer),
                Pattern::Bitmap { present } => test(present),
                Pattern::Full => true,
            }
    }

    /// The same store with copies of its borrowed arrays.
    pub fn with_own_arrays(&self) -> Result<Self> {
        let mut store = self.clone();
        store.buffers_mut().filter(|buffer| buffer.is_borrowed()).try_for_each(|buffer| buffer.host_mut().map(drop))?;
        Ok(store)
    }

    /// For arrays just taken from a caller, which may have far more room than entries.
    pub fn ignore_spare_room(&mut self) {
        let slots = self.slots();
        self.values.limit(if self.iso { 1 } else { slots } * self.ty.size());
        if let Pattern::Hypersparse { indices, .. } | Pattern::Sparse { indices, .. } = &mut self.pattern {
            indices.buffer.limit(slots * indices.width.bytes());
        }
    }

    pub fn buffers_mut(&mut self) -> impl Iterator<Item = &mut Buffer> {
        let buffers = match &mut self.pattern {
            Pattern::Hypersparse { list, offsets, indices, .. } => {
                [Some(&mut list.buffer), Some(&mut offsets.buffer), Some(&mut indices.buffer)]
            }
            Pattern::Sparse { offsets, indices } => [Some(&mut offsets.buffer), Some(&mut indices.buffer), None],
            Pattern::Bitmap { present } => [Some(present), None, None],
            Pattern::Full => [None, None, None],
        };
        buffers.into_iter().flatten().chain([&mut self.values])
    }

    /// The cached `T`, if there is one.
    pub fn cached<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.derived.lock().iter().find_map(|data| data.clone().downcast().ok())
    }

    /// The cached `T`, computed if need be. Nothing is kept for borrowed arrays, which change unseen.
    pub fn derive<T: Any + Send + Sync>(&self, compute: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        if let Some(data) = self.cached() {
            return Ok(data);
        }
        let data = Arc::new(compute()?);
        let mut derived = self.derived.lock();
        if !self.is_borrowed() && !derived.iter().any(|other| other.is::<T>()) {
            derived.push(data.clone());
        }
        Ok(data)
    }

    pub fn drop_derived(&self) {
        self.derived.lock().clear();
    }

    /// The store behind `shared`, to change: not shared, and with nothing derived from its old contents.
    #[inline]
    pub fn edit(shared: &mut Arc<Self>) -> &mut Self {
        let store = Arc::make_mut(shared);
        store.derived.get_mut().clear();
        store
    }
}

impl Clone for Store {
    fn clone(&self) -> Self {
        self.with_pattern(self.pattern.clone())
    }
}
