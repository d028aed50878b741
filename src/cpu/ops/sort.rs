//! Sorting the entries of each line by value. Entries that tie keep their order.

use std::ops::Range;

use super::rearrange::without_bitmap;
use crate::algebra::{BinaryOp, BinaryOpcode, Type, TypeCode};
use crate::base::{Array, Result, SharedSlice, threads};
use crate::cpu::apply::cast;
use crate::cpu::batch::{Reader, bytes_of, move_values, pieces};
use crate::cpu::span::require_walkable;
use crate::storage::{IndexArray, Pattern, Store, Values, View, Width};

/// A key whose order is that of the value, or 0 where the operator decides, and the entry's slot.
type Record = [u64; 2];

/// The sorted values, and as `UINT64` the minor that each had. Both start at minor 0 of each line.
pub fn sort(store: &Store, op: &BinaryOp) -> Result<(Store, Store)> {
    require_walkable(store.slots())?;
    let store = without_bitmap(store)?;
    let (view, ty) = (store.view()?, store.ty);
    let compared = cast(&store, op.x_type().or(op.y_type()).unwrap_or(ty))?;
    let order = Order::new(op, compared.view()?.values);
    let mut records = order.records(view.slots)?;
    if !store.iso {
        sort_lines(&view, &order, &mut records)?;
    }

    let mut values = if store.iso { None } else { Some(Array::<u8>::new(view.slots * ty.size())?) };
    let mut minors = Array::<u64>::new(view.slots)?;
    let mut pattern = store.pattern.clone();
    let mut ranks =
        (!store.is_dense()).then(|| IndexArray::new(view.slots, Width::holding(store.minors))).transpose()?;
    let (shared_values, shared_minors) = (values.as_deref_mut().map(SharedSlice::new), SharedSlice::new(&mut minors));
    let shared_ranks = ranks.as_mut().map(IndexArray::shared);
    // SAFETY: the ranges of different tasks are disjoint.
    threads::for_each_range(view.slots, |slots| unsafe {
        if let Some(values) = shared_values {
            let moves = records[slots.clone()].iter().map(|record| record[1] as usize).enumerate();
            move_values(ty.size(), values.part(bytes_of(slots.clone(), ty)), view.values.bytes, moves);
        }
        for (major, line) in view.lines_in(slots) {
            let start = view.line_at(major).start;
            for slot in line.start..line.end {
                shared_minors.set(slot, line.minor(records[slot][1] as usize));
                shared_ranks.inspect(|ranks| ranks.set(slot, (slot - start) as u64));
            }
        }
    });
    if let (Pattern::Sparse { indices, .. } | Pattern::Hypersparse { indices, .. }, Some(ranks)) = (&mut pattern, ranks)
    {
        *indices = ranks.into();
    }
    let sorted = store.with_pattern(pattern);
    let permutation = sorted.with_values(Type::UINT64, minors.into(), false);
    Ok((values.map_or_else(|| sorted.clone(), |values| sorted.with_values(ty, values.into(), false)), permutation))
}

struct Order<'a> {
    op: &'a BinaryOp,
    values: Values<'a>,
    /// For the built-in orders, what to flip in each key.
    key_flip: Option<u64>,
}

impl<'a> Order<'a> {
    fn new(op: &'a BinaryOp, values: Values<'a>) -> Self {
        let key_flip = match op.opcode() {
            BinaryOpcode::Lt => Some(0),
            BinaryOpcode::Gt => Some(u64::MAX),
            _ => None,
        };
        Self { op, values, key_flip }
    }

    fn records(&self, len: usize) -> Result<Array<Record>> {
        const SIGN: u64 = 1 << 63;
        let (wide, key_of): (Type, fn(u64) -> u64) = match self.values.ty.code() {
            TypeCode::Uint64 => (Type::UINT64, |bits| bits),
            TypeCode::Fp32 | TypeCode::Fp64 => (Type::FP64, |bits| match bits {
                0..=SIGN => bits | SIGN,
                _ => !bits,
            }),
            _ => (Type::INT64, |bits| bits ^ SIGN),
        };
        let (mut records, tasks) = (Array::workspace(len)?, threads::task_count(len));
        let shared = SharedSlice::new(&mut records);
        let reader = || Reader::new(self.values.ty, self.key_flip.map(|_| wide));
        threads::try_for_each_with(tasks, reader, |reader, task| {
            for piece in pieces(threads::share(len, task, tasks)) {
                let mut words = reader.range(&self.values, piece.clone()).as_chunks().0.iter();
                for slot in piece {
                    let key = words.next().map_or(0, |&word| key_of(u64::from_ne_bytes(word)));
                    // SAFETY: the shares of different tasks are disjoint.
                    unsafe { shared.set(slot, [key ^ self.key_flip.unwrap_or(0), slot as u64]) };
                }
            }
            Ok(())
        })?;
        Ok(records)
    }

