//! Reading and changing one entry at a time.

use std::sync::Arc;

use super::format::{LARGE_BITMAP, is_nearly_empty};
use super::matrix::State;
use super::placement::{self, Job};
use super::require_castable;
use crate::algebra::Value;
use crate::base::Result;
use crate::cpu::batch::bytes_of;
use crate::cpu::convert;
use crate::ensure;
use crate::gpu::graph::entrywise;
use crate::storage::{Buffer, Format, Pattern, Store};

/// Changes are merged, not indexed, once there is one for this many entries; either way the cost is amortised.
const ENTRIES_PER_CHANGE: u64 = 16;
/// The bytes that the bus moves in the time of one access to an element on the device, and of a small merge there.
const ELEMENT_COST: usize = 200 << 10;
const MERGE_COST: usize = 1 << 20;
/// How many times faster a large merge goes through a store on the device than the bus does.
const MERGE_SPEED_UP: usize = 32;

impl State {
    pub fn nvals(&mut self) -> Result<u64> {
        self.settle_if_cheap()?;
        let store = &self.contents.store;
        if self.pending.is_empty() { Ok(store.nvals) } else { self.pending.nvals(&store.view()?) }
    }

    /// The bytes of an entry of finished contents on the host: the quick way for a loop of reads. `None` if
    /// [`Self::element`] is needed.
    #[inline(always)]
    pub fn peek(&self, row: u64, col: u64) -> Option<Option<&[u8]>> {
        let (store, (major, minor)) = (&self.contents.store, self.orientation().order((row, col)));
        let is_plain = self.pending.is_empty() && major < store.majors && minor < store.minors && store.is_on_host();
        if is_plain { store.entry(major, minor).ok() } else { None }
    }

    pub fn element(&mut self, row: u64, col: u64) -> Result<Option<Value>> {
        let (major, minor) = self.place(row, col)?;
        self.settle_if_cheap()?;
        if self.pending.is_empty() && !self.contents.store.is_on_host() && self.stays_on_device(ELEMENT_COST) {
            let store = &self.contents.store;
            return placement::run(
                &Job::new(&[store], 0.0),
                |stream| entrywise::read_entry(stream, store, (major, minor)),
                || entry_on_host(store, (major, minor)),
            );
        }
        let store = &self.contents.store;
        if self.pending.is_empty() {
            entry_on_host(store, (major, minor))
        } else {
            self.pending.get(&store.view()?, (major, minor))
        }
    }

    pub fn set_element(&mut self, row: u64, col: u64, value: &Value) -> Result<()> {
        self.require_writable()?;
        let place = self.place(row, col)?;
        if value.ty() != self.ty() {
            require_castable(value.ty(), self.ty(), "the value")?;
            return self.set_element(row, col, &value.cast(self.ty()));
        }
        if self.changed_on_device(place, Some(value))? {
            return Ok(());
        }
        let store = &self.contents.store;
        if store.is_dense() {
            return self.set_dense(place, value);
        }
        if self.may_overwrite()
            && let Some(slot) = store.view()?.find(place.0, place.1)
        {
            return write(Store::edit(&mut self.contents.store), slot, value);
        }
        self.log(place, value, true)
    }

