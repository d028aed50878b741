//! An operation's output with its mask and accumulator, and the step `C<M> = accum(C, T)` that ends the operation.

use std::sync::Arc;

use super::descriptor::Descriptor;
use super::matrix::{Matrix, State};
use super::operand::Operand;
use super::{lifecycle, placement, require_castable};
use crate::algebra::{BinaryOp, Type};
use crate::base::Result;
use crate::cpu::apply::cast;
use crate::cpu::mask::{Mask, restrict};
use crate::cpu::update::Update;
use crate::storage::{Orientation, Store};
use crate::{ensure, note};

#[derive(Clone)]
pub struct MaskOperand {
    pub entries: Operand,
    pub structural: bool,
    pub complement: bool,
}

impl MaskOperand {
    /// The mask over `store`, which holds its entries in some orientation.
    pub fn over<'a>(&self, store: &'a Store) -> Result<Mask<'a>> {
        Ok(Mask { view: store.view()?, structural: self.structural, complement: self.complement })
    }

    /// Whether every place has the same verdict, and which.
    fn uniform_verdict(&self) -> Option<bool> {
        let store = &self.entries.store;
        match store.nvals {
            0 => Some(self.complement),
            _ if self.structural && store.is_complete() => Some(!self.complement),
            _ => None,
        }
    }
}

/// Whether a result holds only entries that the output's mask allows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Masked {
    Yes,
    No,
}

pub struct Output<'a> {
    pub matrix: &'a Matrix,
    pub ty: Type,
    /// Rows and columns.
    pub shape: (u64, u64),
    pub orientation: Orientation,
    /// `None` also for a mask that allows everything or nothing.
    pub mask: Option<MaskOperand>,
    pub allows_nothing: bool,
    pub accum: Option<&'a BinaryOp>,
    pub replace: bool,
}

/// The arguments that every masked operation has.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub matrix: &'a Matrix,
    pub mask: Option<&'a Matrix>,
    pub accum: Option<&'a BinaryOp>,
    pub descriptor: Descriptor,
}

impl<'a> Output<'a> {
    /// Checks the output, mask and accumulator against one another and against the type of the result.
    pub fn new(target: &Target<'a>, result: Type) -> Result<Self> {
        Self::with_mask(target, result, target.mask.map(Matrix::snapshot).transpose()?, target.matrix.shape())
    }

    /// As [`Self::new`], with the mask given apart and expected to have `mask_shape`.
    pub fn with_mask(target: &Target<'a>, result: Type, mask: Option<Operand>, mask_shape: (u64, u64)) -> Result<Self> {
        let Target { matrix, accum, descriptor: Descriptor { structural, complement, replace, .. }, .. } = *target;
        let (ty, shape, orientation) = {
            let state = matrix.lock();
            state.require_writable()?;
            (state.ty(), state.shape(), state.orientation())
        };
        require_accumulable(ty, accum, result)?;
        if let Some(mask) = &mask {
            require_castable(mask.ty(), (!structural).then_some(Type::BOOL), "the mask")?;
            require_shape("the mask", mask.shape(), mask_shape)?;
        }
        note!("output={}x{}", shape.0, shape.1);
        let mask = mask.map(|entries| MaskOperand { entries, structural, complement });
        let verdict = mask.as_ref().map_or(Some(!complement), MaskOperand::uniform_verdict);
        let (mask, allows_nothing) = (mask.filter(|_| verdict.is_none()), verdict == Some(false));
        Ok(Self { matrix, ty, shape, orientation, mask, allows_nothing, accum, replace })
    }

    pub fn require_shape(&self, result: (u64, u64)) -> Result<()> {
        require_shape("the result", result, self.shape)
    }

    /// Ends the operation with the result of `compute`, which is not called if the mask allows nothing.
    ///
    /// `compute` should own its inputs' snapshots: once they are gone, an output that was an input can change in place.
    pub fn complete(self, compute: impl FnOnce(&Self) -> Result<(Operand, Masked)>) -> Result<()> {
        if self.allows_nothing {
            return if self.replace { self.matrix.lock().clear() } else { Ok(()) };
        }
        let (result, masked) = compute(&self)?;
        self.commit(result, masked)
    }

