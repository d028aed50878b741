//! Stores and arrays as kernels see them.

use std::sync::Arc;

use bytemuck::Zeroable;

use crate::base::Result;
use crate::device::{DeviceBuffer, DevicePtr, Stream};
use crate::storage::{Buffer, Indices, Pattern, Store, Width};

kernel_struct! {
    pub struct Integers {
        pub data: DevicePtr,
        wide: u64,
    }
}

kernel_struct! {
    pub struct StoreView {
        pub list: Integers,
        pub offsets: Integers,
        pub indices: Integers,
        pub present: DevicePtr,
        pub values: DevicePtr,
        pub vectors: u64,
        pub minors: u64,
        pub iso: u32,
        pub inverted: u32,
    }
}

kernel_struct! {
    pub struct Move {
        target: DevicePtr,
        source: DevicePtr,
        size: u64,
    }
}

impl Integers {
    pub fn new(data: DevicePtr, width: Width) -> Self {
        Self { data, wide: (width == Width::W64).into() }
    }

    pub fn width(self) -> Width {
        if self.wide == 0 { Width::W32 } else { Width::W64 }
    }

    pub fn column(self) -> Column {
        Column { data: self.data, size: self.width().bytes() }
    }
}

impl StoreView {
    /// A full pattern with no values.
    pub fn dense(vectors: u64, minors: u64) -> Self {
        Self { vectors, minors, ..Self::zeroed() }
    }
}

/// A device array of elements of any one size.
#[derive(Clone, Copy)]
pub struct Column {
    pub data: DevicePtr,
    pub size: usize,
}

impl Column {
    pub const NONE: Self = Self { data: DevicePtr::NULL, size: 0 };

    pub fn moving_to(self, target: &DeviceBuffer) -> Move {
        Move { target: target.ptr(), source: self.data, size: self.size as u64 }
    }
}

/// A store's arrays, kept on the device for as long as this lives.
pub struct Resident {
    pub view: StoreView,
    _arrays: Vec<Arc<DeviceBuffer>>,
}

impl Resident {
    /// The values are moved only if they will be read.
    pub fn new(stream: Stream, store: &Store, with_values: bool) -> Result<Self> {
        let mut arrays = Vec::new();
        let mut pin = |buffer: &Buffer| -> Result<DevicePtr> {
            let array = buffer.device(stream.gpu())?;
            let data = array.ptr();
            arrays.push(array);
            Ok(data)
        };
        let mut view = StoreView { iso: store.iso.into(), ..StoreView::dense(store.lines() as u64, store.minors) };
        if with_values {
            view.values = pin(&store.values)?;
        }
        if let Pattern::Bitmap { present } = &store.pattern {
            view.present = pin(present)?;
        }
        let mut integers = |array: &Indices| pin(&array.buffer).map(|data| Integers::new(data, array.width));
        if let Pattern::Hypersparse { list, .. } = &store.pattern {
            view.list = integers(list)?;
        }
        if let Pattern::Hypersparse { offsets, indices, .. } | Pattern::Sparse { offsets, indices } = &store.pattern {
            (view.offsets, view.indices) = (integers(offsets)?, integers(indices)?);
        }
        Ok(Self { view, _arrays: arrays })
    }
}

/// Room for `count` elements.
pub fn allocate(stream: Stream, count: u64, size: usize) -> Result<DeviceBuffer> {
    stream.alloc((count as usize).saturating_mul(size))
}

pub fn into_buffer(array: DeviceBuffer) -> Buffer {
    let bytes = array.bytes();
    Buffer::on_device(array, bytes)
}

pub fn into_indices(array: DeviceBuffer, width: Width) -> Indices {
    Indices { buffer: into_buffer(array), width }
}
