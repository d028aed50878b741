//! The step on a bitmap or full `C`, at a cost that follows the entries of `T` or of the mask.

use std::ops::Range;

use parking_lot::Mutex;

use super::Update;
use crate::algebra::{Coordinates, Type, Value};
use crate::base::{Result, SharedSlice, threads};
use crate::cpu::batch::{BATCH, BinaryKernel, Reader, bytes_of, constant_result, pieces, scatter};
use crate::cpu::convert;
use crate::cpu::flags::Flags;
use crate::cpu::span::{Span, dense_slots, spans};
use crate::storage::{Format, Pattern, Store, Values, View};

impl<'a> Update<'a> {
    /// `store` must be dense, and the step must suit it.
    pub fn in_place(&self, store: &mut Store) -> Result<()> {
        if let Some(value) = self.constant_outcome(store)? {
            *store = store.with_iso_value(&value)?;
            return Ok(());
        }
        let everywhere;
        let driver = match self.driver() {
            Some(driver) => *driver,
            None => {
                everywhere = Store::constant(&Value::of(0u8), store.shape())?;
                everywhere.view()?
            }
        };
        let spans = spans(&[&driver])?;
        let stays_iso = store.iso && (self.result.nvals == 0 || self.merge(store.view()?.values).iso_value().is_some());
        if self.accum.is_none() && self.result.nvals < store.places() && store.format() == Format::Full {
            *store = convert::to_format(store, Format::Bitmap)?;
        }
        if store.iso && !stays_iso {
            *store = convert::without_iso(store)?;
        }

        // Nothing fails once `C` has begun to change.
        let ty = store.ty;
        let kernels: Vec<_> = spans.iter().map(|_| self.kernels(ty).map(Mutex::new)).collect::<Result<_>>()?;
        let values = if stays_iso { None } else { Some(SharedSlice::new(store.values.host_mut()?.as_mut_slice())) };
        let present = match &mut store.pattern {
            Pattern::Bitmap { present } => Some(SharedSlice::new(present.host_mut()?.as_mut_slice())),
            _ => None,
        };
        let is_aligned = self.result.is_dense() && self.mask.is_none_or(|mask| mask.view.is_dense());
        let gained = Mutex::new(0);
        threads::for_each(spans.len(), |task| {
            let slots = dense_slots(&spans[task], driver.shape());
            // SAFETY: the spans, and so their slots, are disjoint.
            let (values, present) = unsafe {
                (values.map(|all| all.part(bytes_of(slots.clone(), ty))), present.map(|all| all.part(slots.clone())))
            };
            let mut part = Part { ty, slots, values, present, kernels: &mut kernels[task].lock() };
            let count =
                if is_aligned { self.by_pieces(&mut part) } else { self.by_entries(&driver, &spans[task], &mut part) };
            *gained.lock() += count;
        });
        store.nvals = store.nvals.wrapping_add_signed(gained.into_inner());
        Ok(())
    }

    /// The one value that is left everywhere, if that can be told without a look at each place.
    fn constant_outcome(&self, store: &Store) -> Result<Option<Value>> {
        let is_complete = self.mask.is_none() && store.is_complete() && self.result.nvals == store.nvals;
        let (Some(accum), true) = (self.accum, is_complete) else { return Ok(None) };
        let (old, new) = (store.iso_value()?, self.result.values.iso_value());
        Ok(constant_result(accum, old.as_ref(), new.as_ref()).map(|value| value.cast(store.ty)))
    }

