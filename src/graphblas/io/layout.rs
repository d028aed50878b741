//! What a caller can see and set of how a matrix is held: its format, its integer widths and its memory.

use std::sync::Arc;

use parking_lot::RwLock;

use super::release;
use crate::base::Result;
use crate::cpu::convert;
use crate::graphblas::build::iso_if_uniform;
use crate::graphblas::format::{self, format_bit};
use crate::graphblas::matrix::{Hints, Matrix, State};
use crate::graphblas::operand::Operand;
use crate::storage::{Buffer, Format, Pattern, Store, Width};

/// The format that a value of `GxB_SPARSITY_STATUS` stands for.
pub fn format_of_bit(bit: i64) -> Option<Format> {
    let formats = [Format::Hypersparse, Format::Sparse, Format::Bitmap, Format::Full];
    formats.into_iter().find(|&format| i64::from(format_bit(format)) == bit)
}

/// The widths of a sparse store's arrays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Widths {
    pub offsets: Width,
    pub majors: Width,
    pub minors: Width,
}

impl Widths {
    pub const WIDE: Self = Self { offsets: Width::W64, majors: Width::W64, minors: Width::W64 };

    /// The narrowest that SuiteSparse accepts, which is not below what our kernels do.
    pub fn narrowest(store: &Store) -> Self {
        let (majors, minors) = (Width::holding(store.majors), Width::holding(store.minors));
        Self { offsets: Width::holding(store.nvals), majors, minors }
    }

    /// Those that the store has. The dense formats count as wide.
    pub fn of(store: &Store) -> Self {
        match &store.pattern {
            Pattern::Hypersparse { list, offsets, indices, .. } => {
                Self { offsets: offsets.width, majors: list.width, minors: indices.width }
            }
            Pattern::Sparse { offsets, indices } => {
                Self { offsets: offsets.width, minors: indices.width, ..Self::narrowest(store) }
            }
            _ => Self::WIDE,
        }
    }

    pub fn at_least(self, other: Self) -> Self {
        let wider = |this: Width, other: Width| if this == Width::W64 { this } else { other };
        Self {
            offsets: wider(self.offsets, other.offsets),
            majors: wider(self.majors, other.majors),
            minors: wider(self.minors, other.minors),
        }
    }

    /// The store with arrays of these widths, which shares those that have them already.
    pub fn given_to(self, store: &Store) -> Result<Store> {
        let mut pattern = store.pattern.clone();
        if let Pattern::Hypersparse { lines, list, .. } = &mut pattern {
            *list = list.with_width(*lines, self.majors)?;
        }
        if let Pattern::Hypersparse { offsets, indices, .. } | Pattern::Sparse { offsets, indices } = &mut pattern {
            *offsets = offsets.with_width(store.lines() + 1, self.offsets)?;
            *indices = indices.with_width(store.slots(), self.minors)?;
        }
        Ok(store.with_pattern(pattern))
    }
}

/// The integer hints of matrices that have none of their own.
pub static GLOBAL_HINTS: RwLock<Option<Hints>> = RwLock::new(None);

pub fn global_hints() -> Hints {
    let narrow = Hints { row_index_bits: 32, column_index_bits: 32, offset_bits: 32, ..Hints::default() };
    GLOBAL_HINTS.read().unwrap_or(narrow)
}

impl State {
    /// The finished contents in the format that the caller sees. A result that is still on the GPU has not been
    /// given its format yet, while arrays that the caller put in keep theirs.
    pub fn settled(&mut self) -> Result<&Operand> {
        self.finished()?;
        if self.is_provisional() { self.conformed() } else { self.finished() }
    }

    /// The widths that the caller sees. Kernels pick their own, so the hints take effect when arrays are handed out.
    pub fn widths(&mut self) -> Result<Widths> {
        let (own, global) = (self.hints, global_hints());
        let Operand { store, orientation } = self.settled()?;
        if store.is_dense() {
            return Ok(Widths::WIDE);
        }
        let pick = |(own, global): (i32, i32), present: Width, narrowest: Width| match (own, global) {
            (64, _) | (0, 64) => Width::W64,
            (32, _) => narrowest,
            _ if narrowest == Width::W64 => narrowest,
            _ => present,
        };
        let (rows, cols) =
            ((own.row_index_bits, global.row_index_bits), (own.column_index_bits, global.column_index_bits));
        let ((majors, minors), present, narrowest) =
            (orientation.order((rows, cols)), Widths::of(store), Widths::narrowest(store));
        Ok(Widths {
            offsets: pick((own.offset_bits, global.offset_bits), present.offsets, narrowest.offsets),
            majors: pick(majors, present.majors, narrowest.majors),
            minors: pick(minors, present.minors, narrowest.minors),
        })
    }

    /// The settled contents, as they are shown to a caller who reads arrays. The 9.x releases know only wide ones.
    pub fn as_shown(&mut self) -> Result<Operand> {
        let widths = if release::current().is_nine() { Widths::WIDE } else { self.widths()? };
        let contents = self.settled()?;
        Ok(Operand::new(widths.given_to(&contents.store)?, contents.orientation))
    }

    /// The contents on the host, in arrays that stay where they are until the matrix changes.
    pub fn pinned(&mut self) -> Result<&Operand> {
        let store = &self.settled()?.store;
        let Widths { offsets, majors, minors } = Widths::of(store);
        let has_narrow_list = store.format() == Format::Hypersparse && majors == Width::W32;
        if release::current().is_nine() && (has_narrow_list || [offsets, minors].contains(&Width::W32)) {
            self.contents = self.as_shown()?;
        }
        Ok(&self.contents)
    }

    /// Stores one value if `iso` and all entries are equal, and one value an entry if not `iso`.
    pub fn set_iso(&mut self, iso: bool) -> Result<()> {
        let store = self.finished()?.store.clone();
        let changed = match (iso, store.format()) {
            _ if iso == store.iso || (iso && store.nvals == 0) => return Ok(()),
            (false, _) => format::without_iso(&store)?,
            (true, Format::Bitmap) => match iso_if_uniform(convert::to_format(&store, Format::Sparse)?)?.iso_value()? {
                Some(value) => store.with_iso_value(&value)?,
                None => return Ok(()),
            },
            (true, _) => iso_if_uniform(Store::clone(&store))?,
        };
        self.set_store(Arc::new(changed))
    }

    pub fn is_readonly(&self) -> bool {
        self.contents.store.is_borrowed()
    }

    /// The bytes of the object, its arrays and its pending changes.
    pub fn memory_usage(&self, count_readonly: bool) -> usize {
        let arrays = self.contents.store.buffers().filter(|buffer| count_readonly || !buffer.is_borrowed());
        let change = 2 * size_of::<u64>() + 1 + self.ty().size();
        size_of::<Matrix>() + arrays.map(Buffer::bytes).sum::<usize>() + self.pending.len() * change
    }
}
