//! The masked product: `T(i,j) = sum over k of left(i,k) * right(j,k)`, for the places that a mask allows.

use super::entrywise::is_thin;
use super::job::{Problem, at_places};
use super::launch::MOST_POSITIONS;
use super::places::Places;
use super::{held, panels, skew, tiled, walk};
use crate::base::Result;
use crate::device::Stream;
use crate::ensure;
use crate::storage::{Format, Store};

/// A result with no more places than this is a bitmap however few of them can hold an entry.
const SMALL_BITMAP: u64 = 1 << 20;
/// A larger one is, if one place in this many can.
const SPARSEST_BITMAP: u64 = 64;
/// The longest dot of two iso full operands that is worth walking along.
const LONGEST_CONSTANT_DOT: u64 = 1 << 20;

fn is_in_proportion(places: u64, entries: u64) -> bool {
    places <= entries.saturating_mul(SPARSEST_BITMAP).clamp(SMALL_BITMAP, MOST_POSITIONS)
}

/// Whether a flag and a value for each of `places` is memory in proportion to one of these operands.
pub fn fits_bitmap(places: u64, operands: [&Store; 2]) -> bool {
    let size = |store: &Store| match store.is_dense() && is_thin(store.shape()) {
        true => store.places(),
        false if is_constant(store) => 0,
        false => store.nvals,
    };
    operands.into_iter().any(|store| is_in_proportion(places, size(store)))
}

fn has_room(Problem { mask, left, right, .. }: &Problem) -> bool {
    let places = left.majors.saturating_mul(right.majors);
    let occupied = |store: &Store| store.nvals.min(store.lines() as u64);
    fits_bitmap(places, [left, right])
        || is_in_proportion(places, occupied(left).saturating_mul(occupied(right)))
        || mask.is_some_and(|mask| !mask.complement && !is_constant(mask.store))
}

/// Such a store takes no memory, whatever its dimensions.
fn is_constant(store: &Store) -> bool {
    store.iso && store.format() == Format::Full
}

/// The allowed dots that are not empty. Gives `NotImplemented` for a product that only the CPU can do.
pub fn masked_product(stream: Stream, problem: &Problem) -> Result<Store> {
    let Problem { mask, left, right, product } = *problem;
    let shape = (left.majors, right.majors);
    if problem.is_plainly_empty() {
        return Store::empty(product.semiring.add.ty(), shape);
    }
    ensure!(has_room(problem), NotImplemented, "the result is too sparse to be a bitmap");
    let is_endless = is_constant(left) && is_constant(right) && left.minors > LONGEST_CONSTANT_DOT;
    ensure!(!is_endless, NotImplemented, "the dots of two iso full matrices are too long to walk");
    let places = match mask {
        Some(mask) if !mask.complement => Places::of_entries(stream, mask)?,
        _ => Places::everywhere(stream, shape, mask)?,
    };
    at_places(stream, problem, &places, |job| {
        if tiled::suits(&job) {
            tiled::run(&job)
        } else if held::suits(&job) {
            skew::run(job, &places)
        } else if let Some(layout) = panels::layout_for(&job)? {
            panels::run(&job, &layout)
        } else {
            walk::run(&job)
        }
    })
}
