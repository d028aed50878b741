//! `C<M>(I, J) = accum(C(I, J), A)` and `C(I, J)<M> = accum(C(I, J), A)`.
//!
//! Every form comes down to the usual mask and accumulator step, on `A` moved to its places in `C`.

use std::sync::Arc;

use super::blocks::embed;
use super::extract::submatrix;
use super::lists::IndexList;
use crate::algebra::{BinaryOp, Bool, Type, Value};
use crate::base::{Result, reserve};
use crate::cpu::assemble::Contents;
use crate::cpu::batch::constant_result;
use crate::cpu::build::{Duplicates, Tuples, build};
use crate::cpu::mask::restrict;
use crate::cpu::merge::union;
use crate::cpu::ops::pairwise::Lone;
use crate::cpu::ops::picks::{Block, Ordered, Picks, covers, shape_of};
use crate::graphblas::entrywise::{Entrywise, Formula};
use crate::graphblas::matrix::{Matrix, State};
use crate::graphblas::operand::Operand;
use crate::graphblas::output::{MaskOperand, Masked, Output, Target, require_shape};
use crate::note;
use crate::storage::{IndexSlice, Orientation, Store, Values};

/// A block this small is overwritten place by place, without asking which places have entries.
const SMALL_BLOCK: u64 = 16;
/// Merging an entry costs about as much as looking at this many pending changes.
const CHANGES_PER_ENTRY: f64 = 16.0;

pub enum Source {
    Matrix(Operand),
    /// The same value for every place.
    Value(Value),
    /// A scalar with no entry.
    Nothing(Type),
}

/// The part of `C` that the mask lies over, and that `replace` can clear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Matrix,
    /// The one row in `I`.
    Row,
    /// The one column in `J`.
    Column,
    /// `C(I, J)`, as in subassign.
    Block,
}

/// `mask` takes the place of the target's, and has the scope's shape.
pub fn assign(
    target: &Target,
    (scope, mask): (Scope, Option<Operand>),
    source: Source,
    (rows, cols): (&IndexList, &IndexList),
) -> Result<()> {
    let shape = target.matrix.shape();
    let (rows, cols) = (rows.picks(shape.0)?, cols.picks(shape.1)?);
    let block_shape = shape_of((rows, cols));
    let whole = (Picks::range(0..shape.0), Picks::range(0..shape.1));
    let scope_of = |block: Block<'_>| shape_of(scope.within(whole, block));
    let ty = match &source {
        Source::Matrix(a) => a.ty(),
        Source::Value(value) => value.ty(),
        Source::Nothing(ty) => *ty,
    };
    let mut output = Output::with_mask(target, ty, mask, scope_of((rows, cols)))?;
    if let Source::Matrix(a) = &source {
        require_shape("the input", a.shape(), block_shape)?;
    }
    let (rows, cols) = (rows.checked(shape.0)?, cols.checked(shape.1)?);
    note!("block={}x{}", block_shape.0, block_shape.1);
    if let (Source::Value(value), (1, 1), None, false) = (&source, block_shape, &output.mask, output.allows_nothing) {
        return assign_element(&output, rows.get(0), cols.get(0), value);
    }

    let (rows, cols) = (Ordered::new(rows, shape.0)?, Ordered::new(cols, shape.1)?);
    let ((rows, row_positions), (cols, col_positions)) = (rows.indices_and_positions()?, cols.indices_and_positions()?);
    let (block, positions) = ((rows, cols), (row_positions, col_positions));
    let stored_shape = output.orientation.order(shape_of(block));
    let a = match source {
        Source::Matrix(a) => submatrix(&{ a }, positions)?,
        Source::Value(value) => Operand::new(Store::constant(&value, stored_shape)?, output.orientation),
        Source::Nothing(ty) => Operand::new(Store::empty(ty, stored_shape)?, output.orientation),
    };
    if scope == Scope::Block {
        output.mask = part_of(output.mask, positions)?;
        return assign_block(output, block, a);
    }
    let first = Picks::range(0..1);
    let in_scope = match scope {
        Scope::Row => (first, cols),
        Scope::Column => (rows, first),
        _ => block,
    };
    assign_in_scope(output, scope.within(whole, block), (block, in_scope), a)
}

