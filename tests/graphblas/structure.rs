//! Build, transpose, select and reduce, and through them the mask and accumulator step.

use lacuna::algebra::{BinaryOp, BinaryOpcode, Monoid, Type, UnaryOp, UnaryOpcode};
use lacuna::base::threads;
use lacuna::cpu::build::Duplicates;
use lacuna::graphblas::reduce::reduce_to_value;
use lacuna::graphblas::select::{select, transpose};
use proptest::prelude::*;

use crate::model::{Destination, Entries, Model, any_model, config, destination, entries_of, fill, integer, model};

type Test = fn(i64, i64, i64, i64) -> bool;

const SELECTORS: [(UnaryOpcode, Test); 10] = [
    (UnaryOpcode::Tril, |_, i, j, y| j <= i + y),
    (UnaryOpcode::Triu, |_, i, j, y| j >= i + y),
    (UnaryOpcode::Diag, |_, i, j, y| j == i + y),
    (UnaryOpcode::Offdiag, |_, i, j, y| j != i + y),
    (UnaryOpcode::Rowle, |_, i, _, y| i <= y),
    (UnaryOpcode::Rowgt, |_, i, _, y| i > y),
    (UnaryOpcode::Colle, |_, _, j, y| j <= y),
    (UnaryOpcode::Colgt, |_, _, j, y| j > y),
    (UnaryOpcode::Valueeq, |x, _, _, y| x == y),
    (UnaryOpcode::Valuelt, |x, _, _, y| x < y),
];

/// The largest shapes give outputs that take a small result as pending changes.
fn same_shapes() -> impl Strategy<Value = (Destination, Model)> {
    let shapes = prop_oneof![4 => (0..9u64, 0..9u64), 1 => (1..3u64, 200..600u64), 1 => (20..40u64, 20..40u64)];
    (shapes.prop_flat_map(|shape| (destination(shape), model(shape))), 0..8).prop_map(
        |((destination, mut a), variant)| {
            if variant == 0 {
                a.entries = a.entries.into_iter().step_by(97).collect();
            }
            let stride = if variant == 1 { 1 << 50 } else { 1 };
            (destination.spread(stride), a.spread(stride))
        },
    )
}

proptest! {
    #![proptest_config(config(1000))]

    #[test]
    fn transpose_matches_the_specification((destination, a) in same_shapes()) {
        let actual = destination.run(|target| transpose(target, &a.transposed().matrix()).unwrap());
        prop_assert_eq!(actual, destination.expected(&a.entries));
    }

    #[test]
    fn select_matches_the_specification((destination, a) in same_shapes(), selector in 0..SELECTORS.len(), y in -3i64..4) {
        let (opcode, keeps) = SELECTORS[selector];
        let op = UnaryOp::builtin(opcode, Type::INT64).unwrap();
        let actual = destination.run(|target| select(target, &op, &a.matrix(), &integer(y)).unwrap());
        let mut selected = a.entries.clone();
        selected.retain(|&(i, j), &mut x| keeps(x, i as i64, j as i64, y));
        prop_assert_eq!(actual, destination.expected(&selected));
    }

    #[test]
    fn reduce_adds_every_entry(a in any_model(), tasks in 0..6usize) {
        threads::force_task_count(tasks);
        let plus = Monoid::builtin(BinaryOpcode::Plus, Type::INT64).unwrap();
        let sum = reduce_to_value(&integer(0), None, &plus, &a.matrix()).unwrap();
        prop_assert_eq!(sum.get::<i64>(), a.entries.values().sum::<i64>());
    }

    #[test]
    fn build_combines_duplicates_in_order(
        empty in model((7, 30)),
        tuples in proptest::collection::vec((0..7u64, 0..30u64, -9..9i64), 0..900),
        stride in proptest::sample::select(&[1u64, 1 << 30, 1 << 55][..]),
        tasks in 0..6usize,
    ) {
        threads::force_task_count(tasks);
        let (mut rows, mut cols, mut values, mut expected) = (vec![], vec![], vec![], Entries::new());
        for (row, col, value) in tuples {
            rows.push(row * stride);
            cols.push(col * stride);
            values.push(value);
            expected.entry((row * stride, col * stride)).and_modify(|old| *old -= value).or_insert(value);
        }
        let (matrix, minus) = (empty.spread(stride).empty_matrix(), BinaryOp::builtin(BinaryOpcode::Minus, Type::INT64));
        let has_duplicates = expected.len() < values.len();
        prop_assert_eq!(fill(&matrix, &rows, &cols, &values, Duplicates::Refuse).is_err(), has_duplicates);
        if has_duplicates {
            fill(&matrix, &rows, &cols, &values, Duplicates::Combine(&minus.unwrap())).unwrap();
        }
        prop_assert_eq!(entries_of(&matrix), expected);
    }
}
