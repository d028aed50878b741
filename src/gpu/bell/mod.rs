//! `C = alpha * op(A) * op(B) + beta * C` for a Blocked-ELL A, on a GPU.

mod arguments;
mod programs;
mod shape;
mod workspace;

pub use programs::samples;

use crate::base::Result;
use crate::device::{DevicePtr, Gpu, Kernel, Launch, Module, Stream};
use crate::storage::bell::{Product, product_of};
use crate::{ensure, note};
use arguments::{Arguments, Indexing, Packing};
use programs::{PACK_TILE, PREPARE_THREADS};
use shape::{Atom, Shape};
use workspace::Workspace;

pub fn workspace_bytes(product: &Product) -> usize {
    Workspace::new(product, DevicePtr::NULL).bytes
}

/// A product with its kernels loaded, ready to be queued.
pub struct Plan<'a> {
    product: &'a Product,
    workspace: Workspace,
    prepare: Option<Module>,
    multiply: Kernel,
    launch: Launch,
    arguments: Arguments,
    tiles: usize,
}

impl<'a> Plan<'a> {
    /// C must not be empty, and `workspace` must have [`workspace_bytes`] by the time the plan runs.
    pub fn new(product: &'a Product, gpu: &'static Gpu, workspace: DevicePtr) -> Result<Self> {
        let (target, workspace) = (gpu.properties(), Workspace::new(product, workspace));
        let prepared = Product { b: workspace.packed_b.unwrap_or(product.b), ..*product };
        let shape = Shape::choose(&prepared, target, Atom::best(target, gpu.has_matrix_cores(product.ty.double)?));
        let tiling = shape.tiling(&prepared, target);
        let tiles = product_of([tiling.row_tiles, tiling.col_tiles, product.c.batches]);
        ensure!(u32::try_from(tiles).is_ok(), InvalidSize, "C has {tiles} tiles, more than a product can number");

        let shared_bytes = match shape.kernel {
            shape::Kernel::Staged(staged) => {
                note!("kernel=staged atom={}", staged.atom.name());
                staged.shared_bytes
            }
            shape::Kernel::Direct(_) => {
                note!("kernel=direct");
                0
            }
        };
        note!("tiles={}x{} packed_b={}", tiling.row_tiles, tiling.col_tiles, workspace.packed_b.is_some());
        Ok(Self {
            product,
            prepare: (workspace.bytes > 0).then(|| gpu.load(&programs::prepare(product.ty))).transpose()?,
            multiply: gpu.load(&programs::multiply(&prepared, &shape, target))?.kernel("bell_multiply")?,
            launch: Launch::linear(0, shape.threads as u32).with_shared(shared_bytes),
            arguments: Arguments::new(&prepared, workspace.columns, tiling),
            workspace,
            tiles,
        })
    }

    /// Queues the product. It neither allocates nor waits.
    pub fn run(&self, stream: Stream) -> Result<()> {
        if let Some(prepare) = &self.prepare {
            self.list_columns(stream, prepare)?;
            self.pack_b(stream, prepare)?;
        }
        let most_tiles = stream.gpu().properties().max_grid[0] as usize;
        for first_tile in (0..self.tiles).step_by(most_tiles) {
            let grid = [most_tiles.min(self.tiles - first_tile) as u32, 1, 1];
            let mut arguments = self.arguments;
            arguments.first_tile = first_tile;
            stream.launch(&self.multiply, Launch { grid, ..self.launch }, &arguments)?;
        }
        Ok(())
    }

    fn list_columns(&self, stream: Stream, prepare: &Module) -> Result<()> {
        let Product { a, transpose_a: true, .. } = self.product else { return Ok(()) };
        let mut arguments = self.arguments;
        arguments.pattern.indexing = Indexing::of_indices(a) as u64;
        stream.fill(self.workspace.columns.cursor, 0, self.workspace.zeroed_bytes)?;
        let (slots, lists) = (a.index_count(), a.batches * a.block_cols());
        for (name, items) in
            [("bell_count_columns", slots), ("bell_place_columns", lists), ("bell_list_columns", slots)]
        {
            let launch = Launch::strided(stream.gpu(), items as u64, PREPARE_THREADS as u32);
            stream.launch(&prepare.kernel(name)?, launch, &arguments)?;
        }
        Ok(())
    }

    fn pack_b(&self, stream: Stream, prepare: &Module) -> Result<()> {
        let Some(packed) = &self.workspace.packed_b else { return Ok(()) };
        let tiles = packed.batches * packed.rows.div_ceil(PACK_TILE) * packed.cols.div_ceil(PACK_TILE);
        let launch = Launch::strided(stream.gpu(), (tiles * PREPARE_THREADS) as u64, PREPARE_THREADS as u32);
        stream.launch(&prepare.kernel("bell_pack")?, launch, &Packing::new(&self.product.b, packed))
    }
}
