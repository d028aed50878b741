//! `C = alpha * op(A) * op(B) + beta * C` for a Blocked-ELL A.
//!
//! B is copied, a panel of columns at a time, into strips that are one cache line wide. Each few rows of a block row
//! then meet each strip with their sums in vector registers.

mod blocks;
mod strip;

use std::ops::Range;

use num_complex::Complex;

use crate::base::{Array, Result, threads};
use crate::error;
use crate::storage::bell::{Block, Factor, Product, product_of};
use blocks::Blocks;
use strip::{LINE_BYTES, MOST_ROWS, Real, Rows, Strip};

/// A panel of this many strips stays in the last cache while A streams by.
const PANEL_STRIPS: usize = 16;

/// # Safety
/// The product's arrays must be host memory of the sizes that it states, and C must overlap no other.
pub unsafe fn multiply(product: &Product) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe {
        match (product.ty.double, product.ty.complex) {
            (false, false) => Job::<f32, 16, false>::new(product)?.run(),
            (false, true) => Job::<f32, 16, true>::new(product)?.run(),
            (true, false) => Job::<f64, 8, false>::new(product)?.run(),
            (true, true) => Job::<f64, 8, true>::new(product)?.run(),
        }
    }
}

/// A product whose arrays are known to be sound. A cache line holds `LINE` numbers of type `R`.
struct Job<'a, R, const LINE: usize, const COMPLEX: bool> {
    product: &'a Product,
    a: &'a [R],
    /// None with alpha = 0, when a NaN in A or B must not reach C.
    blocks: Option<Blocks<'a>>,
    alpha: Complex<R>,
    beta: Complex<R>,
}

impl<'a, R: Real, const LINE: usize, const COMPLEX: bool> Job<'a, R, LINE, COMPLEX> {
    const PARTS: usize = 1 + COMPLEX as usize;
    const STRIP_COLS: usize = LINE / Self::PARTS;

    /// # Safety
    /// As for [`multiply`].
    unsafe fn new(product: &'a Product) -> Result<Self> {
        let known = |factor| match factor {
            Factor::Known(value) => Ok(Complex::new(R::narrow(value.re), R::narrow(value.im))),
            Factor::OnDevice(_) => Err(error!(Internal, "a factor is in GPU memory")),
        };
        let (alpha, beta) = (known(product.alpha)?, known(product.beta)?);
        let mut job = Self { product, a: &[], blocks: None, alpha, beta };
        if alpha != Complex::default() && product.a.index_count() > 0 && product.b.rows > 0 {
            // SAFETY: the caller's promise.
            unsafe {
                job.a = std::slice::from_raw_parts(product.a.values.0.cast(), product.a.value_count() * Self::PARTS);
                job.blocks = Some(Blocks::new(&product.a, product.transpose_a)?);
            }
        }
        Ok(job)
    }

    fn run(&self) -> Result<()> {
        let Product { b, c, .. } = self.product;
        let strips = c.cols.div_ceil(Self::STRIP_COLS);
        let lines = if self.blocks.is_some() { product_of([b.rows, strips.min(PANEL_STRIPS)]) } else { 0 };
        let workspace = || Array::<R>::workspace(product_of([lines.saturating_add(1), LINE]));
        // Many batches are shared out whole; few are split by rows.
        let many = c.batches >= 4 * threads::limit();
        let tasks = if many { threads::task_count(self.work(strips).saturating_mul(c.batches)) } else { 1 };
        threads::try_for_each_with(tasks, workspace, |workspace, task| {
            let skipped = workspace.as_ptr().align_offset(LINE_BYTES);
            let panel = &mut workspace[skipped..].as_chunks_mut().0[..lines];
            for batch in threads::share(c.batches, task, tasks) {
                for first in (0..strips).step_by(PANEL_STRIPS) {
                    self.multiply_panel(panel, batch, first..strips.min(first + PANEL_STRIPS), !many)?;
                }
            }
            Ok(())
        })
    }

    /// The steps that one batch takes over this many strips.
    fn work(&self, strips: usize) -> usize {
        product_of([self.product.c.rows, self.product.slots_per_row() * self.product.a.block + LINE, strips])
    }

