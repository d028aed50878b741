//! The entries of a store for which an index-unary operator is true.

use super::compact::{Flags, Values, keep_flagged};
use super::launch::{Kernels, MOST_POSITIONS};
use super::prelude::{Prelude, on_gpu, operand};
use super::view::{Resident, StoreView};
use crate::algebra::{Type, UnaryOp, Value};
use crate::base::Result;
use crate::device::{DevicePtr, Program, Source, Stream};
use crate::storage::Store;
use crate::{note, source};

kernel_struct! {
    struct SelectArguments {
        store: StoreView,
        positions: u64,
        flipped: u64,
        kept: DevicePtr,
        thunk: [u8; 16],
    }
}

pub fn program(stored: Type, op: &UnaryOp) -> Result<Program> {
    const SOURCES: &[Source] = &[
        source!("kernels_common/complex.h"),
        source!("kernels_common/algebra.h"),
        Source::PRELUDE,
        source!("kernels_common/graph/view.h"),
        source!("kernels_common/graph/select.cu"),
    ];
    let prelude = Prelude::new()
        .alias("Stored", op.x_type().and(Some(stored)))?
        .alias("Thunk", op.thunk_type())?
        .alias("Z", Some(op.z_type()))?
        .define("READS_VALUE", op.x_type().is_some())
        .define("POSITIONAL", op.is_positional())
        .line("LACUNA_FN bool keeps([[maybe_unused]] Stored value, [[maybe_unused]] i64 i, [[maybe_unused]] i64 j,")
        .line("                     [[maybe_unused]] Thunk y) {")
        .line(operand("x", op.x_type(), "value")?)
        .line(format!("    return lacuna::cast<bool>(Z({}));", on_gpu(op.gpu_expression())?))
        .line("}");
    Ok(Program::new("graph_select", SOURCES, prelude.into()))
}

/// Whether [`select`] takes this store and operator.
pub fn supports_select(store: &Store, op: &UnaryOp) -> bool {
    op.gpu_expression().is_some() && store.slots() as u64 <= MOST_POSITIONS
}

/// The operator sees majors as rows, or as columns if `flipped`. A bitmap or full store gives a bitmap.
pub fn select(stream: Stream, store: &Store, op: &UnaryOp, thunk: &Value, flipped: bool) -> Result<Store> {
    if store.nvals == 0 {
        return Store::empty(store.ty, store.shape());
    }
    note!("kernel=select");
    let kernels = Kernels::load(stream, &program(store.ty, op)?)?;
    let arrays = Resident::new(stream, store, op.x_type().is_some())?;
    let positions = store.slots() as u64;
    let kept = Flags::new(stream, positions)?;
    let mut arguments =
        SelectArguments { store: arrays.view, positions, flipped: flipped.into(), kept: kept.ptr(), thunk: [0; 16] };
    if let Some(ty) = op.thunk_type() {
        arguments.thunk[..ty.size()].copy_from_slice(thunk.cast(ty).bytes());
    }
    kernels.over_positions("flag_selected", positions, &arguments)?;
    let values = Values { ty: store.ty, buffer: store.values.clone(), iso: store.iso };
    keep_flagged(kept, store.shape(), &store.pattern, arrays.view, values)
}
