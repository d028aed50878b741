//! Chooses how a step runs: over all places, at one operand's entries, or along the union of two.

use std::sync::Arc;

use bytemuck::Zeroable;

use super::super::compact::{Flags, Values, keep_flagged};
use super::super::launch::MOST_POSITIONS;
use super::super::view::{Resident, allocate};
use super::formats::{to_format, without_iso};
use super::launch::{Route, Target, launch};
use super::merge::Merge;
use super::step::{Mask, Old, Rule, Step, Term, is_placed, is_sparse, share_pattern};
use crate::algebra::Type;
use crate::base::Result;
use crate::device::{DeviceBuffer, DevicePtr, Stream};
use crate::ensure;
use crate::storage::{Buffer, Format, Pattern, Store};

/// Whether a bitmap of this shape is a vector or a few, and small enough that a pass over it costs about a launch.
pub fn is_thin((majors, minors): (u64, u64)) -> bool {
    majors.min(minors) <= 16 && majors.saturating_mul(minors) <= 1 << 25
}

/// The new `C`, in whatever format came most cheaply.
pub fn run(stream: Stream, step: &Step) -> Result<Store> {
    let step = &Step { old: step.old.filter(|old| old.store.nvals > 0), ..*step };
    // What was derived from the old store may share its arrays.
    step.old.filter(|old| old.is_spare).inspect(|old| old.store.drop_derived());
    if step.term.is_empty() || step.mask.is_some_and(|mask| mask.store.nvals == 0 && !mask.complement) {
        match step.old {
            None => return Store::empty(step.ty, step.shape()),
            Some(old) if old.accum.is_some() && !step.replaces() => return Ok(old.store.clone()),
            Some(_) => {}
        }
    }
    if let Some(value) = step.iso.filter(|_| step.gives_complete()) {
        return Store::constant(value, step.shape());
    }
    match step.known_pattern() {
        Some(known) if step.iso.is_some() => return Ok(NewValues::iso(step)?.with_pattern_of(step, known)),
        Some(known) if is_sparse(known) => return along(stream, step, known, None, true),
        _ => {}
    }
    match (step.guide(), step.old, step.term.right) {
        (Some(guide), ..) if suits_bitmap(step) => scatter(stream, step, guide),
        _ if suits_bitmap(step) => sweep(stream, step),
        (_, Some(old), _) => update_sparse(stream, step, old),
        (Some(guide), ..) => along(stream, step, guide, None, false),
        (None, None, right) => {
            let merge = Merge::new(stream, step.term.left, right.unwrap_or(step.term.left))?;
            along(stream, step, &merge.pattern, Some(&merge), step.mask.is_none())
        }
    }
}

fn suits_bitmap(step: &Step) -> bool {
    let is_unbounded = step.term_guide().is_none() && !step.term.is_empty() && step.term.operands().any(is_placed);
    if step.needs_bitmap || is_unbounded || step.old.is_some_and(|old| is_placed(old.store)) {
        return true;
    }
    // A bitmap spares the compaction. It is taken where it costs no more memory than the operands already do.
    let fills_memory = |store: &Store| is_placed(store) && !(store.iso && store.format() == Format::Full);
    let entries = step.stores().filter(|store| is_sparse(store)).map(|store| store.nvals).max().unwrap_or(0);
    is_thin(step.shape()) && (step.stores().any(fills_memory) || entries >= step.places() / 32)
}

/// The values of a result.
enum NewValues {
    Shared(Buffer, bool),
    Written(Arc<DeviceBuffer>),
}

impl NewValues {
    fn iso(step: &Step) -> Result<Self> {
        Buffer::copy_of(step.iso.map_or(&[], |value| value.bytes())).map(|buffer| Self::Shared(buffer, true))
    }

    /// `left_lines_up` says whether the result's slots are the left operand's.
    fn new(stream: Stream, step: &Step, slots: u64, left_lines_up: bool) -> Result<Self> {
        match step.iso {
            Some(_) => Self::iso(step),
            None if left_lines_up && step.keeps_left_values() => Ok(Self::Shared(step.term.left.values.clone(), false)),
            None => allocate(stream, slots, step.ty.size()).map(|array| Self::Written(array.into())),
        }
    }

    fn ptr(&self) -> DevicePtr {
        if let Self::Written(array) = self { array.ptr() } else { DevicePtr::NULL }
    }

    fn into_values(self, ty: Type) -> Values {
        match self {
            Self::Shared(buffer, iso) => Values { ty, buffer, iso },
            Self::Written(array) => Values { ty, buffer: written(array), iso: false },
        }
    }

