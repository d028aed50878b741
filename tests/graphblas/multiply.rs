//! The product, through the operation and through each CPU method.

use lacuna::algebra::{BinaryOpcode as Op, Semiring, Type};
use lacuna::base::threads;
use lacuna::cpu::mask::Mask;
use lacuna::cpu::product::{Method, Problem, multiply};
use lacuna::graphblas::matrix::Matrix;
use lacuna::graphblas::multiply::mxm;
use lacuna::graphblas::operand::Operand;
use lacuna::graphblas::operators::TypeObject;
use lacuna::graphblas::output::Target;
use lacuna::storage::{Orientation, Product};
use proptest::prelude::*;

use crate::model::{Destination, Entries, Model, config, destination, entries_of, model};

/// Fused and batched semirings, with multipliers that show a wrong order of operands or of indices.
const SEMIRINGS: [(Op, Op); 9] = [
    (Op::Plus, Op::Times),
    (Op::Min, Op::Plus),
    (Op::Plus, Op::Pair),
    (Op::Min, Op::First),
    (Op::Min, Op::Second),
    (Op::Plus, Op::Minus),
    (Op::Max, Op::Firsti),
    (Op::Plus, Op::Secondi),
    (Op::Min, Op::Secondj),
];

fn reference((add, multiply): (Op, Op), a: &Model, b: &Model) -> Entries {
    let mut product = Entries::new();
    for (&(i, k), &x) in &a.entries {
        for (&(_, j), &y) in b.entries.range((k, 0)..(k + 1, 0)) {
            let term = match multiply {
                Op::Times => x * y,
                Op::Plus => x + y,
                Op::Minus => x - y,
                Op::Pair => 1,
                Op::First => x,
                Op::Second => y,
                Op::Firsti => i as i64,
                Op::Secondi => k as i64,
                _ => j as i64,
            };
            let add_term = |sum: &mut i64| match add {
                Op::Plus => *sum += term,
                Op::Min => *sum = term.min(*sum),
                _ => *sum = term.max(*sum),
            };
            product.entry((i, j)).and_modify(add_term).or_insert(term);
        }
    }
    product
}

fn case() -> impl Strategy<Value = (Destination, Model, Model, (Op, Op))> {
    let shapes =
        prop_oneof![(1..9u64, 1..9u64, 1..9u64), (1..3u64, 200..400u64, 1..4u64), (1..3u64, 1..9u64, 50..300u64)];
    let semiring = || proptest::sample::select(&SEMIRINGS[..]);
    let operands =
        shapes.prop_flat_map(move |(m, k, n)| (destination((m, n)), model((m, k)), model((k, n)), semiring()));
    (operands, proptest::bool::weighted(0.2)).prop_map(|((mut destination, a, b, semiring), is_huge)| {
        let stride = if is_huge { 1 << 36 } else { 1 };
        destination.output.ty = Type::INT64;
        (destination.spread(stride), a.spread(stride), b.spread(stride), semiring)
    })
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn mxm_matches_the_specification((destination, a, b, ops) in case(), transposed in any::<[bool; 2]>()) {
        let semiring = Semiring::builtin(ops.0, ops.1, Type::INT64).unwrap();
        let stored = |model: &Model, transposed| if transposed { model.transposed().matrix() } else { model.matrix() };
        let actual = destination.run(|&target| {
            let mut target: Target = target;
            [target.descriptor.transpose_first, target.descriptor.transpose_second] = transposed;
            mxm(&target, &semiring, &stored(&a, transposed[0]), &stored(&b, transposed[1])).unwrap();
        });
        prop_assert_eq!(actual, destination.expected(&reference(ops, &a, &b)));
    }

    #[test]
    fn each_method_gives_the_allowed_entries((destination, a, b, ops) in case(), [dot, flipped] in any::<[bool; 2]>()) {
        threads::force_task_count(destination.tasks);
        let orientation = if flipped { Orientation::ByCol } else { Orientation::ByRow };
        let stored = |model: &Model, orientation| model.matrix().snapshot().unwrap().oriented(orientation).unwrap();
        let (left, right) = orientation.order((&a, &b));
        let left = stored(left, orientation);
        let right = stored(right, if dot { orientation.flipped() } else { orientation });
        let mask = destination.mask.as_ref().map(|mask| stored(mask, orientation));
        let (structural, complement) = (destination.descriptor.structural, destination.descriptor.complement);
        let mask = mask.as_ref().map(|mask| Mask { view: mask.view().unwrap(), structural, complement });
        let product = Product { semiring: Semiring::builtin(ops.0, ops.1, Type::INT64).unwrap(), flipped, iso: None };
        let problem = Problem { left: left.view().unwrap(), right: right.view().unwrap(), mask, product: &product };

        let result = multiply(&problem, if dot { Method::Dot } else { Method::Saxpy }).unwrap();

        let result = Matrix::holding(TypeObject::builtin(Type::INT64.code()), Operand::new(result, orientation));
        let mut expected = reference(ops, &a, &b);
        expected.retain(|place, _| mask.is_none() || destination.allows(place));
        prop_assert_eq!(entries_of(&result), expected);
    }
}
