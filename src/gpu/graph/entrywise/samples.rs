//! Programs that between them use every kernel and every rule.

use super::super::prelude::on_gpu;
use super::super::user_sample::user_semiring;
use super::launch::sample_pins;
use super::program::{Signature, Walk, untyped_program};
use super::step::{Old, Rule, Step, Term};
use crate::algebra::{BinaryOp, BinaryOpcode, Type, UnaryOp, UnaryOpcode, Value};
use crate::base::Result;
use crate::device::{Program, Properties};
use crate::storage::Store;

/// For the compile matrix and prebuilt caches.
pub fn samples(_target: &Properties) -> Vec<Program> {
    build().expect("every sample has a GPU form")
}

fn build() -> Result<Vec<Program>> {
    let binary = |opcode, ty| on_gpu(BinaryOp::builtin(opcode, ty));
    let (plus, times) = (binary(BinaryOpcode::Plus, Type::INT32)?, binary(BinaryOpcode::Times, Type::FC64)?);
    let divide = binary(BinaryOpcode::Div, Type::FP32)?;
    let below = on_gpu(UnaryOp::builtin(UnaryOpcode::Tril, Type::INT64))?;
    let fill = Value::zero(Type::FC64);
    let user = user_semiring(3)?;
    let cases = [
        (Rule::Copy, Type::UINT32, None, Walk::Sweep),
        (Rule::Copy, Type::user(24), None, Walk::Follow),
        (Rule::Unite(&user.multiply, None), user.add.ty(), Some(&user.add.op), Walk::Sweep),
        (Rule::Intersect(&divide), Type::FP32, Some(&plus), Walk::Sweep),
        (Rule::Unite(&plus, None), Type::INT32, None, Walk::Follow),
        (Rule::Unite(&times, Some((&fill, &fill))), Type::INT8, None, Walk::Sweep),
        (Rule::Select(&below), Type::FP64, None, Walk::Sweep),
        (Rule::Select(&below), Type::INT32, None, Walk::Follow),
    ];
    let programs = cases.into_iter().map(|(rule, ty, accum, walk)| {
        let store = &Store::empty(ty, (1, 1))?;
        let old = Some(Old { store, accum, replace: false, is_spare: false });
        let term = Term { rule, left: store, right: Some(store), iso: None };
        Signature::of(&Step { old, ..Step::making(term, ty) })?
            .program(walk, &if matches!(rule, Rule::Select(_)) { sample_pins() } else { String::new() })
    });
    programs.chain([Ok(untyped_program())]).collect()
}