    fn with_pattern_of(self, step: &Step, known: &Store) -> Store {
        let Values { ty, buffer, iso } = self.into_values(step.ty);
        known.with_values(ty, buffer, iso)
    }

    /// A dense result. It is full if it has no `present` array.
    fn into_dense(self, step: &Step, present: Option<Arc<DeviceBuffer>>, nvals: u64) -> Result<Store> {
        let (Values { ty, buffer, iso }, places) = (self.into_values(step.ty), step.places());
        Ok(match present {
            Some(_) if nvals == 0 => Store::empty(ty, step.shape())?,
            Some(present) if nvals < places => {
                Store::new(ty, step.shape(), nvals, Pattern::Bitmap { present: written(present) }, buffer, iso)
            }
            _ => Store::new(ty, step.shape(), places, Pattern::Full, buffer, iso),
        })
    }
}

/// A new handle for an array that a kernel has written, which leaves any stale host copy behind.
pub fn written(array: Arc<DeviceBuffer>) -> Buffer {
    let bytes = array.bytes();
    Buffer::on_device(array, bytes)
}

/// The array on the device, to overwrite: itself if it is spare, else a copy.
pub fn writable(stream: Stream, buffer: &Buffer, is_spare: bool) -> Result<Arc<DeviceBuffer>> {
    let array = buffer.device(stream.gpu())?;
    if is_spare && buffer.is_unshared() {
        return Ok(array);
    }
    let copy = stream.alloc(buffer.bytes())?;
    stream.copy(copy.ptr(), array.ptr(), buffer.bytes()).map(|()| copy.into())
}

fn require_room(step: &Step) -> Result<usize> {
    ensure!(step.places() <= MOST_POSITIONS, NotImplemented, "the result has too many places for a bitmap");
    Ok(step.places() as usize)
}

fn present_of(store: &Store) -> Option<&Buffer> {
    if let Pattern::Bitmap { present } = &store.pattern { Some(present) } else { None }
}

fn pointer(array: Option<&Arc<DeviceBuffer>>) -> DevicePtr {
    array.map_or(DevicePtr::NULL, |array| array.ptr())
}

/// Visits every place, once the sparse operands are bitmaps.
fn sweep(stream: Stream, step: &Step) -> Result<Store> {
    let places = require_room(step)?;
    let spread = |store: &Store| is_sparse(store).then(|| to_format(stream, store, Format::Bitmap)).transpose();
    let left = spread(step.term.left)?;
    let right = step.term.right.map_or(Ok(None), spread)?;
    let old = step.old.map_or(Ok(None), |old| spread(old.store))?;
    let mask = step.mask.map_or(Ok(None), |mask| match mask.structural && is_sparse(mask.store) {
        true => spread(&mask.store.with_values(Type::BOOL, Buffer::zeros()?, true)),
        false => spread(mask.store),
    })?;
    let step = &Step {
        term: Term {
            left: left.as_ref().unwrap_or(step.term.left),
            right: right.as_ref().or(step.term.right),
            ..step.term
        },
        mask: step.mask.map(|given| Mask { store: mask.as_ref().unwrap_or(given.store), ..given }),
        old: step.old.map(|given| old.as_ref().map_or(given, |store| Old { store, is_spare: true, ..given })),
        ..*step
    };

    let spare = step.old.filter(|old| old.is_spare).map(|old| old.store);
    let reuse =
        |array: Option<&Buffer>| array.filter(|array| array.is_unshared()).map(|array| array.device(stream.gpu()));
    let old_values = reuse(spare.filter(|old| !old.iso && step.iso.is_none()).map(|old| &old.values)).transpose()?;
    let mut target = Target { values_in_place: old_values.is_some().into(), ..Target::zeroed() };
    let values = match old_values {
        Some(array) => NewValues::Written(array),
        None => NewValues::new(stream, step, step.places(), is_placed(step.term.left))?,
    };
    target.values = values.ptr();
    let known = step.known_pattern();
    if known.is_some() || step.gives_complete() {
        if target.values != DevicePtr::NULL {
            launch(stream, step, Route::AllPlaces, target, false)?;
        }
        return match known {
            Some(known) => Ok(values.with_pattern_of(step, known)),
            None => values.into_dense(step, None, 0),
        };
    }
    let (present, before) = match spare.zip(reuse(spare.and_then(present_of)).transpose()?) {
        Some((old, array)) => (array, Some(old.nvals)),
        None => (stream.alloc(places)?.into(), None),
    };
    (target.present, target.present_in_place) = (present.ptr(), before.is_some().into());
    let gained = launch(stream, step, Route::AllPlaces, target, true)?;
    values.into_dense(step, Some(present), before.unwrap_or(0).wrapping_add_signed(gained))
}

