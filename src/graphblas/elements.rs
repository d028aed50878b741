//! Reading and changing one entry at a time.

use super::matrix::State;
use super::require_castable;
use crate::algebra::Value;
use crate::base::Result;
use crate::cpu::batch::bytes_of;
use crate::cpu::convert;
use crate::ensure;
use crate::storage::{Format, Pattern, Store};

/// Changes are merged, not indexed, once there is one for this many entries; either way the cost is amortised.
const ENTRIES_PER_CHANGE: u64 = 16;

impl State {
    pub fn nvals(&mut self) -> Result<u64> {
        self.settle_if_cheap()?;
        let store = &self.contents.store;
        if self.pending.is_empty() { Ok(store.nvals) } else { self.pending.nvals(&store.view()?) }
    }

    pub fn element(&mut self, row: u64, col: u64) -> Result<Option<Value>> {
        let (major, minor) = self.place(row, col)?;
        self.settle_if_cheap()?;
        let view = self.contents.store.view()?;
        if self.pending.is_empty() {
            return Ok(view.find(major, minor).map(|slot| view.values.value(slot)));
        }
        self.pending.get(&view, (major, minor))
    }

    pub fn set_element(&mut self, row: u64, col: u64, value: &Value) -> Result<()> {
        self.require_writable()?;
        let place = self.place(row, col)?;
        require_castable(value.ty(), self.ty(), "the value")?;
        let (value, store) = (value.cast(self.ty()), &self.contents.store);
        if store.is_dense() {
            return self.set_dense(place, &value);
        }
        // An entry of the store is in the log only if it was removed or the store is iso.
        if store.nvals > 0 && !store.iso && !self.pending.has_removals() {
            if let Some(slot) = store.view()?.find(place.0, place.1) {
                return write(Store::edit(&mut self.contents.store), slot, &value);
            }
        }
        self.log(place, &value, true)
    }

    pub fn remove_element(&mut self, row: u64, col: u64) -> Result<()> {
        self.require_writable()?;
        let (place, store) = (self.place(row, col)?, &self.contents.store);
        let view = store.view()?;
        match view.find(place.0, place.1) {
            Some(slot) if store.is_dense() => {
                let store = Store::edit(&mut self.contents.store);
                if store.format() == Format::Full {
                    *store = convert::to_format(store, Format::Bitmap)?;
                }
                set_presence(store, slot, false)
            }
            None if self.pending.is_empty() => Ok(()),
            // The value is never read; the iso one lets the store stay iso.
            _ => self.log(place, &view.values.iso_value().unwrap_or_else(|| Value::zero(store.ty)), false),
        }
    }

    fn place(&self, row: u64, col: u64) -> Result<(u64, u64)> {
        let (rows, cols) = self.shape();
        ensure!(row < rows, InvalidIndex, "row index {row} is out of range; it must be less than {rows}");
        ensure!(col < cols, InvalidIndex, "column index {col} is out of range; it must be less than {cols}");
        Ok(self.orientation().order((row, col)))
    }

    fn log(&mut self, place: (u64, u64), value: &Value, set: bool) -> Result<()> {
        // Changes that repeat at a few places must not fill memory.
        const LONGEST_IDLE_LOG: usize = 1 << 22;
        if self.pending.len() > LONGEST_IDLE_LOG.max(4 * self.contents.store.nvals as usize) {
            self.finished()?;
            let (row, col) = self.orientation().order(place);
            return if set { self.set_element(row, col, value) } else { self.remove_element(row, col) };
        }
        self.pending.push(place, value.bytes(), set)
    }

    fn settle_if_cheap(&mut self) -> Result<()> {
        if self.pending.unindexed() as u64 > self.contents.store.nvals / ENTRIES_PER_CHANGE {
            self.finished()?;
        }
        Ok(())
    }

    fn set_dense(&mut self, (major, minor): (u64, u64), value: &Value) -> Result<()> {
        let store = Store::edit(&mut self.contents.store);
        let slot = major.wrapping_mul(store.minors).wrapping_add(minor) as usize;
        if store.nvals == 0 || store.places() == 1 {
            *store = store.with_iso_value(value)?;
        } else if store.iso_value()?.is_none_or(|iso| iso.bytes() != value.bytes()) {
            if store.iso {
                *store = convert::without_iso(store)?;
            }
            // Whatever can fail comes before the first change.
            store.values.host_mut()?;
            set_presence(store, slot, true)?;
            return write(store, slot, value);
        }
        set_presence(store, slot, true)
    }
}

fn write(store: &mut Store, slot: usize, value: &Value) -> Result<()> {
    store.values.host_mut()?.as_mut_slice()[bytes_of(slot..slot + 1, value.ty())].copy_from_slice(value.bytes());
    Ok(())
}

fn set_presence(store: &mut Store, slot: usize, is_present: bool) -> Result<()> {
    if let Pattern::Bitmap { present } = &mut store.pattern {
        let was_present = std::mem::replace(&mut present.host_mut()?.as_mut_slice()[slot], u8::from(is_present));
        store.nvals = store.nvals + u64::from(is_present) - u64::from(was_present);
    }
    Ok(())
}
