//! A store from tuples in host memory, in any order, with duplicates combined in the order given.

use super::super::compact::Ranks;
use super::entries::Entries;
use super::program::{for_entries, for_operator};
use crate::algebra::{self, BinaryOp, Type, Value};
use crate::base::{Result, SharedSlice, threads};
use crate::device::{DeviceBuffer, DevicePtr, Stream, Tally, TallyView};
use crate::note;
use crate::storage::{IndexSlice, Store, Values};

kernel_struct! {
    struct CombineArguments {
        ends: Ranks,
        values: DevicePtr,
    }
}

kernel_struct! {
    struct UniformArguments {
        values: DevicePtr,
        size: u64,
        compared: u64,
        tally: TallyView,
    }
}

/// At least one tuple, all of them in range.
pub struct Tuples<'a> {
    /// `None` when every major is 0, as in a vector.
    pub majors: Option<IndexSlice<'a>>,
    pub minors: IndexSlice<'a>,
    pub values: Values<'a>,
    /// The greatest major and the greatest minor.
    pub greatest: (u64, u64),
    pub is_sorted: bool,
}

/// Whether [`build`] takes `op` for duplicates among these values.
pub fn can_combine(op: &BinaryOp, values: &Values) -> bool {
    op.is_closed() && op.gpu_expression().is_some() && !values.iso
}

/// The result has the type `ty`, which must be the operator's. With no operator, a place keeps its last tuple.
pub fn build(stream: Stream, shape: (u64, u64), tuples: &Tuples, op: Option<&BinaryOp>, ty: Type) -> Result<Store> {
    // Where compiling is not allowed, that should show before the upload.
    for_entries(stream)?;
    note!("kernel=build");
    let iso = tuples.values.iso_value().map(|value| value.cast(ty));
    let mut entries =
        Entries::new(stream, shape, tuples.minors.len() as u64, if iso.is_some() { 0 } else { ty.size() })?;
    tuples.majors.map_or(Ok(()), |majors| entries.majors.upload(majors))?;
    entries.minors.upload(tuples.minors)?;
    upload_values(&entries.values.memory, ty, tuples.values)?;
    if !tuples.is_sorted {
        entries = entries.sorted_by_minor(tuples.greatest.1)?.sorted_by_major(tuples.greatest.0)?;
    }
    let ends = entries.run_ends(entries.places())?;
    if let Some(op) = op.filter(|_| ends.count < entries.count) {
        let arguments = CombineArguments { ends: ends.ranks, values: entries.values.memory.ptr() };
        for_operator(stream, op)?.over_items("combine_runs", entries.count, &arguments)?;
    }
    let model = iso.map_or_else(|| Store::empty(ty, shape), |value| Store::constant(&value, shape))?;
    entries.keep(&ends)?.into_store(&model)
}

/// Casts while staging, which spares a program for each pair of types.
fn upload_values(target: &DeviceBuffer, ty: Type, values: Values) -> Result<()> {
    if values.ty == ty {
        return target.stream().upload(target.ptr(), &values.bytes[..target.bytes()]);
    }
    let (to_size, from_size) = (ty.size(), values.ty.size());
    target.stream().upload_with(target.ptr(), target.bytes(), &|offset, staged| {
        let (source, count) = (&values.bytes[offset / to_size * from_size..], staged.len() / to_size);
        let staged = SharedSlice::new(staged);
        threads::for_each_range(count, |own| {
            // SAFETY: the ranges of different tasks are disjoint.
            let cast = unsafe { staged.part(own.start * to_size..own.end * to_size) };
            algebra::cast(ty, cast, values.ty, &source[own.start * from_size..own.end * from_size]);
        });
    })
}

/// A sparse or full store with entries, as iso if all its values are equal.
pub fn iso_if_uniform(stream: Stream, store: Store) -> Result<Store> {
    if store.iso {
        return Ok(store);
    }
    let (values, tally, size) = (store.values.device(stream.gpu())?, Tally::new(stream)?, store.ty.size() as u64);
    let (kernels, compared) = (for_entries(stream)?, (store.nvals - 1) * size);
    let arguments = UniformArguments { values: values.ptr(), size, compared, tally: tally.view() };
    kernels.over_items("find_difference", compared.max(1), &arguments)?;
    if tally.wait()? > 0 {
        return Ok(store);
    }
    let mut value = Value::zero(store.ty);
    stream.download(value.bytes_mut(), values.ptr())?;
    store.with_iso_value(&value)
}