impl Scope {
    fn within<'a>(self, whole: Block<'a>, block: Block<'a>) -> Block<'a> {
        match self {
            Self::Matrix => whole,
            Self::Row => (block.0, whole.1),
            Self::Column => (whole.0, block.1),
            Self::Block => block,
        }
    }
}

fn assign_element(output: &Output, row: u64, col: u64, value: &Value) -> Result<()> {
    let mut state = output.matrix.lock();
    let combined = match output.accum {
        Some(accum) => state.element(row, col)?.and_then(|old| constant_result(accum, Some(&old), Some(value))),
        None => None,
    };
    state.set_element(row, col, combined.as_ref().unwrap_or(value))
}

fn part_of(mask: Option<MaskOperand>, block: Block) -> Result<Option<MaskOperand>> {
    mask.map(|mask| Ok(MaskOperand { entries: submatrix(&mask.entries, block)?, ..mask })).transpose()
}

/// For a mask over `scope`. The block is given within `C`, and within the scope.
fn assign_in_scope(output: Output, scope: Block, (block, in_scope): (Block, Block), a: Operand) -> Result<()> {
    if output.allows_nothing || covers(in_scope, shape_of(scope)) {
        return assign_block(output, scope, a);
    }
    let mask = part_of(output.mask.clone(), in_scope)?;
    if !output.replace || mask.is_none() {
        return assign_block(Output { mask, ..output }, block, a);
    }
    // Replacing also reaches the rest of the scope.
    let assigned = on_copy(&output, scope, |copy| assign_block(Output { mask, replace: false, ..copy }, in_scope, a))?;
    assign_block(Output { accum: None, ..output }, scope, assigned)
}

/// What `change` makes of a copy of a block of the output.
fn on_copy(output: &Output, block: Block, change: impl FnOnce(Output) -> Result<()>) -> Result<Operand> {
    let old = submatrix(&output.matrix.snapshot()?, block)?;
    let (shape, orientation) = (old.shape(), old.orientation);
    let copy = Matrix::holding(output.matrix.lock().type_object, old);
    change(Output { matrix: &copy, shape, orientation, mask: output.mask.clone(), ..*output })?;
    copy.snapshot()
}

/// For a block of rising picks, and a mask over that block.
fn assign_block(output: Output, block: Block, a: Operand) -> Result<()> {
    if covers(block, output.shape) {
        return assign_whole(output, a);
    }
    if block.0.is_empty() || block.1.is_empty() || (output.allows_nothing && !output.replace) {
        return Ok(());
    }
    let unmasked = Output { mask: None, allows_nothing: false, replace: false, ..output };
    let only_adds = output.accum.is_some() || a.store.is_complete();
    match &output.mask {
        None if output.allows_nothing => {
            overwrite(unmasked, block, Operand::new(Store::empty(a.ty(), a.store.shape())?, a.orientation))
        }
        None if only_adds => add_entries(unmasked, embedded(&{ a }, block, output.shape)?),
        None => overwrite(unmasked, block, a),
        Some(mask) if !output.replace && (only_adds || !mask.complement) => {
            let result = embedded(&allowed_entries(&a, mask)?, block, output.shape)?;
            if only_adds {
                return add_entries(unmasked, result);
            }
            let mask = MaskOperand { entries: embedded(&mask.entries, block, output.shape)?, ..*mask };
            Output { mask: Some(mask), ..unmasked }.complete(|_| Ok((result, Masked::Yes)))
        }
        Some(_) => overwrite(unmasked, block, on_copy(&output, block, |copy| assign_whole(copy, a))?),
    }
}

fn allowed_entries(a: &Operand, mask: &MaskOperand) -> Result<Operand> {
    let entries = mask.entries.oriented(a.orientation)?;
    let step =
        Entrywise { mask: Some(mask.for_gpu(&entries)), ..Entrywise::making(Formula::Copy, (&a.store, None), a.ty()) };
    let store = step.run_or(|| restrict(&a.store.view()?, &mask.over(&entries)?, a.ty()))?;
    Ok(Operand::new(store, a.orientation))
}

