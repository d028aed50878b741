//! Programs that between them use every kernel and every compile-time switch.

use super::prelude::on_gpu;
use super::specialisation::{Operand, Specialisation, pattern_only};
use super::user_sample::user_semiring;
use super::{held, launch, panel_layout, panels, push, reduce, saxpy, sort, tiled, walk};
use crate::algebra::{BinaryOpcode, Monoid, Semiring, Type};
use crate::base::Result;
use crate::device::{Program, Properties};

/// For the compile matrix and prebuilt caches.
pub fn samples(target: &Properties) -> Vec<Program> {
    build(target).expect("every sample has a GPU form")
}

/// Sparse operands, not iso, of the types that the multiply takes.
fn plain(semiring: Semiring) -> Specialisation {
    let multiply = &semiring.multiply;
    let (x, y) = (multiply.x_type(), multiply.y_type());
    Specialisation {
        flipped: false,
        left: Operand { ty: x, dense: false },
        right: Operand { ty: y, dense: false },
        equal_terms: x.is_none() && y.is_none() && !multiply.is_positional(),
        narrow: true,
        semiring,
    }
}

fn with_dense(mut specialisation: Specialisation, left: bool, right: bool) -> Specialisation {
    (specialisation.left.dense, specialisation.right.dense) = (left, right);
    specialisation
}

fn build(target: &Properties) -> Result<Vec<Program>> {
    use BinaryOpcode::{Any, Lor, Min, Pair, Plus, Secondi, Times};
    let named = |add, multiply, ty| on_gpu(Semiring::builtin(add, multiply, ty)).map(plain);
    let monoid = |add, ty| on_gpu(Monoid::builtin(add, ty));

    let triangles = named(Plus, Pair, Type::INT64)?;
    let real = named(Plus, Times, Type::FP64)?;
    let parents = Specialisation { flipped: true, narrow: false, ..named(Any, Secondi, Type::INT64)? };
    let mut complex = named(Plus, Times, Type::FC64)?;
    complex.left.ty = Some(Type::INT8);
    let (small, odd) = (plain(user_semiring(2)?), plain(user_semiring(5)?));
    Ok(vec![
        launch::untyped_program(),
        sort::program(),
        held::program(target, &triangles)?,
        held::program(target, &real)?,
        held::program(target, &parents)?,
        panel_layout::program(),
        panels::program(target, &with_dense(real.clone(), true, false))?,
        push::program(&parents)?,
        push::program(&named(Plus, Times, Type::FP32)?)?,
        saxpy::program(&named(Min, Plus, Type::INT32)?)?,
        saxpy::program(&Specialisation { narrow: false, ..complex.clone() })?,
        walk::program(&triangles)?,
        walk::program(&with_dense(parents, false, true))?,
        walk::program(&with_dense(plain(pattern_only()?), true, false))?,
        walk::program(&with_dense(named(Min, Plus, Type::FP32)?, true, true))?,
        tiled::program(&with_dense(real, true, true), false)?,
        tiled::program(&with_dense(complex, true, true), true)?,
        push::program(&small)?,
        walk::program(&odd)?,
        reduce::program(odd.semiring.add.ty(), true, &odd.semiring.add)?,
        reduce::program(Type::INT64, false, &monoid(Plus, Type::INT64)?)?,
        reduce::program(Type::FC32, true, &monoid(Lor, Type::BOOL)?)?,
    ])
}