    fn commit(&self, result: Operand, masked: Masked) -> Result<()> {
        let result = result.into_oriented(self.orientation)?;
        let mut state = self.matrix.lock();
        let discards_old = self.accum.is_none() && (self.mask.is_none() || self.replace);
        let is_empty = discards_old || state.nvals()? == 0;
        let mask_store = match &self.mask {
            Some(mask) if !(is_empty && masked == Masked::Yes) => Some(mask.entries.oriented(self.orientation)?),
            _ => None,
        };
        let mask = self.mask.as_ref().zip(mask_store.as_deref()).map(|(mask, store)| mask.over(store)).transpose()?;
        match mask {
            None if is_empty && result.ty == self.ty => state.set_store(result)?,
            None if is_empty => state.set_store(Arc::new(cast(&result, self.ty)?))?,
            Some(mask) if is_empty => state.set_store(Arc::new(restrict(&result.view()?, &mask, self.ty)?))?,
            _ => self.update(&mut state, &result, mask, masked)?,
        }
        if lifecycle::is_blocking() { placement::wait_for(&state.finished()?.store) } else { Ok(()) }
    }

    /// The step for an output whose old entries count.
    fn update(&self, state: &mut State, result: &Store, mask: Option<Mask>, masked: Masked) -> Result<()> {
        // An accumulator leaves alone every place where the result has no entry, so a mask has then done its work.
        let mask = mask.filter(|_| self.accum.is_none() || self.replace || masked == Masked::No);
        if result.nvals == 0 && mask.is_none() {
            return Ok(());
        }
        let (accum, replace, orientation) = (self.accum, self.replace, self.orientation);
        let update = Update { result: result.view()?, mask, accum, replace, orientation };
        if !state.contents.store.is_dense() && update.is_small_beside(state.contents.store.nvals) {
            return update_by_elements(state, &update);
        }
        let old = &state.finished()?.store;
        if old.is_dense() && update.suits_in_place() {
            update.in_place(state.edit()?)?;
            return state.conformed().map(drop);
        }
        let new = match mask.filter(|mask| !mask.complement && mask.view.slots < result.slots() / 4) {
            Some(mask) => {
                Update { result: restrict(&update.result, &mask, result.ty)?.view()?, ..update }.merged(&old.view()?)
            }
            None => update.merged(&old.view()?),
        };
        state.set_store(Arc::new(new?))
    }
}

/// A few changes to a large sparse output join its pending ones, so that they do not cost a pass over it.
fn update_by_elements(state: &mut State, update: &Update) -> Result<()> {
    let ty = state.ty();
    let changes = update.changes(ty, &mut |place| {
        let (row, col) = update.orientation.order(place);
        state.element(row, col)
    })?;
    changes.into_iter().try_for_each(|(place, value)| {
        let (row, col) = update.orientation.order(place);
        match value {
            Some(value) => state.set_element(row, col, &value),
            None => state.remove_element(row, col),
        }
    })
}

/// Checks that `output = accum(output, result)`, or with no accumulator `output = result`, has types that cast.
pub fn require_accumulable(output: Type, accum: Option<&BinaryOp>, result: Type) -> Result<()> {
    if let Some(accum) = accum {
        ensure!(!accum.is_positional(), DomainMismatch, "a positional operator cannot be an accumulator");
        require_castable(output, accum.x_type(), "the accumulator's first input")?;
        require_castable(result, accum.y_type(), "the accumulator's second input")?;
        require_castable(accum.z_type(), output, "the accumulator's result")?;
    }
    require_castable(result, output, "the result")
}

pub fn require_shape(what: &str, (rows, cols): (u64, u64), expected: (u64, u64)) -> Result<()> {
    let (expected_rows, expected_cols) = expected;
    ensure!(
        (rows, cols) == expected,
        DimensionMismatch,
        "dimensions not compatible: {what} is {rows}-by-{cols}, but must be {expected_rows}-by-{expected_cols}"
    );
    Ok(())
}
