//! Which kernel multiplies, and with what tiles. The tuning was measured on an H200.

use super::arguments::{Indexing, Tiling};
use crate::device::{Properties, Vendor};
use crate::storage::bell::{Layout, Order, Product, product_of};

pub const CACHE_LINE: usize = 128;
/// The widest load or copy.
pub const VECTOR_BYTES: usize = 16;

/// What does the arithmetic of the staged kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Atom {
    Plain,
    /// NVIDIA's double-precision tensor cores, for every type.
    Tensor,
    Mfma,
}

impl Atom {
    /// The best on `target`, given whether AMD's matrix cores may be used.
    pub fn best(target: &Properties, matrix_cores: bool) -> Self {
        // Other NVIDIA cards have the instruction too, at a small fraction of the rate.
        let throttled = target.name.split([' ', '-']).any(|word| matches!(word, "H20" | "H800"));
        match target.compute_capability() {
            Some(80 | 90) if !throttled => Self::Tensor,
            _ if matrix_cores => Self::Mfma,
            _ => Self::Plain,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Tensor => "tensor",
            Self::Mfma => "mfma",
        }
    }

    fn rows(self) -> usize {
        match self {
            Self::Plain => 4,
            Self::Tensor => 8,
            Self::Mfma => 16,
        }
    }
}

/// How the kernels read one operand.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    /// Whether its contiguous lines run along the inner dimension.
    pub along_k: bool,
    /// Elements in one load.
    pub vector: usize,
}

impl Access {
    /// Vectors must divide each of `counts` and be aligned from `address` on.
    fn new(along_k: bool, size: usize, address: usize, counts: &[usize]) -> Self {
        let bits = counts.iter().fold(address | VECTOR_BYTES, |bits, count| bits | count.wrapping_mul(size));
        Self { along_k, vector: ((1 << bits.trailing_zeros()) / size).max(1) }
    }

    /// For a tile that has `extent` rows, and takes `depth` columns at a time.
    fn of_a(product: &Product, extent: usize, depth: usize) -> Self {
        let (a, lines) = (&product.a, product.a_lines());
        let along_k = lines.order == Order::ByRows;
        let [piece, whole] = if along_k { [depth, product.b.rows] } else { [extent, product.c.rows] };
        Self::new(along_k, product.ty.size(), a.values.0.addr(), &[piece, whole, a.block, lines.pitch])
    }

    fn of_b(product: &Product, extent: usize, depth: usize) -> Self {
        let b = &product.b;
        let along_k = b.lines.strides().0 == 1 && (b.cols == 1 || b.lines.order == Order::ByColumns);
        let [piece, whole] = if along_k { [depth | product.a.block, b.rows] } else { [extent, b.cols] };
        let pitch = if along_k && b.cols == 1 { 0 } else { b.lines.pitch };
        Self::new(along_k, product.ty.size(), b.values.0.addr(), &[piece, whole, pitch, b.batch_stride])
    }
}

/// The constants that both kernels have.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub kernel: Kernel,
    pub threads: usize,
    /// Thread blocks that the compiler must leave registers for.
    pub resident: usize,
    /// Rows of a block that a warp (staged) or a thread (direct) sums.
    pub rows: usize,
    /// Inner indices taken at a time.
    pub depth: usize,
    pub a: Access,
    pub b: Access,
}

#[derive(Clone, Copy, Debug)]
pub enum Kernel {
    /// `kernels_common/bell_staged.cu`
    Staged(Staged),
    /// `kernels_common/bell_direct.cu`
    Direct(Direct),
}

#[derive(Clone, Copy, Debug)]
pub struct Staged {
    pub atom: Atom,
    pub warp_cols: usize,
    pub stages: usize,
    pub list: usize,
    pub a_length: usize,
    pub b_length: usize,
    pub shared_bytes: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Direct {
    pub indexing: Indexing,
    pub cols: usize,
    pub col_lanes: usize,
    pub split: usize,
    pub split_first: bool,
    pub unroll: usize,
}

impl Shape {
    pub fn choose(product: &Product, target: &Properties, atom: Atom) -> Self {
        let Product { ty, a, b, c, .. } = product;
        let too_small_for_atoms = c.cols <= 2 || a.block <= 3 || a.block * ty.size() <= VECTOR_BYTES;
        let strides = [a.index_strides().slot as usize, a.value_strides().slot as usize];
        let sizes = [c.rows, b.rows, b.lines.pitch, product.a_lines().pitch, a.slots * a.block];
        // The direct kernel counts in 32 bits, with room to spare. A column list can hold every slot of A.
        let longest_list = if product.transpose_a { product_of([a.block_rows(), a.slots, a.block]) } else { 0 };
        let small = sizes.into_iter().chain(strides).chain([longest_list]).all(|size| size < 1 << 30);
        if too_small_for_atoms && small { direct(product, target) } else { staged(product, target, atom) }
    }

