use std::collections::BTreeMap;

use lacuna::algebra::{BinaryOp, BinaryOpcode, Type, TypeCode};
use lacuna::graphblas::descriptor::Descriptor;
use lacuna::graphblas::matrix::Matrix;
use lacuna::graphblas::operators::TypeObject;
use lacuna::graphblas::ops::assign::{Scope, Source, assign};
use lacuna::graphblas::ops::lists::IndexList;
use lacuna::graphblas::output::Target;
use lacuna::storage::Orientation;
use proptest::prelude::*;

use super::indexing::{List, list};
use crate::model::{Destination, Entries, Model, config, destination, entries_of, integer, model};

#[derive(Clone, Debug)]
struct Case {
    scope: Scope,
    rows: List,
    cols: List,
    to: Destination,
    input: Model,
}

fn case() -> impl Strategy<Value = Case> {
    let scope = proptest::sample::select(&[Scope::Matrix, Scope::Row, Scope::Column, Scope::Block][..]);
    let blocks =
        (1..9u64, 1..16u64).prop_flat_map(move |(m, n)| (Just((m, n)), scope.clone(), list(m), list(n), 0..m, 0..n));
    blocks.prop_flat_map(|(shape, scope, rows, cols, row, col)| {
        let (rows, cols, mask_shape) = match scope {
            Scope::Matrix => (rows, cols, shape),
            Scope::Row => (List::single(row), cols, (1, shape.1)),
            Scope::Column => (rows, List::single(col), (shape.0, 1)),
            Scope::Block => (rows.clone(), cols.clone(), (rows.count(), cols.count())),
        };
        (destination(mask_shape), model(shape), model((rows.count(), cols.count()))).prop_map(
            move |(to, output, input)| Case {
                scope,
                rows: rows.clone(),
                cols: cols.clone(),
                to: Destination { output, ..to },
                input,
            },
        )
    })
}

impl Case {
    /// From the specification; of equal indices the last one counts.
    fn expected(&self, input: impl Fn((u64, u64)) -> Option<i64>) -> Entries {
        let positions = |list: &List| list.indices.iter().copied().zip(0..).collect::<BTreeMap<u64, u64>>();
        let (rows, cols, to) = (positions(&self.rows), positions(&self.cols), &self.to);
        let entry = |(row, col): (u64, u64)| {
            let (old, position) =
                (to.output.entries.get(&(row, col)).copied(), rows.get(&row).copied().zip(cols.get(&col).copied()));
            let in_mask = match self.scope {
                Scope::Matrix => Some((row, col)),
                Scope::Row => rows.get(&row).map(|_| (0, col)),
                Scope::Column => cols.get(&col).map(|_| (row, 0)),
                Scope::Block => position,
            };
            match (in_mask, position.map(&input)) {
                (Some(place), _) if !to.allows(&place) => old.filter(|_| !to.descriptor.replace),
                (_, None) => old,
                (_, Some(new)) if to.accumulates => old.zip(new).map(|(old, new)| old - new).or(old).or(new),
                (_, Some(new)) => new,
            }
        };
        let places = (0..to.output.shape.0).flat_map(|row| (0..to.output.shape.1).map(move |col| (row, col)));
        places.filter_map(|place| Some((place, entry(place)?))).collect()
    }

    fn run(&self, source: impl FnOnce() -> Source) -> Entries {
        self.to.run(|target| {
            let mask = target.mask.map(|mask| mask.snapshot().unwrap());
            assign(target, (self.scope, mask), source(), (&self.rows.argument(), &self.cols.argument())).unwrap();
        })
    }
}

fn assign_plainly(matrix: &Matrix, source: Source, rows: &IndexList, cols: &IndexList) {
    let target = Target { matrix, mask: None, accum: None, descriptor: Descriptor::DEFAULT };
    assign(&target, (Scope::Matrix, None), source, (rows, cols)).unwrap();
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn matrices_are_assigned(case in case()) {
        let got = case.run(|| Source::Matrix(case.input.matrix().snapshot().unwrap()));
        prop_assert_eq!(got, case.expected(|position| case.input.entries.get(&position).copied()));
    }

    #[test]
    fn scalars_are_assigned(case in case(), scalar in proptest::option::weighted(0.8, 0..3i64)) {
        let got = case.run(|| scalar.map_or(Source::Nothing(Type::INT64), |scalar| Source::Value(integer(scalar))));
        prop_assert_eq!(got, case.expected(|_| scalar));
    }
}

proptest! {
    #![proptest_config(config(20))]

    #[test]
    fn rows_replace_pending_changes(
        large in model((100, 40)),
        rows in proptest::collection::vec((0..3u64, model((1, 40))), 12),
    ) {
        let large = Model { formats: 2, ..large };
        let (matrix, mut expected) = (large.matrix(), large.entries);
        for (row, new) in rows {
            let source = Source::Matrix(new.matrix().snapshot().unwrap());
            assign_plainly(&matrix, source, &IndexList::single(row), &IndexList::All);
            expected.retain(|place, _| place.0 != row);
            expected.extend(new.entries.iter().map(|(place, value)| ((row, place.1), *value)));
        }
        prop_assert_eq!(entries_of(&matrix), expected);
    }
}

#[test]
fn small_assignments_are_deferred() {
    let entries = (0..10_000).map(|at| ((at, at), at as i64)).collect();
    let (ty, orientation) = (Type::INT64, Orientation::ByRow);
    let matrix = Model { shape: (1 << 60, 1 << 60), entries, ty, orientation, formats: 15, expanded: false }.matrix();
    let before = matrix.snapshot().unwrap();
    for row in 0..10 {
        assign_plainly(&matrix, Source::Nothing(ty), &IndexList::single(row), &IndexList::All);
        assign_plainly(&matrix, Source::Value(integer(5)), &IndexList::single(row), &IndexList::Array(&[70, 60]));
        assert!(matrix.lock().has_pending_work());
    }
    assert_eq!(entries_of(&matrix).len() as u64, before.store.nvals + 10);
}

#[test]
fn a_scalar_everywhere_takes_constant_space() {
    let matrix = Matrix::new(TypeObject::builtin(TypeCode::Fp64), (1 << 60, 1 << 60)).unwrap();
    assign_plainly(&matrix, Source::Value(integer(3)), &IndexList::All, &IndexList::All);
    let plus = BinaryOp::builtin(BinaryOpcode::Plus, Type::FP64);
    let target = Target { matrix: &matrix, mask: None, accum: plus.as_ref(), descriptor: Descriptor::DEFAULT };
    assign(&target, (Scope::Matrix, None), Source::Value(integer(4)), (&IndexList::All, &IndexList::All)).unwrap();
    assert_eq!(matrix.snapshot().unwrap().store.buffers().map(|buffer| buffer.bytes()).sum::<usize>(), 8);
    assert_eq!(matrix.lock().element(1 << 59, 12345).unwrap().map(|value| value.get()), Some(7.0));
}
