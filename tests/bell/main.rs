//! Seeded property tests of the CPU's Blocked-ELL product, with its work cut into any number of tasks.

#![cfg(feature = "rocsparse")]

use lacuna::algebra::Complex64;
use lacuna::base::threads;
use lacuna::storage::bell::{Blocked, Borrowed, Dense, Factor, Layout, Lines, Order, Product, ValueType};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// Small Gaussian integers, whose sums are exact in any order.
fn number() -> impl Strategy<Value = Complex64> {
    (-4..=4_i32, -4..=4_i32).prop_map(|(re, im)| Complex64::new(re.into(), im.into()))
}

/// A in the layout by rows, with any indices at all, and row-major B and C for op(A) = A and for its transpose.
#[derive(Clone, Debug)]
struct Case {
    sizes: [usize; 5],
    indices: Vec<i32>,
    values: Vec<Complex64>,
    beside_cols: Vec<Complex64>,
    beside_rows: Vec<Complex64>,
}

fn case() -> impl Strategy<Value = Case> {
    (1..20_usize, 1..20_usize, prop_oneof![1..10_usize, 60..70_usize], 1..8_usize, 0..4_usize).prop_flat_map(
        |(rows, cols, n, block, slots)| {
            let indices = vec(-1..=cols.div_ceil(block) as i32, rows.div_ceil(block) * slots);
            (indices, vec(number(), rows * slots * block), vec(number(), cols * n), vec(number(), rows * n)).prop_map(
                move |(indices, values, beside_cols, beside_rows)| Case {
                    sizes: [rows, cols, n, block, slots],
                    indices,
                    values,
                    beside_cols,
                    beside_rows,
                },
            )
        },
    )
}

impl Case {
    /// The operands B and C.
    fn dense(&self, adjoint: bool) -> (&[Complex64], &[Complex64]) {
        if adjoint { (&self.beside_rows, &self.beside_cols) } else { (&self.beside_cols, &self.beside_rows) }
    }

    fn by_definition(&self, adjoint: bool, alpha: Complex64, beta: Complex64) -> Vec<Complex64> {
        let ([_, cols, n, block, slots], (b, c)) = (self.sizes, self.dense(adjoint));
        let mut c: Vec<_> = c.iter().map(|old| beta * old).collect();
        for (at, value) in self.values.iter().enumerate() {
            let (row, slot) = (at / (slots * block), at / block % slots);
            let Ok(block_col) = usize::try_from(self.indices[row / block * slots + slot]) else { continue };
            let col = block_col * block + at % block;
            let (i, k, value) = if adjoint { (col, row, value.conj()) } else { (row, col, *value) };
            if col < cols {
                (0..n).for_each(|j| c[i * n + j] += alpha * value * b[k * n + j]);
            }
        }
        c
    }

    fn computed(&self, adjoint: bool, alpha: Complex64, beta: Complex64) -> Vec<Complex64> {
        let ([rows, cols, n, block, slots], (b, c)) = (self.sizes, self.dense(adjoint));
        let mut c = c.to_vec();
        let lines = Lines { order: Order::ByRows, pitch: n };
        let dense = |len: usize, values| Dense { rows: len / n, cols: n, lines, batches: 1, batch_stride: 0, values };
        let (indices, values) = (Borrowed::new(self.indices.as_ptr()), Borrowed::new(self.values.as_ptr()));
        let layout = Layout::ByRows;
        let product = Product {
            ty: ValueType::C64,
            a: Blocked { rows, cols, block, slots, batches: 1, layout, wide_indices: false, base: 0, indices, values },
            transpose_a: adjoint,
            conjugate_a: adjoint,
            b: dense(b.len(), Borrowed::new(b.as_ptr())),
            conjugate_b: false,
            c: dense(c.len(), Borrowed::new(c.as_mut_ptr())),
            alpha: Factor::Known(alpha),
            beta: Factor::Known(beta),
        };
        // SAFETY: each array is a vector of the stated size.
        unsafe { lacuna::cpu::bell::multiply(&product) }.unwrap();
        c
    }
}

fn config() -> Config {
    Config { cases: 300, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn matches_the_definition(case in case(), adjoint: bool, alpha in number(), beta in number(), tasks in 1..9_usize) {
        threads::force_task_count(tasks);
        prop_assert_eq!(case.computed(adjoint, alpha, beta), case.by_definition(adjoint, alpha, beta));
    }
}