    fn multiply_panel(&self, panel: &mut [[R; LINE]], batch: usize, strips: Range<usize>, split: bool) -> Result<()> {
        let Product { a, b, c, .. } = self.product;
        let lines = panel.len().min(b.rows * strips.len());
        let fill = |first: usize, lines: &mut [[R; LINE]]| {
            for (at, line) in (first..).zip(lines) {
                *line = self.line_of_b(batch, at % b.rows, (strips.start + at / b.rows) * Self::STRIP_COLS);
            }
        };
        match split {
            true => threads::for_each_chunk(&mut panel[..lines], fill),
            false => fill(0, &mut panel[..lines]),
        }

        let panel = &panel[..lines];
        let groups_per_block = a.block.div_ceil(MOST_ROWS);
        let groups = c.rows / a.block * groups_per_block + (c.rows % a.block).div_ceil(MOST_ROWS);
        let tasks = if split { threads::task_count(self.work(strips.len())).min(groups) } else { 1 };
        let list = || Array::<Block>::workspace(self.blocks.as_ref().map_or(0, Blocks::room_needed));
        threads::try_for_each_with(tasks, list, |list, task| {
            let share = threads::share(groups, task, tasks);
            let first_row = |group: usize| group / groups_per_block * a.block + group % groups_per_block * MOST_ROWS;
            let (mut row, end) = (first_row(share.start), first_row(share.end).min(c.rows));
            while row < end {
                let block_row = row / a.block;
                let rows = row..end.min((block_row + 1) * a.block);
                let blocks = self.blocks.as_ref().map_or(&[][..], |blocks| blocks.of_row(batch, block_row, list));
                for (at, strip) in strips.clone().enumerate() {
                    let lines = panel.get(at * b.rows..(at + 1) * b.rows).unwrap_or_default();
                    self.multiply_strip(blocks, lines, batch, rows.clone(), strip * Self::STRIP_COLS);
                }
                row = rows.end;
            }
            Ok(())
        })
    }

    /// Part of a row of op(B), as the strip kernel wants it; zero beyond the last column.
    #[inline]
    fn line_of_b(&self, batch: usize, row: usize, first_col: usize) -> [R; LINE] {
        let Product { b, conjugate_b, .. } = self.product;
        let (row_stride, col_stride) = b.lines.strides();
        let start = batch * b.batch_stride + row * row_stride + first_col * col_stride;
        let mut line = [R::zero(); LINE];
        for col in 0..Self::STRIP_COLS.min(b.cols - first_col) {
            // SAFETY: the element is within B.
            let value = unsafe { Self::read(b.values.0.cast::<R>().add((start + col * col_stride) * Self::PARTS)) };
            line[col] = value.re;
            if COMPLEX {
                line[Self::STRIP_COLS + col] = if *conjugate_b { -value.im } else { value.im };
            }
        }
        line
    }

    fn multiply_strip(&self, blocks: &[Block], lines: &[[R; LINE]], batch: usize, rows: Range<usize>, col: usize) {
        let Product { a, conjugate_a, .. } = self.product;
        let (row_stride, k_stride) = self.product.a_lines().strides();
        let strip = Strip::<R, LINE, COMPLEX> { blocks, block: a.block, lines, conjugate_a: *conjugate_a };
        for first in rows.clone().step_by(MOST_ROWS) {
            let count = MOST_ROWS.min(rows.end - first);
            let of_a = Rows { values: self.a, offset: first % a.block * row_stride, count, row_stride, k_stride };
            for (row, sums) in (first..).zip(&strip.multiply(&of_a)[..count]) {
                self.store(sums, batch, row, col);
            }
        }
    }

    #[inline]
    fn store(&self, sums: &[R; LINE], batch: usize, row: usize, first_col: usize) {
        let c = &self.product.c;
        let (row_stride, col_stride) = c.lines.strides();
        let start = batch * c.batch_stride + row * row_stride + first_col * col_stride;
        let times = |x: Complex<R>, y: Complex<R>| if COMPLEX { x * y } else { Complex::from(x.re * y.re) };
        for col in 0..Self::STRIP_COLS.min(c.cols - first_col) {
            let mut result = times(self.alpha, Complex::new(sums[col], sums[(Self::STRIP_COLS + col) % LINE]));
            // SAFETY: the element is within C, and only this task has its row.
            unsafe {
                let target = c.values.0.cast::<R>().add((start + col * col_stride) * Self::PARTS);
                if self.beta != Complex::default() {
                    result = result + times(self.beta, Self::read(target));
                }
                target.copy_from_nonoverlapping([result.re, result.im].as_ptr(), Self::PARTS);
            }
        }
    }

    /// # Safety
    /// `parts` must point at a value.
    #[inline]
    unsafe fn read(parts: *const R) -> Complex<R> {
        // SAFETY: the caller's promise.
        unsafe { Complex::new(*parts, if COMPLEX { *parts.add(1) } else { R::zero() }) }
    }
}
