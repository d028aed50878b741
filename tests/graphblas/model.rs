//! Matrices as maps from places to integers, generators of them, and the way to and from the library's objects.

use std::collections::BTreeMap;
use std::sync::Arc;

use lacuna::algebra::{BinaryOp, BinaryOpcode, Type, Value};
use lacuna::base::threads;
use lacuna::cpu::build::Duplicates;
use lacuna::cpu::convert::without_iso;
use lacuna::graphblas::build::{TupleArrays, build, extract_tuples};
use lacuna::graphblas::descriptor::Descriptor;
use lacuna::graphblas::matrix::Matrix;
use lacuna::graphblas::operators::TypeObject;
use lacuna::graphblas::output::Target;
use lacuna::storage::{IndexSlice, Orientation, Values};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

pub type Entries = BTreeMap<(u64, u64), i64>;

pub fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..Config::default() }
}

#[derive(Clone, Debug)]
pub struct Model {
    pub shape: (u64, u64),
    pub entries: Entries,
    pub ty: Type,
    pub orientation: Orientation,
    /// The bits of `GxB_SPARSITY_CONTROL`.
    pub formats: u8,
    /// Whether equal values are still stored one by one.
    pub expanded: bool,
}

/// A matrix with values in `-2..=3`, from empty to complete, in any format.
pub fn model(shape: (u64, u64)) -> impl Strategy<Value = Model> {
    let draws = proptest::collection::vec((0..100, -2i64..=3), (shape.0 * shape.1) as usize);
    let percent = proptest::sample::select(&[0, 4, 15, 50, 90, 100][..]);
    let ty = proptest::sample::select(vec![Type::INT64, Type::INT64, Type::INT32, Type::FP64]);
    let formats = proptest::sample::select(&[1u8, 2, 4, 8, 15][..]);
    (draws, percent, proptest::option::weighted(0.3, 0i64..=2), ty, formats, any::<[bool; 2]>()).prop_map(
        move |(draws, percent, iso, ty, formats, [by_row, expanded])| {
            let places = (0..shape.0).flat_map(|row| (0..shape.1).map(move |col| (row, col)));
            let held = places.zip(draws).filter(|(_, (draw, _))| *draw < percent);
            let entries = held.map(|(place, (_, value))| (place, iso.unwrap_or(value))).collect();
            let orientation = if by_row { Orientation::ByRow } else { Orientation::ByCol };
            Model { shape, entries, ty, orientation, formats, expanded }
        },
    )
}

pub fn any_model() -> impl Strategy<Value = Model> {
    (0..12u64, 0..40u64).prop_flat_map(model)
}

impl Model {
    pub fn matrix(&self) -> Matrix {
        let matrix = self.empty_matrix();
        let (rows, cols): (Vec<u64>, Vec<u64>) = self.entries.keys().copied().unzip();
        let values: Vec<i64> = self.entries.values().copied().collect();
        fill(&matrix, &rows, &cols, &values, Duplicates::Refuse).unwrap();
        if self.expanded {
            let expanded = without_iso(&matrix.snapshot().unwrap().store).unwrap();
            matrix.lock().set_store(Arc::new(expanded)).unwrap();
        }
        matrix
    }

    pub fn empty_matrix(&self) -> Matrix {
        let matrix = Matrix::new(TypeObject::builtin(self.ty.code()), self.shape).unwrap();
        matrix.lock().policy.allowed = self.formats;
        matrix.lock().set_orientation(self.orientation).unwrap();
        matrix
    }

    pub fn transposed(&self) -> Self {
        let entries = self.entries.iter().map(|(&(row, col), &value)| ((col, row), value)).collect();
        Self { shape: (self.shape.1, self.shape.0), entries, ..self.clone() }
    }

    /// The same matrix with its indices `stride` apart, which only the hypersparse format can hold.
    pub fn spread(&self, stride: u64) -> Self {
        let entries = self.entries.iter().map(|(&(row, col), &value)| ((row * stride, col * stride), value)).collect();
        let formats = if stride > 1 { 15 } else { self.formats };
        Self { shape: (self.shape.0 * stride, self.shape.1 * stride), entries, formats, ..self.clone() }
    }
}