    pub fn tiling(&self, product: &Product, target: &Properties) -> Tiling {
        let Product { ty, a, b, c, .. } = product;
        let pieces = c.rows / a.block * a.block.div_ceil(self.rows) + (c.rows % a.block).div_ceil(self.rows);
        let (row_tiles, cols) = match self.kernel {
            Kernel::Staged(staged) => (pieces, staged.warp_cols * self.threads / target.lanes as usize),
            Kernel::Direct(Direct { cols, col_lanes, split, .. }) => {
                (pieces.div_ceil(self.threads / (col_lanes * split)), cols * col_lanes)
            }
        };
        // Each panel reads all of A again. Small blocks do better with B held in both halves of a split L2.
        let panel_bytes = target.l2_bytes * if a.block > 32 { 6 } else { 3 } / 10;
        let col_tiles = c.cols.div_ceil(cols);
        let panel_tiles = (panel_bytes / product_of([b.rows.max(1), cols, ty.size()])).clamp(1, col_tiles);
        Tiling { row_tiles, col_tiles, panel_tiles }
    }
}

fn direct(product: &Product, target: &Properties) -> Shape {
    let Product { ty, a, c, .. } = product;
    let (size, lanes) = (ty.size(), target.lanes as usize);
    let (vector, along_k) = (VECTOR_BYTES / size, product.a_lines().order == Order::ByRows);
    let wide = c.cols * size >= 2 * CACHE_LINE;
    let cols = c.cols.next_power_of_two().min(if wide || c.cols == 2 { 2 * vector } else { vector });
    let col_lanes = c.cols.div_ceil(cols).next_power_of_two().min(if wide { 8 } else { 16 });

    let rows = match c.cols {
        3.. => a.block,
        _ if !along_k && a.block > vector && a.block.is_multiple_of(vector) => vector,
        _ => 1,
    };
    let largest_divisor = |most: usize| (1..=most).rfind(|&depth| a.block.is_multiple_of(depth)).unwrap_or(1);
    let depth = match a.block {
        _ if a.block * size <= 64 && a.block <= 8 => a.block,
        _ if vector > 1 && a.block.is_multiple_of(vector) => vector,
        _ => largest_divisor(2 * vector + 1),
    };
    // Enough loads in flight to cover the latency, but no more than the registers hold.
    let mut unroll = (8 * VECTOR_BYTES / (depth * (rows + cols) * size)).clamp(1, 4);

    // Rows are shared out among lanes until the GPU is full, or their shares get short.
    let patches = product_of([c.rows.div_ceil(rows), c.cols.div_ceil(cols), c.batches]);
    let to_fill = (960 * target.multiprocessors as usize).div_ceil(patches);
    let to_coalesce = if c.cols <= 2 { 8 } else { 1 };
    let slices = product.slots_per_row() * (a.block / depth);
    let mut split = to_fill.max(to_coalesce).min(slices / 4).next_power_of_two().min(lanes / col_lanes);
    let split_first = along_k && (a.layout == Layout::ByRows || depth < a.block);
    // Rows of three or five values straddle sectors, so a warp wastes less on eight of them than on four.
    if c.cols == 1 && !split_first && split == 8 && matches!(depth, 3 | 5) {
        (split, unroll) = (4, 4);
    }

    Shape {
        kernel: Kernel::Direct(Direct { indexing: Indexing::of(product), cols, col_lanes, split, split_first, unroll }),
        threads: if wide { 256 } else { 128 },
        resident: if wide && target.vendor == Vendor::Nvidia { [4, 3, 2, 2][rows - 1] } else { 1 },
        rows,
        depth,
        a: Access::of_a(product, rows, depth),
        b: Access::of_b(product, cols, depth),
    }
}

/// A staged kernel's warps, and its ring of buffers.
#[derive(Clone, Copy)]
struct Ring {
    warp_cols: usize,
    warps: usize,
    depth: usize,
    stages: usize,
}

impl Ring {
    fn new(product: &Product, target: &Properties, rows: usize) -> Self {
        let (ty, n) = (product.ty, product.c.cols);
        let widest_tiles = product_of([product.c.rows.div_ceil(rows), n.div_ceil(256), product.c.batches]);
        let [mut warp_cols, mut warps, mut depth, mut stages] = match (ty.complex, ty.double, rows) {
            // Few large tiles would leave some multiprocessors idle in the last round.
            (false, _, 17..=32) if widest_tiles < 6 * target.multiprocessors as usize => [32, 4, 16, 3],
            (false, false, 9..=16) => [64, 4, 32, 2],
            (false, false, ..=32) => [64, 4, 16, 3],
            (false, true, ..=8) => [64, 2, 8, 3],
            (false, true, ..=16) => [32, 8, 16, 3],
            (false, true, 25..=32) => [64, 4, 16, 3],
            (false, true, 64) if product.b.lines.order == Order::ByColumns => [32, 4, 32, 2],
            (false, ..) => [32, 4, 16, 3],
            (true, false, 25..) => [16, 4, 16, 2],
            (true, true, ..=8) => [32, 4, 8, 3],
            (true, ..) => [32, 2, 16, 2],
        };
        // Short tiles live on L2's rate, so their columns of B must fit there even if A is then read more often.
        let fitting = (target.l2_bytes * 6 / 10 / product_of([product.b.rows.max(1), ty.size()])) / 64 * 64;
        if rows <= 16 && (64..warp_cols * warps).contains(&fitting) {
            [warp_cols, warps, depth, stages] = [32, fitting.min(128) / 32, 16, 3];
        }
        // Columns are dealt out evenly, so that the last tile is not nearly empty.
        let cols = n.div_ceil(n.div_ceil(warp_cols * warps));
        match cols {
            ..=16 => Self { warp_cols: cols.next_power_of_two(), warps: 1, depth: 32, stages: 3 },
            _ if 4 * cols > 3 * warp_cols * warps => Self { warp_cols, warps, depth, stages },
            _ if ty.complex => Self { warp_cols: 16, warps: cols.div_ceil(16), depth: 16, stages: 3 },
            _ => Self { warp_cols: 32, warps: cols.div_ceil(32), depth: 16, stages: if cols <= 32 { 4 } else { 3 } },
        }
    }

