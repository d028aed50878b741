//! The kernels' parameters. Mirrors `kernels_common/bell_product.h` and `bell_prepare.cu`.

use bytemuck::{Pod, Zeroable};

use crate::device::DevicePtr;
use crate::storage::bell::{Blocked, Borrowed, Dense, Factor, Product, SlotStrides};

/// How the product finds the blocks of op(A).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Indexing {
    Narrow = 0,
    Wide = 1,
    ColumnLists = 2,
}

impl Indexing {
    pub fn of_indices(a: &Blocked) -> Self {
        if a.wide_indices { Self::Wide } else { Self::Narrow }
    }

    pub fn of(product: &Product) -> Self {
        if product.transpose_a { Self::ColumnLists } else { Self::of_indices(&product.a) }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Pattern {
    indices: DevicePtr,
    pub indexing: u64,
    base: u64,
    block: usize,
    block_rows: usize,
    block_cols: usize,
    slots: usize,
    batches: usize,
    index_strides: SlotStrides,
    value_strides: SlotStrides,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ColumnLists {
    pub cursor: DevicePtr,
    pub begins: DevicePtr,
    pub counts: DevicePtr,
    pub blocks: DevicePtr,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Scalar {
    on_device: DevicePtr,
    value: [f64; 2],
}

impl From<Factor> for Scalar {
    fn from(factor: Factor) -> Self {
        match factor {
            Factor::Known(value) => Self { on_device: DevicePtr::NULL, value: [value.re, value.im] },
            Factor::OnDevice(place) => Self { on_device: place.into(), value: [0.0; 2] },
        }
    }
}

impl From<Borrowed> for DevicePtr {
    fn from(memory: Borrowed) -> Self {
        Self::from_raw(memory.0)
    }
}

/// How C is cut into the tiles of thread blocks.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Tiling {
    pub row_tiles: usize,
    pub col_tiles: usize,
    /// The width of a panel.
    pub panel_tiles: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Arguments {
    pub pattern: Pattern,
    columns: ColumnLists,
    a: DevicePtr,
    b: DevicePtr,
    c: DevicePtr,
    alpha: Scalar,
    beta: Scalar,
    m: usize,
    n: usize,
    k: usize,
    a_pitch: usize,
    b_pitch: usize,
    b_batch_stride: usize,
    c_row_stride: usize,
    c_col_stride: usize,
    c_batch_stride: usize,
    conjugate_a: u64,
    conjugate_b: u64,
    tiling: Tiling,
    pub first_tile: usize,
}

impl Arguments {
    pub fn new(product: &Product, columns: ColumnLists, tiling: Tiling) -> Self {
        let Product { a, b, c, .. } = product;
        let (c_row_stride, c_col_stride) = c.lines.strides();
        let pattern = Pattern {
            indices: a.indices.into(),
            indexing: Indexing::of(product) as u64,
            base: a.base.into(),
            block: a.block,
            block_rows: a.block_rows(),
            block_cols: a.block_cols(),
            slots: a.slots,
            batches: a.batches,
            index_strides: a.index_strides(),
            value_strides: a.value_strides(),
        };
        Self {
            pattern,
            columns,
            a: a.values.into(),
            b: b.values.into(),
            c: c.values.into(),
            alpha: product.alpha.into(),
            beta: product.beta.into(),
            m: c.rows,
            n: c.cols,
            k: b.rows,
            a_pitch: product.a_lines().pitch,
            b_pitch: b.lines.pitch,
            b_batch_stride: b.batch_stride,
            c_row_stride,
            c_col_stride,
            c_batch_stride: c.batch_stride,
            conjugate_a: product.conjugate_a.into(),
            conjugate_b: product.conjugate_b.into(),
            tiling,
            first_tile: 0,
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Packing {
    from: DevicePtr,
    to: DevicePtr,
    rows: usize,
    cols: usize,
    batches: usize,
    row_stride: usize,
    col_stride: usize,
    batch_stride: usize,
    pitch: usize,
}

impl Packing {
    pub fn new(from: &Dense, to: &Dense) -> Self {
        let (row_stride, col_stride) = from.lines.strides();
        let Dense { rows, cols, batches, batch_stride, .. } = *from;
        let (from, to, pitch) = (from.values.into(), to.values.into(), to.lines.pitch);
        Self { from, to, rows, cols, batches, row_stride, col_stride, batch_stride, pitch }
    }
}
