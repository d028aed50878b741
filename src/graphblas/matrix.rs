//! The object behind `GrB_Matrix`, `GrB_Vector` (one column) and `GrB_Scalar` (one place).

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};

use super::format::{self, DEFAULTS, Policy};
use super::header::{Header, Kind, Object};
use super::operand::Operand;
use super::operators::TypeObject;
use super::pending::Pending;
use super::placement;
use crate::algebra::Type;
use crate::base::Result;
use crate::ensure;
use crate::storage::{Format, Orientation, Store};

pub const MAX_DIMENSION: u64 = 1 << 60;

#[repr(C)]
pub struct Matrix {
    pub header: Header,
    state: Mutex<State>,
}

// SAFETY: the struct is `repr(C)` and starts with such a header.
unsafe impl Object for Matrix {
    const KIND: Kind = Kind::Matrix;
}

/// Settings that the caller can read back, and that change no result.
#[derive(Clone, Copy, Default)]
pub struct Hints {
    pub row_index_bits: i32,
    pub column_index_bits: i32,
    pub offset_bits: i32,
    pub no_hyper_hash: bool,
    pub header_arena: i32,
    pub data_arena: i32,
}

/// What the object's lock guards. Operations hold it only to take a snapshot or to put in a result.
pub struct State {
    /// The caller keeps a type alive for as long as its matrices.
    pub type_object: &'static TypeObject,
    pub policy: Policy,
    pub hints: Hints,
    pub(super) contents: Operand,
    pub(super) pending: Pending,
    /// While the store waits to be given the policy's format: whether that will be a dense one.
    due_dense: Option<bool>,
    /// What single elements have cost on the device since the last operation, in bytes that the bus could have moved.
    pub(super) element_cost: usize,
}

pub fn require_valid_shape((rows, cols): (u64, u64)) -> Result<()> {
    ensure!(rows.max(cols) <= MAX_DIMENSION, InvalidValue, "a matrix of {rows} by {cols} exceeds the limit of 2^60");
    Ok(())
}

impl Matrix {
    /// An empty matrix of `shape` rows and columns.
    pub fn new(type_object: &'static TypeObject, shape: (u64, u64)) -> Result<Self> {
        require_valid_shape(shape)?;
        let orientation = DEFAULTS.read().orientation_for(shape);
        let store = Store::empty(*type_object.get(), orientation.order(shape))?;
        Ok(Self::holding(type_object, Operand::new(store, orientation)))
    }

    /// A matrix with exactly these contents, and the default settings.
    pub fn holding(type_object: &'static TypeObject, contents: Operand) -> Self {
        let policy = DEFAULTS.read().policy_for(contents.shape());
        let (hints, pending) = (Hints::of_context(), Pending::default());
        let state = State { type_object, policy, hints, contents, pending, due_dense: None, element_cost: 0 };
        Self { header: Header::new(Kind::Matrix), state: Mutex::new(state) }
    }

    /// The copy shares the arrays until either changes.
    pub fn duplicate(&self) -> Result<Self> {
        let mut state = self.lock();
        let Operand { store, orientation } = state.finished()?.clone();
        let mut copy = Self::holding(state.type_object, Operand { store: without_borrowing(store)?, orientation });
        let its = copy.state.get_mut();
        (its.policy, its.hints, its.due_dense) = (state.policy, state.hints, state.due_dense);
        copy.header.set_user_name(self.header.user_name().as_deref());
        Ok(copy)
    }

    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    /// The finished contents. An operation takes its inputs' snapshots first, so its output may be one of them.
    pub fn snapshot(&self) -> Result<Operand> {
        self.lock().finished().cloned()
    }

    /// Rows and columns.
    pub fn shape(&self) -> (u64, u64) {
        self.lock().shape()
    }

    pub fn ty(&self) -> Type {
        self.lock().ty()
    }

    /// Finishes all deferred work, on the host and on the GPU.
    pub fn wait(&self) -> Result<()> {
        let contents = self.snapshot()?;
        placement::wait_for(&contents.store)
    }
}

impl State {
    pub fn shape(&self) -> (u64, u64) {
        self.contents.shape()
    }

    pub fn ty(&self) -> Type {
        self.contents.ty()
    }

    pub fn orientation(&self) -> Orientation {
        self.contents.orientation
    }

    pub fn has_pending_work(&self) -> bool {
        !self.pending.is_empty()
    }

