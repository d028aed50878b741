//! Arenas: the numbered allocators in which arrays cross the interface.

use parking_lot::RwLock;

use super::context;
use crate::base::Result;
use crate::base::allocator::{self, Allocator};
use crate::graphblas::matrix::{Hints, Matrix, State};
use crate::storage::Store;
use crate::{ensure, error};

const ARENAS: usize = 8;

/// Arena 0 is the installed allocator, and has no entry here.
static DEFINED: RwLock<[Option<Allocator>; ARENAS]> = RwLock::new([None; ARENAS]);

pub fn reset() {
    *DEFINED.write() = [None; ARENAS];
}

pub fn require_valid(arena: i32) -> Result<()> {
    ensure!((0..ARENAS as i32).contains(&arena), InvalidValue, "there is no arena {arena}: the last is {}", ARENAS - 1);
    Ok(())
}

/// # Safety
/// As for [`allocator::install`].
pub unsafe fn define(arena: i32, allocator: Allocator) -> Result<()> {
    require_valid(arena)?;
    let slot = &mut DEFINED.write()[arena as usize];
    ensure!(arena != 0 && slot.is_none(), InvalidValue, "arena {arena} is already set up");
    *slot = Some(allocator);
    Ok(())
}

pub fn allocator(arena: i32) -> Result<Allocator> {
    if arena == 0 {
        return Ok(allocator::installed());
    }
    let defined = DEFINED.read().get(arena as usize).copied().flatten();
    defined.ok_or_else(|| error!(InvalidValue, "arena {arena} has not been set up"))
}

pub fn checked(arena: i32) -> Result<i32> {
    allocator(arena).map(|_| arena)
}

/// The arena that the caller named for a new object, or else its context's.
pub fn for_header(named: Option<i32>) -> Result<i32> {
    checked(named.unwrap_or_else(|| context::arenas().0))
}

/// The arena that the caller named for new arrays, or else its context's.
pub fn for_data(named: Option<i32>) -> Result<i32> {
    checked(named.unwrap_or_else(|| context::arenas().1))
}

impl Hints {
    /// Those of a new matrix, which is in its context's arenas.
    pub fn of_context() -> Self {
        let (header_arena, data_arena) = context::arenas();
        Self { header_arena, data_arena, ..Self::default() }
    }
}

impl Matrix {
    pub fn in_arenas(self, header: i32, data: i32) -> Result<Self> {
        self.lock().set_arenas(header, data)?;
        Ok(self)
    }
}

impl State {
    /// Moves the arrays that the matrix owns into the arena `data`.
    pub fn set_arenas(&mut self, header: i32, data: i32) -> Result<()> {
        let (header, heap) = (checked(header)?, allocator(data)?);
        if data != self.hints.data_arena && self.finished()?.store.nvals > 0 {
            let mut own = Store::edit(&mut self.contents.store).buffers_mut().filter(|buffer| !buffer.is_borrowed());
            own.try_for_each(|buffer| buffer.make_exportable(heap))?;
        }
        (self.hints.header_arena, self.hints.data_arena) = (header, data);
        Ok(())
    }
}
