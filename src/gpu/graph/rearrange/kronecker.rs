//! `t(i * m + k, j * n + l) = op(a(i, j), b(k, l))`, where `b` is `m` by `n`.

use super::super::view::{Resident, StoreView};
use super::entries::{Entries, Places, moved_bytes, without_bitmap};
use super::program::{for_operator, unused_operator};
use crate::algebra::{BinaryOp, Value};
use crate::base::Result;
use crate::device::{DevicePtr, Stream};
use crate::note;
use crate::storage::{Orientation, Store};

kernel_struct! {
    struct KroneckerArguments {
        left: StoreView,
        right: StoreView,
        right_majors: u64,
        right_positions: u64,
        count: u64,
        flipped: u64,
        target: Places,
        values: DevicePtr,
    }
}

/// Both operands have entries, of the types that `op` reads unless the value of every result is given as `iso`.
pub fn kronecker(
    stream: Stream,
    op: &BinaryOp,
    (a, b): (&Store, &Store),
    iso: Option<&Value>,
    orientation: Orientation,
) -> Result<Store> {
    let (shape, count) = ((a.majors * b.majors, a.minors * b.minors), a.nvals.saturating_mul(b.nvals));
    let model = iso.map_or_else(|| Store::empty(op.z_type(), shape), |value| Store::constant(value, shape))?;
    let op = if model.iso { &unused_operator()? } else { op };
    let kernels = for_operator(stream, op)?;
    note!("kernel=kronecker");
    let entries = Entries::new(stream, shape, count, moved_bytes(&model))?;
    let left = Resident::new(stream, &without_bitmap(stream, a)?, op.x_type().is_some())?;
    let right = Resident::new(stream, &without_bitmap(stream, b)?, op.y_type().is_some())?;
    let arguments = KroneckerArguments {
        left: left.view,
        right: right.view,
        right_majors: b.majors,
        right_positions: b.nvals,
        count,
        flipped: (orientation == Orientation::ByCol).into(),
        target: entries.places(),
        values: entries.values.column().data,
    };
    kernels.over_items("kronecker", count, &arguments)?;
    entries.into_store(&model)
}
