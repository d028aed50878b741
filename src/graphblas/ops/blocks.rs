//! Moving entries between a store and a block of it, on the CPU or on the GPU.

use crate::base::Result;
use crate::cpu;
use crate::cpu::ops::picks::{Block, Picks, Stride, covers, shape_of};
use crate::gpu::graph::entrywise;
use crate::graphblas::placement::{self, Job};
use crate::storage::Store;

/// An entry at a random place costs about this many steps.
const STEPS_PER_PICK: f64 = 4.0;
/// Looking up every place of a block suits a sparse source while there are this few for each entry or listed index.
const PLACES_PER_ITEM: u64 = 16;

pub fn for_gpu<'a>((majors, minors): Block<'a>) -> (entrywise::Picks<'a>, entrywise::Picks<'a>) {
    let convert = |picks| match picks {
        Picks::Stride(Stride { first, step, len }) => entrywise::Picks::Stride { first, step, len },
        Picks::List { indices, .. } => entrywise::Picks::List(indices),
    };
    (convert(majors), convert(minors))
}

/// Whether [`gather`] is the way to extract this block: it has work to do, and a dense result is in proportion.
pub fn suits_gather(store: &Store, (majors, minors): Block) -> bool {
    let places = majors.len().saturating_mul(minors.len());
    let listed = |picks| if let Picks::List { indices, .. } = picks { indices.len() as u64 } else { 0 };
    let items = store.nvals.saturating_add(listed(majors) + listed(minors));
    let is_line = majors.len().min(minors.len()) == 1 && places / PLACES_PER_ITEM <= items;
    let is_trivial = places == 0 || store.nvals == 0 || (store.iso && store.is_complete());
    !is_trivial && (store.is_dense() || is_line)
}

/// `t(s, u) = a(majors[s], minors[u])`
pub fn gather(store: &Store, block: Block) -> Result<Store> {
    let ((majors, minors), inputs) = (shape_of(block), [store]);
    let places = majors as f64 * minors as f64;
    let visited =
        if store.is_dense() { places } else { places.min(store.nvals as f64 / store.lines() as f64 * majors as f64) };
    placement::run(
        &Job::new(&inputs, STEPS_PER_PICK * visited).with_gpu_steps(STEPS_PER_PICK * places),
        |stream| entrywise::gather(stream, store, for_gpu(block)),
        || cpu::ops::extract::extract(store, block),
    )
}

/// `t(majors[s], minors[u]) = a(s, u)` in an otherwise empty store of `shape`. The picks must rise.
pub fn embed(store: &Store, block: Block, shape: (u64, u64)) -> Result<Store> {
    if covers(block, shape) {
        return Ok(store.clone());
    }
    placement::run(
        &Job::new(&[store], 2.0 * store.slots() as f64),
        |stream| entrywise::embed(stream, store, for_gpu(block), shape),
        || cpu::ops::rearrange::embed(store, block, shape),
    )
}
