//! Reading and writing one entry of a store that stays on the device.

use super::super::view::{Column, Move, Resident, StoreView};
use super::formats::without_iso;
use super::plan::{writable, written};
use super::program::untyped;
use crate::algebra::Value;
use crate::base::{Array, Result};
use crate::device::{DevicePtr, Stream};
use crate::note;
use crate::storage::{Pattern, Store};

kernel_struct! {
    struct FetchArguments {
        store: StoreView,
        major: u64,
        minor: u64,
        slot: DevicePtr,
        value: Move,
    }
}

/// The entry at a place, if there is one.
pub fn read_entry(stream: Stream, store: &Store, (major, minor): (u64, u64)) -> Result<Option<Value>> {
    note!("kernel=fetch");
    let (arrays, size) = (Resident::new(stream, store, !store.iso)?, store.ty.size());
    let slot_at = size.next_multiple_of(size_of::<u64>());
    let answer = stream.alloc(slot_at + size_of::<u64>())?;
    let values = if store.iso { Column::NONE } else { Column { data: arrays.view.values, size } };
    let slot = answer.ptr().offset(slot_at);
    let arguments = FetchArguments { store: arrays.view, major, minor, slot, value: values.moving_to(&answer) };
    untyped(stream)?.over_items("fetch_entry", 1, &arguments)?;
    let mut bytes = Array::<u8>::workspace(answer.bytes())?;
    stream.download(&mut bytes, answer.ptr())?;
    if bytemuck::pod_read_unaligned::<u64>(&bytes[slot_at..]) == u64::MAX {
        return Ok(None);
    }
    Ok(store.iso_value()?.or_else(|| Some(Value::from_bytes(store.ty, &bytes[..size]))))
}

/// A bitmap or full store with the entry at a place set or removed. If `is_spare`, its arrays may be overwritten.
pub fn write_entry(
    stream: Stream,
    store: &Store,
    is_spare: bool,
    place: (u64, u64),
    value: Option<&Value>,
) -> Result<Store> {
    let (slot, iso) = ((place.0 * store.minors + place.1) as usize, store.iso_value()?);
    if is_spare {
        store.drop_derived();
    }
    let was_there = store.is_complete() || read_entry(stream, store, place)?.is_some();
    let present = match &store.pattern {
        _ if was_there == value.is_some() => None,
        Pattern::Bitmap { present } => Some(writable(stream, present, is_spare)?),
        _ => {
            let present = stream.alloc(store.slots())?;
            stream.fill(present.ptr(), 1, store.slots())?;
            Some(present.into())
        }
    };
    let new_value = value.filter(|value| iso.as_ref().is_none_or(|iso| iso.bytes() != value.bytes()));
    let values = match new_value {
        Some(_) if store.iso => Some(without_iso(stream, store)?.values.device(stream.gpu())?),
        Some(_) => Some(writable(stream, &store.values, is_spare)?),
        None => None,
    };

    let mut result = store.clone();
    if let Some((values, value)) = values.zip(new_value) {
        stream.upload(values.ptr().offset(slot * store.ty.size()), value.bytes())?;
        (result.values, result.iso) = (written(values), false);
    }
    if let Some(present) = present {
        stream.fill(present.ptr().offset(slot), value.is_some().into(), 1)?;
        result.pattern = Pattern::Bitmap { present: written(present) };
        result.nvals = store.nvals + u64::from(value.is_some()) - u64::from(was_there);
    }
    Ok(result)
}
