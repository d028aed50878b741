//! A few rows of op(A) times one strip of op(B), in vector registers.

use bytemuck::Pod;
use multiversion::multiversion;
use multiversion::target::target_cfg_f;
use num_traits::Float;

use crate::base::prefetch;
use crate::storage::bell::Block;

pub const LINE_BYTES: usize = 64;
/// Their sums fill half of AVX2's registers, and are enough to hide the latency of a multiply-add.
pub const MOST_ROWS: usize = 4;

pub trait Real: Float + Pod + Default + Send + Sync {
    fn narrow(value: f64) -> Self;
}

impl Real for f32 {
    fn narrow(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    fn narrow(value: f64) -> Self {
        value
    }
}

/// The same `count` rows of each block. The offset and strides count values, which may have two parts.
pub struct Rows<'a, R> {
    pub values: &'a [R],
    pub offset: usize,
    pub count: usize,
    pub row_stride: usize,
    pub k_stride: usize,
}

pub struct Strip<'a, R, const LINE: usize, const COMPLEX: bool> {
    pub blocks: &'a [Block],
    pub block: usize,
    /// One for each row of op(B). A complex line has the real parts in its first half.
    pub lines: &'a [[R; LINE]],
    pub conjugate_a: bool,
}

impl<R: Real, const LINE: usize, const COMPLEX: bool> Strip<'_, R, LINE, COMPLEX> {
    /// The sums for each row, arranged as a line.
    pub fn multiply(&self, rows: &Rows<R>) -> [[R; LINE]; MOST_ROWS] {
        match rows.count {
            1 => multiply::<R, LINE, COMPLEX, 1>(self, rows),
            2 => multiply::<R, LINE, COMPLEX, 2>(self, rows),
            3 => multiply::<R, LINE, COMPLEX, 3>(self, rows),
            _ => multiply::<R, LINE, COMPLEX, MOST_ROWS>(self, rows),
        }
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn multiply<R: Real, const LINE: usize, const COMPLEX: bool, const ROWS: usize>(
    strip: &Strip<R, LINE, COMPLEX>,
    rows: &Rows<R>,
) -> [[R; LINE]; MOST_ROWS] {
    // Without the instruction, `mul_add` is a slow library call.
    const FUSED: bool = target_cfg_f!(any(target_feature = "fma", target_arch = "aarch64"));
    let add_product = |sum: &mut R, x: R, y: R| *sum = if FUSED { x.mul_add(y, *sum) } else { x * y + *sum };
    let (parts, half) = (1 + usize::from(COMPLEX), LINE / 2);

    let mut sums = [[R::zero(); LINE]; MOST_ROWS];
    for block in strip.blocks {
        let lines = &strip.lines[block.first_k..strip.lines.len().min(block.first_k + strip.block)];
        let last = (ROWS - 1) * rows.row_stride + lines.len().saturating_sub(1) * rows.k_stride;
        let values = &rows.values[(block.values + rows.offset) * parts..][..(last + 1) * parts];
        for (k, line) in lines.iter().enumerate() {
            // The same rows of the next strip, which follows this one in the panel.
            prefetch(lines, k + strip.lines.len());
            for (row, sums) in sums[..ROWS].iter_mut().enumerate() {
                let at = (row * rows.row_stride + k * rows.k_stride) * parts;
                // SAFETY: `values` reaches to the last part of the last row's last k.
                let (re, im) = unsafe { (*values.get_unchecked(at), *values.get_unchecked(at + parts - 1)) };
                for lane in 0..LINE {
                    add_product(&mut sums[lane], re, line[lane]);
                }
                if COMPLEX {
                    let im = if strip.conjugate_a { -im } else { im };
                    for lane in 0..half {
                        add_product(&mut sums[lane], -im, line[half + lane]);
                        add_product(&mut sums[half + lane], im, line[lane]);
                    }
                }
            }
        }
    }
    sums
}