    fn kernels(&self, ty: Type) -> Result<Kernels<'a>> {
        let from = self.result.values.ty;
        let combine = self.combiner(ty).map(|op| BinaryKernel::new(op, ty, from, ty)).transpose()?;
        Ok(Kernels { copy: Reader::new(from, Some(ty))?, combine })
    }

    /// For a `T` and a mask whose slots are those of `C`. Returns the change in the number of entries.
    fn by_pieces(&self, part: &mut Part) -> i64 {
        let (first, mut room, mut gained) = (part.slots.start, [0; BATCH], 0);
        let mut result = self.result.values;
        result.bytes = if result.iso { result.bytes } else { &result.bytes[bytes_of(part.slots.clone(), result.ty)] };
        for piece in pieces(part.slots.clone()) {
            let own = piece.start - first..piece.end - first;
            let allowed = self.mask.as_ref().map_or(Flags::held(None, &piece), |mask| Flags::allowed(mask, &piece));
            let new = allowed & Flags::held(self.result.present, &piece);
            let old = Flags::held(part.present.as_deref(), &own);
            if let Some(present) = &mut part.present {
                let held = new | if self.accum.is_some() { old } else { old.without(allowed) };
                held.unpack(&mut present[own.clone()]);
                gained += held.count() as i64 - old.count() as i64;
            }
            let both = if part.kernels.combine.is_some() { new & old } else { Flags::default() };
            if both.count() == own.len() {
                part.combine_run(&result, own);
                continue;
            }
            let slots = both.list(own.start, &mut room);
            part.combine(&result, slots, slots);
            let slots = new.without(both).list(own.start, &mut room);
            part.copy(&result, slots, slots);
        }
        gained
    }

    /// Returns the change in the number of entries.
    fn by_entries(&self, driver: &View, span: &Span, part: &mut Part) -> i64 {
        let (result, combines) = (&self.result.values, part.kernels.combine.is_some());
        let (mut moves, mut gained) = (Moves { lens: [0; 2], targets: [[0; RUN]; 2], sources: [[0; RUN]; 2] }, 0);
        self.for_each_change(
            driver,
            span,
            #[inline(always)]
            |(major, minor), result_slot| {
                let target = (major * driver.minors + minor) as usize - part.slots.start;
                let mut was_present = true;
                if let Some(present) = &mut part.present {
                    was_present = std::mem::replace(&mut present[target], result_slot.is_some().into()) != 0;
                    gained += i64::from(result_slot.is_some()) - i64::from(was_present);
                }
                if result_slot.is_some_and(|source| moves.push(was_present & combines, target, source)) {
                    moves.make(part, result);
                }
            },
        );
        moves.make(part, result);
        gained
    }
}

/// Less than a batch, which small steps would spend their time clearing.
const RUN: usize = BATCH / 4;

/// Slots of `C` and of `T`: first those to copy, then those to combine.
struct Moves {
    lens: [usize; 2],
    targets: [[usize; RUN]; 2],
    sources: [[usize; RUN]; 2],
}

impl Moves {
    /// Tells whether there is no room for more.
    #[inline(always)]
    fn push(&mut self, combines: bool, target: usize, source: usize) -> bool {
        let (kind, at) = (usize::from(combines), self.lens[usize::from(combines)]);
        (self.targets[kind][at], self.sources[kind][at], self.lens[kind]) = (target, source, at + 1);
        at + 1 == RUN
    }

    fn make(&mut self, part: &mut Part, result: &Values) {
        let [copied, combined] = std::mem::take(&mut self.lens);
        part.copy(result, &self.targets[0][..copied], &self.sources[0][..copied]);
        part.combine(result, &self.targets[1][..combined], &self.sources[1][..combined]);
    }
}

struct Kernels<'a> {
    copy: Reader,
    combine: Option<BinaryKernel<'a>>,
}

/// One task's share of `C`. Its targets count from its first slot.
struct Part<'a, 'b> {
    ty: Type,
    slots: Range<usize>,
    /// `None` while `C` stays iso.
    values: Option<&'a mut [u8]>,
    present: Option<&'a mut [u8]>,
    kernels: &'a mut Kernels<'b>,
}

impl Part<'_, '_> {
    fn copy(&mut self, result: &Values, targets: &[usize], sources: &[usize]) {
        if let Some(values) = self.values.as_mut().filter(|_| !targets.is_empty()) {
            self.kernels.copy.gather_into(result, sources, values, targets);
        }
    }

    fn combine(&mut self, result: &Values, targets: &[usize], sources: &[usize]) {
        if let (Some(values), Some(kernel), [_, ..]) = (&mut self.values, &mut self.kernels.combine, targets) {
            let (old, nowhere) = (Values { ty: self.ty, bytes: values, iso: false }, Coordinates::default());
            let new = kernel.run((&old, targets, nowhere), (result, sources, nowhere));
            scatter(self.ty.size(), values, new, targets);
        }
    }

    fn combine_run(&mut self, result: &Values, run: Range<usize>) {
        if let (Some(values), Some(kernel)) = (&mut self.values, &mut self.kernels.combine) {
            let new = kernel.run_range(&Values { ty: self.ty, bytes: values, iso: false }, result, run.clone());
            values[bytes_of(run, self.ty)].copy_from_slice(new);
        }
    }
}
