//! Sums of products, and the choice of fused loops for a semiring.

use std::hint::select_unpredictable;
use std::marker::PhantomData;

use super::batched::Batched;
use super::{Method, Problem, dot, pull, saxpy, spread};
use crate::algebra::ops::{self, Binary, Reduction};
use crate::algebra::{BinaryOpcode as Op, Bool, Element};
use crate::base::{Array, Result};
use crate::note;
use crate::storage::{Store, Values};

/// One product `left(i, k) * right(k, j)`, with the slots of its two factors.
#[derive(Clone, Copy)]
pub struct Term {
    pub i: u64,
    pub k: u64,
    pub j: u64,
    pub left: usize,
    pub right: usize,
}

/// One thread's numbered cells, each holding a sum. A cell may be started once between calls of [`Self::cells`].
pub trait Sums {
    /// Makes at least this many cells, and may forget what the old ones held.
    fn grow(&mut self, cells: usize) -> Result<()>;

    /// Starts a cell with the term, or adds the term to it.
    fn put(&mut self, cell: usize, starts: bool, term: Term);

    /// Starts a sum of all of `terms`, or of enough to reach a terminal value. False if there are none.
    fn dot(&mut self, cell: usize, terms: impl Iterator<Item = Term>) -> bool;

    /// As [`Self::dot`], for the terms that come with true. The others may be read too, to save a branch.
    #[inline(always)]
    fn dot_where(&mut self, cell: usize, terms: impl Iterator<Item = (bool, Term)>) -> bool {
        self.dot(cell, terms.filter_map(|(counts, term)| counts.then_some(term)))
    }

    /// The cells' bytes, with any deferred work done.
    fn cells(&mut self) -> &[u8];
}

/// Makes each thread's [`Sums`], with this many cells.
pub type NewSums<'a, S> = &'a (dyn Fn(usize) -> Result<S> + Sync);

/// For an iso result, whose values need no work.
pub struct PatternOnly;

impl Sums for PatternOnly {
    fn grow(&mut self, _: usize) -> Result<()> {
        Ok(())
    }

    #[inline(always)]
    fn put(&mut self, _: usize, _: bool, _: Term) {}

    #[inline(always)]
    fn dot(&mut self, _: usize, mut terms: impl Iterator<Item = Term>) -> bool {
        terms.next().is_some()
    }

    fn cells(&mut self) -> &[u8] {
        &[]
    }
}

/// Sums under the monoid `Add` of what `multiply` gives, all inlined. With `COUNTS`, a sum is the number of its terms.
struct Fused<T, Add, Multiply, const COUNTS: bool> {
    cells: Array<T>,
    multiply: Multiply,
    add: PhantomData<Add>,
}