/// Changes a dense output at the guide's entries only.
fn scatter(stream: Stream, step: &Step, guide: &Store) -> Result<Store> {
    let places = require_room(step)?;
    let mut remade = None;
    if let Some(old) = step.old.filter(|old| is_sparse(old.store)) {
        remade = Some(to_format(stream, old.store, Format::Bitmap)?);
    }
    if let Some(old) = step.old.filter(|old| old.store.iso && step.iso.is_none()) {
        remade = Some(without_iso(stream, remade.as_ref().unwrap_or(old.store))?);
    }
    let old = step.old.map(|given| remade.as_ref().map_or(given, |store| Old { store, is_spare: true, ..given }));
    let step = &Step { old, ..*step };

    let present = match old.and_then(|old| present_of(old.store).zip(Some(old.is_spare))) {
        _ if step.gives_complete() => None,
        Some((present, is_spare)) => Some(writable(stream, present, is_spare)?),
        None => {
            let present = stream.alloc(places)?;
            stream.fill(present.ptr(), old.is_some().into(), places)?;
            Some(present.into())
        }
    };
    let values = match old.filter(|_| step.iso.is_none()) {
        Some(old) => NewValues::Written(writable(stream, &old.store.values, old.is_spare)?),
        None => NewValues::new(stream, step, step.places(), is_placed(step.term.left))?,
    };
    let target =
        Target { present: pointer(present.as_ref()), values: values.ptr(), present_in_place: 1, values_in_place: 1 };
    let known = step.known_pattern().map(|known| known.nvals);
    let gained = launch(stream, step, Route::Scatter(guide), target, present.is_some() && known.is_none())?;
    let nvals = known.unwrap_or_else(|| old.map_or(0, |old| old.store.nvals).wrapping_add_signed(gained));
    values.into_dense(step, present, nvals)
}

/// A sparse store as a bitmap.
pub fn spread_out(stream: Stream, store: &Store) -> Result<Store> {
    let iso = store.iso_value()?;
    scatter(stream, &Step { iso: iso.as_ref(), ..Step::making(Term::copy_of(store), store.ty) }, store)
}

/// Gives a sparse result: all of the guide's entries if `keeps_all`, else those that the kernel keeps.
fn along(stream: Stream, step: &Step, guide: &Store, merge: Option<&Merge>, keeps_all: bool) -> Result<Store> {
    let values = NewValues::new(stream, step, guide.nvals, share_pattern(step.term.left, guide))?;
    let (route, target) = (Route::Along(guide, merge), Target { values: values.ptr(), ..Target::zeroed() });
    if keeps_all {
        if target.values != DevicePtr::NULL {
            launch(stream, step, route, target, false)?;
        }
        return Ok(values.with_pattern_of(step, guide));
    }
    let (flags, arrays) = (Flags::new(stream, guide.nvals)?, Resident::new(stream, guide, false)?);
    launch(stream, step, route, Target { present: flags.ptr(), ..target }, false)?;
    keep_flagged(flags, step.shape(), &guide.pattern, arrays.view, values.into_values(step.ty))
}

/// Makes `T` apart, and merges it with an output that stays sparse.
fn update_sparse(stream: Stream, step: &Step, old: Old) -> Result<Store> {
    let term = &step.term;
    let is_ready =
        matches!(term.rule, Rule::Copy) && step.term_guide().is_some_and(|guide| share_pattern(guide, term.left));
    let made = match is_ready {
        true => term.left.clone(),
        false => run(stream, &Step { old: None, ty: term.ty(), iso: term.iso, ..*step })?,
    };
    // An accumulator leaves alone every place where `T` has no entry, so a mask that `T` has passed has done its work.
    let mask = step.mask.filter(|_| is_ready || old.accum.is_none() || old.replace);
    let step = &Step { term: Term { iso: term.iso, ..Term::copy_of(&made) }, mask, ..*step };
    if made.nvals == 0 {
        return along(stream, step, old.store, None, false);
    }
    if is_placed(&made) {
        return sweep(stream, step);
    }
    let merge = Merge::new(stream, old.store, &made)?;
    along(stream, step, &merge.pattern, Some(&merge), mask.is_none())
}
