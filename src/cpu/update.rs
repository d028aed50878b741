//! `C<M> = accum(C, T)`: the mask and accumulator step that ends every GraphBLAS operation.

use std::ops::Range;

use parking_lot::Mutex;

use super::assemble::{Contents, assemble};
use super::batch::{ABSENT, BATCH, Batch, bytes_of, constant_result, scatter};
use super::convert;
use super::mask::Mask;
use super::merge::{Merge, MergeKernel, for_each_either};
use super::span::{Cursor, Span, line_pairs, spans};
use crate::algebra::{BinaryOp, Type, Value};
use crate::base::{Array, Result, SharedSlice, reserve, threads};
use crate::storage::{Format, Orientation, Pattern, Store, Values, View};

/// One change costs about as much as copying this many entries.
const ENTRIES_PER_CHANGE: u64 = 64;

/// A major and a minor.
type Place = (u64, u64);

/// Everything in the step but `C`.
#[derive(Clone, Copy)]
pub struct Update<'a> {
    pub result: View<'a>,
    pub mask: Option<Mask<'a>>,
    pub accum: Option<&'a BinaryOp>,
    pub replace: bool,
    pub orientation: Orientation,
}

impl<'a> Update<'a> {
    fn merge(&self, old: Values<'a>) -> Merge<'a> {
        Merge { ty: old.ty, left: old, right: self.result.values, op: self.accum, orientation: self.orientation }
    }

    /// The new `C`, made afresh.
    pub fn merged(&self, old: &View) -> Result<Store> {
        let spans = spans(&[old, &self.result])?;
        let contents = match self.result.nvals {
            0 => Contents::copied(old.values, old.values.ty),
            _ => self.merge(old.values).contents(),
        };
        assemble(old.shape(), &contents, spans.len(), &|task, sink| {
            let mut mask = self.mask.as_ref().map(|mask| (mask, Cursor::new(&mask.view, &spans[task])));
            for (major, old_line, result_line) in line_pairs(old, &self.result, &spans[task]) {
                let mut mask_line = mask.as_mut().map(|(mask, lines)| (*mask, lines.line_at(major)));
                sink.line(major);
                for_each_either(old_line, result_line, |minor, old_slot, result_slot| {
                    let allowed = mask_line.as_mut().is_none_or(|(mask, line)| mask.allows(line.seek(minor)));
                    let keeps_old = if allowed { self.accum.is_some() } else { !self.replace };
                    let old_slot = if keeps_old { old_slot } else { ABSENT };
                    let result_slot = if allowed { result_slot } else { ABSENT };
                    if old_slot != ABSENT || result_slot != ABSENT {
                        sink.push(minor, old_slot, result_slot);
                    }
                });
            }
        })
    }

    /// Whether the step leaves alone every place that neither `T` nor the mask names.
    pub fn suits_in_place(&self) -> bool {
        self.mask.map_or(self.accum.is_some(), |_| !self.replace)
    }

    /// The operand whose entries name every place that can change, if one does.
    fn driver(&self) -> Option<&View<'a>> {
        let mask = self.mask.as_ref().filter(|mask| !mask.complement).map(|mask| &mask.view);
        match (self.accum, mask) {
            (Some(_), Some(mask)) if mask.slots < self.result.slots => Some(mask),
            (Some(_), _) => Some(&self.result),
            (None, mask) => mask,
        }
    }

    /// Changes a bitmap or full `C` at a cost that follows the entries of `T` or of the mask.
    pub fn in_place(&self, store: &mut Store) -> Result<()> {
        let everywhere = Store::constant(&Value::of(0u8), store.shape())?;
        let everywhere = everywhere.view()?;
        let driver = self.driver().unwrap_or(&everywhere);
        let spans = spans(&[driver])?;
        let stays_iso = store.iso && (self.result.nvals == 0 || self.merge(store.view()?.values).iso_value().is_some());
        if self.accum.is_none() && self.result.nvals < everywhere.nvals {
            *store = convert::to_format(store, Format::Bitmap)?;
        }
        if !stays_iso {
            *store = convert::without_iso(store)?;
        }

        // Nothing fails once `C` has begun to change.
        let (ty, minors, slots) = (store.ty, store.minors, store.slots());
        let make_kernel = || MergeKernel::new(ty, ty, self.result.values.ty, self.accum, self.orientation);
        let workspaces: Result<Vec<_>> =
            spans.iter().map(|_| Ok(Mutex::new((make_kernel()?, Array::workspace(BATCH * ty.size())?)))).collect();
        let workspaces = workspaces?;
        let values = if stays_iso { None } else { Some(SharedSlice::new(store.values.host_mut()?.as_mut_slice())) };
        let present = match &mut store.pattern {
            Pattern::Bitmap { present } => Some(SharedSlice::new(present.host_mut()?.as_mut_slice())),
            _ => None,
        };
        let gained = Mutex::new(0);
        threads::for_each(spans.len(), |task| {
            let slot_of = |(major, minor): (u64, u64)| major.saturating_mul(minors).saturating_add(minor) as usize;
            let own = slot_of(spans[task].start)..slot_of(spans[task].end).min(slots);
            let (kernel, room) = &mut *workspaces[task].lock();
            // SAFETY: the spans, and so their slots, are disjoint.
            let (values, present) = unsafe {
                (values.map(|all| all.part(bytes_of(own.clone(), ty))), present.map(|all| all.part(own.clone())))
            };
            let mut part = Part { ty, slots: own, values, present, kernel, room };
            let count = self.update_part(driver, &spans[task], &mut part);
            *gained.lock() += count;
        });
        store.nvals = store.nvals.wrapping_add_signed(gained.into_inner());
        Ok(())
    }

