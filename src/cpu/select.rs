//! The entries `a(i, j)` for which `f(a(i, j), i, j, thunk)` holds.

use std::ops::Range;

use super::apply::{Map, map_slots};
use super::assemble::{Contents, Sink, assemble};
use super::batch::ABSENT;
use super::span::require_walkable;
use crate::algebra::{Bool, Type, UnaryOp, UnaryOpcode, Value};
use crate::base::{Result, threads};
use crate::storage::{Line, Orientation, Store, View};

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
        return filter(&view, &Contents::copied(view.values, store.ty), &|sink, major, line| {
            band.minors(major)
                .into_iter()
                .filter(|kept| !kept.is_empty())
                .for_each(|kept| sink.push_line(line.clip(kept)));
        });
    }
    let keeps = map_slots(&view, map, Type::BOOL, orientation)?;
    // Only for exact types does equality leave one value: 0.0 equals -0.0.
    let contents = match op.opcode() == UnaryOpcode::Valueeq && op.x_type() == Some(store.ty) && !store.ty.is_inexact()
    {
        true => Contents::Iso(thunk.cast(store.ty)),
        false => Contents::copied(view.values, store.ty),
    };
    filter(&view, &contents, &|sink, _, line| {
        let kept = (line.start..line.end).filter(|&slot| keeps[slot] != 0);
        kept.for_each(|slot| sink.push(line.minor(slot), slot, ABSENT));
    })
}

fn filter(view: &View, contents: &Contents, emit: &(dyn Fn(&mut Sink, u64, Line) + Sync)) -> Result<Store> {
    require_walkable(view.slots)?;
    let tasks = threads::task_count(view.slots);
    assemble(view.shape(), contents, tasks, &|task, sink| {
        for (major, line) in view.lines_in(threads::share(view.slots, task, tasks)) {
            sink.line(major);
            emit(sink, major, line);
        }
    })
}

/// A test of position alone: `low <= major_weight * major + minor_weight * minor <= high`, or its opposite.
struct Band {
    major_weight: i128,
    minor_weight: i128,
    low: i128,
    high: i128,
    outside: bool,
}

impl Band {
    fn of(opcode: UnaryOpcode, thunk: &Value, orientation: Orientation) -> Option<Self> {
        const FAR: i128 = 1 << 70;
        let y = || i128::from(thunk.get::<i64>());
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

    /// The minors that one line keeps.
    fn minors(&self, major: u64) -> [Range<u64>; 2] {
        let shift = self.major_weight * i128::from(major);
        let (low, high) = (self.low - shift, self.high - shift);
        let clamp = |minor: i128| minor.clamp(0, u64::MAX.into()) as u64;
        let inside = match self.minor_weight {
            1 => clamp(low)..clamp(high + 1),
            -1 => clamp(-high)..clamp(1 - low),
            _ if (low..=high).contains(&0) => 0..u64::MAX,
            _ => 0..0,
        };
        if self.outside { [0..inside.start, inside.end..u64::MAX] } else { [inside, 0..0] }
    }
}
