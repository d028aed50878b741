//! `C<M> = accum(C, A * B)` over a semiring, and its forms for vectors.

use std::sync::Arc;

use super::gpu_plan::{self, GpuPlan, Kernel};
use super::matrix::Matrix;
use super::operand::Operand;
use super::ops::reduce::as_column_sums;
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

/// A product of fewer steps takes less time than planning it for a GPU.
const LEAST_GPU_PLANNED: f64 = 1e4;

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
    let product = Product { semiring: semiring.clone(), flipped: false, iso };
    let estimate = || gpu_plan::estimate(planner, &product, dot, best);
    let has_kernel = semiring.add.op.gpu_expression().is_some() && semiring.multiply.gpu_expression().is_some();
    let gpu_steps = if best.steps < LEAST_GPU_PLANNED { best.steps } else { estimate().steps };
    let job = Job::new(&inputs[..distinct], best.steps).with_gpu_steps(gpu_steps).only_if(has_kernel);
    let result = placement::run(
        &job,
        |stream| on_gpu(stream, planner, &product, gpu_plan::settle(stream, planner, &product, estimate())?),
        || on_cpu(planner, &product, best),
    )?;
    Ok((result, Masked::Yes))
}

/// Whether any sum of up to `most` copies of `term` is `term`.
fn is_sum_of_copies(semiring: &Semiring, term: &Value, most: u64) -> bool {
    let is_builtin = semiring.add.op.opcode() != BinaryOpcode::User;
    most == 1 || (is_builtin && cpu::reduce::repeat(&semiring.add, term, 2).bytes() == term.bytes())
}

/// The operands' stores as a plan needs them.
struct Arranged<'a> {
    left: Arc<Store>,
    right: Arc<Store>,
    mask: Option<(&'a MaskOperand, Arc<Store>)>,
    product: Product,
}

impl<'a> Arranged<'a> {
    fn new(planner: &Planner<'a>, product: &Product, orientation: Orientation, for_dots: bool) -> Result<Self> {
        let (left, right) = planner.left_and_right(orientation);
        let right = right.oriented(if for_dots { orientation.flipped() } else { orientation })?;
        let mask =
            planner.mask.map(|mask| mask.entries.oriented(orientation).map(|store| (mask, store))).transpose()?;
        let product = Product { flipped: orientation == Orientation::ByCol, ..product.clone() };
        Ok(Self { left: left.oriented(orientation)?, right, mask, product })
    }
}

fn on_gpu(stream: Stream, planner: &Planner, product: &Product, plan: GpuPlan) -> Result<Operand> {
    let Arranged { left, right, mask, product } =
        &Arranged::new(planner, product, plan.orientation, plan.kernel == Kernel::Dot)?;
    let mask = mask.as_ref().map(|(mask, store)| gpu::graph::Mask {
        store,
        structural: mask.structural,
        complement: mask.complement,
    });
    let run = match plan.kernel {
        Kernel::Dot => gpu::graph::masked_product,
        Kernel::Push => gpu::graph::push_product,
        Kernel::Saxpy => gpu::graph::saxpy_product,
    };
    Ok(Operand::new(run(stream, &gpu::graph::Problem { mask, left, right, product })?, plan.orientation))
}

fn on_cpu(planner: &Planner, product: &Product, plan: Plan) -> Result<Operand> {
    if planner.mask.is_none()
        && let Some(sums) = as_column_sums(&product.semiring, planner.a, planner.b)?
    {
        return Ok(sums);
    }
    let Arranged { left, right, mask, product } =
        &Arranged::new(planner, product, plan.orientation, plan.method == Method::Dot)?;
    let mask = mask.as_ref().map(|(mask, store)| mask.over(store)).transpose()?;
    let problem = Problem { left: left.view()?, right: right.view()?, mask, product };
    Ok(Operand::new(cpu::product::multiply(&problem, plan.method)?, plan.orientation))
}
