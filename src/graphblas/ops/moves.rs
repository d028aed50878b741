//! The operations that give a store's entries new places, on the CPU or on the GPU.

use super::blocks;
use crate::algebra::{BinaryOp, BinaryOpcode, Type};
use crate::base::{Result, reserve};
use crate::cpu;
use crate::cpu::batch::constant_result;
use crate::cpu::ops::concat::Tile;
use crate::cpu::ops::picks::{Block, Picks, covers};
use crate::cpu::ops::rearrange;
use crate::gpu::graph::rearrange as gpu;
use crate::graphblas::entrywise::cast_values;
use crate::graphblas::placement::{self, Job, Work};
use crate::storage::{Orientation, Store};

/// Whether the entries are known without any array, so that the CPU needs no more than constant time for them.
fn is_trivial(store: &Store) -> bool {
    store.nvals == 0 || (store.iso && store.is_complete())
}

/// `t(s, u) = a(majors[s], minors[u])`. The picks must be in range.
pub fn extract(store: &Store, block @ (majors, minors): Block) -> Result<Store> {
    let on_cpu = || cpu::ops::extract::extract(store, block);
    if is_trivial(store) || majors.is_empty() || minors.is_empty() || covers(block, store.shape()) {
        return on_cpu();
    }
    if store.is_dense() {
        return blocks::gather(store, block);
    }
    let share = |picks: Picks, limit: u64| picks.len() as f64 / limit as f64;
    let visited = store.nvals as f64 * share(majors, store.majors);
    let kept = visited * share(minors, store.minors);
    let listed = |picks| if let Picks::List { indices, .. } = picks { indices.len() as f64 } else { 0.0 };
    let listed = listed(majors) + listed(minors);
    let work = Work {
        moved: visited.min(majors.len() as f64 * minors.len() as f64).max(kept) + listed,
        sorted: if minors.is_rising() { 0.0 } else { kept },
        uploaded_bytes: size_of::<u32>() as f64 * listed,
    };
    let on_gpu = |stream| gpu::extract(stream, store, blocks::for_gpu(block), minors.is_rising());
    placement::run(&Job::rearranging(&[store], work), on_gpu, on_cpu)
}

/// The entries that fit in `shape`, at their places.
pub fn resize(store: &Store, shape: (u64, u64)) -> Result<Store> {
    let kept =
        extract(store, (Picks::range(0..store.majors.min(shape.0)), Picks::range(0..store.minors.min(shape.1))))?;
    if kept.shape() == shape {
        return Ok(kept);
    }
    if kept.nvals == 0 {
        return Store::empty(store.ty, shape);
    }
    // The CPU shares the indices of a sparse store, while the GPU copies them.
    let (inputs, steps) = ([&kept], if kept.is_dense() { kept.slots() } else { kept.lines() });
    placement::run(
        &Job::rearranging(&inputs, Work::moving(kept.slots() as f64)).with_cpu_steps(steps as f64),
        |stream| gpu::grow(stream, &kept, shape, rearrange::grown_format(&kept, shape)),
        || rearrange::grow(&kept, shape),
    )
}

/// The same sequence of places, cut into lines of another length.
pub fn reshape(store: &Store, shape: (u64, u64)) -> Result<Store> {
    if store.nvals == 0 {
        return Store::empty(store.ty, shape);
    }
    let on_cpu = || rearrange::reshape(store, shape);
    if store.is_dense() || shape == store.shape() {
        return on_cpu();
    }
    let work = Work::moving(store.nvals as f64);
    placement::run(&Job::rearranging(&[store], work), |stream| gpu::reshape(stream, store, shape), on_cpu)
}

/// The square store with a one-line store on the diagonal that starts at `corner`.
pub fn onto_diagonal(vector: &Store, corner: (u64, u64)) -> Result<Store> {
    let on_cpu = || rearrange::onto_diagonal(vector, corner);
    if vector.nvals == 0 {
        return on_cpu();
    }
    let work = Work::moving(vector.host_slots() as f64);
    placement::run(&Job::rearranging(&[vector], work), |stream| gpu::onto_diagonal(stream, vector, corner), on_cpu)
}

