//! What a mask says of one row of a product.

use crate::cpu::bits::Bits;
use crate::cpu::mask::Mask;
use crate::storage::Line;

#[derive(Clone, Copy)]
pub enum Gate<'a> {
    Open,
    /// The mask's true entries, and whether it is complemented.
    Bits(&'a Bits, bool),
    Line(&'a Mask<'a>, Line<'a>),
}

impl<'a> Gate<'a> {
    pub fn of(mask: Option<(&'a Mask<'a>, Line<'a>)>) -> Self {
        mask.map_or(Self::Open, |(mask, line)| Self::Line(mask, line))
    }

    #[inline(always)]
    pub fn allows(&self, j: u64) -> bool {
        match self {
            Self::Open => true,
            Self::Bits(bits, complement) => bits.contains(j as usize) != *complement,
            Self::Line(mask, line) => mask.allows_in(line, j),
        }
    }
}
