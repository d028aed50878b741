//! Sums for any semiring and types: terms queue up, and the operators run on a batch of them at a time.

use super::Problem;
use super::sums::{Sums, Term};
use crate::algebra::{BinaryOpcode, Coordinates};
use crate::base::{Array, Result, reserve};
use crate::cpu::batch::{BATCH, Batch, BinaryKernel, bytes_of, move_values};

pub struct Batched<'a> {
    problem: &'a Problem<'a>,
    multiply: BinaryKernel<'a>,
    /// In 16-byte words, so that user-defined values are aligned.
    sums: Vec<u128>,
    started: usize,
    /// How many of the started sums have their first term.
    written: usize,
    queue: Box<Queue>,
    addends: Array<u8>,
}

/// Terms as `(i, j)` and two slots, with their `k` and the sum that each belongs to.
struct Queue {
    terms: Batch,
    inner: [u64; BATCH],
    sums: [usize; BATCH],
}

impl<'a> Batched<'a> {
    pub fn new(problem: &'a Problem<'a>) -> Result<Self> {
        let (semiring, left, right) = (&problem.product.semiring, problem.left.values.ty, problem.right.values.ty);
        let ((x, y), ty) = (if problem.product.flipped { (right, left) } else { (left, right) }, semiring.add.ty());
        Ok(Self {
            problem,
            multiply: BinaryKernel::new(&semiring.multiply, x, y, ty)?,
            sums: Vec::new(),
            started: 0,
            written: 0,
            queue: Box::new(Queue { terms: Batch::default(), inner: [0; BATCH], sums: [0; BATCH] }),
            addends: Array::workspace(BATCH * ty.size())?,
        })
    }

    fn words(&self, sums: usize) -> usize {
        sums.saturating_mul(self.problem.product.semiring.add.ty().size()).div_ceil(16)
    }

    /// True if that emptied the queue.
    #[inline(always)]
    fn enqueue(&mut self, sum: usize, term: Term) -> bool {
        let Queue { terms, inner, sums } = &mut *self.queue;
        (inner[terms.len()], sums[terms.len()]) = (term.k, sum);
        let full = terms.push(term.i, term.j, term.left, term.right);
        if full {
            self.finish();
        }
        full
    }

    fn latest_is_terminal(&self) -> bool {
        let monoid = &self.problem.product.semiring.add;
        monoid.is_terminal(&self.bytes()[bytes_of(self.started - 1..self.started, monoid.ty())])
    }
}

impl Sums for Batched<'_> {
    fn reserve(&mut self, more: usize) -> Result<()> {
        let more_words = self.words(self.started + more) - self.sums.len();
        reserve(&mut self.sums, more_words)
    }

    #[inline(always)]
    fn start(&mut self, term: Term) {
        self.started += 1;
        self.enqueue(self.started - 1, term);
    }

    #[inline(always)]
    fn add(&mut self, sum: usize, term: Term) {
        self.enqueue(sum, term);
    }

    #[inline(always)]
    fn dot(&mut self, mut terms: impl Iterator<Item = Term>) -> bool {
        let Some(first) = terms.next() else { return false };
        self.start(first);
        if self.problem.product.semiring.add.op.opcode() != BinaryOpcode::Any {
            terms.any(|term| self.enqueue(self.started - 1, term) && self.latest_is_terminal());
        }
        true
    }

    #[inline(never)]
    fn finish(&mut self) {
        self.sums.resize(self.words(self.started), 0);
        let (Problem { left, right, product, .. }, Queue { terms, inner, sums }) = (self.problem, &mut *self.queue);
        let (i, k, j) = (terms.majors(), &inner[..terms.len()], terms.minors());
        let (left, right, at) = (&left.values, &right.values, |rows, cols| Coordinates { rows, cols });
        let products = match product.flipped {
            false => self.multiply.run((left, terms.left(), at(i, k)), (right, terms.right(), at(k, j))),
            true => self.multiply.run((right, terms.right(), at(j, k)), (left, terms.left(), at(k, i))),
        };

        // A sum's first term comes before its others, so all first terms can be stored before any addition.
        let (mut firsts, mut others, mut other_count) = ([0; BATCH], [0; BATCH], 0);
        let first_new = self.written;
        for at in 0..terms.len() {
            if sums[at] == self.written {
                firsts[self.written - first_new] = at;
                self.written += 1;
            } else {
                (others[other_count], sums[other_count]) = (at, sums[at]);
                other_count += 1;
            }
        }
        let (add, all) = (&product.semiring.add, bytemuck::cast_slice_mut(&mut self.sums));
        let size = add.ty().size();
        move_values(size, all, products, (first_new..self.written).zip(firsts));
        move_values(size, &mut self.addends, products, (0..other_count).zip(others));
        add.op.scatter(&mut all[..self.written * size], &sums[..other_count], &self.addends[..other_count * size]);
        terms.clear();
    }

    fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.sums)[..self.written * self.problem.product.semiring.add.ty().size()]
    }
}
