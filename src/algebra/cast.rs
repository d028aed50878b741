//! Typecasts of batches.

use super::batch::{self, Unaligned};
use super::{Element, Type};
use crate::with_element_type;

/// `z[t] = (to) x[t]`. The types must be castable.
pub fn cast(to: Type, z: &mut [u8], from: Type, x: &[u8]) {
    if to == from {
        return z.copy_from_slice(x);
    }
    batch::assert_operand(x, Some(from), batch::length(z, to));
    let refuse = || panic!("{from} cannot be cast to {to}");
    with_element_type!(to, Z => with_element_type!(from, X => each::<Z, X>(z, x), user => refuse()), user => refuse())
}

#[inline(never)]
fn each<Z: Element, X: Element>(z: &mut [u8], x: &[u8]) {
    let z = batch::typed_mut::<Z>(z);
    let x = batch::operand::<X>(x, z.len(), true);
    for t in 0..z.len() {
        z[t] = Unaligned({ x[t].0 }.cast());
    }
}
