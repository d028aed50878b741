//! Single-element changes that wait to be merged into a sparse store, so that each costs amortised constant time.

use std::collections::HashMap;

use super::entrywise::{Entrywise, Formula};
use crate::algebra::{Type, Value};
use crate::base::{Result, reserve};
use crate::cpu::build::{Duplicates, Tuples, build, uniform_value};
use crate::cpu::mask::{Mask, restrict};
use crate::cpu::update::Update;
use crate::error;
use crate::gpu::graph::entrywise::{self, Old};
use crate::storage::{IndexSlice, Orientation, Store, Values, View};

/// A log of changes, of which the last one at each place counts.
#[derive(Default)]
pub struct Pending {
    majors: Vec<u64>,
    minors: Vec<u64>,
    /// 1 where the change sets an entry, 0 where it removes one.
    sets: Vec<u8>,
    values: Vec<u8>,
    /// How many changes the four lists have room for.
    room: usize,
    has_removals: bool,
    /// Whether a change was logged without asking if the store has an entry there.
    has_blind_changes: bool,
    /// The last change at each place, among the first `indexed`. Built only for callers that read between changes.
    latest: HashMap<(u64, u64), usize>,
    indexed: usize,
    /// How the first `indexed` changes alter the number of entries.
    gained: i64,
}

impl Pending {
    pub fn len(&self) -> usize {
        self.sets.len()
    }

    pub fn is_empty(&self) -> bool {
        self.sets.is_empty()
    }

    /// Whether a change in the log may hide an entry of a store that is not iso.
    pub fn may_hide_entries(&self) -> bool {
        self.has_removals || self.has_blind_changes
    }

    pub fn expect_blind_changes(&mut self) {
        self.has_blind_changes = true;
    }

    /// The major and minor of each change.
    pub fn places(&self) -> impl Iterator<Item = (u64, u64)> {
        self.majors.iter().copied().zip(self.minors.iter().copied())
    }

    /// How many changes a look-up would first have to index.
    pub fn unindexed(&self) -> usize {
        self.len() - self.indexed
    }

    /// Logs a new value at a place, or with `set` false its removal.
    #[inline]
    pub fn push(&mut self, (major, minor): (u64, u64), value: &[u8], set: bool) -> Result<()> {
        if self.sets.len() == self.room {
            self.grow(value.len())?;
        }
        self.majors.push(major);
        self.minors.push(minor);
        self.sets.push(set.into());
        self.values.extend_from_slice(value);
        self.has_removals |= !set;
        Ok(())
    }

    /// Makes room for `count` more changes, so that logging them cannot fail.
    pub fn reserve(&mut self, count: usize, value_size: usize) -> Result<()> {
        while self.room - self.len() < count {
            self.grow(value_size)?;
        }
        Ok(())
    }

    #[cold]
    fn grow(&mut self, value_size: usize) -> Result<()> {
        let more = self.room.max(32);
        // `reserve` counts from the length, which may be short of the room.
        let wanted = self.room + more - self.len();
        reserve(&mut self.majors, wanted)?;
        reserve(&mut self.minors, wanted)?;
        reserve(&mut self.sets, wanted)?;
        reserve(&mut self.values, wanted * value_size)?;
        self.room += more;
        Ok(())
    }

    /// The entry at a place once the changes are made to `base`.
    pub fn get(&mut self, base: &View, place: (u64, u64)) -> Result<Option<Value>> {
        self.index(base)?;
        Ok(match self.latest.get(&place) {
            Some(&change) => (self.sets[change] != 0).then(|| self.values(base.values.ty).value(change)),
            None => base.find(place.0, place.1).map(|slot| base.values.value(slot)),
        })
    }

    pub fn nvals(&mut self, base: &View) -> Result<u64> {
        self.index(base)?;
        Ok(base.nvals.wrapping_add_signed(self.gained))
    }

    fn index(&mut self, base: &View) -> Result<()> {
        let more = self.unindexed();
        self.latest.try_reserve(more).map_err(|_| error!(OutOfMemory, "out of memory: cannot index {more} changes"))?;
        for change in self.indexed..self.len() {
            let (major, minor) = (self.majors[change], self.minors[change]);
            let was_present = match self.latest.insert((major, minor), change) {
                Some(earlier) => self.sets[earlier] != 0,
                None => base.find(major, minor).is_some(),
            };
            self.gained += i64::from(self.sets[change]) - i64::from(was_present);
        }
        self.indexed = self.len();
        Ok(())
    }

    fn values(&self, ty: Type) -> Values<'_> {
        Values { ty, bytes: &self.values, iso: false }
    }

    /// `base` with the changes made.
    pub fn merged_into(&self, base: &Store) -> Result<Store> {
        let orientation = Orientation::ByRow;
        let last_of = |values: Values| {
            let (majors, minors) = (Some(IndexSlice::Wide(&self.majors)), IndexSlice::Wide(&self.minors));
            build(base.shape(), orientation, &Tuples { majors, minors, values }, Duplicates::KeepLast, values.ty)
        };
        let values = self.values(base.ty);
        let mut new = last_of(Values { iso: uniform_value(&values).is_some(), ..values })?;
        if base.nvals == 0 && !self.has_removals {
            return Ok(new);
        }
        let changes = last_of(Values { ty: Type::BOOL, bytes: &self.sets, iso: !self.has_removals })?;
        let set = Mask { view: changes.view()?, structural: false, complement: false };
        if self.has_removals {
            new = restrict(&new.view()?, &set, base.ty)?;
        }
        let changed = Some(Mask { structural: true, ..set });
        let on_cpu = || {
            Update { result: new.view()?, mask: changed, accum: None, replace: false, orientation }
                .merged(&base.view()?)
        };
        if base.is_on_host() {
            return on_cpu();
        }
        let mask = Some(entrywise::Mask { store: &changes, structural: true, complement: false });
        let old = Some(Old { store: base, accum: None, replace: false, is_spare: false });
        Entrywise { mask, old, ..Entrywise::making(Formula::Copy, (&new, None), base.ty) }.run_or(on_cpu)
    }
}
