//! Which GPU kernel computes `A * B`. Costs are in the planner's steps.

use std::sync::atomic::{AtomicU64, Ordering};

use super::operand::Operand;
use super::plan::{Plan, Planner};
use crate::algebra::{BinaryOpcode, Type};
use crate::base::Result;
use crate::device::Stream;
use crate::gpu::graph::{can_accumulate, count_terms, fits_bitmap};
use crate::storage::{Orientation, Product};

/// A result with no more lines than this, each several times longer, is a few vectors.
const MOST_THIN_LINES: u64 = 8;
/// Means hide how many terms the rows of a skewed graph make, so against a mask's dots saxpy must win by this much.
const SAXPY_MARGIN: f64 = 8.0;

const GATHER_STEPS: f64 = 0.5;
const SCATTER_STEPS: f64 = 1.5;
const PLACE_STEPS: f64 = 0.25;
const TRANSPOSE_STEPS: f64 = 4.5;
/// The terms that a pulled dot reads before it can stop at the first.
const LEAST_PULLED: f64 = 4.0;
/// A frontier of hubs can have this many times the terms that the mean suggests.
const MOST_SKEW: f64 = 256.0;
/// The cost of counting a frontier's terms, which is one launch and a wait.
const COUNTING_STEPS: f64 = 2e6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kernel {
    Dot,
    Push,
    Saxpy,
}

#[derive(Clone, Copy)]
pub struct GpuPlan {
    pub kernel: Kernel,
    /// Of the result, and of the mask.
    pub orientation: Orientation,
    pub steps: f64,
}

/// The steps that products have lost so far for want of a store's transpose.
#[derive(Default)]
struct Regret(AtomicU64);

/// The plan that needs no look at the device. `best` is the CPU's.
pub fn estimate(planner: &Planner, product: &Product, dot: Plan, best: Plan) -> GpuPlan {
    if let Some(thin) = Thin::of(planner, product) {
        return thin.cheaper_ready(thin.mean_terms());
    }
    let dots = GpuPlan { kernel: Kernel::Dot, orientation: dot.orientation, steps: dot.steps };
    if planner.a.store.is_dense() || planner.b.store.is_dense() || !can_accumulate(product) {
        return dots;
    }
    let lists_dots = planner.mask.is_some_and(|mask| !mask.complement);
    if lists_dots && dot.steps <= SAXPY_MARGIN * best.steps {
        return dots;
    }
    let Plan { orientation, steps, .. } = planner.best_saxpy();
    GpuPlan { kernel: Kernel::Saxpy, orientation, steps }
}

/// Settles the direction of a thin product, for a call that is going to the GPU.
pub fn settle(stream: Stream, planner: &Planner, product: &Product, estimate: GpuPlan) -> Result<GpuPlan> {
    Thin::of(planner, product).map_or(Ok(estimate), |thin| thin.settle(stream))
}

/// A few vectors times a sparse matrix: pushed along the matrix's lines, or pulled along those of its transpose.
struct Thin<'a> {
    orientation: Orientation,
    vectors: &'a Operand,
    matrix: &'a Operand,
    lines: f64,
    places: f64,
    allowed: f64,
    stops_at_first: bool,
    can_push: bool,
}

impl<'a> Thin<'a> {
    fn of(planner: &'a Planner, product: &Product) -> Option<Self> {
        let shape = (planner.a.shape().0, planner.b.shape().1);
        let orientation = [planner.orientation, planner.orientation.flipped()].into_iter().find(|&orientation| {
            let ((lines, length), (vectors, matrix)) = (orientation.order(shape), planner.left_and_right(orientation));
            let places = lines.saturating_mul(length).max(vectors.store.slots() as u64);
            (lines == 1 || lines <= MOST_THIN_LINES.min(length / 4))
                && !matrix.store.is_dense()
                && fits_bitmap(places, [&vectors.store, &matrix.store])
        })?;
        let (vectors, matrix) = planner.left_and_right(orientation);
        let (places, add) = (shape.0 as f64 * shape.1 as f64, &product.semiring.add);
        let allowed = planner.mask.map_or(places, |mask| match (mask.complement, mask.entries.store.nvals as f64) {
            (true, entries) => places - entries,
            (false, entries) => entries,
        });
        Some(Self {
            orientation,
            vectors,
            matrix,
            lines: orientation.order(shape).0 as f64,
            places,
            allowed,
            stops_at_first: product.iso.is_some()
                || add.op.opcode() == BinaryOpcode::Any
                || (add.ty() == Type::BOOL && add.terminal.is_some()),
            can_push: can_accumulate(product),
        })
    }

    /// The terms of the product if every place of the vectors held an entry.
    fn most_terms(&self) -> f64 {
        self.lines * self.matrix.store.nvals as f64
    }

    fn mean_terms(&self) -> f64 {
        self.most_terms() * self.vectors.store.nvals as f64 / self.vectors.store.places() as f64
    }

    fn push(&self, terms: f64) -> GpuPlan {
        let steps = SCATTER_STEPS * terms + PLACE_STEPS * (self.places + self.vectors.store.slots() as f64);
        GpuPlan { kernel: Kernel::Push, orientation: self.orientation, steps }
    }

    fn pull(&self, terms: f64) -> GpuPlan {
        let until_first = if self.stops_at_first { LEAST_PULLED + self.most_terms() / terms } else { f64::INFINITY };
        let per_dot = until_first.min(self.most_terms() / self.places);
        let steps = GATHER_STEPS * self.allowed * per_dot + PLACE_STEPS * self.places;
        GpuPlan { kernel: Kernel::Dot, orientation: self.orientation, steps }
    }

    /// Whether the matrix is at hand for pushing, and for pulling.
    fn ready(&self) -> (bool, bool) {
        let is_ready = |orientation| self.matrix.ready(orientation).is_some();
        (is_ready(self.orientation), is_ready(self.orientation.flipped()))
    }

    fn cheaper(&self, terms: f64) -> GpuPlan {
        let (push, pull) = (self.push(terms), self.pull(terms));
        if self.can_push && push.steps < pull.steps { push } else { pull }
    }

    fn cheaper_ready(&self, terms: f64) -> GpuPlan {
        match self.ready() {
            (true, false) if self.can_push => self.push(terms),
            (false, _) => self.pull(terms),
            _ => self.cheaper(terms),
        }
    }

    fn settle(&self, stream: Stream) -> Result<GpuPlan> {
        let mean = self.mean_terms();
        let (ready, best) = (self.cheaper_ready(mean), self.cheaper(mean));
        if ready.kernel != best.kernel {
            // The transpose is made once going without it has cost as much as making it.
            let (regret, lost) =
                (self.matrix.store.derive(|| Ok(Regret::default()))?, (ready.steps - best.steps) as u64);
            let total = regret.0.fetch_add(lost, Ordering::Relaxed) + lost;
            return Ok(if total as f64 >= TRANSPOSE_STEPS * self.matrix.store.nvals as f64 { best } else { ready });
        }
        let worst = self.most_terms().min(MOST_SKEW * mean);
        let may_be_wrong = self.push(worst).steps - self.pull(worst).steps > COUNTING_STEPS;
        if best.kernel == Kernel::Push && self.ready() == (true, true) && may_be_wrong {
            let (vectors, matrix) = (self.vectors.oriented(self.orientation)?, self.matrix.oriented(self.orientation)?);
            return Ok(self.cheaper(count_terms(stream, &vectors, &matrix)? as f64));
        }
        Ok(best)
    }
}