    pub fn remove_element(&mut self, row: u64, col: u64) -> Result<()> {
        self.require_writable()?;
        let place = self.place(row, col)?;
        if self.changed_on_device(place, None)? {
            return Ok(());
        }
        let store = &self.contents.store;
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
            _ => self.log_removal(place),
        }
    }

    /// Sets or removes the entries at distinct majors and minors of a sparse store: all of them, or on an error none.
    /// False, with none changed, if the store is dense or the log is due to be merged.
    pub(super) fn change_elements(&mut self, changes: &[((u64, u64), Option<Value>)]) -> Result<bool> {
        if self.contents.store.is_dense() || self.is_log_due() {
            return Ok(false);
        }
        let removed = self.removed_value()?;
        self.pending.reserve(changes.len(), self.ty().size())?;
        let overwrites = self.may_overwrite() && self.contents.store.is_on_host();
        if overwrites {
            Store::edit(&mut self.contents.store).values.host_mut()?;
        } else if !self.contents.store.is_on_host() {
            self.pending.expect_blind_changes();
        }
        for (place, value) in changes {
            let slot = if overwrites { self.contents.store.view()?.find(place.0, place.1) } else { None };
            match (value, slot) {
                (Some(value), Some(slot)) => write(Store::edit(&mut self.contents.store), slot, value)?,
                (None, None) if overwrites && self.pending.is_empty() => {}
                _ => self.pending.push(*place, value.as_ref().unwrap_or(&removed).bytes(), value.is_some())?,
            }
        }
        Ok(true)
    }

    /// Whether an entry of a sparse store can be changed where it is, as the log has nothing for its place.
    #[inline]
    fn may_overwrite(&self) -> bool {
        let store = &self.contents.store;
        store.nvals > 0 && !store.iso && !self.pending.may_hide_entries()
    }

    #[inline(always)]
    fn place(&self, row: u64, col: u64) -> Result<(u64, u64)> {
        let (rows, cols) = self.shape();
        ensure!(row < rows, InvalidIndex, "row index {row} is out of range; it must be less than {rows}");
        ensure!(col < cols, InvalidIndex, "column index {col} is out of range; it must be less than {cols}");
        Ok(self.orientation().order((row, col)))
    }

    /// Whether to leave the store on the device for one more access. A run of them ends up paying for its download.
    fn stays_on_device(&mut self, cost: usize) -> bool {
        let away: usize = self.contents.store.buffers().filter(|buffer| !buffer.is_on_host()).map(Buffer::bytes).sum();
        self.element_cost = self.element_cost.saturating_add(cost);
        self.element_cost <= away
    }

    /// Sets or removes an entry without bringing the store to the host, if that pays. False if it is still to do.
    #[inline]
    fn changed_on_device(&mut self, place: (u64, u64), value: Option<&Value>) -> Result<bool> {
        let store = &self.contents.store;
        if !store.is_dense() {
            if store.is_on_host() {
                return Ok(false);
            }
            self.pending.expect_blind_changes();
            match value {
                Some(value) => self.log(place, value, true)?,
                None => self.log_removal(place)?,
            }
            return Ok(true);
        }
        // The first change to a large constant makes its arrays, and the GPU may be the place for those.
        let expands = store.iso && store.format() == Format::Full && (LARGE_BITMAP..1 << 40).contains(&store.places());
        let expands = expands && store.iso_value()?.as_ref() != value;
        let steps = if expands { store.places() as f64 } else { 0.0 };
        if !expands && (store.is_on_host() || !self.stays_on_device(ELEMENT_COST)) {
            return Ok(false);
        }
        let (store, cost) = (&self.contents.store, self.element_cost);
        let is_spare = Arc::strong_count(store) == 1;
        let on_gpu = |stream| entrywise::write_entry(stream, store, is_spare, place, value).map(Some);
        let Some(changed) = placement::run(&Job::new(&[store], steps), on_gpu, || Ok(None))? else { return Ok(false) };
        self.set_overwritten(changed, true)?;
        self.element_cost = cost;
        Ok(true)
    }

    /// What is logged with a removal. It is never read, but the iso value lets the store stay iso.
    fn removed_value(&self) -> Result<Value> {
        Ok(self.contents.store.iso_value()?.unwrap_or_else(|| Value::zero(self.ty())))
    }

    fn log_removal(&mut self, place: (u64, u64)) -> Result<()> {
        self.log(place, &self.removed_value()?, false)
    }

    /// Whether the log should be merged before it grows.
    #[inline]
    fn is_log_due(&self) -> bool {
        // Changes that repeat at a few places must not fill memory.
        const LONGEST_IDLE_LOG: usize = 1 << 22;
        let (store, changes) = (&self.contents.store, self.pending.len());
        // A store whose bitmap was put off gets it once it is no longer nearly empty.
        let is_due_bitmap = changes > 0 && self.policy.allows_only_dense() && !is_nearly_empty(store, changes);
        is_due_bitmap || changes > LONGEST_IDLE_LOG.max(4 * store.nvals as usize)
    }

    #[inline]
    fn log(&mut self, place: (u64, u64), value: &Value, set: bool) -> Result<()> {
        if self.is_log_due() {
            self.conformed()?;
            let (row, col) = self.orientation().order(place);
            return if set { self.set_element(row, col, value) } else { self.remove_element(row, col) };
        }
        self.pending.push(place, value.bytes(), set)
    }

    fn settle_if_cheap(&mut self) -> Result<()> {
        if self.pending.unindexed() as u64 > self.contents.store.nvals / ENTRIES_PER_CHANGE {
            self.finished()?;
        } else if self.has_pending_work() && !self.contents.store.is_on_host() {
            let bytes: usize = self.contents.store.buffers().map(Buffer::bytes).sum();
            if self.stays_on_device(MERGE_COST + bytes / MERGE_SPEED_UP) {
                let cost = self.element_cost;
                self.finished()?;
                self.element_cost = cost;
            }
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

fn entry_on_host(store: &Store, (major, minor): (u64, u64)) -> Result<Option<Value>> {
    Ok(store.entry(major, minor)?.map(|bytes| Value::from_bytes(store.ty, bytes)))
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
