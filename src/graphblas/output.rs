//! An operation's output with its mask and accumulator, and the step `C<M> = accum(C, T)` that ends the operation.

use std::sync::Arc;

use super::descriptor::Descriptor;
use super::entrywise::{Entrywise, Formula};
use super::matrix::{Matrix, State};
use super::operand::Operand;
use super::{lifecycle, placement, require_castable};
use crate::algebra::{BinaryOp, Bool, Type};
use crate::base::Result;
use crate::cpu::apply::cast;
use crate::cpu::mask::{Mask, restrict};
use crate::cpu::update::Update;
use crate::gpu::graph::entrywise as gpu;
use crate::storage::{Orientation, Store};
use crate::{ensure, note};

/// A result is small beside an output with this many entries for each of its slots.
const ENTRIES_PER_RESULT: u64 = 64;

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

    pub fn for_gpu<'a>(&self, store: &'a Store) -> gpu::Mask<'a> {
        gpu::Mask { store, structural: self.structural, complement: self.complement }
    }

    /// The same mask, structural if its one value allows that.
    fn simplified(mut self) -> Result<Self> {
        let store = &self.entries.store;
        if let Some(value) = if self.structural { None } else { store.iso_value()? } {
            self.structural = true;
            if value.get::<Bool>() == Bool::from(false) {
                self.entries.store = Arc::new(Store::empty(store.ty, store.shape())?);
            }
        }
        Ok(self)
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

/// What an operation's first part gives.
enum Made {
    Result(Operand, Masked),
    /// The GPU has done the mask and accumulator step too.
    Output(Store),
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
        let mask = mask.map(|entries| MaskOperand { entries, structural, complement }.simplified()).transpose()?;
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
            return self.complete_with_nothing();
        }
        let (result, masked) = compute(&self)?;
        self.commit(result, masked, true)
    }

    /// As [`Self::complete`], for a result that the GPU computes from `inputs` in the kernel that updates the output.
    pub fn complete_entrywise(
        self,
        formula: Formula,
        inputs: (Operand, Option<Operand>),
        on_cpu: impl FnOnce(&Self, &Operand, Option<&Operand>) -> Result<(Operand, Masked)>,
    ) -> Result<()> {
        if self.allows_nothing {
            return self.complete_with_nothing();
        }
        let (a, b) = (&inputs.0, inputs.1.as_ref());
        let orientation =
            if b.is_none_or(|b| b.orientation == a.orientation) { a.orientation } else { self.orientation };
        let mut state = self.matrix.lock();
        let fuses = orientation == self.orientation && (self.discards_old() || !state.has_pending_work());
        let mask = self.mask.as_ref().filter(|_| fuses);
        let step = Entrywise::making(formula, (&a.store, b.map(|b| &*b.store)), formula.result_type(a.ty()));
        let step = Entrywise { mask: mask.map(|mask| mask.for_gpu(&mask.entries.store)), orientation, ..step };
        let step = if fuses { self.onto(&state, step) } else { step };
        let on_gpu = |stream| {
            let (a, b) = (a.oriented(orientation)?, b.map(|b| b.oriented(orientation)).transpose()?);
            let mask_store = mask.map(|mask| mask.entries.oriented(orientation)).transpose()?;
            let mask = mask.zip(mask_store.as_deref()).map(|(mask, store)| mask.for_gpu(store));
            let store = Entrywise { inputs: (&a, b.as_deref()), mask, ..step }.on_gpu(stream)?;
            Ok(if fuses { Made::Output(store) } else { Made::Result(Operand::new(store, orientation), Masked::No) })
        };
        let keeps_format = step.keeps_format();
        match step.place(on_gpu, || on_cpu(&self, a, b).map(|(result, masked)| Made::Result(result, masked)))? {
            Made::Output(store) => {
                state.set_overwritten(store, keeps_format)?;
                wait_if_blocking(&mut state)
            }
            Made::Result(result, masked) => {
                drop((state, inputs));
                self.commit(result, masked, !fuses)
            }
        }
    }

    fn complete_with_nothing(&self) -> Result<()> {
        if self.replace { self.matrix.lock().clear() } else { Ok(()) }
    }

    fn discards_old(&self) -> bool {
        self.accum.is_none() && (self.mask.is_none() || self.replace)
    }

    /// The step that ends in this output, whose old entries must be finished if they count.
    fn onto<'s>(&'s self, state: &'s State, step: Entrywise<'s>) -> Entrywise<'s> {
        let (store, accum, replace) = (&state.contents.store, self.accum, self.replace);
        let old =
            (!self.discards_old()).then(|| gpu::Old { store, accum, replace, is_spare: Arc::strong_count(store) == 1 });
        Entrywise {
            old,
            ty: self.ty,
            orientation: self.orientation,
            needs_bitmap: state.policy.allows_only_dense(),
            ..step
        }
    }

    /// The mask and accumulator step, on the CPU unless it `may_move`.
    fn commit(&self, result: Operand, masked: Masked, may_move: bool) -> Result<()> {
        let result = result.into_oriented(self.orientation)?;
        let mut state = self.matrix.lock();
        let is_empty = self.discards_old() || state.nvals()? == 0;
        // An accumulator leaves alone every place where the result has no entry, so a mask has then done its work.
        let is_spent = masked == Masked::Yes && (is_empty || (self.accum.is_some() && !self.replace));
        let mask = self.mask.as_ref().filter(|_| !is_spent);
        let mask_store = mask.map(|mask| mask.entries.oriented(self.orientation)).transpose()?;
        let mask = mask.zip(mask_store.as_deref());
        if is_empty && mask.is_none() && result.ty == self.ty {
            state.set_store(result)?;
        } else if (is_empty || mask.is_some() || result.nvals > 0)
            && !(may_move && self.commit_on_gpu(&mut state, &result, mask, is_empty)?)
        {
            match mask.map(|(mask, store)| mask.over(store)).transpose()? {
                None if is_empty => state.set_store(Arc::new(cast(&result, self.ty)?))?,
                Some(mask) if is_empty => state.set_store(Arc::new(restrict(&result.view()?, &mask, self.ty)?))?,
                mask => self.update(&mut state, &result, mask)?,
            }
        }
        wait_if_blocking(&mut state)
    }

    /// False if the step is left to the CPU.
    fn commit_on_gpu(
        &self,
        state: &mut State,
        result: &Store,
        mask: Option<(&MaskOperand, &Store)>,
        is_empty: bool,
    ) -> Result<bool> {
        if !is_empty && state.has_pending_work() {
            // Merging them would cost more than the step does if it joins them.
            if result.is_on_host() && (result.slots() as u64) < state.contents.store.nvals / ENTRIES_PER_RESULT {
                return Ok(false);
            }
            state.finished()?;
        }
        let mask = mask.map(|(mask, store)| mask.for_gpu(store));
        let step = self.onto(state, Entrywise { mask, ..Entrywise::making(Formula::Copy, (result, None), self.ty) });
        let step = Entrywise { old: step.old.filter(|_| !is_empty), ..step };
        let Some(store) = step.place(|stream| step.on_gpu(stream).map(Some), || Ok(None))? else { return Ok(false) };
        let keeps_format = step.keeps_format();
        state.set_overwritten(store, keeps_format).map(|()| true)
    }

    /// The step for an output whose old entries count.
    fn update(&self, state: &mut State, result: &Store, mask: Option<Mask>) -> Result<()> {
        let (accum, replace, orientation) = (self.accum, self.replace, self.orientation);
        let update = Update { result: result.view()?, mask, accum, replace, orientation };
        let is_small = !state.contents.store.is_dense() && update.is_small_beside(state.contents.store.nvals);
        if is_small && update_by_elements(state, &update)? {
            return Ok(());
        }
        let old = &state.finished()?.store;
        if old.is_dense() && update.suits_in_place() {
            update.in_place(state.edit()?)?;
            state.reformat_if_possible();
            return Ok(());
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

fn wait_if_blocking(state: &mut State) -> Result<()> {
    if lifecycle::is_blocking() { placement::wait_for(&state.finished()?.store) } else { Ok(()) }
}

/// A few changes to a large sparse output join its pending ones, so that they do not cost a pass over it.
/// False if they are still to be made.
fn update_by_elements(state: &mut State, update: &Update) -> Result<bool> {
    let ty = state.ty();
    let changes = update.changes(ty, &mut |place| {
        let (row, col) = update.orientation.order(place);
        state.element(row, col)
    })?;
    state.change_elements(&changes)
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
