//! Batches: values packed into bytes, at any alignment.

use bytemuck::{Pod, Zeroable};

use super::{Element, Type};

/// The row and the column of each value of a batch.
#[derive(Clone, Copy, Debug, Default)]
pub struct Coordinates<'a> {
    pub rows: &'a [u64],
    pub cols: &'a [u64],
}

impl Coordinates<'_> {
    pub(super) fn assert_len(&self, len: usize) {
        assert!(self.rows.len() == len && self.cols.len() == len, "each value of a batch needs its coordinates");
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub(super) struct Unaligned<T>(pub T);

#[inline]
pub(super) fn typed<T: Element>(bytes: &[u8]) -> &[Unaligned<T>] {
    bytemuck::cast_slice(bytes)
}

#[inline]
pub(super) fn typed_mut<T: Element>(bytes: &mut [u8]) -> &mut [Unaligned<T>] {
    bytemuck::cast_slice_mut(bytes)
}

/// The first `len` values of an operand, or none if the operator does not read it.
#[inline]
pub(super) fn operand<T: Element>(bytes: &[u8], len: usize, is_read: bool) -> &[Unaligned<T>] {
    if is_read { &typed(bytes)[..len] } else { &[] }
}

#[inline]
pub(super) fn length(bytes: &[u8], ty: Type) -> usize {
    assert!(bytes.len().is_multiple_of(ty.size()), "a batch holds whole values");
    bytes.len() / ty.size()
}

#[inline]
pub(super) fn assert_operand(bytes: &[u8], ty: Option<Type>, len: usize) {
    assert!(ty.is_none_or(|ty| bytes.len() == len * ty.size()), "the batches of one call have one length");
}
