//! Element-wise work on stores whose slots line up.

use std::ops::Range;

use super::pairwise::{Lone, Pairwise};
use crate::algebra::{BinaryOpcode, Coordinates};
use crate::base::{Array, Result, SharedSlice, threads};
use crate::cpu::batch::{BATCH, BinaryKernel, Reader, bytes_of, pieces, scatter};
use crate::cpu::flags::Flags;
use crate::cpu::mask::Mask;
use crate::cpu::span::require_walkable;
use crate::storage::{Pattern, Store, Values, View};

/// A built-in operator runs on a whole piece, gaps included, if at least one slot in this many needs it.
const SLOTS_PER_ENTRY: usize = 4;

/// A bitmap with the shape and values of a dense store, and the entries that `held` flags in each piece.
pub fn with_entries(store: &Store, held: &(dyn Fn(&Range<usize>) -> Flags + Sync)) -> Result<Store> {
    require_walkable(store.slots())?;
    let (mut present, tasks) = (Array::<u8>::new(store.slots())?, threads::task_count(store.slots() / 4));
    let shared = SharedSlice::new(&mut present);
    let counts = threads::try_map(tasks, |task| {
        let counts = pieces(threads::share(store.slots(), task, tasks)).map(|piece| {
            let held = held(&piece);
            // SAFETY: the shares of different tasks are disjoint.
            held.unpack(unsafe { shared.part(piece) });
            held.count() as u64
        });
        Ok(counts.sum::<u64>())
    })?;
    let pattern = Pattern::Bitmap { present: present.into() };
    Ok(Store::new(store.ty, store.shape(), counts.into_iter().sum(), pattern, store.values.clone(), store.iso))
}

/// The entries of a dense store that a dense mask allows. The values are shared.
pub fn restrict(store: &Store, mask: &Mask) -> Result<Store> {
    let present = store.view()?.present;
    with_entries(store, &|piece| Flags::held(present, piece) & Flags::allowed(mask, piece))
}

/// The result's value for each of `slots` slots, which are also those of each operand that is not iso and complete.
/// The operator must not be positional.
pub fn aligned_values(pairwise: &Pairwise, left: &View, right: &View, slots: usize) -> Result<Array<u8>> {
    let (op, ty) = (pairwise.op, pairwise.ty());
    let (mut values, tasks) = (Array::new(slots.saturating_mul(ty.size()))?, threads::task_count(slots));
    let shared = SharedSlice::new(&mut values);
    let held =
        |view: &View, piece: &Range<usize>| Flags::held(view.present.filter(|_| view.nvals < slots as u64), piece);
    let workspace = || {
        let both = BinaryKernel::new(op, left.values.ty, right.values.ty, ty)?;
        Ok((both, LoneKernel::new(pairwise, Side::Left)?, LoneKernel::new(pairwise, Side::Right)?))
    };
    threads::try_for_each_with(tasks, workspace, |(kernel, left_alone, right_alone), task| {
        let (mut positions, nowhere) = ([0; BATCH], Coordinates::default());
        for piece in pieces(threads::share(slots, task, tasks)) {
            let (in_left, in_right) = (held(left, &piece), held(right, &piece));
            let (x, y, both) = (part(&left.values, &piece), part(&right.values, &piece), in_left & in_right);
            // SAFETY: the shares of different tasks are disjoint.
            let out = unsafe { shared.part(bytes_of(piece.clone(), ty)) };
            let slots_per_entry = if op.opcode() == BinaryOpcode::User { 1 } else { SLOTS_PER_ENTRY };
            if both.count() * slots_per_entry >= piece.len() {
                kernel.run_range_into(&x, &y, 0..piece.len(), out);
            } else {
                let both = both.list(0, &mut positions);
                out.fill(0);
                scatter(ty.size(), out, kernel.run((&x, both, nowhere), (&y, both, nowhere)), both);
            }
            if let (Some(left_alone), Some(right_alone)) = (&mut *left_alone, &mut *right_alone) {
                left_alone.write(&x, in_left.without(both).list(0, &mut positions), out);
                right_alone.write(&y, in_right.without(both).list(0, &mut positions), out);
            }
        }
        Ok(())
    })?;
    Ok(values)
}

fn part<'a>(values: &Values<'a>, slots: &Range<usize>) -> Values<'a> {
    if values.iso { *values } else { Values { bytes: &values.bytes[bytes_of(slots.clone(), values.ty)], ..*values } }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
}

/// Computes the entries that only one operand has.
enum LoneKernel<'a> {
    Copied(Reader),
    /// The operand's side, and what stands in on the other.
    Filled(Box<BinaryKernel<'a>>, Side, Values<'a>),
}

impl<'a> LoneKernel<'a> {
    fn new(pairwise: &Pairwise<'a>, side: Side) -> Result<Option<Self>> {
        let Pairwise { op, lone, left, right, .. } = *pairwise;
        let filled = |x, y, fill| {
            BinaryKernel::new(op, x, y, op.z_type()).map(|kernel| Self::Filled(Box::new(kernel), side, fill))
        };
        Ok(Some(match (lone, side) {
            (Lone::Dropped, _) => return Ok(None),
            (Lone::Copied, Side::Left) => Self::Copied(Reader::new(left.ty, Some(op.z_type()))?),
            (Lone::Copied, Side::Right) => Self::Copied(Reader::new(right.ty, Some(op.z_type()))?),
            (Lone::Filled(_, beta), Side::Left) => filled(left.ty, beta.ty(), Values::constant(beta))?,
            (Lone::Filled(alpha, _), Side::Right) => filled(alpha.ty(), right.ty, Values::constant(alpha))?,
        }))
    }

    fn write(&mut self, values: &Values, slots: &[usize], out: &mut [u8]) {
        match self {
            _ if slots.is_empty() => {}
            Self::Copied(reader) => reader.gather_into(values, slots, out, slots),
            Self::Filled(kernel, side, fill) => {
                let (own, other) = ((values, slots, Coordinates::default()), (&*fill, slots, Coordinates::default()));
                let new = if *side == Side::Left { kernel.run(own, other) } else { kernel.run(other, own) };
                scatter(new.len() / slots.len(), out, new, slots);
            }
        }
    }
}
