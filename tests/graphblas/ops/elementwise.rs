use lacuna::algebra::{BinaryOp, BinaryOpcode, Monoid, Type};
use lacuna::cpu::apply::Map;
use lacuna::cpu::ops::elementwise::Lone;
use lacuna::graphblas::ops::elementwise::{apply, elementwise, kronecker};
use lacuna::graphblas::ops::reduce::reduce_rows;
use lacuna::graphblas::output::Target;
use proptest::prelude::*;

use crate::model::{Destination, Entries, Model, config, destination, integer, model};

type Place = (u64, u64);

/// An operator, and what it gives for two values and their places.
type Operator = (BinaryOpcode, fn(i64, i64, Place, Place) -> i64);

fn operator() -> impl Strategy<Value = Operator> {
    let operators: Vec<Operator> = vec![
        (BinaryOpcode::Minus, |x, y, _, _| x - y),
        (BinaryOpcode::Max, |x, y, _, _| x.max(y)),
        (BinaryOpcode::First, |x, _, _, _| x),
        (BinaryOpcode::Pair, |_, _, _, _| 1),
        (BinaryOpcode::Firsti, |_, _, x, _| x.0 as i64),
        (BinaryOpcode::Secondj, |_, _, _, y| y.1 as i64),
    ];
    proptest::sample::select(operators)
}

fn builtin(opcode: BinaryOpcode) -> BinaryOp {
    BinaryOp::builtin(opcode, Type::INT64).unwrap()
}

/// Some are wide enough for a task to fill more than one batch.
fn same_shapes() -> impl Strategy<Value = (Destination, Model, Model)> {
    prop_oneof![4 => (0..9u64, 0..20u64), 1 => (1..3u64, 250..400u64)]
        .prop_flat_map(|shape| (destination(shape), model(shape), model(shape)))
}

fn combined(a: &Model, b: &Model, (_, function): Operator, lone: Lone) -> Entries {
    let entry = |&place: &Place| match (a.entries.get(&place), b.entries.get(&place), lone) {
        (Some(&x), Some(&y), _) => Some((place, function(x, y, place, place))),
        (_, _, Lone::Dropped) => None,
        (x, y, Lone::Copied) => Some((place, *x.or(y)?)),
        (x, y, Lone::Filled(alpha, beta)) => {
            Some((place, function(*x.unwrap_or(&alpha.get()), *y.unwrap_or(&beta.get()), place, place)))
        }
    };
    a.entries.keys().chain(b.entries.keys()).filter_map(entry).collect()
}

proptest! {
    #![proptest_config(config(500))]

    #[test]
    fn unions_and_intersections((to, a, b) in same_shapes(), op in operator(), kind in 0..3usize, huge: bool) {
        let (alpha, beta) = (integer(1), integer(2));
        let lone = [Lone::Dropped, Lone::Copied, Lone::Filled(&alpha, &beta)][kind];
        let stride = if huge && !builtin(op.0).is_positional() { 1 << 50 } else { 1 };
        let (to, a, b) = (to.spread(stride), a.spread(stride), b.spread(stride));
        let got = to.run(|target| elementwise(target, &builtin(op.0), lone, &a.matrix(), &b.matrix()).unwrap());
        prop_assert_eq!(got, to.expected(&combined(&a, &b, op, lone)));
    }

    #[test]
    fn the_output_may_be_either_input((to, b, _) in same_shapes(), op in operator(), both: bool) {
        let run = |target: &Target| {
            let other = b.matrix();
            elementwise(target, &builtin(op.0), Lone::Copied, target.matrix, if both { target.matrix } else { &other })
        };
        let result = combined(&to.output, if both { &to.output } else { &b }, op, Lone::Copied);
        prop_assert_eq!(to.run(|target| run(target).unwrap()), to.expected(&result));
    }

    #[test]
    fn a_bound_operator_is_applied((to, a, _) in same_shapes(), (opcode, function) in operator(), first: bool) {
        let (op, scalar) = (builtin(opcode), integer(7));
        let map = if first { Map::BindFirst(&op, &scalar) } else { Map::BindSecond(&op, &scalar) };
        let entry = |(&at, &x)| (at, if first { function(7, x, at, at) } else { function(x, 7, at, at) });
        let result = a.entries.iter().map(entry).collect();
        prop_assert_eq!(to.run(|target| apply(target, map, &a.matrix()).unwrap()), to.expected(&result));
    }

    #[test]
    fn kronecker_products(
        (to, a, b) in (0..5u64, 0..6u64, 1..5u64, 1..6u64)
            .prop_flat_map(|(p, q, m, n)| (destination((p * m, q * n)), model((p, q)), model((m, n)))),
        (opcode, function) in operator(),
    ) {
        let mut result = Entries::new();
        for (&in_a, &x) in &a.entries {
            for (&in_b, &y) in &b.entries {
                result.insert((in_a.0 * b.shape.0 + in_b.0, in_a.1 * b.shape.1 + in_b.1), function(x, y, in_a, in_b));
            }
        }
        let got = to.run(|target| kronecker(target, &builtin(opcode), &a.matrix(), &b.matrix()).unwrap());
        prop_assert_eq!(got, to.expected(&result));
    }

    #[test]
    fn rows_are_summed(
        (to, a) in (prop_oneof![0..20u64, 64..90u64], 0..20u64)
            .prop_flat_map(|(m, n)| (destination((m, 1)), model((m, n)))),
        huge: bool,
    ) {
        let stride = if huge { 1 << 53 } else { 1 };
        let column = |model: &Model| Model { shape: (model.shape.0 * stride, 1), ..model.spread(stride) };
        let to = Destination { output: column(&to.output), mask: to.mask.as_ref().map(column), ..to };
        let (a, mut sums) = (a.spread(stride), Entries::new());
        a.entries.iter().for_each(|(&(row, _), value)| *sums.entry((row, 0)).or_default() += value);
        let plus = Monoid::builtin(BinaryOpcode::Plus, Type::INT64).unwrap();
        prop_assert_eq!(to.run(|target| reduce_rows(target, &plus, &a.matrix()).unwrap()), to.expected(&sums));
    }
}
