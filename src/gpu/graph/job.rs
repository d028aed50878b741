//! A product on its way to the kernels: its operands on the device, and room for a result at every place.

use std::rc::Rc;

use bytemuck::Zeroable;

use super::compact::{Flags, Values, keep_flagged};
use super::places::{Mask, Places};
use super::specialisation::Specialisation;
use super::view::{Integers, Resident, StoreView, allocate, into_buffer};
use crate::algebra::{Type, Value};
use crate::base::Result;
use crate::device::{DeviceBuffer, DevicePtr, Stream};
use crate::storage::{Buffer, Product, Store};

/// The result's lines are `left`'s. Each kernel says how it wants `right` held.
pub struct Problem<'a> {
    pub mask: Option<Mask<'a>>,
    pub left: &'a Store,
    pub right: &'a Store,
    pub product: &'a Product,
}

impl Problem<'_> {
    pub(super) fn is_plainly_empty(&self) -> bool {
        let allows_nothing = self.mask.is_some_and(|mask| mask.store.nvals == 0 && !mask.complement);
        allows_nothing || self.left.nvals == 0 || self.right.nvals == 0
    }

    /// Room for `count` values of the result, or its one value if it is iso.
    pub(super) fn values(&self, stream: Stream, count: u64) -> Result<NewValues> {
        let ty = self.product.semiring.add.ty();
        Ok(match &self.product.iso {
            Some(value) => NewValues::Iso(value.clone()),
            None => NewValues::Each(ty, allocate(stream, count, ty.size())?),
        })
    }
}

pub enum NewValues {
    Iso(Value),
    Each(Type, DeviceBuffer),
}

impl NewValues {
    pub fn ptr(&self) -> DevicePtr {
        match self {
            Self::Iso(_) => DevicePtr::NULL,
            Self::Each(_, array) => array.ptr(),
        }
    }

    /// For once the kernels that write them are queued: from here on, a fork or an eviction may copy them to the host.
    pub fn written(self) -> Result<Values> {
        Ok(match self {
            Self::Iso(value) => Values { ty: value.ty(), buffer: Buffer::copy_of(value.bytes())?, iso: true },
            Self::Each(ty, array) => Values { ty, buffer: into_buffer(array), iso: false },
        })
    }
}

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

#[derive(Clone)]
pub struct Job<'a> {
    pub stream: Stream,
    pub specialisation: Specialisation,
    pub operands: Operands,
    pub left: &'a Store,
    pub right: &'a Store,
    _arrays: Rc<[Resident; 2]>,
}

impl<'a> Job<'a> {
    /// With nowhere to write yet.
    pub fn new(stream: Stream, problem: &Problem<'a>, places: &Places) -> Result<Self> {
        let Problem { left, right, product, .. } = *problem;
        let specialisation = Specialisation::new(left, right, product, places.count.max(places.view.vectors))?;
        let arrays = [
            Resident::new(stream, left, specialisation.left.ty.is_some())?,
            Resident::new(stream, right, specialisation.right.ty.is_some())?,
        ];
        let operands = Operands {
            places: places.view,
            left: arrays[0].view,
            right: arrays[1].view,
            place_count: places.count,
            ..Zeroable::zeroed()
        };
        Ok(Self { stream, specialisation, operands, left, right, _arrays: Rc::new(arrays) })
    }

    /// The transpose of this product, at other places.
    pub fn swapped(&self, places: StoreView, place_count: u64, targets: Integers) -> Self {
        let (left, right) = (self.operands.right, self.operands.left);
        Self {
            specialisation: self.specialisation.swapped(),
            operands: Operands { places, left, right, place_count, targets, ..self.operands },
            left: self.right,
            right: self.left,
            ..self.clone()
        }
    }
}

/// The result of `kernels`, which write a flag and a value for each place that has an entry.
pub fn at_places(
    stream: Stream,
    problem: &Problem,
    places: &Places,
    kernels: impl FnOnce(Job) -> Result<()>,
) -> Result<Store> {
    let mut job = Job::new(stream, problem, places)?;
    let (found, values) = (Flags::new(stream, places.count)?, problem.values(stream, places.count)?);
    (job.operands.found, job.operands.values) = (found.ptr(), values.ptr());
    kernels(job)?;
    keep_flagged(found, places.shape, &places.pattern, places.view, values.written()?)
}
