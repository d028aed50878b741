//! The masked product: `T(i,j) = sum over k of left(i,k) * right(j,k)`, for the places that a mask allows.

use bytemuck::Zeroable;

use super::compact::{Flags, Values, keep_flagged};
use super::launch::MOST_POSITIONS;
use super::places::Places;
use super::specialisation::Specialisation;
use super::view::{Integers, Resident, StoreView, allocate, into_buffer};
use super::{held, skew, tiled, walk};
use crate::base::Result;
use crate::device::{DevicePtr, Stream};
use crate::ensure;
use crate::storage::{Buffer, Format, Product, Store};

/// A result with no more places than this is a bitmap however few of them can hold an entry.
const SMALL_BITMAP: u64 = 1 << 20;
/// A larger one is, if one place in this many can.
const SPARSEST_BITMAP: u64 = 16;
/// The longest dot of two iso full operands that is worth walking along.
const LONGEST_CONSTANT_DOT: u64 = 1 << 20;

kernel_struct! {
    /// `Product` in `product.h`.
    pub struct Operands {
        pub places: StoreView,
        pub left: StoreView,
        pub right: StoreView,
        pub place_count: u64,
        pub found: DevicePtr,
        pub values: DevicePtr,
        pub targets: Integers,
    }
}

/// One product, ready for any of the kernels.
pub struct Job<'a> {
    pub stream: Stream,
    pub specialisation: Specialisation,
    pub operands: Operands,
    pub left: &'a Store,
    pub right: &'a Store,
}

/// Whether a flag and a value for each place would take memory in proportion to the inputs and the result.
fn has_room(mask: Option<&Store>, complement: bool, left: &Store, right: &Store) -> bool {
    let places = left.majors.saturating_mul(right.majors);
    let occupied = |store: &Store| store.nvals.min(store.lines() as u64);
    let useful_places = occupied(left).saturating_mul(occupied(right)).saturating_mul(SPARSEST_BITMAP);
    let fits_bitmap = places <= useful_places.clamp(SMALL_BITMAP, MOST_POSITIONS);
    fits_bitmap || mask.is_some_and(|mask| !complement && !is_constant(mask))
}

/// Such a store takes no memory, whatever its dimensions.
fn is_constant(store: &Store) -> bool {
    store.iso && store.format() == Format::Full
}

/// The allowed dots that are not empty. Having no mask is like having a full structural one.
///
/// Gives `NotImplemented` for a product that only the CPU can do.
pub fn masked_product(
    stream: Stream,
    mask: Option<&Store>,
    structural: bool,
    complement: bool,
    left: &Store,
    right: &Store,
    product: &Product,
) -> Result<Store> {
    let (ty, shape) = (product.semiring.add.ty(), (left.majors, right.majors));
    let allows_nothing = mask.map_or(complement, |mask| mask.nvals == 0 && !complement);
    if allows_nothing || left.nvals == 0 || right.nvals == 0 {
        return Store::empty(ty, shape);
    }
    ensure!(has_room(mask, complement, left, right), NotImplemented, "the result is too sparse to be a bitmap");
    let is_endless = is_constant(left) && is_constant(right) && left.minors > LONGEST_CONSTANT_DOT;
    ensure!(!is_endless, NotImplemented, "the dots of two iso full matrices are too long to walk");
    let places = match mask {
        Some(mask) => Places::under(stream, mask, structural, complement)?,
        None => Places::everywhere(shape),
    };
    let specialisation = Specialisation::new(left, right, product, places.count.max(places.view.vectors))?;
    let left_arrays = Resident::new(stream, left, specialisation.left.ty.is_some())?;
    let right_arrays = Resident::new(stream, right, specialisation.right.ty.is_some())?;
    let found = Flags::new(stream, places.count)?;
    let (values, buffer) = match &product.iso {
        Some(value) => (None, Buffer::copy_of(value.bytes())?),
        None => {
            let buffer = into_buffer(allocate(stream, places.count, ty.size())?);
            (Some(buffer.device(stream.gpu())?), buffer)
        }
    };
    let operands = Operands {
        places: places.view,
        left: left_arrays.view,
        right: right_arrays.view,
        place_count: places.count,
        found: found.ptr(),
        values: values.as_ref().map_or(DevicePtr::NULL, |values| values.ptr()),
        targets: Integers::zeroed(),
    };
    let job = Job { stream, specialisation, operands, left, right };
    if tiled::suits(&job) {
        tiled::run(&job)?;
    } else if held::suits(&job) {
        skew::run(&job, &places)?;
    } else {
        walk::run(&job)?;
    }
    keep_flagged(found, shape, &places.pattern, places.view, Values { ty, buffer, iso: product.iso.is_some() })
}
