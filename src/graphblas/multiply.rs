//! `C<M> = accum(C, A * B)` over a semiring, and its forms for vectors.

use std::sync::Arc;

use super::matrix::Matrix;
use super::operand::Operand;
use super::output::{MaskOperand, Masked, Output, Target};
use super::placement::{self, Job};
use super::plan::{Plan, Planner};
use super::require_castable;
use crate::algebra::{BinaryOpcode, Semiring, Value};
use crate::base::Result;
use crate::cpu::batch::constant_result;
use crate::cpu::product::{Method, Problem};
use crate::device::Stream;
use crate::storage::{Orientation, Product, Store};
use crate::{cpu, ensure, gpu, note};

/// Also `mxv`, as a vector is a matrix of one column.
pub fn mxm(target: &Target, semiring: &Semiring, a: &Matrix, b: &Matrix) -> Result<()> {
    let a = a.snapshot()?.transposed_if(target.descriptor.transpose_first);
    let b = b.snapshot()?.transposed_if(target.descriptor.transpose_second);
    multiply(target, semiring, a, b, false)
}

/// `w' = u' * A`
pub fn vxm(target: &Target, semiring: &Semiring, u: &Matrix, a: &Matrix) -> Result<()> {
    let a = a.snapshot()?.transposed_if(target.descriptor.transpose_second);
    multiply(target, semiring, u.snapshot()?.transposed_if(true), a, true)
}

/// `C<M> = accum(C, A * B)`, or with `transposed` `C<M> = accum(C, (A * B)')`.
pub fn multiply(target: &Target, semiring: &Semiring, a: Operand, b: Operand, transposed: bool) -> Result<()> {
    let output = Output::new(target, semiring.add.ty())?;
    require_castable(a.ty(), semiring.multiply.x_type(), "the first input")?;
    require_castable(b.ty(), semiring.multiply.y_type(), "the second input")?;
    let ((m, k), (b_rows, n)) = (a.shape(), b.shape());
    ensure!(k == b_rows, DimensionMismatch, "dimensions not compatible: the inputs are {m}-by-{k} and {b_rows}-by-{n}");
    output.require_shape(if transposed { (n, m) } else { (m, n) })?;
    note!("entries={},{}", a.store.nvals, b.store.nvals);
    output.complete(move |output| {
        let mask =
            output.mask.clone().map(|mask| MaskOperand { entries: mask.entries.transposed_if(transposed), ..mask });
        let orientation = if transposed { output.orientation.flipped() } else { output.orientation };
        let (result, masked) = product(&Planner { a: &a, b: &b, mask: mask.as_ref(), orientation }, semiring)?;
        Ok((result.transposed_if(transposed), masked))
    })
}

fn product(planner: &Planner, semiring: &Semiring) -> Result<(Operand, Masked)> {
    let Planner { a, b, mask, orientation } = *planner;
    let shape = orientation.order((a.shape().0, b.shape().1));
    if a.store.nvals == 0 || b.store.nvals == 0 {
        return Ok((Operand::new(Store::empty(semiring.add.ty(), shape)?, orientation), Masked::Yes));
    }
    let term = constant_result(&semiring.multiply, a.store.iso_value()?.as_ref(), b.store.iso_value()?.as_ref());
    if let Some(term) = term.as_ref().filter(|_| a.store.is_complete() && b.store.is_complete()) {
        let sum = cpu::reduce::repeat(&semiring.add, term, a.shape().1);
        return Ok((Operand::new(Store::constant(&sum, shape)?, orientation), Masked::No));
    }
    let iso = term.filter(|term| is_sum_of_copies(semiring, term, a.shape().1));

    let dot = planner.dot();
    let best = planner.best(dot);
    let inputs = [&*a.store, &*b.store, mask.map_or(&*a.store, |mask| &*mask.entries.store)];
    let distinct = if mask.is_some_and(|mask| !Arc::ptr_eq(&mask.entries.store, &a.store)) { 3 } else { 2 };
    let arranged = |plan: Plan| Arranged::new(planner, plan, semiring, iso.clone());
    let job = Job::new(&inputs[..distinct], best.steps).with_gpu_steps(dot.steps).only_if(gpu_may(planner, semiring));
    let result = placement::run(&job, |stream| arranged(dot)?.on_gpu(stream), || arranged(best)?.on_cpu())?;
    Ok((result, Masked::Yes))
}

/// Whether any sum of up to `most` copies of `term` is `term`.
fn is_sum_of_copies(semiring: &Semiring, term: &Value, most: u64) -> bool {
    let is_builtin = semiring.add.op.opcode() != BinaryOpcode::User;
    most == 1 || (is_builtin && cpu::reduce::repeat(&semiring.add, term, 2).bytes() == term.bytes())
}

/// A first test that needs no transposes. The GPU may still decline, once it sees the arranged stores.
fn gpu_may(planner: &Planner, semiring: &Semiring) -> bool {
    let has_kernel = semiring.add.op.gpu_expression().is_some() && semiring.multiply.gpu_expression().is_some();
    let lists_dots = planner.mask.is_some_and(|mask| !mask.complement);
    has_kernel && (lists_dots || planner.a.store.is_dense() || planner.b.store.is_dense())
}

/// The operands' stores as a plan needs them.
struct Arranged<'a> {
    plan: Plan,
    left: Arc<Store>,
    right: Arc<Store>,
    mask: Option<(&'a MaskOperand, Arc<Store>)>,
    product: Product,
}

impl<'a> Arranged<'a> {
    fn new(planner: &Planner<'a>, plan: Plan, semiring: &Semiring, iso: Option<Value>) -> Result<Self> {
        let Plan { method, orientation, .. } = plan;
        let (left, right) = planner.left_and_right(orientation);
        let right = right.oriented(if method == Method::Dot { orientation.flipped() } else { orientation })?;
        let mask =
            planner.mask.map(|mask| mask.entries.oriented(orientation).map(|store| (mask, store))).transpose()?;
        let product = Product { semiring: semiring.clone(), flipped: orientation == Orientation::ByCol, iso };
        Ok(Self { plan, left: left.oriented(orientation)?, right, mask, product })
    }

    fn on_gpu(&self, stream: Stream) -> Result<Operand> {
        let mask = self.mask.as_ref().map(|(_, store)| &**store);
        let (structural, complement) =
            self.mask.as_ref().map_or((true, false), |(mask, _)| (mask.structural, mask.complement));
        let store =
            gpu::graph::masked_product(stream, mask, structural, complement, &self.left, &self.right, &self.product)?;
        Ok(Operand::new(store, self.plan.orientation))
    }

    fn on_cpu(&self) -> Result<Operand> {
        let mask = self.mask.as_ref().map(|(mask, store)| mask.over(store)).transpose()?;
        let problem = Problem { left: self.left.view()?, right: self.right.view()?, mask, product: &self.product };
        Ok(Operand::new(cpu::product::multiply(&problem, self.plan.method)?, self.plan.orientation))
    }
}
