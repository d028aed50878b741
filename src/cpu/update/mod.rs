//! `C<M> = accum(C, T)`: the mask and accumulator step that ends every GraphBLAS operation.

mod in_place;

use super::assemble::{Contents, Sink, assemble_within};
use super::batch::{ABSENT, constant_result};
use super::mask::Mask;
use super::merge::{Merge, for_each_either, push_union};
use super::span::{Cursor, EVERYWHERE, Span, line_pairs, spans};
use crate::algebra::{BinaryOp, BinaryOpcode, Type, Value};
use crate::base::{Result, reserve};
use crate::for_entries;
use crate::storage::{Line, Orientation, Store, Values, View};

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
    /// The accumulator, unless all it does is to overwrite the old value of a `C` of type `ty`.
    fn combiner(&self, ty: Type) -> Option<&'a BinaryOp> {
        self.accum.filter(|accum| accum.opcode() != BinaryOpcode::Second || accum.z_type() != ty)
    }

    fn merge(&self, old: Values<'a>) -> Merge<'a> {
        let (ty, orientation) = (old.ty, self.orientation);
        Merge { ty, left: old, right: self.result.values, op: self.combiner(ty), orientation }
    }

    /// The new `C`, made afresh.
    pub fn merged(&self, old: &View) -> Result<Store> {
        let spans = spans(&[old, &self.result])?;
        let contents = match self.result.nvals {
            0 => Contents::copied(old.values, old.values.ty),
            _ => self.merge(old.values).contents(),
        };
        let most = (old.nvals + self.result.nvals) as usize;
        assemble_within(old.shape(), &contents, spans.len(), most, &|task, sink| {
            let mut mask = self.mask.as_ref().map(|mask| (mask, Cursor::new(&mask.view, &spans[task])));
            for (major, old_line, result_line) in line_pairs(old, &self.result, &spans[task]) {
                sink.line(major);
                match mask.as_mut().map(|(mask, lines)| (*mask, lines.line_at(major))) {
                    None if self.accum.is_none() => self.merge_entries(sink, Line::EMPTY, result_line, None),
                    None if result_line.slots() == 0 => sink.push_line(old_line),
                    None => push_union(sink, old_line, result_line),
                    Some((mask, line)) if !mask.complement && !self.replace && line.slots() <= old_line.slots() => {
                        self.merge_runs(sink, old_line, result_line, (mask, line));
                    }
                    mask => self.merge_entries(sink, old_line, result_line, mask),
                }
            }
        })
    }

    /// One line, for any mask.
    fn merge_entries(&self, sink: &mut Sink, old: Line, result: Line, mut mask: Option<(&Mask, Line)>) {
        for_each_either(
            old,
            result,
            #[inline(always)]
            |minor, old_slot, result_slot| {
                let allowed = mask.as_mut().is_none_or(|(mask, line)| mask.allows(line.seek(minor)));
                let keeps_old = if allowed { self.accum.is_some() } else { !self.replace };
                let old_slot = if keeps_old { old_slot } else { ABSENT };
                let result_slot = if allowed { result_slot } else { ABSENT };
                if old_slot != ABSENT || result_slot != ABSENT {
                    sink.push(minor, old_slot, result_slot);
                }
            },
        );
    }

    /// One line whose old entries stay as they are between the entries of the mask.
    #[inline]
    fn merge_runs(&self, sink: &mut Sink, mut old: Line, mut result: Line, (mask, mask_line): (&Mask, Line)) {
        for (minor, _) in mask_line.entries().filter(|&(_, slot)| mask.is_true(slot)) {
            let run_start = old.start;
            let (old_slot, result_slot) = (old.seek(minor), result.seek(minor));
            sink.push_line(old.part(run_start..old.start));
            old.start += usize::from(old_slot.is_some());
            let old_slot = old_slot.filter(|_| self.accum.is_some());
            if old_slot.or(result_slot).is_some() {
                sink.push(minor, old_slot.unwrap_or(ABSENT), result_slot.unwrap_or(ABSENT));
            }
        }
        sink.push_line(old);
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
        self.for_each_change(driver, &EVERYWHERE, |place, result_slot| visits.push((place, result_slot)));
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
    /// With no mask, the driver is `T`.
    #[inline(always)]
    fn for_each_change(&self, driver: &View, span: &Span, mut visit: impl FnMut(Place, Option<usize>)) {
        let Some(mask) = &self.mask else {
            for (major, line) in Cursor::new(&self.result, span) {
                for_entries!(line, |minor, slot| visit((major, minor), Some(slot)));
            }
            return;
        };
        let (mut mask_lines, mut result_lines) = (Cursor::new(&mask.view, span), Cursor::new(&self.result, span));
        for (major, line) in Cursor::new(driver, span) {
            let (mut mask_line, mut result_line) = (mask_lines.line_at(major), result_lines.line_at(major));
            for_entries!(line, |minor, _| {
                if mask.allows(mask_line.seek(minor)) {
                    let result_slot = result_line.seek(minor);
                    if result_slot.is_some() || self.accum.is_none() {
                        visit((major, minor), result_slot);
                    }
                }
            });
        }
    }
}
