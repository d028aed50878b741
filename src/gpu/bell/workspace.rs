//! What a product keeps in its workspace: the block lists of a transposed A, and a packed copy of B.

use bytemuck::Zeroable;

use super::arguments::ColumnLists;
use super::shape::{CACHE_LINE, VECTOR_BYTES};
use crate::device::DevicePtr;
use crate::storage::bell::{Block, Borrowed, Dense, Lines, Order, Product, product_of};

/// Packing B costs about as much as reading it this many times from L2.
const READS_TO_REPAY_PACKING: usize = 4;

pub struct Workspace {
    pub columns: ColumnLists,
    /// From the cursor on, these bytes must start as zeros.
    pub zeroed_bytes: usize,
    pub packed_b: Option<Dense>,
    /// With room to align the start. Zero if the product needs no workspace.
    pub bytes: usize,
}

impl Workspace {
    /// Lays the workspace out from `start`. Its size depends on no address.
    pub fn new(product: &Product, start: DevicePtr) -> Self {
        let start = DevicePtr(start.0.next_multiple_of(CACHE_LINE as u64));
        let mut used = 0_usize;
        let mut take = |bytes: usize| {
            let part = DevicePtr(start.0.wrapping_add(used as u64));
            used = used.saturating_add(product_of([bytes.div_ceil(CACHE_LINE), CACHE_LINE]));
            part
        };

        let (mut columns, mut zeroed_bytes) = (ColumnLists::zeroed(), 0);
        if product.transpose_a {
            let per_column = product_of([product.a.batches, product.a.block_cols(), size_of::<u64>()]);
            columns.cursor = take(CACHE_LINE);
            columns.counts = take(per_column);
            zeroed_bytes = per_column.saturating_add(CACHE_LINE);
            columns.begins = take(per_column);
            columns.blocks = take(product_of([product.a.index_count(), size_of::<Block>()]));
        }
        let packed_b = repays_packing(product).then(|| {
            let (b, size) = (product.b, product.ty.size());
            let pitch = b.cols.next_multiple_of(b.cols.next_power_of_two().min(CACHE_LINE / size));
            let values = Borrowed(take(product_of([b.batches, b.rows, pitch, size])).raw());
            let batch_stride = if b.batches > 1 { product_of([b.rows, pitch]) } else { 0 };
            Dense { cols: pitch, lines: Lines { order: Order::ByRows, pitch }, batch_stride, values, ..b }
        });
        Self { columns, zeroed_bytes, packed_b, bytes: if used > 0 { used.saturating_add(CACHE_LINE) } else { 0 } }
    }
}

/// Whether B is read often enough, and in pieces short or ragged enough, to gain from a copy with aligned rows.
fn repays_packing(product: &Product) -> bool {
    let (Product { a, b, c, .. }, size) = (product, product.ty.size());
    let reads = product_of([c.rows.div_ceil(a.block), product.slots_per_row(), a.block, c.batches / b.batches]);
    let awkward = match b.lines.order {
        Order::ByRows => b.cols > 2 && !(b.cols | b.lines.pitch | b.batch_stride).is_multiple_of(VECTOR_BYTES / size),
        Order::ByColumns => {
            let piece = a.block * size;
            let long = piece >= CACHE_LINE || a.block >= 16;
            b.cols > 1 && !(long && (a.block | b.lines.pitch).is_multiple_of(2 * VECTOR_BYTES / size))
        }
    };
    awkward && b.rows > 0 && reads / b.rows >= READS_TO_REPAY_PACKING
}
