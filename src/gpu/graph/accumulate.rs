//! Sums that many threads add to at once.

use super::job::Operands;
use super::launch::Kernels;
use super::prelude::{Prelude, on_gpu};
use crate::algebra::{BinaryOpcode, Monoid, Type, Value};
use crate::base::Result;
use crate::storage::Product;

/// Whether the product's sums fit an atomic word, or are sums of parts that do.
pub fn can_accumulate(product: &Product) -> bool {
    let add = &product.semiring.add;
    product.iso.is_some() || matches!(add.ty().size(), 1 | 2 | 4 | 8) || add.op.opcode() == BinaryOpcode::Plus
}

/// What `accumulate.h` needs.
pub fn define(prelude: Prelude, add: &Monoid) -> Result<Prelude> {
    let opcode = add.op.opcode();
    Ok(prelude
        .define("SUM_IS_PLUS", opcode == BinaryOpcode::Plus)
        .define("SUM_IS_MIN", opcode == BinaryOpcode::Min)
        .define("SUM_IS_MAX", opcode == BinaryOpcode::Max)
        .line(format!("LACUNA_FN Z neutral() {{ return {}; }}", on_gpu(neutral(add).gpu_literal())?)))
}

/// Gives every place the value that its sum starts from.
pub fn start_sums(kernels: Kernels, operands: &Operands) -> Result<()> {
    kernels.over_items("start_sums", operands.place_count, operands)
}

/// The value that leaves even a lone NaN or negative zero as it is, which a floating-point identity does not.
fn neutral(add: &Monoid) -> Value {
    let is_real = matches!(add.ty(), Type::FP32 | Type::FP64);
    match add.op.opcode() {
        BinaryOpcode::Min | BinaryOpcode::Max if is_real => Value::of(f64::NAN).cast(add.ty()),
        BinaryOpcode::Plus if is_real => Value::of(-0.0_f64).cast(add.ty()),
        _ => add.identity.clone(),
    }
}
