//! The cheapest way to compute `A * B`, from estimates in steps of about one entry visited.

use std::sync::Arc;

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
        let orientation = self.dot_orientation();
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
        let per_dot = self.sampled_dot_steps().unwrap_or_else(|| self.dot_steps(left_length, right_length));
        // Without a mask, every term of the product is a hit.
        let depth = self.a.shape().1.max(1) as f64;
        let hits = if dense || self.mask.is_some() { 0.0 } else { dots * left_length * right_length / depth };
        let steps = candidates * DOT_SETUP_STEPS
            + hits * HIT_STEPS
            + dots * per_dot
            + transposing(left, orientation)
            + transposing(right, orientation.flipped());
        Plan { method: Method::Dot, orientation, steps }
    }

    fn dot_orientation(&self) -> Orientation {
        self.mask.map_or(self.orientation, |mask| mask.entries.orientation)
    }

    /// The cost of a dot of two lines of these lengths.
    fn dot_steps(&self, left: f64, right: f64) -> f64 {
        let is_dense = self.a.store.is_dense() || self.b.store.is_dense();
        if is_dense { left.min(right) } else { PROBE_STEPS * right.min(16.0 * left) }
    }

    /// The mean cost of the dots that a large mask lists.
    fn sampled_dot_steps(&self) -> Option<f64> {
        let (mask, orientation) = (self.mask.filter(|mask| !mask.complement)?, self.dot_orientation());
        let (left, right) = self.left_and_right(orientation);
        let (left, right) = (on_host(left, orientation)?, on_host(right, orientation.flipped())?);
        let length = |store: &Store, major| store.view().map_or(0.0, |view| view.line_at(major).slots() as f64);
        mean_over_entries(&mask.entries.store, |i, j| self.dot_steps(length(&left, i), length(&right, j)))
    }

    /// How many times longer the lines that dots meet are than the average line.
    fn skew(&self) -> f64 {
        let orientation = self.dot_orientation();
        let (left, right) = self.left_and_right(orientation);
        let average =
            self.dot_steps(lines_and_length(left, orientation).1, lines_and_length(right, orientation.flipped()).1);
        self.sampled_dot_steps().map_or(1.0, |sampled| (sampled / average).max(1.0))
    }

    fn sampled_terms(&self, orientation: Orientation) -> Option<f64> {
        let (left, right) = self.left_and_right(orientation);
        let (left, right) = (left.ready(orientation)?, on_host(right, orientation)?);
        let length = |k| right.view().map_or(0.0, |view| view.line_at(k).slots() as f64);
        Some(left.nvals as f64 * mean_over_entries(&left, |_, k| length(k))?)
    }

    fn saxpy(&self, orientation: Orientation) -> Plan {
        let (left, right) = self.left_and_right(orientation);
        // With fewer entries than inner indices, take it that about as many indices are in use as lines.
        let (a, b, depth) = (&left.store, &right.store, self.a.shape().1);
        let inner = if depth <= a.slots().max(b.slots()) as u64 { depth } else { a.lines().max(b.lines()) as u64 };
        let inner = inner.clamp(1, depth.max(1)) as f64;
        // An average flatters a skewed graph, so it must not be set against another plan's sample as it stands.
        let is_sparse = !a.is_dense() && !b.is_dense();
        let terms =
            self.sampled_terms(orientation).or_else(|| self.sampled_terms(orientation.flipped()).filter(|_| is_sparse));
        let terms = terms.unwrap_or_else(|| self.skew() * a.nvals as f64 * b.slots() as f64 / inner);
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

fn on_host(operand: &Operand, orientation: Orientation) -> Option<Arc<Store>> {
    operand.ready(orientation).filter(|store| store.is_on_host())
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
