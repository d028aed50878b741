//! The state of each minor in the row being formed: an array when that is affordable, else a hash table.

use crate::base::{Array, Result};

/// Nothing is known of the minor. Every cell is in this state between rows.
pub const UNSEEN: u32 = 0;
pub const BLOCKED: u32 = 1;
pub const ALLOWED: u32 = 2;
/// From here on, the number of the minor's sum within the row.
pub const FIRST_SUM: u32 = 3;

pub struct Table {
    cells: Array<u32>,
    /// Each cell's minor, or `None` when there is a cell for every minor.
    keys: Option<Array<u64>>,
    shift: u32,
}

impl Table {
    pub fn direct(minors: usize) -> Result<Self> {
        Ok(Self { cells: Array::scratch(minors)?, keys: None, shift: 0 })
    }

    pub fn hashed() -> Result<Self> {
        Self::with_hash_cells(256)
    }

    fn with_hash_cells(cells: usize) -> Result<Self> {
        Ok(Self { cells: Array::scratch(cells)?, keys: Some(Array::workspace(cells)?), shift: 0 })
    }

    /// Readies the table for up to `most` minors. A hash table uses no more of its cells than that needs.
    pub fn begin_row(&mut self, most: usize) -> Result<()> {
        if self.keys.is_some() {
            let cells = (2 * most.max(1)).next_power_of_two();
            if cells > self.cells.len() {
                *self = Self::with_hash_cells(cells)?;
            }
            self.shift = u64::BITS - cells.ilog2();
        }
        Ok(())
    }

    #[inline(always)]
    pub fn cell(&mut self, minor: u64) -> &mut u32 {
        let Some(keys) = &mut self.keys else { return &mut self.cells[minor as usize] };
        let mut at = (minor.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> self.shift) as usize;
        while self.cells[at] != UNSEEN && keys[at] != minor {
            at = (at + 1) & (usize::MAX >> self.shift);
        }
        keys[at] = minor;
        &mut self.cells[at]
    }

    /// Every cell in order of minor, if the table is direct.
    pub fn in_order(&self) -> Option<&[u32]> {
        self.keys.is_none().then_some(&self.cells)
    }

    /// `touched` must name every minor whose cell was changed.
    pub fn end_row(&mut self, touched: impl Iterator<Item = u64>) {
        match self.keys {
            Some(_) => self.cells[..=usize::MAX >> self.shift].fill(UNSEEN),
            None => touched.for_each(|minor| self.cells[minor as usize] = UNSEEN),
        }
    }
}
