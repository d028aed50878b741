//! The sum of a store's values in a monoid.

use super::launch::{Kernels, MOST_POSITIONS, THREADS};
use super::prelude::Prelude;
use crate::algebra::{Monoid, Type, Value};
use crate::base::{Array, Result};
use crate::device::{DevicePtr, Launch, Program, Source, Stream};
use crate::storage::{Pattern, Store};
use crate::{ensure, note, source};

/// What a thread loads in one round.
const BYTES_PER_THREAD: usize = 64;

kernel_struct! {
    struct ReduceArguments {
        values: DevicePtr,
        present: DevicePtr,
        positions: u64,
        stop: DevicePtr,
        sums: DevicePtr,
        found: DevicePtr,
    }
}

pub fn program(stored: Type, is_bitmap: bool, monoid: &Monoid) -> Result<Program> {
    const SOURCES: &[Source] = &[
        source!("kernels_common/complex.h"),
        source!("kernels_common/algebra.h"),
        Source::PRELUDE,
        source!("kernels_common/graph/view.h"),
        source!("kernels_common/graph/sum.h"),
        source!("kernels_common/graph/reduce.cu"),
    ];
    let prelude = Prelude::new().monoid(monoid)?.alias("Stored", Some(stored))?.define("BITMAP", is_bitmap);
    Ok(Program::new("graph_reduce", SOURCES, prelude.into()))
}

/// Whether [`reduce`] takes this store and monoid. An iso store needs no kernel.
pub fn supports_reduce(store: &Store, monoid: &Monoid) -> bool {
    !store.iso && store.slots() as u64 <= MOST_POSITIONS && monoid.op.gpu_expression().is_some()
}

/// Each block leaves one partial sum, and the host adds those.
pub fn reduce(stream: Stream, store: &Store, monoid: &Monoid) -> Result<Value> {
    ensure!(supports_reduce(store, monoid), NotImplemented, "this reduction runs on the CPU only");
    note!("kernel=reduce");
    let (gpu, size) = (stream.gpu(), monoid.ty().size());
    let present = match &store.pattern {
        Pattern::Bitmap { present } => Some(present.device(gpu)?),
        _ => None,
    };
    let values = store.values.device(gpu)?;
    let kernels = Kernels::load(stream, &program(store.ty, present.is_some(), monoid)?)?;
    let resident = kernels.resident_blocks("reduce", THREADS, 0)?;
    let needed = (store.slots() * store.ty.size()).div_ceil(BYTES_PER_THREAD * THREADS as usize);
    let blocks = needed.min(resident as usize).max(1);

    let stop_at = (blocks * (size + 1)).next_multiple_of(size_of::<u32>());
    let results = stream.alloc_zeroed(stop_at + size_of::<u32>())?;
    let arguments = ReduceArguments {
        values: values.ptr(),
        present: present.as_ref().map_or(DevicePtr::NULL, |present| present.ptr()),
        positions: store.slots() as u64,
        stop: results.ptr().offset(stop_at),
        sums: results.ptr(),
        found: results.ptr().offset(blocks * size),
    };
    kernels.launch("reduce", Launch::linear(blocks as u32, THREADS), &arguments)?;

    let mut bytes = Array::<u8>::zeroed(blocks * (size + 1))?;
    stream.download(&mut bytes, results.ptr())?;
    let (sums, found) = bytes.split_at_mut(blocks * size);
    let mut count = 0;
    for block in (0..blocks).filter(|&block| found[block] != 0) {
        sums.copy_within(block * size..(block + 1) * size, count * size);
        count += 1;
    }
    let mut total = monoid.identity.clone();
    monoid.fold(total.bytes_mut(), &sums[..count * size]);
    Ok(total)
}