    /// The contents, with pending changes merged in.
    #[inline]
    pub fn finished(&mut self) -> Result<&Operand> {
        if self.has_pending_work() {
            let mut merged = self.pending.merged_into(&self.contents.store)?;
            if self.contents.store.format() == Format::Hypersparse && self.policy.keeps_hypersparse(&merged)? {
                merged = format::to_format(&merged, Format::Hypersparse)?;
            }
            self.set_store(Arc::new(merged))?;
        }
        Ok(&self.contents)
    }

    /// Whether the format is still to be settled, which is left until someone can see it.
    pub fn is_provisional(&self) -> bool {
        self.due_dense.is_some()
    }

    /// The finished contents in the policy's format.
    pub fn conformed(&mut self) -> Result<&Operand> {
        let store = self.finished()?.store.clone();
        let is_dense = self.policy.makes_dense(&store, self.counts_as_dense());
        self.contents.store = self.policy.conform_as(store, is_dense)?;
        self.due_dense = None;
        Ok(&self.contents)
    }

    /// Follows a change of policy, or one made in place.
    pub fn reformat(&mut self) -> Result<()> {
        let store = self.finished()?.store.clone();
        (self.contents.store, self.due_dense) = self.formatted(store, self.counts_as_dense())?;
        Ok(())
    }

    /// Replaces the entries with those of a store in this matrix's orientation, and picks the format.
    pub fn set_store(&mut self, store: Arc<Store>) -> Result<()> {
        // The GPU makes bitmaps of results that would be sparse on the CPU, so its choice says nothing.
        let were_dense = store.is_on_host() || self.counts_as_dense();
        let (store, due_dense) = self.formatted(without_borrowing(store)?, were_dense)?;
        self.set_contents(Operand { store, orientation: self.orientation() });
        self.due_dense = due_dense;
        Ok(())
    }

    /// As [`Self::set_store`], for a result that may have overwritten the old arrays, and so must go in whatever fails.
    /// Unless it `keeps_format`, it is judged as a sparse result would be.
    pub(super) fn set_overwritten(&mut self, store: Store, keeps_format: bool) -> Result<()> {
        let (store, were_dense) = (without_borrowing(Arc::new(store))?, keeps_format && self.counts_as_dense());
        self.set_contents(Operand { store, orientation: self.orientation() });
        self.due_dense = Some(were_dense);
        self.reformat_if_possible();
        Ok(())
    }

    /// For after a change that cannot be undone. A format that there is no memory for waits until it is seen.
    pub(super) fn reformat_if_possible(&mut self) {
        if self.reformat().is_err() {
            self.due_dense = Some(self.policy.makes_dense(&self.contents.store, self.counts_as_dense()));
        }
    }

    fn counts_as_dense(&self) -> bool {
        self.due_dense.unwrap_or(self.contents.store.is_dense())
    }

    fn formatted(&self, store: Arc<Store>, were_dense: bool) -> Result<(Arc<Store>, Option<bool>)> {
        let is_dense = self.policy.makes_dense(&store, were_dense);
        match format::can_wait(&store, is_dense) {
            true => Ok((store, Some(is_dense))),
            false => Ok((self.policy.conform_as(store, is_dense)?, None)),
        }
    }

    /// Replaces the contents as they are, whatever their shape, format and owner. Their type must be `type_object`'s.
    pub fn set_contents(&mut self, contents: Operand) -> Operand {
        if self.has_pending_work() {
            self.pending = Pending::default();
        }
        (self.due_dense, self.element_cost) = (None, 0);
        std::mem::replace(&mut self.contents, contents)
    }

    /// The finished store, to change in place. Follow with [`Self::reformat`].
    pub fn edit(&mut self) -> Result<&mut Store> {
        self.finished()?;
        Ok(Store::edit(&mut self.contents.store))
    }

    pub fn set_orientation(&mut self, orientation: Orientation) -> Result<()> {
        if orientation != self.orientation() {
            let store = self.finished()?.clone().into_oriented(orientation)?;
            let (store, due_dense) = self.formatted(without_borrowing(store)?, self.counts_as_dense())?;
            (self.contents, self.due_dense) = (Operand { store, orientation }, due_dense);
        }
        Ok(())
    }

    pub fn clear(&mut self) -> Result<()> {
        self.set_store(Arc::new(Store::empty(self.ty(), self.contents.store.shape())?))
    }

    pub fn require_writable(&self) -> Result<()> {
        ensure!(!self.contents.store.is_borrowed(), OutputIsReadonly, "the output has read-only arrays");
        Ok(())
    }
}

/// A result may share arrays with its inputs, but not those that the caller can change or free.
fn without_borrowing(store: Arc<Store>) -> Result<Arc<Store>> {
    if store.is_borrowed() { store.with_own_arrays().map(Arc::new) } else { Ok(store) }
}
