//! Sums for any semiring and types: terms queue up, and the operators run on a batch of them at a time.

use super::Problem;
use super::sums::{Sums, Term};
use crate::algebra::{BinaryOpcode, Coordinates};
use crate::base::{Array, Result};
use crate::cpu::batch::{BATCH, Batch, BinaryKernel, bytes_of, move_values};

pub struct Batched<'a> {
    problem: &'a Problem<'a>,
    multiply: BinaryKernel<'a>,
    cells: Array<u8>,
    addends: Array<u8>,
    /// Queued terms as `(i, j)` and two slots, with their `k`, their cell, and whether they start it.
    terms: Batch,
    inner: [u64; BATCH],
    targets: [usize; BATCH],
    starts: [bool; BATCH],
}

impl<'a> Batched<'a> {
    pub fn new(problem: &'a Problem<'a>, cells: usize) -> Result<Self> {
        let (left, right, ty) = (problem.left.values.ty, problem.right.values.ty, problem.ty());
        let (x, y) = if problem.product.flipped { (right, left) } else { (left, right) };
        Ok(Self {
            problem,
            multiply: BinaryKernel::new(&problem.product.semiring.multiply, x, y, ty)?,
            cells: Array::workspace(cells.saturating_mul(ty.size()))?,
            addends: Array::workspace(BATCH * ty.size())?,
            terms: Batch::default(),
            inner: [0; BATCH],
            targets: [0; BATCH],
            starts: [false; BATCH],
        })
    }

    /// True if that emptied the queue.
    #[inline(always)]
    fn enqueue(&mut self, cell: usize, starts: bool, term: Term) -> bool {
        let at = self.terms.len();
        (self.inner[at], self.targets[at], self.starts[at]) = (term.k, cell, starts);
        let full = self.terms.push(term.i, term.j, term.left, term.right);
        if full {
            self.flush();
        }
        full
    }

    #[inline(never)]
    fn flush(&mut self) {
        let (Problem { left, right, product, .. }, terms) = (self.problem, &self.terms);
        let (i, k, j) = (terms.majors(), &self.inner[..terms.len()], terms.minors());
        let (left, right, at) = (&left.values, &right.values, |rows, cols| Coordinates { rows, cols });
        let products = match product.flipped {
            false => self.multiply.run((left, terms.left(), at(i, k)), (right, terms.right(), at(k, j))),
            true => self.multiply.run((right, terms.right(), at(j, k)), (left, terms.left(), at(k, i))),
        };
        // A sum's first term comes before its others, so all first terms can be stored before any addition.
        let size = self.problem.sum_size();
        let firsts = (0..terms.len()).filter(|&at| self.starts[at]);
        move_values(size, &mut self.cells, products, firsts.map(|at| (self.targets[at], at)));
        let (mut sources, mut others) = ([0u8; BATCH], 0);
        for at in 0..terms.len() {
            (sources[others], self.targets[others]) = (at as u8, self.targets[at]);
            others += usize::from(!self.starts[at]);
        }
        move_values(size, &mut self.addends, products, sources[..others].iter().map(|&at| at.into()).enumerate());
        product.semiring.add.op.scatter(&mut self.cells, &self.targets[..others], &self.addends[..others * size]);
        self.terms.clear();
    }
}

impl Sums for Batched<'_> {
    fn grow(&mut self, cells: usize) -> Result<()> {
        let bytes = cells.saturating_mul(self.problem.sum_size());
        if bytes > self.cells.len() {
            self.cells = Array::workspace(bytes)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn put(&mut self, cell: usize, starts: bool, term: Term) {
        self.enqueue(cell, starts, term);
    }

    #[inline(always)]
    fn dot(&mut self, cell: usize, mut terms: impl Iterator<Item = Term>) -> bool {
        let Some(first) = terms.next() else { return false };
        self.put(cell, true, first);
        let monoid = &self.problem.product.semiring.add;
        if monoid.op.opcode() != BinaryOpcode::Any {
            let sum = bytes_of(cell..cell + 1, monoid.ty());
            terms.any(|term| self.enqueue(cell, false, term) && monoid.is_terminal(&self.cells[sum.clone()]));
        }
        true
    }

    fn cells(&mut self) -> &[u8] {
        if !self.terms.is_empty() {
            self.flush();
        }
        &self.cells
    }
}

const _: () = assert!(BATCH <= 1 << u8::BITS, "a position in a batch is kept in a byte");