/// The `len` places of the diagonal that starts at `corner`, as a one-line store.
pub fn diagonal(store: &Store, corner: (u64, u64), len: u64) -> Result<Store> {
    if len == 0 || store.nvals == 0 {
        return Store::empty(store.ty, (1, len));
    }
    let on_cpu = || rearrange::diagonal(store, corner, len);
    if is_trivial(store) {
        return on_cpu();
    }
    let work = Work::moving(len.min(store.lines() as u64) as f64);
    placement::run(&Job::rearranging(&[store], work), |stream| gpu::diagonal(stream, store, corner, len), on_cpu)
}

/// The tiles have the type `ty`, cover `shape` without overlap, and are in order of their corners.
pub fn concat(mut tiles: Vec<Tile>, ty: Type, shape: (u64, u64)) -> Result<Store> {
    /// Each tile takes a launch, which lasts as long as moving this many entries.
    const ENTRIES_PER_LAUNCH: f64 = 2e5;
    tiles.retain(|tile| tile.contents.nvals > 0);
    if tiles.is_empty() {
        return Store::empty(ty, shape);
    }
    let (mut inputs, mut placed) = (Vec::new(), Vec::new());
    reserve(&mut inputs, tiles.len()).and_then(|()| reserve(&mut placed, tiles.len()))?;
    inputs.extend(tiles.iter().map(|tile| &tile.contents));
    placed.extend(tiles.iter().map(|tile| (&tile.contents, tile.corner)));
    let slots: f64 = inputs.iter().map(|tile| tile.host_slots() as f64).sum();
    let job = Job::rearranging(&inputs, Work::moving(slots + ENTRIES_PER_LAUNCH * tiles.len() as f64));
    let job = job.with_cpu_steps(Work::moving(slots).cpu_steps());
    let joined = placement::run(&job, |stream| gpu::concat(stream, &placed, ty, shape).map(Some), || Ok(None))?;
    joined.map_or_else(|| cpu::ops::concat::concat(tiles, ty, shape), Ok)
}

/// The result's dimensions must fit in 64 bits.
pub fn kronecker(op: &BinaryOp, a: &Store, b: &Store, orientation: Orientation) -> Result<Store> {
    let on_cpu = || cpu::ops::kronecker::kronecker(op, a, b, orientation);
    let iso = constant_result(op, a.iso_value()?.as_ref(), b.iso_value()?.as_ref());
    if a.nvals == 0 || b.nvals == 0 || (iso.is_some() && a.is_complete() && b.is_complete()) {
        return on_cpu();
    }
    let as_read = |store, ty: Option<Type>| cast_values(store, ty.filter(|_| iso.is_none()).unwrap_or(store.ty));
    placement::run(
        &Job::rearranging(&[a, b], Work::moving(a.nvals as f64 * b.nvals as f64))
            .only_if(iso.is_some() || op.gpu_expression().is_some()),
        |stream| {
            let operands = (&as_read(a, op.x_type())?, &as_read(b, op.y_type())?);
            gpu::kronecker(stream, op, operands, iso.as_ref(), orientation)
        },
        on_cpu,
    )
}

/// Each line's values in the order of `op`, and as `UINT64` the minor that each had.
pub fn sort(store: &Store, op: &BinaryOp) -> Result<(Store, Store)> {
    if store.nvals == 0 {
        return Ok((Store::empty(store.ty, store.shape())?, Store::empty(Type::UINT64, store.shape())?));
    }
    let (entries, descends) = (store.nvals as f64, op.opcode() == BinaryOpcode::Gt);
    let work = Work { sorted: if store.iso { 0.0 } else { entries }, ..Work::moving(entries) };
    placement::run(
        &Job::rearranging(&[store], work).only_if(store.iso || descends || op.opcode() == BinaryOpcode::Lt),
        |stream| gpu::sort_by_value(stream, store, &|store| cast_values(store, op.declared_x_type()), descends),
        || cpu::ops::sort::sort(store, op),
    )
}
