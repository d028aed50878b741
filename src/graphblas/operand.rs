//! The contents of a matrix at one moment, which later changes to the object leave alone.

use std::sync::Arc;

use super::placement::{self, Job};
use crate::algebra::Type;
use crate::base::Result;
use crate::storage::{Format, Orientation, Store};
use crate::{cpu, gpu};

#[derive(Clone)]
pub struct Operand {
    pub store: Arc<Store>,
    pub orientation: Orientation,
}

/// A store's cached transpose.
struct Transposed(Arc<Store>);

impl Operand {
    pub fn new(store: Store, orientation: Orientation) -> Self {
        Self { store: Arc::new(store), orientation }
    }

    /// Rows and columns.
    pub fn shape(&self) -> (u64, u64) {
        self.orientation.order(self.store.shape())
    }

    pub fn ty(&self) -> Type {
        self.store.ty
    }

    /// The transposed matrix, which is the same store read the other way.
    pub fn transposed_if(self, transpose: bool) -> Self {
        Self { orientation: if transpose { self.orientation.flipped() } else { self.orientation }, ..self }
    }

    /// The store in this orientation, if that takes no work.
    pub fn ready(&self, orientation: Orientation) -> Option<Arc<Store>> {
        match orientation == self.orientation {
            true => Some(self.store.clone()),
            false => self.store.cached::<Transposed>().map(|transposed| transposed.0.clone()),
        }
    }

    /// The store of an input in this orientation. A transpose is kept until the input changes.
    pub fn oriented(&self, orientation: Orientation) -> Result<Arc<Store>> {
        if orientation == self.orientation {
            return Ok(self.store.clone());
        }
        Ok(self.store.derive(|| Ok(Transposed(Arc::new(transpose(&self.store)?))))?.0.clone())
    }

    /// The store of a result in this orientation. Results are never cached.
    pub fn into_oriented(self, orientation: Orientation) -> Result<Arc<Store>> {
        if orientation == self.orientation { Ok(self.store) } else { transpose(&self.store).map(Arc::new) }
    }
}

fn transpose(store: &Store) -> Result<Store> {
    let inputs = [store];
    if store.nvals == 0
        || (store.is_dense() && (store.majors.min(store.minors) == 1 || (store.iso && store.format() == Format::Full)))
    {
        // No entry moves.
        return cpu::transpose::transpose(store);
    }
    let on_gpu = if store.is_dense() { gpu::graph::entrywise::transpose_dense } else { gpu::graph::transpose };
    let job = Job::new(&inputs, if store.is_dense() { 2.0 } else { 8.0 } * store.slots() as f64);
    placement::run(&job, |stream| on_gpu(stream, store), || cpu::transpose::transpose(store))
}
