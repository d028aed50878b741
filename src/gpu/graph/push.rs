//! A product with few lines, by scattering each entry of the left operand along a line of the right one.

use super::accumulate::{self, can_accumulate};
use super::job::{Operands, Problem, at_places};
use super::launch::Kernels;
use super::pieces::{self, PieceList, Pieces};
use super::places::Places;
use super::specialisation::{Specialisation, product_sources};
use super::view::{Resident, StoreView};
use crate::algebra::BinaryOpcode;
use crate::base::Result;
use crate::device::{DevicePtr, Program, Source, Stream, Tally, TallyView};
use crate::storage::Store;
use crate::{ensure, note};

/// A line of this many entries is left to the kernel for pieces.
const LONG_LINE: u64 = 256;

kernel_struct! {
    struct PushArguments {
        product: Operands,
        pieces: Pieces,
        positions: u64,
        batch: u64,
    }
}

kernel_struct! {
    struct TermArguments {
        left: StoreView,
        right: StoreView,
        positions: u64,
        tally: TallyView,
    }
}

pub fn program(specialisation: &Specialisation) -> Result<Program> {
    const SOURCES: &[Source] = product_sources!(
        "kernels_common/graph/groups.h",
        "kernels_common/graph/pieces.h",
        "kernels_common/graph/accumulate.h",
        "kernels_common/graph/push.cu"
    );
    let prelude = pieces::define(specialisation.for_scattering().prelude()?);
    Ok(Program::new("graph_push", SOURCES, accumulate::define(prelude, &specialisation.semiring.add)?.into()))
}

/// `T(i,:) = sum over k of left(i,k) * right(k,:)`, as a bitmap, which the caller has found room for.
/// `right` is sparse or hypersparse.
pub fn push_product(stream: Stream, problem: &Problem) -> Result<Store> {
    let Problem { mask, left, right, product } = *problem;
    let shape = (left.majors, right.minors);
    if problem.is_plainly_empty() {
        return Store::empty(product.semiring.add.ty(), shape);
    }
    ensure!(can_accumulate(product), NotImplemented, "this monoid has no atomic form");
    note!("kernel=push");
    at_places(stream, problem, &Places::everywhere(stream, shape, mask)?, |job| {
        let kernels = Kernels::load(stream, &program(&job.specialisation)?)?;
        let list = PieceList::new(stream, LONG_LINE, right.minors, right.nvals.saturating_mul(left.majors))?;
        let positions = left.slots() as u64;
        let arguments =
            PushArguments { product: job.operands, pieces: list.view, positions, batch: kernels.batch(positions) };
        let add = &product.semiring.add;
        let is_overwritten = add.op.opcode() == BinaryOpcode::Any && !add.ty().is_complex();
        if job.operands.values != DevicePtr::NULL && !is_overwritten {
            accumulate::start_sums(kernels, &job.operands)?;
        }
        kernels.over_batches("push_entries", positions, &arguments)?;
        list.finish(kernels, "push_pieces", &arguments)
    })
}

/// The terms that [`push_product`] would compute with no mask, or fewer if there are millions for each thread.
pub fn count_terms(stream: Stream, left: &Store, right: &Store) -> Result<u64> {
    let arrays = (Resident::new(stream, left, false)?, Resident::new(stream, right, false)?);
    let (positions, tally) = (left.slots() as u64, Tally::new(stream)?);
    let arguments = TermArguments { left: arrays.0.view, right: arrays.1.view, positions, tally: tally.view() };
    Kernels::untyped(stream)?.over_items("count_terms", positions.max(1), &arguments)?;
    Ok(tally.wait()?.unsigned_abs())
}