    /// Whether `later`, which stands after `earlier`, must move before it.
    #[inline]
    fn overtakes(&self, later: &Record, earlier: &Record) -> bool {
        if self.key_flip.is_some() {
            return later[0] < earlier[0];
        }
        let mut verdict = [0];
        self.op.apply(&mut verdict, self.values.at(later[1] as usize), self.values.at(earlier[1] as usize), None);
        verdict[0] != 0
    }

    /// The library's sorts may panic on an operator that is no strict order, so those get a plain merge sort.
    fn sort(&self, records: &mut [Record], spare: &mut [Record]) {
        if self.key_flip.is_some() {
            records.sort_unstable_by_key(|&[key, slot]| u128::from(key) << 64 | u128::from(slot));
        } else if records.len() > 1 {
            let (left, right) = records.split_at_mut(records.len() / 2);
            self.sort(left, &mut spare[..left.len()]);
            self.sort(right, &mut spare[..right.len()]);
            self.merge(left, right, spare);
            records.copy_from_slice(spare);
        }
    }

    fn merge(&self, left: &[Record], right: &[Record], merged: &mut [Record]) {
        let (mut from_left, mut from_right) = (0, 0);
        while from_left < left.len() && from_right < right.len() {
            let takes_right = self.overtakes(&right[from_right], &left[from_left]);
            merged[from_left + from_right] = if takes_right { right[from_right] } else { left[from_left] };
            from_right += usize::from(takes_right);
            from_left += usize::from(!takes_right);
        }
        let rest = if from_left < left.len() { &left[from_left..] } else { &right[from_right..] };
        merged[from_left + from_right..].copy_from_slice(rest);
    }

    /// Merges two sorted runs in `parts` parallel parts, each of which takes an even share of the left run.
    fn merge_in_parts(&self, left: &[Record], right: &[Record], merged: &mut [Record], parts: usize) {
        let mut cuts = vec![(0, 0)];
        for part in 1..parts {
            let (at, done) = (threads::share(left.len(), part, parts).start, cuts[part - 1].1);
            let overtakes = |record: &Record| left.get(at).is_some_and(|pivot| self.overtakes(record, pivot));
            cuts.push((at, done + right[done..].partition_point(overtakes)));
        }
        cuts.push((left.len(), right.len()));
        let shared = SharedSlice::new(merged);
        threads::for_each(parts, |part| {
            let (start, end) = (cuts[part], cuts[part + 1]);
            // SAFETY: the cuts never fall, so the parts are disjoint.
            let merged = unsafe { shared.part(start.0 + start.1..end.0 + end.1) };
            self.merge(&left[start.0..end.0], &right[start.1..end.1], merged);
        });
    }
}

/// Each task sorts the lines, or parts of lines, in its share of the slots. Then the parts of each cut line are merged.
fn sort_lines(view: &View, order: &Order, records: &mut [Record]) -> Result<()> {
    let tasks = threads::task_count(16 * view.slots).min(2 * threads::limit());
    let mut spare = Array::workspace(view.slots)?;
    let (shared, shared_spare) = (SharedSlice::new(records), SharedSlice::new(&mut spare));
    let share = |task| threads::share(view.slots, task, tasks);
    threads::for_each(tasks, |task| {
        for (_, line) in view.lines_in(share(task)).filter(|(_, line)| line.slots() > 1) {
            // SAFETY: the shares of different tasks are disjoint.
            unsafe { order.sort(shared.part(line.start..line.end), shared_spare.part(line.start..line.end)) };
        }
    });
    for width in std::iter::successors(Some(1), |width| Some(2 * width)).take_while(|&width| width < tasks) {
        for task in (width..tasks).step_by(2 * width) {
            let seam = share(task).start;
            let group = share(task - width).start..share((task + width).min(tasks) - 1).end;
            let run = line_around(view, seam, group);
            if run.start < seam {
                let (left, right) = records[run.clone()].split_at(seam - run.start);
                order.merge_in_parts(left, right, &mut spare[run.clone()], threads::task_count(4 * run.len()));
                threads::copy(&mut records[run.clone()], &spare[run]);
            }
        }
    }
    Ok(())
}

/// The slots within `group` of the line that holds `slot`.
fn line_around(view: &View, slot: usize, group: Range<usize>) -> Range<usize> {
    let line = view.line(view.line_of_slot(slot));
    line.start.max(group.start)..line.end.min(group.end)
}
