//! A Blocked-ELL product over the caller's own arrays, as the CPU and GPU kernels see it.

use std::ffi::c_void;

use bytemuck::{Pod, Zeroable};

use crate::algebra::Complex64;

/// The caller's memory, on the host or on a GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Borrowed(pub *mut c_void);

// SAFETY: it is only an address; following it is `unsafe`.
unsafe impl Send for Borrowed {}
// SAFETY: as above.
unsafe impl Sync for Borrowed {}

impl Borrowed {
    pub fn new<T>(pointer: *const T) -> Self {
        Self(pointer.cast_mut().cast())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueType {
    pub double: bool,
    pub complex: bool,
}

impl ValueType {
    pub const F32: Self = Self { double: false, complex: false };
    pub const F64: Self = Self { double: true, complex: false };
    pub const C32: Self = Self { double: false, complex: true };
    pub const C64: Self = Self { double: true, complex: true };

    pub fn parts(self) -> usize {
        1 + usize::from(self.complex)
    }

    pub fn size(self) -> usize {
        self.parts() * if self.double { 8 } else { 4 }
    }

    pub fn name(self) -> &'static str {
        [["f32", "f64"], ["c32", "c64"]][usize::from(self.complex)][usize::from(self.double)]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    ByRows,
    ByColumns,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Slot by slot, in whole blocks of this order.
    BySlots(Order),
    /// Indices and values are each one row-major matrix.
    ByRows,
}

/// The distances in an array between block rows, slots and batches.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct SlotStrides {
    pub row: u64,
    pub slot: u64,
    pub batch: u64,
}

impl SlotStrides {
    #[inline]
    pub fn at(self, batch: usize, block_row: usize, slot: usize) -> usize {
        batch * self.batch as usize + block_row * self.row as usize + slot * self.slot as usize
    }
}

/// A Blocked-ELL matrix. The last block row and column may reach beyond it. Batches follow each other directly.
#[derive(Clone, Copy, Debug)]
pub struct Blocked {
    pub rows: usize,
    pub cols: usize,
    pub block: usize,
    pub slots: usize,
    pub batches: usize,
    pub layout: Layout,
    pub wide_indices: bool,
    pub base: u8,
    pub indices: Borrowed,
    pub values: Borrowed,
}

impl Blocked {
    pub fn block_rows(&self) -> usize {
        self.rows.div_ceil(self.block)
    }

    pub fn block_cols(&self) -> usize {
        self.cols.div_ceil(self.block)
    }

    pub fn index_size(&self) -> usize {
        if self.wide_indices { 8 } else { 4 }
    }

    /// Over all batches. It saturates, as do the other counts.
    pub fn index_count(&self) -> usize {
        product_of([self.batches, self.block_rows(), self.slots])
    }

    pub fn value_count(&self) -> usize {
        match self.layout {
            Layout::BySlots(_) => product_of([self.index_count(), self.block, self.block]),
            Layout::ByRows => product_of([self.batches, self.rows, self.slots, self.block]),
        }
    }

    pub fn index_strides(&self) -> SlotStrides {
        match self.layout {
            Layout::BySlots(_) => self.strides(1, self.block_rows(), self.index_count()),
            Layout::ByRows => self.strides(self.slots, 1, self.index_count()),
        }
    }

    /// To the first value of a block.
    pub fn value_strides(&self) -> SlotStrides {
        let area = self.block * self.block;
        match self.layout {
            Layout::BySlots(_) => self.strides(area, product_of([self.block_rows(), area]), self.value_count()),
            Layout::ByRows => self.strides(product_of([self.slots, area]), self.block, self.value_count()),
        }
    }

    /// A single matrix serves every batch.
    fn strides(&self, row: usize, slot: usize, count: usize) -> SlotStrides {
        let batch = if self.batches > 1 { count / self.batches } else { 0 };
        SlotStrides { row: row as u64, slot: slot as u64, batch: batch as u64 }
    }

    /// The arrangement of one block's values.
    pub fn block_lines(&self) -> Lines {
        match self.layout {
            Layout::BySlots(order) => Lines { order, pitch: self.block },
            Layout::ByRows => Lines { order: Order::ByRows, pitch: self.slots * self.block },
        }
    }
}

/// Contiguous rows or columns that start `pitch` elements apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lines {
    pub order: Order,
    pub pitch: usize,
}

impl Lines {
    pub fn transposed(self) -> Self {
        Self { order: if self.order == Order::ByRows { Order::ByColumns } else { Order::ByRows }, ..self }
    }

    /// The distances to the next row and to the next column.
    #[inline]
    pub fn strides(self) -> (usize, usize) {
        if self.order == Order::ByRows { (self.pitch, 1) } else { (1, self.pitch) }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Dense {
    pub rows: usize,
    pub cols: usize,
    pub lines: Lines,
    pub batches: usize,
    /// Zero for a single matrix, which then serves every batch.
    pub batch_stride: usize,
    pub values: Borrowed,
}

impl Dense {
    pub fn transposed(self) -> Self {
        Self { rows: self.cols, cols: self.rows, lines: self.lines.transposed(), ..self }
    }

    /// The elements from the first of the first batch to the last of the last. It saturates.
    pub fn span(&self) -> usize {
        if self.rows == 0 || self.cols == 0 {
            return 0;
        }
        let (row_stride, col_stride) = self.lines.strides();
        let steps = [[self.rows - 1, row_stride], [self.cols - 1, col_stride], [self.batches - 1, self.batch_stride]];
        steps.into_iter().map(product_of).fold(1, usize::saturating_add)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Factor {
    Known(Complex64),
    /// In GPU memory, to be read when the kernel runs.
    OnDevice(Borrowed),
}

/// `C = alpha * op(A) * op(B) + beta * C`, for each batch of C.
#[derive(Clone, Copy, Debug)]
pub struct Product {
    pub ty: ValueType,
    pub a: Blocked,
    pub transpose_a: bool,
    pub conjugate_a: bool,
    /// Already transposed, if op(B) does that.
    pub b: Dense,
    pub conjugate_b: bool,
    pub c: Dense,
    pub alpha: Factor,
    pub beta: Factor,
}

impl Product {
    /// The arrangement of one block of op(A).
    pub fn a_lines(&self) -> Lines {
        if self.transpose_a { self.a.block_lines().transposed() } else { self.a.block_lines() }
    }

    /// The average number of slots in a block row of op(A).
    pub fn slots_per_row(&self) -> usize {
        (self.a.block_rows() * self.a.slots).div_ceil(self.c.rows.div_ceil(self.a.block).max(1))
    }
}

/// A block of op(A): the position of its first value, and its first column.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Block {
    pub values: usize,
    pub first_k: usize,
}

/// Saturates.
pub fn product_of<const N: usize>(factors: [usize; N]) -> usize {
    factors.into_iter().fold(1, usize::saturating_mul)
}