    /// Whether the step changes so few of a sparse `C`'s `entries` that [`Self::changes`] beats a pass over them.
    pub fn is_small_beside(&self, entries: u64) -> bool {
        self.suits_in_place()
            && self.driver().is_some_and(|driver| (driver.slots as u64) < entries / ENTRIES_PER_CHANGE)
    }

    /// Each place that the step changes in a `C` of type `ty`, with its new entry. `old` looks up `C`.
    pub fn changes(
        &self,
        ty: Type,
        old: &mut dyn FnMut(Place) -> Result<Option<Value>>,
    ) -> Result<Vec<(Place, Option<Value>)>> {
        let (mut visits, mut changes) = (Vec::new(), Vec::new());
        let driver = self.driver().unwrap_or(&self.result);
        reserve(&mut visits, driver.slots)?;
        reserve(&mut changes, driver.slots)?;
        self.for_each_change(driver, &((0, 0)..(u64::MAX, 0)), |place, result_slot| visits.push((place, result_slot)));
        for (place, result_slot) in visits {
            let new = result_slot.map(|slot| self.result.values.value(slot));
            let combined = match (self.accum, &new) {
                (Some(accum), Some(new)) => old(place)?.and_then(|old| constant_result(accum, Some(&old), Some(new))),
                _ => None,
            };
            changes.push((place, combined.or(new).map(|value| value.cast(ty))));
        }
        Ok(changes)
    }

    /// Calls `visit(place, T's slot)` for each place that gets `T`'s entry or, where `T` has none, loses its own.
    #[inline(always)]
    fn for_each_change(&self, driver: &View, span: &Span, mut visit: impl FnMut(Place, Option<usize>)) {
        let mut mask = self.mask.as_ref().map(|mask| (mask, Cursor::new(&mask.view, span)));
        let mut result_lines = Cursor::new(&self.result, span);
        for (major, line) in Cursor::new(driver, span) {
            let mut mask_line = mask.as_mut().map(|(mask, lines)| (*mask, lines.line_at(major)));
            let mut result_line = result_lines.line_at(major);
            line.entries().for_each(|(minor, _)| {
                if mask_line.as_mut().is_none_or(|(mask, line)| mask.allows(line.seek(minor))) {
                    let result_slot = result_line.seek(minor);
                    if result_slot.is_some() || self.accum.is_none() {
                        visit((major, minor), result_slot);
                    }
                }
            });
        }
    }

    /// Returns the change in the number of entries.
    fn update_part(&self, driver: &View, span: &Span, part: &mut Part) -> i64 {
        let (mut batch, mut targets, mut gained) = (Batch::default(), [0; BATCH], 0);
        self.for_each_change(driver, span, |(major, minor), result_slot| {
            let at = (major * driver.minors + minor) as usize - part.slots.start;
            let was_present = part.present.as_ref().is_none_or(|present| present[at] != 0);
            if let Some(present) = &mut part.present {
                present[at] = result_slot.is_some().into();
                gained += i64::from(result_slot.is_some()) - i64::from(was_present);
            }
            if let Some(result_slot) = result_slot {
                targets[batch.len()] = at;
                if batch.push(major, minor, if was_present { at } else { ABSENT }, result_slot) {
                    part.write(&self.result.values, &mut batch, &targets);
                }
            }
        });
        part.write(&self.result.values, &mut batch, &targets);
        gained
    }
}

/// One task's share of a dense `C`.
struct Part<'a, 'b> {
    ty: Type,
    slots: Range<usize>,
    /// `None` while `C` stays iso.
    values: Option<&'a mut [u8]>,
    present: Option<&'a mut [u8]>,
    kernel: &'a mut MergeKernel<'b>,
    room: &'a mut [u8],
}

impl Part<'_, '_> {
    fn write(&mut self, result: &Values, batch: &mut Batch, targets: &[usize]) {
        if let Some(values) = self.values.as_mut().filter(|_| !batch.is_empty()) {
            let new = &mut self.room[..batch.len() * self.ty.size()];
            self.kernel.run(&Values { ty: self.ty, bytes: values, iso: false }, result, batch, new);
            scatter(self.ty.size(), values, new, &targets[..batch.len()]);
        }
        batch.clear();
    }
}
