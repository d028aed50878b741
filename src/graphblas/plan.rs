//! The cheapest way to compute `A * B`, from estimates in steps of about one entry visited.

use super::operand::Operand;
use super::output::MaskOperand;
use crate::cpu::product::Method;
use crate::storage::{Orientation, Store};

const TRANSPOSE_STEPS: f64 = 8.0;
const SAXPY_SETUP_STEPS: f64 = 8.0;
const SAXPY_STEPS: f64 = 3.0;
/// A probe of a marked line is one bit test, and half of them are cut off.
const PROBE_STEPS: f64 = 0.25;
/// A probe that hits must find both values, which costs more than a term of a saxpy.
const HIT_STEPS: f64 = 4.0 * SAXPY_STEPS;
const DOT_SETUP_STEPS: f64 = 4.0;
/// Averages mislead on skewed graphs, so for this many entries or more the lengths of lines are sampled.
const SAMPLED_FROM: usize = 1 << 14;
const SAMPLES: usize = 256;

#[derive(Clone, Copy)]
pub struct Plan {
    pub method: Method,
    /// Of the result, and of the mask.
    pub orientation: Orientation,
    pub steps: f64,
}

/// `A * B` under a mask, for an output in `orientation`.
pub struct Planner<'a> {
    pub a: &'a Operand,
    pub b: &'a Operand,
    pub mask: Option<&'a MaskOperand>,
    pub orientation: Orientation,
}

impl Planner<'_> {
    /// The operand whose lines are the result's, and the other one.
    pub fn left_and_right(&self, orientation: Orientation) -> (&Operand, &Operand) {
        orientation.order((self.a, self.b))
    }

    pub fn best(&self, dot: Plan) -> Plan {
        cheaper(dot, self.best_saxpy())
    }

    pub fn best_saxpy(&self) -> Plan {
        cheaper(self.saxpy(self.orientation), self.saxpy(self.orientation.flipped()))
    }

    pub fn dot(&self) -> Plan {
        let orientation = self.mask.map_or(self.orientation, |mask| mask.entries.orientation);
        let (left, right) = self.left_and_right(orientation);
        let ((left_lines, left_length), (right_lines, right_length)) =
            (lines_and_length(left, orientation), lines_and_length(right, orientation.flipped()));
        let listed = self.mask.filter(|mask| !mask.complement).map(|mask| &*mask.entries.store);
        let candidates = listed.map_or(left_lines * right_lines, |mask| mask.slots() as f64);
        let dots = match self.mask {
            Some(mask) if mask.complement => (candidates - mask.entries.store.nvals as f64).max(candidates / 8.0),
            Some(mask) => mask.entries.store.nvals as f64,
            None => candidates,
        };
        let dense = left.store.is_dense() || right.store.is_dense();
        let per_dot =
            |left: f64, right: f64| if dense { left.min(right) } else { PROBE_STEPS * right.min(16.0 * left) };
        let sampled = || {
            let (left, right) = (left.ready(orientation)?, right.ready(orientation.flipped())?);
            let length = |store: &Store, major| store.view().map_or(0.0, |view| view.line_at(major).slots() as f64);
            let mask = listed.filter(|_| left.is_on_host() && right.is_on_host())?;
            mean_over_entries(mask, |i, j| per_dot(length(&left, i), length(&right, j)))
        };
        // Without a mask, every term of the product is a hit.
        let depth = self.a.shape().1.max(1) as f64;
        let hits = if dense || self.mask.is_some() { 0.0 } else { dots * left_length * right_length / depth };
        let steps = candidates * DOT_SETUP_STEPS
            + hits * HIT_STEPS
            + dots * sampled().unwrap_or_else(|| per_dot(left_length, right_length))
            + transposing(left, orientation)
            + transposing(right, orientation.flipped());
        Plan { method: Method::Dot, orientation, steps }
    }

    fn saxpy(&self, orientation: Orientation) -> Plan {
        let (left, right) = self.left_and_right(orientation);
        // With fewer entries than inner indices, take it that about as many indices are in use as lines.
        let (a, b, depth) = (&left.store, &right.store, self.a.shape().1);
        let inner = if depth <= a.slots().max(b.slots()) as u64 { depth } else { a.lines().max(b.lines()) as u64 };
        let inner = inner.clamp(1, depth.max(1)) as f64;
        let sampled = || {
            let (left, right) =
                (left.ready(orientation)?, right.ready(orientation).filter(|right| right.is_on_host())?);
            let right = right.view().ok()?;
            mean_over_entries(&left, |_, k| right.line_at(k).slots() as f64)
        };
        let terms = left.store.nvals as f64 * sampled().unwrap_or(right.store.slots() as f64 / inner);
        let mut most_entries = terms.min(self.a.shape().0 as f64 * self.b.shape().1 as f64);
        let mut steps = SAXPY_SETUP_STEPS * left.store.host_slots() as f64 + SAXPY_STEPS * terms;
        steps += transposing(left, orientation) + transposing(right, orientation);
        if let Some(mask) = self.mask {
            steps += transposing(&mask.entries, orientation);
            most_entries =
                if mask.complement { most_entries } else { most_entries.min(mask.entries.store.nvals as f64) };
        }
        if orientation != self.orientation {
            steps += TRANSPOSE_STEPS * most_entries;
        }
        Plan { method: Method::Saxpy, orientation, steps }
    }
}

fn cheaper(first: Plan, second: Plan) -> Plan {
    if second.steps < first.steps { second } else { first }
}

fn transposing(operand: &Operand, orientation: Orientation) -> f64 {
    let store = &operand.store;
    let is_free = store.is_complete() && store.iso || operand.ready(orientation).is_some();
    if is_free { 0.0 } else { TRANSPOSE_STEPS * store.slots() as f64 }
}

/// About how many lines an operand stores in this orientation, and their mean length.
fn lines_and_length(operand: &Operand, orientation: Orientation) -> (f64, f64) {
    let (majors, minors) = orientation.order(operand.shape());
    let store = &operand.store;
    if store.is_dense() {
        return (majors as f64, minors as f64);
    }
    let lines = if orientation == operand.orientation { store.lines() as u64 } else { majors.min(store.nvals) };
    (lines as f64, store.nvals as f64 / lines.max(1) as f64)
}

/// The mean of `measure(major, minor)` over a sample of a large sparse store on the host.
fn mean_over_entries(store: &Store, measure: impl Fn(u64, u64) -> f64) -> Option<f64> {
    let view =
        (store.slots() >= SAMPLED_FROM && !store.is_dense() && store.is_on_host()).then(|| store.view().ok())??;
    let at = |sample: usize| {
        let slot = view.slots / SAMPLES * sample + sample * sample % (view.slots / SAMPLES);
        let line = view.line_of_slot(slot);
        measure(view.major(line), view.line(line).minor(slot))
    };
    Some((0..SAMPLES).map(at).sum::<f64>() / SAMPLES as f64)
}
