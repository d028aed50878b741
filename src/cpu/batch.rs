//! Values in batches: gathered, cast and passed to an operator with one indirect call a batch.

use std::ops::Range;

use crate::algebra::{self, BinaryOp, Coordinates, Type, Value};
use crate::base::{Array, Result};
use crate::for_entries;
use crate::storage::{Orientation, Values, View};

pub const BATCH: usize = 256;

/// In place of a slot: that operand has no entry.
pub const ABSENT: usize = usize::MAX;

/// Up to [`BATCH`] entries, each with its place and its slots in two operands.
pub struct Batch {
    len: usize,
    majors: [u64; BATCH],
    minors: [u64; BATCH],
    left: [usize; BATCH],
    right: [usize; BATCH],
}

impl Default for Batch {
    #[inline]
    fn default() -> Self {
        Self { len: 0, majors: [0; BATCH], minors: [0; BATCH], left: [0; BATCH], right: [0; BATCH] }
    }
}

impl Batch {
    /// Adds an entry, and tells whether the batch is now full.
    #[inline(always)]
    pub fn push(&mut self, major: u64, minor: u64, left: usize, right: usize) -> bool {
        let at = self.len;
        (self.majors[at], self.minors[at], self.left[at], self.right[at]) = (major, minor, left, right);
        self.len += 1;
        self.len == BATCH
    }

    /// Has `write` add entries of one line, and say how many.
    #[inline(always)]
    pub fn extend(&mut self, major: u64, write: impl FnOnce(&mut Room) -> usize) {
        let (major_room, minors) = (&mut self.majors[self.len..], &mut self.minors[self.len..]);
        let (left, right) = (&mut self.left[self.len..], &mut self.right[self.len..]);
        self.len += write(&mut Room { major, majors: major_room, minors, left, right });
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn majors(&self) -> &[u64] {
        &self.majors[..self.len]
    }

    pub fn minors(&self) -> &[u64] {
        &self.minors[..self.len]
    }

    pub fn left(&self) -> &[usize] {
        &self.left[..self.len]
    }

    pub fn right(&self) -> &[usize] {
        &self.right[..self.len]
    }

    pub fn coordinates(&self, orientation: Orientation) -> Coordinates<'_> {
        let (rows, cols) = orientation.order((self.majors(), self.minors()));
        Coordinates { rows, cols }
    }
}

/// The free end of a batch. A loop can write an entry and then decide whether to move past it, which takes no branch.
pub struct Room<'a> {
    major: u64,
    majors: &'a mut [u64],
    minors: &'a mut [u64],
    left: &'a mut [usize],
    right: &'a mut [usize],
}

impl Room<'_> {
    #[inline(always)]
    pub fn size(&self) -> usize {
        self.minors.len()
    }

    #[inline(always)]
    pub fn set(&mut self, at: usize, minor: u64, left: usize, right: usize) {
        (self.majors[at], self.minors[at], self.left[at], self.right[at]) = (self.major, minor, left, right);
    }
}

/// Passes the entries in a range of slots to `consume`, with their slots as `left`, until it returns false.
pub fn for_each_batch(view: &View, slots: Range<usize>, consume: &mut dyn FnMut(&Batch) -> bool) {
    let mut batch = Batch::default();
    for (major, line) in view.lines_in(slots) {
        for_entries!(line, |minor, slot| {
            if batch.push(major, minor, slot, ABSENT) {
                if !consume(&batch) {
                    return;
                }
                batch.clear();
            }
        });
    }
    if !batch.is_empty() {
        consume(&batch);
    }
}

/// A range cut into pieces of at most [`BATCH`].
pub fn pieces(range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(BATCH).map(move |start| start..range.end.min(start + BATCH))
}

/// The bytes of a range of values.
#[inline]
pub fn bytes_of(values: Range<usize>, ty: Type) -> Range<usize> {
    values.start * ty.size()..values.end * ty.size()
}

/// Copies value `from` of `source` to value `to` of `target` for each `(to, from)`.
#[inline]
pub fn move_values(size: usize, target: &mut [u8], source: &[u8], moves: impl Iterator<Item = (usize, usize)>) {
    #[inline(always)]
    fn sized<const N: usize>(target: &mut [u8], source: &[u8], moves: impl Iterator<Item = (usize, usize)>) {
        let (target, source) = (target.as_chunks_mut::<N>().0, source.as_chunks::<N>().0);
        for (to, from) in moves {
            target[to] = source[from];
        }
    }
    match size {
        0 => moves.for_each(drop),
        1 => sized::<1>(target, source, moves),
        4 => sized::<4>(target, source, moves),
        8 => sized::<8>(target, source, moves),
        16 => sized::<16>(target, source, moves),
        _ => moves.for_each(|(to, from)| target[to * size..][..size].copy_from_slice(&source[from * size..][..size])),
    }
}

/// Copies value `slot` of `source` to `target`, which is one value long.
#[inline(always)]
pub fn move_value(target: &mut [u8], source: &[u8], slot: usize) {
    match target.len() {
        1 => target[0] = source[slot],
        4 => target.copy_from_slice(&source.as_chunks::<4>().0[slot]),
        8 => target.copy_from_slice(&source.as_chunks::<8>().0[slot]),
        size => target.copy_from_slice(&source[slot * size..][..size]),
    }
}

/// `target[t] = source[slots[t]]`
#[inline]
pub fn gather(size: usize, target: &mut [u8], source: &[u8], slots: &[usize]) {
    move_values(size, target, source, slots.iter().copied().enumerate());
}

/// `target[slots[t]] = source[t]`
pub fn scatter(size: usize, target: &mut [u8], source: &[u8], slots: &[usize]) {
    move_values(size, target, source, slots.iter().copied().zip(0..));
}