fn assign_whole(output: Output, a: Operand) -> Result<()> {
    let pattern = output.mask.as_ref().filter(|mask| mask.structural && !mask.complement).map(|mask| &mask.entries);
    let is =
        |one: &Operand, other: &Operand| Arc::ptr_eq(&one.store, &other.store) && one.orientation == other.orientation;
    // The result then has an entry at exactly the places that the mask allows.
    let result = match pattern {
        Some(pattern) if is(pattern, &a) => a,
        Some(pattern) if a.store.iso && a.store.is_complete() => {
            Operand::new(pattern.store.with_values(a.ty(), a.store.values.clone(), true), pattern.orientation)
        }
        _ => return output.complete(|_| Ok((a, Masked::No))),
    };
    let masks_itself = {
        let state = output.matrix.lock();
        !state.has_pending_work() && pattern.is_some_and(|pattern| is(pattern, &state.contents))
    };
    match (output.replace || masks_itself, output.accum) {
        (true, None) => Output { mask: None, ..output }.complete(|_| Ok((result, Masked::Yes))),
        _ if output.replace => output.complete(|_| Ok((result, Masked::Yes))),
        _ => {
            // Letting go of the mask lets an output that is the mask change in place.
            drop(output.mask);
            add_entries(Output { mask: None, ..output }, result)
        }
    }
}

fn embedded(a: &Operand, block: Block, shape: (u64, u64)) -> Result<Operand> {
    let orientation = a.orientation;
    Ok(Operand::new(embed(&a.store, orientation.order(block), orientation.order(shape))?, orientation))
}

/// Accumulates the result's entries, or with no accumulator writes them, and leaves all other places alone.
fn add_entries(output: Output, result: Operand) -> Result<()> {
    let second = BinaryOp::second(output.ty);
    Output { accum: output.accum.or(Some(&second)), ..output }.complete(|_| Ok((result, Masked::Yes)))
}

/// Makes the block equal to `a`.
fn overwrite(output: Output, block: Block, a: Operand) -> Result<()> {
    let (output, orientation) = (Output { accum: None, ..output }, output.orientation);
    let result = Operand { store: embedded(&a, block, output.shape)?.into_oriented(orientation)?, orientation };
    let old = occupied(&mut output.matrix.lock(), orientation.order(block), result.store.nvals)?;
    if old.nvals == 0 {
        return add_entries(output, result);
    }
    let entries = Operand::new(joint_pattern(&old, &result.store)?, orientation);
    let mask = Some(MaskOperand { entries, structural: true, complement: false });
    Output { mask, ..output }.complete(|_| Ok((result, Masked::Yes)))
}

fn present() -> Value {
    Value::of(Bool::from(true))
}

fn joint_pattern(one: &Store, other: &Store) -> Result<Store> {
    let (one, other) = (one.with_iso_value(&present())?, other.with_iso_value(&present())?);
    let second = BinaryOp::second(Type::BOOL);
    Entrywise::making(Formula::Pair(&second, Lone::Copied), (&one, Some(&other)), Type::BOOL)
        .run_or(|| union(&one.view()?, &other.view()?, &Contents::Iso(present())))
}

/// A pattern within a block of majors and minors that covers the entries there.
///
/// Pending changes are looked through, not merged, while that is cheaper for calls that each add `added` more.
fn occupied(state: &mut State, block: Block, added: u64) -> Result<Store> {
    let ((majors, minors), shape) = (shape_of(block), state.contents.store.shape());
    if majors.saturating_mul(minors) <= SMALL_BLOCK {
        return embed(&Store::constant(&present(), (majors, minors))?, block, shape);
    }
    let merge_cost = CHANGES_PER_ENTRY * state.contents.store.nvals as f64;
    if (state.pending.len() as f64).powi(2) > merge_cost * (added + 1) as f64 {
        state.finished()?;
    }
    let pattern = Operand::new(state.contents.store.with_iso_value(&present())?, Orientation::ByRow);
    let stored = embed(&submatrix(&pattern, block)?.store, block, shape)?;
    let (mut majors, mut minors) = (Vec::new(), Vec::new());
    for (major, minor) in
        state.pending.places().filter(|&(major, minor)| block.0.contains(major) && block.1.contains(minor))
    {
        reserve(&mut majors, 1)?;
        reserve(&mut minors, 1)?;
        majors.push(major);
        minors.push(minor);
    }
    if majors.is_empty() {
        return Ok(stored);
    }
    let (majors, minors, value) = (Some(IndexSlice::Wide(&majors)), IndexSlice::Wide(&minors), present());
    let tuples = Tuples { majors, minors, values: Values::constant(&value) };
    joint_pattern(&stored, &build(shape, state.orientation(), &tuples, Duplicates::KeepLast, Type::BOOL)?)
}
