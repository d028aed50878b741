//! The entries `a(i, j)` for which `f(a(i, j), i, j, thunk)` holds.

use std::ops::Range;

use super::apply::{Map, map_slots};
use super::assemble::{Contents, Sink, assemble_within};
use super::batch::ABSENT;
use super::bits::count_ones;
use super::span::require_walkable;
use crate::algebra::{Bool, Type, UnaryOp, UnaryOpcode, Value};
use crate::base::{Result, threads};
use crate::for_entries;
use crate::storage::{Line, Orientation, Pattern, Store, View};

pub fn select(store: &Store, op: &UnaryOp, thunk: &Value, orientation: Orientation) -> Result<Store> {
    let (view, map) = (store.view()?, Map::Unary(op, Some(thunk)));
    if let Some(verdict) = map.constant(view.values.iso_value().as_ref()) {
        return if verdict.get::<Bool>() == Bool::from(true) {
            Ok(store.clone())
        } else {
            Store::empty(store.ty, store.shape())
        };
    }
    if let Some(band) = Band::of(op.opcode(), thunk, orientation) {
        return filter(&view, &Contents::copied(view.values, store.ty), |sink, major, line| {
            let inside = band.minors(major);
            if band.outside {
                sink.push_line(line.clip(0..inside.start));
                sink.push_line(line.clip(inside.end..u64::MAX));
            } else if !inside.is_empty() {
                sink.push_line(line.clip(inside));
            }
        });
    }
    let keeps = map_slots(&view, map, Type::BOOL, orientation)?;
    let contents =
        sole_selected_value(op, thunk, store.ty).map_or_else(|| Contents::copied(view.values, store.ty), Contents::Iso);
    if store.is_dense() {
        let (nvals, source) = (
            count_ones(&keeps)?,
            if let Contents::Iso(value) = &contents { &store.with_iso_value(value)? } else { store },
        );
        let pattern = Pattern::Bitmap { present: keeps.into() };
        return Ok(Store::new(store.ty, store.shape(), nvals, pattern, source.values.clone(), source.iso));
    }
    filter(&view, &contents, |sink, _, mut line| {
        if sink.is_counting() {
            sink.counts(keeps[line.start..line.end].iter().map(|&keep| usize::from(keep)).sum());
            return;
        }
        while line.slots() > 0 {
            sink.fill(|room| {
                let mut len = 0;
                for_entries!(line.split_off_front(room.size()), |minor, slot| {
                    room.set(len, minor, slot, ABSENT);
                    len += usize::from(keeps[slot]);
                });
                len
            });
        }
    })
}

/// Only for exact types does equality leave one value: 0.0 equals -0.0.
pub fn sole_selected_value(op: &UnaryOp, thunk: &Value, ty: Type) -> Option<Value> {
    (op.opcode() == UnaryOpcode::Valueeq && op.x_type() == Some(ty) && !ty.is_inexact()).then(|| thunk.cast(ty))
}

fn filter(view: &View, contents: &Contents, emit: impl Fn(&mut Sink, u64, Line) + Sync) -> Result<Store> {
    require_walkable(view.slots)?;
    let tasks = threads::task_count(view.slots);
    assemble_within(view.shape(), contents, tasks, view.nvals as usize, &|task, sink| {
        for (major, line) in view.lines_in(threads::share(view.slots, task, tasks)) {
            sink.line(major);
            emit(sink, major, line);
        }
    })
}

/// A test of position alone: `low <= major_weight * major + minor_weight * minor <= high`, or its opposite.
struct Band {
    major_weight: i64,
    minor_weight: i64,
    low: i64,
    high: i64,
    outside: bool,
}

impl Band {
    fn of(opcode: UnaryOpcode, thunk: &Value, orientation: Orientation) -> Option<Self> {
        // Far beyond any index, and yet safe from overflow.
        const FAR: i64 = 1 << 62;
        let y = || thunk.get::<i64>().clamp(-FAR, FAR);
        let (weights, low, high) = match opcode {
            UnaryOpcode::Tril => ((-1, 1), -FAR, y()),
            UnaryOpcode::Triu => ((-1, 1), y(), FAR),
            UnaryOpcode::Diag | UnaryOpcode::Offdiag => ((-1, 1), y(), y()),
            UnaryOpcode::Rowle => ((1, 0), -FAR, y()),
            UnaryOpcode::Rowgt => ((1, 0), y() + 1, FAR),
            UnaryOpcode::Colle => ((0, 1), -FAR, y()),
            UnaryOpcode::Colgt => ((0, 1), y() + 1, FAR),
            _ => return None,
        };
        let (major_weight, minor_weight) = orientation.order(weights);
        Some(Self { major_weight, minor_weight, low, high, outside: opcode == UnaryOpcode::Offdiag })
    }

    /// The minors of one line that lie inside.
    #[inline(always)]
    fn minors(&self, major: u64) -> Range<u64> {
        let shift = self.major_weight * major as i64;
        let (low, high) = (self.low - shift, self.high - shift);
        let clamp = |minor: i64| minor.max(0) as u64;
        match self.minor_weight {
            1 => clamp(low)..clamp(high + 1),
            -1 => clamp(-high)..clamp(1 - low),
            _ if (low..=high).contains(&0) => 0..u64::MAX,
            _ => 0..0,
        }
    }
}
