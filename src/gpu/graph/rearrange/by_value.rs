//! Sorting the entries of each line by value: a stable sort of all entries on their values, then one on their lines.

use super::super::view::{Column, Integers, Move, Resident, StoreView, into_buffer};
use super::entries::{Field, moved_bytes, sorted, without_bitmap};
use super::program::for_picking;
use crate::algebra::{Type, TypeCode};
use crate::base::Result;
use crate::device::{DevicePtr, Stream};
use crate::note;
use crate::storage::{Pattern, Store};

kernel_struct! {
    struct KeyArguments {
        source: StoreView,
        positions: u64,
        compared: DevicePtr,
        size: u64,
        encoding: u64,
        descends: u64,
        keys: Integers,
        vectors: Integers,
        order: Integers,
    }
}

kernel_struct! {
    struct OrderArguments {
        source: StoreView,
        positions: u64,
        order: Integers,
        ranks: Integers,
        permutation: DevicePtr,
        values: Move,
    }
}

/// As `Encoding` in `by_value.cu`.
enum Encoding {
    Unsigned,
    Signed,
    Floating,
}

/// The sorted values, and as `UINT64` the minor that each had. Both start at minor 0 of each line.
///
/// The store must have an entry. `compared` gives its entries in the real type that they are compared in.
pub fn sort_by_value(
    stream: Stream,
    store: &Store,
    compared: &dyn Fn(&Store) -> Result<Store>,
    descends: bool,
) -> Result<(Store, Store)> {
    note!("kernel=sort");
    let (store, count) = (without_bitmap(stream, store)?, store.nvals);
    let arrays = Resident::new(stream, &store, !store.iso)?;
    let order = if store.iso { Field::none(stream) } else { order(stream, arrays.view, &compared(&store)?, descends) }?;
    let ranks = if store.is_dense() { Field::none(stream) } else { Field::of_integers(stream, count, store.minors) }?;
    let (values, minors) =
        (Field::new(stream, count, moved_bytes(&store))?, Field::new(stream, count, size_of::<u64>())?);
    let arguments = OrderArguments {
        source: arrays.view,
        positions: count,
        order: order.integers(),
        ranks: ranks.integers(),
        permutation: minors.memory.ptr(),
        values: values.filled_from(arrays.view.values),
    };
    for_picking(stream)?.over_positions("take_in_order", count, &arguments)?;

    let mut ranked = store.clone();
    if let Pattern::Sparse { indices, .. } | Pattern::Hypersparse { indices, .. } = &mut ranked.pattern {
        *indices = ranks.into_indices();
    }
    let permutation = ranked.with_values(Type::UINT64, into_buffer(minors.memory), false);
    Ok((if store.iso { ranked } else { ranked.with_values(store.ty, into_buffer(values.memory), false) }, permutation))
}

/// The position that each entry of the result has in `source`.
fn order(stream: Stream, source: StoreView, compared: &Store, descends: bool) -> Result<Field> {
    let (count, size, values) = (compared.nvals, compared.ty.size(), compared.values.device(stream.gpu())?);
    let encoding = match compared.ty.code() {
        TypeCode::Int8 | TypeCode::Int16 | TypeCode::Int32 | TypeCode::Int64 => Encoding::Signed,
        TypeCode::Fp32 | TypeCode::Fp64 => Encoding::Floating,
        _ => Encoding::Unsigned,
    };
    let keys = Field::new(stream, count, size.max(size_of::<u32>()))?;
    let (vectors, order) =
        (Field::of_integers(stream, count, source.vectors)?, Field::of_integers(stream, count, count)?);
    let arguments = KeyArguments {
        source,
        positions: count,
        compared: values.ptr(),
        size: size as u64,
        encoding: encoding as u64,
        descends: descends.into(),
        keys: keys.integers(),
        vectors: vectors.integers(),
        order: order.integers(),
    };
    for_picking(stream)?.over_positions("make_keys", count, &arguments)?;
    let largest = u64::MAX >> (u64::BITS as usize - 8 * size);
    let [_, vectors, order] = sorted(stream, keys.integers(), count, largest, [vectors.column(), order.column()])?;
    if source.vectors == 1 {
        return Ok(order);
    }
    let [_, order, _] = sorted(stream, vectors.integers(), count, source.vectors - 1, [order.column(), Column::NONE])?;
    Ok(order)
}