impl<T: Element, Add: Reduction<T>, Multiply: Fn(Term) -> T + Copy, const COUNTS: bool> Sums
    for Fused<T, Add, Multiply, COUNTS>
{
    fn grow(&mut self, cells: usize) -> Result<()> {
        if cells > self.cells.len() {
            self.cells = Array::workspace(cells)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn put(&mut self, cell: usize, starts: bool, term: Term) {
        let (product, sum) = ((self.multiply)(term), &mut self.cells[cell]);
        *sum = select_unpredictable(starts, product, Add::apply(*sum, product));
    }

    #[inline(always)]
    fn dot(&mut self, cell: usize, terms: impl Iterator<Item = Term>) -> bool {
        let mut products = terms.map(self.multiply);
        let Some(mut sum) = products.next() else { return false };
        match Add::TERMINAL {
            // ANY ignores the sum so far, and so its first operand is as good as its last.
            _ if !Add::READS_X => {}
            None => {
                for product in products {
                    sum = Add::apply(sum, product);
                }
            }
            Some(terminal) => {
                while let Some(product) = (sum != terminal).then(|| products.next()).flatten() {
                    sum = Add::apply(sum, product);
                }
            }
        }
        self.cells[cell] = sum;
        true
    }

    #[inline(always)]
    fn dot_where(&mut self, cell: usize, mut terms: impl Iterator<Item = (bool, Term)>) -> bool {
        if !COUNTS && Add::TERMINAL.is_some() {
            return self.dot(cell, terms.filter_map(|(counts, term)| counts.then_some(term)));
        }
        if !COUNTS {
            let Some((_, first)) = terms.find(|&(counts, _)| counts) else { return false };
            let mut sum = (self.multiply)(first);
            for (counts, term) in terms {
                sum = select_unpredictable(counts, Add::apply(sum, (self.multiply)(term)), sum);
            }
            self.cells[cell] = sum;
            return true;
        }
        let count = terms.fold(0, |count, (counts, _)| count + u64::from(counts));
        self.cells[cell] = T::from_unsigned(count);
        count > 0
    }

    fn cells(&mut self) -> &[u8] {
        bytemuck::cast_slice(&self.cells)
    }
}

/// An operand's values, read without a branch on whether they are iso.
#[derive(Clone, Copy)]
struct Factors<'a, T> {
    values: &'a [T],
    slot_mask: usize,
}

impl<'a, T: Element> Factors<'a, T> {
    /// `None` if the values need a cast.
    fn of(values: &Values<'a>) -> Option<Self> {
        let typed = bytemuck::try_cast_slice(values.bytes).ok().filter(|_| values.ty == T::TYPE)?;
        Some(Self { values: typed, slot_mask: if values.iso { 0 } else { usize::MAX } })
    }

    #[inline(always)]
    fn at(&self, slot: usize) -> T {
        self.values[slot & self.slot_mask]
    }
}

#[derive(Clone, Copy)]
struct Job<'a>(&'a Problem<'a>, Method);

impl Job<'_> {
    fn run<S: Sums>(self, new_sums: impl Fn(usize) -> Result<S> + Sync) -> Result<Store> {
        match self.1 {
            Method::Dot if pull::suits(self.0) => pull::multiply(self.0, &new_sums),
            Method::Dot => dot::multiply(self.0, &new_sums),
            Method::Saxpy if spread::suits(self.0) => spread::multiply(self.0, &new_sums),
            Method::Saxpy => saxpy::multiply(self.0, &new_sums),
        }
    }

    fn fused<T: Element, Add: Reduction<T>, const COUNTS: bool>(
        self,
        multiply: impl Fn(Term) -> T + Copy + Sync,
    ) -> Result<Store> {
        note!("loop=fused");
        self.run(|cells| Ok(Fused::<T, Add, _, COUNTS> { cells: Array::workspace(cells)?, multiply, add: PhantomData }))
    }

    /// For a commutative multiplier, to which it is no matter whether the product is flipped.
    fn both_sides<T: Element, Add: Reduction<T>, Multiply: Binary<T>>(self) -> Option<Result<Store>> {
        let (left, right) = (Factors::<T>::of(&self.0.left.values)?, Factors::<T>::of(&self.0.right.values)?);
        Some(self.fused::<T, Add, false>(move |term| Multiply::apply(left.at(term.left), right.at(term.right))))
    }

    /// For FIRST and SECOND.
    fn one_side<T: Element, Add: Reduction<T>>(self) -> Option<Result<Store>> {
        let Problem { left, right, product, .. } = self.0;
        let reads_left = (product.semiring.multiply.opcode() == Op::First) != product.flipped;
        let factors = Factors::<T>::of(if reads_left { &left.values } else { &right.values })?;
        Some(self.fused::<T, Add, false>(move |term| factors.at(if reads_left { term.left } else { term.right })))
    }

    fn count<T: Element>(self) -> Option<Result<Store>>
    where
        ops::Plus: Reduction<T>,
    {
        Some(self.fused::<T, ops::Plus, true>(|_| T::ONE))
    }

    /// For FIRSTJ and SECONDI, which both give `k`.
    fn inner_index<T: Element, Add: Reduction<T>>(self) -> Option<Result<Store>> {
        Some(self.fused::<T, Add, false>(|term| T::from_unsigned(term.k)))
    }

    /// Each fused loop costs build time and size, so they are kept to what graph algorithms spend their time in.
    fn run_fused(self) -> Option<Result<Store>> {
        let semiring = &self.0.product.semiring;
        macro_rules! on_types {
            ($($t:ty),* => $run:expr) => {
                match semiring.multiply.named_type() {
                    $(ty if ty == <$t>::TYPE => {
                        type T = $t;
                        $run
                    })*
                    _ => None,
                }
            };
        }
        match (semiring.add.op.opcode(), semiring.multiply.opcode()) {
            (Op::Plus, Op::Times) => on_types!(f32, f64, i64 => self.both_sides::<T, ops::Plus, ops::Times>()),
            (Op::Min, Op::Plus) => on_types!(f32, f64, i32, i64 => self.both_sides::<T, ops::Min, ops::Plus>()),
            (Op::Lor, Op::Land) => on_types!(Bool => self.both_sides::<T, ops::Lor, ops::Land>()),
            (Op::Plus, Op::First | Op::Second) => on_types!(f32, f64, i64 => self.one_side::<T, ops::Plus>()),
            (Op::Max, Op::First | Op::Second) => on_types!(f64 => self.one_side::<T, ops::Max>()),
            (Op::Min, Op::First | Op::Second) => on_types!(u32, u64, i32, i64 => self.one_side::<T, ops::Min>()),
            (Op::Plus, Op::Pair) => on_types!(i64, u64, u32, f64 => self.count::<T>()),
            (Op::Any, Op::Secondi | Op::Firstj) => on_types!(i32, i64 => self.inner_index::<T, ops::Any>()),
            _ => None,
        }
    }
}

pub fn run_with_best_sums(problem: &Problem, method: Method) -> Result<Store> {
    let job = Job(problem, method);
    if problem.product.iso.is_some() {
        note!("loop=pattern");
        return job.run(|_| Ok(PatternOnly));
    }
    job.run_fused().unwrap_or_else(|| {
        note!("loop=batched");
        job.run(|cells| Batched::new(problem, cells))
    })
}