pub fn fill(
    matrix: &Matrix,
    rows: &[u64],
    cols: &[u64],
    values: &[i64],
    duplicates: Duplicates,
) -> lacuna::base::Result<()> {
    let values = Values { ty: Type::INT64, bytes: bytemuck::cast_slice(values), iso: false };
    build(matrix, IndexSlice::Wide(rows), Some(IndexSlice::Wide(cols)), values, duplicates)
}

/// The entries, which must be stored in order and without duplicates.
pub fn entries_of(matrix: &Matrix) -> Entries {
    let nvals = matrix.lock().nvals().unwrap() as usize;
    let (mut rows, mut cols, mut values) = (vec![0; nvals], vec![0; nvals], vec![0i64; nvals]);
    let arrays = TupleArrays {
        rows: Some(&mut rows),
        cols: Some(&mut cols),
        values: Some(bytemuck::cast_slice_mut(&mut values)),
    };
    assert_eq!(extract_tuples(matrix, Type::INT64, |_| Ok(arrays)).unwrap(), nvals as u64);
    let (places, orientation): (Vec<_>, _) = (rows.into_iter().zip(cols).collect(), matrix.lock().orientation());
    assert!(places.is_sorted_by(|&a, &b| orientation.order(a) < orientation.order(b)));
    places.into_iter().zip(values).collect()
}

pub fn integer(value: i64) -> Value {
    Value::of(value)
}

/// An output with its mask, accumulator and descriptor, and the number of tasks to split work into.
#[derive(Clone, Debug)]
pub struct Destination {
    pub output: Model,
    pub mask: Option<Model>,
    /// Whether the accumulator MINUS is used, which shows operands in the wrong order.
    pub accumulates: bool,
    pub descriptor: Descriptor,
    pub tasks: usize,
}

pub fn destination(shape: (u64, u64)) -> impl Strategy<Value = Destination> {
    (model(shape), proptest::option::weighted(0.8, model(shape)), any::<[bool; 4]>(), 0..6usize).prop_map(
        |(output, mask, [accumulates, replace, complement, structural], tasks)| {
            let descriptor = Descriptor { replace, complement, structural, ..Descriptor::DEFAULT };
            Destination { output, mask, accumulates, descriptor, tasks }
        },
    )
}

impl Destination {
    pub fn spread(&self, stride: u64) -> Self {
        Self {
            output: self.output.spread(stride),
            mask: self.mask.as_ref().map(|mask| mask.spread(stride)),
            ..self.clone()
        }
    }

    pub fn allows(&self, place: &(u64, u64)) -> bool {
        let is_set =
            |mask: &Model| mask.entries.get(place).is_some_and(|&value| self.descriptor.structural || value != 0);
        self.mask.as_ref().is_none_or(is_set) != self.descriptor.complement
    }

    /// `C<M> = accum(C, result)`, from the specification.
    pub fn expected(&self, result: &Entries) -> Entries {
        let entry = |place| match (self.output.entries.get(place), result.get(place)) {
            (old, _) if !self.allows(place) => old.copied().filter(|_| !self.descriptor.replace),
            (Some(old), Some(new)) if self.accumulates => Some(old - new),
            (old, None) if self.accumulates => old.copied(),
            (_, new) => new.copied(),
        };
        let places = self.output.entries.keys().chain(result.keys());
        places.filter_map(|place| Some((*place, entry(place)?))).collect()
    }

    /// The output's entries after `operation`.
    pub fn run(&self, operation: impl FnOnce(&Target)) -> Entries {
        threads::force_task_count(self.tasks);
        let (matrix, mask) = (self.output.matrix(), self.mask.as_ref().map(Model::matrix));
        let minus = BinaryOp::builtin(BinaryOpcode::Minus, Type::INT64).filter(|_| self.accumulates);
        operation(&Target { matrix: &matrix, mask: mask.as_ref(), accum: minus.as_ref(), descriptor: self.descriptor });
        entries_of(&matrix)
    }
}