    /// The next smaller one, for GPUs with little shared memory.
    fn shrunk(self) -> Self {
        match self {
            Self { stages: 3.., .. } => Self { stages: self.stages - 1, ..self },
            Self { depth: 32.., .. } | Self { warps: 1, .. } => Self { depth: self.depth / 2, ..self },
            _ => Self { warps: self.warps / 2, ..self },
        }
    }
}

fn staged(product: &Product, target: &Properties, atom: Atom) -> Shape {
    let Product { ty, a, c, .. } = product;
    // Tall tiles read B less often; shorter ones fill the GPU when C is small.
    let (mut most_rows, least_rows) = (64 / ty.parts(), atom.rows().max(if c.cols <= 16 { 8 } else { 16 }));
    let (rows, mut ring) = loop {
        let tiles_per_block = a.block.div_ceil(most_rows);
        let rows = a.block.div_ceil(tiles_per_block);
        let rows = if a.block < atom.rows() { a.block } else { rows.next_multiple_of(atom.rows()) };
        let ring = Ring::new(product, target, rows);
        let warps = product_of([c.rows.div_ceil(rows), c.cols.div_ceil(ring.warp_cols), c.batches]);
        let per_multiprocessor = match (c.cols, rows) {
            (..=16, _) => 14,
            (_, ..=32) => 3,
            _ => 7,
        };
        if warps >= per_multiprocessor * target.multiprocessors as usize || most_rows <= least_rows {
            break (rows, ring);
        }
        most_rows /= 2;
    };
    if !copies_asynchronously(target) {
        ring.stages = 2;
    }
    loop {
        let (shape, shared_bytes) = staged_with(product, target, atom, rows, ring);
        if shared_bytes <= target.shared_bytes_per_block {
            return shape;
        }
        ring = ring.shrunk();
    }
}

pub fn copies_asynchronously(target: &Properties) -> bool {
    target.compute_capability() >= Some(80)
}

fn staged_with(product: &Product, target: &Properties, atom: Atom, rows: usize, ring: Ring) -> (Shape, usize) {
    let (size, Ring { warp_cols, warps, depth, stages }) = (product.ty.size(), ring);
    let cols = warp_cols * warps;
    let (a, b) = (Access::of_a(product, rows, depth), Access::of_b(product, cols, depth));
    let slab = |access: Access, extent: usize| {
        let padded = extent.next_multiple_of(extent.next_power_of_two().min(CACHE_LINE / size));
        let (lines, length) = if access.along_k { (extent, depth) } else { (depth, padded) };
        (length, (lines * length * size).next_multiple_of(VECTOR_BYTES))
    };
    let ((a_length, a_bytes), (b_length, b_bytes)) = (slab(a, rows), slab(b, cols));
    let result_bytes = (rows * (cols | 1) * size).next_multiple_of(VECTOR_BYTES);
    let list = match product.a.block {
        ..=8 => 256,
        9..=32 => 128,
        _ => 64,
    };
    let shared_bytes = result_bytes.max(stages * (a_bytes + b_bytes)) + (list + 1) * VECTOR_BYTES;

    let sum_registers = rows.div_ceil(8) * warp_cols.div_ceil(16) * product.ty.parts() * 8;
    let resident_warps = match sum_registers {
        ..=16 => 20,
        17..=32 => 16,
        33..=96 => 12,
        _ => 8,
    };
    let by_shared_memory = target.shared_bytes_per_multiprocessor / (shared_bytes + 1024);
    let resident = if atom == Atom::Tensor { by_shared_memory.min(resident_warps / warps).max(1) } else { 1 };
    let kernel = Kernel::Staged(Staged { atom, warp_cols, stages, list, a_length, b_length, shared_bytes });
    (Shape { kernel, threads: warps * target.lanes as usize, resident, rows, depth, a, b }, shared_bytes)
}
