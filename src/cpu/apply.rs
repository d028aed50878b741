//! `z(i, j) = f(a(i, j))` on the pattern of `a`, for unary, index-unary and bound binary operators, and for casts.

use super::batch::{
    BATCH, Batch, Reader, Staging, broadcast, bytes_of, constant_result, for_each_batch, move_values, pieces,
};
use super::span::require_walkable;
use crate::algebra::{self, BinaryOp, BinaryOpcode, Coordinates, Type, UnaryOp, UnaryOpcode, Value};
use crate::base::{Array, Result, SharedSlice, threads};
use crate::storage::{Orientation, Store, View};

/// A function of one entry.
#[derive(Clone, Copy)]
pub enum Map<'a> {
    Cast(Type),
    /// The operator and its thunk.
    Unary(&'a UnaryOp, Option<&'a Value>),
    /// `op(scalar, entry)`
    BindFirst(&'a BinaryOp, &'a Value),
    /// `op(entry, scalar)`
    BindSecond(&'a BinaryOp, &'a Value),
}

impl Map<'_> {
    pub fn z_type(&self) -> Type {
        match self {
            Self::Cast(ty) => *ty,
            Self::Unary(op, _) => op.z_type(),
            Self::BindFirst(op, _) | Self::BindSecond(op, _) => op.z_type(),
        }
    }

    /// `None` when the entry's value is not read.
    fn x_type(&self) -> Option<Type> {
        match self {
            Self::Cast(ty) => Some(*ty),
            Self::Unary(op, _) => op.x_type(),
            Self::BindFirst(op, _) => op.y_type(),
            Self::BindSecond(op, _) => op.x_type(),
        }
    }

    fn is_builtin(&self) -> bool {
        match self {
            Self::Cast(_) => true,
            Self::Unary(op, _) => op.opcode() != UnaryOpcode::User,
            Self::BindFirst(op, _) | Self::BindSecond(op, _) => op.opcode() != BinaryOpcode::User,
        }
    }

    fn is_positional(&self) -> bool {
        match self {
            Self::Cast(_) => false,
            Self::Unary(op, _) => op.is_positional(),
            Self::BindFirst(op, _) | Self::BindSecond(op, _) => op.is_positional(),
        }
    }

    /// The result for every entry, if there is one. `x` is the operand's iso value.
    pub fn constant(&self, x: Option<&Value>) -> Option<Value> {
        match *self {
            Self::Cast(ty) => x.map(|x| x.cast(ty)),
            Self::BindFirst(op, scalar) => constant_result(op, Some(scalar), x),
            Self::BindSecond(op, scalar) => constant_result(op, x, Some(scalar)),
            Self::Unary(op, _) if op.is_positional() => None,
            Self::Unary(op, thunk) => {
                let x = op.x_type().map_or(Some(None), |ty| x.map(|x| Some(x.cast(ty))))?;
                let mut z = Value::zero(op.z_type());
                op.apply(z.bytes_mut(), x.as_ref().map_or(&[], Value::bytes), None, thunk);
                Some(z)
            }
        }
    }

    /// A batch of copies of the bound scalar, as the operator takes it.
    fn bound_batch(&self) -> Result<Option<(Array<u8>, usize)>> {
        let (scalar, Some(ty)) = (match *self {
            Self::BindFirst(op, scalar) => (scalar, op.x_type()),
            Self::BindSecond(op, scalar) => (scalar, op.y_type()),
            _ => return Ok(None),
        }) else {
            return Ok(None);
        };
        let mut copies = Array::workspace(BATCH * ty.size())?;
        broadcast(&mut copies, scalar.cast(ty).bytes());
        Ok(Some((copies, ty.size())))
    }

    fn run(&self, z: &mut [u8], x: &[u8], bound: Option<&(Array<u8>, usize)>, at: Option<Coordinates>) {
        let len = z.len() / self.z_type().size();
        let bound = bound.map_or(&[][..], |(copies, size)| &copies[..len * size]);
        match *self {
            Self::Cast(_) => z.copy_from_slice(x),
            Self::Unary(op, thunk) => op.apply(z, x, at, thunk),
            Self::BindFirst(op, _) => op.apply(z, bound, x, at.zip(at)),
            Self::BindSecond(op, _) => op.apply(z, x, bound, at.zip(at)),
        }
    }
}

/// The store with the pattern of `store`, shared, and the values `map` gives.
pub fn apply(store: &Store, map: Map, orientation: Orientation) -> Result<Store> {
    let ty = map.z_type();
    if matches!(map, Map::Cast(to) if to == store.ty) {
        return Ok(store.clone());
    }
    if store.nvals == 0 {
        return Store::empty(ty, store.shape());
    }
    match map.constant(store.iso_value()?.as_ref()) {
        Some(value) => store.with_iso_value(&value),
        None => Ok(store.with_values(ty, map_slots(&store.view()?, map, ty, orientation)?.into(), false)),
    }
}

pub fn cast(store: &Store, ty: Type) -> Result<Store> {
    apply(store, Map::Cast(ty), Orientation::ByRow)
}

/// The result of `map` as a `ty` for each slot. In a bitmap's empty places a boolean is false, and others arbitrary.
pub fn map_slots(view: &View, map: Map, ty: Type, orientation: Orientation) -> Result<Array<u8>> {
    require_walkable(view.slots)?;
    let (values, has_gaps) = (&view.values, view.present.is_some());
    // A built-in function is harmless on the arbitrary values of empty places, and faster without a test for each.
    let skips_gaps = has_gaps && (map.is_positional() || !map.is_builtin() || view.nvals < view.slots as u64 / 8);
    let mut out = if skips_gaps { Array::zeroed } else { Array::new }(view.slots.saturating_mul(ty.size()))?;
    let (shared, tasks) = (SharedSlice::new(&mut out), threads::task_count(view.slots));
    let bound = map.bound_batch()?;
    let workspace = || Ok((Reader::new(values.ty, map.x_type())?, Staging::new(map.z_type(), ty)?));
    threads::try_for_each_with(tasks, workspace, |(reader, staging), task| {
        let slots = threads::share(view.slots, task, tasks);
        // SAFETY: the shares of different tasks are disjoint.
        let out = unsafe { shared.part(bytes_of(slots.clone(), ty)) };
        if skips_gaps || map.is_positional() {
            for_each_batch(view, slots.clone(), &mut |batch: &Batch| {
                let (x, at) = (reader.gather(values, batch.left()), Some(batch.coordinates(orientation)));
                let z = staging.convert(batch.len(), |z| map.run(z, x, bound.as_ref(), at));
                move_values(ty.size(), out, z, batch.left().iter().map(|slot| slot - slots.start).zip(0..));
                true
            });
        } else if matches!(map, Map::Cast(to) if to == ty) && !values.iso {
            algebra::cast(ty, out, values.ty, &values.bytes[bytes_of(slots.clone(), values.ty)]);
        } else {
            for (piece, out) in pieces(slots.clone()).zip(out.chunks_mut(BATCH * ty.size())) {
                let (len, x) = (piece.len(), reader.range(values, piece));
                out.copy_from_slice(staging.convert(len, |z| map.run(z, x, bound.as_ref(), None)));
            }
        }
        if let Some(present) = view.present.filter(|_| ty == Type::BOOL) {
            out.iter_mut().zip(&present[slots]).for_each(|(truth, held)| *truth &= held);
        }
        Ok(())
    })?;
    Ok(out)
}
