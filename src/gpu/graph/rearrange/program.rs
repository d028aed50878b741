//! The programs of this family. Only one depends on types.

use super::super::launch::Kernels;
use super::super::prelude::{Prelude, on_gpu};
use crate::algebra::{BinaryOp, BinaryOpcode, Type};
use crate::base::Result;
use crate::device::{Program, Properties, Source, Stream};
use crate::source;

fn entries_program() -> Program {
    const SOURCES: &[Source] = &[
        Source::PRELUDE,
        source!("kernels_common/tally.h"),
        source!("kernels_common/graph/view.h"),
        source!("kernels_common/graph/rearrange/entries.h"),
        source!("kernels_common/graph/rearrange/entries.cu"),
    ];
    Program::new("rearrange_entries", SOURCES, Prelude::new().into())
}

fn picking_program() -> Program {
    const SOURCES: &[Source] = &[
        Source::PRELUDE,
        source!("kernels_common/graph/view.h"),
        source!("kernels_common/graph/scan.h"),
        source!("kernels_common/graph/entrywise/find.h"),
        source!("kernels_common/graph/rearrange/entries.h"),
        source!("kernels_common/graph/rearrange/extract.cu"),
        source!("kernels_common/graph/rearrange/by_value.cu"),
    ];
    Program::new("rearrange_picking", SOURCES, Prelude::new().into())
}

fn operator_program(op: &BinaryOp) -> Result<Program> {
    const SOURCES: &[Source] = &[
        source!("kernels_common/complex.h"),
        source!("kernels_common/algebra.h"),
        Source::PRELUDE,
        source!("kernels_common/graph/view.h"),
        source!("kernels_common/graph/ranks.h"),
        source!("kernels_common/graph/rearrange/entries.h"),
        source!("kernels_common/graph/rearrange/operator.cu"),
    ];
    let parameters =
        ["X x", "Y y", "i64 ix", "i64 jx", "i64 iy", "i64 jy"].map(|own| format!("[[maybe_unused]] {own}"));
    let prelude = Prelude::new().alias("X", op.x_type())?.alias("Y", op.y_type())?.alias("Z", Some(op.z_type()))?;
    let apply = format!("LACUNA_FN Z apply({}) {{ return {}; }}", parameters.join(", "), on_gpu(op.gpu_expression())?);
    Ok(Program::new("rearrange_operator", SOURCES, prelude.define("IS_CLOSED", op.is_closed()).line(apply).into())
        .unfused())
}

pub fn for_entries(stream: Stream) -> Result<Kernels> {
    Kernels::load(stream, &entries_program())
}

pub fn for_picking(stream: Stream) -> Result<Kernels> {
    Kernels::load(stream, &picking_program())
}

pub fn for_operator(stream: Stream, op: &BinaryOp) -> Result<Kernels> {
    Kernels::load(stream, &operator_program(op)?)
}

/// Stands in where no value is computed, so that the real operator makes no new program.
pub fn unused_operator() -> Result<BinaryOp> {
    on_gpu(BinaryOp::builtin(BinaryOpcode::Pair, Type::BOOL))
}

/// For the compile matrix and prebuilt caches.
pub fn samples(_: &Properties) -> Vec<Program> {
    use BinaryOpcode::{Min, Secondj, Times};
    let named = [(Min, Type::INT32), (Times, Type::FC64), (Secondj, Type::INT64)];
    let operators = named.map(|(opcode, ty)| on_gpu(BinaryOp::builtin(opcode, ty))).into_iter();
    let typed = operators.chain([unused_operator()]).map(|op| operator_program(&op?));
    let typed = typed.map(|program| program.expect("the samples use built-in operators only"));
    typed.chain([entries_program(), picking_program()]).collect()
}