/// Fills `target` with copies of `value`.
pub fn broadcast(target: &mut [u8], value: &[u8]) {
    let mut filled = value.len().min(target.len());
    target[..filled].copy_from_slice(&value[..filled]);
    while filled < target.len() {
        let more = filled.min(target.len() - filled);
        target.copy_within(..more, filled);
        filled += more;
    }
}

/// Room for a batch of values, and for the same batch as another type.
pub struct Staging {
    from: Type,
    to: Type,
    room: Array<u8>,
}

impl Staging {
    pub fn new(from: Type, to: Type) -> Result<Self> {
        let size = from.size() + if from == to { 0 } else { to.size() };
        Ok(Self { from, to, room: Array::workspace(size.saturating_mul(BATCH))? })
    }

    /// Has `write` produce `len` values of the first type, and gives them as the second.
    #[inline]
    pub fn convert(&mut self, len: usize, write: impl FnOnce(&mut [u8])) -> &[u8] {
        let (raw, cast) = self.room.split_at_mut(BATCH * self.from.size());
        let raw = &mut raw[..len * self.from.size()];
        write(raw);
        if self.from == self.to {
            return raw;
        }
        let cast = &mut cast[..len * self.to.size()];
        algebra::cast(self.to, cast, self.from, raw);
        cast
    }
}

/// Reads batches of one operand's values as the type that an operator takes.
pub struct Reader(Option<Staging>);

impl Reader {
    /// With no type to read as, every batch is empty.
    pub fn new(from: Type, to: Option<Type>) -> Result<Self> {
        to.map(|to| Staging::new(from, to)).transpose().map(Self)
    }

    pub fn gather(&mut self, values: &Values, slots: &[usize]) -> &[u8] {
        let Some(staging) = &mut self.0 else { return &[] };
        staging.convert(slots.len(), |raw| match values.iso {
            true => broadcast(raw, values.at(0)),
            false => gather(values.ty.size(), raw, values.bytes, slots),
        })
    }

    /// `out[positions[t]] = values[slots[t]]`
    pub fn gather_into(&mut self, values: &Values, slots: &[usize], out: &mut [u8], positions: &[usize]) {
        match &self.0 {
            Some(Staging { from, to, .. }) if from == to && !values.iso => {
                move_values(to.size(), out, values.bytes, positions.iter().copied().zip(slots.iter().copied()));
            }
            Some(Staging { to, .. }) => scatter(to.size(), out, self.gather(values, slots), positions),
            None => {}
        }
    }

    pub fn range<'a>(&'a mut self, values: &Values<'a>, slots: Range<usize>) -> &'a [u8] {
        let Some(staging) = &mut self.0 else { return &[] };
        if values.iso {
            return staging.convert(slots.len(), |raw| broadcast(raw, values.at(0)));
        }
        let source = &values.bytes[bytes_of(slots.clone(), values.ty)];
        if staging.from == staging.to {
            source
        } else {
            staging.convert(slots.len(), |raw| raw.copy_from_slice(source))
        }
    }
}

/// `z = (result) op((x type) x, (y type) y)` on batches.
pub struct BinaryKernel<'a> {
    op: &'a BinaryOp,
    x: Reader,
    y: Reader,
    z: Staging,
}

/// One operand of a [`BinaryKernel`]: its values, the slots to read, and those entries' places.
pub type Operand<'a> = (&'a Values<'a>, &'a [usize], Coordinates<'a>);

impl<'a> BinaryKernel<'a> {
    pub fn new(op: &'a BinaryOp, x: Type, y: Type, result: Type) -> Result<Self> {
        let (x, y) = (Reader::new(x, op.x_type())?, Reader::new(y, op.y_type())?);
        Ok(Self { op, x, y, z: Staging::new(op.z_type(), result)? })
    }

    pub fn run(&mut self, (x, x_slots, x_at): Operand, (y, y_slots, y_at): Operand) -> &[u8] {
        let at = self.op.is_positional().then_some((x_at, y_at));
        let (x, y) = (self.x.gather(x, x_slots), self.y.gather(y, y_slots));
        self.z.convert(x_slots.len(), |z| self.op.apply(z, x, y, at))
    }

    /// On one run of slots in both operands, for an operator that is not positional.
    pub fn run_range(&mut self, x: &Values, y: &Values, slots: Range<usize>) -> &[u8] {
        let (x, y) = (self.x.range(x, slots.clone()), self.y.range(y, slots.clone()));
        self.z.convert(slots.len(), |z| self.op.apply(z, x, y, None))
    }

    /// As [`Self::run_range`], straight into `out`, which has the operator's own type.
    pub fn run_range_into(&mut self, x: &Values, y: &Values, slots: Range<usize>, out: &mut [u8]) {
        self.op.apply(out, self.x.range(x, slots.clone()), self.y.range(y, slots), None);
    }
}

/// `op(x, y)` if it is the same for every pair of entries. `None` stands for an operand whose values vary.
pub fn constant_result(op: &BinaryOp, x: Option<&Value>, y: Option<&Value>) -> Option<Value> {
    let argument = |value: Option<&Value>, ty: Option<Type>| match ty {
        Some(ty) => value.map(|value| Some(value.cast(ty))),
        None => Some(None),
    };
    if op.is_positional() {
        return None;
    }
    let (x, y) = (argument(x, op.x_type())?, argument(y, op.y_type())?);
    let mut z = Value::zero(op.z_type());
    op.apply(z.bytes_mut(), x.as_ref().map_or(&[], Value::bytes), y.as_ref().map_or(&[], Value::bytes), None);
    Some(z)
}
